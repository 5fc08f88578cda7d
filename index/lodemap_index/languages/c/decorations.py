"""Hide the macros that decorate declarations, going by their capitals and their place."""

import re
from collections.abc import Iterator

ARGUMENTS = rb"\((?:[^(){};]|\((?:[^(){};]|\((?:[^(){};]|\([^(){};]*\))*\))*\))*\)"
_NAME = (
    rb"(?:_*[A-Z][A-Z0-9_]{2,}|__+[a-z]\w*|_[A-Z][a-z_]+_|_N[ou]\w+|_Pragma"
    rb"|[A-Z]+[a-z][A-Za-z]*_[A-Z]{3}[A-Z_]*)\b"
)
_MACRO = re.compile(rb"(?<![\w.@])(%b)([ \t]*%b)?" % (_NAME, ARGUMENTS))
_ENUM = re.compile(
    rb"(?:typedef\s+)?\b(?:NS|CF)_(?:CLOSED_|ERROR_)?(?:ENUM|OPTIONS)\s*\([\w\s]+(?:,\s*|(?=\)))(\w*)\s*\)"
)
_NOISE = re.compile(
    rb"\b(?:(?:public|protected|private)\s+(?=(?:slots|Q_SLOTS)\s*:)(?:\w+\s*:)"
    rb"|(?:signals|Q_SIGNALS)[ \t]*:(?!:)"
    rb"|(?<=[(,] )(?:nonnull|nullable)(?= +\w))"
)
_ALWAYS = re.compile(
    rb"__attribute(?:__)?|__declspec|__extension__|_Pragma|_N(?:onnull|ullable)|_Null_unspecified"
    rb"|__(?:unused|weak|strong|block|kindof|nullable|nonnull|bridge\w*|unsafe_unretained|autoreleasing)"
    rb"|__(?:restrict|inline)(?:__)?|__(?:co|contra)variant"
    rb"|__(?:user|kernel|iomem|percpu|rcu|force|bitwise)"  # Sparse's qualifiers.
    rb"|(?:NS|API)_(?:UNAVAILABLE|AVAILABLE|DEPRECATED|SWIFT|NOESCAPE|FORMAT|RETURNS|REQUIRES)\w*"
)
_NEVER = re.compile(
    rb"__(?:asm|typeof|int\d|try|except|finally|volatile|const|signed)\w*|_Bool|_Atomic"
    rb"|__[a-z]{1,2}(?:8|16|32|64)|__\w+_t"
)
_CONVENTION = re.compile(rb"\s+\w*(?:API|CALL|CALLBACK|DECL|EXPORT|ENTRY)\s+\w+\s*\(")
_SPECIFIERS = (
    rb"static|extern|inline|const|constexpr|virtual|explicit|friend|typedef|volatile|mutable"
)
_TYPES = rb"void|char|short|int|long|float|double|signed|unsigned|bool|auto|struct|class|union|enum"
_CONTROL = rb"if|for|while|switch|return|else|do|case|goto|throw|new|delete|sizeof|using|namespace"
_KEYWORD = re.compile(
    rb"%b|%b|%b|typename|operator|in|and|or|not" % (_SPECIFIERS, _TYPES, _CONTROL)
)
_AT_START = re.compile(
    rb"(?:\A|[(,]|(?<!:):|@(?:end|p[a-z]+|optional|required)\b|@i[mn][^\n]*\n)\s*"
    rb'(?:template\s*<.*>\s*)?(?:(?:(?:%b)\b|" *")\s*)*\Z' % _SPECIFIERS,
    re.DOTALL,
)
_DECLARATION = re.compile(
    rb"\s*(?:const\s+)?(?:~\w+\s*\(|(?!const\b)(?:%b|%b|%b|template|typename)\b"
    rb"|(?!operator|const\b)\w+(?:::\w+)*(?:\s*<|[\s*&]+[A-Za-z_]|\s*\(\s*\*\s*\w+\s*\)\s*\())"
    % (_SPECIFIERS, _TYPES, _CONTROL)
)
_MEMBER_START = re.compile(
    rb"(?:\s+%b(?:%b)?){0,6}(?:\s*(?:\Z|@|(?:public|private|protected)\b)|[ \t\r]*\n\s*[-+] ?\()"
    % (_NAME, ARGUMENTS)
)
_NEXT_LINE = re.compile(rb"[ \t\r]*\n\s*[A-Za-z_}~]|[ \t]+%b" % _NAME)
_FUNCTION = re.compile(rb"\s*\**\s*\w+\s*\(")
_ONE_TYPE = re.compile(rb"\s*\(\s*[A-Za-z_][\w\s*:]*\)")
_AFTER_TAG = re.compile(rb"\b(?:class|struct|union|enum|namespace\s+\w+)\s+\Z")
_TAG_HEAD = re.compile(
    rb"(?:\s+%b(?:%b)?){0,6}\s+(?!final\b)[\w:]+\s*(?:<[^;{}]*>\s*)?(?:final\s*)?(?:\{|:(?!:))"
    % (_NAME, ARGUMENTS)
)
_WORD = re.compile(rb"\s+([A-Za-z_]\w*)")
_ENDING = re.compile(
    rb"(?:\s*%b(?:\s*%b)?){0,6}\s*(?:[;{=,)]|:(?!:)|const\b|override\b|noexcept\b)"
    % (_NAME, ARGUMENTS)
)
_SIGNATURE = re.compile(
    rb"\s*(?!(?:%b)\b)[\w~](?:[^=()?]|operator\s*[^\w\s(]+|%b)*(?<=\))(?:\s*(?:const|noexcept|override|final))*\s*"
    % (_CONTROL, ARGUMENTS)
)
_DECLARED = re.compile(rb"(?:(\w+)[\s*&]+|>[\s*&]*)(\w+)(?:\[[^][]*\])*\s+\Z")
_METHOD = re.compile(rb"(?:\A|\n|@end)\s*[-+]\s*\(.*\)\s*\w+\s+\Z", re.DOTALL)
_LABEL = re.compile(rb"\s*(?:(?:public|private|protected)\s*:|@end)")
_LAST = re.compile(rb"(\w+|\*)\s*\Z")
_QUALIFIER = re.compile(rb"%b|struct|class|union|enum|typename|%b" % (_SPECIFIERS, _CONTROL))
_OPERAND = re.compile(rb"[ \t]*[-+|&<>.\]?/%]")
_THIRD_WORD = re.compile(
    rb"(?m)^(?:(?:static|extern|inline) +)*([a-z]\w*) +(?:const +)?"
    rb"(?!const|operator|volatile|inline|static)\w+[ *]+\w+\("
)
"""One word too many before a function's name, which must be a macro whatever its case."""
_BEFORE_TYPE = re.compile(
    rb"(?m)^(?:(?:static|extern|inline) +)*+(?!(?:co|templ|export|register|thread_local))"
    rb"([a-z]\w*+)\s+(?=(?:(?:%b)\s+)*(?:%b)\s)" % (_SPECIFIERS, _TYPES)
)
"""So must a word before a type's keyword."""
_PROTOTYPE = re.compile(rb"__+[a-z]\w*\s*\(\s*(?:void\s*\)|\w+ +\**[a-z_])")
_LAYOUT = re.compile(rb"(?i)pack|align")
_UNNAMED_PACKED = re.compile(rb"__\w*packed\s*\{")
_OUTER_RECORD = re.compile(rb"(?m)^(?:struct|union|enum)\s+\w+\s*\Z")
_POINTER = re.compile(rb"\s+\*+\s*[A-Za-z_]")
_REACH = 400


