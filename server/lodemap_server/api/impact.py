"""`impact`: what changed, what that may break, and which tests can tell."""

from collections.abc import Iterator
from itertools import groupby
from typing import Annotated

from msgspec import Meta, Struct

from lodemap_index.api.types import Declaration
from lodemap_server.api.check_plan import Granularity
from lodemap_server.api.operation import Answer, Operation, Request, Tool
from lodemap_server.api.reasons import by_reason
from lodemap_server.api.style import Style

_MOST_SYMBOLS = 6
_OUTSIDE = "a test that drives the program from outside may run any of it"


class ImpactRequest(Request):
    targets: Annotated[list[str], Meta(description="Default: uncommitted changes")] = []
    base: Annotated[str, Meta(description="Git ref to diff against")] = ""
    limit: Annotated[int, Meta(ge=1, description="Most rows of each list")] = 10


class Touched(Struct, omit_defaults=True):
    path: str
    name: str
    line: int
    end_line: int
    depth: int = 0
    """For a caller, the calls between it and the change."""


class Mention(Struct):
    """A place where a changed symbol's name stands unexplained."""

    path: str
    line: int
    name: str
    reason: str


class ChangedFile(Struct, omit_defaults=True):
    path: str
    state: str
    added: int = 0
    removed: int = 0
    symbols: list[Touched] = []
    removed_symbols: list[str] = []
    comments_only: bool = False


class Chosen(Struct):
    id: str
    reason: str


class WholeProject(Struct):
    project: str
    reason: str


class Impact(Answer, kw_only=True):
    resolution: Granularity
    stale: bool = False
    files: list[ChangedFile] = []
    files_total: int = 0
    implementations: list[Touched] = []
    implementations_total: int = 0
    callers: list[Touched] = []
    callers_total: int = 0
    callers_cut: bool = False
    """Whether there are more than were counted."""
    possible_callers: int = 0
    mentions: list[Mention] = []
    """The likeliest few."""
    mention_reasons: dict[str, int] = {}
    """How many of all the mentions have each reason."""
    mentions_cut: bool = False
    """Whether some changed symbols were not looked for."""
    projects: list[str] = []
    dependents: list[str] = []
    runners: list[str] = []
    """Each with what its coverage can tell."""
    whole: list[WholeProject] = []
    """The projects whose every test is chosen."""
    tests: list[Chosen] = []
    tests_total: int = 0
    selected: int = 0
    """The single tests that all the ids stand for."""
    selected_files: int = 0
    """The files that hold them."""
    unknown_reach: int = 0
    """Those of them that drive the program from outside, and reach the change by no sure way."""
    mapped: int = 0
    caveats: list[str] = []
    candidates: list[Declaration] = []
    candidates_total: int = 0


class LineLensRequest(Request):
    path: str
    target: str = ""
    """Asks for that lens alone, with its ids."""
    line: int = 0
    """The same, for the innermost test or function around that line."""


class LineLens(Struct, omit_defaults=True):
    line: int
    target: str
    tests: int = 0
    is_test: bool = False
    is_more: bool = False
    """Whether further tests are chosen, and were not counted."""
    ids: list[str] = []


class LineLenses(Answer):
    lenses: list[LineLens]


def render(answer: Impact, style: Style) -> list[str]:
    if answer.candidates:
        return style.candidates(answer.candidates, answer.candidates_total)
    lines = [_file(file, style) for file in answer.files]
    lines += _cut(len(answer.files), answer.files_total, "files", style)
    if answer.implementations:
        lines += ["overrides and implementations:", *_rows(answer.implementations, style)]
        lines += _cut(len(answer.implementations), answer.implementations_total, "", style)
    if answer.callers or answer.possible_callers:
        total = f"at least {answer.callers_total}" if answer.callers_cut else answer.callers_total
        possible = f", and {answer.possible_callers} possible" if answer.possible_callers else ""
        lines += [f"callers outside tests: {total}{possible}", *_rows(answer.callers, style)]
        lines += _cut(len(answer.callers), answer.callers_total, "", style)
    lines += _mentions(answer, style)
    if answer.projects and (answer.projects != ["."] or answer.dependents):
        needed = f"; needed by {style.some(answer.dependents)}" if answer.dependents else ""
        lines.append(f"project: {style.some(answer.projects)}{needed}")
    return lines + _tests(answer, style)


