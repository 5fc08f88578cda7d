"""How a walk towards tests came to a place, and the reason that this gives for a test."""

from dataclasses import dataclass, replace

from lodemap_server.api.check_plan import Granularity
from lodemap_server.handlers.testing.picks import Pick

CERTAIN, POSSIBLE, LOADED = 0, 1, 2
"""Bits of a trail's doubt: a step was a guess; a step was the loading of a whole file."""


@dataclass(frozen=True)
class Trail:
    """How the walk came to a place."""

    origin: str
    doubt: int = CERTAIN
    distance: int = 0
    last: str = ""
    why: str = ""
    """Replaces the reason that the rest would give, unless it states a guess as a fact."""
    file: str = ""
    """The first file on the way that counted as a whole."""

    def on(self, name: str, doubt: int = CERTAIN) -> "Trail":
        last = name if self.distance else ""
        return replace(self, doubt=doubt | self.doubt, distance=self.distance + 1, last=last)

    def loading(self, path: str, why: str) -> "Trail":
        return replace(self, doubt=self.doubt | LOADED, why=self.why or why, file=self.file or path)

    @property
    def is_guess(self) -> bool:
        return bool(self.doubt & POSSIBLE and (self.distance or self.file))

    @property
    def reason(self) -> str:
        if self.why and (not self.is_guess or self.why.startswith("may ")):
            return self.why
        if not self.distance and not self.is_guess:
            return f"is {self.origin}"
        through = self.file if self.file not in ("", self.origin) else self.last
        verb = "may reach" if self.doubt else "reaches" if through else "uses"
        return f"{verb} {self.origin}" + (f" through {through}" if through else "")

    def pick(self, resolution: Granularity, size: int = 0) -> Pick:
        return Pick((self.doubt, self.distance, size), self.reason, resolution, self.is_guess)
