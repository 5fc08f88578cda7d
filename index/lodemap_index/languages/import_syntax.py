"""What a language has to say of its import statements for `refactor/imports/` to change them.

A language with imports has an `import_syntax` module, which is imported late. Its `SYNTAX` reads
statements and names the language's customs. Where a statement goes is not decided here.
"""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any, Final, NamedTuple, TypeVar

from tree_sitter import Node

from lodemap_index.languages.spec import Missing, Modules, is_library
from lodemap_index.model.imports import EVERYTHING, ImportedName, ImportStatement
from lodemap_index.refactor.splices import Splice

Span = tuple[int, int]
Key = tuple[Any, ...]
T = TypeVar("T")

FIRST: Final = 0
STANDARD: Final = 1
THIRD_PARTY: Final = 2
OWN: Final = 3
RELATIVE: Final = 4
LAST: Final = 5
"""The sections of a file's imports, in their usual order."""

_HEADER = re.compile(rb"(?i)copyright|licen[sc]e|spdx-|\(c\)|@(file|module|flow|jsx|ts-nocheck)")


class Parsed(NamedTuple):
    path: str
    dialect: str
    text: bytes
    root: Node

    def of(self, node: Node | None) -> str:
        return self.between(*self.span(node)) if node else ""

    def span(self, node: Node) -> Span:
        """Without a line break at its end, or a semicolon that only the parser was shown."""
        start, end = node.byte_range
        last = node.child(node.child_count - 1) if node.child_count > 1 else None
        if last and last.type == ";" and last.prev_sibling and self.text[end - 1 : end] != b";":
            end = last.prev_sibling.end_byte
        return start, start + len(self.text[start:end].rstrip())

    def between(self, start: int, end: int) -> str:
        return self.text[start:end].decode(errors="replace")


class NameList(NamedTuple):
    """Items with commas between them. Its extent is inside any brackets."""

    start: int
    end: int
    items: tuple[Span, ...]
    has_brackets: bool = True


class Written(NamedTuple):
    """A statement, with what it takes to change it."""

    statement: ImportStatement
    node: Node
    form: str = ""
    """Which of the language's kinds of statement it is."""
    names: NameList | None = None
    """The list that another name of its module would join."""
    outer: tuple[NameList, ...] = ()
    """The lists around that one, the outermost first."""
    group: Node | None = None
    """The declaration in which it is one line of several, as in Go."""
    is_certain: bool = False
    """Whether it holds for the whole file although it is nested, as in a `try`."""

    @property
    def declaration(self) -> Node:
        return self.group or self.node


class Home(NamedTuple):
    """Where a file's imports belong."""

    nodes: Sequence[Node]
    """What stands there, comments too."""
    start: int = 0
    """Past whatever has to come before them."""
    opens_block: bool = False
    """Whether that is a bracket or a tag, which needs no blank line after it."""


Order = Callable[[Parsed, Written], Key]
NameOrder = Callable[[ImportedName], Key]


def by_module(file: Parsed, written: Written) -> Key:
    return (written.statement.module,)


def by_folded_module(file: Parsed, written: Written) -> Key:
    return (written.statement.module.lower(),)


def by_line(file: Parsed, written: Written) -> Key:
    return (file.of(written.node).rstrip(";"),)


def by_folded_line(file: Parsed, written: Written) -> Key:
    return (file.of(written.node).rstrip(";").lower(),)


def by_name(name: ImportedName) -> Key:
    return name.name, name.local


def by_folded_name(name: ImportedName) -> Key:
    return natural(name.name.lower()), name.name, name.local


def natural(text: str) -> str:
    """A key by which `a2` comes before `a10`."""
    return re.sub(r"\d+", lambda digits: digits[0].zfill(12), text)


