"""Whether two texts say the same, or nearly. Both measures are stored, so neither may change."""

import hashlib
import re
import unicodedata
import zlib

ALIKE = 0.6
"""The share of words from which two texts are worth comparing."""

_TOKEN = re.compile(
    r"""(?<![\w-])-[A-Za-z]{1,4}\b | \w+(?:[.,']\w+)* | (?<=['"])[.,;:!]+(?=['"]) | [.!]+(?=[\w/])
    | !=+ | [^\w\s.,;:!'"`]""",
    re.VERBOSE,
)
"""An option, a word, punctuation that is quoted or part of a name, or a symbol."""
_CASED = re.compile(r"-\w+|[\d.,]+[KkMm][Bb]?|.*_.*")
"""`-v` is not `-V`, and `5m` is not `5M`."""
_ARTICLES = frozenset({"a", "an", "the", "please"})
_NEGATIONS = {"can't": "can not", "cannot": "can not", "won't": "will not"}
_CONTRACTION = re.compile(r"\b(?:can't|cannot|won't)\b|n't\b", re.IGNORECASE)
_BANDS = 6


def fingerprint(text: str) -> str:
    """The same for texts that differ only in spacing, punctuation, articles or capitals.

    Order, numbers, operators and negations count, as does the case of a name in code's spelling.
    """
    plain = unicodedata.normalize("NFC", text).replace("\u2019", "'")
    plain = _CONTRACTION.sub(lambda found: _NEGATIONS.get(found[0].lower(), " not"), plain)
    words: list[str] = []
    for position, piece in enumerate(plain.split("`")):
        tokens = _TOKEN.findall(piece) or [piece.strip()] * (position % 2)
        # `A` or `B` names something, unless it starts the text.
        words += [
            token if _is_cased(token) or (position % 2 and not token.islower()) else token.lower()
            for number, token in enumerate(tokens)
            if position % 2 or token.lower() not in _ARTICLES or (token == "A" and number)
        ]
    return hashlib.sha256(" ".join(words or [text]).encode()).hexdigest()[:20]


def _is_cased(token: str) -> bool:
    is_mixed = token[1:] != token[1:].lower() and token != token.upper()
    return is_mixed or bool(_CASED.fullmatch(token))


def words(text: str) -> set[str]:
    return set(re.findall(r"\w+", text.lower())) - _ARTICLES


def overlap(one: str, other: str) -> float:
    ours, theirs = words(one), words(other)
    return len(ours & theirs) / (len(ours | theirs) or 1)


def bands(project: str, text: str) -> list[int]:
    """Min-hashes in pairs: texts with most of their words in common very likely share a band."""
    hashes = [
        hashlib.blake2s(word.encode(), digest_size=4 * _BANDS).digest() for word in words(text)
    ]
    least = [min(each[n : n + 2] for each in hashes) for n in range(0, 4 * _BANDS, 2) if hashes]
    return [
        zlib.crc32(project.encode() + bytes([n]) + least[n] + least[n + 1])
        for n in range(0, len(least), 2)
    ]
