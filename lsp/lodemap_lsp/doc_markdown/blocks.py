"""Read a doc's lines into paragraphs, lists, headings, code and tables.

A *rule* looks at one line. If a block of its kind starts there, it returns the block's Markdown and
the number of the line after it. What no rule takes is a paragraph.
"""

import re
import textwrap
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from lodemap_lsp.doc_markdown import writing
from lodemap_lsp.doc_markdown.inline import Inline
from lodemap_lsp.doc_markdown.styles import Style

Block = tuple[str, int] | None
Rule = Callable[["Reader", list[str], int], Block]

PARAMETERS = "Parameters"
_DEEPEST = 8
_ADDRESS = re.compile(r"(?m)^ *(?:\[([^\]\n]+)\]|\.\. _`?([^:`\n]+)`?):\s+(\S+) *$")
_FENCE = re.compile(r" *(```+|~~~+)([^`]*)$")
_ITEM = re.compile(r"( *)([-*+•]|\d{1,3}[.)]|#\.) +(?=\S)")
_OWN_LINE = re.compile(r"[\w*]+ +--? |[A-Z]\w+: |\w+\(.*\) -> ")
_RUSTDOC_ATTRIBUTE = re.compile(r"rust|ignore|no_run|should_panic|compile_fail|edition|E\d")
_MARKED_ITEM = re.compile(r"- |\d+\. ")


@dataclass
class Entry:
    """One thing in a section: a parameter, a result or an exception."""

    name: str = ""
    type: str = ""
    text: str = ""
    """Markdown."""

    def written(self) -> str:
        name, type_ = writing.code(self.name), writing.code(self.type)
        return writing.labelled(f"{name} ({type_})" if name and type_ else name or type_, self.text)


class Reader:
    def __init__(self, style: Style, rules: Sequence[Rule]) -> None:
        self.style = style
        self.addresses: dict[str, str] = {}
        self.inline = Inline(style, self.addresses)
        self.sections: dict[str, list[Entry]] = {}
        """What tags and fields say. They are gathered by title, and shown after the rest."""
        self.parameters: list[Entry] = []
        self._rules = (_fence, *rules, _heading, _table, _item, _quotation, _indented)
        self._depth = 0

    def document(self, text: str) -> str:
        for found in _ADDRESS.finditer(text):
            self.addresses[(found[1] or found[2]).lower()] = found[3]
        body = self.blocks(text.split("\n"))
        sections = [section(title, entries) for title, entries in self.sections.items()]
        return "\n\n".join(filter(None, [body, *sections]))

    def add(self, title: str, entry: Entry) -> None:
        self.sections.setdefault(title, []).append(entry)
        if title == PARAMETERS:
            self.parameters.append(entry)

    def description(self, parameter: str) -> str:
        def bare(name: str) -> str:
            return name.strip(" *\\$&.@")

        for entry in self.parameters:
            if bare(parameter) in map(bare, entry.name.split(",")) and entry.text:
                return entry.text
        return ""

    def blocks(self, lines: list[str]) -> str:
        lines = dedented(lines)
        if self._depth > _DEEPEST:
            return self.code(lines, "text")
        self._depth += 1
        whole, previous, at = "", "", 0
        while at < len(lines):
            if not lines[at].strip() or _ADDRESS.match(lines[at]):
                at += 1
                continue
            taken = next(filter(None, (rule(self, lines, at) for rule in self._rules)), None)
            block, at = taken or self._paragraph(lines, at)
            if block:
                is_next_item = _MARKED_ITEM.match(previous) and _MARKED_ITEM.match(block)
                whole += ("\n" if is_next_item and previous[0] == block[0] else "\n\n") + block
                previous = block
        self._depth -= 1
        return whole.lstrip("\n")

    def hanging(self, first: str, rest: list[str]) -> str:
        """Blocks that start on the line of their label, and go on at any indentation."""
        return self.blocks([first.strip(), *dedented(rest)] if first.strip() else rest)

    def code(self, lines: list[str], language: str = "") -> str:
        language = language or self.style.language
        if self.style.hidden_lines and language == self.style.language:
            shown = (line for line in lines if not re.match(r" *#( |$)", line))
            lines = [re.sub(r"^( *)##", r"\1#", line) for line in shown]
        source = "\n".join(dedented(lines)).strip("\n")
        return writing.fenced(source, language) if source else ""

    def title(self, words: str) -> str:
        """In bold, since a heading is larger than all else in a hover."""
        return writing.paragraph(writing.emphasis(self.inline(words.strip()), "**"))

    def _paragraph(self, lines: list[str], at: int) -> tuple[str, int]:
        end = at + 1
        while end < len(lines) and lines[end].strip() and not self._interrupts(lines, end):
            end += 1
        text = lines[at].strip()
        for before, line in zip(lines[at:end], lines[at + 1 : end], strict=False):
            is_own = _OWN_LINE.match(line.strip()) and (
                _OWN_LINE.match(before.strip()) or before.endswith((".", ":"))
            )
            text += ("\n" if is_own else " ") + line.strip()
        if self.style.rest and text.endswith("::"):
            text = text[:-2].rstrip() if text[-3:-2] in ("", " ") else text[:-1]
        return writing.paragraph(self.inline(text)), end

    def _interrupts(self, lines: list[str], at: int) -> bool:
        line, before = lines[at], lines[at - 1]
        if indent(line) > indent(before) and (
            self.style.indented_code == 1 or (before.endswith(":") and self.style.indented_code)
        ):
            return True
        if item := _ITEM.match(line):
            return not item[2][0].isdigit() or item[2][:-1] == "1"
        if self.style.rest and re.match(r" *(>>> |\.\. |:\w[^:`]*:( |$)|[A-Z][\w ]{2,18}:$)", line):
            return True
        return bool(_FENCE.match(line) or _ADDRESS.match(line) or self.is_tag(line)) or (
            self.style.markdown and line.startswith(("# ", "## ", "> ", "|"))
        )

    def is_tag(self, line: str) -> bool:
        found = re.match(r" *([@\\])(?!(?:[abcep]|em|ref) )[A-Za-z{}][\w-]*(?:[\s:\[{]|$)", line)
        return found is not None and found[1] in self.style.tags


