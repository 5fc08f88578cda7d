"""Read the manifests that module lookup goes by. They come from the repository, so none is trusted.

One that cannot be parsed reads as empty, and keeps the cause for a warning.
"""

import posixpath
import re
import tomllib
from collections.abc import Callable, Iterable, Iterator
from typing import Any

from lodemap_base import jsonc
from lodemap_index.languages.spec import FileTree

Table = dict[str, Any]

_LONGEST_CAUSE = 120
_TOML_TOKEN = re.compile(
    r"""(?s)"{3}(?:\\.|[^\\])*?(?:"{3,5}|\Z)|'{3}.*?(?:'{3,5}|\Z)"""
    r"""|"(?:\\.|[^"\\\n])*+"?|'[^'\n]*'?|#[^\n]*|[^"'#{},\s]+|."""
)


class Manifests:
    def __init__(self, tree: FileTree) -> None:
        self.tree = tree
        self._parsed: dict[str, tuple[Table, str]] = {}

    def __contains__(self, path: str) -> bool:
        return path in self.tree.paths

    def read(self, path: str) -> Table:
        """JSON with comments, TOML or INI, as its name says. Empty if it is missing or broken."""
        return self._parse(path)[0]

    def problems(self, paths: Iterable[str]) -> dict[str, str]:
        """Those of some manifests that cannot be parsed, each with the cause."""
        return {path: cause for path in paths if (cause := self._parse(path)[1])}

    def _parse(self, path: str) -> tuple[Table, str]:
        if path not in self:
            return {}, ""
        if path not in self._parsed:
            parse = _PARSERS.get(posixpath.basename(path).rpartition(".")[2], _json)
            try:
                self._parsed[path] = parse(self.tree.text(path)), ""
            except ValueError as error:
                self._parsed[path] = {}, re.sub(r" \(char \d+\)", "", str(error))[:_LONGEST_CAUSE]
            except RecursionError:
                self._parsed[path] = {}, "it is nested too deeply"
        return self._parsed[path]


def _json(text: str) -> Table:
    if not isinstance(value := jsonc.parse(text), dict):
        raise ValueError("it is not an object")
    return value


def _toml(text: str) -> Table:
    try:
        return tomllib.loads(text)
    except tomllib.TOMLDecodeError:
        return tomllib.loads(_with_flat_tables(text))


def parse_toml(text: str) -> Table:
    """For a manifest outside the workspace. Empty if it is broken."""
    try:
        return _toml(text)
    except (ValueError, RecursionError):
        return {}


def _with_flat_tables(text: str) -> str:
    """TOML 1.1 lets an inline table span lines and end in a comma, and tomllib may not know it.

    The line breaks move to the table's end, so that a later fault is reported at its own line.
    """
    kept: list[str] = []
    depth = breaks = last = 0
    for token in _TOML_TOKEN.findall(text):
        if depth and (token == "\n" or token.startswith("#")):
            breaks += token == "\n"
            token = " "
        elif depth and token == "}":
            depth -= 1
            if kept[last] == ",":
                kept[last] = " "
            if not depth:
                token, breaks = token + "\n" * breaks, 0
        elif token == "{":
            depth += 1
        if not token.isspace():
            last = len(kept)
        kept.append(token)
    return "".join(kept)


def _ini(text: str) -> Table:
    import configparser

    parser = configparser.ConfigParser(interpolation=None, strict=False)
    try:
        parser.read_string(text)
    except configparser.MissingSectionHeaderError as error:
        raise ValueError(f"line {error.lineno} comes before any section") from None
    except configparser.ParsingError as error:
        raise ValueError(f"line {error.errors[0][0]} is no section and no option") from None
    return {name: dict(parser[name]) for name in parser.sections()}


_PARSERS: dict[str, Callable[[str], Table]] = {
    "toml": _toml,
    "Pipfile": _toml,
    "ini": _ini,
    "cfg": _ini,
}


def table(holder: object, *keys: str) -> Table:
    """The table under some nested keys; empty if anything else is there."""
    for key in keys:
        holder = holder.get(key) if isinstance(holder, dict) else None
    return holder if isinstance(holder, dict) else {}


def strings(value: object) -> Iterator[str]:
    """Every string among some nested values, in order."""
    pending = [value]
    while pending:
        if isinstance(value := pending.pop(), str):
            yield value
        elif isinstance(value, list | dict):
            pending += reversed(value.values() if isinstance(value, dict) else value)


def join(folder: str, path: str) -> str:
    joined = posixpath.normpath(posixpath.join(folder, path.replace("\\", "/")))
    return "" if joined == "." else joined


def upwards(folder: str) -> list[str]:
    """A folder and those above it, ending with the root."""
    steps = folder.split("/") if folder else []
    return ["/".join(steps[:count]) for count in range(len(steps), -1, -1)]
