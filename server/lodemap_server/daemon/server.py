"""Serve one workspace to any number of channels, side by side, and editors first."""

import contextlib
import logging
import os
import sys
import threading
import time
from collections.abc import Iterator
from functools import partial
from typing import Any

import msgspec
from msgspec import Raw

from lodemap_base.errors import Cancelled, Outdated, Refusal
from lodemap_base.right_of_way import RightOfWay
from lodemap_index.api.workspace import RECURSION_LIMIT, Workspace
from lodemap_server import __version__
from lodemap_server.api.catalog import TOOLS
from lodemap_server.api.operation import NO_TIMEOUT, Answer, Operation, Tool
from lodemap_server.api.style import Style
from lodemap_server.daemon.lanes import Lanes
from lodemap_server.daemon.session import Session
from lodemap_server.handlers.call import Call
from lodemap_server.handlers.dispatch import OPERATIONS, dispatch
from lodemap_server.handlers.edit.uncommitted import Hourly
from lodemap_server.storage.home import home
from lodemap_server.storage.notes.service import NoteService
from lodemap_server.storage.usage import Usage
from lodemap_server.transport import wire

_log = logging.getLogger(__name__)
_STACK_BYTES = 32 << 20
_ATTEMPTS = 6
_WAIT_FOR_EDITORS = 0.05
Channel = wire.Channel[wire.ToServer]


class _Cancellation(threading.Event):
    """A query looks at it between any two files, which is also the moment to let others pass."""

    def __init__(self, others: RightOfWay) -> None:
        super().__init__()
        self._others = others

    def is_set(self) -> bool:
        self._others.give_way()
        return super().is_set()


