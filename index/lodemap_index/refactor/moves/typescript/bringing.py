"""Give the moved code, in the destination, every name that it had in the source."""

import re
from collections import defaultdict
from collections.abc import Collection, Sequence

from lodemap_index.languages.typescript.specifiers import is_path
from lodemap_index.model.exprs import NONE
from lodemap_index.model.facts import Role
from lodemap_index.refactor.moves.needs import NameUse, needs_of
from lodemap_index.refactor.moves.typescript import exporting, writing
from lodemap_index.refactor.moves.typescript.files import moved_place
from lodemap_index.refactor.moves.typescript.literals import Kind, Literal, is_real, literals_in
from lodemap_index.refactor.moves.typescript.move import Move
from lodemap_index.refactor.moves.typescript.script_file import (
    Import,
    ScriptFile,
    has_jsx,
    is_whole,
)
from lodemap_index.refactor.moves.typescript.spelling import Model, spelled
from lodemap_index.refactor.moves.typescript.writing import Name
from lodemap_index.refactor.splices import Splice

_PRAGMA = re.compile(rb"@jsx(?:Frag)?\s+([\w$]+)")


def bring_what_it_needs(move: Move) -> None:
    source, needs = move.source, needs_of(move.query, move.cuts)
    for name in needs.unbound:
        if _binds(move, name) and name != move.name:
            raise move.refusal(f"it uses the global {name}, which is hidden there; rename that")
    used = {**needs.imported, **needs.siblings}
    used.pop(move.name, None)
    imports = {name: uses for name, uses in used.items() if name in source.imported}
    orphaned = set(needs.orphaned)
    for name in _jsx_factories(move):
        if any(map(has_jsx, move.statements)):
            imports.setdefault(name, [])
            if all(move.is_cut(use.start) for use in source.uses.get(name, ())):
                orphaned.add(name)
        if any(has_jsx(each) for each in source.statements if each not in move.statements):
            orphaned.discard(name)
    _bring_imports(move, imports)
    _bring_siblings(move, {name: uses for name, uses in used.items() if name not in imports})
    for name in orphaned & imports.keys():
        move.drop(source, *source.imported[name])
    _mend_literals(move)


def check_is_free(move: Move, name: str) -> None:
    """For a name that the destination is to bind."""
    if _binds(move, name):
        whose = "has that name" if name == move.name else f"has another {name} than the one it uses"
        raise move.refusal(f"that file already {whose}; rename one of them first")
    if move.destination.uses.get(name) and name not in move.destination.imported:
        raise move.refusal(f"its {name} would hide the global one there; rename it first")


def rename_uses(move: Move, file: ScriptFile, uses: Sequence[NameUse], new: str) -> None:
    for use in uses:
        if is_hidden(file, use, new):
            line = move.query.source(file.path).line_of(use.start)
            raise move.refusal(f"a local {new} would hide it at {file.path}:{line}; rename that")
        move.splices[file.path].append(writing.renamed_use(file, use.start, use.end, new))


def is_hidden(file: ScriptFile, use: NameUse, name: str) -> bool:
    """Whether a function or a block around a use declares a name."""
    unit = file.overlay.query.unit(file.path)
    for site in unit.facts.sites_at(use.start)[:1]:
        number = (
            getattr(unit.exprs[site.node], "scope", NONE) if site.role != Role.DECLARE else NONE
        )
        while number != NONE and (scope := unit.scopes[number]).kind != "module":
            if name in scope.names:
                return True
            number = scope.parent
    return False


def _binds(move: Move, name: str) -> bool:
    there = move.destination
    imported = there.imported.get(name)
    return name in there.declarations or bool(
        imported and not move.is_dropped(there.path, *imported)
    )


def _jsx_factories(move: Move) -> Collection[str]:
    """The imports that JSX uses without naming them."""
    source, option = move.source, move.projects.option
    named = {each.decode() for each in _PRAGMA.findall(source.text)}
    if not named and not str(option(source.path, "jsx")).startswith("react-jsx"):
        given = (
            option(source.path, "jsxFactory") or "React",
            option(source.path, "jsxFragmentFactory"),
        )
        named = {str(each).partition(".")[0] for each in given}
    return sorted(named & source.imported.keys())


def _bring_imports(move: Move, imports: dict[str, Sequence[NameUse]]) -> None:
    source, there = move.source, move.destination
    wanted = defaultdict(list)
    for local, uses in imports.items():
        needed = statement, name = source.imported[local]
        target, had = move.target(source, statement), there.imported.get(local)
        if own := declared_there(move, target, name.name):
            rename_uses(move, source, uses if own != local else (), own)
        elif target == there.path and is_whole(name):
            raise move.refusal(f"it uses that file as {local}; import the names themselves first")
        elif had and _is_same(move, needed, had):
            if had.name.is_type and not name.is_type and not all(map(source.is_type_use, uses)):
                move.drop(there, *had)
                wanted[statement].append(name)
        else:
            check_is_free(move, local)
            wanted[statement].append(name)
    for statement in sorted(wanted, key=lambda each: each.start):
        specifier = _respelled(move, Literal(Kind.MODULE, statement.module, *statement.module_span))
        names = sorted(wanted[statement], key=lambda name: name.start)
        move.added[there.path] += writing.narrowed(source, statement, names, specifier)


