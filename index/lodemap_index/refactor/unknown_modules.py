"""Warn of the imports that an edit writes, and that lead to no file and to no known library."""

import re
from collections.abc import Iterator

from lodemap_base.errors import quoted
from lodemap_index.languages.spec import Missing
from lodemap_index.model.exprs import Module
from lodemap_index.model.imports import ImportStatement
from lodemap_index.model.locations import printable
from lodemap_index.refactor.imports import statements_in
from lodemap_index.refactor.overlay import Overlay
from lodemap_index.refactor.plan import EditPlan


def unknown_module_warnings(plan: EditPlan) -> Iterator[str]:
    """No more than warnings, since a build may make the module, or an unseen alias lead to it."""
    written = {step.path for step in plan.steps if not step.renaming}
    for path, file in plan.files.items():
        if file.origin not in written or not (found := _unknown(plan.revision.overlay, path)):
            continue
        old = [] if file.is_new else _unknown(plan.revision.base, file.origin)
        known = set(map(_last_step, old))
        for each in found:
            if _last_step(each) not in known:
                line = plan.after.source(path).line_of(each.module_span[0])
                yield (
                    f"{printable(path)}:{line} imports {quoted(each.module)}, which leads to no"
                    " file here, and to no known library"
                )


def _unknown(overlay: Overlay, path: str) -> list[ImportStatement]:
    query = overlay.query
    language = query.language_of(path)
    if language is None or not language.is_program or query.outline(path).problem:
        return []
    # Where an import names a package and no file, its names are checked instead.
    if language.semantics.uses_without_imports:
        return []
    modules = query.modules(language)
    specifiers = {each.specifier for each in query.unit(path).exprs if isinstance(each, Module)}
    unknown = {each for each in specifiers if modules.find(path, each) is Missing.UNKNOWN}
    return [s for s in statements_in(overlay, path) if s.module in unknown] if unknown else []


def _last_step(statement: ImportStatement) -> str:
    """A move respells the others."""
    return re.split(r"/" if "/" in statement.module else r"\.", statement.module)[-1]
