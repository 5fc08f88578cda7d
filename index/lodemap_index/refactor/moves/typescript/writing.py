"""Write imports, re-exports and exports, in a file's own manner."""

import re
from collections.abc import Collection, Iterator, Sequence
from typing import NamedTuple

from tree_sitter import Node

from lodemap_base.errors import Refusal, quoted
from lodemap_index.languages.import_syntax.written import bracketed_list, child, usual
from lodemap_index.lowering.walker import parts
from lodemap_index.model.imports import EVERYTHING, ImportedName, ImportStatement
from lodemap_index.refactor import trivia
from lodemap_index.refactor.imports import rewritten
from lodemap_index.refactor.imports.name_lists import with_item, without_items
from lodemap_index.refactor.moves.typescript.script_file import DEFAULT, Export, ScriptFile
from lodemap_index.refactor.splices import Splice, line_end, line_start

_BRACES = re.compile(rb"(?m)^(?:import|export|const|module\.exports =)(?: type| \w+,)? \{( ?)\w")
_STRING = re.compile(rb"""(?:[(\[]|[=:,] )(["'])""")
_ENDED = re.compile(rb"(?m)^\s*(?:import|export|const|let|return)\b.*[^\s{}(\[,>=]$")
_WIDTH = 80


class Name(NamedTuple):
    """As an `ImportedName`, without its place."""

    name: str
    local: str
    is_type: bool = False


def name_of(name: ImportedName) -> Name:
    return Name(name.name, name.local, name.is_type)


class Manner(NamedTuple):
    quote: str
    padding: str
    semicolon: str
    is_commonjs: bool

    def braces(self, items: Sequence[str]) -> str:
        return f"{{{self.padding}{', '.join(items)}{self.padding}}}"

    def quoted(self, specifier: str) -> str:
        return self.quote + specifier.replace(self.quote, f"\\{self.quote}") + self.quote

    def imports(self, names: Sequence[Name], specifier: str) -> list[str]:
        if self.is_commonjs:
            return self._requires(names, specifier)
        found = []
        for is_type in False, True:
            if alike := [name for name in names if name.is_type == is_type]:
                found += self._imports(alike, "import type" if is_type else "import", specifier)
        return found

    def reexports(self, names: Sequence[Name], specifier: str) -> list[str]:
        return [
            f"{keyword} {self.braces(items)} from {self.quoted(specifier)}{self.semicolon}"
            for is_type, keyword in ((False, "export"), (True, "export type"))
            if (items := [_aliased(name, " as ") for name in names if name.is_type == is_type])
        ]

    def _imports(self, names: Sequence[Name], keyword: str, specifier: str) -> list[str]:
        clauses = [name.local for name in names if name.name == DEFAULT]
        clauses += [f"* as {name.local}" for name in names if name.name == EVERYTHING]
        if listed := [n for n in names if n.name not in (DEFAULT, EVERYTHING)]:
            clauses.append(self.braces([_aliased(name, " as ") for name in listed]))
        return [
            f"{keyword} {each} from {self.quoted(specifier)}{self.semicolon}" for each in clauses
        ]

    def _requires(self, names: Sequence[Name], specifier: str) -> list[str]:
        targets = [name.local for name in names if not name.name]
        if listed := [_aliased(name, ": ") for name in names if name.name]:
            targets.append(self.braces(listed))
        return [
            f"const {each} = require({self.quoted(specifier)}){self.semicolon}" for each in targets
        ]


def manner_of(file: ScriptFile) -> Manner:
    quotes = [file.text[each.module_span[0] - 1 :][:1] for each in file.imports]
    ends = [file.text[: each.end].endswith(b";") for each in file.imports]
    has_semicolons = usual(ends or [e.endswith(b";") for e in _ENDED.findall(file.text)], True)
    return Manner(
        usual(quotes or _STRING.findall(file.text), b'"').decode(),
        usual(_BRACES.findall(file.text), b" ").decode(),
        ";" if has_semicolons else "",
        file.format == "CommonJS",
    )


def _aliased(name: Name, joint: str) -> str:
    return name.name if name.name == name.local else f"{name.name}{joint}{name.local}"


def narrowed(
    file: ScriptFile, statement: ImportStatement, names: Sequence[ImportedName], specifier: str
) -> list[str]:
    """A statement of a file, for some of its names and with another specifier."""
    manner = manner_of(file)
    if sum(each.start == statement.start for each in file.imports) > 1:
        plain = manner._replace(is_commonjs=True)
        return plain.imports([name_of(name) for name in names], specifier)
    splice = rewritten(file.overlay, file.path, statement, names)
    text, old = (
        splice.text.decode(),
        manner._replace(quote=chr(file.text[statement.module_span[1]])),
    )
    before, _, after = text.rpartition(old.quote + statement.module + old.quote)
    text = before + old.quoted(specifier) + after
    flat = re.sub(r"\{\s+", "{" + manner.padding, re.sub(r",?\s+\}", manner.padding + "}", text))
    flat = " ".join(flat.split())
    is_short = "\n" in text and len(flat) <= _WIDTH and not re.search("/[/*]", before)
    return [flat if is_short else text]


