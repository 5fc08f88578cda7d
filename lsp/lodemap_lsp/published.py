"""Diagnostics from several features. Each message to the editor replaces all of a file's."""

from collections.abc import Sequence

from lsprotocol import types
from pygls.lsp.server import LanguageServer


class Published:
    def __init__(self, server: LanguageServer) -> None:
        self._server = server
        self._by_uri: dict[str, dict[str, Sequence[types.Diagnostic]]] = {}

    def set(self, feature: str, uri: str, diagnostics: Sequence[types.Diagnostic]) -> None:
        found = self._by_uri.setdefault(uri, {})
        had_some = found.pop(feature, None) is not None
        if diagnostics:
            found[feature] = diagnostics
        if not found:
            del self._by_uri[uri]
        if diagnostics or had_some:
            merged = [each for own in found.values() for each in own]
            self._server.text_document_publish_diagnostics(
                types.PublishDiagnosticsParams(uri=uri, diagnostics=merged)
            )
