"""Serve the page on the loopback interface, until interrupted."""

import contextlib
import os
import socket
import sys
import threading
import webbrowser
from collections.abc import Callable

import uvicorn

from lodemap_base.errors import Refusal
from lodemap_dashboard.guard import LOOPBACK, Guard, Keys
from lodemap_dashboard.routes import application
from lodemap_server.client.client import Client

_GRACE_SECONDS = 1


def has_browser() -> bool:
    """With no screen, `webbrowser` would take over the terminal with one that runs no script."""
    return sys.platform in ("darwin", "win32") or any(
        os.environ.get(name) for name in ("BROWSER", "DISPLAY", "WAYLAND_DISPLAY")
    )


def serve(root: str, port: int, opens_browser: bool, announce: Callable[[str], None]) -> None:
    # As an editor, so that looking is not counted as an agent's use.
    with _listening(port) as listener, contextlib.closing(Client(root, is_editor=True)) as client:
        client.caller = "dashboard"
        client.synchronise()
        keys = Keys(listener.getsockname()[1])
        config = uvicorn.Config(
            Guard(application(client), keys),
            lifespan="off",
            ws="none",
            log_level="error",
            access_log=False,  # It would hold the token.
            proxy_headers=False,
            server_header=False,
            timeout_graceful_shutdown=_GRACE_SECONDS,
        )
        with contextlib.suppress(KeyboardInterrupt):
            announce(keys.address)
            if opens_browser:
                address = keys.single_use_address()
                threading.Thread(target=webbrowser.open, args=(address,), daemon=True).start()
            _Server(config, client).run([listener])


class _Server(uvicorn.Server):
    def __init__(self, config: uvicorn.Config, client: Client) -> None:
        super().__init__(config)
        self._client = client

    async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
        self._client.close()  # Calls that are under way end at once, with an answer that says so.
        await super().shutdown(sockets)


def _listening(port: int) -> socket.socket:
    try:
        return socket.create_server((LOOPBACK, port))
    except OSError as error:
        cause = os.strerror(error.errno) if error.errno else error
        raise Refusal(
            f"port {port} of {LOOPBACK} cannot be used ({cause}); give another `--port`, or none"
        ) from None
