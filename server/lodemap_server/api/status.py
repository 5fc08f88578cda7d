"""`status`: what is indexed, what is not, and how the index is kept."""

from typing import Annotated, Literal

from msgspec import Meta, Struct

from lodemap_base.wording import counted
from lodemap_server.api import memory_status, probe_result, usage
from lodemap_server.api.memory_status import MemoryStatus
from lodemap_server.api.operation import Answer, Request, Tool
from lodemap_server.api.probe_result import Probe
from lodemap_server.api.style import Style
from lodemap_server.api.usage import UsageReport

_EXAMPLES = 3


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
    libraries: dict[str, list[str]] | None = None
    """For each language, where they were found; none if the settings turn them off."""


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
        return probe_result.render(answer.probes, style) + (rest if answer.not_probed else [])
    if answer.usage:
        return usage.render(answer.usage, style)
    if answer.explanation:
        return [style.code(answer.explanation)]
    languages = ", ".join(f"{count} {name}" for name, count in answer.languages.items())
    place = f"{answer.root}/{answer.path}" if answer.path else answer.root
    lines = [
        style.path(place) + (f" at commit {answer.commit}" if answer.commit else ""),
        f"indexed: {counted(answer.files, 'file')}{f' ({languages})' if languages else ''},"
        f" {counted(answer.lines, 'line')}, {counted(answer.symbols, 'symbol')}",
    ]
    if answer.pending:
        lines.append(style.notice(f"indexing: {counted(answer.pending, 'file')} still to parse"))
    for group in answer.skipped:
        examples = ", ".join(map(style.path, group.paths[:_EXAMPLES]))
        if group.count > _EXAMPLES:
            examples += ", …"
        lines.append(f"skipped, {group.cause}: {group.count} ({examples})")
    if answer.problems:
        first = [
            f"{style.path(path)}: {why}" for path, why in list(answer.problems.items())[:_EXAMPLES]
        ]
        more = "; …" if answer.problems_total > _EXAMPLES else ""
        lines.append(f"parsed in part: {answer.problems_total} ({'; '.join(first)}{more})")
    return [
        *lines,
        *_libraries(answer, style),
        f"search by intent: {intent_state(answer.embeddings)}",
        *(memory_status.render(answer.memory, style) if answer.memory else ()),
        f"watcher: {answer.watcher}",
        f"server: {answer.server}, pid {answer.pid}, lodemap {answer.version}",
        f"cache: {answer.storage}, {answer.storage_bytes / 1e6:.1f} MB",
    ]


def _libraries(answer: Status, style: Style) -> list[str]:
    if answer.libraries is None:
        return ["libraries: off"]
    return [
        f"libraries, {language}: {', '.join(map(style.path, places)) or 'none found'}"
        for language, places in answer.libraries.items()
    ]


STATUS: Tool[StatusRequest, Status] = Tool(
    "status",
    StatusRequest,
    Status,
    timeout=3,
    runs_in_client=True,
    summary="What is indexed or skipped and why, what is broken, or what the tools have cost.",
    render=render,
    examples=("", "doctor", "usage", "--path vendor/lib.js"),
    core=False,
)
