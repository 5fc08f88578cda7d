"""Change TOML statement by statement, and touch nothing else in its text.

tomlkit drops the comments below a table that it deletes, and moves keys that follow a dotted one.
"""

import contextlib
import json
import re
import tomllib
from collections.abc import Iterator
from typing import Any, NamedTuple

Path = tuple[str, ...]

_KEY = re.compile(r"""(?:"(?:\\.|[^"\\])*"|'[^']*'|[^="'])*=[ \t]*""")
_ABSENT = object()


class _Statement(NamedTuple):
    text: str
    table: Path
    path: Path
    """Empty for a blank line or a comment; the table's own for its header."""


def comments(text: str) -> list[str]:
    """Those on lines of their own."""
    return [each.text.strip() for each in _statements(text) if each.text.lstrip().startswith("#")]


def rewritten(text: str, wanted: dict[str, Any]) -> str:
    """Raises ValueError."""
    found, kept = tomllib.loads(text), list[_Statement]()
    for statement in _statements(text):
        before, after = _at(found, statement.path), _at(wanted, statement.path)
        if before == after or not statement.path:
            kept.append(statement)
        elif statement.path != statement.table:
            kept += [] if after is _ABSENT else [_assigning(statement, after)]
        elif after is not _ABSENT:
            kept.append(statement)
        elif kept and not kept[-1].text.strip():
            kept.pop()
    for path, value in _missing(tomllib.loads("".join(each.text for each in kept)), wanted, ()):
        _add(kept, path, value)
    text = "".join(each.text for each in kept)
    if any(_missing(tomllib.loads(text), wanted, ())) or any(
        _missing(wanted, tomllib.loads(text), ())
    ):
        raise ValueError("other settings would change")
    return text


def _statements(text: str) -> Iterator[_Statement]:
    table: Path = ()
    pending = ""
    for line in re.findall(r"[^\n]*\n|[^\n]+", text):
        pending += line
        try:
            parsed = tomllib.loads(pending)
        except ValueError:
            continue  # A string or an array goes on.
        if pending.lstrip().startswith("["):
            path = table = _only_path(parsed)
        else:
            key = _KEY.match(pending) if parsed else None
            path = table + _only_path(tomllib.loads(f"{key[0]}0")) if key else ()
        yield _Statement(pending, table, path)
        pending = ""


def _only_path(data: Any) -> Path:
    if not isinstance(data, dict) or not data:
        return ()
    ((key, value),) = data.items()
    return (key, *_only_path(value))


def _at(data: Any, path: Path) -> Any:
    for key in path:
        data = data.get(key, _ABSENT) if isinstance(data, dict) else _ABSENT
    return data


def _assigning(statement: _Statement, value: Any) -> _Statement:
    text, key = statement.text, _KEY.match(statement.text)
    assert key is not None
    ending = text[len(text.rstrip()) :]
    for comment in re.finditer(r"[ \t]*#", text):
        with contextlib.suppress(ValueError):
            tomllib.loads(text[: comment.start()])
            ending = text[comment.start() :]
            break
    return statement._replace(text=key[0] + _shown(value) + ending)


def _missing(
    found: dict[str, Any], wanted: dict[str, Any], path: Path
) -> Iterator[tuple[Path, Any]]:
    """A table that only holds others is implied by them, so it is never missing itself."""
    for key, value in wanted.items():
        is_holder = isinstance(value, dict) and all(isinstance(v, dict) for v in value.values())
        if is_holder or (isinstance(value, dict) and key in found):
            yield from _missing(found.get(key, {}), value, (*path, key))
        elif key not in found:
            yield (*path, key), value


def _add(statements: list[_Statement], path: Path, value: Any) -> None:
    parent = path[:-1]
    siblings = [
        number
        for number, each in enumerate(statements)
        if each.path[: len(parent)] == parent == (*each.table, *parent[len(each.table) :])
    ]
    if isinstance(value, dict) and (len(parent) < 2 or not siblings):
        place, table = len(statements), path
        rows = [f"{_dotted((key,))} = {_shown(each)}\n" for key, each in value.items()]
        gap = "\n" if statements and statements[-1].text.strip() else ""
        text = f"{gap}[{_dotted(path)}]\n{''.join(rows)}"
    elif siblings:
        place, table = siblings[-1] + 1, statements[siblings[-1]].table
        text = f"{_dotted(path[len(table) :])} = {_shown(value)}\n"
    else:
        place, table = len(statements), parent
        text = f"\n[{_dotted(parent)}]\n{_dotted(path[-1:])} = {_shown(value)}\n"
    is_unended = place and not statements[place - 1].text.endswith("\n")
    statements.insert(place, _Statement(("\n" if is_unended else "") + text, table, path))


def _dotted(path: Path) -> str:
    return ".".join(key if re.fullmatch(r"[\w-]+", key, re.ASCII) else _shown(key) for key in path)


def _shown(value: Any) -> str:
    if isinstance(value, dict):
        members = ", ".join(f"{_dotted((key,))} = {_shown(each)}" for key, each in value.items())
        return f"{{ {members} }}" if members else "{}"
    if isinstance(value, list):
        return f"[{', '.join(map(_shown, value))}]"
    return json.dumps(value, ensure_ascii=False) if isinstance(value, str | int) else str(value)
