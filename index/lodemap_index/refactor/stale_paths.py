"""Find the text that still spells the path of a file which has moved or gone."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence

from lodemap_base.wording import some
from lodemap_index.db.query import Query
from lodemap_index.model.facts import Facts, Role
from lodemap_index.model.locations import PossibleUse, printable
from lodemap_index.navigation import paths
from lodemap_index.navigation.mentions.file_kinds import DOCUMENT, PROSE, kind_of

_PATH = re.compile(rb"[\w@\x80-\xff.\-/]+")
_RELATIVE = re.compile(rb"(?<![\w.\-/])\.\.?/[\w@\x80-\xff.\-/]+")
_NUMBERED = re.compile(r"\d+_\w+")
_STYLE_SHEETS = (".css", ".scss", ".sass", ".less")
_LOCK_FILE = re.compile(r"[.-]lock(\.\w+)?$")
_MOST_DOCUMENTS = 5
_MOST_SOUGHT = 50


class _Tree:
    """The paths of a snapshot's files and folders, of any kind, by their last names."""

    def __init__(self, query: Query, moves: Mapping[str, str]) -> None:
        snapshot = query.snapshot
        files = [*snapshot.entries, *(p for p in snapshot.skipped if not p.endswith("/"))]
        self._by_name = defaultdict[str, set[str]](set)
        for path in (moves.get(file, file) for file in files):
            while path and path not in (known := self._by_name[posixpath.basename(path)]):
                known.add(path)
                path = posixpath.dirname(path)

    def fit_of(self, spelled: str, file: str) -> int:
        """2 for a path from the file's folder or the root, 1 for one from some other base."""
        beside = posixpath.normpath(posixpath.join(posixpath.dirname(file), spelled))
        named = self._by_name.get(posixpath.basename(beside), set())
        bare = spelled.removeprefix("./").strip("/")
        if beside in named or bare in named:
            return 2
        return any(path.endswith(f"/{bare}") for path in named)


def stale_paths(
    before: Query, after: Query, moves: Mapping[str, str]
) -> tuple[list[PossibleUse], list[str]]:
    """The places in code and settings, and the documents. A file that goes has no new path."""
    old_tree, new_tree = _Tree(before, {}), _Tree(after, moves)
    origins = {new: old for old, new in moves.items() if new}
    names = {posixpath.basename(path).encode() for path in _vacated(after, moves)}
    found, documents = [], []
    for path in after.in_time(_suspects(after, names, origins)):
        if _LOCK_FILE.search(path):
            continue
        is_document = kind_of(path) in (DOCUMENT, PROSE) and not path.endswith(_STYLE_SHEETS)
        for match in _spellings(after, path, names, path in origins):
            spelled = match[0].decode(errors="replace").rstrip(".")
            if new_tree.fit_of(spelled, path) < old_tree.fit_of(spelled, origins.get(path, path)):
                if is_document:
                    documents.append(path)
                else:
                    found.append(PossibleUse(path, *match.span(), "names a path that is gone"))
    return [*found, *_stale_stems(after, moves)], list(dict.fromkeys(documents))


def _stale_stems(after: Query, moves: Mapping[str, str]) -> Iterator[PossibleUse]:
    """A name such as a migration's is no identifier, so a string with no ending loads it."""
    old, new = (
        {posixpath.basename(path).partition(".")[0] for path in paths}
        for paths in (moves, moves.values())
    )
    for stem in sorted(filter(_NUMBERED.fullmatch, old - new)):
        for path in after.in_time(after.snapshot.mentioning(stem)):
            text = after.snapshot.source(path).data
            for match in re.finditer(rb"""(?<=["'])%b(?=["'])""" % stem.encode(), text):
                yield PossibleUse(path, *match.span(), "may name a file that is gone")


def documents_remark(documents: Sequence[str]) -> list[str]:
    named = some([printable(path) for path in documents], _MOST_DOCUMENTS)
    return [f"an old path is still named in {named}"] if documents else []


def _vacated(after: Query, moves: Mapping[str, str]) -> Iterator[str]:
    """The files, and the folders that they leave empty."""
    for path in moves:
        yield path
        while (path := posixpath.dirname(path)) and not paths.is_folder(after.snapshot, path):
            yield path


def _suspects(after: Query, names: Collection[bytes], moved: Collection[str]) -> list[str]:
    snapshot = after.snapshot
    if len(names) > _MOST_SOUGHT:
        return snapshot.ordered
    words = [max(re.findall(r"\w+", name.decode()), key=len, default="") for name in names]
    code = [path for word in words if word for path in snapshot.mentioning(word)]
    return sorted({*code, *snapshot.not_code, *(p for p in moved if p in snapshot.entries)})


def _spellings(
    after: Query, path: str, names: Collection[bytes], has_moved: bool
) -> Iterator[re.Match[bytes]]:
    """Outside comments. A bare word is no path, and an import is judged by where it leads."""
    text, language = after.snapshot.source(path).data, after.snapshot.language(path)
    found = list(_RELATIVE.finditer(text)) if has_moved else []
    if len(names) > _MOST_SOUGHT or any(name in text for name in names):
        found += [
            match
            for match in _PATH.finditer(text)
            if (b"/" in match[0] or b"." in match[0].strip(b"."))
            and match[0].rstrip(b"./").rpartition(b"/")[2] in names
        ]
    facts = after.unit(path).facts if found and language and language.is_program else None
    for _, match in sorted({each.start(): each for each in found}.items()):
        if facts is None or _is_text(facts, *match.span()):
            yield match


def _is_text(facts: Facts, start: int, end: int) -> bool:
    """In a string or, as in a shell, a bare word that is no expression."""
    if facts.regions("comment").around(start):
        return False
    sites = facts.sites_at(start) or facts.sites_at(end)
    is_one_word = all(site.start <= start and end <= site.end for site in sites)
    is_text = is_one_word or bool(facts.regions("string").around(start))
    return is_text and all(site.role != Role.IMPORT for site in sites)
