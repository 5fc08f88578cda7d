"""Rust's `use` declarations, sorted as rustfmt does it.

A tree is one statement for each module in it: `use a::{b, c::d}` has `b` of `a` and `d` of `a::c`.
"""

import re
from collections.abc import Iterator, Sequence

from tree_sitter import Node

from lodemap_index.languages.import_syntax import LAST, OWN, STANDARD, THIRD_PARTY, ImportSyntax
from lodemap_index.languages.import_syntax.homes import Home, Piece
from lodemap_index.languages.import_syntax.orders import Key, natural
from lodemap_index.languages.import_syntax.written import (
    Parsed,
    Written,
    bracketed_list,
    child,
    is_outermost,
    with_semicolon,
)
from lodemap_index.languages.rust.use_layout import tree_text
from lodemap_index.languages.spec import Modules
from lodemap_index.lowering.walker import parts
from lodemap_index.model.imports import EVERYTHING, ImportedName, ImportStatement
from lodemap_index.refactor.splices import Splice, line_start
from lodemap_index.refactor.trivia import indent_at

_RANKS = {"self": 0, "super": 1, "crate": 2, EVERYTHING: 4, "{": 5}
_CONDITION = "#[cfg("
_STEP = re.compile(r"\w+|[*{]")


def _steps(path: str, by_case: bool) -> Key:
    """Until the 2024 style, `snake_case` comes before `CamelCase`, and that before `CONSTANTS`."""

    def key(step: str) -> Key:
        case = 2 if step.isupper() else int(step[0].isupper())
        return _RANKS.get(step, 3), *((case, step) if by_case else (0, natural(step)))

    return tuple(map(key, _STEP.findall(path.partition(" as ")[0])))


def _tree(file: Parsed, written: Written) -> str:
    return re.split(r"\buse\b", file.between(*written.span), maxsplit=1)[-1]


