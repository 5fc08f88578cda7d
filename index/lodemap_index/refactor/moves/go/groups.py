"""Take one declaration out of a group such as `var ( … )`."""

import re

from tree_sitter import Node

from lodemap_base.errors import Refusal, quoted
from lodemap_index.lowering.walker import parts
from lodemap_index.refactor import trivia
from lodemap_index.refactor.edit_targets import EditTarget
from lodemap_index.refactor.moves.cuts import Cut, cut_of
from lodemap_index.refactor.overlay import Overlay
from lodemap_index.refactor.revision import Revision
from lodemap_index.refactor.splices import Splice, line_end, line_start

_SPECS = ("var_spec", "const_spec", "type_spec", "type_alias")


def spec_of(overlay: Overlay, symbol: EditTarget) -> Node | None:
    """Its node, if it is in a group."""
    text, at = overlay.query.source(symbol.path).data, symbol.symbols[0].at
    name = overlay.syntax(symbol.path, text).root.descendant_for_byte_range(at, at + 1)
    spec = name.parent if name else None
    if spec is None or spec.type not in _SPECS or _group(spec).children[-1].type != ")":
        return None
    if spec.type == "const_spec":
        _check_stands_alone(symbol.symbols[0].name, spec)
    return spec


def whole_cut(overlay: Overlay, symbol: EditTarget, spec: Node | None) -> Cut:
    """The only one of a group takes the group along."""
    cut = cut_of(overlay, symbol)
    if spec is None or parts(_group(spec))[1:]:
        return cut
    text, declaration = overlay.query.source(symbol.path).data, _declaration(spec)
    top = trivia.comments_above(text, declaration.start_byte)
    return Cut(symbol.path, line_start(text, top), line_end(text, declaration.end_byte))


def ungrouped(overlay: Overlay, cut: Cut, spec: Node) -> list[Splice]:
    """Give it the group's keyword, and take a level off its lines."""
    if not parts(_group(spec))[1:]:
        return []
    text = overlay.query.source(cut.path).data
    syntax, indent = overlay.syntax(cut.path, text), trivia.indent_at(text, spec.start_byte)
    lines = re.compile(rb"(?m)^" + indent).finditer(text, cut.start, cut.end)
    splices = [
        Splice(*m.span(), b"") for m in lines if m[0] and not syntax.string_around(m.start())
    ]
    keyword = _declaration(spec).children[0].type.encode()
    return [*splices, Splice(spec.start_byte, spec.start_byte, keyword + b" ")]


def close_gap(revision: Revision, path: str, spec: Node, mark: int) -> None:
    """No blank line is left inside the group's parentheses. The node is of the text at a mark."""
    text, group = revision.text(path), _group(spec)
    opening = next(child for child in group.children if child.type == "(")
    first = line_end(text, revision.follow(path, opening.start_byte, mark)[1])
    last = line_start(text, revision.follow(path, group.end_byte - 1, mark)[1])
    gaps = (first, trivia.blanks_below(text, first)), (trivia.blanks_above(text, last), last)
    revision.splice({path: [Splice(start, end, b"") for start, end in gaps if start < end]})


def _check_stands_alone(name: str, spec: Node) -> None:
    specs = parts(_group(spec))
    rest = specs[specs.index(spec) :]
    values = [each.child_by_field_name("value") for each in rest]
    if specs[1:] and (None in values[:2] or any(map(_counts, filter(None, values)))):
        raise Refusal(
            f"{quoted(name)} is in a run of constants whose values depend on their order, by `iota`"
            " or by repeating the one before; give them values of their own first, or move the file"
        )


def _counts(node: Node) -> bool:
    return node.type == "iota" or any(map(_counts, node.named_children))


def _group(spec: Node) -> Node:
    assert spec.parent is not None
    return spec.parent


def _declaration(spec: Node) -> Node:
    group = _group(spec)
    return _group(group) if group.type.endswith("_list") else group
