"""Handle `status`: the index, its usage, and the probes that the daemon makes."""

import os
from collections import Counter, defaultdict

from lodemap_base.errors import Refusal
from lodemap_base.optional_parts import YAML
from lodemap_base.wording import iso
from lodemap_index.api import git, libraries, paths
from lodemap_index.api.navigation import conventions
from lodemap_index.api.types import printable
from lodemap_index.api.workspace import Query
from lodemap_server import __version__
from lodemap_server.api.probe_result import gathered
from lodemap_server.api.status import Embeddings, Skipped, Status, StatusRequest
from lodemap_server.api.usage import UsageReport
from lodemap_server.handlers.call import Call
from lodemap_server.handlers.notes import health
from lodemap_server.handlers.status import doctor_probes


def _usage(call: Call) -> UsageReport:
    try:
        whole, recent, at = call.usage.report()
    except OSError as error:
        raise Refusal(f"usage cannot be read: {error}") from None
    when = iso(at) if at else ""
    return UsageReport(whole, conventions(call.query), recent, when)


_MOST_LISTED = 50
_NOT_IN_A_BATCH = "the installation, the hosts and the runners; `lodemap doctor` probes those too"


def status(call: Call, request: StatusRequest) -> Status:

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
        "parsing runs inside the server": workspace.fact_store.pool.problem,
    }
    call.warnings += [f"{what}: {why}" for what, why in troubles.items() if why]
    if YAML.is_missing:
        call.warnings.append(f"{YAML.problem}, so {YAML.effect}")
    call.mention_broken_manifests(code)
    installed = {
        language.name: [snapshot.shown(p) for p in query.installed(language).environments()]
        for language in libraries.languages_with_libraries(query)
    }
    call.mention_skipped_libraries()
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
        embeddings=Embeddings(*workspace.search_index.progress)
        if snapshot.settings.uses_embeddings
        else Embeddings("off"),
        usage=_usage(call) if request.view == "usage" else None,
        explanation=_explained(query, request.path, place) if request.path else "",
        probes=gathered(doctor_probes.PROBES, call) if is_doctor else [],
        memory=health.report(call) if request.view == "index" and not request.path else None,
        not_probed=_NOT_IN_A_BATCH if is_doctor else "",
        libraries=installed if snapshot.libraries.is_on else None,
    )


def _explained(query: Query, given: str, path: str | None) -> str:
    if path is None:
        return str(paths.missing(query, given))
    if (entry := query.snapshot.entries.get(path)) is None:
        return ""
    outline = query.outline(path)
    facts = [
        f"{entry.lines} lines",
        f"{len(outline.symbols)} symbols" if entry.dialect else "",
        outline.problem,
    ]
    known = ", ".join(filter(None, facts))
    return f"{printable(path)} is indexed as {entry.dialect or 'text'}: {known}"
