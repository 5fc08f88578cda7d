"""Read numbers with their units, so that `an hour` is `60 minutes` and `hourly` is neither."""

import re
from collections.abc import Mapping
from itertools import takewhile

from lodemap_memory.agreement.lexicon import keys_of
from lodemap_memory.agreement.words import Word

MANY = "many"
_NUMBERS = {
    name: str(number)
    for number, name in enumerate(
        "zero one two three four five six seven eight nine ten eleven twelve".split()  # noqa: SIM905
    )
} | {
    "single": "1", "once": "1", "twice": "2", "fifteen": "15", "twenty": "20", "thirty": "30",
    "forty": "40", "fifty": "50", "sixty": "60", "ninety": "90", "hundred": "100",
    "thousand": "1000", "multiple": MANY, "several": MANY, "many": MANY,
}  # fmt: skip
_DAY = 86_400
_SECONDS = {
    "ms millisecond": 0.001, "s sec second": 1, "m min minute": 60, "h hr hour": 3600,
    "d day night morning": _DAY, "week": 7 * _DAY, "fortnight": 14 * _DAY, "month": 30 * _DAY,
    "quarter": 90 * _DAY, "year": 360 * _DAY,
}  # fmt: skip
_BYTES = {
    "byte": 1, "kb kib kilobyte": 2**10, "mb mib mi megabyte": 2**20, "gb gib gi gigabyte": 2**30,
    "tb terabyte": 2**40,
}  # fmt: skip
_SCALES: dict[str, Mapping[str, float]] = {
    "duration": _SECONDS,
    "size": _BYTES,
    "frequency": {"hz": 1, "khz": 1e3, "mhz": 1e6},
    "share": {"% percent": 1},
    "number": {"k": 1000},
}
_UNITS = {
    name: (dimension, size)
    for dimension, scale in _SCALES.items()
    for names, size in scale.items()
    for name in names.split()
}
_PERIODS = {
    "hourly": "hour", "daily": "day", "nightly": "day", "weekly": "week", "monthly": "month",
    "fortnightly": "fortnight", "quarterly": "quarter", "yearly": "year", "annually": "year",
    "annual": "year",
}  # fmt: skip
_CLOCK_WORDS = {"midnight": "0:00", "noon": "12:00"}
_BOUNDS = re.compile(
    r"(?P<most>at most|up to|(?:more|longer|larger|bigger) than|exceeds?|under|below|over|above)$"
    r"|(?P<least>at least|(?:less|fewer|shorter) than)$"
)
_OPEN_ENDS = ("later", "newer", "higher", "up", "above", "more", "longer", "greater")
_NUMBERED = keys_of("port, version, level, page, node, status")
_MERE_UNITS = ("column", "columns", "character", "characters", "chars", "times")


def with_quantities(words: list[Word]) -> list[Word]:
    """Each quantity becomes one word."""
    found: list[Word] = []
    at = 0
    while at < len(words):
        if (read := _quantity(words, at)) is None:
            found.append(words[at])
            at += 1
            continue
        dimension, value, end = read
        word = Word(value, term=f"{dimension} {value}", shape="number", values={dimension: value})
        at = _bounded(word, found, words, end)
        if dimension == "number":
            at = _labelled(word, found, words, at)
        found.append(word)
    return found


def _quantity(words: list[Word], at: int) -> tuple[str, str, int] | None:
    """Its dimension, its value, and where it ends."""
    first, second = [*(word.text for word in words[at : at + 2]), ""][:2]
    if first in _PERIODS:
        return "period", f"{_UNITS[_PERIODS[first]][1]:.12g}", at + 1
    if first in ("every", "each", "once"):
        start = at + 1 + (first == "once" and second in ("per", "every"))
        if length := _measure(words, start, "1"):
            return ("period", *length[1:]) if length[0] == "duration" else None
    if first in _CLOCK_WORDS:
        return "clock", _CLOCK_WORDS[first], at + 1
    if (clock := re.fullmatch(r"(\d\d?)(:\d\d)?", first)) and (clock[2] or second in ("am", "pm")):
        hour = int(clock[1]) % 12 + 12 * (second == "pm") if second in ("am", "pm") else clock[1]
        return "clock", f"{int(hour)}{clock[2] or ':00'}", at + 1 + (second in ("am", "pm"))
    is_rate = first in ("a", "an") and any(w.shape == "number" for w in words[max(0, at - 2) : at])
    if not is_rate and (measure := _measure(words, at, "")):
        return measure
    is_pronoun = first == "one" and (at + 1 == len(words) or words[at + 1].tag != "word")
    is_pronoun = is_pronoun or (first == "once" and second.endswith(("ed", "en")))
    if (number := _number(words[at])) and not is_pronoun:
        return "number", number, at + 1
    return None


def _number(word: Word) -> str:
    if word.shape == "number":
        return word.text.replace(",", "")
    return _NUMBERS.get(word.text, "")


def _measure(words: list[Word], at: int, default: str) -> tuple[str, str, int] | None:
    if at >= len(words):
        return None
    given = "1" if words[at].text in ("a", "an") else _number(words[at])
    at += bool(given)
    if at >= len(words) or not re.fullmatch(r"\d{1,15}(\.\d+)?", amount := given or default):
        return None
    name = words[at].text
    if (unit := _UNITS.get(name) or _UNITS.get(name.removesuffix("s"))) is None:
        return None
    return unit[0], f"{float(amount) * unit[1]:.12g}", at + 1


def _bounded(word: Word, before: list[Word], words: list[Word], end: int) -> int:
    """Take in `at least` or `or later`. In `not more than 5`, the negation is part of the bound."""
    if found := _BOUNDS.search(" ".join(each.text for each in before[-2:])):
        word.bound = "most" if found["most"] else "least"
        del before[-len(found[0].split()) :]
        for side in reversed(before), words[end:]:
            for near in takewhile(lambda each: each.tag not in ("break", "comma"), side):
                near.tag = "filler" if near.tag == "negation" else near.tag
    following = [each.text for each in words[end : end + 2]]
    if len(following) == 2 and following[0] in ("or", "and") and following[1] in _OPEN_ENDS:
        word.bound = "least"
        return end + 2
    return end


def _labelled(word: Word, before: list[Word], words: list[Word], end: int) -> int:
    """`Python 3.12` and `port 80` are named before the number, and `3 retries` after it."""
    if end < len(words) and words[end].text in _MERE_UNITS:
        word.label = "" if words[end].text == "times" else "character"
        return end + 1
    last = before[-1] if before else None
    if last and last.term and (last.shape == "name" or last.term in _NUMBERED):
        word.label = last.term
    elif end < len(words) and words[end].tag == "word":
        word.label = words[end].term
    return end


def can_both_hold(one: Word, other: Word) -> bool:
    if MANY in (one.text, other.text):
        return "1" not in (one.text, other.text)
    bounds = {one.bound, other.bound}
    if bounds == {"least", "most"}:
        return True
    if bounds == {"least", ""} and one.label == other.label != "":
        least, exact = (one, other) if one.bound else (other, one)
        if _parts(exact) >= _parts(least):  # `Python 3.10 or later` and `Python 3.12`.
            return True
    short, long = sorted([f"{one.text}.", f"{other.text}."], key=len)
    return long.startswith(short)


def _parts(number: Word) -> list[int]:
    return [int(part) for part in re.findall(r"[0-9]{1,18}", number.text)]
