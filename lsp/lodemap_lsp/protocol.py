"""Where pygls's handling of messages departs from the specification, or from our needs."""

import contextvars
from enum import Enum, EnumMeta
from typing import Any

from lsprotocol import types
from pygls.exceptions import (
    JsonRpcException,
    JsonRpcInvalidParams,
    JsonRpcInvalidRequest,
    JsonRpcParseError,
    JsonRpcServerNotInitialized,
)
from pygls.protocol import LanguageServerProtocol
from pygls.protocol.json_rpc import RPCMessage

from lodemap_lsp.request_documents import AT_ARRIVAL

_OUR_OWN = (
    types.TEXT_DOCUMENT_DID_OPEN,
    types.TEXT_DOCUMENT_DID_CHANGE,
    types.TEXT_DOCUMENT_DID_CLOSE,
)


def _member_or_value(value: object, kind: type[Enum]) -> object:
    return next((member for member in kind if member.value == value), value)


class Protocol(LanguageServerProtocol):
    def __init__(self, server: Any, converter: Any) -> None:
        # A client may know more values of an enumeration than lsprotocol does.
        for kind in vars(types).values():
            if isinstance(kind, EnumMeta):
                converter.register_structure_hook(kind, _member_or_value)
        super().__init__(server, converter)
        self._editor = server

    def _register_builtin_features(self) -> None:
        super()._register_builtin_features()  # type: ignore[no-untyped-call]
        for method in _OUR_OWN:
            del self.fm.builtin_features[method]

    def structure_message(self, data: dict[str, Any]) -> Any:
        """A malformed request gets an error; pygls would leave the client waiting."""
        try:
            return super().structure_message(data)
        except JsonRpcException:
            if "method" in data and isinstance(data.get("id"), int | str):
                error = JsonRpcInvalidParams(f"the params of {data['method']} are malformed")
                self._send_response(data["id"], error=error.to_response_error())
            raise

    def refuse_unparsed(self) -> None:
        error = JsonRpcParseError().to_response_error()
        body = {"code": error.code, "message": error.message}
        self._send_data({"jsonrpc": "2.0", "id": None, "error": body})

    def handle_message(self, message: RPCMessage) -> None:
        method, number = getattr(message, "method", None), getattr(message, "id", None)
        early = self._workspace is None and method not in (types.INITIALIZE, types.EXIT)
        if method and number is not None and (early or self._shutdown):
            error = (
                JsonRpcServerNotInitialized() if early else JsonRpcInvalidRequest("after shutdown")
            )
            self._send_response(number, error=error.to_response_error())
        elif method == types.INITIALIZE and number is not None and self._workspace is not None:
            error = JsonRpcInvalidRequest("initialize may only be sent once")
            self._send_response(number, error=error.to_response_error())
        elif not early and method and number is not None:
            context = contextvars.copy_context()
            context.run(AT_ARRIVAL.set, self._editor.documents)
            context.run(super().handle_message, message)
        elif not early:
            super().handle_message(message)
