"""The client's half of `check`: start a worker, and wait for it for as long as is safe."""

import contextlib
import os
import subprocess
import sys
import threading
import time
from typing import IO

import msgspec

from lodemap_base.errors import Cancelled, Refusal
from lodemap_base.processes import module_command, start_detached
from lodemap_server.api.check import PLAN, Checked, CheckRequest, answer_of
from lodemap_server.api.check_plan import NAMES, CheckJob, CheckPlan, NamesRequest
from lodemap_server.client.check import worker
from lodemap_server.client.connection import ClientContext
from lodemap_server.storage import run_store
from lodemap_server.storage.home import home
from lodemap_verify.events import Event, Listener
from lodemap_verify.history import RunHistory
from lodemap_verify.records import ACTIVE, Run

_WAIT = 45
"""Hosts give up on a tool after 60 seconds."""
_POLL_SECONDS = 0.05
_TO_STOP = 10


def run_in_client(context: ClientContext, request: CheckRequest) -> Checked:
    timeout = (
        (float("inf") if sys.stdout.isatty() else _WAIT) if request.wait is None else request.wait
    )
    deadline = time.monotonic() + timeout
    with run_store.history(context.connection.root) as history:
        if request.run or request.action == "cancel":
            return answer_of(_resumed(context, history, request, deadline))
        plan = context.ask(PLAN, request)
        answer = _started(context, history, request, plan, deadline)
    answer.resolution, answer.stale = plan.resolution, plan.stale
    answer.note = answer.note or plan.note
    answer.warnings, answer.unsaved = plan.warnings, plan.unsaved
    answer.not_searched = plan.not_searched
    return answer


def _resumed(
    context: ClientContext, history: RunHistory, request: CheckRequest, deadline: float
) -> Run:
    if request.run:
        run = history.run(request.run)
    else:
        latest = [history.latest("test"), history.latest("build")]
        run = next((each for each in latest if each and each.status in ACTIVE), None)
    if run is None:
        what = f"there is no run {request.run}" if request.run else "nothing is running"
        raise Refusal(f"{what}; `results` shows the latest")
    if request.action == "cancel":
        history.cancel(run.id)
        deadline = time.monotonic() + _TO_STOP
    return _awaited(context, history, run, deadline)


def _started(
    context: ClientContext,
    history: RunHistory,
    request: CheckRequest,
    plan: CheckPlan,
    deadline: float,
) -> Checked:
    if not plan.tasks:
        return Checked(action="test", status="no tests")
    projects = [task.project.label for task in plan.tasks]
    if request.action == "build":
        run = Run("build", "building", time.time(), plan.inputs, projects)
    else:
        run = Run("test", "running", time.time(), plan.inputs, projects)
    job = CheckJob(context.connection.root, run.action, plan, request.retries, request.timeout, run)
    job.is_followed = context.listener is not None
    if run.action == "build":
        _check_names(context, job)
    asked = worker.request_of(job)
    earlier = history.latest("build", asked) if run.action == "build" else None
    if earlier and earlier.status in ("passed", "failed"):
        if (latest := history.latest("build")) and latest.id != earlier.id:
            # `results` shows the latest, which has to be about the code as it is.
            history.save(history.begin(earlier, "")[0], asked)
        return msgspec.structs.replace(answer_of(earlier), reused=True)
    run, is_new = history.begin(run, asked)
    while not is_new and job.is_followed:  # Another caller's run tells this one nothing.
        _awaited(context, history, run, float("inf"))
        job.run.started = time.time()
        run, is_new = history.begin(job.run, asked)
    if not is_new:
        return answer_of(_awaited(context, history, run, deadline))
    try:
        child = _spawn(job, history)
    except OSError as error:
        run.status, run.note = "tool error", f"no process can be started: {error}"
        history.save(run, asked)
        return answer_of(run)
    assert child.stdin is not None
    try:
        if context.listener is not None:
            return answer_of(_followed(context, history, run, child, context.listener))
        run = _awaited(context, history, run, deadline)
        with contextlib.suppress(OSError):
            child.stdin.write(worker.DETACH)
    finally:
        with contextlib.suppress(OSError):
            child.stdin.close()
    return answer_of(run)


def _followed(
    context: ClientContext,
    history: RunHistory,
    run: Run,
    child: "subprocess.Popen[bytes]",
    listener: Listener,
) -> Run:
    """Wait for the last event. A run that is cancelled is over when its processes have ended."""

    def relay(events: IO[bytes]) -> None:
        decoder = msgspec.json.Decoder[Event](Event)
        with events:
            for line in events:
                with contextlib.suppress(msgspec.DecodeError):  # The worker may have been killed.
                    listener(decoder.decode(line))

    reader = threading.Thread(target=relay, args=[child.stdout], name="test events", daemon=True)
    reader.start()
    try:
        _awaited(context, history, run, float("inf"))
    except Cancelled:
        assert child.stdin is not None
        child.stdin.close()
    reader.join(_TO_STOP)
    return history.run(run.id) or run


def failing_tests(root: str) -> set[str]:
    """Those that failed when they last ran, and the files that the last run could not load."""
    with run_store.history(root) as history:
        last = history.latest("test")
        return history.failing() | {each.test for each in (last.not_loaded if last else ())}


def _check_names(context: ClientContext, job: CheckJob) -> None:
    """Only the client knows which tools there are, and only the daemon has the index."""
    if tasks := worker.lacking_a_checker(job):
        checked = context.ask(NAMES, NamesRequest(projects=[task.sources for task in tasks]))
        for task, names in zip(tasks, checked.projects, strict=True):
            task.names = names


def _spawn(job: CheckJob, history: RunHistory) -> "subprocess.Popen[bytes]":
    child = start_detached(
        module_command(worker.__name__),
        env={**os.environ, "LODEMAP_HOME": home()},
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE if job.is_followed else subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
    )
    threading.Thread(target=child.wait, name="reaper", daemon=True).start()
    history.hand_over(job.run.id, child.pid)
    assert child.stdin is not None
    encoded = msgspec.msgpack.encode(job)
    child.stdin.write(len(encoded).to_bytes(8) + encoded)
    child.stdin.flush()
    return child


def _awaited(context: ClientContext, history: RunHistory, run: Run, deadline: float) -> Run:
    while run.status in ACTIVE and time.monotonic() < deadline:
        if context.cancel_token.cancelled.wait(_POLL_SECONDS):
            raise Cancelled
        run = history.run(run.id) or run
    return run
