"""How alike two pieces of code are, when only a small sketch is kept of one of them.

A text's features are hashes of its pairs of adjacent tokens, and a sketch is the lowest few. Hashes
fall at random, so the features below some value are a fair sample of any text, and the same one.
Notes store sketches: one that is made otherwise needs a field of its own.
"""

import base64
import re
import struct
from array import array
from bisect import bisect_right
from collections.abc import Sequence
from functools import lru_cache
from itertools import pairwise
from zlib import crc32

Features = Sequence[int]
"""Distinct, and in order."""

_SKETCHED = 64
_HIGHEST = 0xFFFF
_LONGEST_TEXT = 20_000
"""Beyond it, unrelated features would often share a hash."""
# Formatters add and remove quotes, brackets and separators.
_TOKEN = re.compile(rb"""[\w\x80-\xff]+|[^\s'"(){},;]""")


@lru_cache(2048)
def features_of(text: bytes, name: str) -> Features:
    """The symbol's own name counts for nothing."""
    own = name.encode()
    tokens = [b"" if token == own else token for token in _TOKEN.findall(text[:_LONGEST_TEXT])]
    return array("H", sorted({crc32(b" ".join(pair)) & _HIGHEST for pair in pairwise(tokens)}))


def sketch_of(features: Features) -> str:
    kept = features[:_SKETCHED]
    return base64.b64encode(struct.pack(f">{len(kept)}H", *kept)).decode()


def sketched(sketch: str) -> frozenset[int]:
    """Empty for a damaged one, which a note's file may hold."""
    try:
        return frozenset(each for (each,) in struct.iter_unpack(">H", base64.b64decode(sketch)))
    except (ValueError, struct.error):
        return frozenset()


def overlap(sample: frozenset[int], features: Features) -> tuple[int, int]:
    """How many features a sketch shares with a text, and how many the two have on average."""
    if len(sample) >= _SKETCHED:
        features = features[: bisect_right(features, max(sample))]
    return len(sample.intersection(features)), (len(sample) + len(features) + 1) // 2
