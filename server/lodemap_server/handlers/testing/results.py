"""Handle `results`."""

import fnmatch

import msgspec

from lodemap_base.errors import Refusal, quoted
from lodemap_server.api import check
from lodemap_server.api.results import ResultsAnswer, ResultsRequest
from lodemap_server.handlers.call import Call
from lodemap_server.handlers.testing.check import inputs_of
from lodemap_server.handlers.testing.project_layout import ProjectLayout
from lodemap_server.storage import run_store
from lodemap_verify import clusters
from lodemap_verify.flaky import flaky
from lodemap_verify.records import ACTIVE, Failure, Run

_NAMED = 3
_FULL_CHARACTERS = 9000


def results(call: Call, request: ResultsRequest) -> ResultsAnswer:

    with run_store.history(call.workspace.root) as history:
        last = history.latest("build" if request.view == "build" else "test")
        if last is None:
            return ResultsAnswer(view=request.view)
        # A run that has not ended is no generation yet: its result is still to come.
        generation = 0 if last.status in ACTIVE else last.id
        stale = request.view != "flaky" and _is_stale(call, last)
        if request.generation == generation != 0 and not (request.test or request.full):
            return ResultsAnswer(generation=generation, unchanged=True, stale=stale)
        answer = ResultsAnswer(view=request.view, generation=generation, stale=stale)
        answer.last = check.answer_of(last)
        if request.view == "flaky":
            found = [each for each in flaky(history.troubled()) if _fits(each.test, request.test)]
            answer.flaky, answer.total = found[: request.limit], len(found)
        elif request.view == "failures":
            answer.not_loaded = _not_loaded(last, request)
            _add_failures(answer, history.failures(), request)
    return answer


def _is_stale(call: Call, last: Run) -> bool:

    layout = ProjectLayout(call.query.snapshot)
    projects = [project for project in layout.projects.all if project.label in last.projects]
    return inputs_of(layout, last.action, projects) != last.inputs


def _fits(test: str, pattern: str) -> bool:
    return pattern in test or fnmatch.fnmatchcase(test, f"*{pattern.replace('[', '[[]')}")


def _not_loaded(last: Run, request: ResultsRequest) -> list[Failure]:
    """One of each cause, as a missing package stops every file in the same way."""
    fitting = [failure for failure in last.not_loaded if _fits(failure.test, request.test)]
    found = [group[0] for group in clusters.grouped(fitting)[:_NAMED]]
    if request.test or request.full:
        return found
    return [msgspec.structs.replace(failure, details="") for failure in found]


def _add_failures(answer: ResultsAnswer, every: list[Failure], request: ResultsRequest) -> None:
    exact = [failure for failure in every if f"::{failure.test}".endswith(f"::{request.test}")]
    found = exact or [failure for failure in every if _fits(failure.test, request.test)]
    if every and not found and not answer.not_loaded:
        raise Refusal(
            f"none of the {len(every)} failing tests matches {quoted(request.test)};"
            " leave out `test` to list them"
        )
    groups, answer.failing = clusters.grouped(found), len(found)
    if not request.test and not request.full:
        most = max(_NAMED, request.limit // max(1, len(groups)))
        answer.clusters = [clusters.summary(group, most) for group in groups[: request.limit]]
        answer.total = len(groups)
        return
    # One of each cause comes before a second of any.
    ordered = sorted(
        (place, n, f) for n, group in enumerate(groups) for place, f in enumerate(group)
    )
    room = _FULL_CHARACTERS * max(1, request.limit // 10)
    for *_, failure in ordered[: request.limit]:
        if (room := room - len(failure.details) - len(failure.test)) < 0 and answer.failures:
            break
        answer.failures.append(failure)
    answer.total = len(found)
