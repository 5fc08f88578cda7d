"""Valid Kotlin that the grammar fails on, rewritten to the same length."""

import re

from lodemap_index.lowering.masks import overwriting, renaming

_TEXT = rb'''""".*?"""|"(?:\\.|[^\\"\n])*+"|'(?:\\.|[^\\'\n])*+'|//[^\n]*|/\*.*?\*/'''
_CLOSING = re.compile(_TEXT + rb"|( )(?=\})", re.DOTALL)
_CONSTRUCTOR = re.compile(
    rb"\bclass +\w+(?:<[^\n{]*>)?((?:\s+(?:@[\w.]+(?:\([^()]*\))?|private|internal|protected|public"
    rb"|//[^\n]*|/\*(?:[^*]|\*(?!/))*\*/))*+\s+)constructor\b"
)
_DELEGATE = re.compile(
    rb"((?:\)|\b(?:class|object)\b[^\n(:]*) ?:\s+[\w.<>, ?*()]+?) by (?=[\w.]+(?:\([^()\n]*\))? \{)"
)
_ANNOTATED_CLASS = re.compile(rb"(?m)((?:^[@)][^\n]*\n|^@[^\n]* )class \w+) \{\s")
_COMMENT_OR_BREAK = re.compile(rb"//[^\n]*|/\*.*?\*/|\n", re.DOTALL)

_GUARD = (
    rb"(?m)(?:^|[{;])[ \t]*(?:!?is |!?in )?(?!else\b|return\b)[\w.<>?*\"']+\s+(if)\b(?=[^{}\n]*->)"
)
_DOLLARS = re.compile(rb"""(\${2,})(\"""(?s:.*?)\"""|"(?:\\.|[^\\"\n])*+")""")
_BRACKETED_FUNCTION = re.compile(rb"(@\w+ )\(([\w.]*\([^()]*\) -> [^()\n]*)\)(?!\?)")
_RAW_STRING = re.compile(rb'"""(.*?)"""(?!")', re.DOTALL)
_RAW_SIGN = re.compile(rb'(\$\{[^{}]*\})|["\\]')
CONTEXT = re.compile(rb"context\((?:[^()]|\([^()]*\))*\)")
_MODIFIERS = rb"(?:\s+(?:@[\w.]+(?:\([^()]*\))?|[a-z]+))*?"


def _end_last_members(text: bytes) -> bytes:
    """The grammar wants a line break between a class's last member and its brace."""
    return _CLOSING.sub(lambda token: b"\n" if token[1] else token[0], text)


def _join_constructors(text: bytes) -> bytes:
    """The grammar wants a primary constructor on the line of its class's name."""
    masked = bytearray(text)
    for found in _CONSTRUCTOR.finditer(text):
        start, end = found.span(1)
        masked[start:end] = _COMMENT_OR_BREAK.sub(lambda gap: b" " * len(gap[0]), found[1])
    return bytes(masked)


def prepare(dialect: str, text: bytes) -> bytes:
    """What the grammar misreads, often without an error."""
    # It takes a class's body for a lambda of its delegate, so that is passed off as a supertype.
    text = _DELEGATE.sub(rb"\1 ,  ", text) if b" by " in text else text
    # It takes `annotation class Name` for an infix call.
    text = text.replace(b"annotation class ", b"class            ")
    # After two annotations, it takes `class Name {` for one too, unless it has a constructor.
    text = _ANNOTATED_CLASS.sub(rb"\1(){", text)
    # `dynamic` is a keyword to it, but an ordinary name on most platforms.
    text = re.sub(rb"\bdynamic\b", b"Dynamic", text)
    return _join_constructors(text) if b"constructor" in text else text


def _simplify_raw_strings(text: bytes) -> bytes:
    """The grammar loses their end after a quote or a backslash."""
    return _RAW_STRING.sub(
        lambda found: b'"""%b"""' % _RAW_SIGN.sub(lambda sign: sign[1] or b" ", found[1]), text
    )


def _unbracket_function_types(text: bytes) -> bytes:
    """The grammar wants a `?` after `@Composable (() -> Unit)`."""
    return _BRACKETED_FUNCTION.sub(rb"\1 \2 ", text)


def _single_dollars(text: bytes) -> bytes:
    """After the prefix `$$`, it takes as many signs to interpolate, and fewer are only text."""

    def plain(found: re.Match[bytes]) -> bytes:
        needed = len(found[1])
        return b" " * needed + re.sub(
            rb"\$+",
            lambda run: (b"$" if len(run[0]) >= needed else b"").rjust(len(run[0])),
            found[2],
        )

    return _DOLLARS.sub(plain, text)


MASKS = (
    # A guard in `when` is read as one more condition.
    overwriting(_GUARD, b","),
    overwriting(rb"(?m)(?:^|[{;])[ \t]*(else\s+if)\b(?=[^{}\n]*->)"),
    # Context parameters are read as an annotation, which lowering takes apart.
    overwriting(rb"\b%b(?=%b\s+(?:fun|val|var)\b)" % (CONTEXT.pattern, _MODIFIERS), b"@ontext"),
    overwriting(rb"(?:[:=]|\bsuspend)\s*(%b)(?= *[\w.<>]*\()" % CONTEXT.pattern),
    _single_dollars,
    overwriting(rb"\bval [^\n=]*\n\s*(field)(?=\s*[:=])", b"get()"),
    overwriting(rb"@(all):", b"get"),
    _simplify_raw_strings,
    overwriting(rb"\bsuspend(?= *\{)"),
    overwriting(rb"(,)\s*>"),
    overwriting(rb"@[\w.]+(?= +set\()"),
    # Words that are keywords elsewhere.
    renaming(rb"\b(?:enum|open|data|inner|sealed|value|actual|expect)(?=[,.()])|(?<=\.)suspend\b"),
    renaming(rb"(?<=[ \t])(?:get(?=\([^)]| \{)|set(?=\((?!\w+ ?[):])))"),
    renaming(rb"\b(?:private|public|internal|external|final|open)(?= = |[,.)]|!!|\s*\})"),
    _unbracket_function_types,
    _end_last_members,
)
