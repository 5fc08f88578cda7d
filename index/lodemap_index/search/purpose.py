"""What kind of question a text is, by its words."""

import re
from typing import Literal

Purpose = Literal["lookup", "flow", "bug", "change"]

_CUES: dict[Purpose, str] = {
    "change": r"^(?:(?:please|i (?:want|need) to|how (?:do|can|should) (?:i|we)) )?"
    r"(?:add|change|rename|refactor|implement|remove|replace"
    r"|extend|migrate|update|make|support|move)\b"
    r"|\bwhat (?:would )?breaks?\b",
    "bug": r"\b(?:why|bug|fix|debug|crash\w*|broken|fails|failing"
    r"|wrong|hangs|traceback|regression|leaks?)\b"
    r"|\b(?:does not|doesn't|won't|throws|raises)\b|\b\w{1,60}(?:error|exception):",
    "lookup": r"^(?:where|find|show|which|what is|locate|definition)\b|^\S+$",
}


def purpose_of(text: str) -> tuple[Purpose, str]:
    """With the words that show it."""
    for purpose, cue in _CUES.items():
        if found := re.search(cue, text.strip().lower()):
            return purpose, found[0][:60]
    return "flow", ""