def section(title: str, entries: list[Entry]) -> str:
    heading = f"**{writing.escaped(title)}**"
    written = [text for entry in entries if (text := entry.written())]
    if len(written) > 1 or (written and title == PARAMETERS):
        return f"{heading}\n\n" + "\n".join(writing.item("-", text) for text in written)
    return writing.labelled(heading, "".join(written), ": ")


def indent(line: str) -> int:
    return len(line) - len(line.lstrip(" "))


def dedented(lines: list[str]) -> list[str]:
    return textwrap.dedent("\n".join(line.rstrip() for line in lines)).split("\n")


def end_of_indented(lines: list[str], start: int, beyond: int) -> int:
    """Where the lines from `start` on that are indented by more than `beyond` end."""
    end = start
    for at in range(start, len(lines)):
        if lines[at].strip():
            if indent(lines[at]) <= beyond:
                break
            end = at + 1
    return end


def end_of_run(lines: list[str], start: int, belongs: Callable[[str], object]) -> int:
    return next((at for at in range(start, len(lines)) if not belongs(lines[at])), len(lines))


def _fence(reader: Reader, lines: list[str], at: int) -> Block:
    opening = _FENCE.match(lines[at])
    if not opening or (reader.style.rest and opening[1][0] == "~"):
        return None
    closing = re.compile(rf" *{opening[1]}+$")
    end = end_of_run(lines, at + 1, lambda line: not closing.match(line))
    language = re.split(r"[\s,]", opening[2].strip(" {}."))[0]
    if reader.style.hidden_lines and _RUSTDOC_ATTRIBUTE.match(language):
        language = ""
    return reader.code(lines[at + 1 : end], language), end + 1


def _heading(reader: Reader, lines: list[str], at: int) -> Block:
    if found := re.match(r"#{1,6} +(.*?)[ #]*$", lines[at]):
        return reader.title(found[1]), at + 1
    if is_rule(lines[at]):
        return "", at + 1
    if at + 1 < len(lines) and is_rule(lines[at + 1]):
        return reader.title(lines[at]), at + 2
    return None


def is_rule(line: str) -> bool:
    return re.fullmatch(r"([-=~^*_])\1{2,}", line) is not None


def _table(reader: Reader, lines: list[str], at: int) -> Block:
    if re.match(r" *(\+[-=+]{3,}\+|=+( +=+)+)$", lines[at]):
        end = end_of_run(lines, at, str.strip)
        return reader.code(lines[at:end], "text"), end
    if "|" not in lines[at] or not re.fullmatch(r"[ :|]*-[ :|-]*", "".join(lines[at + 1 : at + 2])):
        return None
    end = end_of_run(lines, at, lambda line: "|" in line)
    rows = [
        [reader.inline(cell.strip()) for cell in line.strip().strip("|").split("|")]
        for line in (lines[at], *lines[at + 2 : end])
    ]
    # Editors differ on where a cell with a bar in its code ends.
    if any(re.search(r"[|\n]", cell) for row in rows for cell in row):
        return reader.code(lines[at:end], "text"), end
    width = max(map(len, rows))
    rows.insert(1, ["---"] * width)
    return "\n".join(f"| {' | '.join(row + [''] * (width - len(row)))} |" for row in rows), end


def _item(reader: Reader, lines: list[str], at: int) -> Block:
    if not (found := _ITEM.match(lines[at])):
        return None
    end = end_of_indented(lines, at + 1, len(found[1]))
    if end == at + 1:  # Its text may go on with no indentation.
        end = end_of_run(
            lines,
            end,
            lambda line: re.match(r" *[a-z(`]", line) and not _FENCE.match(line),
        )
    first = lines[at][found.end() :]
    # Rust and Swift have no tag for a parameter, but a list by custom.
    if named := re.match(r"(?:`(\w+)` *[-:\u2013—]|Parameter (\w+):|([a-z]\w*):) +(.*)", first):
        described = reader.inline(" ".join([named[4], *map(str.strip, lines[at + 1 : end])]))
        name = named[1] or named[2] or named[3]
        reader.parameters.append(Entry(name, text=writing.paragraph(described)))
    marker = "1." if found[2] == "#." else re.sub(r"[*+•]", "-", found[2]).replace(")", ".")
    body = reader.hanging(first, lines[at + 1 : end])
    return writing.item(marker, body) if body else "", end


def _quotation(reader: Reader, lines: list[str], at: int) -> Block:
    if not reader.style.markdown or not lines[at].startswith(">"):
        return None
    end = end_of_run(lines, at, lambda line: line.startswith(">"))
    return writing.quotation(reader.blocks([line[1:] for line in lines[at:end]])), end


def _indented(reader: Reader, lines: list[str], at: int) -> Block:
    least = reader.style.indented_code
    if not least or indent(lines[at]) < least:
        return None
    end = end_of_indented(lines, at, least - 1)
    return reader.code(lines[at:end]), end
