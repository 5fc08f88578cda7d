"""What can be said of a note or a retrieval."""

from typing import Literal

from msgspec import Struct

from lodemap_memory.model import Effect

Verdict = Literal["used", "irrelevant", "stale", "confirm", "forget", "restore"]
Reason = Literal["contradicted", "superseded", "outdated", "unsupported", "withdrawn"]
Quality = Literal["good", "partial", "poor"]


class Rating(Struct, omit_defaults=True, forbid_unknown_fields=True):
    id: str
    verdict: Verdict
    reason: Reason | None = None
    replacement: str = ""
    effect: Effect | None = None
    remark: str = ""

    @property
    def wording(self) -> str:
        said = " ".join(filter(None, [self.verdict, self.reason, self.effect]))
        return f'{said}: "{self.remark}"' if self.remark else said


class Overall(Struct, omit_defaults=True):
    """Feedback on a retrieval as a whole."""

    missing: str = ""
    quality: Quality | None = None
    complete: bool = False
    remark: str = ""


class Logged(Struct, omit_defaults=True):
    """A verdict, as the log has it."""

    at: float
    rating: Rating
    client: str = ""
    """Who gave it. The first release did not record that."""
