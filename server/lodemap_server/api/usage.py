"""The `usage` view of `status`."""

from msgspec import Struct

from lodemap_base.wording import counted
from lodemap_server.api.style import Style


class ToolUsage(Struct):
    tool: str
    calls: int
    chars: int
    p50_ms: float
    p95_ms: float


class Period(Struct):
    tools: list[ToolUsage]
    file_outlines: int
    followed_by_narrow_read: int
    symbols_edited: int = 0
    edits: int = 0
    edits_after_a_check: int = 0
    checks_before_editing: int = 0
    files_changed_outside: int = 0


class UsageReport(Struct, omit_defaults=True):
    all_time: Period
    conventions: list[str]
    since_checkpoint: Period | None = None
    checkpoint: str = ""


def render(found: UsageReport, style: Style) -> list[str]:
    lines = _period("all time", found.all_time, style)
    if found.since_checkpoint:
        lines += _period(f"since {found.checkpoint}", found.since_checkpoint, style)
    return (
        lines
        + ([style.name("conventions:")] if found.conventions else [])
        + [f" {c}" for c in found.conventions]
    )


def _period(title: str, period: Period, style: Style) -> list[str]:
    lines = [style.name(f"{title}:") + ("" if period.tools else " no calls")]
    for each in period.tools:
        latency = f"median {each.p50_ms:.0f} ms, 95% within {each.p95_ms:.0f} ms"
        lines.append(
            f" {each.tool}: {counted(each.calls, 'call')}, {each.chars} characters, {latency}"
        )
    if period.file_outlines:
        share = f"{period.followed_by_narrow_read} of {period.file_outlines}"
        lines.append(f" {share} file outlines were followed by a narrow read")
    if period.edits or period.files_changed_outside:
        lines.append(
            f" {counted(period.symbols_edited, 'symbol')} edited through lodemap,"
            f" {counted(period.files_changed_outside, 'file')} changed outside it"
        )
    if period.edits:
        lines.append(
            f" {counted(period.checks_before_editing, 'check')} made before editing:"
            f" {period.edits_after_a_check} of {counted(period.edits, 'edit')} followed one"
        )
    return lines
