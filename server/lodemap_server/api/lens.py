"""`lens`: the architecture at a glance."""

import shlex
from typing import Annotated

from msgspec import Meta, Struct

from lodemap_base.wording import counted
from lodemap_index.api.types import (
    Area,
    Community,
    Cycle,
    Link,
    Surprise,
    SymbolNode,
    Unused,
    printable,
)
from lodemap_server.api.operation import NO_TIMEOUT, Answer, Request, Tool
from lodemap_server.api.style import Style


class LensRequest(Request):
    limit: Annotated[int, Meta(ge=1, description="Most hubs, surprises, cycles and unused")] = 10


class Suggestion(Struct):
    question: str
    command: list[str]


class Lens(Answer):
    files: int
    communities: list[Community]
    links: list[Link]
    hubs: list[SymbolNode]
    surprises: list[Surprise]
    cycles: list[Cycle]
    areas: list[Area]
    unused: list[Unused]
    unused_total: int
    suggestions: list[Suggestion]
    unresolved: int
    cached: bool


def render(answer: Lens, style: Style) -> list[str]:
    if not answer.files:
        return ["no code is indexed; `status` says what is skipped"]

    def spot(found: SymbolNode) -> str:
        return f"{style.place(found.path, found.line)} {style.name(found.name)}"

    listed = f"{len(answer.unused)} of " if len(answer.unused) < answer.unused_total else ""
    sections = {
        f"communities, of {counted(answer.files, 'file')} that are no tests": [
            f"{style.name(printable(each.name))}: {counted(each.files, 'file')}"
            + "".join(f", {style.code(s.name)}" for s in each.symbols[:3])
            for each in answer.communities
        ],
        "areas": [_area(area, style) for area in answer.areas]
        or ["no routes, commands or programs are recognised"],
        "hubs": [
            f"{spot(hub)}: used by {counted(hub.users, 'file')}"
            + (f" in {hub.communities} communities" if hub.communities > 1 else "")
            for hub in answer.hubs
        ],
        "surprises": [
            f"{style.path(each.source)} uses {spot(each.target)}: {style.code(printable(each.why))}"
            for each in answer.surprises
        ],
        "cycles": [
            f"{each.files} files, such as {' -> '.join(map(style.path, each.example))}"
            for each in answer.cycles
        ],
        f"no use found ({listed}{answer.unused_total})": [
            f"{spot(each.symbol)}: {style.code(printable(each.doubt)) or 'likely unused'}"
            for each in answer.unused
        ],
        "worth a look": [
            style.code(f"{each.question}  lodemap {shlex.join(map(printable, each.command))}")
            for each in answer.suggestions
        ],
    }
    lines = [
        line
        for title, rows in sections.items()
        if rows
        for line in (style.name(f"{title}:"), *[f" {row}" for row in rows])
    ]
    doubt = f"{counted(answer.unresolved, 'possible use')} with an unknown receiver made no link"
    if answer.unresolved:
        lines.append(style.notice(doubt))
    return lines


def _area(area: Area, style: Style) -> str:
    labels = list(dict.fromkeys(point.label for point in area.entry_points))
    size = counted(len(area.entry_points), "entry point")
    size += f", {counted(len(area.files), 'file')}"
    return f"{style.name(printable(area.name))}: {size} ({style.code(style.some(labels, 3))})"


LENS = Tool(
    "lens",
    LensRequest,
    Lens,
    timeout=NO_TIMEOUT,
    summary="The architecture: communities, areas, hubs, surprises, cycles and unused code.",
    render=render,
    examples=("", "--limit 50 --json"),
)
