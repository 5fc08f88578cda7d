"""Which files to search by intent when there is no time to cut them all into chunks.

It goes by their paths and vocabularies, which are known before anything is parsed.
"""

import math
from collections.abc import Callable, Sequence

from lodemap_base.stemming import stems
from lodemap_index.db.snapshot import Snapshot
from lodemap_index.search.report import Report
from lodemap_index.search.roles import Role, roles_by_path
from lodemap_index.search.terms import FILLER, spelled_out

_MOST_WORDS, _MOST_NAMES = 12, 12
_IN_PATH, _POINTED_AT = 1.5, 100
_NO_PRODUCT = 0.4
_SMALL_FILE, _LENGTH_SHARE = 10_000, 0.25
"""A long file has more words by chance, and takes the room of several."""


def likeliest(
    snapshot: Snapshot, report: Report, paths: Sequence[str], within: Callable[[str], bool]
) -> list[str]:
    """The same files, those first that are likeliest to have the answer."""
    sought, pointed = _sought(report), {_name(each.path) for each in report.frames + report.places}
    holders: dict[bytes, list[str]] = {word: [] for word in sought}
    for path in paths:
        vocabulary = snapshot.entries[path].vocabulary.lower()
        for word in filter(vocabulary.__contains__, sought):
            holders[word].append(path)
    scores = {path: _POINTED_AT * float(_name(path) in pointed) for path in paths}
    for word, held in holders.items():
        rarity, spelled = math.log(1 + len(paths) / (1 + len(held))), word.decode()
        for path in held:
            scores[path] += rarity * (1 + _IN_PATH * (spelled in path.lower()))
    for path, role in roles_by_path(snapshot, paths).items():
        length = (1 + snapshot.entries[path].size / _SMALL_FILE) ** _LENGTH_SHARE
        scores[path] *= (1 if role == Role.PRODUCT else _NO_PRODUCT) / length
    return sorted(paths, key=lambda path: (not within(path), -scores[path]))


def _sought(report: Report) -> list[bytes]:
    """The starts of the title's words, and the strongest names."""
    words = [word for word in spelled_out(report.title) if word not in FILLER and word[2:]]
    # The stem of "retry" is "retri".
    starts = dict.fromkeys(stem.removesuffix("i") for stem in stems(words))
    names = sorted(report.names, key=lambda name: -name.strength)
    spelled = dict.fromkeys(name.steps[-1].lower() for name in names)
    found = dict.fromkeys([*list(starts)[:_MOST_WORDS], *list(spelled)[:_MOST_NAMES]])
    return [word.encode() for word in found if word.isascii()]


def _name(path: str) -> str:
    return path.rpartition("/")[2]
