"""The values of a note's keys, as people type them. What is not understood is said, not guessed."""

import contextlib
import re
import unicodedata
from collections.abc import Mapping
from datetime import datetime
from typing import Any, TypeVar

from lodemap_memory import writing
from lodemap_memory.errors import Rejected

T = TypeVar("T")

_DATES = ("%Y/%m/%d", "%Y-%m-%d", "%d.%m.%Y", "%d %B %Y", "%d %b %Y", "%B %d %Y", "%b %d %Y")
_EITHER_WAY = ("%d/%m/%Y", "%m/%d/%Y")
_LEVELS = {"high": 1.0, "medium": 0.7, "low": 0.4, "": 1.0}


class Fields:
    def __init__(self, given: Mapping[str, Any]) -> None:
        self._given = given
        self.doubts: list[str] = []

    def text(self, *keys: str) -> str:
        """Of the first key that has one."""
        values = (self._given.get(key) for key in keys)
        return next((value.strip() for value in values if isinstance(value, str) and value), "")

    def lines(self, key: str) -> list[str]:
        value = self._given.get(key)
        items = value if isinstance(value, list) else [value]
        return [item.strip() for item in items if isinstance(item, str) and item.strip()]

    def words(self, *keys: str) -> list[str]:
        """A list, or a text with commas."""
        found: list[str] = []
        for key in keys:
            typed = self.text(key).strip("[]")
            found += re.split(r"[,;]|(?:^|\s)[-*]\s", typed) if typed else self.lines(key)
        return [word.strip() for word in found if word.strip()]

    def choice(self, choices: Mapping[str, T], *keys: str) -> T | None:
        said = {key: self.text(key) for key in keys if self.text(key)}
        for value in said.values():
            word = unicodedata.normalize("NFKC", value).lower().rstrip(".")
            for spelling in word, word.removesuffix("s"):
                if spelling in choices:
                    return choices[spelling]
        for key, value in list(said.items())[:1]:
            self.doubts.append(f"{key} {value[:30]!r} is ignored; use one of {', '.join(choices)}")
        return None

    def moment(self, *keys: str) -> float | None:
        if not (typed := self.text(*keys)):
            return None
        with contextlib.suppress(Rejected):
            return writing.moment_of(typed)
        plain = " ".join(re.sub(r"(?<=\d)(?:st|nd|rd|th)\b|,", " ", typed).split())
        readings = set()
        for form in *_DATES, *_EITHER_WAY:
            for clock in "", " %H:%M", " %H:%M:%S":
                with contextlib.suppress(ValueError, Rejected):
                    moment = datetime.strptime(plain, form + clock)
                    readings.add(writing.moment_of(moment.isoformat()))
        if len(readings) == 1:
            return readings.pop()
        why = "could be either of two days" if readings else "is not understood"
        self.doubts.append(f"the date {typed[:40]!r} {why}, and is ignored; write it as 2026-03-01")
        return None

    def share(self, key: str) -> float:
        value = self.text(key).lower().replace(",", ".")
        try:
            if value in _LEVELS:
                return _LEVELS[value]
            return float(value[:-1]) / 100 if value.endswith("%") else float(value)
        except ValueError:
            raise Rejected(f"its {key} {value[:20]!r} is not a number from 0 to 1") from None
