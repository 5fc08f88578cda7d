"""How a Python file would write an import."""

import posixpath
import re
from collections.abc import Collection, Iterable, Sequence
from itertools import takewhile
from operator import eq

from lodemap_index.languages.name_rules import Import, SpellingRules
from lodemap_index.languages.python import standard_names

_DOTTED = re.compile(rb"[\w\x80-\xff.]+")


class PythonSpelling(SpellingRules):
    def as_written(self, imported: Import, start: int) -> Import:
        """`import a.b` binds `a`."""
        written = _DOTTED.match(self.text, start)
        is_dotted = written and not imported.members and b"." in written[0]
        return imported._replace(module=written[0].decode()) if written and is_dotted else imported

    def standard_imports(self, name: str) -> Sequence[Import]:
        inner = [Import(module, (), name) for module in standard_names.submodules_of(name)]
        used = [each for each in inner if self.is_in_reach(each, "")]
        return used or standard_names.imports_of(name)

    def modules_named(self, name: str) -> Iterable[str]:
        endings = f"/{name}.py", f"/{name}/__init__.py"
        is_qualifier = self.spells(r"\bNAME\.\w", name)
        return [path for path in self.tree.paths if is_qualifier and f"/{path}".endswith(endings)]

    def is_in_reach(self, imported: Import, home: str) -> bool:
        if not imported.members and imported.module.startswith(f"{imported.local}."):
            return self.spells(r"\bNAME\b", imported.module)
        return not home.endswith(("conftest.py", ".ipynb"))

    def specifiers(self, home: str, model: str, others: Collection[str]) -> Iterable[str]:
        steps = re.sub(r"(^|/)__init__\.pyi?$|\.pyi?$", "", home).split("/")
        here = self.folder.split("/") if self.folder else []
        shared = len(list(takewhile(bool, map(eq, steps, here))))
        tops = [n for n in range(len(steps)) if not self._is_package(steps[:n]) or not n]
        absolute = [".".join(steps[n:]) for n in tops if steps[n] != "src"]
        packaged = [".".join(steps[n:]) for n in tops if self._is_package(steps[: n + 1])]
        given = [model] if model and not model.startswith(".") else []
        absolute = [each for each in given + packaged + absolute if _is_dotted_name(each)]
        if not self._is_package(here[:shared]):
            return absolute
        relative = "." * (len(here) - shared + 1) + ".".join(steps[shared:])
        habit = [each.startswith(".") for each in others or [model]]
        return [relative, *absolute] if 2 * sum(habit) > len(habit) else [*absolute, relative]

    def _is_package(self, steps: list[str]) -> bool:
        return "/".join([*steps, "__init__.py"]) in self.tree.paths

    def moved_specifier(self, specifier: str, importer: str) -> str:
        is_elsewhere = specifier.startswith(".") and posixpath.dirname(importer) != self.folder
        return "" if is_elsewhere else specifier

    def statement(self, imported: Import) -> str:
        module, members, local, _ = imported
        package, _, name = module.rpartition(".")
        if members:
            alias = "" if local == members[-1] else f" as {local}"
            return f"from {module} import {members[-1]}{alias}"
        if local == module.partition(".")[0]:
            return f"import {module}"
        if module.startswith(".") or local == name:
            holder = package if package.strip(".") else f"{package}."
            return self.statement(Import(holder, (name,), local))
        return f"import {module} as {local}"


def _is_dotted_name(text: str) -> bool:
    return all(map(str.isidentifier, text.split(".")))
