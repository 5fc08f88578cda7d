"""`results`: the recorded builds and test runs."""

import re
from collections.abc import Iterator
from itertools import groupby
from typing import Annotated, Literal

from msgspec import Meta

from lodemap_base.wording import counted
from lodemap_server.api import check
from lodemap_server.api.check import Checked
from lodemap_server.api.operation import Answer, Request, Tool
from lodemap_server.api.style import Style
from lodemap_verify.flaky import Flaky
from lodemap_verify.records import Cluster, Failure

View = Literal["failures", "build", "flaky"]

_FOREIGN_FRAME = re.compile(
    r"\s+at (.*(node_modules[/\\]|node:|\(<anonymous>\))|(org\.(junit|apache\.maven)|java\.base)\b)"
)


class ResultsRequest(Request):
    view: Annotated[View, Meta(description="What to show")] = "failures"
    test: Annotated[str, Meta(description="Name or wildcard; gives stacks")] = ""
    full: Annotated[bool, Meta(description="With stacks")] = False
    generation: Annotated[int, Meta(ge=0, description="The last one seen")] = 0
    limit: Annotated[int, Meta(ge=1, description="Most rows")] = 10


class ResultsAnswer(Answer):
    view: View = "failures"
    generation: int = 0
    unchanged: bool = False
    stale: bool = False
    """Whether the code has changed since the run."""
    last: Checked | None = None
    clusters: list[Cluster] = []
    failures: list[Failure] = []
    flaky: list[Flaky] = []
    failing: int = 0
    total: int = 0
    """Of the clusters, the failures or the flaky tests, whichever are listed."""
    not_loaded: list[Failure] = []
    """What the last run could not load, with stacks if those were asked for."""


def render(answer: ResultsAnswer, style: Style) -> list[str]:
    if answer.unchanged:
        return ["unchanged" + ("; stale: code edited since" if answer.stale else "")]
    if answer.last is None:
        what = "build" if answer.view == "build" else "test run"
        return [f"no {what} is recorded; `check` makes one"]
    name = f"generation {answer.generation}" if answer.generation else f"run {answer.last.run}"
    if answer.view == "flaky":
        lines = [f"{counted(answer.total, 'flaky test')} ({name})"]
        lines += [_flaky(each, style) for each in answer.flaky]
    elif answer.view == "build":
        lines = [check.headline(answer.last, style, name), *check.details(answer.last.parts, style)]
    else:
        lines = [f"last run {check.headline(answer.last, style, name)}", *_failures(answer, style)]
    if answer.view != "flaky" and answer.last.note:
        lines.insert(1, style.notice(style.code(answer.last.note)))
    if (shown := len(answer.clusters or answer.failures or answer.flaky)) < answer.total:
        how = "name a `test`, or raise limit" if answer.failures else "raise limit"
        lines.append(style.notice(f"cut short: {shown} of {answer.total}; {how}"))
    if answer.stale:
        lines.append(style.notice("stale: the code has changed since"))
    return lines


def _failures(answer: ResultsAnswer, style: Style) -> list[str]:
    assert answer.last is not None
    if not answer.failing and not any(failure.details for failure in answer.not_loaded):
        return check.details(answer.last.parts, style) or ["no failures are recorded"]
    lines = [line for f in answer.not_loaded for line in _failure(f, "could not load ", style)]
    if answer.failing and (answer.not_loaded or answer.failing != answer.last.failed):
        lines.append(f"{counted(answer.failing, 'recorded failure')}:")
    lines += [line for cluster in answer.clusters for line in check.cluster_lines(cluster, style)]
    return lines + [line for failure in answer.failures for line in _failure(failure, "", style)]


def _failure(failure: Failure, lead: str, style: Style) -> Iterator[str]:
    yield f"{lead}{style.path(failure.test)}: {style.code(failure.message)}"
    yield from (f"  {style.code(line)}" for line in _stack(failure.details))


def _stack(details: str) -> Iterator[str]:
    """Of a stretch of frames in libraries, the first stands for the rest."""
    lines = [line for line in details.split("\n") if line.strip()]
    for is_foreign, group in groupby(lines, lambda line: bool(_FOREIGN_FRAME.match(line))):
        first, *rest = group
        yield first
        yield from [f"    … {len(rest)} more library frames"] if is_foreign and rest[1:] else rest


def _flaky(found: Flaky, style: Style) -> str:
    flips = f"{found.flips} flips in {found.runs} runs"
    flips += f", {found.flips_on_unchanged_code} on unchanged code"
    return f"{style.path(found.test)}: {found.record} ({flips}; confidence {found.confidence:.2f})"


RESULTS = Tool(
    "results",
    ResultsRequest,
    ResultsAnswer,
    summary="The recorded failures, build or flaky tests.",
    render=render,
    examples=("", "build --generation 4", "failures --test 'test_cart*'", "flaky"),
    core=False,
    names_worktree=True,
)
