"""Read the `@param` of JSDoc, Javadoc, KDoc, PHPDoc, YARD and Doxygen, and reST's `:param:`."""

import re

from lodemap_lsp.doc_markdown import writing
from lodemap_lsp.doc_markdown.blocks import PARAMETERS, Block, Entry, Reader, Rule, dedented
from lodemap_lsp.doc_markdown.inline import BRACED

_RETURNS, _TYPE_PARAMETERS, _SEE = "Returns", "Type parameters", "See also"
_NAMED = {
    **dict.fromkeys(("param", "parameter", "arg", "argument", "key", "keyword"), PARAMETERS),
    **dict.fromkeys(("template", "typeparam", "tparam"), _TYPE_PARAMETERS),
    **dict.fromkeys(("throws", "throw", "exception"), "Throws"),
    **dict.fromkeys(("raises", "raise", "except"), "Raises"),
    **dict.fromkeys(("property", "prop", "field", "ivar", "cvar"), "Properties"),
    "retval": _RETURNS,
}
_TITLES = {
    **dict.fromkeys(("return", "returns", "result", "rtype"), _RETURNS),
    **dict.fromkeys(("see", "sa", "seealso", "link"), _SEE),
    **dict.fromkeys(("var", "type"), "Type"),
    "defaultvalue": "Default",
    "apinote": "API note",
    "implnote": "Implementation note",
    "implspec": "Implementation requirements",
}
_PROSE = frozenset(
    ["brief", "short", "details", "description", "desc", "summary", "remarks", "remark", "par"]
)
_UNSHOWN = re.compile(r"inheritdoc|override|meta|(in|def|addto)group|[{}]|(psalm|phpstan)-.*")
_LDOC_TYPES = ("string", "number", "int", "bool", "func", "tab", "array", "thread")
"""Tags that stand for a parameter of that type."""
_PHP_TYPE = r"((?:[^\s<({$]|<[^$]*>|\([^$]*\)|\{[^$]*\})+)"


def _tag(reader: Reader, lines: list[str], at: int) -> Block:
    if not reader.is_tag(lines[at]):
        return None
    end, in_fence = at + 1, False
    while end < len(lines) and (in_fence or not reader.is_tag(lines[end])):
        in_fence ^= lines[end].lstrip().startswith("```")
        if not lines[end] and not in_fence and ("\\" in reader.style.tags or reader.style.rest):
            break  # There, a tag takes one paragraph.
        end += 1
    written = re.split(r"[\s:\[]|(?<=\w)\{", lines[at].strip()[1:])[0]
    tag, rest = written.lower(), lines[at + 1 : end]
    first = re.sub(r"^\[[inout, ]+\]", "", lines[at].strip()[1 + len(written) :]).strip()
    if reader.style.rest:  # Epytext.
        argument, _, first = first.partition(":")
        add_field(reader, tag, argument.strip(), first, rest)
    elif tag in _PROSE:
        return reader.hanging(first, rest), end
    elif tag in ("example", "usage"):
        return _example(reader, first, rest), end
    elif tag == "deprecated":
        return writing.labelled("**Deprecated**", reader.hanging(first, rest), ": "), end
    elif not _UNSHOWN.fullmatch(tag):
        _add_tag(reader, written, first, rest)
    return "", end


def _example(reader: Reader, first: str, rest: list[str]) -> str:
    if any(line.lstrip().startswith("```") for line in (first, *rest)):
        return writing.labelled("**Example**", reader.hanging(first, rest), ": ")
    if any(rest) and (first.startswith("<caption>") or not re.search(r"[(=;]", first)):
        caption = reader.blocks([re.sub(r"</?caption>", "", first)])
        label = writing.labelled("**Example**", caption, ": ")
        return writing.labelled(label, reader.code(rest))
    return writing.labelled("**Example**", reader.code([first, *dedented(rest)]))


def _add_tag(reader: Reader, written: str, first: str, rest: list[str]) -> None:
    tag, entry = written.lower(), Entry()
    if reader.style.language == "lua" and tag in _LDOC_TYPES:
        tag, entry.type, first = "param", tag, re.sub(r"^\[opt[^\]]*\] *", "", first)
    title = _NAMED.get(tag) or _TITLES.get(tag) or written[0].upper() + written[1:]
    text = "\n".join([first, *dedented(rest)]).strip()
    if not entry.type and (tag in _NAMED or title in (_RETURNS, "Type")):
        entry.type, text = _type_of(reader.style.language, text)
    is_named = tag in _NAMED and not (title in ("Throws", "Raises") and entry.type)
    if title == "Throws" and reader.style.language in ("typescript", "tsx", "javascript"):
        is_named = is_named and re.match(r"\w*(Error|Exception)\b", text) is not None
    if is_named and (found := re.match(r"\[([\w.$]+)(?:=(\S*))?\]|(?!\{@)[^\s:]+(::\w+)*", text)):
        entry.name, text = found[1] or found[0], text[found.end() :].lstrip(": ")
        if found[2]:
            text += f" (default: `{found[2]}`)"
        if reader.style.language in ("ruby", "lua") and not entry.type:
            entry.type, text = _type_of("ruby", text)
    if entry.name.startswith("<"):
        title, entry.name = _TYPE_PARAMETERS, entry.name.strip("<>")
    if title == _SEE and re.match(r"[\w.]*#\w|[\w.$]+(\(.*\))?$", text):
        entry.text = writing.paragraph(reader.inline.target(" ".join(text.split())))
    else:
        head, *tail = re.sub(r"^\s*[-\u2013—] ", "", text).split("\n")
        entry.text = reader.hanging(head, tail)
    reader.add(title, entry)


def _type_of(language: str, text: str) -> tuple[str, str]:
    """The type that starts a tag's text, and the rest."""
    pattern = {"php": _PHP_TYPE, "ruby": r"\[([^\]]*)\]"}.get(language, rf"\{{(?!@)({BRACED})\}}")
    found = re.match(pattern, text)
    return (found[1], text[found.end() :].lstrip()) if found else ("", text)


def add_field(reader: Reader, field: str, argument: str, first: str, rest: list[str]) -> None:
    """Such as `:param int count: how many`, whose argument is `int count`."""
    field = field.lower()
    title = _NAMED.get("ivar" if field == "var" else field) or _TITLES.get(field)
    type_, _, name = plain(argument).rpartition(" ")
    if field in ("type", "vartype", "rtype"):
        title = {"type": PARAMETERS if name else "Type", "rtype": _RETURNS}.get(field, "Properties")
        entry = Entry(name, plain(" ".join([first, *rest])))
    elif _UNSHOWN.fullmatch(field):
        return
    elif title in ("Raises", "Throws"):
        entry = Entry(plain(argument), text=reader.hanging(first, rest))
    elif title:
        entry = Entry(name, type_, reader.hanging(first, rest))
    else:
        title = f"{field.capitalize()} {argument}".strip()
        entry = Entry(text=reader.hanging(first, rest))
    for other in reader.sections.get(title, ()):
        if other.name == entry.name and not (other.text and entry.text):
            other.type, other.text = other.type or entry.type, other.text or entry.text
            return
    reader.add(title, entry)


def plain(name: str) -> str:
    """A name or a type, without the reST that it may be written in."""
    return re.sub(r"(?::\w+)+:(?=`)|[`~\\]", "", name).strip()


RULES: tuple[Rule, ...] = (_tag,)
