"""`status`: what is indexed, what is not, and how the index is kept."""

import os
from collections import Counter, defaultdict
from typing import TYPE_CHECKING, Annotated, Literal

from msgspec import Meta, Struct

from lodemap_index.db.query import Query
from lodemap_index.files import git
from lodemap_index.navigation import paths
from lodemap_server import __version__
from lodemap_server.api import memory_status, usage
from lodemap_server.api import probes as probe
from lodemap_server.api.memory_status import MemoryStatus
from lodemap_server.api.operation import Answer, Request, Tool
from lodemap_server.api.probes import Probe
from lodemap_server.api.style import Style
from lodemap_server.api.usage import UsageReport

if TYPE_CHECKING:
    from lodemap_server.client.connection import Errand
    from lodemap_server.handlers.call import Call

_EXAMPLES = 3
_MOST_LISTED = 50
_NOT_IN_A_BATCH = "the installation, the hosts and the runners; `lodemap doctor` probes those too"


class StatusRequest(Request):
    view: Annotated[Literal["index", "doctor", "usage"], Meta(description="What to report on")] = (
        "index"
    )
    path: Annotated[str, Meta(description="Explain this path")] = ""


class Skipped(Struct):
    """The files and folders that are left out for one cause, and the first of them."""

    cause: str
    count: int
    paths: list[str]


class Embeddings(Struct, omit_defaults=True):
    state: str
    done: int = 0
    total: int = 0
    problem: str = ""


class Status(Answer):
    root: str
    version: str
    pid: int
    server: str
    watcher: str
    storage: str
    storage_bytes: int
    files: int
    lines: int
    symbols: int
    languages: dict[str, int]
    skipped: list[Skipped]
    commit: str = ""
    pending: int = 0
    """The files that are yet to be parsed."""
    problems: dict[str, str] = {}
    problems_total: int = 0
    path: str = ""
    explanation: str = ""
    embeddings: Embeddings | None = None
    usage: UsageReport | None = None
    memory: MemoryStatus | None = None
    probes: list[Probe] = []
    not_probed: str = ""


def run(call: "Call", request: StatusRequest) -> Status:
    from lodemap_server.handlers.notes import health

    query, workspace = call.query, call.workspace
    snapshot, listing = query.snapshot, workspace.scanner.listing
    place = paths.existing(query, request.path) if request.path else ""
    prefix = f"{place}/" if place else ""
    entries = {p: e for p, e in snapshot.entries.items() if f"{p}/".startswith(prefix)}
    code = [path for path in snapshot.code if path in entries]
    outlines = {path: query.outline(path) for path in query.parsed(code)}
    problems = [(path, outline.problem) for path, outline in outlines.items() if outline.problem]
    skipped = defaultdict(list)
    for path, skip in sorted(snapshot.skipped.items()):
        if path.startswith(prefix):
            skipped[skip.cause].append(path)
    query.shown.update(entries)
    troubles = {
        "git failed, so its ignore rules are only approximated": listing.git_problem,
        "the cache cannot be written, so results are kept in memory": workspace.store.problem,
        "parsing runs inside the server": workspace.supply.pool.problem,
    }
    call.warnings += [f"{what}: {why}" for what, why in troubles.items() if why]
    is_doctor = request.view == "doctor"
    return Status(
        root=snapshot.root,
        version=__version__,
        pid=os.getpid(),
        server=call.server_mode,
        watcher=workspace.watcher.mode,
        storage=workspace.store.path,
        storage_bytes=workspace.store.size,
        files=len(entries),
        lines=sum(entry.lines for entry in entries.values()),
        symbols=sum(outline.count for outline in outlines.values()),
        languages=dict(Counter(e.dialect or "text" for e in entries.values()).most_common()),
        skipped=[
            Skipped(cause, len(found), found[:_MOST_LISTED])
            for cause, found in sorted(skipped.items())
        ],
        commit=git.head(snapshot.root) if listing.uses_git else "",
        pending=len(code) - len(outlines),
        problems=dict(problems[:_MOST_LISTED]),
        problems_total=len(problems),
        path=place or "",
        embeddings=Embeddings(*workspace.library.progress)
        if snapshot.settings.uses_embeddings
        else Embeddings("off"),
        usage=usage.report(call) if request.view == "usage" else None,
        explanation=_explained(query, request.path, place) if request.path else "",
        probes=_probes(call) if is_doctor else [],
        memory=health.report(call) if request.view == "index" and not request.path else None,
        not_probed=_NOT_IN_A_BATCH * is_doctor,
    )


