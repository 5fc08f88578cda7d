"""A host's settings file: its data, and its bytes with other data in them."""

import os
import stat
import tomllib
from dataclasses import dataclass
from typing import Any

from lodemap_base import jsonc
from lodemap_index.api.text import NotText, encoding_of
from lodemap_server.client.setup import json_edit, toml_edit

Table = dict[str, Any]

_LARGEST = 200_000_000
_BOM = "\ufeff"


class Unusable(Exception):
    """The file cannot be understood or changed safely. The message says why."""


def content_of(path: str) -> bytes | None:
    """None if there is no such file."""
    try:
        status = os.stat(path)
        if not stat.S_ISREG(status.st_mode) or status.st_size > _LARGEST:
            raise Unusable("it is not an ordinary settings file")
        with open(path, "rb") as file:
            return file.read()
    except FileNotFoundError:
        return None
    except OSError as error:
        raise Unusable(f"it cannot be read ({error.strerror})") from None


def text_of(content: bytes) -> str:
    try:
        return content.decode(_codec(content), "surrogateescape").removeprefix(_BOM)
    except (NotText, UnicodeError) as error:
        raise Unusable(f"it is not valid text ({error})") from None


def with_text(content: bytes, text: str) -> bytes:
    """Other text, in the same encoding."""
    codec = _codec(content)
    mark = _BOM if content.startswith(_BOM.encode(codec)) else ""
    return (mark + text).encode(codec, "surrogateescape")


def _codec(content: bytes) -> str:
    """Hosts read no legacy encoding, so the bytes of a comment in one only pass through."""
    return encoding_of(content) if b"\0" in content else "utf-8"


@dataclass(frozen=True)
class SettingsDocument:
    content: bytes
    is_toml: bool

    @property
    def data(self) -> Table:
        text, kind = text_of(self.content), "TOML" if self.is_toml else "JSON"
        try:
            data = tomllib.loads(text) if self.is_toml else jsonc.parse(text)
        except (ValueError, RecursionError) as error:
            raise Unusable(f"it is not valid {kind} ({error})") from None
        if not isinstance(data, dict):
            raise Unusable("it holds no JSON object")
        return data

    @property
    def comments(self) -> list[str]:
        return (toml_edit.comments if self.is_toml else jsonc.comments)(text_of(self.content))

    def holding(self, wanted: Table) -> "SettingsDocument":
        """The same text, encoding and line endings, but for what has to differ."""
        text = text_of(self.content)
        is_crlf = 0 < text.count("\r\n") == text.count("\n")
        text = text.replace("\r\n", "\n") if is_crlf else text
        try:
            text = (toml_edit.rewritten if self.is_toml else json_edit.rewritten)(text, wanted)
            text = text.replace("\n", "\r\n") if is_crlf else text
            content = with_text(self.content, text)
        except ValueError as error:
            raise Unusable(f"it cannot be changed as it is laid out ({error})") from None
        return SettingsDocument(content, self.is_toml)