def _mentions(answer: Impact, style: Style) -> list[str]:
    total = sum(answer.mention_reasons.values())
    if not total:
        cut = "not every changed symbol was looked for in strings and templates"
        return [style.notice(cut)] if answer.mentions_cut else []
    count = f"at least {total}" if answer.mentions_cut else total
    rest = "; `references` with `possible` lists all" if len(answer.mentions) < total else ""
    head = f"possible uses in text: {count} ({by_reason(answer.mention_reasons)}){rest}"
    is_of_several = answer.files_total > 1 or any(file.symbols[1:] for file in answer.files)
    lines = [head]
    for each in answer.mentions:
        # In brackets, since a bare name after a place is the symbol around it.
        name = f"{style.code(each.name)}, " if is_of_several else ""
        lines.append(f" {style.place(each.path, each.line)} ({name}{each.reason})")
    return lines


def _tests(answer: Impact, style: Style) -> list[str]:
    facts = [
        f"resolution {answer.resolution}",
        *(["stale map"] if answer.stale else []),
        *answer.runners,
    ]
    if answer.whole:
        count = "all" if len(answer.whole) == 1 and not answer.dependents else "whole projects"
    elif answer.selected:
        share = f" of {answer.mapped}" if answer.mapped >= answer.selected else ""
        files = "1 file" if answer.selected_files == 1 else f"{answer.selected_files} files"
        count = f"{answer.selected}{share} in {files}"
    else:
        count = "none"
    lines = [f"tests: {count} ({'; '.join(facts)})"]
    for reason, group in groupby(answer.whole, lambda whole: whole.reason):
        projects = [each.project for each in group]
        which = "" if projects == ["."] else f" of {style.some(projects)}"
        lines.append(f" all{which}, since {style.code(reason)}")
    for reason, tests in groupby(answer.tests, lambda test: test.reason):
        lines += [f" {style.code(reason)}:", *[f"  {style.path(test.id)}" for test in tests]]
    lines += _cut(len(answer.tests), answer.tests_total, "ids", style)
    if answer.unknown_reach:
        lines.append(style.notice(f"reach unknown for {answer.unknown_reach} of them: {_OUTSIDE}"))
    return lines + [style.notice(style.code(note)) for note in answer.caveats]


def _file(file: ChangedFile, style: Style) -> str:
    names = [each.name for each in file.symbols] + [f"-{name}" for name in file.removed_symbols]
    parts = [
        style.path(file.path),
        file.state if file.state in ("added", "deleted") else "",
        f"+{file.added} -{file.removed}" if file.added or file.removed else "",
        "(comments only)" if file.comments_only else "",
        style.code(style.some(names, _MOST_SYMBOLS)),
    ]
    return " ".join(filter(None, parts))


def _rows(found: list[Touched], style: Style) -> list[str]:
    return [
        f" {style.place(each.path, each.line)} {style.code(each.name)}".rstrip()
        + (f" ({each.depth} calls away)" if each.depth > 1 else "")
        for each in found
    ]


def _cut(shown: int, total: int, what: str, style: Style) -> list[str]:
    text = f"cut short: {shown} of {total} {what}".rstrip()
    return [f" {style.notice(f'{text}; raise limit')}"] if shown < total else []


def _shows(answer: Impact) -> Iterator[tuple[str, int, int]]:
    yield from ((s.path, s.line, s.end_line) for file in answer.files for s in file.symbols)
    yield from ((file.path, 0, 0) for file in answer.files if file.removed_symbols)


TEST_LENSES = Operation("test lenses", LineLensRequest, LineLenses, timeout=8)
IMPACT = Tool(
    "impact",
    ImpactRequest,
    Impact,
    summary="What a change touches and may break, and which tests to run.",
    render=render,
    examples=("", "--base main", "Cart.total src/tax.py:40"),
    core=False,
    shows=_shows,
    names_worktree=True,
)
