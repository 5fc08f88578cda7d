"""Start `lodemap mcp` as a host would, and list its tools.

The messages are written out here, so that the SDK is not left to check itself.
"""

import contextlib
import json
import os
import subprocess
import tempfile
import threading
import time
from collections.abc import Iterator
from typing import Any

from lodemap_base.processes import NO_WINDOW, module_command
from lodemap_server import __version__
from lodemap_server.api.probe_result import Probe, failed, passed, warned

_REVISION = "2025-11-25"
_TIMEOUT = 25.0
_HOSTS_TIMEOUT = 10.0


def probes(root: str) -> Iterator[Probe]:
    """Only this install is started: a command in a repository's own files is a stranger's."""
    yield greeted([*module_command("lodemap"), "mcp", *(["--root", root] if root else [])])


def greeted(command: list[str]) -> Probe:
    started = time.monotonic()
    with (
        tempfile.TemporaryFile() as complaints,
        subprocess.Popen(
            command,
            cwd=os.path.abspath(os.sep),
            bufsize=0,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=complaints,
            creationflags=NO_WINDOW,
        ) as server,
    ):
        watchdog = threading.Timer(_TIMEOUT, server.kill)
        watchdog.start()
        try:
            revision, tools = _converse(server)
        except (OSError, ValueError, LookupError, TypeError) as error:
            complaints.seek(0)
            last = complaints.read().decode(errors="replace").strip().rpartition("\n")[2]
            is_late = time.monotonic() - started >= _TIMEOUT
            return failed(
                "mcp",
                f"no answer in {_TIMEOUT:.0f} s" if is_late else f"{error} {last:.300}".strip(),
                "agents cannot use lodemap",
                "run `lodemap mcp` in a terminal to see why; installing it again mends most causes",
            )
        finally:
            watchdog.cancel()
            server.kill()
    seconds = time.monotonic() - started
    finding = f"handshake on revision {revision} and {tools} tools listed, in {seconds:.1f} s"
    if seconds > _HOSTS_TIMEOUT:
        effect = f"some hosts give up on a server after {_HOSTS_TIMEOUT:.0f} s"
        return warned("mcp", finding, effect, "raise the host's start-up timeout")
    return passed("mcp", finding)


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
