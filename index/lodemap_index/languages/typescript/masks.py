"""Valid TypeScript that the grammar fails on, rewritten to the same length."""

import re

import tree_sitter_typescript
from tree_sitter import Language, Parser

from lodemap_index.lowering.masks import overwriting, renaming

_GENERIC_SIGNATURE = re.compile(
    rb"(?m)([\w>\])}][ \t]*(?://[^\n]*)?\n(?:[ \t]*(?://|/\*|\*)[^\n]*\n|[ \t]*\n)*+[ \t]*)[ \t]"
    rb"(?=<\s*(?:const )?\w+(?: extends |,| = |>\())"
)
_IMPORT = rb"""import\((?:'[^'\n]*'|"[^"\n]*")\)"""
_TAGGED = re.compile(rb"(?<=[\w\]}>\s]>)`(\n*)[^$`\\\n]")
_SIMPLY_TAGGED = re.compile(rb"(?m)^([^`\n]*[\w)]<[\w.|\[\] ]+>)`(\n*)(?:(?<=\n)\s|\w)")
_VARIANCE = re.compile(
    rb"(?:(?<=<)|(?<=, )|(?<=  )|(?<=[\n\t]))(?:in out|in|out) (?=[A-Z]\w*(?:[,>\n]| extends | = ))"
)
_TYPE_STAR = re.compile(rb"(?<=\bexport )type(?= \*)")
_KEYWORD_PARAMETER = re.compile(rb"(?<=\()(?:any|string|number|boolean|object|unknown)(?=\) =>)")


def _separate_signatures(text: bytes) -> bytes:
    """With no semicolons, `<T>(x: T): T` is read as type arguments of the line above."""
    return _GENERIC_SIGNATURE.sub(rb"\1;", text)


def _assert_tags(text: bytes) -> bytes:
    """The grammar wants a `!` between a tag's type arguments and its template."""
    return _TAGGED.sub(rb"!\1`", text)


def _hide_ampersands(text: bytes) -> bytes:
    """In JSX's text and strings, the grammar takes `&` only for the start of an entity."""
    if b"&" not in text:
        return text
    parser, code = Parser(Language(tree_sitter_typescript.language_tsx())), bytearray(text)
    # Wherever code can have the one sign it can have the other, so this finds those in markup.
    root = parser.parse(text.replace(b"&", b"|")).root_node
    for found in re.finditer(b"&", text):
        node = root.descendant_for_byte_range(*found.span())
        if node is not None and node.type in ("jsx_text", "string_fragment"):
            code[found.start()] = ord("|")
    return bytes(code)


def _hide_modifiers(text: bytes) -> bytes:
    for pattern in _VARIANCE, _TYPE_STAR:
        text = pattern.sub(lambda found: b" " * len(found[0]), text)
    return text


def _rename_keyword_parameters(text: bytes) -> bytes:
    return _KEYWORD_PARAMETER.sub(lambda found: b"_" * len(found[0]), text)


_using_as_const = overwriting(
    rb"(?<![\w.$])(?:await +)?using(?= +[\w$]+ *(?:[=:]| of\b))", b"const"
)


def prepare(text: bytes) -> bytes:
    """With no error, the grammar takes `using` for an assignment, and a tag for comparisons."""
    if b">`" in text:
        text = _SIMPLY_TAGGED.sub(rb"\1!\2`", text)
    return _using_as_const(text) if b"using " in text else text


_SCRIPT = (
    overwriting(rb"""\bfrom\s*['"][^'"\n]*['"]\s*((?:with|assert)\s*\{[^{}]*\})"""),
    overwriting(rb"\bimport\s+(defer)(?=\s*\*)"),
    overwriting(rb"\baccessor(?= +[\w#]+\s*[;:=?!\n])"),
)
JAVASCRIPT = (*_SCRIPT, _hide_ampersands)
TYPESCRIPT = (
    _separate_signatures,
    _hide_modifiers,
    _rename_keyword_parameters,
    _assert_tags,
    *_SCRIPT,
    # Lowering knows such a name for an import by its text.
    renaming(rb"(?<=typeof )%b(?=\s*>)|%b(?=(?:\.\w+)+\s*[<>\[])|(?<=keyof )%b" % ((_IMPORT,) * 3)),
    overwriting(rb"(?<=keyof )readonly\b"),
    renaming(rb"\babstract(?=\??:)"),
    overwriting(rb"(?m)^[ \t]+global( )\{", b":"),  # Inside `declare module`; it becomes a label.
    overwriting(rb"\babstract\s+(override)\b"),
)
TSX = (*TYPESCRIPT, _hide_ampersands)
