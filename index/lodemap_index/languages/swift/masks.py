"""Valid Swift that the grammar fails on, rewritten to the same length."""

import re

from lodemap_index.lowering.masks import blanked, overwriting, renaming

_EFFECT = re.compile(rb"(?<![\w.])(?:try[?!]?|await)(?= +[\w(])")
_SPACED_SEMICOLON = re.compile(rb"(?<=\S) +;")
_CONSTRAINTS = re.compile(rb"\bwhere\n[\w\s.,:=<>&~?()\[\]]*(?=\{)")
_OWNING_ACCESSOR = (
    rb"(?m)(?:^|[{}]|\b(?:non)?mutating|\bget)[ \t]*"
    rb"(_read|_modify|borrow|mutate|unsafe(?:Mutable)?Address|yielding \w+)(?= *[{}])"
)


def prepare(dialect: str, text: bytes) -> bytes:
    """Blanks `try` and `await`: after `if let a = try? b`, the body would be read as a closure."""
    return _EFFECT.sub(lambda word: blanked(word[0]), text)


def _close_up_semicolons(text: bytes) -> bytes:
    """The grammar allows no space before one."""
    return _SPACED_SEMICOLON.sub(lambda gap: b";".ljust(len(gap[0])), text)


def _join_constraints(text: bytes) -> bytes:
    """The grammar may lose its way among constraints that each have a line."""
    return _CONSTRAINTS.sub(lambda clause: clause[0].replace(b"\n", b" "), text)


MASKS = (
    # The grammar allows `#if` only between statements; both branches are kept.
    overwriting(rb"(?m)^[ \t]*#(?:if|elseif|else|endif|error|warning)\b[^\n]*"),
    overwriting(rb"\bassociatedtype \w+ *: *[\w.]+(,)", b"&"),
    # The empty tuple. A name is as good where a type is wanted as where a value is.
    overwriting(rb"(?:[(\[,=:]|\b(?:return|in) )\s*(\(\))(?=[ \t]*[)\],;}\n]| as\b)", b"__"),
    overwriting(rb"\b__(?:owned|shared|consuming)\b|\bnonisolated\(nonsending\)"),
    overwriting(rb"@_?lifetime(\([^()]*\))"),
    overwriting(rb"\b(?:switch|case let|in) (consume) (?=\w)"),
    overwriting(rb"-> (sending) |[:,] (nonisolated) (?=[A-Z])"),
    _close_up_semicolons,
    renaming(rb"(?<=\w)\$"),
    overwriting(rb"(\\\.)\[", b"__"),  # A key path that starts with a subscript.
    overwriting(rb"(?:[(,:] ?|= )(/)(?=[A-Z][\w.]*[,)\]\n])"),  # A prefix operator, not a regex.
    overwriting(_OWNING_ACCESSOR, b"get"),
    overwriting(rb"\{ (borrow mutate) \}", b"get set"),
    overwriting(rb"\b(borrowing|consuming) get\b"),
    overwriting(rb"(?m)(?:^|[{;])[ \t]*(yield &)"),
    overwriting(rb"\btypealias [^\n{}]*?\s+(where [^\n{}]*)"),
    _join_constraints,
)
