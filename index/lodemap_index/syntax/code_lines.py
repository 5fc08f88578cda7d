"""A text as coverage sees it: which lines hold code, and their statements and functions."""

import re
import time
from functools import lru_cache
from typing import NamedTuple

from tree_sitter import Node, Parser

from lodemap_index.languages.registry import BY_DIALECT
from lodemap_index.languages.rules import TestRules
from lodemap_index.syntax.grammars import grammar_of

_PARSE_SECONDS = 2.0
_CHUNK = 1 << 16
_BLOCKS = ("module", "block", "statement_list", "statement_block", "source_file", "program")
_FUNCTION = re.compile(r"(function|method|constructor|accessor)_(de\w+ion|item|statement)$")
_IMPORT = re.compile(r"(future_)?import_\w+|using_directive|use_declaration")
_SHEBANG_OR_CODING = re.compile(rb"#!(?!\[)|#.*coding[:=]")


class FunctionLines(NamedTuple):
    first: int
    body: int
    """The first line that runs only when it is called."""
    last: int


class CodeLines:
    """Lines start at 1. Without a grammar, or if it is too slow, every line holds code."""

    def __init__(self, text: bytes, dialect: str) -> None:
        self._text, self._blanked = text, bytearray(text)
        self._verbatim: set[int] = set()
        self._statements: dict[int, int] = {}
        self._functions: dict[int, list[FunctionLines]] = {}
        self.imports: set[int] = set()
        self.script: set[int] = set()
        """The lines that run only when the file is run as a program."""
        if dialect and (root := _parsed(text, dialect)) is not None:
            self._walk(root, BY_DIALECT[dialect].test_rules)
        self.rows = {
            number: row
            for number, line in enumerate(bytes(self._blanked).split(b"\n"), 1)
            if (
                row := line + b"\n"
                if number in self._verbatim
                else line.replace(b"\0", b"").rstrip()
            )
        }
        """The lines that hold code, without their comments."""
        self._members: dict[int, list[int]] = {}
        for line, statement in self._statements.items():
            self._members.setdefault(statement, []).append(line)

    def statement(self, line: int) -> list[int]:
        """Coverage may credit a statement to any one of its lines."""
        return self._members.get(self._statements.get(line, -1), [line])

    def function(self, line: int) -> FunctionLines | None:
        """The innermost function whose body holds a line."""
        return next((f for f in reversed(self._functions.get(line, ())) if line >= f.body), None)

    def indentation(self, line: int) -> int:
        return len(self.rows[line]) - len(self.rows[line].lstrip())

    def _walk(self, root: Node, rules: TestRules) -> None:
        pending, count, guard = [(root, False)], 0, rules.main_guard
        reads_docs = b"__doc__" in self._text or b">>>" in self._text
        while pending:
            node, is_statement = pending.pop()
            kind, first, last = node.type, node.start_point.row + 1, node.end_point.row + 1
            if "comment" in kind:
                if not self._is_obeyed(node, rules):
                    self._blank(node)
                continue
            if count == 0 and is_statement and rules.has_docstrings and _is_docstring(node):
                count += 1
                if not reads_docs:
                    self._blank(node)
                    continue
            if is_statement or kind == "elif_clause":
                count += 1
                self._statements.update(dict.fromkeys(range(first, last + 1), count))
            if _IMPORT.fullmatch(kind):
                self.imports.update(range(first, last + 1))
            elif kind == "if_statement" and guard and guard.match(self._text, node.start_byte):
                self.script.update(range(first, last + 1) if node.named_child_count == 2 else ())
            elif last > first and ("string" in kind or "heredoc" in kind or "text" in kind):
                self._verbatim.update(range(first, last) if kind != "concatenated_string" else ())
            elif _FUNCTION.search(kind) and (body := node.child_by_field_name("body")):
                function = FunctionLines(first, _start_of(body, first), last)
                for line in range(first, last + 1):
                    self._functions.setdefault(line, []).append(function)
            pending += [(child, kind in _BLOCKS) for child in reversed(node.named_children)]

    def _is_obeyed(self, node: Node, rules: TestRules) -> bool:
        comment = self._text[node.start_byte : node.end_byte][:2000]
        is_general = _SHEBANG_OR_CODING.match(comment)
        return bool(is_general) or rules.is_directive(comment, self._text, node.start_byte)

    def _blank(self, node: Node) -> None:
        span = slice(node.start_byte, node.end_byte)
        self._blanked[span] = re.sub(rb"[^\n]", b"\0", self._text[span])


def _is_docstring(statement: Node) -> bool:
    return [child.type for child in statement.named_children] == ["string"] and (
        statement.type == "expression_statement"
    )


def _start_of(body: Node, header: int) -> int:
    """A docstring belongs to the declaration, as does a body on the line of its header."""
    statements = [child for child in body.named_children if "comment" not in child.type]
    if statements and _is_docstring(statements[0]):
        return statements[0].end_point.row + 2
    opens_with_brace = body.child_count and body.children[0].type == "{"
    return max(header + 1, body.start_point.row + 1 + bool(opens_with_brace))


def _parsed(text: bytes, dialect: str) -> Node | None:
    deadline = time.monotonic() + _PARSE_SECONDS
    try:
        # Only a text that is read in pieces can be given up on.
        return (
            Parser(grammar_of(dialect).language)
            .parse(
                lambda offset, _: text[offset : offset + _CHUNK],
                progress_callback=lambda *_: time.monotonic() > deadline,
            )
            .root_node
        )
    except ValueError:
        return None


@lru_cache(maxsize=128)
def code_of(text: bytes, dialect: str) -> CodeLines:
    return CodeLines(text, dialect)
