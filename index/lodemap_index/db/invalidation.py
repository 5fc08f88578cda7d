"""Find the inputs that differ between two snapshots."""

from collections.abc import Iterator, Mapping
from typing import TYPE_CHECKING

from lodemap_index.files.reading import Entry
from lodemap_index.files.text.words import needle
from lodemap_index.languages.registry import BY_DIALECT
from lodemap_index.model.facts import Facts
from lodemap_index.model.same_facts import are_the_same_but_moved
from lodemap_index.resolve.asked_modules import other_answers
from lodemap_index.resolve.inputs import Input, Key
from lodemap_index.resolve.memo import Memo
from lodemap_index.resolve.values import Unit

if TYPE_CHECKING:
    from lodemap_index.db.query import Query
    from lodemap_index.db.snapshot import Snapshot

Changes = Mapping[str, tuple[Entry | None, Entry | None]]
"""For a path, its entry before and after."""

_MOST_CHANGES = 200
"""After more, as when a branch is switched, little would be left."""


def changes_between(old: Mapping[str, Entry], new: Mapping[str, Entry]) -> Changes:
    touched = [path for path, entry in new.items() if old.get(path) is not entry]
    changes: dict[str, tuple[Entry | None, Entry | None]] = {
        path: (old.get(path), new[path]) for path in touched if old.get(path) != new[path]
    }
    if len(old) + sum(before is None for before, _ in changes.values()) != len(new):
        changes |= {path: (old[path], None) for path in old.keys() - new.keys()}
    return changes


def is_relisted(old: Entry | None, new: Entry | None) -> bool:
    """Whether a file has come or gone, or belongs somewhere else."""
    return not old or not new or (old.dialect, old.packages) != (new.dialect, new.packages)


def is_program(entry: Entry) -> bool:
    return entry.dialect in BY_DIALECT and BY_DIALECT[entry.dialect].is_program


def words_that_differ(old: Entry | None, new: Entry | None) -> set[bytes]:
    """As needles. The blank one is in every code file."""
    before, after = _needles(old), _needles(new)
    return before | after if is_relisted(old, new) else before ^ after


def _needles(entry: Entry | None) -> set[bytes]:
    if entry is None or not entry.dialect:
        return set()
    return {b" %b " % word for word in entry.vocabulary.split()} | {b" "}


def changed_inputs(memo: Memo, earlier: "Snapshot", query: "Query") -> set[Key] | None:
    """For the successor of an earlier snapshot's memo; None if nothing of it can be kept.

    Whether the facts of an edited file have changed is for `outdated_units` to tell.
    """
    later, keys = query.snapshot, set[Key]()
    changes = changes_between(earlier.entries, later.entries)
    if len(changes) > _MOST_CHANGES:
        return None
    if (layout := earlier.analysis.layout) is not later.analysis.layout:
        if any(later.peers(language) != peers for language, peers in layout.peers.copy().items()):
            return None
        removed = {path for path, (_, new) in changes.items() if new is None}
        keys |= other_answers(memo, later.modules, removed)
    for path, (old, new) in changes.items():
        keys.update(_of_file(path, old, new))
        if Input.DECLARERS in memo.inputs.kinds:
            names = _declared(query, path, old, earlier), _declared(query, path, new, later)
            differing = names[0] | names[1] if is_relisted(old, new) else names[0] ^ names[1]
            keys.update((Input.DECLARERS, needle(name).lower()) for _, name in differing)
    keys.update(_of_other_files(memo, changes, later))
    memo.terms = {terms for terms in memo.terms if terms.path not in changes}
    return keys


def _of_file(path: str, old: Entry | None, new: Entry | None) -> Iterator[Key]:
    yield Input.TEXT, path
    if words := words_that_differ(old, new):
        yield Input.VOCABULARIES, ""
        yield from ((Input.CODE_WITH_WORD, word) for word in words)
    if is_relisted(old, new):
        yield Input.EXISTENCE, path
        yield Input.FACTS, path
        entries = list(filter(None, (old, new)))
        if any(entry.dialect for entry in entries):
            yield Input.CODE_FILES, ""
        if not all(map(is_program, entries)):
            yield Input.OTHER_FILES, ""


def _of_other_files(memo: Memo, changes: Changes, later: "Snapshot") -> Iterator[Key]:
    """Their words are in no entry, so the shortlists that were made are put to the test."""
    shortlists = memo.other_shortlists
    for path, (old, new) in changes.items():
        if shortlists and not all(map(is_program, filter(None, (old, new)))):
            words = later.vocabulary(path) if new and not is_program(new) else b""
            for word in [w for w, paths in shortlists.items() if (w in words) != (path in paths)]:
                shortlists[word] = sorted({*shortlists[word]} ^ {path})
                yield Input.OTHERS_WITH_WORD, word


def _declared(
    query: "Query", path: str, entry: Entry | None, snapshot: "Snapshot"
) -> set[tuple[str, str]]:
    """The names that a file declares or extends; all that it may, if its outline is gone."""
    if entry is None or not entry.dialect:
        return set()
    if snapshot is query.snapshot:
        outline = query.outline(path)
    elif known := snapshot.analysis.outlines.get(path) or query.kept_outline(entry):
        outline = known
    else:
        words = [("unknown", word.decode()) for word in entry.vocabulary.split()]
        return {*words, ("unknown", "")}
    declared = {("declares", name) for name in outline.names.split("\n") if name}
    return declared | {("extends", name) for name in outline.extended}


def outdated_units(memo: Memo, query: "Query", may_move: bool) -> dict[Unit, Facts | None]:
    """The units that are of another content, with the new facts if those have only moved."""
    entries, found = query.snapshot.entries, dict[Unit, Facts | None]()
    for unit in list(memo.units.values()):
        if unit.is_ours and unit.digest != query.digest(unit.path):
            is_candidate = may_move and unit.path in entries
            facts = query.facts(unit.path, unit.language) if is_candidate else None
            found[unit] = facts if facts and are_the_same_but_moved(unit.facts, facts) else None
    return found