class ImportSyntax:
    example = ""
    """A statement, for a refusal to show."""
    keyword = re.compile(rb"\bimport\b")
    """Found in every statement."""
    orders: Sequence[Order] = (by_line, by_folded_line)
    """The ways in which files sort statements, the usual one first. None if order has meaning."""
    name_orders: Sequence[NameOrder] = (by_folded_name, by_name)
    is_always_sorted = False
    """Whether the language's formatter sorts each group."""
    parts_sections = False
    """Whether a blank line between sections is the custom, where a file shows none of its own."""
    star_covers = False
    """Whether a star import makes one of a single name needless."""
    names_may_repeat = False
    """Whether several things can be imported under one name, as overloads are."""
    width = 100
    """The usual limit of a line."""
    indent = b"    "
    empty_block = b""
    """What has to stand in a block that has nothing else."""

    def read(self, file: Parsed, node: Node) -> Iterable[Written]:
        """The statements that a node is, if any."""
        raise NotImplementedError

    def alone(self, dialect: str, statements: bytes) -> bytes:
        """A file that holds nothing else."""
        return statements

    def home(self, file: Parsed, new: Written) -> Home:
        return home_in(file.root.children, lambda node: self.is_preamble(file, node))

    def is_preamble(self, file: Parsed, node: Node) -> bool:
        """Whether imports have to follow it, if it is at the top of a file."""
        return False

    def is_header(self, comment: bytes) -> bool:
        """Whether a comment is about its file, even right above a declaration."""
        return comment.startswith(b"#!") or bool(_HEADER.search(comment))

    def section(self, file: Parsed, written: Written, modules: Modules) -> int:
        return THIRD_PARTY

    def is_apart(self, section: int) -> bool:
        """Whether a section keeps to a group of its own, even where the others are mixed."""
        return False

    def blank_lines_before(self, code: Node) -> int:
        """Between a file's only import and what follows it."""
        return 1

    def bound_by(self, written: Written, name: ImportedName) -> str:
        """The name that nothing else may be imported under; empty if that is not known."""
        return "" if self.names_may_repeat or written.statement.is_export else name.local

    def origin(self, written: Written, name: ImportedName) -> Key:
        """Equal for two names that are the same thing."""
        return written.statement.module, name.name, written.statement.is_export

    def covers(self, old: Written, has: ImportedName, new: Written, name: ImportedName) -> bool:
        """Whether a name that a file has makes another needless."""
        if has.is_type and not name.is_type:
            return False
        if self.star_covers and (has.name, has.local) == (EVERYTHING, ""):
            is_plain = name.local == name.name
            if is_plain and self.origin(old, name) == self.origin(new, name):
                return True
        return self.origin(old, has) == self.origin(new, name) and has.local == name.local

    def joined(
        self, file: Parsed, old: Written, new: Written, name: ImportedName, spelled: bytes
    ) -> bytes | Splice | None:
        """How a name joins a statement of its module: as an item of its list, or by a change."""
        has_star = any(each.name == EVERYTHING for each in (name, *old.statement.names))
        return spelled if old.names and old.form == new.form and not has_star else None

    def spelled(
        self, file: Parsed, others: Sequence[Written], given: Parsed, new: Written
    ) -> bytes:
        """A new statement, in the style of a file and its other statements."""
        return given.text[new.statement.start : new.statement.end]

    def grouped(self, file: Parsed, others: Sequence[Written]) -> Splice | None:
        """A change that makes room for one more statement."""
        return None

    def beside(self, neighbour: Written | None, statement: bytes) -> bytes:
        """A statement as it is written next to another."""
        return statement


def home_in(nodes: Sequence[Node], is_preamble: Callable[[Node], bool], start: int = 0) -> Home:
    first = start
    for node in nodes:
        if is_preamble(node):
            start = max(start, node.end_byte)
        elif node.is_named and not is_comment(node):
            break
    return Home(nodes, start, opens_block=0 < first == start)


def is_comment(node: Node) -> bool:
    return "comment" in node.type


def parts(node: Node | None) -> list[Node]:
    return [each for each in node.named_children if not each.is_extra] if node else []


def child(node: Node | None, *types: str) -> Node | None:
    return next((each for each in node.children if each.type in types), None) if node else None


def ancestors(node: Node) -> Iterator[Node]:
    while node.parent is not None:
        node = node.parent
        yield node


def is_outermost(node: Node) -> bool:
    return node.parent is not None and node.parent.parent is None


def inside_quotes(node: Node) -> Span:
    return node.start_byte + 1, node.end_byte - 1


def bare_list(items: Sequence[Node]) -> NameList:
    spans = tuple(item.byte_range for item in items)
    return NameList(spans[0][0], spans[-1][1], spans, has_brackets=False)


def bracketed_list(node: Node) -> NameList:
    return NameList(*inside_quotes(node), tuple(item.byte_range for item in parts(node)))


def own_or_third_party(file: Parsed, specifier: str, modules: Modules) -> int:
    found = modules.find(file.path, specifier)
    return THIRD_PARTY if isinstance(found, Missing) or is_library(found) else OWN


def quoted_like(statement: bytes, span: Span, quote: bytes) -> bytes:
    """With other quotes around a stretch, unless they would change its meaning."""
    start, end = span
    is_plain = not re.search(rb"""["'`\\$#]\{|["'`\\$]""", statement[start:end])
    if not is_plain or quote not in (b'"', b"'") or statement[start - 1 : start] not in b"\"'":
        return statement
    return statement[: start - 1] + quote + statement[start:end] + quote + statement[end + 1 :]


def usual(found: Iterable[T], default: T) -> T:
    """The most frequent, and of those the first."""
    listed = list(found)
    return max(dict.fromkeys(listed), key=listed.count, default=default)


def with_semicolons(statements: bytes) -> bytes:
    """For one line that was given without its semicolon."""
    is_bare = not re.search(rb"[;\n]|/[/*]", statements)
    return statements + b";" if is_bare else statements
