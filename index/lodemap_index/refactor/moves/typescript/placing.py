"""Which lines of the source move with a declaration, and where in the destination they go."""

import re

from tree_sitter import Node

from lodemap_base.errors import Refusal, quoted
from lodemap_index.refactor import trivia
from lodemap_index.refactor.moves.cuts import Cut
from lodemap_index.refactor.moves.typescript import bringing
from lodemap_index.refactor.moves.typescript.links import reached
from lodemap_index.refactor.moves.typescript.load_order import runs_at_load
from lodemap_index.refactor.moves.typescript.move import Move
from lodemap_index.refactor.moves.typescript.script_file import DEFAULT, ScriptFile, is_whole
from lodemap_index.refactor.splices import line_end, line_start

PRAGMA = re.compile(rb"@(?:ts-nocheck|ts-check|flow|jsx\w*)\b")
_TRAILING = re.compile(rb"[ \t;]*(?://.*|/\*.*\*/[ \t]*)?")


def cuts_of(source: ScriptFile, name: str, with_default: bool) -> list[Cut]:
    """Its overloads, what merges with it, and assignments such as `Button.displayName = ...`."""
    own = {each.statement for each in source.declarations[name]}
    own |= {e for e in source.statements if source.assignment(e)[0].startswith(f"{name}.")}
    if with_default:
        own |= {e.statement for e in source.exports if e[:2] == (name, DEFAULT) and not e.item}
    text, cuts = source.text, list[Cut]()
    for statement in sorted(own, key=lambda each: each.start_byte):
        first, last = statement.byte_range
        start, end = _top(source, statement), line_end(text, last - 1)
        lead = text[line_start(text, first) : first].strip(b" \t;")
        if (lead and not lead.endswith(b"*/")) or not _TRAILING.fullmatch(text[last:end]):
            raise Refusal(
                f"{quoted(name)} shares its line with other code; give it lines of its own"
            )
        if cuts and not text[cuts[-1].end : start].strip():
            start = cuts.pop().start
        cuts.append(Cut(source.path, start, end))
    return cuts


def _top(file: ScriptFile, statement: Node) -> int:
    """The start of its first line, or of its comments'."""
    start = trivia.comments_above(file.text, statement.start_byte)
    is_first = statement == file.statements[0]
    if is_first and PRAGMA.search(file.text, start, statement.start_byte):
        start = statement.start_byte
    return line_start(file.text, start)


def landing(move: Move) -> int | None:
    """The start of the statement that it has to come before; None for the end of the file."""
    there = move.destination
    is_hoisted = {e.statement for e in move.declarations if e.is_hoisted} == {*move.statements}
    first_use, last_need = None if is_hoisted else _first_early_use(move), _last_need(move)
    if first_use is not None and first_use.start_byte < last_need:
        raise move.refusal(
            "that file uses it while loading, above a declaration that it needs; reorder them first"
        )
    before = first_use or _closing_exports(move)
    return _top(there, before) if before and before.start_byte >= last_need else None


def _closing_exports(move: Move) -> Node | None:
    """The destination's `module.exports = ...`, or a list of exports that ends it and stays."""
    there = move.destination
    if (whole := there.whole_export) is not None:
        return next(each for each in there.statements if each.end_byte >= whole.end_byte)
    lists = {e.statement for e in there.exports if e.item and e.local in there.declarations}
    return next((each for each in there.statements[-1:] if each in lists), None)


def _first_early_use(move: Move) -> Node | None:
    """The destination's first statement that may run the symbol, or a function that leads to it."""
    there = move.destination
    imported = [
        local
        for local, (statement, name) in there.imported.items()
        if move.is_dropped(there.path, statement, name)
        or (is_whole(name) and move.target(there, statement) == move.source.path)
    ]

    def holders(name: str) -> list[str]:
        starts = [use.start for use in there.uses.get(name, ()) if not there.is_type_use(use)]
        return [
            holder
            for holder, declarations in there.declarations.items()
            for each in declarations
            if any(each.statement.start_byte <= at < each.statement.end_byte for at in starts)
        ]

    listed = {each.statement for each in there.exports if each.local in imported}
    uses = [use for name in reached(imported, holders) for use in there.uses.get(name, ())]
    starts = [use.start for use in uses if runs_at_load(there, use)]
    return next(
        (
            each
            for each in there.statements
            if each not in listed and any(each.start_byte <= at < each.end_byte for at in starts)
        ),
        None,
    )


def _last_need(move: Move) -> int:
    """The end of the destination's last declaration that the symbol needs while it is loaded."""
    source, there = move.source, move.destination
    names = [
        bringing.declared_there(move, move.target(source, statement), name.name)
        for local, (statement, name) in source.imported.items()
        if any(
            move.is_cut(use.start) and runs_at_load(source, use)
            for use in source.uses.get(local, ())
        )
    ]
    declarations = [each for name in names for each in there.declarations.get(name, ())]
    return max((each.statement.end_byte for each in declarations if not each.is_hoisted), default=0)
