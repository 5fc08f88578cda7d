"""Python's import statements, sorted and grouped as isort does it."""

import re
import sys
from collections.abc import Iterator, Sequence
from itertools import takewhile

from tree_sitter import Node

from lodemap_base.errors import Refusal, quoted
from lodemap_index.files.text.notebook import CELL, CODE
from lodemap_index.languages.import_syntax import (
    FIRST,
    RELATIVE,
    STANDARD,
    ImportSyntax,
    own_or_third_party,
)
from lodemap_index.languages.import_syntax.homes import Home, Piece, home_in, pieces_of
from lodemap_index.languages.import_syntax.orders import (
    Key,
    by_folded_name,
    by_line,
    by_name,
    natural,
)
from lodemap_index.languages.import_syntax.written import (
    NameList,
    Parsed,
    Span,
    Written,
    ancestors,
    bare_list,
    child,
    is_outermost,
)
from lodemap_index.languages.python.notebooks import NOTEBOOK
from lodemap_index.languages.spec import Modules
from lodemap_index.lowering.walker import parts
from lodemap_index.model.imports import EVERYTHING, ImportedName, ImportStatement
from lodemap_index.refactor.splices import line_end

_FROM = ("import_from_statement", "future_import_statement")
_FOR_TYPES = re.compile(rb"if +(?:\w+\.)?TYPE_CHECKING *:")
_SET_UP = re.compile(rb"sys\.path\b|django\.setup\(")
_CELL = "cell"
_DOCSTRING = re.compile(rb"""[rRuU]?["']""")


def _by_kind_of_name(name: ImportedName) -> Key:
    """Constants, then classes, then the rest."""
    kind = 0 if name.name.isupper() and len(name.name) > 1 else 1 if name.name[:1].isupper() else 2
    return name.name != EVERYTHING, kind, *by_folded_name(name)


def _by_module(file: Parsed, written: Written) -> Key:
    module, names = written.statement.module, written.statement.names
    dots = len(module) - len(module.lstrip("."))
    first = _by_kind_of_name(names[0]) if names else ()
    return bool(dots), -dots, natural(module.lower()), written.form == "from", first


def _plain_first(file: Parsed, written: Written) -> Key:
    return written.form == "from", *_by_module(file, written)


class PythonImports(ImportSyntax):
    example = "from datetime import date"
    orders = (_plain_first, _by_module, by_line)
    name_orders = (_by_kind_of_name, by_folded_name, by_name)
    parts_sections = True
    apart = (FIRST,)
    header = re.compile(rb"coding[:=]|^# *(ruff|flake8|mypy|pyright|type|vim?):|^# ///")
    width = 88
    settings = (
        "ruff.toml",
        ".ruff.toml",
        "pyproject.toml",
        ".isort.cfg",
        "setup.cfg",
        ".flake8",
        "tox.ini",
    )
    brackets = b"()"
    empty_block = b"pass"

    def read(self, file: Parsed, node: Node) -> Iterator[Written]:
        if node.type != "import_statement" and node.type not in _FROM:
            return
        if not (items := node.children_by_field_name("name") or parts(node)[1:]):
            return
        around = list(ancestors(node))
        is_type = any(_is_for_types(file, block) for block in around)
        passed = ("try_statement", "block", "module", "if_statement" if is_type else "")
        is_certain = all(each.type in passed for each in around)
        place = node.start_byte, node.end_byte, is_outermost(node)
        block = tuple(each.byte_range for each in parts(node.parent)) if around[1:] else ()
        group = _emptiable(file, around[0])
        if node.type == "import_statement":
            for item in items:
                module = item.child_by_field_name("name") or item
                alias = file.of(item.child_by_field_name("alias"))
                local = alias or file.of(module).partition(".")[0]
                name = ImportedName("", local, *item.byte_range, is_type)
                statement = ImportStatement(
                    _dotted(file, module), module.byte_range, (name,), *place
                )
                outer = (bare_list(items),)
                yield Written(
                    statement,
                    "import",
                    outer=outer,
                    group=group,
                    block=block,
                    is_certain=is_certain,
                )
            return
        module = node.child_by_field_name("module_name") or node.children[1]
        names = tuple(_name(file, item, is_type) for item in items)
        statement = ImportStatement(_dotted(file, module), module.byte_range, names, *place)
        listed = bare_list(items)
        if opening := child(node, "("):
            listed = NameList(opening.end_byte, node.end_byte - 1, listed.items)
        yield Written(statement, "from", listed, group=group, block=block, is_certain=is_certain)

    def home(self, file: Parsed, new: Written) -> Home:
        """That of an import under `if TYPE_CHECKING:` is the file's first such block."""
        home = (
            _in_notebook(file, self.pieces(file))
            if file.dialect == NOTEBOOK
            else super().home(file, new)
        )
        if not new.statement.names[0].is_type:
            return _below_set_up(file, home, new.statement.module.partition(".")[0])
        for node in file.root.children:
            if (block := child(node, "block")) and _is_for_types(file, block):
                colon = child(node, ":")
                if colon and colon.end_point.row < block.start_point.row:
                    return Home(pieces_of(file, block.children), colon.end_byte, opens_block=True)
        leading = takewhile(lambda piece: not piece.is_definition, home.pieces)
        start = max([home.start, *(piece.end for piece in leading if "import" in piece.kind)])
        return Home(home.pieces, start, heading=b"if TYPE_CHECKING:\n\t%b")

    def is_at_home(self, old: Written, new: Written) -> bool:
        is_type = new.statement.names[0].is_type
        return old.statement.names[0].is_type if is_type else old.statement.is_top_level

    def prerequisite(self, file: Parsed, home: Home) -> str:
        is_bound = re.search(rb"(?<![\w.])TYPE_CHECKING\b", file.text)
        return "from typing import TYPE_CHECKING" if home.heading and not is_bound else ""

    def is_needless(self, before: Parsed, after: Parsed, name: ImportedName) -> bool:
        word = b"TYPE_CHECKING"
        return name.local == word.decode() and before.text.count(word) > after.text.count(word) == 1

    def is_preamble(self, file: Parsed, piece: Piece) -> bool:
        return piece.kind == "expression_statement" and bool(
            _DOCSTRING.match(file.text, piece.start)
        )

    def section(self, file: Parsed, written: Written, modules: Modules) -> int:
        top = written.statement.module.partition(".")[0]
        if top == "__future__":
            return FIRST
        if not top:
            return RELATIVE
        if top in sys.stdlib_module_names:
            return STANDARD
        return own_or_third_party(file, top, modules)

    def blank_lines_before(self, code: Piece) -> int:
        return 2 if code.is_definition else 0 if code.kind == _CELL else 1

    def origin(self, written: Written, name: ImportedName) -> Key:
        """`import a.b` and `import a.c` both bind `a`, and `from a import b` may be `a.b`."""
        module = written.statement.module
        if name.name:
            return (f"{module}.{name.name}",)
        return (module if _has_alias(written, name) else name.local,)

    def covers(self, old: Written, has: ImportedName, new: Written, name: ImportedName) -> bool:
        is_other_part = old.form == new.form and old.statement.module != new.statement.module
        return not is_other_part and super().covers(old, has, new, name)


