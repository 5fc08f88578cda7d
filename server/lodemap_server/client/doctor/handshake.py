"""Start `lodemap mcp` as a host would, and list its tools.

The messages are written out here, so that the SDK is not left to check itself. Python reports
each import as it goes, which is what tells a server that is slow to load from one that is stuck.
"""

import contextlib
import importlib.util
import json
import os
import subprocess
import sys
import sysconfig
import tempfile
import threading
import time
from collections.abc import Iterator
from typing import IO, Any, NamedTuple

from lodemap_base.processes import NO_WINDOW, module_command
from lodemap_server import __version__
from lodemap_server.api.probe_result import Probe, failed, passed, warned

_REVISION = "2025-11-25"
_TIMEOUT = 30.0
_STALL = 15.0
_HOSTS_TIMEOUT = 10.0
_IMPORTED = "import time:"


class _Start(NamedTuple):
    seconds: float
    greeting: str = ""
    fault: str = ""
    """With neither, the server was still loading when time ran out."""
    is_stuck: bool = False


def probes(root: str) -> Iterator[Probe]:
    """Only this install is started: a command in a repository's own files is a stranger's."""
    python, *arguments = module_command("lodemap")
    yield greeted(
        [python, "-X", "importtime", *arguments, "mcp", *(["--root", root] if root else [])]
    )


def greeted(command: list[str]) -> Probe:
    first = _started(command, _TIMEOUT)
    if first.fault:
        return _broken(first)
    if first.greeting and first.seconds <= _HOSTS_TIMEOUT:
        return passed("mcp", f"{first.greeting}, in {first.seconds:.1f} s")
    # The first start after an install also compiles, and a virus scanner reads each file once.
    again = _started(command, _HOSTS_TIMEOUT)
    if again.greeting:
        finding = f"{again.greeting}, in {again.seconds:.1f} s"
        return passed("mcp", f"{finding}; only the first start was slow ({first.seconds:.0f} s)")
    return _broken(again) if again.fault else _slow(first)


def _broken(start: _Start) -> Probe:
    remedy = (
        "run `lodemap mcp` in a terminal; a sandbox or a disk that does not answer can hold it up"
        if start.is_stuck
        else "run `lodemap mcp` in a terminal to see why; installing it again mends most causes"
    )
    return failed("mcp", start.fault, "agents cannot use lodemap", remedy)


def _slow(start: _Start) -> Probe:
    finding = (
        f"slow, but sound: {start.greeting}, in {start.seconds:.1f} s"
        if start.greeting
        else f"slow: still loading after {start.seconds:.0f} s, with no error so far"
    )
    remedy = "retry when the machine is less busy, or raise the host's start-up timeout"
    if not _has_bytecode():
        finding += "; no bytecode is kept, so each start compiles the libraries"
        remedy = f'run `"{sys.executable}" -m compileall -q "{sysconfig.get_path("purelib")}"`'
    effect = f"some hosts give up on a server after {_HOSTS_TIMEOUT:.0f} s"
    return warned("mcp", finding, effect, remedy)


def _has_bytecode() -> bool:
    spec = importlib.util.find_spec("mcp")
    return spec is None or spec.cached is None or os.path.exists(spec.cached)


def _started(command: list[str], timeout: float) -> _Start:
    started = time.monotonic()
    with (
        tempfile.TemporaryFile() as log,
        subprocess.Popen(
            command,
            cwd=os.path.abspath(os.sep),
            bufsize=0,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=log,
            creationflags=NO_WINDOW,
        ) as server,
    ):
        watchdog = _Watchdog(server, log, started + timeout)
        watchdog.start()
        try:
            revision, tools = _converse(server)
            greeting = f"handshake on revision {revision} and {tools} tools listed"
            return _Start(time.monotonic() - started, greeting)
        except (OSError, ValueError, LookupError, TypeError) as error:
            seconds, (loaded, complaint) = time.monotonic() - started, _last_lines(log)
            if watchdog.is_late:
                return _Start(seconds)
            if watchdog.is_stuck:
                fault = f"no answer, and no progress for {_STALL:.0f} s"
                fault += f" after it loaded {loaded}" if loaded else ""
                return _Start(seconds, "", f"{fault} {complaint}".strip(), is_stuck=True)
            return _Start(seconds, "", f"{error} {complaint}".strip())
        finally:
            watchdog.cancel()
            server.kill()


class _Watchdog(threading.Thread):
    """Ends the server at the deadline, or once its log has stopped growing."""

    def __init__(self, server: "subprocess.Popen[bytes]", log: IO[bytes], deadline: float) -> None:
        super().__init__()
        self._server, self._log, self._deadline = server, log, deadline
        self._cancelled = threading.Event()
        self.is_late = self.is_stuck = False

    def cancel(self) -> None:
        self._cancelled.set()
        self.join()

    def run(self) -> None:
        size, grown_at = 0, time.monotonic()
        while not self._cancelled.wait(0.1):
            now, earlier, size = time.monotonic(), size, os.fstat(self._log.fileno()).st_size
            grown_at = now if size > earlier else grown_at
            self.is_late, self.is_stuck = now > self._deadline, now - grown_at > _STALL
            if self.is_late or self.is_stuck:
                self._server.kill()
                return


def _last_lines(log: IO[bytes]) -> tuple[str, str]:
    """The last module that was loaded, and the last thing that was said otherwise."""
    log.seek(0)
    loaded = complaint = ""
    for line in log.read().decode(errors="replace").splitlines():
        if line.startswith(_IMPORTED):
            loaded = line.rpartition("|")[2].strip()
        elif line.strip():
            complaint = line.strip()[:300]
    return loaded, complaint


def _converse(server: "subprocess.Popen[bytes]") -> tuple[str, int]:
    def send(method: str, **fields: Any) -> None:
        assert server.stdin
        with contextlib.suppress(BrokenPipeError):  # The missing reply tells more.
            server.stdin.write(json.dumps({"jsonrpc": "2.0", "method": method, **fields}).encode())
            server.stdin.write(b"\n")

    def result_of(method: str, **params: Any) -> Any:
        assert server.stdout
        send(method, id=method, params=params)
        for line in server.stdout:
            if not line.startswith(b"{"):
                raise ValueError(f"the server printed {line[:80]!r}, which is not MCP")
            if (message := json.loads(line)).get("id") == method:
                if "error" in message:
                    raise ValueError(f"{method} was refused: {message['error']}")
                return message["result"]
        raise ValueError(f"the server left before it answered {method}:")

    client = {"name": "lodemap doctor", "version": __version__}
    hello = result_of("initialize", protocolVersion=_REVISION, capabilities={}, clientInfo=client)
    send("notifications/initialized")
    return hello["protocolVersion"], len(result_of("tools/list")["tools"])
