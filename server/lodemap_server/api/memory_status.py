"""The memory's part of `status`."""

from msgspec import Struct

from lodemap_base.wording import counted
from lodemap_server.api.style import Style

_SHOWN_CALLS = 4


class RecentCall(Struct):
    at: str
    tool: str
    targets: list[str]


class MemoryStatus(Struct, omit_defaults=True):
    store: str
    notes: dict[str, int] = {}
    """By their state today. One is `stale` by the code or by feedback, and then not `active`."""
    journal: list[RecentCall] = []
    consolidated: str = ""
    backups: int = 0
    problem: str = ""


def render(found: MemoryStatus, style: Style) -> list[str]:
    if found.problem:
        return [style.notice(f"memory: {found.problem}")]
    counts = ", ".join(f"{count} {state}" for state, count in found.notes.items())
    kept = f"{counted(sum(found.notes.values()), 'note')} ({counts}) in {found.store}"
    calls = [f"{each.tool} {style.some(each.targets, 1)}" for each in found.journal[:_SHOWN_CALLS]]
    return [
        f"memory: {kept}, {counted(found.backups, 'backup')}" if counts else "memory: empty",
        *([f"latest calls: {'; '.join(calls)}"] if calls else []),
    ]
