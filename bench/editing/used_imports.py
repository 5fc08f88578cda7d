"""Find a file's used imports without lodemap's parsers, and give its text without each."""

from __future__ import annotations

import ast
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass

from bench.navigation.lexer import LANGUAGES, words


@dataclass(frozen=True)
class Deletion:
    name: str
    """What the import binds; empty if it brings in many names, as `#include` does."""
    module: str
    text: str
    """The file without it."""


def deletions(language: str, text: str) -> list[Deletion]:
    """One for each name that is imported once, and that code uses."""
    found = list(_FINDERS[language](text))
    names = [each.name for each in found]
    once = [each for each in found if not each.name or names.count(each.name) == 1]
    if language == "python":
        return once
    code = re.sub(_STATEMENTS[language], "", text)
    lexed = words("", code, LANGUAGES.get(language, LANGUAGES["c"]))
    used = {word.text for word in lexed if word.within == "code" and not word.after_dot}
    return [each for each in once if not each.name or each.name in used]


def _cut(text: str, span: tuple[int, int], left: str = "") -> str:
    return text[: span[0]] + left + text[span[1] :]


def _python(text: str) -> Iterator[Deletion]:
    try:
        tree = ast.parse(text)
    except SyntaxError:
        return
    names = [node for node in ast.walk(tree) if isinstance(node, ast.Name)]
    used = {name.id for name in names if isinstance(name.ctx, ast.Load)}
    used -= {name.id for name in names if isinstance(name.ctx, ast.Store)}
    lines = text.encode().split(b"\n")
    for node in ast.walk(tree):
        if not isinstance(node, ast.Import | ast.ImportFrom):
            continue
        every = node.names
        for alias in every:
            name = alias.asname or alias.name.partition(".")[0]
            node.names = [other for other in every if other is not alias]
            left = (ast.unparse(node) if node.names else "pass").encode()
            assert node.end_lineno is not None
            line = lines[node.lineno - 1][: node.col_offset] + left
            line += lines[node.end_lineno - 1][node.end_col_offset :]
            without = b"\n".join([*lines[: node.lineno - 1], line, *lines[node.end_lineno :]])
            is_from = isinstance(node, ast.ImportFrom)
            module = "." * node.level + (node.module or "") if is_from else alias.name  # type: ignore[union-attr]
            if name in used:
                yield Deletion(name, module, without.decode())
        node.names = every


def _typescript(text: str) -> Iterator[Deletion]:
    for statement in re.finditer(_STATEMENTS["typescript"], text):
        item = r"(?:type\s+(?=\w+\s*[,}]|\w+\s+as\b))?(?:[\w$*]+\s+as\s+)?([\w$]+)\s*(?:,|(?=\}|$))"
        items = list(re.compile(item).finditer(text, *statement.span("clause")))
        for each in items:
            without = _cut(text, each.span() if items[1:] else statement.span())
            yield Deletion(each[1], statement["module"], without)


def _go(text: str) -> Iterator[Deletion]:
    spec = re.compile(r'(?m)^(?:import)?[ \t]*(?:(\w+) )?"([^"]+)"')
    for statement in re.finditer(_STATEMENTS["go"], text):
        for each in spec.finditer(text, *statement.span()):
            name = each[1] or re.sub(r"[/.]v\d+$", "", each[2]).rpartition("/")[2]
            if name != "_":
                yield Deletion(name, each[2], _cut(text, each.span()))


def _whole_statements(language: str) -> Callable[[str], Iterator[Deletion]]:
    def find(text: str) -> Iterator[Deletion]:
        for each in re.finditer(_STATEMENTS[language], text):
            name = each.groupdict().get("name") or ""
            yield Deletion(name, each["module"] or "", _cut(text, each.span()))

    return find


_INCLUDE = r'(?m)^#\s*include\s*["<](?P<module>[^">]+)[">]'
_STATEMENTS = {
    "typescript": r"(?m)^import\s+(?:type\s+)?(?P<clause>[\w$\s,{}*]+?)\s*from\s*"
    r"""["'](?P<module>[^"']+)["'];?""",
    "go": r"(?m)^import (?:\([^)]*\)|.*)",
    "java": r"(?m)^import (?:static )?(?P<module>[\w.]+)\.(?P<name>\w+);",
    "rust": r"(?m)^use (?P<module>[\w:]+)::(?P<name>\w+);",
    "php": r"(?m)^use (?:(?P<module>[\w\\]+)\\)?(?P<name>\w+);",
    "csharp": r"(?m)^using (?P<module>[\w.]+);",
    "c": _INCLUDE,
    "cpp": _INCLUDE,
}
_FINDERS = {language: _whole_statements(language) for language in _STATEMENTS} | {
    "python": _python,
    "typescript": _typescript,
    "go": _go,
}
