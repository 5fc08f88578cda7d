"""Mermaid flowcharts, in which any name stays text."""

import re
from collections.abc import Sequence
from typing import NamedTuple

_SPECIAL = re.compile(r"[^\w .,/()@+=-]")


class Box(NamedTuple):
    identity: str
    label: str


def escaped(text: str) -> str:
    return _SPECIAL.sub(lambda found: f"#{ord(found[0])};", text)


def comment(text: str) -> str:
    """A brace could start a directive."""
    return "%% " + re.sub(r"[{}%\x00-\x1f\u2028\u2029]", " ", text)


def diagram(edges: Sequence[tuple[Box, Box]], lone: Sequence[Box] = ()) -> str:
    boxes = {
        box: f"n{number}"
        for number, box in enumerate(dict.fromkeys([*lone, *(b for edge in edges for b in edge)]))
    }
    lines = [f' {name}["{escaped(box.label)}"]' for box, name in boxes.items()]
    lines += [f" {boxes[a]} --> {boxes[b]}" for a, b in dict.fromkeys(edges)]
    return "\n".join(["flowchart LR", *lines])
