"""Who may ask, and what the browser may do with the answers."""

import secrets

from starlette.datastructures import MutableHeaders
from starlette.requests import Request
from starlette.responses import PlainTextResponse, RedirectResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

LOOPBACK = "127.0.0.1"

_POLICY = (
    "default-src 'none'",
    *(f"{kind}-src 'self'" for kind in ("script", "style", "img", "connect")),
    "base-uri 'none'",
    "form-action 'none'",
    "frame-ancestors 'none'",
    # With no policy to make trusted HTML, the browser refuses to parse any string as markup.
    "require-trusted-types-for 'script'",
    "trusted-types 'none'",
)
_HEADERS = {
    "Content-Security-Policy": "; ".join(_POLICY),
    "Cache-Control": "no-store",
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "no-referrer",
    "X-Content-Type-Options": "nosniff",
}
_NO_TOKEN = (
    "The token is missing, or is from an earlier launch."
    " Open the address that `lodemap dashboard` printed."
)


class Keys:
    """One launch's secrets. No cookie holds them: a cookie goes to every port of its host."""

    def __init__(self, port: int) -> None:
        self.port, self.token = port, secrets.token_urlsafe(32)
        self._ticket = ""

    @property
    def address(self) -> str:
        return f"http://{LOOPBACK}:{self.port}/?token={self.token}"

    def single_use_address(self) -> str:
        """For a browser's command line, which other users can read."""
        self._ticket = secrets.token_urlsafe(32)
        return f"http://{LOOPBACK}:{self.port}/?ticket={self._ticket}"

    def redeem(self, ticket: str) -> bool:
        if is_valid := _is_same(ticket, self._ticket):
            self._ticket = ""
        return is_valid


class Guard:
    def __init__(self, app: ASGIApp, keys: Keys) -> None:
        self._app, self._keys = app, keys
        ports = [":80", ""] if keys.port == 80 else [f":{keys.port}"]
        self._hosts = {name + port for name in (LOOPBACK, "localhost") for port in ports}

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(_HEADERS)
            await send(message)

        await (self._turned_away(Request(scope)) or self._app)(scope, receive, send_with_headers)

    def _turned_away(self, request: Request) -> Response | None:
        keys, path = self._keys, request.scope["path"]
        # A site whose name is made to resolve to this machine still sends its own name.
        if (host := request.headers.get("host", "").lower()) not in self._hosts:
            return PlainTextResponse(
                f"The Host is not this dashboard's. Use {LOOPBACK}:{keys.port};"
                " if you forward the port, keep its number.",
                403,
            )
        if any(origin != f"http://{host}" for origin in request.headers.getlist("origin")):
            return PlainTextResponse("The Origin is another site's, which may not ask.", 403)
        if path.startswith("/assets/"):  # The package's own files, which hold nothing of a user's.
            return None
        if path != "/":
            given = request.headers.get("authorization", "").removeprefix("Bearer ")
        elif keys.redeem(request.query_params.get("ticket", "")):
            return RedirectResponse(f"/?token={keys.token}", 303)
        else:
            given = request.query_params.get("token", "")
        if _is_same(given, keys.token):
            return None
        return PlainTextResponse(_NO_TOKEN, 401, {"WWW-Authenticate": "Bearer"})


def _is_same(given: str, secret: str) -> bool:
    return bool(secret) and secrets.compare_digest(given.encode(errors="replace"), secret.encode())
