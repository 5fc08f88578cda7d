"""A front end's connection to a workspace. It outlives any one daemon."""

import contextlib
import itertools
import os
import queue
import sys
import threading
from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING

import msgspec
from msgspec import Raw, Struct

from lodemap_base.errors import Cancelled, Refusal
from lodemap_index.api.text import Columns
from lodemap_server.api.operation import A, Operation, Q
from lodemap_server.client import launch
from lodemap_server.transport import wire

if TYPE_CHECKING:
    from lodemap_server.daemon.server import Server
    from lodemap_verify.events import Listener

Report = Callable[[int, int], None]
Buffer = wire.Buffer
Buffers = Mapping[str, Buffer]
_Inbox = queue.SimpleQueue[wire.ToClient | wire.Cancel | None]

_ATTEMPTS = 4


class Fault(Exception):
    """The request was sound, but lodemap failed."""


class CancelToken:
    """Lets another thread cancel a call."""

    def __init__(self, buffers: Buffers | None = None) -> None:
        self.buffers = buffers
        """The texts that the call is about, which may be older than the client's by now."""
        self.inbox: _Inbox = queue.SimpleQueue()
        self.cancelled = threading.Event()

    def cancel(self) -> None:
        self.cancelled.set()
        self.inbox.put(wire.Cancel(0))


class ClientContext(Struct, frozen=True):
    """What an operation's `lead` has to work with."""

    connection: "Connection"
    cancel_token: CancelToken
    report: Report | None
    listener: "Listener | None" = None
    """Hears how a test run goes, on another thread."""

    def ask(self, operation: Operation[Q, A], request: Q) -> A:
        """A step that the caller can cancel."""
        return self.connection.ask(operation, request, self.cancel_token, self.report)


class _Link:
    """One channel's life. A call that is waiting when it ends is told so with None."""

    def __init__(
        self, channel: wire.Channel[wire.ToClient], on_crash: Callable[[bool], None]
    ) -> None:
        self.channel, self._on_crash = channel, on_crash
        self.is_open, self.was_greeted = True, False
        self._sent: Buffers = {}
        self.sending = threading.Lock()
        """Held from a request's buffers to the request."""
        self._inboxes: dict[int, _Inbox] = {}
        self._lock = threading.Lock()
        threading.Thread(target=self._listen, name="replies", daemon=True).start()

    def send_buffers(self, buffers: Buffers) -> None:
        """Those that the server lacks."""
        for path in self._sent.keys() - buffers.keys():
            self.channel.send(Buffer(path))
        for path, buffer in buffers.items():
            if self._sent.get(path) is not buffer:
                self.channel.send(buffer)
        self._sent = buffers

    def ask(
        self, ask: wire.Ask, cancel_token: CancelToken, report: Report | None
    ) -> wire.Answered | wire.Failed | None:
        inbox = cancel_token.inbox
        with self._lock:
            if not self.is_open:
                return None
            self._inboxes[ask.id] = inbox
        try:
            with self.sending:
                latest = self._sent
                self.send_buffers(
                    latest
                    if cancel_token.buffers is None
                    else _pinned(cancel_token.buffers, latest)
                )
                self.channel.send(ask)
                self.send_buffers(latest)
            while isinstance(message := _next_in(inbox), wire.Progress):
                if report is not None:
                    report(message.done, message.total)
        finally:
            with self._lock:
                del self._inboxes[ask.id]
        if isinstance(message, wire.Cancel):
            self.channel.send(wire.Cancel(ask.id))
            raise Cancelled
        return message if isinstance(message, wire.Answered | wire.Failed) else None

    def _listen(self) -> None:
        last: wire.Hello | wire.Goodbye | None = None
        for message in self.channel.receive():
            if isinstance(message, wire.Hello | wire.Goodbye):
                last, self.was_greeted = message, True
            elif (inbox := self._inboxes.get(message.id)) is not None:
                inbox.put(message)
        with self._lock:
            self.is_open = False
            for inbox in self._inboxes.values():
                inbox.put(None)
        if not isinstance(last, wire.Goodbye):
            self._on_crash(last is not None)


def _next_in(inbox: _Inbox) -> wire.ToClient | wire.Cancel | None:
    """On Windows, Ctrl-C does not interrupt a wait."""
    while True:
        with contextlib.suppress(queue.Empty):
            return inbox.get(timeout=0.25)


