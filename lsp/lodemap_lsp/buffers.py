"""The text of open documents. pygls's own copy takes a form feed for a line break."""

from collections.abc import Sequence

from lsprotocol import types

from lodemap_index.api.files import read_bytes
from lodemap_index.api.text import Columns, NotText, Source, decode, from_editor
from lodemap_lsp.folders import OpenDocument


def changed(
    text: bytes, changes: Sequence[types.TextDocumentContentChangeEvent], columns: Columns
) -> bytes:
    for change in changes:
        if isinstance(change, types.TextDocumentContentChangePartial):
            source, span = Source(text), change.range
            start, end = (
                source.offset(p.line + 1, p.character + 1, columns) for p in (span.start, span.end)
            )
            text = text[:start] + from_editor(change.text) + text[max(start, end) :]
        else:
            text = from_editor(change.text)
    return text


def is_saved_with_crlf(document: OpenDocument) -> bool:
    try:
        return b"\r\n" in (read_bytes(f"{document.folder.client.root}/{document.path}")[1] or b"")
    except OSError:
        return False


def is_unsaved(document: OpenDocument, text: bytes) -> bool:
    """Text that equals the disk now gives way to the disk later: some clients never resend it."""
    try:
        saved = decode(read_bytes(f"{document.folder.client.root}/{document.path}")[1] or b"")
    except (OSError, NotText):
        return True
    # Neovim ends every buffer with a newline, whether or not the file has one.
    return text not in (saved, saved + b"\n")
