"""Order the versions of Maven's and Gradle's artifacts, and test them against ranges."""

import re

_RELEASE = 5
_QUALIFIERS = {
    name: rank
    for rank, names in enumerate(
        ("alpha a dev", "beta b", "milestone m", "rc cr", "snapshot", "ga final release", "sp")
    )
    for name in names.split()
}
_RANGE = re.compile(r"([\[(\]])([^,\[\]()]*)(?:(,)([^,\[\]()]*))?([\])\[])")


def order(version: str) -> tuple[tuple[int, int, str], ...]:
    """A key for sorting, in which `1.0-rc1` comes before `1`, and that before `1.0.1`."""
    key: list[tuple[int, int, str]] = []
    for word in [*re.findall(r"[0-9]{1,18}|[a-z]+", version.lower()), "ga"]:
        if word.isdigit():
            key.append((1, int(word), ""))
            continue
        while key and key[-1] in ((1, 0, ""), (0, _RELEASE, "")):
            key.pop()
        rank = _QUALIFIERS.get(word)
        key.append((0, _RELEASE + 2, word) if rank is None else (0, rank, ""))
    return tuple(key)


def is_exact(wanted: str) -> bool:
    is_latest = wanted in ("LATEST", "RELEASE") or wanted.startswith("latest.")
    return bool(re.fullmatch(r"\w[\w.+~-]*(?<!\+)", wanted)) and not is_latest


def allows(wanted: str, version: str) -> bool:
    """For a range such as `[1.2,2)` or `1.+`. What cannot be understood allows any."""
    if wanted.endswith("+"):
        return version.startswith(wanted[:-1])
    ranges, own = _RANGE.findall(wanted.replace(" ", "")), order(version)
    for opening, low, comma, high, closing in ranges:
        high = high if comma else low
        is_above = not low or own > order(low) or (opening == "[" and own == order(low))
        is_below = not high or own < order(high) or (closing == "]" and own == order(high))
        if is_above and is_below:
            return True
    return not ranges
