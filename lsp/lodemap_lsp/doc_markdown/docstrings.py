"""Read what Python's docstrings add: reST, doctests, and Google's and NumPy's sections."""

import re

from lodemap_lsp.doc_markdown import tags, writing
from lodemap_lsp.doc_markdown.blocks import (
    PARAMETERS,
    Block,
    Entry,
    Reader,
    Rule,
    dedented,
    end_of_indented,
    end_of_run,
    indent,
    is_rule,
    section,
)

_OF_PARAMETERS = re.compile(r"(?i)(keyword |other )?(args|arguments|parameters|params)|kwargs")
_OF_NAMES = re.compile(r"(?i)attributes|methods|raises?|warns|see also")
_OF_RESULTS = re.compile(r"(?i)returns?|yields?|receives")
_OF_PROSE = re.compile(r"(?i)examples?|usage|notes?|warnings?|todo|references|tip")
_CODE = re.compile(r"code|code-block|sourcecode|doctest|testcode|ipython|plot|math|parsed-literal")
_VERSIONS = {
    "versionadded": "Added in",
    "versionchanged": "Changed in",
    "versionremoved": "Removed in",
    "deprecated": "Deprecated since",
}
_UNSHOWN = re.compile(r"image|figure|raw|include|index|currentmodule|highlight|testsetup|auto\w+")
_LOOKS_LIKE_CODE = re.compile(
    r"(?m)^ *(?:[\w.\[\], ]+ = \S|[\w.]+\(.*[(),]$|(?:def|class|with|for|if) .*:$|@\w|\$ "
    r"|import \w|from \S+ import |[{}\[\]]$)|\S {3,}\S"
)


def _doctest(reader: Reader, lines: list[str], at: int) -> Block:
    if not lines[at].lstrip().startswith(">>>"):
        return None
    end = end_of_run(lines, at, str.strip)
    while end + 1 < len(lines) and lines[end + 1].lstrip().startswith(">>>"):
        end = end_of_run(lines, end + 1, str.strip)
    return reader.code([re.sub(r" *# doctest:.*", "", line) for line in lines[at:end]]), end


def _literal(reader: Reader, lines: list[str], at: int) -> Block:
    before = next((line for line in reversed(lines[:at]) if line), "")
    if not before.endswith("::") or indent(lines[at]) <= indent(before) or ".. " in before:
        return None
    end = end_of_indented(lines, at, indent(before))
    return reader.code(lines[at:end]), end


def _directive(reader: Reader, lines: list[str], at: int) -> Block:
    if not (found := re.match(r" *\.\.(?: +(?:([\w:-]+?) ?::)?(.*))?$", lines[at])):
        return None
    end = end_of_indented(lines, at + 1, indent(lines[at]))
    name, argument, body = found[1] or "", (found[2] or "").strip(), lines[at + 1 : end]
    if not name and argument.startswith("["):  # A footnote. Others with no name are comments.
        return reader.hanging(argument, body), end
    if not name or _UNSHOWN.fullmatch(name):
        return "", end
    body = body[end_of_run(body, 0, re.compile(r" *:[\w-]+:( |$)").match) :]
    if name == "math":
        return reader.code([argument, *dedented(body)], "text"), end
    if _CODE.fullmatch(name):
        return reader.code(body, "" if argument in ("pycon", "python3") else argument), end
    if name in _VERSIONS:
        version, _, argument = argument.partition(" ")
        label = writing.emphasis(writing.escaped(f"{_VERSIONS[name]} {version}"), "*")
    elif name in ("admonition", "rubric"):
        label, argument = reader.title(argument), ""
    else:
        label = reader.title("See also" if name == "seealso" else name.capitalize())
    return writing.labelled(label, reader.hanging(argument, body), ": "), end


def _field(reader: Reader, lines: list[str], at: int) -> Block:
    if not (found := re.match(r" *:(\w+)((?:[^:`]|:\w+:`[^`]*`)*):(?: (.*)|$)", lines[at])):
        return None
    end = end_of_indented(lines, at + 1, indent(lines[at]))
    tags.add_field(reader, found[1], found[2].strip(), found[3] or "", lines[at + 1 : end])
    return "", end


