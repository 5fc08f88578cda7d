"""`check`: build, or run tests. The daemon only plans; the front end starts what runs."""

import time
from collections.abc import Sequence
from typing import Annotated, Literal

from msgspec import Meta

from lodemap_base.wording import counted
from lodemap_server.api.check_plan import CheckPlan, Granularity
from lodemap_server.api.operation import Answer, Operation, Request, Tool
from lodemap_server.api.style import Style
from lodemap_verify.records import ACTIVE, Action, Cluster, Diagnostic, Part, Run, Status

_MOST_CLUSTERS, _MOST_FLAKY = 3, 3
_LONGEST_NAMES = 200


class CheckRequest(Request):
    action: Annotated[Literal["test", "build", "cancel"], Meta(description="What to do")] = "test"
    tests: Annotated[list[str], Meta(description="Ids, files or names; else all")] = []
    affected: Annotated[bool, Meta(description="Those a change reaches")] = False
    base: Annotated[str, Meta(description="Git ref")] = ""
    coverage: Annotated[bool, Meta(description="Record the map")] = False
    retries: Annotated[int, Meta(ge=0, le=5, description="Up to 5")] = 0
    project: Annotated[str, Meta(description="Folder, or all")] = ""
    run: Annotated[int, Meta(ge=0, le=2**53, description="Id to poll")] = 0
    timeout: Annotated[int, Meta(ge=1, description="Seconds")] = 1800
    wait: Annotated[int, Meta(ge=0, description="Seconds")] | None = None


class Checked(Answer, kw_only=True):
    action: Action
    status: Status
    run: int = 0
    seconds: float = 0
    passed: int = 0
    failed: int = 0
    skipped: int = 0
    parts: list[Part] = []
    reused: bool = False
    resolution: Granularity | None = None
    stale: bool = False
    note: str = ""


def answer_of(run: Run) -> Checked:
    return Checked(
        action=run.action,
        status=run.status,
        run=run.id,
        seconds=round(time.time() - run.started, 1) if run.status in ACTIVE else run.seconds,
        passed=sum(part.passed for part in run.parts),
        failed=sum(part.failed for part in run.parts),
        skipped=sum(part.skipped for part in run.parts),
        parts=run.parts,
        note=run.note,
    )


def render(answer: Checked, style: Style) -> list[str]:
    lines = [headline(answer, style, f"run {answer.run}" if answer.run else "")]
    if answer.status in ACTIVE:
        lines.append(f"call `check` with run {answer.run} to wait for it, or to `cancel` it")
    if answer.note:
        lines.append(style.notice(style.code(answer.note)))
    return lines + details(answer.parts, style)


def headline(answer: Checked, style: Style, name: str) -> str:
    only = answer.parts[0] if len(answer.parts) == 1 else None
    facts = [
        *(_means(only) if only else ()),
        answer.resolution and f"resolution {answer.resolution}",
        answer.stale and "stale map",
        answer.reused and "reused: nothing changed",
        name,
    ]
    paint = style.name if answer.status == "passed" else style.match
    is_plain = answer.action != "build" or answer.status == "building"
    status = paint(answer.status if is_plain else f"build {answer.status}")
    counts = _counts(answer.parts, style)
    seconds = (
        f" {'for' if answer.status in ACTIVE else 'in'} {answer.seconds:g} s" if answer.run else ""
    )
    listed = "; ".join(fact for fact in facts if fact)
    return status + (f": {counts}" if counts else "") + seconds + (f" ({listed})" if listed else "")


def _means(part: Part) -> list[str]:
    coverage = f"coverage: {part.coverage}"
    if part.mapped:
        coverage += f", {part.mapped} mapped"
    return [part.tool, coverage] if part.coverage else [part.tool]


def _counts(parts: Sequence[Part], style: Style) -> str:
    totals = {
        "failed": sum(part.failed for part in parts),
        "passed": sum(part.passed for part in parts),
        "flaky": sum(len(part.flaky) for part in parts),
        "skipped": sum(part.skipped for part in parts),
    }
    errors = sum(part.diagnostics_total for part in parts)
    tests = [f"{number} {what}" for what, number in totals.items() if number]
    return ", ".join([counted(errors, "error"), *tests] if errors else tests)


def details(parts: Sequence[Part], style: Style) -> list[str]:
    if len(parts) == 1:
        return _of_part(parts[0], style)
    lines = []
    for part in parts:
        facts = ", ".join(filter(None, [_counts([part], style), *_means(part)]))
        lines.append(f"{style.path(part.project)}: {part.status} ({facts})")
        lines += [f" {line}" for line in _of_part(part, style)]
    return lines


def _listed(diagnostics: Sequence[Diagnostic], total: int, noun: str, style: Style) -> list[str]:
    lines = []
    for each in diagnostics:
        place = style.place(each.path, each.line) if each.line else style.path(each.path)
        again = f" (and {each.count - 1} more like it)" if each.count > 1 else ""
        lines.append(f"{place} {style.code(each.message)}{again}".lstrip())
    if rest := total - sum(each.count for each in diagnostics):
        lines.append(style.notice(f"and {rest} more {noun}"))
    return lines


def _of_part(part: Part, style: Style) -> list[str]:
    lines = _listed(part.diagnostics, part.diagnostics_total, "errors", style)
    lines += _listed(part.unused_imports, part.unused_imports_total, "unused imports", style)
    shown = part.clusters[:_MOST_CLUSTERS]
    lines += [line for cluster in shown for line in cluster_lines(cluster, style)]
    if others := part.clusters_total - len(shown):
        left = part.failed - sum(cluster.count for cluster in shown)
        lines.append(
            style.notice(f"and {left} more, of {counted(others, 'other cause')}; see `results`")
        )
    if part.flaky:
        lines.append(f"flaky, passed on retry: {style.code(style.some(part.flaky, _MOST_FLAKY))}")
    lines += [style.notice(style.code(note)) for note in part.notes]
    if part.command:
        lines.append(f"exit code {part.exit_code} from {style.code(part.command)}")
    return lines + [f" {style.code(line)}" for line in part.output.split("\n") if line]


def cluster_lines(cluster: Cluster, style: Style) -> list[str]:
    place = f" at {style.path(cluster.place)}" if cluster.place else ""
    is_long = len("".join(cluster.tests)) > _LONGEST_NAMES
    names = cluster.tests[:1] if is_long and len(cluster.tests) == 2 else cluster.tests
    named = ", ".join(style.path(test[: 2 * _LONGEST_NAMES]) for test in names)
    rest = f" and {cluster.count - len(names)} more" if cluster.count > len(names) else ""
    return [f"{cluster.count}x {style.code(cluster.message)}{place}", f" {named}{rest}"]


PLAN = Operation("plan check", CheckRequest, CheckPlan)
CHECK = Tool(
    "check",
    CheckRequest,
    Checked,
    runs_in_client=True,
    summary="Build, or run tests. Gives failures by cause.",
    render=render,
    examples=("build", "test --affected", "test --coverage", "test --tests test_total --retries 2"),
    read_only=False,
    destructive=True,
    runs_code=True,
    names_worktree=True,
    core=False,
)
