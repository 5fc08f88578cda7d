"""Turn a file as it was saved into the one form that the index knows: UTF-8 with LF endings."""

_NUL_IN_ANY_ENCODING = bytes(7)
_LEAST_CONFIDENCE = 0.1
"""Below it, a few Western accents pass for Greek or Cyrillic."""
# Python's `shift_jis_2004` reads a backslash as a yen sign.
_CODECS = {"utf-8-sig": "utf-8", "shift_jis_2004": "cp932"}


class NotText(Exception):
    """The bytes cannot be read as text; the message is `binary` or `undecodable`."""


def decode(data: bytes) -> bytes:
    """A file's text, normalised. Lines and code-point columns are those of the original."""
    # Asking chardet about every file would cost 20 times as much, so plain cases do without it.
    if not _is_utf8(data):
        if _NUL_IN_ANY_ENCODING in data:
            raise NotText("binary")
        try:
            data = data.decode(encoding_of(data), "surrogateescape").encode(errors="replace")
        except UnicodeError:
            raise NotText("undecodable") from None
        if b"\0" in data:
            raise NotText("binary")
    return _normalised(data)


def encoding_of(data: bytes) -> str:
    """The codec in which a file is read and written back. It keeps a BOM as a character."""
    is_utf8 = _is_utf8(data)
    if is_utf8 and not data.isascii():
        return "utf-8"
    import chardet

    found = chardet.detect(data, max_bytes=len(data) + 1, compat_names=False)
    # ASCII is written as UTF-8, unless it starts with a declaration such as `# coding: latin-1`.
    if is_utf8 and found["mime_type"] not in ("text/x-python", "text/xml"):
        return "utf-8"
    if (name := found["encoding"]) is None:
        raise NotText("binary")
    if name in ("utf-16", "utf-32"):
        return f"{name}-le" if data.startswith(b"\xff") else f"{name}-be"
    return _CODECS.get(name, name) if found["confidence"] > _LEAST_CONFIDENCE else "cp1252"


def from_editor(text: str) -> bytes:
    """An editor's buffer, normalised like a file."""
    return _normalised(text.encode(errors="replace"))


def _is_utf8(data: bytes) -> bool:
    try:
        return b"\0" not in data and (data.isascii() or bool(data.decode()))
    except UnicodeDecodeError:
        return False


def _normalised(text: bytes) -> bytes:
    text = text.removeprefix(b"\xef\xbb\xbf")
    return text.replace(b"\r\n", b"\n").replace(b"\r", b"\n") if b"\r" in text else text
