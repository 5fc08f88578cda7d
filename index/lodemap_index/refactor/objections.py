"""Refusals that rest on a syntax error, which the caller may overrule: a grammar can lag."""

from dataclasses import dataclass, field

from lodemap_base.errors import Refusal


@dataclass
class Objections:
    insists: bool = False
    overruled: list[str] = field(default_factory=list)
    """A warning for each refusal or check that was not made."""

    def refuse(self, problem: str, advice: str, *, rests_on_error: bool) -> None:
        """Returns only where the problem may be the grammar's, and the caller insists."""
        if not rests_on_error:
            raise Refusal(f"{problem}; {advice}")
        if not self.insists:
            raise Refusal(
                f"{problem}; {advice}. If the code is valid, lodemap's grammar may be at fault:"
                " `edit` with `insist` goes ahead anyway, and `preview` shows the result first"
            )
        self.warn(f"insisted, although {problem}")

    def warn(self, warning: str) -> None:
        if warning not in self.overruled:
            self.overruled.append(warning)
