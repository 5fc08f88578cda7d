"""Handle `impact`."""

import time
from collections.abc import Sequence

from lodemap_index.api import navigation, relations
from lodemap_index.api.files import is_test_file
from lodemap_index.api.navigation import PossibleUse
from lodemap_index.api.relations import Node
from lodemap_index.api.types import CLASS_KINDS
from lodemap_index.api.workspace import Query
from lodemap_server.api.impact import (
    ChangedFile,
    Chosen,
    Impact,
    ImpactRequest,
    Mention,
    Touched,
    WholeProject,
)
from lodemap_server.api.reasons import count_reasons
from lodemap_server.handlers.call import Call
from lodemap_server.handlers.navigation.start_node import Ambiguous
from lodemap_server.handlers.testing import selection
from lodemap_server.handlers.testing.changes import Change
from lodemap_server.handlers.testing.declared_tests import DeclaredTests
from lodemap_server.handlers.testing.project_layout import ProjectLayout
from lodemap_verify import ids
from lodemap_verify.runners.runner import Runner

_MOST_CALLERS, _CALLER_SECONDS = 200, 2.0
_MOST_NOTES, _MOST_MENTIONS = 3, 5


def impact(call: Call, request: ImpactRequest) -> Impact:
    query, limit = call.query, request.limit
    layout = ProjectLayout(query.snapshot)
    try:
        changes, chosen = selection.affected(call, layout, request.targets, request.base)
    except Ambiguous as ambiguous:
        found, total = ambiguous.candidates, ambiguous.total
        return Impact(resolution="none", candidates=found, candidates_total=total)
    call.mention_broken_manifests(query.in_languages_of(change.path for change in changes))
    concerned = [p for p in (*chosen.owners, *chosen.dependents) if p in layout.tested]
    runners = [runner for project in concerned if (runner := layout.runner(project))]
    answer = Impact(
        resolution=chosen.resolution,
        stale=chosen.stale,
        files=[
            _file(query, change)
            for change in sorted(changes, key=lambda c: (c.is_inert, not c.is_code))[:limit]
        ],
        files_total=len(changes),
        projects=[project.label for project in chosen.owners],
        dependents=[project.label for project in chosen.dependents],
        runners=list(dict.fromkeys(_described(runner, chosen.mapped) for runner in runners)),
        whole=[WholeProject(project.label, pick.reason) for project, pick in chosen.whole.items()],
        tests=[Chosen(test, pick.reason) for test, pick in chosen.tests[:limit]],
        tests_total=len(chosen.tests),
        selected=chosen.count,
        selected_files=len(ids.by_file(test for test, _ in chosen.tests)),
        unknown_reach=chosen.unknown_reach,
        mapped=chosen.mapped,
        caveats=chosen.notes[:_MOST_NOTES],
    )
    if rest := len(chosen.notes[_MOST_NOTES:]):
        answer.caveats.append(f"the same goes for {rest} more files")
    if not chosen.whole and not (chosen.tests and changes):
        answer.caveats.insert(0, selection.why_none(layout, changes))
    cases, nodes = DeclaredTests(query, layout), [n for c in changes for n in c.nodes]
    _add_users(query, cases, nodes, answer, limit)
    _add_mentions(call, [node for node in nodes if not cases.of(node)], answer, limit)
    return answer


def _described(runner: Runner, mapped: int) -> str:
    is_unused = runner.coverage != "none" and not mapped
    return f"{runner.name}, coverage: {runner.coverage}" + (", no map yet" if is_unused else "")


def _touched(query: Query, node: Node, depth: int = 0, line: int = 0) -> Touched:
    symbol = node.symbol(query)
    if symbol is None:
        return Touched(node.path, "", line or 1, line or 1, depth)
    name = query.outline(node.path).qualified(symbol)
    return Touched(node.path, name, symbol.line, symbol.end_line, depth)


def _file(query: Query, change: Change) -> ChangedFile:
    gone = [name for name, _ in change.gone]
    return ChangedFile(
        change.path,
        change.state,
        change.added,
        change.removed,
        [_touched(query, node) for node in change.nodes],
        [name for name in gone if name.rpartition(".")[0] not in gone],
        change.is_inert,
    )


def _add_users(
    query: Query, cases: DeclaredTests, nodes: Sequence[Node], answer: Impact, limit: int
) -> None:
    deadline = time.monotonic() + _CALLER_SECONDS
    depths, callers = dict.fromkeys(nodes, 0), list[Touched]()
    below: dict[Node, None] = {}
    queue = list(nodes)
    for node in queue:
        if len(callers) >= _MOST_CALLERS or (time.monotonic() > deadline and node != queue[0]):
            answer.callers_cut = True
            break
        symbol = node.symbol(query)
        # Whoever names a class does not thereby run what its body mentions.
        if symbol is None or (depths[node] and symbol.kind in CLASS_KINDS):
            continue
        found = relations.callers(query, node)
        if not depths[node]:
            below |= dict.fromkeys(relations.implementers(query, node).nodes)
            answer.possible_callers += found.possible
        for caller, spans in found.nodes.items():
            if caller not in depths and not is_test_file(caller.path) and not cases.of(caller):
                depths[caller] = depths[node] + 1
                line = query.snapshot.source(caller.path).line_of(spans[0][0])
                callers.append(_touched(query, caller, depths[caller], line))
                queue.append(caller)
    others = [node for node in below if node not in nodes]
    answer.implementations = [_touched(query, node) for node in others[:limit]]
    answer.implementations_total = len(others)
    answer.callers, answer.callers_total = callers[:limit], len(callers)


def _add_mentions(call: Call, nodes: Sequence[Node], answer: Impact, limit: int) -> None:
    query, deadline = call.query, time.monotonic() + _CALLER_SECONDS
    ranked: dict[tuple[str, int], tuple[int, str, PossibleUse]] = {}
    for number, node in enumerate(nodes):
        if number and time.monotonic() > deadline:
            answer.mentions_cut = True
            break
        if not (family := relations.decls_of(query, node)):
            continue
        found = navigation.likeliest_first(query, family[0], navigation.unexplained(query, family))
        for rank, each in enumerate(found):
            ranked.setdefault((each.path, each.start), (rank, _touched(query, node).name, each))
        unindexed = navigation.unindexed_warnings(query, family) if number < _MOST_NOTES else []
        call.warnings += [warning for warning in unindexed if warning not in call.warnings]
    answer.mention_reasons = count_reasons(each.why for _, _, each in ranked.values())
    answer.mentions = [
        Mention(each.path, query.source(each.path).line_of(each.start), name, each.why)
        for _, name, each in sorted(ranked.values())[: min(limit, _MOST_MENTIONS)]
    ]
