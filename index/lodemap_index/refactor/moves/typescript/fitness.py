"""Whether a declaration can stand in another file, and means the same there."""

import posixpath
import re

from lodemap_index.languages.typescript.library_names import is_found_by_name
from lodemap_index.lowering.walker import parts
from lodemap_index.model.facts import Role
from lodemap_index.refactor.moves.typescript.exporting import reader_of_exports
from lodemap_index.refactor.moves.typescript.file_doubts import twins_of, uses_of_own_place
from lodemap_index.refactor.moves.typescript.literals import Kind, is_real
from lodemap_index.refactor.moves.typescript.move import Move
from lodemap_index.refactor.moves.typescript.script_file import (
    DEFAULT,
    ScriptFile,
    descendants,
    has_jsx,
)
from lodemap_index.refactor.moves.typescript.surroundings import finder_of
from lodemap_index.refactor.splices import Splice

_DECLARATION_FILE = re.compile(r"\.d\.[cm]?ts\Z")
_JSDOC_TYPE = re.compile(rb"@(?!import|link)[a-z]+ +\{([^@\n]*)\}")
_TYPEDEF = re.compile(rb"@(?:typedef +(?:\{[^@]*?\} +)?|callback +|import +)([\w$]+|\{[^}]*\})")
_OWN_MODULE = re.compile(r"exports|module\.exports|module\.parent|require\.main")


def check_fits(move: Move) -> None:
    _check_kinds_of_file(move)
    source, there = move.source, move.destination
    if any(each.is_ambient for each in move.declarations):
        raise move.refusal("it is only declared, so there would be nothing to import")
    if move.name == DEFAULT and DEFAULT in there.export_names:
        raise move.refusal("that file has a default export, and this one has no name; give it one")
    if any(map(has_jsx, move.statements)) and re.search(r"\.[cm]?ts\Z", there.path):
        raise move.refusal("it has JSX; choose a .tsx file")
    first = move.declarations[0]
    if first.is_property and source.uses.get(move.name):
        raise move.refusal(f"{source.path} also uses a global of that name")
    code = [first.inner.children[-1]] if first.is_property else move.statements
    for node in (each for part in code for each in descendants(part)):
        if node.type == "type_assertion" and there.path.endswith(".tsx"):
            raise move.refusal("a .tsx file cannot have `<T>value`; write it with `as` first")
        is_word = node.type in ("identifier", "member_expression")
        if is_word and source.format == "CommonJS" and _OWN_MODULE.fullmatch(source.of(node)):
            raise move.refusal(f"it uses `{source.of(node)}`, which is another thing there")
        if node.type == "arrow_function" and there.path.endswith(".tsx"):
            listed = node.child_by_field_name("type_parameters")
            if listed is not None and re.fullmatch(r"<\s*[\w$]+\s*>", source.of(listed)):
                end = parts(listed)[0].end_byte  # Without a comma, it would start an element.
                move.splices[source.path].append(Splice(end, end, b","))


def _check_kinds_of_file(move: Move) -> None:
    source, there = move.source, move.destination
    if source.is_typed and not there.is_typed:
        raise move.refusal("it is TypeScript; choose a TypeScript file")
    is_declared = [bool(_DECLARATION_FILE.search(file.path)) for file in (source, there)]
    if any(is_declared) and not move.is_type:
        raise move.refusal("only types can move from or to a declaration file")
    if source.format == "a script" and _has_global_users(move, source, [move.name]):
        raise move.refusal("it is a global name that other files use; export and import it first")
    if there.format == "a script" and _has_global_users(move, there, list(there.declarations)):
        raise move.refusal("that file is a script, whose names would stop being global")
    if there.format == "a script" and is_declared[1] and not move.is_blank:
        raise move.refusal("that file's declarations would stop being global")
    if len({source.format, there.format} - {"a script"}) > 1:
        raise move.refusal(f"that file is {there.format}, and {source.path} is {source.format}")


def _has_global_users(move: Move, script: ScriptFile, names: list[str]) -> bool:
    query = move.query
    language = query.unit(script.path).language
    return any(
        decl.unit.path == script.path
        for name in names
        for unit in map(query.unit, query.each(query.mentioning(name, language)))
        if unit.path != script.path
        for site in unit.facts.sites(name)
        if site.role != Role.DECLARE
        for decl in query.resolver.site(unit, site).decls
    )


def note_doubts(move: Move) -> None:
    source, there = move.source, move.destination
    start = move.declarations[0].statement.start_byte
    for why in _changes_of_setting(move):
        move.revision.doubt(source.path, start, start + 1, why)
    if posixpath.dirname(source.path) != posixpath.dirname(there.path):
        for span in uses_of_own_place(move.overlay, source.path):
            if move.is_cut(span[0]):
                move.revision.doubt(source.path, *span, "may depend on the file's place")
    _doubt_typed_comments(move)
    mocked = {there.path: "replaces the module that it is now in"}
    if move.exports:
        mocked[source.path] = "replaces the module that it has left"
    for target, why in mocked.items() if not move.is_type else ():
        for path, literal in move.links.to[target]:
            if literal.kind is Kind.MOCK and is_real(move.overlay, path, literal):
                move.revision.doubt(path, literal.start, literal.end, why)


def _doubt_typed_comments(move: Move) -> None:
    """Where the compiler checks JSDoc, its types need their names as code does."""
    source = move.source
    is_checked = b"@ts-check" in source.text or move.projects.option(source.path, "checkJs")
    if source.is_typed or not is_checked:
        return
    known = {*source.declarations, *source.imported} - {move.name}
    known |= {name for each in _TYPEDEF.findall(source.text) for name in _names(each)}
    lost = {move.name, *(local for path, *_, local in move.dropped if path == source.path)}
    for found in _JSDOC_TYPE.finditer(source.text):
        for name in sorted(_names(found[1]) & (known if move.is_cut(found.start()) else lost))[:1]:
            move.revision.doubt(source.path, *found.span(1), f"may no longer find the type {name}")


def _names(text: bytes) -> set[str]:
    return set(re.findall(r"(?<![\w$.])[\w$]+", text.decode()))


def _changes_of_setting(move: Move) -> list[str]:
    source, there, lookup, found = move.source, move.destination, move.lookup, []
    configs = move.projects.having(source.path)
    if lookup.package_of(source.path) != lookup.package_of(there.path):
        found.append("leaves its package, with its dependencies and settings")
    elif left := [each for each in configs if not move.projects.has(each, there.path)]:
        found.append(f"is no longer among the inputs of {left[0]}")
    elif there.is_typed and not source.is_typed:
        found.append("is now checked as TypeScript")
    others = (each for each in twins_of(source.path) if each in lookup.tree.paths)
    found += [f"{each} stands in for the old file" for each in others if move.exports]
    directives = [{f.of(each).strip("\"';") for each in f.directives} for f in (source, there)]
    if not move.is_type:
        differing = (directives[0] ^ directives[1]) - {"use strict"}
        found += [f'only one of the two files has "{each}"' for each in sorted(differing)]
        if (
            any(map(has_jsx, move.statements))
            and there.path.endswith("js")
            and not source.path.endswith("js")
        ):
            found.append("has JSX, which a bundler may only take in a .jsx file")
        if not differing and not move.is_blank and (reader := reader_of_exports(move, there)):
            found.append(f"is now exported to {reader}")
        if ".stories." in source.path and DEFAULT in move.exports:
            found.append("Storybook does not follow a re-export of the default")
        if (finder := finder_of(lookup, source.path)) and is_found_by_name(source.path, move.name):
            found.append(f"{finder[0]} may not follow a re-export")
    return found
