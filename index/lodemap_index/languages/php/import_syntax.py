"""PHP's `use` declarations: of classes, of functions and of constants."""

import re
from collections.abc import Iterator

from tree_sitter import Node

from lodemap_base.errors import Refusal, quoted
from lodemap_index.languages.import_syntax import LAST, THIRD_PARTY, ImportSyntax
from lodemap_index.languages.import_syntax.homes import Home, home_in, pieces_of
from lodemap_index.languages.import_syntax.orders import Key, by_length, by_line
from lodemap_index.languages.import_syntax.written import (
    Parsed,
    Written,
    bare_list,
    bracketed_list,
    child,
    with_semicolon,
)
from lodemap_index.languages.spec import Modules
from lodemap_index.lowering.walker import parts
from lodemap_index.model.imports import ImportedName, ImportStatement

_SECTIONS = {"": THIRD_PARTY, "function": LAST, "const": LAST + 1}


def _by_steps(file: Parsed, written: Written) -> Key:
    names = written.statement.names
    return _SECTIONS[written.form], *f"{written.statement.module}\\{names[0].name}".lower().strip(
        "\\"
    ).split("\\")


class PhpUses(ImportSyntax):
    """A statement's form is the kind of thing that it imports."""

    example = "use App\\Models\\User;"
    keyword = re.compile(rb"(?i)\buse\b")
    preamble = ("declare_statement", "namespace_definition")
    orders = (_by_steps, by_line, by_length)
    apart = (LAST, LAST + 1)
    width = 120

    def read(self, file: Parsed, node: Node) -> Iterator[Written]:
        if node.type != "namespace_use_declaration":
            return
        group = node.child_by_field_name("body")
        prefix = child(node, "namespace_name")
        clauses = [each for each in parts(group or node) if each.type == "namespace_use_clause"]
        found: dict[tuple[str, str, int], Written] = {}
        for clause in clauses:
            kind = child(clause, "function", "const") or child(
                node if group else clauses[0], "function", "const"
            )
            path = parts(clause)[0]
            head, _, last = file.of(path).rpartition("\\")
            module = "\\".join(filter(None, [file.of(prefix), head.lstrip("\\")]))
            span = (
                prefix.byte_range
                if prefix
                else (path.start_byte, path.start_byte + len(head.encode()))
            )
            local = file.of(clause.child_by_field_name("alias")) or last
            start = clause.start_byte if group else path.end_byte - len(last.encode())
            form = kind.type if kind else ""
            written = Written(ImportStatement(module, span, (), *node.byte_range), form)
            if group is None:
                items = bare_list(clauses)
                first = (parts(clauses[0])[0].start_byte, clauses[0].end_byte)
                written = written._replace(outer=(items._replace(items=(first, *items.items[1:])),))
            elif head or child(clause, "function", "const"):
                written = written._replace(outer=(bracketed_list(group),))
            else:
                written = written._replace(names=bracketed_list(group))
            key = module, form, 0 if written.names else start
            before = found.get(key, written)
            names = (*before.statement.names, ImportedName(last, local, start, clause.end_byte))
            found[key] = before._replace(statement=before.statement._replace(names=names))
        yield from found.values()

    def alone(self, dialect: str, statements: bytes) -> bytes:
        return b"<?php\n" + with_semicolon(statements)

    def home(self, file: Parsed, new: Written) -> Home:
        nodes = file.root.children
        namespaces = [node for node in nodes if node.type == "namespace_definition"]
        if len(namespaces) > 1:
            raise Refusal(
                f"{quoted(file.path)} has several namespaces, each with its own imports; add it"
                " with `old` and `new`"
            )
        if namespaces and (body := namespaces[0].child_by_field_name("body")):
            return Home(pieces_of(file, body.children), body.start_byte + 1, opens_block=True)
        tag = next((node for node in nodes[:2] if node.type == "php_tag"), None)
        if tag is None or file.of(tag) == "<?=":
            return Home([], heading=b"<?php\n%b\n?>\n" if file.text.strip() else b"<?php\n\n%b\n")
        pieces = [piece for piece in self.pieces(file) if piece.start >= tag.end_byte]
        home = home_in(pieces, lambda piece: self.is_preamble(file, piece), tag.end_byte)
        return home._replace(opens_block=False)

    def section(self, file: Parsed, written: Written, modules: Modules) -> int:
        return _SECTIONS[written.form]

    def bound_by(self, written: Written, name: ImportedName) -> str:
        """Only constants are told apart by their case, and each kind has names of its own."""
        local = name.local if written.form == "const" else name.local.lower()
        return f"{written.form} {local}"

    def origin(self, written: Written, name: ImportedName) -> Key:
        return written.form, written.statement.module.lower(), name.name.lower()

    def covers(self, old: Written, has: ImportedName, new: Written, name: ImportedName) -> bool:
        is_same = self.origin(old, has) == self.origin(new, name)
        return is_same and self.bound_by(old, has) == self.bound_by(new, name)


SYNTAX = PhpUses()
