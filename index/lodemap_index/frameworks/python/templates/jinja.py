"""Jinja, under Flask, Starlette or Django, or by itself."""

import re
from collections.abc import Iterator, Sequence

from lodemap_index.frameworks.python import flask_login
from lodemap_index.frameworks.python.flask.routers import registered_by
from lodemap_index.frameworks.python.packages import is_library
from lodemap_index.frameworks.python.templates import contexts, dialects
from lodemap_index.frameworks.python.templates.engine import Engine
from lodemap_index.frameworks.python.templates.helpers import Helper, registered
from lodemap_index.frameworks.python.templates.macros import passed_to
from lodemap_index.frameworks.python.templates.parsing import HelperKind, MacroParameter
from lodemap_index.frameworks.python.templates.scanning import Token
from lodemap_index.frameworks.python.views import named_in
from lodemap_index.model.terms import Term
from lodemap_index.resolve.values import UNKNOWN_VALUES, Decl, Resolution
from lodemap_index.wiring import flow
from lodemap_index.wiring.code import Code, remembered
from lodemap_index.wiring.flow import Source
from lodemap_index.wiring.framework import Link, Meaning, fixed_link
from lodemap_index.wiring.nearness import all_nearest
from lodemap_index.wiring.strings import HOLE, string
from lodemap_index.wiring.templates import Chain, Step, Typing

_TABLES: dict[str, HelperKind] = {"filters": "filter", "tests": "test", "globals": "global"}
_REGISTERING = {
    f"{prefix}template_{kind}": kind
    for prefix in ("", "app_", "add_", "add_app_")
    for kind in _TABLES.values()
}
_FILLS = re.compile(rb"\.(filters|tests|globals)(\[|\.update\(|\s*\|?=)")


class Jinja(Engine):
    is_jinja = True

    def is_used(self, code: Code) -> bool:
        return is_library(code, "jinja2")

    def is_template(self, code: Code, path: str) -> bool:
        return dialects.is_jinjas(code, path)

    def find(self, code: Code, name: str, near: str) -> Sequence[str]:
        """Of several applications in one repository, the nearest is meant."""
        found = super().find(code, name, near)
        return found if HOLE in name else all_nearest(found, str, near)

    def is_inherited(self, name: str) -> bool:
        return not MacroParameter.spelled_as(name)

    def in_every_context(self, code: Code, path: str, name: str) -> Resolution:
        if parameter := MacroParameter.spelled_as(name):
            return Resolution((), passed_to(code, self, parameter))
        if name == flask_login.CURRENT_USER and (users := flask_login.users(code)):
            return Resolution((), users)
        entries = [*contexts.returned_by(code, _processors(code), name)]
        entries += [
            Source(v) for kind, key, v in _in_tables(code) if (kind, key) == ("global", name)
        ]
        return contexts.variable(code, entries)

    def helpers(self, code: Code) -> Iterator[Helper]:
        for member in code.find(code.files("python", *_REGISTERING), "member", *_REGISTERING):
            yield from registered(code, member, _REGISTERING[member.text])
        for kind, name, value in _in_tables(code):
            if decl := flow.function_of(code, value):
                yield Helper(kind, name, decl, None, value.path)

    def links(self, code: Code, path: str) -> Iterator[Link]:
        yield from super().links(code, path)
        for chain in self.page(code, path).chains if self.is_template(code, path) else ():
            name, start, end, _ = chain.steps[0]
            links = self.helper_links(code, path, "global", Token(name, start, end))
            for link in links if name not in chain.scope else ():
                # A variable of the context hides a global.
                values = Typing(code, self).values(path, Chain([Step(name, start, end)], {}), 1)
                if values in (UNKNOWN_VALUES, self.in_every_context(code, path, name).rest):
                    yield link
            is_user = name == flask_login.CURRENT_USER and name not in chain.scope
            for step in chain.steps[1:2] if is_user else ():
                if decls := tuple(flask_login.of_anonymous(code, step.name)):
                    yield fixed_link((path, step.start, step.end), step.name, Meaning(decls), str)


@remembered
def _processors(code: Code) -> list[Decl]:
    """Flask's are registered one by one, and Starlette's listed."""
    lists = [each.keyword("context_processors") for each in code.calls("python", "Jinja2Templates")]
    listed = [decl for each in lists if each for decl in named_in(code, Source(each))]
    return listed + [
        d for _, d in registered_by(code, "context_processor", "app_context_processor")
    ]


@remembered
def _in_tables(code: Code) -> list[tuple[HelperKind, str, Term]]:
    """What is put into an environment's `filters`, `tests` and `globals`."""
    found: list[tuple[HelperKind, str, Term]] = []
    for table in code.find(code.files("python", *_TABLES, having=_FILLS), "member", *_TABLES):
        above, kind = table.parent, _TABLES[table.text]
        statement = table.enclosing("assignment", "call")
        if above is None or statement is None or not _is_environment(code, table.receiver):
            continue
        if above.kind == "item" and statement.parts[0] == above and statement.value:
            found.append((kind, string(code, above.parts[-1]), statement.value))
        elif table in (statement.parts[0], statement.receiver):
            given = statement.arguments if statement.kind == "call" else statement.parts[-1:]
            maps = [statement, *(end for each in given for end in flow.sources(code, each))]
            found += [(kind, p.text, p.value) for each in maps for p in each.keywords if p.value]
    return found


def _is_environment(code: Code, term: Term | None) -> bool:
    if term is not None and "env" in term.text.lower():
        return True
    return any(code.name_in(each, "jinja2") for each in flow.sources(code, term))


FRAMEWORK = Jinja()
