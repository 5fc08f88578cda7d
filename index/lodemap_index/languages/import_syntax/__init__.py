"""What a language has to say of its import statements for `refactor/imports/` to change them.

A language with imports has an `import_syntax` module, which is imported late. Its `SYNTAX` reads
statements and names the language's customs. Where a statement goes is not decided here.
"""

import re
from collections.abc import Iterable, Iterator, Sequence
from typing import Final

from tree_sitter import Node

from lodemap_index.languages.import_syntax import orders as sorts
from lodemap_index.languages.import_syntax.homes import Home, Piece, home_in, pieces_of
from lodemap_index.languages.import_syntax.orders import Key, NameOrder, Order
from lodemap_index.languages.import_syntax.written import Parsed, Span, Written, ancestors, usual
from lodemap_index.languages.spec import PRELUDE, Missing, Modules, is_library
from lodemap_index.model.imports import EVERYTHING, ImportedName
from lodemap_index.refactor.splices import Splice

FIRST: Final = 0
STANDARD: Final = 1
THIRD_PARTY: Final = 2
OWN: Final = 3
RELATIVE: Final = 4
LAST: Final = 5
"""The sections of a file's imports, in their usual order. A language may count on from the last."""

_HEADER = re.compile(
    rb"(?i)\A#!|copyright|licen[sc]e|spdx-|\(c\)|\xc2\xa9|[@\\](file|module)|-\*-|generated\b"
    rb"|created by|do not edit"
)
_QUOTES = (b'"', b"'")


