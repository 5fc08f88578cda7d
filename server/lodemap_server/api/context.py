"""`context`: one bundle of code for a question, within a budget."""

from collections import defaultdict
from itertools import product
from typing import Annotated

from msgspec import Meta, Struct

from lodemap_index.api.types import Declaration
from lodemap_server.api.graph import Row
from lodemap_server.api.operation import Answer, Request, Tool
from lodemap_server.api.style import Style

_SMALLEST_BUDGET = 200
_UNSURE = "unsure: no match stands out; a name, a message or a path would help"


class ContextRequest(Request):
    query: Annotated[str, Meta(description="A question, task or bug report")]
    active_files: Annotated[list[str], Meta(description="Files to favour")] = []
    max_chars: Annotated[int, Meta(ge=_SMALLEST_BUDGET, description="The budget; default 6000")] = (
        6000
    )


class CodeBody(Struct, omit_defaults=True):
    path: str
    name: str
    line: int
    end_line: int
    text: str
    cut_end_line: int = 0
    """Where the whole ends, if the text is cut short."""
    cut_line: int = 0
    """Where the whole starts, if the text is from further down."""


class Bundle(Answer):
    purpose: str
    bodies: list[CodeBody]
    signatures: list[Declaration]
    calls: list[tuple[str, str]] = []
    imports: list[tuple[str, str]] = []
    users_of: str = ""
    users: list[Row] = []
    users_total: int = 0
    possible_users: int = 0
    left_out: int = 0
    wiki: list[str] = []
    stale_wiki: list[str] = []
    unsure: bool = False


def render(answer: Bundle, style: Style) -> list[str]:
    lines = [style.notice(_UNSURE)] if answer.unsure else []
    for body in answer.bodies:
        holder = body.name if body.cut_line else body.name.rpartition(".")[0]
        is_file = body.path.rpartition("/")[2] == body.name
        owner = f" in {style.code(holder)}" if holder and not is_file else ""
        lines += [style.place(body.path, body.line, body.end_line) + owner, style.code(body.text)]
        if body.cut_line:
            whole = style.place(body.path, body.cut_line, body.cut_end_line)
            lines.append(f"{style.notice('cut short; the whole is')} {whole}")
        elif body.cut_end_line:
            rest = style.place(body.path, body.end_line + 1, body.cut_end_line)
            lines.append(f"{style.notice('cut short; the rest is')} {rest}")
    if answer.signatures:
        lines += [style.name("related (`read` expands):"), *style.declarations(answer.signatures)]
    lines += _arrows("calls", answer.calls, style) + _arrows(
        "imports", _bare_imports(answer), style
    )
    if answer.users_of:
        counts = (
            f"{len(answer.users)} of " if len(answer.users) < answer.users_total else ""
        ) + str(answer.users_total)
        doubt = f", and {answer.possible_users} possible" if answer.possible_users else ""
        lines.append(style.name(f"users of {answer.users_of}: {counts}{doubt}"))
        lines += style.by_file(
            [(r.path, f"{style.lines(r.line or 1)} {style.code(r.name)}") for r in answer.users]
        )
    pages = [
        *map(style.path, answer.wiki),
        *[f"{style.path(p)} (stale)" for p in answer.stale_wiki],
    ]
    if pages:
        lines.append(f"wiki: {', '.join(pages)}")
    if answer.left_out:
        lines.append(style.notice(f"left out: {answer.left_out} more; `search` lists them"))
    return lines or ["nothing in the code fits; `search` in mode text covers other files too"]


def _bare_imports(answer: Bundle) -> list[tuple[str, str]]:
    """Without those that a call between the two files has shown."""
    paths = defaultdict(set)
    for name, path in (
        *[(body.name, body.path) for body in answer.bodies],
        *[(each.name, each.path) for each in answer.signatures],
    ):
        paths[name].add(path)
    shown = {pair for a, b in answer.calls for pair in product(paths[a], paths[b])}
    return [pair for pair in answer.imports if pair not in shown]


def _arrows(title: str, pairs: list[tuple[str, str]], style: Style) -> list[str]:
    grouped: dict[str, list[str]] = {}
    for source, target in pairs:
        grouped.setdefault(source, []).append(target)
    rows = [
        f" {style.code(source)} -> {style.code(', '.join(dict.fromkeys(ends)))}"
        for source, ends in grouped.items()
    ]
    return [style.name(f"{title}:"), *rows] if rows else []


CONTEXT = Tool(
    "context",
    ContextRequest,
    Bundle,
    summary="The code that answers a question: top bodies, related signatures, their calls.",
    render=render,
    brings_notes=False,
    shows=lambda answer: [
        *[(body.path, body.line, body.end_line) for body in answer.bodies],
        *[(each.path, each.line, each.line) for each in answer.signatures],
    ],
    examples=(
        "'how are passwords hashed and verified'",
        "'add a retry limit' --active-files jobs.py",
    ),
)
