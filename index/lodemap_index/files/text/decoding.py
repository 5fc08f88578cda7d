"""Turn a file as it was saved into the one form that the index knows: UTF-8 with LF endings."""

import codecs
import re

_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),  # Before UTF-16, whose mark it starts with.
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)
_DECLARED = re.compile(rb"\A(?:.*\n)?[ \t\f]*(?:#|//|/\*|<\?xml).*?coding[:=][ \t\"']*([-\w.]+)")
_CONTROL = re.compile(rb"[\x01-\x08\x0e-\x19\x1c-\x1f]")
_SAMPLE = 4096


class NotText(Exception):
    """The bytes cannot be read as text; the message is `binary` or `undecodable`."""


def decode(data: bytes) -> bytes:
    """A file's text, normalised. Lines and code-point columns are those of the original."""
    wide = next((name for mark, name in _MARKS if data.startswith(mark)), None)
    if wide:
        try:
            data = data.decode(wide).encode()
        except UnicodeError:
            raise NotText("undecodable") from None
    elif b"\0" in data:
        data = _unmarked_utf16(data)
    if b"\0" in data:
        raise NotText("binary")
    if not data.isascii():
        data = _to_utf8(data.removeprefix(codecs.BOM_UTF8))
    return _unix_lines(data)


def from_editor(text: str) -> bytes:
    """An editor's buffer, normalised like a file."""
    return _unix_lines(text.removeprefix("\ufeff").encode(errors="replace"))


def _unix_lines(data: bytes) -> bytes:
    return data.replace(b"\r\n", b"\n").replace(b"\r", b"\n") if b"\r" in data else data


def _unmarked_utf16(data: bytes) -> bytes:
    """Recognise UTF-16 by the zero byte beside nearly every character of source code."""
    sample = data[:_SAMPLE]
    for name, high, low in ("utf-16-le", 1, 0), ("utf-16-be", 0, 1):
        if sample[high::2].count(0) > 0.35 * len(sample) > 10 * sample[low::2].count(0):
            try:
                text = data.decode(name).encode()
            except UnicodeError:
                break
            if not _CONTROL.search(text, 0, _SAMPLE):
                return text
    return data


def _to_utf8(data: bytes) -> bytes:
    declared = _DECLARED.match(data[:_SAMPLE].replace(b"\r\n", b"\n"))
    try:
        data.decode()
    except UnicodeDecodeError:
        pass
    else:
        return data
    if declared:
        try:
            return data.decode(declared[1].decode()).encode()
        except (LookupError, ValueError):
            pass  # A wrong declaration is no reason to lose the file.
    if len(_CONTROL.findall(data, 0, _SAMPLE)) > min(len(data), _SAMPLE) / 50:
        raise NotText("binary")
    # Stray bytes are read as Windows-1252, so a UTF-8 file with one bad byte keeps the rest.
    return data.decode(errors="lodemap-western").encode()


def _as_western(error: UnicodeError) -> tuple[str, int]:
    assert isinstance(error, UnicodeDecodeError)
    return error.object[error.start : error.end].decode("cp1252", "replace"), error.end


codecs.register_error("lodemap-western", _as_western)
