"""What `status` and `doctor` say of the memory."""

from collections.abc import Iterator

from lodemap_base.wording import counted, iso
from lodemap_memory import call_log
from lodemap_memory.consolidation import CONSOLIDATED
from lodemap_memory.errors import StoreProblem
from lodemap_memory.storage import backups, schema
from lodemap_server.api.memory_status import MemoryStatus, RecentCall
from lodemap_server.api.probe_result import Probe, failed, passed, warned
from lodemap_server.handlers.call import Call
from lodemap_server.handlers.notes.note_context import NoteContext
from lodemap_server.handlers.notes.standing import by_state
from lodemap_server.storage.notes.service import SHORT_TIMEOUT

_MOST_CALLS = 20


def report(call: Call) -> MemoryStatus:
    context, store = NoteContext(call, SHORT_TIMEOUT), call.memory.store
    found = MemoryStatus(str(store.path))
    try:
        call.memory.flush()
        found.notes = by_state(context)
        with call.memory.reading(SHORT_TIMEOUT) as (db, project):
            visits, moment = (
                call_log.recent(db, project, _MOST_CALLS),
                schema.mark(db, CONSOLIDATED),
            )
        found.journal = [RecentCall(iso(v.at), v.tool, v.targets) for v in visits]
        found.consolidated = iso(moment) if moment else ""
        found.backups = len(backups.listed(store))
        call.warnings += context.visible.warnings
    except (StoreProblem, OSError) as problem:
        found.problem = str(problem)
    return found


def probes(call: Call) -> Iterator[Probe]:
    context, store = NoteContext(call), call.memory.store
    try:
        store.check()
        warnings, copies = context.visible.warnings, len(backups.listed(store))
    except StoreProblem as problem:
        finding, _, remedy = str(problem).rpartition("; ")
        yield failed("memory", finding, "notes can be neither saved nor recalled", remedy)
        return
    for warning in warnings:
        yield warned("memory", warning, "what it names is left out", "mend or remove it")
    sound = f"{store.path}, sound, with {counted(copies, 'backup')}"
    yield passed("memory", sound if store.exists else "empty")
