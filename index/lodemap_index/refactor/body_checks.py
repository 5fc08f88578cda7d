"""Refuse a body that parses, but cannot have been meant as it stands."""

import re
from collections.abc import Sequence

from lodemap_base.errors import Refusal, quoted
from lodemap_index.db.query import Query
from lodemap_index.languages.rules import EditRules
from lodemap_index.model.declarations import DATA_KINDS, MODULE_SCOPE, Symbol
from lodemap_index.refactor.edit_targets import EditTarget
from lodemap_index.refactor.objections import Objections
from lodemap_index.refactor.overlay import edit_rules_of
from lodemap_index.refactor.trivia import past_comments

_ELISION = re.compile(
    r"(?im)^[ \t]*(?:#|//|/\*|--)[ \t]*(?:\.\.\.|…)[ \t(]*"
    r"(?:(?:the )?rest|existing|unchanged|remaining|same as|keep|other|previous)\b.*"
)
_IMPORT = re.compile(rb"(?:pub(?:\(\w+\))? )?(?:from|import|export|use|using|alias|#include)\b")
_LITERAL_START = re.compile(rb"[\w$.\s]*=|[(\[{]")
_WITHOUT_INSIDE = {"section", "rule", "macro", "test"}


def check_is_code(query: Query, target: str, anchor: EditTarget, body: str) -> None:
    if anchor.symbols[0].kind == "section":
        return
    if body.lstrip().startswith("```"):
        raise Refusal(f"the body for {quoted(target)} is in a code fence; send the code alone")
    for found in _ELISION.finditer(body):
        if (line := found[0].strip()).encode() not in query.source(anchor.path).data:
            raise Refusal(
                f"the body for {quoted(target)} leaves code out with {quoted(line)}, and that code"
                " would be lost; send all of it, or target a smaller symbol"
            )


def check_is_declaration(
    after: Query,
    target: str,
    anchor: EditTarget,
    span: tuple[int, int],
    written: Sequence[Symbol],
    objections: Objections,
) -> None:
    """A function's statements, or a bare assignment or value, would take a declaration's place."""
    own, text = anchor.symbols[0], after.source(anchor.path).data
    if own.kind in _WITHOUT_INSIDE:
        return
    rules = edit_rules_of(after, anchor.path)
    first = past_comments(rules, text, span[0])
    if own.kind in DATA_KINDS:  # The methods of a literal are part of a value.
        written = [s for s in written if not _is_in_a_literal(text[first : s.start])]
    if any(
        symbol.name == own.name or symbol.kind not in DATA_KINDS or own.kind in DATA_KINDS
        for symbol in written
    ):
        return
    if _IMPORT.match(text, first) or _binds(after, anchor, span):
        return
    if _has_other_code(rules, text, span, written):
        objections.refuse(
            f"the body for {quoted(target)} declares no {own.kind}",
            "send the whole declaration, with its first line. To put other code there, insert that"
            " and then delete the symbol",
            rests_on_error=bool(after.outline(anchor.path).problem),
        )


def _binds(after: Query, anchor: EditTarget, span: tuple[int, int]) -> bool:
    """`const A = require("./a")` gives the name a meaning, though it is no symbol."""
    facts = after.unit(anchor.path).facts
    bindings = facts.scopes[MODULE_SCOPE].names.get(anchor.symbols[0].name, ())
    return any(span[0] <= facts.bindings[number].at < span[1] for number in bindings)


def _is_in_a_literal(before: bytes) -> bool:
    return bool(_LITERAL_START.match(before)) and before.count(b"{") > before.count(b"}")


def _has_other_code(
    rules: EditRules, text: bytes, span: tuple[int, int], written: Sequence[Symbol]
) -> bool:
    at = span[0]
    for start, end in [*((symbol.start, symbol.end) for symbol in written), (span[1], span[1])]:
        at = past_comments(rules, text, at)
        if text[at:start].strip(b" \t\n;,"):
            return True
        at = max(at, end + text.startswith((b";", b","), end))
    return False
