"""Valid PHP that the grammar fails on, rewritten to the same length."""

from lodemap_index.lowering.masks import overwriting, renaming

_VISIBILITY = rb"(?:public|protected|private)\b"
_AFTER_PARAMETER = rb"[(,\]](?:\s|//[^\n]*\n|/\*(?s:.*?)\*/)*+"

MASKS = (
    # A promoted parameter needs no visibility, and may have it after its other modifiers.
    overwriting(rb"%b(readonly|final)\s+(?=%b)" % (_AFTER_PARAMETER, _VISIBILITY)),
    overwriting(rb"%b(readonly)(?=\s+[\w?\\|&()]+\s+\$)" % _AFTER_PARAMETER, b"public"),
    overwriting(rb"\(void\)"),
    renaming(rb"(?<![\w$])(?:new|clone|print|throw|yield|include|require)(?=: )"),
    renaming(rb"(?<![\w$])clone(?=\([^()]*,)"),
)