class ImportSyntax:
    example = ""
    """A statement, for a refusal to show."""
    keyword = re.compile(rb"\bimport\b")
    """Found in every statement."""
    preamble: Sequence[str] = ()
    """The kinds of piece that imports have to follow."""
    header: re.Pattern[bytes] | None = None
    """Found in the language's own comments that are about a whole file."""
    wrapping = re.compile(rb"[\s;]*")
    """What may stand around the statements that are to be added."""
    empty_block = b""
    """What has to stand in a block that has nothing else."""
    star_covers = False
    """Whether a star import makes one of a single name needless."""
    names_may_repeat = False
    """Whether several things can be imported under one name, as overloads are."""

    # Customs, for where a file shows no habit
    orders: Sequence[Order] = (sorts.by_line, sorts.by_folded_line)
    """The ways in which files sort statements, the usual one first. None if order has meaning."""
    name_orders: Sequence[NameOrder] = (sorts.by_folded_name, sorts.by_name)
    is_always_sorted = False
    """Whether the language's formatter sorts each group."""
    parts_sections = False
    """Whether a blank line stands between sections."""
    apart: Sequence[int] = ()
    """The sections that keep to groups of their own, even where the others are mixed."""
    width = 100
    settings: Sequence[str] = ()
    """The files in which a project sets another width."""
    indent = b"    "
    brackets = b""
    """Those that a list has only when it takes several lines."""

    def imports(self, file: Parsed) -> Iterator[Written]:
        """Only the nodes around a keyword are looked at, as most of a file has none."""
        seen: set[int] = set()
        for keyword in self.keyword.finditer(file.text):
            node = file.root.descendant_for_byte_range(*keyword.span())
            while node is not None and node.id not in seen:
                seen.add(node.id)
                yield from self.read(file, node)
                node = node.parent

    def read(self, file: Parsed, node: Node) -> Iterable[Written]:
        """The statements that a node is, if any."""
        return ()

    def comment_at(self, file: Parsed, offset: int) -> Span | None:
        node = file.root.descendant_for_byte_range(offset, offset + 1)
        found = [n for n in (node, *ancestors(node)) if "comment" in n.type] if node else []
        return file.span(found[-1]) if found else None

    def alone(self, dialect: str, statements: bytes) -> bytes:
        """A file that holds nothing else."""
        return statements

    def pieces(self, file: Parsed) -> Sequence[Piece]:
        return pieces_of(file, file.root.children)

    def home(self, file: Parsed, new: Written) -> Home:
        return home_in(self.pieces(file), lambda piece: self.is_preamble(file, piece))

    def is_at_home(self, old: Written, new: Written) -> bool:
        """Whether a statement in the home of a new one may have that beside it."""
        return old.statement.is_top_level

    def prerequisite(self, file: Parsed, home: Home) -> str:
        """The import that a home's heading needs."""
        return ""

    def is_preamble(self, file: Parsed, piece: Piece) -> bool:
        return piece.kind in self.preamble

    def is_header(self, comment: bytes) -> bool:
        """Whether a comment is about its file, even right above a declaration."""
        return bool(_HEADER.search(comment) or (self.header and self.header.search(comment)))

    def section(self, file: Parsed, written: Written, modules: Modules) -> int:
        return THIRD_PARTY

    def must_follow(self, others: Sequence[Written], new: Written) -> int:
        """How many of a file's statements have to stay above a new one."""
        return 0

    def blank_lines_before(self, code: Piece) -> int:
        """Between a file's only import and what follows it."""
        return 1

    def bound_by(self, written: Written, name: ImportedName) -> str:
        """The name that nothing else may be imported under; empty if that is not known."""
        return "" if self.names_may_repeat or written.statement.is_export else name.local

    def origin(self, written: Written, name: ImportedName) -> Key:
        """Equal for two names that are the same thing."""
        statement = written.statement
        return statement.module, name.name, statement.is_static, statement.is_export

    def covers(self, old: Written, has: ImportedName, new: Written, name: ImportedName) -> bool:
        """Whether a name that a file has makes another needless."""
        if has.is_type and not name.is_type:
            return False
        if self.star_covers and has.name == EVERYTHING and name.local == name.name:
            return self.origin(old, name) == self.origin(new, name)
        return self.origin(old, has) == self.origin(new, name) and has.local == name.local

    def joined(
        self, file: Parsed, old: Written, new: Written, name: ImportedName, spelled: bytes
    ) -> bytes | Splice | None:
        """How a name joins a statement: as an item of its list, or by some other change."""
        has_star = any(each.name == EVERYTHING for each in (name, *old.statement.names))
        is_same = (old.form, old.statement.module) == (new.form, new.statement.module)
        return spelled if old.names and is_same and not has_star else None

    def padding(self, file: Parsed) -> bytes:
        """What stands inside each bracket of a list in one line."""
        return b""

    def formatted(self, file: Parsed, written: Written, width: int) -> Splice | None:
        """A statement that has changed, as the language's formatter writes it; if that is known."""
        return None

    def spelled(
        self, file: Parsed, others: Sequence[Written], given: Parsed, new: Written
    ) -> bytes:
        """A new statement, in the style of a file and its other statements."""
        return given.text[slice(*new.span)]

    def grouped(self, file: Parsed, others: Sequence[Written]) -> Splice | None:
        """A change that makes room for one more statement."""
        return None

    def beside(self, neighbour: Written | None, statement: bytes) -> bytes:
        """A statement as it is written next to another."""
        return statement


def own_or_third_party(file: Parsed, specifier: str, modules: Modules) -> int:
    found = modules.find(file.path, specifier)
    return (
        THIRD_PARTY if isinstance(found, Missing) or is_library(found) or found == PRELUDE else OWN
    )


def with_usual_quotes(
    file: Parsed, others: Sequence[Written], given: Parsed, new: Written
) -> bytes:
    """A statement with the quotes of a file's others, or else of its strings."""
    text, (start, end), (first, last) = given.text, new.span, new.statement.module_span
    quotes = [
        file.text[o.statement.module_span[0] - 1 : o.statement.module_span[0]] for o in others
    ]
    quotes = [q for q in quotes if q in _QUOTES] or re.findall(
        rb"""(?:\(|[=:] )(["'])""", file.text
    )
    is_plain = text[first - 1 : first] in _QUOTES and not re.search(
        rb"""["'\\#]""", text[first:last]
    )
    if not is_plain or not (quote := usual(quotes, b"")):
        return text[start:end]
    return text[start : first - 1] + quote + text[first:last] + quote + text[last + 1 : end]