class Server:
    def __init__(self, root: str, mode: str) -> None:
        sys.setrecursionlimit(max(sys.getrecursionlimit(), RECURSION_LIMIT))
        threading.stack_size(_STACK_BYTES)
        self._mode = mode
        self._sessions: dict[Channel, Session] = {}
        """The latest of each client."""
        self._running: set[threading.Event] = set()
        self._lanes, self._editors = Lanes(), RightOfWay(_WAIT_FOR_EDITORS)
        self._last_used = time.monotonic()
        self.stop_requested = threading.Event()
        self._usage = Usage(root, home())
        self._memory = NoteService(root, home())
        self._workspace = Workspace(root, home())
        self._workspace.search_index.prose = self._memory.prose
        self._workspace.in_editors = lambda: [
            entry for session in list(self._sessions.values()) for entry in session.entries
        ]
        self._workspace.on_change = self._usage.compare
        self._hourly = Hourly(self._workspace)

    @property
    def idle_seconds(self) -> float:
        busy = self._running or any(each.has_unsaved for each in list(self._sessions.values()))
        return 0 if busy else time.monotonic() - self._last_used

    def use_idle_time(self) -> None:
        if self._memory.is_unsettled:
            self._memory.settle(lambda: bool(self._running) or self.stop_requested.is_set())

    def attend(self, channel: Channel) -> None:
        threading.Thread(target=self._attend, args=(channel,), name="client", daemon=True).start()

    def close(self) -> None:
        for channel in list(self._sessions):
            channel.send(wire.Goodbye())
            channel.close()
        for cancelled in list(self._running):
            cancelled.set()
        self._hourly.close()
        self._usage.flush()
        self._memory.flush()
        self._workspace.close()

    def _attend(self, channel: Channel) -> None:
        asked: dict[int, threading.Event] = {}
        self._sessions[channel] = Session(self._workspace.scanner.held)
        channel.send(wire.Hello(os.getpid(), __version__))

        def reply(ask: wire.Ask, session: Session, cancelled: threading.Event) -> None:
            try:
                if not cancelled.is_set():
                    with self._right_of_way(ask):
                        channel.send(self._outcome(ask, channel, session, cancelled))
            except Cancelled:
                pass
            finally:
                self._last_used = time.monotonic()
                self._running.discard(cancelled)
                asked.pop(ask.id, None)

        for message in channel.receive():
            match message:
                case wire.Ask():
                    cancelled = (
                        threading.Event() if message.from_editor else _Cancellation(self._editors)
                    )
                    self._running.add(cancelled)
                    asked[message.id] = cancelled
                    work = partial(reply, message, self._sessions[channel], cancelled)
                    self._lanes.of(message, _timeout_of(message)).submit(work)
                case wire.Cancel(number):
                    asked.get(number, threading.Event()).set()
                case wire.Buffer():
                    self._sessions[channel] = self._sessions[channel].with_buffer(message)
                case wire.Spent(tool, chars, seconds):
                    self._usage.record(tool, chars, seconds)
                case wire.Stop():
                    self.stop_requested.set()
        del self._sessions[channel]
        for cancelled in list(asked.values()):
            cancelled.set()

    @contextlib.contextmanager
    def _right_of_way(self, ask: wire.Ask) -> Iterator[None]:
        """A request with no timeout may be waiting for the very work that would give way to it."""
        if _timeout_of(ask) == NO_TIMEOUT:
            yield
            return
        with (
            self._workspace.requests,
            self._editors if ask.from_editor else contextlib.nullcontext(),
        ):
            yield

    def _outcome(
        self, ask: wire.Ask, channel: Channel, session: Session, cancelled: threading.Event
    ) -> wire.Answered | wire.Failed:
        try:
            operation = OPERATIONS.get(ask.operation)
            if operation is None:
                raise msgspec.ValidationError(f"no operation {ask.operation}")
            request = msgspec.msgpack.decode(ask.request, type=operation.request)
        except msgspec.DecodeError as error:
            advice = "run `lodemap daemon stop`, and ask again"
            return wire.Failed(ask.id, f"the daemon is lodemap {__version__}: {error}; {advice}")
        try:
            started = time.monotonic()
            answer = self._answer(operation, request, ask, channel, session, cancelled)
            is_counted = operation in TOOLS and not operation.runs_in_client and not ask.from_editor
            if is_counted and isinstance(operation, Tool):
                seconds = time.monotonic() - started
                self._usage.record(operation.name, len(operation.text(answer, Style())), seconds)
            return wire.Answered(ask.id, Raw(msgspec.msgpack.encode(answer)))
        except Refusal as refusal:
            return wire.Failed(ask.id, str(refusal).encode(errors="replace").decode())
        except Cancelled:
            raise
        except BaseException as error:  # noqa: BLE001  A library's panic is no Exception.
            _log.exception("%s failed on %r", ask.operation, request)
            return wire.Failed(
                ask.id,
                f"lodemap failed: {error!r:.300}; `lodemap daemon status` names the log",
                True,
            )

    def _answer(
        self,
        operation: Operation[Any, Any],
        request: Any,
        ask: wire.Ask,
        channel: Channel,
        session: Session,
        cancelled: threading.Event,
    ) -> Answer:
        def report(done: int, total: int) -> None:
            channel.send(wire.Progress(ask.id, done, total))

        deadline = time.monotonic() + operation.timeout
        others = [each for other, each in list(self._sessions.items()) if other is not channel]
        suspect: list[str] = []
        for _ in range(_ATTEMPTS):
            call = Call(
                self._workspace,
                self._usage,
                self._memory,
                self._mode,
                session,
                others,
                ask,
                deadline,
                cancelled,
                report,
                suspect,
                dispatch,
            )
            try:
                answer: Answer = dispatch(call, operation, request)
                return answer
            except Outdated as outdated:
                suspect.append(outdated.path)
            except Refusal as refusal:
                notes = [
                    f"warning: {warning}" for warning in self._workspace.scanner.settings.warnings
                ]
                if call.not_searched:
                    notes.append(f"partial: {call.not_searched} files not searched yet; ask again")
                raise Refusal("\n".join([str(refusal), *notes])) from None
            finally:
                call.close()
        raise Refusal(
            f"{suspect[-1]} keeps changing while it is read; ask again when it has settled"
        )


def _timeout_of(ask: wire.Ask) -> float:
    operation = OPERATIONS.get(ask.operation)
    return operation.timeout if operation else 0