def renamed_use(file: ScriptFile, start: int, end: int, new: str) -> Splice:
    """A shorthand is spelled out, so that it keeps its key."""
    node, old = file.node_at(start, end), file.text[start:end].decode()
    holder = node.parent
    if node.type.startswith("shorthand_property"):
        new = f"{old}: {new}"
    elif holder and holder.type == "export_specifier" and not holder.child_by_field_name("alias"):
        new = f"{new} as {old}"
    return Splice(start, end, new.encode())


def export_keyword(statement: Node) -> Splice:
    """It goes behind any decorators."""
    first = next(each for each in statement.children if each.type not in ("decorator", "comment"))
    return Splice(first.start_byte, first.start_byte, b"export ")


def without_exports(file: ScriptFile, dropped: Collection[Export]) -> Iterator[Splice]:
    """Take entries out of lists of exports, and the statements that are left with none."""
    for statement in dict.fromkeys(each.statement for each in dropped):
        items = [each.item for each in dropped if each.statement == statement and each.item]
        holder = items[0].parent if items else None
        if holder is not None and len(items) < len(parts(holder)):
            spans = [item.byte_range for item in items]
            yield from without_items(file.text, bracketed_list(holder), spans)
        elif holder is not None and holder.type == "object":
            yield Splice(*holder.byte_range, b"{}")
        else:
            yield _without_statement(file.text, statement)


def _without_statement(text: bytes, statement: Node) -> Splice:
    start, end = statement.byte_range
    first, last = line_start(text, start), line_end(text, end)
    if text[first:start].strip() or text[end:last].strip():
        return Splice(start, end, b"")
    is_before_gap = not text[last + 1 : line_end(text, last + 1)].strip()
    first = trivia.blanks_above(text, first) if is_before_gap else first
    return Splice(first, min(last + 1, len(text)), b"")


def with_exports(file: ScriptFile, names: Sequence[Name], manner: Manner) -> list[Splice]:
    """Add to a list of exports, or start one. A name's `local` is what importers will call it."""
    if not names:
        return []
    if manner.is_commonjs:
        return _with_commonjs_exports(file, names, manner)
    lists = [
        listed
        for statement in file.statements
        if (listed := child(statement, "export_clause")) and not child(statement, "from", "type")
    ]
    values = [_aliased(name, " as ") for name in names if not name.is_type]
    types = [_aliased(name, " as ") for name in names if name.is_type]
    found, lines = [], []
    if values and lists:
        found = _appended(file, lists[-1], values)
    elif values:
        lines.append(f"export {manner.braces(values)}{manner.semicolon}")
    if types:
        lines.append(f"export type {manner.braces(types)}{manner.semicolon}")
    return found + at_the_end(file.text, lines)


def _with_commonjs_exports(file: ScriptFile, names: Sequence[Name], manner: Manner) -> list[Splice]:
    entries = [_aliased(Name(name.local, name.name), ": ") for name in names]
    whole = file.whole_export
    if whole is not None and whole.type == "object":
        if not parts(whole):
            return [Splice(*whole.byte_range, manner.braces(entries).encode())]
        return _appended(file, whole, entries)
    if whole is not None:
        raise Refusal(
            f"{quoted(file.path)} would have to export {names[0].name}, but its `module.exports` is"
            " one value; make that an object of names first, or choose another file"
        )
    if not file.exports:
        return at_the_end(
            file.text, [f"module.exports = {manner.braces(entries)}{manner.semicolon}"]
        )
    holder = file.assignment(file.exports[-1].statement)[0].rpartition(".")[0]
    return at_the_end(
        file.text, [f"{holder}.{n.local} = {n.name}{manner.semicolon}" for n in names]
    )


def _appended(file: ScriptFile, holder: Node, items: Sequence[str]) -> list[Splice]:
    listed = bracketed_list(holder)
    last = listed.items[-1][0] if listed.items else listed.start
    indent = file.text[line_start(file.text, last) : last]
    joint = b", " if indent.strip() else b",\n" + indent
    return with_item(file.text, listed, len(listed.items), joint.join(map(str.encode, items)))


def at_the_end(text: bytes, lines: Sequence[str]) -> list[Splice]:
    end = len(text.rstrip())
    block = ("\n\n" if end else "") + "\n".join(lines) + "\n"
    return [Splice(end, len(text), block.encode())] if lines else []
