"""`explain`: how `context` arrived at its answer."""

from typing import Annotated

from msgspec import Meta, Struct

from lodemap_index.api.types import printable
from lodemap_server.api.operation import NO_TIMEOUT, Answer, Request, Tool
from lodemap_server.api.style import Style

_PLANS = {
    "lookup": "the few best matches",
    "flow": "the best matches, and what they call",
    "bug": "the best matches, what they call, and the users of the first",
    "change": "the best matches, what they call, and the users of the first",
}
_OF_A_REPORT = "the best matches for the whole report"


class ExplainRequest(Request):
    question: Annotated[str, Meta(description="As `context` would get it")]
    active_files: Annotated[list[str], Meta(description="Files to favour")] = []
    max_chars: Annotated[int, Meta(ge=200, description="The budget")] = 6000


class Candidate(Struct, omit_defaults=True):
    path: str
    line: int
    name: str
    score: float
    """1 for the best match."""
    shown: str
    """`body`, `signature` or `left out`."""
    origin: str
    parts: dict[str, float]
    """What each signal adds to its raw score. A lead of 1 makes it e times as likely."""
    community: str = ""


class Explained(Answer):
    purpose: str
    cue: str
    words: list[str]
    embeddings: bool
    candidates: list[Candidate]
    left_out: int
    characters: int
    communities: list[str]
    areas: list[str]
    is_report: bool = False
    unsure: bool = False


def render(answer: Explained, style: Style) -> list[str]:
    why = (
        f"from {style.code(answer.cue)!r}" if answer.cue else "as nothing marks it as another kind"
    )
    words = f"the words {', '.join(answer.words)}"
    plan = _OF_A_REPORT if answer.is_report else _PLANS[answer.purpose]
    lines = [
        f"taken as: {style.name(answer.purpose)}, {why}; so it gathers {plan}",
        f"matched by: meaning and {words}"
        if answer.embeddings
        else f"matched by: {words} alone, as there are no embeddings",
    ]
    for each in answer.candidates:
        place = f"{style.place(each.path, each.line)} {style.name(each.name)}"
        lines.append(f"{each.score:.2f} {place} ({each.shown})")
        added = sorted(each.parts.items(), key=lambda part: -part[1])
        parts = [f"{name} {value:.2f}" for name, value in added]
        origin = [style.code(each.origin)] if each.origin != "matches" else []
        lines.append(f"     {', '.join([*origin, *parts])}")
    lines.append(
        f"the answer has {answer.characters} characters"
        + (f"; {answer.left_out} weaker matches are left out" if answer.left_out else "")
    )
    if answer.unsure:
        lines.append("it says that it is unsure, as no match stands out")
    for title, names in ("communities", answer.communities), ("areas", answer.areas):
        if names:
            lines.append(f"{title}: {style.code('; '.join(map(printable, names)))}")
    return lines


EXPLAIN = Tool(
    "explain",
    ExplainRequest,
    Explained,
    timeout=NO_TIMEOUT,
    summary="Show how `context` takes a question, how it ranks the code, and the areas involved.",
    render=render,
    examples=("'how are passwords hashed and verified'",),
)
