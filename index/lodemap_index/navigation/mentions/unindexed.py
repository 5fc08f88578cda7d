"""Name the source files that hold a name but are not indexed: too large, ignored or unreadable."""

import os
from collections.abc import Collection, Iterator
from functools import lru_cache
from itertools import islice
from operator import itemgetter

from lodemap_base.filesystem import is_plain_folder
from lodemap_base.stamps import settled, stamp_at
from lodemap_base.wording import some
from lodemap_index.db.lru_cache import LruCache
from lodemap_index.db.query import Query
from lodemap_index.db.snapshot import Snapshot
from lodemap_index.files import secrets
from lodemap_index.files.ignore_rules import is_vendor_or_build
from lodemap_index.files.reading import read_bytes
from lodemap_index.files.text.words import needle, vocabulary
from lodemap_index.languages.registry import dialect_of
from lodemap_index.model.locations import printable
from lodemap_index.navigation.mentions.sought import sought_of
from lodemap_index.resolve.uses import is_reachable
from lodemap_index.resolve.values import Decl

_CAUSES = ("ignored", "oversized", "undecodable", "unreadable", "binary")
_MOST_ENTRIES = 2000
"""Of one ignored folder. Nothing watches it, so each question lists it again."""
_MOST_NAMED = 5
_vocabularies: LruCache[bytes] = LruCache(16_000_000)


def unindexed_warnings(query: Query, family: Collection[Decl]) -> list[str]:
    sought = sought_of(query, family)
    if sought is None or sought.decl.binding.kind == "module" or not is_reachable(sought.decl):
        return []
    return warnings_of_word(query, sought.spellings[0].text, sought.decl.unit.language.dialects)


def warnings_of_word(query: Query, name: str, dialects: Collection[str]) -> list[str]:
    snapshot, holding, unsearched = query.snapshot, [], []
    skipped = [each for each in snapshot.skipped.items() if each[1].cause in _CAUSES]
    for top, skip in sorted(
        [each for each in skipped if _may_hold_source(each[0])], key=itemgetter(0)
    ):
        paths = list(islice(_files_in(snapshot, top), _MOST_ENTRIES + 1))
        sources = [
            path
            for path in paths
            if dialect_of(path, b"") in dialects
            and path not in snapshot.entries
            and not secrets.has_secret_name(snapshot.root, path)
        ]
        if sources and paths[_MOST_ENTRIES:]:
            unsearched.append(f"{printable(top)} ({skip.cause})")
        for path in query.in_time(sources):
            if (words := _words_of(f"{snapshot.root}/{path}")) is None:
                unsearched.append(f"{printable(path)} ({skip.cause})")
            elif needle(name) in words:
                holding.append(f"{printable(path)} ({skip.cause})")
    leads = f"{name} also stands in files that are not indexed", f"not searched for {name}"
    return [
        f"{lead}: {_some(found)}"
        for lead, found in zip(leads, (holding, unsearched), strict=True)
        if found
    ]


@lru_cache(maxsize=1 << 16)
def _may_hold_source(path: str) -> bool:
    if path.endswith("/"):
        return not path.endswith("__pycache__/")
    return bool(dialect_of(path, b""))


def _files_in(snapshot: Snapshot, path: str) -> Iterator[str]:
    """Without what is installed or built, and without following links."""
    if not path.endswith("/"):
        yield path
        return
    pending = [path]
    while pending:
        folder = pending.pop()
        if is_vendor_or_build(snapshot.root, folder):
            continue
        try:
            with os.scandir(f"{snapshot.root}/{folder}") as listing:
                entries = sorted(islice(listing, _MOST_ENTRIES + 1), key=lambda entry: entry.name)
        except OSError:
            continue
        if all(entry.name != ".git" for entry in entries):
            pending += [f"{folder}{e.name}/" for e in entries if is_plain_folder(e)]
            yield from (folder + e.name for e in entries if e.is_file(follow_symlinks=False))


def _words_of(file: str) -> bytes | None:
    """None if it cannot be read. Zero bytes are dropped, so that UTF-16 needs no decoding."""
    stamp = settled(stamp_at(file))
    key = repr((file, stamp)).encode(errors="replace")
    if stamp is not None and (known := _vocabularies.get(key)) is not None:
        return known
    try:
        data = read_bytes(file)[1]
    except OSError:
        return None
    if data is None:
        return None
    words = vocabulary(data.replace(b"\0", b""))
    return _vocabularies.put(key, words, len(words) + 300)


def _some(items: list[str]) -> str:
    return some(items, _MOST_NAMED)
