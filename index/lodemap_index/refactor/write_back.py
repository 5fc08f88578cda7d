"""Carry splices over to a file as it is saved, keeping its encoding and its line endings."""

import re
from collections.abc import Sequence

from lodemap_base.errors import Refusal, quoted
from lodemap_index.db.query import Query
from lodemap_index.files.text.decoding import encoding_of, from_editor
from lodemap_index.files.text.source import Source
from lodemap_index.refactor.overlay import edit_rules_of
from lodemap_index.refactor.splices import Splice

_ENDING = re.compile(r"\r\n|\r|\n")


def spliced(path: str, saved: bytes, splices: Sequence[Splice], expected: bytes) -> bytes:
    """The bytes to save. Once normalised, they have to give the `expected` text."""
    codec = encoding_of(saved)
    old = saved.decode(codec, "surrogateescape")
    if _encoded(path, old, codec) != saved:
        raise Refusal(f"{quoted(path)} cannot be written back byte for byte; save it as UTF-8")
    source, breaks = Source(from_editor(old)), list(_ENDING.finditer(old))
    starts = [1 if old.startswith("\ufeff") else 0, *(found.end() for found in breaks)]

    def index(offset: int) -> int:
        line, column = source.position(offset)
        return starts[line - 1] + column - 1

    pieces, done = list[str](), 0
    for start, end, text in splices:
        ending = breaks[min(source.line_of(start), len(breaks)) - 1][0] if breaks else "\n"
        pieces += old[done : index(start)], text.decode().replace("\n", ending)
        done = index(end)
    result = _encoded(path, "".join([*pieces, old[done:]]), codec)
    if from_editor(result.decode(codec, "surrogateescape")) != expected:
        raise Refusal(
            f"{quoted(path)} would not read back as the new text in its encoding and line endings;"
            " write unusual characters as escapes"
        )
    return result


def check_declared_encoding(
    query: Query, path: str, old: tuple[bytes, bytes], new: tuple[bytes, bytes]
) -> None:
    """Each is a file's bytes, and the text that they stand for. A misread file may stay so."""
    read = edit_rules_of(query, path).loaded_text
    if read and read(new[0]) != new[1].decode() and read(old[0]) == old[1].decode():
        raise Refusal(
            f"{quoted(path)} would be saved as {encoding_of(new[0])}, and its coding line would"
            " say otherwise; make the line agree, or convert the file yourself"
        )


def _encoded(path: str, text: str, codec: str) -> bytes:
    try:
        return text.encode(codec, "surrogateescape")
    except UnicodeEncodeError as error:
        character = text[error.start]
        raise Refusal(
            f"{quoted(path)} is saved as {codec}, which cannot hold {character!r}"
            f" (U+{ord(character):04X}); write it as an escape, or save the file as UTF-8"
        ) from None
