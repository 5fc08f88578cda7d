"""Move files and folders, once each language has mended the imports of them and in them."""

from collections.abc import Mapping, Sequence

from lodemap_base.errors import Refusal, quoted
from lodemap_base.wording import some
from lodemap_index.db.query import Query
from lodemap_index.languages.registry import BY_DIALECT, LANGUAGES
from lodemap_index.model.locations import printable
from lodemap_index.refactor.edit_targets import check_is_complete
from lodemap_index.refactor.importers import importers_of
from lodemap_index.refactor.moves.lost_imports import doubt_lost_imports
from lodemap_index.refactor.moves.mover import mover_of, unmovable
from lodemap_index.refactor.package_clauses import changed_clause, clause_of
from lodemap_index.refactor.revision import Noted, Revision
from lodemap_index.refactor.splices import Splice
from lodemap_index.refactor.stale_paths import documents_remark, stale_paths
from lodemap_index.refactor.steps import Step

_MOST_NAMED = 5


def move_files(revision: Revision, steps: Sequence[Step]) -> dict[Step, list[Noted]]:
    """The moves are mended together, so the last speaks for them all."""
    if not steps:
        return {}
    asked = {old: new for step in steps if not step.renaming for old, new in step.moves.items()}
    for old, new in asked.items():
        _check_can_move(revision, old, new)
    wanted = _take_back_packages(revision, asked)
    start, mark = revision.query, revision.mark()
    moving = [step for step in steps if not step.renaming]
    last = (moving or steps)[-1]
    importers = {use.path for path in asked for use in importers_of(start, path)}
    if asked:
        last.remarks += _mend(revision, asked)
        check_is_complete(start)
    moves = {old: new for step in steps for old, new in step.moves.items()}
    revision.move({old: new for old, new in moves.items() if old in start.snapshot.entries})
    _check_packages(revision, wanted)
    for step in steps:
        step.remarks += _new_files_left(revision, step)
    last.mended = [path for path in revision.touched(mark) if path not in moves.values()]
    doubt_lost_imports(revision, start, mark, importers)
    stale, documents = stale_paths(start, revision.query, moves)
    for each in stale:
        revision.doubt(*each)
    last.remarks += documents_remark(documents)
    doubts = revision.take_doubts()
    if len(moving) > 1 and (last.mended or doubts):
        last.remarks.append(f"what is mended or listed here is for all {len(moving)} moves")
    return {last: doubts}


def _check_can_move(revision: Revision, old: str, new: str) -> None:
    snapshot = revision.query.snapshot
    if old in revision.deleted or (old in revision.base.query.snapshot.entries) > (
        old in snapshot.entries
    ):
        raise Refusal(f"{quoted(old)} cannot be moved, as another edit takes it away")
    if new in snapshot.entries:
        raise Refusal(f"{quoted(new)} is made by another edit, so nothing can move there")
    language = snapshot.language(old) if old in snapshot.entries else None
    if language is None or not language.is_program:
        return
    if mover_of(language) is None:
        raise unmovable(old)
    becomes = BY_DIALECT.get(snapshot.settings.dialect(new, revision.text(old)))
    if becomes is not language or old.endswith(".ipynb") != new.endswith(".ipynb"):
        raise Refusal(f"{quoted(new)} would not be in the language of {quoted(old)}")


def _take_back_packages(revision: Revision, moves: Mapping[str, str]) -> dict[str, bytes]:
    """A mover finds a file's users by its old package, so it has to write the new one itself.

    Returns the packages that edits had written, by the files' new paths.
    """
    edited = revision.changed().keys() & moves.keys()
    found = {path: changed_clause(revision.base.query, revision.query, path) for path in edited}
    clauses = {path: each for path, each in found.items() if each}
    revision.splice({path: [Splice(*new.span(1), old[1])] for path, (old, new) in clauses.items()})
    return {moves[path]: new[1] for path, (_, new) in clauses.items()}


def _check_packages(revision: Revision, wanted: Mapping[str, bytes]) -> None:
    for path, name in sorted(wanted.items()):
        if (clause := clause_of(revision.query, path)) and clause[1] != name:
            raise Refusal(
                f"the move puts {quoted(path)} in package {clause[1].decode()}, and another edit"
                f" says {name.decode()}; leave the package to the move, or change it afterwards"
            )


def _new_files_left(revision: Revision, step: Step) -> list[str]:
    """A folder is moved as it was before the call."""
    made = [p for p, file in revision.files.items() if file.is_new]
    left = [printable(p) for p in made if step.path and p.startswith(f"{step.path}/")]
    return [f"new, and so left in place: {some(left, _MOST_NAMED)}"] if left else []


def _mend(revision: Revision, moves: Mapping[str, str]) -> list[str]:
    remarks = []
    for language in LANGUAGES:
        if _has_files(revision.query, language.name) and (mover := mover_of(language)):
            remarks += mover.mend_for_files(revision, moves)
    return remarks


def _has_files(query: Query, name: str) -> bool:
    entries = query.snapshot.entries
    return any(BY_DIALECT[entries[path].dialect].name == name for path in query.snapshot.code)