def _in_notebook(file: Parsed, pieces: Sequence[Piece]) -> Home:
    """The first cell of Python, below the magics at its top. A cell's edge counts as code."""
    text, marks = file.text, list(CELL.finditer(file.text))
    edges = [Piece(mark.start(), mark.end() - 1, _CELL) for mark in marks]

    def is_magic(piece: Piece) -> bool:
        return text[piece.start] in b"%!"

    for mark, end in zip(marks, [*(each.start for each in edges[1:]), len(text)], strict=False):
        cell = text[mark.end() : end].strip()
        if mark[0] == CODE and cell and not cell.startswith(b"%%"):
            later = sorted(piece for piece in (*pieces, *edges) if piece.start >= mark.end())
            later = [p._replace(end=line_end(text, p.end)) if is_magic(p) else p for p in later]
            return home_in(later, is_magic, mark.end() - 1)
    raise Refusal(f"{quoted(file.path)} has no cell of Python to hold an import; add one first")


def _below_set_up(file: Parsed, home: Home, package: str) -> Home:
    """A package that is not imported above a change to `sys.path` may depend on it."""
    if package in sys.stdlib_module_names:
        return home
    imported = re.compile(rb"(?:from|import) %b\b" % re.escape(package.encode()))
    for piece in home.pieces:
        if piece.is_definition or (package and imported.match(file.text, piece.start)):
            break
        if _SET_UP.match(file.text, piece.start):
            home = home._replace(start=piece.end, opens_block=False)
    return home


def _emptiable(file: Parsed, block: Node) -> Span | None:
    """A top-level `if TYPE_CHECKING:` that holds only imports."""
    branch = block.parent
    if branch is None or not _is_for_types(file, block) or not is_outermost(branch):
        return None
    has_only_imports = all("import" in each.type for each in parts(block))
    is_plain = has_only_imports and branch.child_by_field_name("alternative") is None
    return file.span(branch) if is_plain else None


def _has_alias(written: Written, name: ImportedName) -> bool:
    return name.end > written.statement.module_span[1]


def _dotted(file: Parsed, node: Node) -> str:
    return re.sub(r"[\s\\]", "", file.of(node))


def _name(file: Parsed, item: Node, is_type: bool) -> ImportedName:
    name = file.of(item.child_by_field_name("name") or item)
    local = file.of(item.child_by_field_name("alias")) or name
    return ImportedName(name, "" if name == EVERYTHING else local, *item.byte_range, is_type)


def _is_for_types(file: Parsed, block: Node) -> bool:
    branch = block.parent
    if block.type != "block" or branch is None or branch.type != "if_statement":
        return False
    return bool(_FOR_TYPES.match(file.text, branch.start_byte))


SYNTAX = PythonImports()