def hide(code: bytearray) -> list[tuple[int, int]]:
    """Blank them in a text that has no comments or directives, and return where they were."""
    hidden = []
    for match in list(_ENUM.finditer(code)) if b"_ENUM" in code or b"_OPTIONS" in code else ():
        code[match.start() : match.start(1)] = b"enum".ljust(match.start(1) - match.start())
        code[match.end() - 1] = ord(" ")
    for match in list(_NOISE.finditer(code)):
        blank(code, *match.span())
    # The sure ones first, or the type before one would be taken for a macro too.
    for match in sorted(_macros(bytes(code)), key=lambda each: not _ALWAYS.fullmatch(each[1])):
        if _ALWAYS.fullmatch(match[1]):
            is_bare = match[1].endswith((b"able", b"null")) and b"((" not in match[0]
            spans = [match.span(1) if is_bare else match.span()]
        else:
            spans = _decoration(code, match)
        for span in spans:
            blank(code, *span)
        hidden += spans
    for match in list(_THIRD_WORD.finditer(code)):
        if not _KEYWORD.fullmatch(match[1]) and not match[1].startswith((b"co", b"templ")):
            blank(code, *match.span(1))
            hidden.append(match.span(1))
    for match in list(_BEFORE_TYPE.finditer(code)):
        if not is_keyword(match[1]):
            blank(code, *match.span(1))
            hidden.append(match.span(1))
    return hidden


def _macros(code: bytes) -> Iterator[re.Match[bytes]]:
    at = 0
    while match := _MACRO.search(code, at):
        is_function = bool(match[2] and _PROTOTYPE.match(match[0]))
        at = match.end(1) if is_function else match.end()
        if not is_function and not _NEVER.fullmatch(match[1]):
            yield match


def is_keyword(word: bytes) -> bool:
    return bool(_KEYWORD.fullmatch(word))


