"""Carry splices over to a file as it is saved, keeping its encoding and its line endings."""

import codecs
import contextlib
import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from lodemap_base.errors import Refusal, quoted
from lodemap_index.files.text.decoding import NotText, decode
from lodemap_index.files.text.source import Source
from lodemap_index.refactor.splices import Splice

_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32-le"),
    (codecs.BOM_UTF32_BE, "utf-32-be"),
    (codecs.BOM_UTF16_LE, "utf-16-le"),
    (codecs.BOM_UTF16_BE, "utf-16-be"),
    (codecs.BOM_UTF8, "utf-8"),
)
_DECLARED = re.compile(rb"\A(?:.*\n)?[ \t\f]*(?:#|//|/\*|<\?xml).*?coding[:=][ \t\"']*([-\w.]+)")
_ENDING = re.compile(r"\r\n|\r|\n")
_STRAY = re.compile("[\udc80-\udcff]")
_WESTERN = "cp1252"
_SAMPLE = 4096


class _Form(NamedTuple):
    mark: bytes
    codec: str
    text: str
    """With its own line endings, and with a surrogate for each byte that is not UTF-8."""

    @property
    def is_western(self) -> bool:
        """Some of its bytes may pair up as UTF-8 by chance."""
        others = len(self.text) - len(self.text.encode("ascii", "ignore"))
        return not self.mark and 2 * len(_STRAY.findall(self.text)) > others

    def encoded(self, text: str) -> bytes:
        return self.mark + text.encode(self.codec, "surrogateescape")


def spliced(path: str, saved: bytes, splices: Sequence[Splice], expected: bytes) -> bytes:
    """The bytes to save. They are read back, and have to give the `expected` text."""
    source = Source(decode(saved))
    form = next((form for form in _forms(saved) if _fits(form, saved, source.data)), None)
    if form is None:
        raise Refusal(f"{quoted(path)} cannot be written back byte for byte; save it as UTF-8")
    breaks = list(_ENDING.finditer(form.text))
    starts = [0, *(found.end() for found in breaks)]
    is_western = form.is_western

    def index(offset: int) -> int:
        line, column = source.position(offset)
        return starts[line - 1] + column - 1

    pieces, done = list[str](), 0
    for start, end, text in splices:
        ending = breaks[min(source.line_of(start), len(breaks)) - 1][0] if breaks else "\n"
        new = text.decode().replace("\n", ending)
        held = _held(path, new, _WESTERN if is_western else form.codec)
        pieces += form.text[done : index(start)], new
        if is_western:
            pieces[-1] = held.decode("ascii", "surrogateescape")
        done = index(end)
    result = form.encoded("".join([*pieces, form.text[done:]]))
    with contextlib.suppress(NotText):
        if decode(result) == expected:
            return result
    raise Refusal(
        f"{quoted(path)} would not read back as the new text in its encoding and line endings;"
        " write unusual characters as escapes"
    )


def _forms(saved: bytes) -> Iterator[_Form]:
    mark, marked = next((each for each in _MARKS if saved.startswith(each[0])), (b"", ""))
    declared = _DECLARED.match(saved[:_SAMPLE].replace(b"\r\n", b"\n"))
    names = [declared[1].decode()] if declared else []
    for codec in [marked] if mark else [*names, "utf-8", "utf-16-le", "utf-16-be"]:
        with contextlib.suppress(LookupError, ValueError):
            yield _Form(mark, codec, saved[len(mark) :].decode(codec, "surrogateescape"))


def _fits(form: _Form, saved: bytes, indexed: bytes) -> bool:
    """Whether this is how the index read the file, and nothing is lost on the way back."""
    is_utf8 = codecs.lookup(form.codec).name == "utf-8"
    try:
        text = _STRAY.sub(_as_western, form.text) if is_utf8 else form.text
        return _ENDING.sub("\n", text).encode() == indexed and form.encoded(form.text) == saved
    except UnicodeError:
        return False


def _as_western(stray: re.Match[str]) -> str:
    return stray[0].encode("ascii", "surrogateescape").decode(_WESTERN, "replace")


def _held(path: str, text: str, codec: str) -> bytes:
    try:
        return text.encode(codec)
    except UnicodeEncodeError as error:
        character = text[error.start]
        raise Refusal(
            f"{quoted(path)} is saved as {codec}, which cannot hold {character!r}"
            f" (U+{ord(character):04X}); write it as an escape, or save the file as UTF-8"
        ) from None