def _google_section(reader: Reader, lines: list[str], at: int) -> Block:
    title = lines[at].strip().removesuffix(":")
    kinds = (_OF_PARAMETERS, _OF_NAMES, _OF_RESULTS, _OF_PROSE)
    if not lines[at].endswith(":") or not any(kind.fullmatch(title) for kind in kinds):
        return None
    end = end_of_indented(lines, at + 1, indent(lines[at]))
    if at == 0 and end == 1 and _OF_PARAMETERS.fullmatch(title):
        end = end_of_run(lines, 1, str.strip)  # On a docstring's first line, it has no margin.
    body = dedented(lines[at + 1 : end])
    if _OF_PROSE.fullmatch(title) or end == at + 1:
        is_code = title.lower().startswith(("example", "usage")) and _is_code(body)
        text = reader.code(body) if is_code else reader.blocks(body)
        return writing.labelled(reader.title(title), text, ": "), end
    if _OF_RESULTS.fullmatch(title):
        typed = re.match(r"([\w.]+(?:\[.*\])?(?: \| \S+)*): (.*)", body[0])
        type_, first = typed.groups() if typed else ("", body[0])
        return section(title, [Entry(type=type_, text=reader.hanging(first, body[1:]))]), end
    entries = []
    for head, rest in _entries(body):
        found = re.match(r"([\\*\w.`~:, ]+?) *(?:\((.*?)\))? *(?::| --?)(?: (.*)|$)", head)
        name, type_, first = found.groups("") if found else ("", "", head)
        entries.append(Entry(tags.plain(name), tags.plain(type_), reader.hanging(first, rest)))
    return _listed(reader, title, entries), end


def _numpy_section(reader: Reader, lines: list[str], at: int) -> Block:
    title = lines[at].strip()
    if not any(kind.fullmatch(title) for kind in (_OF_PARAMETERS, _OF_NAMES, _OF_RESULTS)):
        return None
    if not is_rule("".join(lines[at + 1 : at + 2])):
        return None
    end = next((n - 1 for n in range(at + 3, len(lines)) if is_rule(lines[n])), len(lines))
    entries = []
    for head, rest in _entries(lines[at + 2 : end]):
        name, _, type_ = (
            part.strip() for part in re.sub(r"^(\w+):", r"\1 :", head).partition(" :")
        )
        if head.startswith(".. ") or (not rest and not type_ and head.count(" ") > 3):
            entries.append(Entry(text=reader.blocks([head, *rest])))
        elif title.lower() == "see also":
            entries.append(Entry(tags.plain(name), text=reader.hanging(type_, rest)))
        else:
            entries.append(Entry(tags.plain(name), tags.plain(type_), reader.blocks(rest)))
    return _listed(reader, title, entries), end


def _entries(lines: list[str]) -> list[tuple[str, list[str]]]:
    """Each line at the margin, with the lines that are indented below it."""
    found, at = [], 0
    while at < len(lines):
        end = end_of_indented(lines, at + 1, indent(lines[at])) if lines[at] else at + 1
        if lines[at]:
            found.append((lines[at].strip(), lines[at + 1 : end]))
        at = end
    return found


def _listed(reader: Reader, title: str, entries: list[Entry]) -> str:
    if _OF_PARAMETERS.fullmatch(title) or title == "Attributes":
        reader.parameters += entries
    return section(PARAMETERS if title in ("Args", "Arguments") else title, entries)


def _indented(reader: Reader, lines: list[str], at: int) -> Block:
    """To reST this is a quotation, but many write code so."""
    if not indent(lines[at]):
        return None
    end = end_of_indented(lines, at, 0)
    body = dedented(lines[at:end])
    return reader.code(body) if _is_code(body) else reader.blocks(body), end


def _is_code(lines: list[str]) -> bool:
    text = "\n".join(lines)
    has_markup = re.search(r"(?m)^ *(?:>>>|```|\.\. |[-*] |:\w)|::$", text)
    return not has_markup and _LOOKS_LIKE_CODE.search(text) is not None


RULES: tuple[Rule, ...] = (
    _literal,
    _doctest,
    _directive,
    _field,
    _google_section,
    _numpy_section,
    _indented,
)
