"""Turn the paths that people give into the index's own.

Nothing outside the root gets through, but for the source of installed libraries where asked for.
"""

import difflib
import os
import re
from bisect import bisect_left
from collections.abc import Callable, Iterator

from lodemap_base.errors import Refusal, quoted
from lodemap_base.filesystem import real_path
from lodemap_index.db.query import Query
from lodemap_index.db.snapshot import Snapshot
from lodemap_index.files.patterns import Patterns
from lodemap_index.files.roots import is_inside
from lodemap_index.model.locations import printable
from lodemap_index.navigation import libraries

_ESCAPED = re.compile(r"\\x([01][0-9a-f]|7f)")
_LONGEST = 4096


def is_folder(snapshot: Snapshot, path: str) -> bool:
    ordered = snapshot.ordered
    position = bisect_left(ordered, f"{path}/")
    return not path or (position < len(ordered) and ordered[position].startswith(f"{path}/"))


def existing(query: Query, given: str) -> str | None:
    """The indexed file or folder that a path names. The root is the empty path."""
    snapshot = query.snapshot
    if given in snapshot.entries:
        return given
    known = (p for p in _readings(query, given) if p in snapshot.entries or is_folder(snapshot, p))
    return next(known, None)


def readable(query: Query, given: str) -> str | None:
    """As `existing`, or else an installed library's file."""
    path = existing(query, given)
    return libraries.file_at(query, given) if path is None else path


def required(query: Query, given: str, in_libraries: bool = False) -> str:
    path = (readable if in_libraries else existing)(query, given)
    if path is None:
        raise missing(query, given)
    return path


def missing(query: Query, given: str) -> Refusal:
    """Say why a path is not in the index."""
    snapshot, shown = query.snapshot, quoted(given)
    if (theirs := libraries.file_at(query, given)) and (of := libraries.library_of(query, theirs)):
        return libraries.read_only(given, of)
    readings = list(_readings(query, given))
    for path in [_lexical(snapshot.root, given), *readings]:
        if path and (skipped := snapshot.why_skipped(path)):
            where = (
                "" if skipped[0].rstrip("/") == path else f"{printable(skipped[0])} is skipped: "
            )
            return Refusal(f"{shown} is not indexed: {where}{skipped[1].explained}")
    if not readings:
        return Refusal(f"{shown} is not a path inside the root {snapshot.root}; give one that is")
    if ".git" in readings[0].split("/"):
        return Refusal(f"{shown} is git's own, and is never indexed")
    if os.path.isdir(os.path.join(snapshot.root, readings[0])):
        return Refusal(f"{shown} holds no indexed file; `status` counts what is skipped")
    close = _similar(snapshot, readings[0])
    advice = (
        f"did you mean {' or '.join(map(printable, close))}?"
        if close
        else "`outline` lists the files"
    )
    return Refusal(f"no file {shown}; {advice}")


def selector(query: Query, given: str) -> Callable[[str], bool]:
    """A test for the paths in a file, in a folder, or matching a `.gitignore` pattern."""
    if not given:
        return lambda path: True
    place = existing(query, given)
    if place is not None:
        return lambda path: not place or path == place or path.startswith(f"{place}/")
    if not any(mark in given for mark in "*?["):
        raise missing(query, given)
    pattern = given.removeprefix(query.snapshot.root).removeprefix("./")
    # A bracket may be part of a name, as in `app/[id]/*.tsx`.
    patterns = Patterns((pattern, re.sub(r"[\[\]]", r"\\\g<0>", pattern)))
    if not any(map(patterns.matching, query.snapshot.entries)):
        raise Refusal(f"no indexed file matches {quoted(given)}; `outline` lists the files")
    return lambda path: bool(patterns.matching(path))


def _readings(query: Query, given: str) -> Iterator[str]:
    """What a path may mean. Printed paths start at the root, and typed ones where the user is."""
    if "\0" in given or len(given) > _LONGEST:
        return
    root = query.snapshot.root
    typed = given.split("/")[0] in (".", "..")
    unescaped = _ESCAPED.sub(lambda found: chr(int(found[1], 16) or 32), given)
    for spelling in dict.fromkeys([given, unescaped, given.replace("\\", "/")]):
        for base in dict.fromkeys([query.here, root] if typed else [root, query.here]):
            real = real_path(os.path.join(base, spelling))
            if is_inside(root, real):
                yield real[len(root) + 1 :].replace(os.sep, "/")


def _lexical(root: str, given: str) -> str:
    path = os.path.normpath(os.path.join(root, given))
    return path[len(root) + 1 :].replace(os.sep, "/") if is_inside(root, path) else ""


def _similar(snapshot: Snapshot, path: str) -> list[str]:
    folder, _, name = path.rpartition("/")
    for ending in path.lower(), name.lower():
        if found := [p for p in snapshot.ordered if f"/{p.lower()}".endswith(f"/{ending}")]:
            return difflib.get_close_matches(path, found[:200], 3, 0)
    beside = [p for p in snapshot.ordered if p.rpartition("/")[0] == folder]
    return difflib.get_close_matches(path, beside, 2, 0.8)
