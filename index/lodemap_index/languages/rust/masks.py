"""Valid Rust that the grammar fails on, rewritten to the same length."""

from lodemap_index.lowering.masks import overwriting, renaming

MASKS = (
    overwriting(rb"\bsafe(?=\s+(?:fn|static)\b)"),
    # An attribute on a field of a pattern.
    overwriting(rb"#\[[^\[\]]*\](?=\s*(?:ref )?(?:mut )?[a-z_]\w*\s*(?:[,}]|: _))"),
    overwriting(rb"\bdyn\s+('\w+\s*\+)"),
    renaming(rb"\b(?:str|try|bool|char|[iuf](?:8|16|32|64|128|size))(?=![(\[{])"),
    # Signs that only a macro's tokens can hold.
    overwriting(rb"(?<!['\\])~|(?<=[\s(\[{])\$(?=[\s)\]}])"),
)
