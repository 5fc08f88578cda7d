"""Find the comments, strings and annotations of a tree, by the names that grammars give them."""

import re
from functools import cache

from tree_sitter import Node, Query, QueryCursor

from lodemap_index.languages.registry import BY_DIALECT
from lodemap_index.model.regions import RegionKind, pack_regions
from lodemap_index.syntax.grammars import grammar_of

_NODES: dict[RegionKind, str] = {
    "comment": r"(block_|line_|multiline_|html_|documentation_)?comment|jsx_text",
    "string": r"(?!concatenated|chained|bare)(\w+_)?string(_literal|_array)?|regex(_literal)?"
    r"|(here|now)doc(_body)?|interpolated_string_expression|(simple|delimited|hash_key)_symbol"
    r"|symbol_array",
    "foreign": r"(char(acter)?|rune)_literal|metavariable|lifetime",
    "annotation": r"decorator|(marker_)?annotation|(inner_)?attribute_item|attribute_list",
    "markup": r"text",
}


@cache
def _query(dialect: str) -> Query:
    grammar, language = grammar_of(dialect).language, BY_DIALECT[dialect]
    types = {
        grammar.node_kind_for_id(number) or ""
        for number in range(grammar.node_kind_count)
        if grammar.node_kind_is_named(number) and grammar.node_kind_is_visible(number)
    }
    patterns = [
        f"({each}) @{kind}"
        for kind, pattern in _NODES.items()
        for each in sorted(types)
        if re.fullmatch(pattern, each)
    ]
    return Query(grammar, " ".join([*patterns, language.mention_rules.regions(dialect)]))


def regions_of(dialect: str, root: Node, text: bytes) -> dict[str, bytes]:
    language = BY_DIALECT[dialect]
    if not language.is_program:
        return {}
    captures = QueryCursor(_query(dialect)).captures(root)
    spans = {kind: [node.byte_range for node in nodes] for kind, nodes in captures.items()}
    prose = language.mention_rules.blanked_prose
    for found in prose.finditer(text) if prose else ():
        kind = "comment" if found[0].startswith(b"/") else "string"
        spans.setdefault(kind, []).append(found.span())
    return {kind: pack_regions(each) for kind, each in spans.items() if kind[0] != "_"}


def is_keyword(dialect: str, word: str) -> bool:
    """Also of the words that are keywords only in some places, as TypeScript's `type` is."""
    return bool(grammar_of(dialect).language.id_for_node_kind(word, False))
