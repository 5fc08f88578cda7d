"""The bound on the threads that run requests."""

import itertools
import math
import queue
import threading
from concurrent.futures import ThreadPoolExecutor

import msgspec
import pytest

from lodemap_base.errors import Cancelled
from lodemap_index.db.workspace import Workspace
from lodemap_server.api.search import SearchHits, SearchRequest
from lodemap_server.daemon.lanes import WIDTH, Lane
from lodemap_server.daemon.server import Server
from lodemap_server.handlers import dispatch
from lodemap_server.transport import wire


def test_a_lane_keeps_its_order_and_outlives_a_failure():
    lane, done = Lane(width=1), queue.SimpleQueue()
    lane.submit(lambda: 1 / 0)
    for number in range(20):
        lane.submit(lambda number=number: done.put((number, threading.current_thread())))
    numbers, threads = zip(*[done.get() for _ in range(20)], strict=True)
    assert (list(numbers), len(set(threads))) == (list(range(20)), 1)


class Crowd:
    """A server whose every thread for agents is on a search that ends only when it is cancelled."""

    def __init__(self, root, monkeypatch):
        self.started, self._numbers = queue.SimpleQueue(), itertools.count()
        slow = dispatch.Handler(dispatch.OPERATIONS["search"], self._search)
        monkeypatch.setitem(dispatch._BY_NAME, "search", slow)
        self.server, (self.channel, theirs) = Server(str(root), "test"), wire.within_process()
        self.server.attend(theirs)
        self._answers = (m for m in self.channel.receive() if isinstance(m, wire.Answered))
        self.stuck = [self.search("stuck") for _ in range(WIDTH)]
        assert [self.started.get() for _ in self.stuck] == ["stuck"] * WIDTH

    def _search(self, call, request):
        self.started.put(request.query)
        if request.query == "stuck" and call.cancelled.wait():
            raise Cancelled
        return SearchHits(hits=[], total=0, mode="text")

    def ask(self, operation, request, **options):
        encoded = msgspec.Raw(msgspec.msgpack.encode(request))
        self.channel.send(wire.Ask(number := next(self._numbers), operation, encoded, **options))
        return number

    def search(self, query, **options):
        return self.ask("search", SearchRequest(query=query), **options)

    def answered(self):
        return next(self._answers).id

    def close(self):
        self.server.close()
        assert list(self._answers) == []


@pytest.fixture
def crowd(project, monkeypatch):
    crowd = Crowd(project.write({"a.py": "def f(): ...\n"}).root, monkeypatch)
    yield crowd
    crowd.close()


def test_editors_status_and_waits_get_past_busy_agents(crowd):
    crowd.search("queued")
    assert crowd.search("typed", from_editor=True) == crowd.answered()
    assert crowd.ask("status", {}) == crowd.answered()
    assert crowd.ask("index", {}) == crowd.answered()
    assert crowd.started.get() == "typed"
    assert crowd.started.empty()


def test_a_cancellation_frees_a_thread_and_one_that_was_queued_never_runs(crowd):
    dropped, wanted = crowd.search("dropped"), crowd.search("wanted")
    crowd.channel.send(wire.Cancel(dropped))
    crowd.channel.send(wire.Cancel(crowd.stuck[0]))
    assert (crowd.answered(), crowd.started.get()) == (wanted, "wanted")


def test_a_request_that_waits_for_its_snapshot_holds_up_no_other(project, monkeypatch):
    project.write({"a.py": "def f(): ...\n"}).answer("index")
    current, is_waiting, may_go_on = Workspace.current, threading.Event(), threading.Event()

    def slow_at_first(workspace, deadline, *rest):
        if deadline < math.inf and not is_waiting.is_set():
            is_waiting.set()
            may_go_on.wait()
        return current(workspace, deadline, *rest)

    monkeypatch.setattr(Workspace, "current", slow_at_first)
    with ThreadPoolExecutor() as threads:
        first = threads.submit(project.names)
        is_waiting.wait()
        try:
            assert threads.submit(project.names).result(60) == {"f"}
        finally:
            may_go_on.set()
        assert first.result() == {"f"}
