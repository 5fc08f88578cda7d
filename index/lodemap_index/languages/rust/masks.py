"""Valid Rust that the grammar fails on, rewritten to the same length."""

import re

from lodemap_index.lowering.masks import blanked, overwriting, renaming

MASKS = (
    overwriting(rb"\bsafe(?=\s+(?:fn|static)\b)"),
    # An attribute on a field of a pattern.
    overwriting(rb"#\[[^\[\]]*\](?=\s*(?:ref )?(?:mut )?[a-z_]\w*\s*(?:[,}]|: _))"),
    overwriting(rb"\bdyn\s+('\w+\s*\+)"),
    renaming(rb"\b(?:str|try|bool|char|[iuf](?:8|16|32|64|128|size))(?=![(\[{])"),
    # A foreign type, as wasm-bindgen declares them.
    overwriting(rb"pub type(?= \w+;)", b"struct"),
    # Signs that only a macro's tokens can hold.
    overwriting(rb"(?<!['\\])~|(?<=[\s(\[{])\$(?=[\s)\]}])"),
)

_STABILITY = re.compile(rb"#!?\[(?:(?:un)?stable\(|rustc_)")
_MACRO = re.compile(
    rb"(?ms)^( *)((?:pub(?:\(\w+\))? )?)macro (\w+)([^\n]*\}$|.*?\n\1\}$)", re.ASCII
)
_NIGHTLY = (
    overwriting(rb"\[const\]|~const"),
    overwriting(rb"(?:const|auto)(?= (?:unsafe )?(?:auto )?(?:trait|impl)\b)"),
    overwriting(rb"(?:impl(?:<[^{;]*?>)?\s+|: |\+ )(const)(?=\s+(?:[A-Z]\w*\b(?!:[^:])|\w+::))"),
    overwriting(rb" (?:super(?= let )|final(?= fn ))"),
    overwriting(rb"try(?<!\wtry)(?= \{)"),
    overwriting(rb"r#(?=try\b)", b"r_"),
    overwriting(rb"do yeet", b"return"),
    # The default of an associated type, and a trait that is an alias.
    overwriting(rb"\n +type \w+: [^=;{<]+( = [^;]+);"),
    overwriting(rb"trait \w+(?:<[^>\n]*>)?( = [^;]+;)", b"{}"),
)


def without_nightly_syntax(text: bytes) -> bytes:
    """For the standard library, whose large files would be parsed again for each mask."""
    if not _STABILITY.search(text):
        return text
    for mask in _NIGHTLY:
        text = mask(text)
    return _MACRO.sub(_as_module, text)


def _as_module(found: re.Match[bytes]) -> bytes:
    """`macro name(..) {..}` becomes `mod name {}`, which lowering tells by its own text."""
    return b"%b%bmod   %b{%b}" % (found[1], found[2], found[3], blanked(found[4][1:-1]))
