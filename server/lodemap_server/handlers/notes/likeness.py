"""Find a symbol that was renamed or moved, and changed too, by what it looked like.

Say `total` becomes `amount` and gains a line. Symbols of its kind are scored by the code that they
share with its sketch, and by their names: those in its file, those of its name, and those that have
its clues. The best is taken if it is good and clearly ahead.

`subtotal`, which always looked much like it, must not get the note when `total` is just deleted. So
the same search is made while the symbol is still there, and what that finds are its *rivals*.
"""

import re
from collections.abc import Iterator
from enum import IntEnum
from functools import lru_cache
from zlib import crc32

from lodemap_index.api.types import CLASS_KINDS, DATA_KINDS, FUNCTION_KINDS
from lodemap_memory.model import Anchor, Likeness
from lodemap_server.handlers.notes.code_digests import (
    ENOUGH_CLUES,
    DigestCache,
    FileDigests,
    Place,
    short,
)
from lodemap_server.handlers.notes.sketches import overlap, sketch_of, sketched


class _Tie(IntEnum):
    """What a symbol has of the anchor's name. The more it is, the less code they have to share."""

    WHOLE_NAME, LAST_NAME, OTHER_NAME = range(3)


# A score is the percentage of code that is shared, and points for the words of names and the file.
_FOR_NAME, _FOR_OWNER, _FOR_FILE = 30, 20, 5
_ENOUGH = {_Tie.WHOLE_NAME: 65, _Tie.LAST_NAME: 70, _Tie.OTHER_NAME: 80}
_NEARLY = 20
"""A symbol that is this far short of enough is a rival, as it may change too."""
_LEAD = 5
_MOST_RIVALS = 8
"""For each tie."""
_CHANCE = 4
"""How many features are held against any match, since short functions are all alike."""
_STILL_FITS = 85
_MOST_HOLDERS = 300
_WORD = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|\d+")
_FAMILIES = {
    **dict.fromkeys([*FUNCTION_KINDS, "test"], "function"),
    **dict.fromkeys([*CLASS_KINDS, "struct"], "class"),
    **dict.fromkeys(DATA_KINDS, "data"),
}


