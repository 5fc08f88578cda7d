"""The shell's `source` and `.`. Their order has meaning, so a new one goes last."""

import re
from collections.abc import Iterator

from tree_sitter import Node

from lodemap_index.languages.import_syntax import ImportSyntax
from lodemap_index.languages.import_syntax.homes import Home, Piece, home_in
from lodemap_index.languages.import_syntax.written import (
    Parsed,
    Written,
    inside,
    is_outermost,
    of_whole_module,
)

_BLOCKS = ("program", "compound_statement", "do_group", "else_clause")
_OPTIONS = re.compile(rb"(?:set +[-+]|shopt )")
_VARIABLE = re.compile(r"\$\{?(\w+)")


class Sources(ImportSyntax):
    example = "source ./lib.sh"
    keyword = re.compile(rb"(?<![^\s;])(?:source|\.)(?=[ \t])")
    orders = ()

    def read(self, file: Parsed, node: Node) -> Iterator[Written]:
        if node.type != "command" or file.of(node.children[0]) not in ("source", "."):
            return
        argument = node.child_by_field_name("argument")
        if argument and node.parent and node.parent.type in _BLOCKS:
            span = inside(argument) if "string" in argument.type else argument.byte_range
            yield Written(of_whole_module(file, span, node.byte_range, is_outermost(node)))

    def home(self, file: Parsed, new: Written) -> Home:
        """Below the shell's options, and below where the variables in its path are set."""
        pieces = self.pieces(file)
        home = home_in(pieces, lambda piece: self.is_preamble(file, piece))
        for name in _VARIABLE.findall(new.statement.module):
            sets = re.compile(rb"\b%b=" % name.encode())
            setting = (p for p in pieces if not p.is_comment and sets.search(file.text, *p[:2]))
            home = home._replace(start=max(home.start, next((p.end for p in setting), 0)))
        return home

    def is_preamble(self, file: Parsed, piece: Piece) -> bool:
        return bool(_OPTIONS.match(file.text, piece.start))


SYNTAX = Sources()
