"""MyBatis: the names in a mapper's XML (`mappers.py`), and in the SQL of annotations."""

from collections.abc import Collection, Iterator
from functools import partial
from typing import Final

from lodemap_index.frameworks.java import annotations, beans, sources
from lodemap_index.frameworks.java.mybatis import mappers, parameters
from lodemap_index.model.declarations import CLASS_KINDS
from lodemap_index.resolve.values import Decl
from lodemap_index.wiring.code import Code
from lodemap_index.wiring.framework import Framework, Link

_STATEMENTS: Final = ("Select", "Insert", "Update", "Delete")


class MyBatis(Framework):
    def reads(self, code: Code, path: str) -> bool:
        if path.endswith(".xml"):
            return code.mentions(path, "mapper") and code.mentions(path, "namespace")
        is_code = code.language_of(path) in sources.LANGUAGES
        return is_code and code.mentions(path, "ibatis") and code.mentions(path, *_STATEMENTS)

    def spellings(self, code: Code, decl: Decl) -> Collection[str]:
        binding, owner = decl.binding, decl.owner
        if decl.unit.language.name not in sources.LANGUAGES:
            return ()
        if binding.kind in CLASS_KINDS:
            return binding.name, beans.decapitalized(binding.name)
        if binding.kind == "parameter" and not decl.is_member:
            holder = owner.owner if owner else None
            return (binding.name,) if holder and holder.binding.kind == "interface" else ()
        return beans.spellings(decl) if decl.is_member else ()

    def links(self, code: Code, path: str) -> Iterator[Link]:
        if path.endswith(".xml"):
            yield from mappers.links(code, path)
            return
        for function in code.terms(path).of_kind("function"):
            mark = annotations.find(code, function, *_STATEMENTS, package=parameters.PACKAGE)
            texts = [term for term in mark.term.walk() if term.kind == "text"] if mark else []
            # In a script, a name may be the variable of a loop.
            if texts and not any("<foreach" in each.text or "<bind" in each.text for each in texts):
                scope = parameters.Scope(partial(Code.decls, term=function), {})
                for each in texts:
                    yield from parameters.in_sql(code, path, (each.at, each.text_end), scope)


FRAMEWORK = MyBatis()