class LikenessSearch:
    def __init__(self, files: DigestCache, prefix: str) -> None:
        self._files, self._prefix = files, prefix

    def of(self, anchor: Anchor, path: str, name: str, is_guessed: bool = False) -> Likeness:
        """How an anchor's symbol looks at a place."""
        file = self._files[path]
        likeness = Likeness(_family(file, name), sketch_of(file.features(name)), guessed=is_guessed)
        there = anchor.seen_at(self._prefix + path, name)
        for tie, scores in self._scores(there, likeness).items():
            rivals = [place for place in scores if place != (path, name)]
            for place in reversed(rivals[:_MOST_RIVALS]):
                likeness.rivals[self._key(tie, place)] = scores[place]
            if rivals[_MOST_RIVALS:]:
                likeness.rivals[f"{tie}"] = scores[rivals[_MOST_RIVALS]]  # It stands for the rest.
        return likeness

    def shared(self, anchor: Anchor, path: str, name: str) -> int:
        """The percentage of its code that a symbol shares with the anchor's; 0 with no sketch."""
        if anchor.likeness is None or not name:
            return 0
        common, size = overlap(sketched(anchor.likeness.sketch), self._files[path].features(name))
        return 100 * common // max(1, size)

    def is_outdated(self, anchor: Anchor, path: str, name: str) -> bool:
        has_features = bool(self._files[path].features(name))
        return has_features and self.shared(anchor, path, name) < _STILL_FITS

    def successor(self, anchor: Anchor) -> Place | None:
        if (likeness := anchor.likeness) is None:
            return self._by_clues(anchor)
        heirs = []
        for tie, scores in self._scores(anchor, likeness).items():
            rivals = {k: score for k, score in likeness.rivals.items() if k.startswith(f"{tie}")}
            keys = {place: self._key(tie, place) for place in scores}
            # A rival that is not found again may itself have become one of the others.
            lost = max((s for key, s in rivals.items() if key not in keys.values()), default=0)
            heirs += [
                (score - _ENOUGH[tie], score >= lost + _LEAD, place)
                for place, score in scores.items()
                if keys[place] not in rivals
            ]
        if not heirs:
            return None
        (margin, beats_the_lost, place), *others = sorted(heirs, reverse=True)
        is_ahead = all(margin >= other + _LEAD for other, _, _ in others)
        return place if margin >= 0 and beats_the_lost and is_ahead else None

    def _by_clues(self, anchor: Anchor) -> Place | None:
        """For an anchor that was stored with no sketch, and has not been seen since.

        It knows no rivals. So a symbol of another name must have the very same clues, and be the
        only one that mentions them, but for what is around it.
        """
        files = self._files
        copies = {(path.removeprefix(self._prefix), name) for path, name in anchor.lookalikes}
        found = [place for place in self._with_clues(anchor) if place not in copies]
        for tie in _Tie.WHOLE_NAME, _Tie.LAST_NAME:
            named = [place for place in found if _tie(place[1], anchor.name) == tie]
            if tie == _Tie.LAST_NAME:
                named = [p for p in named if files[p[0]].clues(p[1]) == anchor.clues]
            if named:
                return named[0] if len(named) == 1 else None
        whole = [p for p in found if files[p[0]].mentioned(p[1], anchor.clues) == len(anchor.clues)]
        inner = [p for p in whole if not any(_is_around(p, other) for other in whole)]
        if len(inner) == 1 and files[inner[0][0]].clues(inner[0][1]) == anchor.clues:
            return inner[0]
        return None

    def _scores(self, anchor: Anchor, likeness: Likeness) -> dict[_Tie, dict[Place, int]]:
        """For each tie, the symbols that are nearly alike enough, the best first."""
        sample, paths = sketched(likeness.sketch), self._paths(anchor)
        names, found = {name for _, name in anchor.places}, []
        for path, name in self._candidates(anchor, paths):
            file = self._files[path]
            if _family(file, name) == likeness.family:
                common, size = overlap(sample, file.features(name))
                score = 100 * common // (size + _CHANCE) + (_FOR_FILE if path in paths else 0)
                score += max(_for_name(name, old) for old in names)
                found.append((-score, min(_tie(name, old) for old in names), (path, name)))
        scores: dict[_Tie, dict[Place, int]] = {tie: {} for tie in _Tie}
        for negated, tie, place in sorted(found):
            if -negated >= _ENOUGH[tie] - _NEARLY:
                scores[tie][place] = -negated
        return scores

    def _paths(self, anchor: Anchor) -> set[str]:
        """The files of this root that it has been in, and that are still there."""
        known = (path for path, _ in anchor.places if path.startswith(self._prefix))
        return set(filter(self._files.has, (path.removeprefix(self._prefix) for path in known)))

    def _candidates(self, anchor: Anchor, paths: set[str]) -> set[Place]:
        files = self._files
        found = {(path, name) for path in paths for name in files[path].symbols if name}
        for last in {short(name) for _, name in anchor.places}:
            for path in files.declaring(last, "", _MOST_HOLDERS):
                found.update((path, name) for name in files[path].symbols if short(name) == last)
        return found | set(self._with_clues(anchor))

    def _with_clues(self, anchor: Anchor) -> Iterator[Place]:
        for path in self._files.with_most_clues(anchor):
            file = self._files[path]
            for name in file.symbols:
                if name and file.mentioned(name, anchor.clues) >= ENOUGH_CLUES:
                    yield path, name

    def _key(self, tie: _Tie, place: Place) -> str:
        """Only what tells a rival from the anchor's symbol, since they often move together."""
        told_by = (self._prefix + place[0], place[1], short(place[1]))[tie]
        return f"{tie}-{crc32(told_by.encode(errors='replace')):08x}"


def _family(file: FileDigests, name: str) -> str:
    kind = file.symbols[name][0].kind
    return _FAMILIES.get(kind, kind)


def _is_around(place: Place, other: Place) -> bool:
    return place[0] == other[0] and other[1].startswith(f"{place[1]}.")


def _tie(name: str, old: str) -> _Tie:
    if name == old:
        return _Tie.WHOLE_NAME
    return _Tie.LAST_NAME if short(name) == short(old) else _Tie.OTHER_NAME


def _for_name(name: str, old: str) -> int:
    (owner, _, last), (old_owner, _, old_last) = name.rpartition("."), old.rpartition(".")
    return int(_FOR_NAME * _alike(last, old_last) + _FOR_OWNER * _alike(owner, old_owner))


def _alike(name: str, other: str) -> float:
    ours, theirs = _words(name), _words(other)
    return 1 if name == other else len(ours & theirs) / max(1, len(ours | theirs))


@lru_cache(4096)
def _words(name: str) -> frozenset[str]:
    return frozenset(word.lower() for word in _WORD.findall(name))
