"""The grammar reads one branch of an `#if`. Without the directives, it reads them all."""

import re
from itertools import pairwise

from tree_sitter import Node

from lodemap_index.languages.csharp.state import EVERY_SPACE
from lodemap_index.lowering.walker import Walker
from lodemap_index.model.declarations import Scope
from lodemap_index.model.exprs import NONE, Name
from lodemap_index.model.facts import Role

_DIRECTIVE = re.compile(rb"(?m)^[ \t]*#[ \t]*(if|elif|else|endif)\b[^\r\n]*")
_NO_CODE = re.compile(rb'(?m)"(?:\\.|[^"\\\n])*"|\'\\?.\'|//.*|/\*(?s:.*?)\*/|^[ \t]*#.*')
_WORD = re.compile(_NO_CODE.pattern + rb"|(?P<name>\b[A-Za-z_][\w\x80-\xff]*)")
_REACH = 200
_NEVER = re.compile(rb"if\s+false\b")
_CONTINUES = re.compile(rb"[=.{:?&|]|(?:else|where)\b")


def join_branches(text: bytes) -> bytes:
    """Blank the directives of each `#if` whose branches can follow each other."""
    joined = bytearray(text)
    opened: list[list[re.Match[bytes]]] = []
    for directive in _DIRECTIVE.finditer(text):
        if directive[1] == b"if":
            opened.append([])
        if opened:
            opened[-1].append(directive)
        if opened and directive[1] == b"endif" and _can_join(text, marks := opened.pop()):
            for mark in marks:
                joined[mark.start() : mark.end()] = b" " * len(mark[0])
    return bytes(joined)


def doubt_skipped(w: Walker, root: Node) -> None:
    """The names in a branch that the grammar passes over could be any of their spelling."""
    unknown, done = w.open_scope(Scope("block", NONE, {}, stars=(NONE,))), 0
    for directive in _DIRECTIVE.finditer(w.data):
        node = root.descendant_for_byte_range(*directive.span(1))
        if node is None or not node.type.startswith("preproc") or directive.start() < done:
            continue
        done = node.end_byte
        for word in _WORD.finditer(w.data, directive.end(), done):
            if name := (word["name"] or b"").decode(errors="replace"):
                w.sites[name] += (
                    *word.span(),
                    w.add(Name(name, unknown, word.start(), EVERY_SPACE)),
                    Role.READ,
                )


def _can_join(text: bytes, marks: list[re.Match[bytes]]) -> bool:
    branches = [text[first.end() : second.start()] for first, second in pairwise(marks)]
    before = _NO_CODE.sub(b"", text[max(0, marks[0].start() - _REACH) : marks[0].start()]).rstrip()
    is_midway = before.endswith((b"=", b"=>", b"return"))
    return not is_midway and not _NEVER.search(marks[0][0]) and all(map(_is_whole, branches))


def _is_whole(branch: bytes) -> bool:
    """Whether it is statements, declarations, attributes or items, and not half of one."""
    code = _NO_CODE.sub(b"", branch).strip()
    is_balanced = code.count(b"{") == code.count(b"}") and code.count(b"(") == code.count(b")")
    return is_balanced and not _CONTINUES.match(code) and code[-1:] in b";}],"