def blank(code: bytearray, start: int, end: int) -> None:
    code[start:end] = re.sub(rb"[^\n]", b" ", code[start:end])


def _decoration(code: bytearray, match: re.Match[bytes]) -> list[tuple[int, int]]:
    start, end = match.span()
    if _OPERAND.match(code, end):
        return []
    reach = max(0, start - _REACH)
    opening = max(code.rfind(mark, reach, start) for mark in b";{}")
    before = bytes(code[max(opening + 1, reach) : start])
    last = before.rstrip()[-1:]
    if last and last in b"=|+-<!?[~/%":
        return []
    if code[opening : opening + 1] == b"}" and _ends_record(code, opening, match):
        return [(start, end)]
    if last == b'"' and b"extern" not in before:  # A piece of a string.
        is_hidden = True
    elif _AFTER_TAG.search(before):
        is_attribute = _UNNAMED_PACKED.match(code, start)
        is_hidden = b"namespace" in before or bool(is_attribute or _TAG_HEAD.match(code, end))
    elif _AT_START.search(before):
        if (
            match[2]
            and _ONE_TYPE.fullmatch(match[2])
            and _FUNCTION.match(code, end)
            and not _is_macro_next(code, end)
        ):
            return [(start, code.index(b"(", start) + 1), (end - 1, end)]  # As in `API(int) f()`.
        is_listed = last in (b",", b"(") or (not last and code[opening : opening + 1] == b"{")
        is_hidden = _leads(code, match, is_listed)
    else:
        is_hidden = _is_inside(code, start, end, before)
    return [(start, end)] if is_hidden else []


def _ends_record(code: bytearray, closing: int, match: re.Match[bytes]) -> bool:
    """Whether a macro after a brace, as in `} __packed;`, is an attribute and no name."""
    is_reserved, is_layout = match[1].startswith(b"__"), _LAYOUT.search(match[1])
    between = code[closing + 1 : match.start()]
    if b"\n" in between or not (is_reserved or is_layout):
        return False
    if name := bytes(between.partition(b"[")[0].strip()):
        is_name = name.isascii() and name.decode().isidentifier() and not is_keyword(name)
        return is_name and is_reserved and between.count(b"[") == between.count(b"]")
    if match[2] or _WORD.match(code, match.end()) or _POINTER.match(code, match.end()):
        return bool(is_layout or match[2] or not _is_macro_next(code, match.end()))
    opening = _opening_of(code, closing)
    head = code[max(0, opening - _REACH) : opening]
    if is_layout and is_reserved:
        return b"typedef" not in head.rpartition(b";")[2]
    return bool(_OUTER_RECORD.search(head))


def _opening_of(code: bytearray, closing: int) -> int:
    opening = inner = closing
    while (opening := code.rfind(b"{", 0, opening)) >= 0:
        if (inner := code.rfind(b"}", 0, inner)) < opening:
            break
    return max(0, opening)


def _is_macro_next(code: bytearray, end: int) -> bool:
    word = _WORD.match(code, end)
    return bool(word and (_MACRO.fullmatch(word[1]) or _KEYWORD.fullmatch(word[1])))


def _leads(code: bytearray, match: re.Match[bytes], is_listed: bool) -> bool:
    """Whether a macro at the start of a statement, or of an item in a list, is no part of it."""
    end = match.end()
    if _CONVENTION.match(code, end) and not match[2]:
        return False
    if _DECLARATION.match(code, end) or _MEMBER_START.match(code, end):
        return True
    if code[end : end + _REACH].lstrip().startswith(b"}"):
        return not is_listed
    return bool(match[2] and _NEXT_LINE.match(code, end))


def _is_inside(code: bytearray, start: int, end: int, before: bytes) -> bool:
    """Whether a macro stands between a type and its name, or after a declarator."""
    if _ENDING.match(code, end):
        if _METHOD.search(before):
            return code[end : end + 1] != b":"
        label = _LABEL.match(before)
        if _SIGNATURE.fullmatch(before, label.end() if label else 0):
            return True
        declared = _DECLARED.search(before[-100:])
        if declared and not _KEYWORD.fullmatch(declared[2]):
            return not _QUALIFIER.fullmatch(declared[1] or b"")
        if not _FUNCTION.match(code, end):
            return False
    last, word = _LAST.search(before[-100:]), _WORD.match(code, end)
    if last and last[1] != b"*" and code.startswith(b"__", start) and _POINTER.match(code, end):
        return not _QUALIFIER.fullmatch(last[1])
    if not last or not word or word[1] in (b"const", b"in", b"and", b"or"):
        return False
    return not _QUALIFIER.fullmatch(last[1]) and not _KEYWORD.fullmatch(word[1])
