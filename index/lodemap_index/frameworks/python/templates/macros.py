"""Type the parameters of a Jinja macro by the calls that templates make of it."""

from lodemap_index.frameworks.python.templates.engine import Engine
from lodemap_index.frameworks.python.templates.parsing import MacroParameter, arguments_of
from lodemap_index.resolve.values import UNKNOWN_VALUES, Values, union
from lodemap_index.wiring.code import Code, remembered
from lodemap_index.wiring.templates import Typing, templates


@remembered
def passed_to(code: Code, engine: Engine, parameter: MacroParameter) -> Values:
    """A macro is known by its name alone: a namesake's calls can only make its types less sure."""
    found: list[Values] = []
    for path in templates(code, engine):
        page = engine.page(code, path) if code.mentions(path, parameter.macro) else None
        if page and parameter.macro in page.aliased:
            found.append(UNKNOWN_VALUES)
        for call in page.calls.get(parameter.macro, ()) if page else ():
            given = arguments_of(call)
            if local := given.get(parameter.name) or given.get(parameter.position):
                chain = local.chain
                typing = Typing(code, engine)
                found.append(
                    typing.values(path, chain, len(chain.steps)) if chain else UNKNOWN_VALUES
                )
    return union(found) or UNKNOWN_VALUES