class Uses(ImportSyntax):
    example = "use std::fmt;"
    keyword = re.compile(rb"\buse\b")
    preamble = ("shebang", "inner_attribute_item", "extern_crate_declaration", "inner_doc")
    orders = (
        lambda file, written: _steps(_tree(file, written), by_case=True),
        lambda file, written: _steps(_tree(file, written), by_case=False),
    )
    name_orders = (
        lambda name: _steps(name.name, by_case=True),
        lambda name: _steps(name.name, by_case=False),
    )
    parts_sections = True
    apart = (LAST,)
    settings = ("rustfmt.toml", ".rustfmt.toml")

    def read(self, file: Parsed, node: Node) -> Iterator[Written]:
        if node.type != "use_declaration" or not (tree := node.child_by_field_name("argument")):
            return
        first = node
        while (above := first.prev_named_sibling) and above.type == "attribute_item":
            first = above
        form = " ".join(file.between(first.start_byte, tree.start_byte).split())
        is_top_level = is_outermost(node) and _CONDITION not in form
        blank = ImportStatement("", (0, 0), (), first.start_byte, node.end_byte, is_top_level)
        yield from _statements(file, tree, Written(blank, form, is_certain=is_outermost(node)))

    def alone(self, dialect: str, statements: bytes) -> bytes:
        return with_semicolon(statements)

    def pieces(self, file: Parsed) -> Sequence[Piece]:
        """An attribute is part of its item, and an inner doc comment is nobody's but the file's."""
        found: list[Piece] = []
        attributes: int | None = None
        for piece in super().pieces(file):
            if piece.kind == "attribute_item":
                attributes = piece.start if attributes is None else attributes
            elif file.text.startswith((b"//!", b"/*!"), piece.start):
                found.append(piece._replace(kind="inner_doc"))
            elif attributes is None or not piece.is_comment:
                found.append(piece if attributes is None else piece._replace(start=attributes))
                attributes = None
        return found

    def home(self, file: Parsed, new: Written) -> Home:
        """A macro is in scope only below its definition."""
        home, name = super().home(file, new), new.statement.names[0].name.encode()
        macro = re.compile(rb"\bmacro_rules! *%b\b" % re.escape(name))
        if not new.statement.module:
            ends = (piece.end for piece in home.pieces if macro.search(file.text, *piece[:2]))
            return home._replace(start=next(ends, home.start))
        return home

    def is_at_home(self, old: Written, new: Written) -> bool:
        """rustfmt sorts those that have a condition with the rest."""
        return old.is_certain

    def section(self, file: Parsed, written: Written, modules: Modules) -> int:
        if re.search(r"\bpub\b", written.form):
            return LAST
        top = next(iter(_STEP.findall(_tree(file, written))), "")
        if top in ("std", "core", "alloc"):
            return STANDARD
        return OWN if top in ("crate", "super", "self") else THIRD_PARTY

    def bound_by(self, written: Written, name: ImportedName) -> str:
        """A derive macro shares its name with a trait, and a function its own with a module."""
        is_macro = re.search("derive|macro|^thiserror", written.statement.module)
        is_certain = not is_macro and _CONDITION not in written.form
        return name.local if is_certain and name.local[:1].isupper() else ""

    def origin(self, written: Written, name: ImportedName) -> Key:
        return (_path(written.statement.module, "" if name.name == "self" else name.name),)

    def covers(self, old: Written, has: ImportedName, new: Written, name: ImportedName) -> bool:
        """A trait that has a name is in scope, as `as _` would bring it."""
        is_same = self.origin(old, has) == self.origin(new, name) and name.local in ("", has.local)
        is_enough = _CONDITION not in old.form and not re.search(r"\bpub\b", new.form)
        return is_same and (new.form == old.form or is_enough)

    def joined(
        self, file: Parsed, old: Written, new: Written, name: ImportedName, spelled: bytes
    ) -> bytes | Splice | None:
        ours, module, had = old.statement.module, new.statement.module, old.statement.names
        if old.form != new.form or not ours:
            return None
        item = spelled.rpartition(b"::")[2]
        if _path(module, name.name) == ours and (old.names or old.outer):
            module, item = ours, b"self" + item.removeprefix(name.name.encode())
        elif module.startswith(f"{ours}::") and old.names:
            if b"::" not in file.text[old.names.start : old.names.end]:
                return None
            rest = module.removeprefix(f"{ours}::")
            if parent := next((each for each in had if each.name == each.local == rest), None):
                return Splice(parent.end, parent.end, b"::{self, %b}" % item)
            return b"%b::{%b}" % (rest.encode(), item)
        if module != ours or any(each.name == EVERYTHING for each in (name, *had)):
            return None
        if old.names:
            return item
        if not old.outer and re.search(rb"\buse %b::\w+::" % re.escape(ours.encode()), file.text):
            return None  # A list would have to move below that statement.
        other = file.text[had[0].start : had[0].end].rpartition(b"::")[2]
        both = sorted([other, item], key=lambda each: _steps(each.decode(), by_case=False))
        return Splice(had[0].end - len(other), had[0].end, b"{%b}" % b", ".join(both))

    def formatted(self, file: Parsed, written: Written, width: int) -> Splice | None:
        start, end = written.span
        node = file.root.descendant_for_byte_range(end - 1, end)
        tree = node.parent.child_by_field_name("argument") if node and node.parent else None
        if tree is None or b"/" in file.text[tree.start_byte : end]:
            return None
        before = file.between(line_start(file.text, tree.start_byte), tree.start_byte)
        indent = indent_at(file.text, start).decode()
        return Splice(*tree.byte_range, tree_text(file, tree, indent, len(before), width).encode())


def _path(*steps: str) -> str:
    return "::".join(filter(None, steps))


def _statements(file: Parsed, tree: Node, around: Written) -> Iterator[Written]:
    """`around` has the module and the lists that hold the tree."""
    prefix = around.statement.module
    if tree.type not in ("scoped_use_list", "use_list"):
        path, span, name = _leaf(file, tree, prefix)
        statement = around.statement._replace(module=path, module_span=span, names=(name,))
        yield around._replace(statement=statement)
        return
    head, items = tree.child_by_field_name("path"), child(tree, "use_list") or tree
    module = _path(prefix, file.of(head).removeprefix("::"))
    listed = bracketed_list(items)
    plain = [item for item in parts(items) if not re.search("::|{", file.of(item))]
    statement = around.statement._replace(
        module=module,
        module_span=head.byte_range if head else (items.start_byte, items.start_byte),
        names=tuple(_leaf(file, item, module)[2] for item in plain),
    )
    if module or plain:
        yield around._replace(statement=statement, names=listed)
    inner = around._replace(statement=statement, outer=(*around.outer, listed))
    for item in parts(items):
        if item not in plain:
            yield from _statements(file, item, inner)


def _leaf(file: Parsed, item: Node, prefix: str) -> tuple[str, tuple[int, int], ImportedName]:
    is_renamed = item.type == "use_as_clause"
    path = file.of(item.children[0] if is_renamed else item)
    head, _, last = path.rpartition("::")
    module = _path(prefix, head.removeprefix("::"))
    local = module.rpartition("::")[2] if last == "self" else last
    local = file.of(item.child_by_field_name("alias")) or local
    name = ImportedName(last, "" if local in ("_", EVERYTHING) else local, *item.byte_range)
    return module, (item.start_byte, item.start_byte + len(head.encode())), name


SYNTAX = Uses()
