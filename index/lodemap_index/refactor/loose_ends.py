"""The names that an edit leaves undefined, and the imports that it leaves unused."""

from collections.abc import Iterator
from typing import NamedTuple

from lodemap_index.navigation.import_candidates import supplying_import
from lodemap_index.navigation.undefined import undefined_names
from lodemap_index.navigation.unused_imports import unused_imports
from lodemap_index.refactor.plan import EditPlan
from lodemap_index.refactor.splices import Shift


class LooseEnd(NamedTuple):
    path: str
    offset: int
    name: str
    supplied_by: str = ""
    """For an undefined name, the import that would mend it."""


def undefined_after(plan: EditPlan) -> Iterator[LooseEnd]:
    """The first place of each name, in new code or where it was defined until now."""
    for path in _rewritten(plan):
        if not (found := undefined_names(plan.after, path)):
            continue
        file = plan.revision.files[path]
        old = set() if file.is_new else {n.name for n in undefined_names(plan.before, file.origin)}
        written, told = Shift(file.splices).written(), set()
        for each in found:
            is_sent = any(start < each.end and each.start < end for start, end in written)
            if each.name not in told and (is_sent or each.name not in old):
                told.add(each.name)
                statement = supplying_import(plan.after, path, each.name)
                yield LooseEnd(path, each.start, each.name, statement)


def unused_after(plan: EditPlan) -> Iterator[LooseEnd]:
    for path in _rewritten(plan):
        if found := unused_imports(plan.after, path):
            file = plan.revision.files[path]
            old = [] if file.is_new else unused_imports(plan.before, file.origin)
            known = {each.name for each in old}
            yield from (LooseEnd(path, n.start, n.name) for n in found if n.name not in known)


def _rewritten(plan: EditPlan) -> Iterator[str]:
    """A rename checks its own names, and may touch a great many files."""
    renames = {path for step in plan.steps if step.renaming for path in step.renaming.splices}
    renames -= {path for step in plan.steps for path in (step.path, step.destination)}
    paths = [path for path, file in plan.files.items() if file.origin not in renames]
    return plan.after.each([path for path in paths if plan.after.language_of(path)])