def _probes(call: "Call") -> list[Probe]:
    from lodemap_server.client.doctor import sources

    return sources.gathered(sources.IN_DAEMON, call)


def lead(errand: "Errand", request: StatusRequest) -> Status:
    answer = errand.ask(STATUS, request)
    if request.view == "doctor":
        from lodemap_server.client.doctor import runners, sources

        answer.probes += sources.gathered(sources.IN_FRONT_END, errand.client.root)
        answer.probes += sources.gathered([runners.probes], errand)
        answer.not_probed = ""
    return answer


def _explained(query: Query, given: str, path: str | None) -> str:
    if path is None:
        return str(paths.missing(query, given))
    if (entry := query.snapshot.entries.get(path)) is None:
        return ""
    outline = query.outline(path)
    facts = [
        f"{entry.lines} lines",
        f"{len(outline.symbols)} symbols" * bool(entry.dialect),
        outline.problem,
    ]
    known = ", ".join(filter(None, facts))
    return f"{paths.printable(path)} is indexed as {entry.dialect or 'text'}: {known}"


def intent_state(found: Embeddings | None) -> str:
    match found:
        case Embeddings("ready"):
            return "words and embeddings"
        case Embeddings("embedding", done, total):
            return f"words, and embeddings of {done} of {total} chunks so far"
        case Embeddings("unavailable", problem=problem):
            return f"words only, as the model is unavailable ({problem})"
        case Embeddings("waiting" | "fetching"):
            return "words only, until the model is there"
    return "words only, as embeddings are off"


def render(answer: Status, style: Style) -> list[str]:
    if answer.probes:
        rest = [style.notice(f"not probed in a batch: {answer.not_probed}")]
        return probe.render(answer.probes, style) + rest * bool(answer.not_probed)
    if answer.usage:
        return usage.render(answer.usage, style)
    if answer.explanation:
        return [style.code(answer.explanation)]
    languages = ", ".join(f"{count} {name}" for name, count in answer.languages.items())
    place = f"{answer.root}/{answer.path}" if answer.path else answer.root
    lines = [
        style.path(place) + (f" at commit {answer.commit}" if answer.commit else ""),
        f"indexed: {style.count(answer.files, 'file')}{f' ({languages})' if languages else ''},"
        f" {style.count(answer.lines, 'line')}, {style.count(answer.symbols, 'symbol')}",
    ]
    if answer.pending:
        lines.append(
            style.notice(f"indexing: {style.count(answer.pending, 'file')} still to parse")
        )
    for group in answer.skipped:
        examples = ", ".join(map(style.path, group.paths[:_EXAMPLES]))
        lines.append(
            f"skipped, {group.cause}: {group.count} ({examples}{', …' * (group.count > _EXAMPLES)})"
        )
    if answer.problems:
        first = [
            f"{style.path(path)}: {why}" for path, why in list(answer.problems.items())[:_EXAMPLES]
        ]
        more = "; …" * (answer.problems_total > _EXAMPLES)
        lines.append(f"parsed in part: {answer.problems_total} ({'; '.join(first)}{more})")
    return [
        *lines,
        f"search by intent: {intent_state(answer.embeddings)}",
        *(memory_status.render(answer.memory, style) if answer.memory else ()),
        f"watcher: {answer.watcher}",
        f"server: {answer.server}, pid {answer.pid}, lodemap {answer.version}",
        f"cache: {answer.storage}, {answer.storage_bytes / 1e6:.1f} MB",
    ]


STATUS: Tool[StatusRequest, Status] = Tool(
    "status",
    StatusRequest,
    Status,
    run,
    patience=3,
    lead=lead,
    summary="What is indexed or skipped and why, what is broken, or what the tools have cost.",
    render=render,
    examples=("", "doctor", "usage", "--path vendor/lib.js"),
    core=False,
)
