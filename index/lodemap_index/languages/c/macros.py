"""Lower the preprocessor's directives.

A macro with parameters is a template: of a struct where its body is one, and else of a function,
whose result follows from the types of its arguments.
"""

import re

from tree_sitter import Node, Parser, Range

from lodemap_index.languages.c import includes
from lodemap_index.languages.c.preprocessor import Directive
from lodemap_index.languages.c.state import Lowering
from lodemap_index.lowering.comments import comment_before
from lodemap_index.lowering.walker import parts
from lodemap_index.model.declarations import Binding, Flag
from lodemap_index.model.exprs import NONE, Declared, Module
from lodemap_index.model.facts import Role

_HEAD = re.compile(rb"[\s\\]+([\w$]+)(\([^()]*\))?")
_PATH = re.compile(rb'\s*(["<])([^">\n]+)')
_WORD = re.compile(rb"(?<!\w)[A-Za-z_]\w*")
_PASTED = re.compile(rb"(?<!\w)\w*(?:[ \t]*##?[ \t]*\w*)+")
_CONTINUATION = re.compile(rb"\\(?=\r?\n)")
_STRUCT = re.compile(rb"\s*(?:struct|union)\s*\{")
_NAMING = (b"if", b"ifdef", b"ifndef", b"elif", b"elifdef", b"elifndef", b"undef")
_LONGEST_SIGNATURE = 100


def lower(w: Lowering, parser: Parser) -> None:
    bodies = bytearray(w.source.code + b"  ")
    for directive in w.source.directives:
        if directive.word == b"define":
            try:
                _define(w, directive, parser, bodies)
            except RecursionError:
                w.problem = w.problem or "a macro is nested too deeply"
            w.in_macro = False
        elif directive.word.startswith((b"include", b"import")):
            _include(w, directive)
        elif directive.word in _NAMING:
            w.mention(directive.operand, directive.end)


def _include(w: Lowering, directive: Directive) -> None:
    if (match := _PATH.match(w.data, directive.operand)) is None:
        w.mention(directive.operand, directive.end)
        return
    path = match[2].decode(errors="replace")
    w.site(includes.stem(path), match.span(2), Module(match[1].decode() + path), Role.IMPORT)


def _define(w: Lowering, directive: Directive, parser: Parser, bodies: bytearray) -> None:
    if (head := _HEAD.match(w.source.code, directive.operand, directive.end)) is None:
        return
    start, end = head.end(), directive.end
    index = w.declare_as(head[1].decode(), head.span(1), "macro", w.frame.home, NONE)
    binding = w.bindings[index]
    binding.shape = ("#",)  # No function of its name is the same thing.
    is_short = end - start < _LONGEST_SIGNATURE and b"\n" not in w.data[start:end]
    signature = directive.start, end if is_short else start
    w.show(
        index, "macro", (directive.start, end), signature, comment_before(w.data, directive.start)
    )
    body = _CONTINUATION.sub(b" ", w.source.code[start:end])
    body = _PASTED.sub(lambda pasted: b"0".ljust(len(pasted[0])), body)
    if not _WORD.search(body) and not head[2]:
        binding.value = w.builtin("_int") if body.strip()[:1].isdigit() else NONE
        return
    w.in_macro = True
    bodies[start:end] = body
    with w.function(index):
        if head[2]:
            binding.kind = "type" if _STRUCT.match(body) else "function"
            _parameters(w, binding, head)
        if (tree := _parse(parser, bodies, start, end)) is None:
            w.mention(start, end, bodies)
        elif binding.kind == "type":
            binding.denotes, binding.params = w.visit(parts(tree)[0]), ()
        else:
            binding.value = w.visit(tree)


def _parameters(w: Lowering, macro: Binding, head: re.Match[bytes]) -> None:
    """Each stands for whatever it is given, be that a value or a type."""
    for word in _WORD.finditer(w.source.code, *head.span(2)):
        name = word[0].decode()
        variable = w.declare_as(name, word.span(), "type parameter", w.scope, NONE)
        macro.type_params += (declared := w.add(Declared(variable)),)
        w.parameter(None, declared)
    if b"..." in head[2]:
        w.parameter(None, NONE, Flag.REST)


def _parse(parser: Parser, bodies: bytearray, start: int, end: int) -> Node | None:
    """A body as a block, made by writing braces over its neighbours."""
    before, after = bodies[start - 1], bodies[end : end + 2]
    bodies[start - 1], bodies[end : end + 2] = ord("{"), b";}"
    parser.included_ranges = [Range((0, start - 1), (0, end + 2), start - 1, end + 2)]
    root = parser.parse(bodies).root_node
    bodies[start - 1], bodies[end : end + 2] = before, after
    is_block = not root.has_error and root.child_count == 1
    return root.children[0] if is_block else None
