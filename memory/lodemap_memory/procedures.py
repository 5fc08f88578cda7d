"""Correct a procedure's steps and caveats."""

from lodemap_memory.errors import Rejected
from lodemap_memory.model import Kind, Note
from lodemap_memory.writing import LONGEST_TEXT

MOST_LINES = 32
LONGEST_LINE = 1000


def corrections(
    kind: Kind, steps: list[str] | None, caveats: list[str] | None
) -> dict[str, list[str]]:
    """The note's fields that are to change, checked and without blank lines."""
    given = {
        name: [line.strip() for line in lines if line.strip()]
        for name, lines in (("steps", steps), ("caveats", caveats))
        if lines is not None
    }
    if given and kind != "procedure":
        raise Rejected(f"only a procedure's steps and caveats can be changed; its kind is {kind}")
    if given.get("steps") == []:
        raise Rejected("a procedure needs a step; `forget` takes it out of use")
    for name, lines in given.items():
        check_lines(name, lines)
    return given


def check_lines(name: str, lines: list[str]) -> None:
    if len(lines) > MOST_LINES:
        raise Rejected(f"`{name}` has {len(lines)} items; give at most {MOST_LINES}")
    if any(len(line) > LONGEST_LINE for line in lines):
        raise Rejected(f"an item of `{name}` is over {LONGEST_LINE} characters; shorten it")


def wording(note: Note) -> str:
    """Where a note may name code: its text and, in a procedure, the steps and caveats."""
    lines = [*note.steps, *note.caveats] if note.kind == "procedure" else []
    return ". ".join([note.text, *lines])[:LONGEST_TEXT]