def declared_there(move: Move, target: str, name: str) -> str:
    """The destination's own name for an export of some file, if it is the one to declare it."""
    there = move.destination
    own = [each for each in there.exports if each.local in there.declarations]
    if target == there.path:
        return next((each.local for each in own if each.exported == name), "")
    meaning = move.meaning(target, name) if target else None
    same = (each for each in own if meaning and move.meaning(there.path, each.exported) == meaning)
    return next((each.local for each in same), "")


def _is_same(move: Move, needed: Import, had: Import) -> bool:
    ours, theirs = (
        move.target(move.source, needed.statement),
        move.target(move.destination, had.statement),
    )
    if not ours or not theirs:
        modules = {each.statement.module.removeprefix("node:") for each in (needed, had)}
        # A library's default export is taken to be the library, as `React` and `path` are.
        names = {"" if is_whole(n) or n.name == "default" else n.name for _, n in (needed, had)}
        return len(modules) == len(names) == 1 and ours == theirs
    if (ours, needed.name.name) == (theirs, had.name.name):
        return True
    meaning = move.meaning(ours, needed.name.name)
    return bool(meaning) and meaning == move.meaning(theirs, had.name.name)


def _bring_siblings(move: Move, siblings: dict[str, Sequence[NameUse]]) -> None:
    source, there = move.source, move.destination
    names, hidden = [], []
    for local, uses in siblings.items():
        declarations = source.declarations.get(local)
        if not declarations or any(each.is_ambient for each in declarations):
            raise move.refusal(f"it uses {local}, which cannot be exported; declare that there too")
        if any(is_assignment(source, use) for use in uses):
            raise move.refusal(
                f"it assigns to {local}, and an import cannot be assigned to; keep them together,"
                f" or change {local} through a function"
            )
        if move.manner(source).is_commonjs and any(
            is_assignment(source, u) for u in source.uses[local]
        ):
            raise move.refusal(f"it reads {local}, whose changes `require` would not pass on")
        exported = source.exported_as(local)
        is_type = move.takes_as_type(there, local, uses)
        if (had := there.imported.get(local)) and exported:
            meaning = move.meaning(move.target(there, had.statement) or there.path, had.name.name)
            if meaning and meaning == move.meaning(source.path, exported[0]):
                if not had.name.is_type or all(map(source.is_type_use, uses)):
                    continue
                move.drop(there, *had)
        check_is_free(move, local)
        names.append(Name(exported[0] if exported else local, local, is_type))
        if not exported:
            hidden.append(local)
    exporting.export_siblings(move, hidden)
    if names:
        specifier = move.specifier(there, source.path)
        move.added[there.path] += move.manner(there).imports(sorted(names), specifier)


def is_assignment(file: ScriptFile, use: NameUse) -> bool:
    node = file.node_at(use.start, use.end)
    while (holder := node.parent) is not None:
        if holder.type == "update_expression" or node.type.endswith("identifier_pattern"):
            return True
        if holder.type.endswith(("assignment_expression", "for_in_statement")):
            return holder.child_by_field_name("left") == node
        is_target = holder.type.endswith("_pattern") and node not in (
            holder.child_by_field_name("right"),
            holder.child_by_field_name("key"),
        )
        if not is_target and holder.type not in ("parenthesized_expression", "non_null_expression"):
            return False
        node = holder
    return False


def _respelled(move: Move, literal: Literal) -> str:
    """One of the source's specifiers or paths, as the destination has to write it."""
    source, there = move.source.path, move.destination.path
    is_module = literal.kind in (Kind.MODULE, Kind.MOCK)
    if is_module and (target := move.lookup.file(source, literal.text)):
        if "?" in literal.text:
            return spelled(move.lookup, there, target, Model(literal.text, target))
        return move.specifier(move.destination, target, Model(literal.text, target))
    is_relative = literal.kind is Kind.PLACE or is_path(literal.text)
    moved = moved_place(literal, source, there, lambda path: path) if is_relative else None
    return move.source.text[literal.start : literal.end].decode() if moved is None else moved


def _mend_literals(move: Move) -> None:
    source, there = move.source, move.destination.path
    for literal in literals_in(source.path, source.text):
        if not move.is_cut(literal.start) or not is_real(move.overlay, source.path, literal):
            continue
        if literal.kind is not Kind.OTHER:
            new = _respelled(move, literal).encode()
            if new != source.text[literal.start : literal.end]:
                move.splices[source.path].append(Splice(literal.start, literal.end, new))
        elif (target := move.lookup.file(source.path, literal.text)) and (
            target != move.lookup.file(there, literal.text)
        ):
            move.revision.doubt(
                source.path, literal.start, literal.end, f"may be the path of {target}"
            )