def _pinned(earlier: Buffers, latest: Buffers) -> Buffers:
    """The disk cannot stand in for a text that has been typed over, and perhaps saved."""
    if earlier is latest:
        return latest
    return {
        path: old if latest.get(path, old).text == old.text else Buffer(path, old.text, True)
        for path, old in earlier.items()
    }


class Connection:
    def __init__(
        self, root: str, columns: Columns = "utf-32", here: str = "", is_editor: bool = False
    ) -> None:
        self._is_editor = is_editor
        self.root, self._columns, self._here = root, columns, here
        self.caller, self.for_text = "", False
        self._connection = os.urandom(8).hex()
        self._numbers = itertools.count(1)
        self.buffers: Buffers = {}
        """Replaced, never changed, so that a call can keep those of its moment."""
        self._lock = threading.Lock()
        self._link: _Link | None = None
        self._own_server: Server | None = None
        self._closed = False
        self._silent_links = 0
        self._notices: list[str] = []

    def tell(self, notices: list[str]) -> None:
        """Hosts and editors hide standard error, so their next answer has a warning too."""
        for notice in notices:
            print(f"lodemap: {notice}", file=sys.stderr)
        if self.caller != "terminal":
            self._notices += notices

    def ask(
        self,
        operation: Operation[Q, A],
        request: Q,
        cancel_token: CancelToken | None = None,
        report: Report | None = None,
    ) -> A:
        """Have the server run it, again on a new daemon if this one goes: each can be repeated."""
        try:
            encoded = msgspec.msgpack.encode(request)
        except UnicodeError:
            raise Refusal("an argument is not valid Unicode; send it as UTF-8") from None
        except OverflowError:
            raise Refusal("a number is too large; give a smaller one") from None
        except RecursionError:
            raise Refusal("an argument is nested too deeply; send a flatter one") from None
        if len(encoded) > operation.largest_request:
            raise Refusal(f"the request is over {operation.largest_request} bytes; send less")
        cancel_token = cancel_token or CancelToken()
        number = next(self._numbers)  # It stays, so that a write is known to be a repeat.
        deaths = 0.0
        while deaths < _ATTEMPTS:
            ask = wire.Ask(
                number,
                operation.name,
                Raw(encoded),
                self._columns,
                self._here,
                self._is_editor,
                self.caller,
                self._connection,
                self.for_text,
            )
            match (link := self.synchronise()).ask(ask, cancel_token, report):
                case wire.Answered(_, answer):
                    return msgspec.msgpack.decode(answer, type=operation.answer)
                case wire.Failed(_, message, internal):
                    raise Fault(message) if internal else Refusal(message)
            # A dying daemon may still accept a connection, which then ends with no greeting.
            deaths += 1 if link.was_greeted else 0.25
        raise Fault(f"the daemon died {_ATTEMPTS} times; `lodemap daemon status` names its log")

    def set_buffer(self, buffer: Buffer) -> None:
        """Takes effect by the next call or `synchronise`. It never blocks."""
        buffers = {**self.buffers, buffer.path: buffer}
        self.buffers = {path: each for path, each in buffers.items() if each.text is not None}

    def synchronise(self) -> _Link:
        """Connect if need be, and send the buffers that the server lacks."""
        with self._lock:
            if self._closed:
                raise Cancelled
            if not os.path.isdir(self.root):
                raise Refusal(f"the root {self.root} is gone; give another folder as the root")
            if self._link is None or not self._link.is_open:
                self._link = _Link(self._connect(), self._restore_unsaved)
            with self._link.sending:
                self._link.send_buffers(self.buffers)
            return self._link

    def close(self) -> None:
        self._closed = True
        if self._link is not None:
            self._link.channel.close()
        if self._own_server is not None:
            self._own_server.close()

    def _connect(self) -> wire.Channel[wire.ToClient]:
        if self._own_server is None:
            try:
                return launch.started(self.root)
            except OSError as error:
                from lodemap_server.daemon.server import Server

                self._own_server = Server(self.root, f"in-process ({error})")
        ours, theirs = wire.within_process()
        self._own_server.attend(theirs)
        return ours

    def _restore_unsaved(self, was_greeted: bool) -> None:
        """Agents must hear of unsaved text even while the editor asks nothing."""
        self._silent_links = 0 if was_greeted else self._silent_links + 1
        if self._silent_links < _ATTEMPTS and any(
            buffer.unsaved for buffer in self.buffers.values()
        ):
            with contextlib.suppress(Refusal, Cancelled):
                self.synchronise()
