"""What a declaration does by being loaded, or being where it is, and what its modules do."""

import posixpath
import re
import sys
from collections.abc import Iterator

from tree_sitter import Node

from lodemap_index.files.is_test import is_test_file
from lodemap_index.frameworks.python.django_models import schema
from lodemap_index.languages.python.library_names import is_found_by_name
from lodemap_index.lowering.walker import parts
from lodemap_index.model.declarations import DATA_KINDS
from lodemap_index.model.exprs import NONE, Call
from lodemap_index.model.locations import PossibleUse
from lodemap_index.navigation.references import uses_of
from lodemap_index.navigation.registration import annotations_of, is_test
from lodemap_index.refactor.moves.python import references, runners, syntax
from lodemap_index.refactor.moves.python.loading import Loader
from lodemap_index.refactor.moves.python.paths import module_word
from lodemap_index.refactor.moves.python.program import Program, PythonFile
from lodemap_index.resolve.ancestry import ancestry
from lodemap_index.resolve.values import Decl
from lodemap_index.wiring.code import Code

_REGISTERS = re.compile(
    r"@(?!(?:click|attrs?|pytest|typing|functools|contextlib|dataclasses|abc|mock|t)\.)\w+\."
    r"|regist|receiver|task|hook|listen"
)
"""A decorator that is an object's method, or is named so, rather than one that only wraps."""
_TRACKS_HEIRS = re.compile(
    rb"__init_subclass__|metaclass *=(?! *(abc\.)?ABCMeta)|__tablename__|\bdb\.Model\b|table=True"
)
_ACTS = ("expression_statement", "for_statement", "while_statement", "with_statement")


def side_effects(before: Program, after: Program, decl: Decl, target: str) -> Iterator[PossibleUse]:
    """At their places after the move."""
    old, new = Loader(before), Loader(after)
    binding = after.file(target).bindings(decl.binding.name)[-1]
    is_loaded = target in new.closure([decl.unit.path])
    if why := _by_its_place(before, after, decl, target, is_loaded):
        yield PossibleUse(target, binding.at, binding.end, why)
    for module in filter(before.has, (decl.unit.path, target)):
        acts = [*_acts(after.file(module)), *_own_libraries(before, after, module)]
        if acts and references.is_imported(after, module) > references.is_imported(before, module):
            why = "nothing imported this module before, and now that runs it"
            yield PossibleUse(module, *acts[0].byte_range, why)
    for node in parts(after.file(target).root):
        if node.type == "raise_statement":
            yield PossibleUse(target, *node.byte_range, "is raised as soon as this is imported")
    yield from _loaded_twice(after.file(decl.unit.path), after.file(target), before)
    yield from _no_longer_run(old, new, before.file(decl.unit.path), after, decl.binding.name)


def _by_its_place(before: Program, after: Program, decl: Decl, target: str, is_loaded: bool) -> str:
    source, name, query = before.file(decl.unit.path), decl.binding.name, before.query
    if is_test(query, decl) and runners.may_be_collected(source.path):
        return runners.why_run_otherwise(before, source.path, after, target)
    if is_found_by_name(source.path, name) and not after.file(source.path).bindings(name):
        return f"the language or a framework may look for it in {source.path}"
    marks = annotations_of(query, decl)
    if any("fixture" in mark for mark in marks):
        is_automatic = runners.sets_up(
            syntax.statement_at(source.root, decl.binding.at).text or b""
        )
        return "it now sets up other tests than before" if is_automatic else ""
    if any(mark.endswith("task") for mark in marks):
        return "workers find a task by its module, and queued messages spell that"
    code = Code(query)
    if decl.binding.kind == "class" and schema.is_model(code, decl):
        labels = {schema.app_label(Code(after.query), d) for d in after.member(target, name).decls}
        if schema.is_abstract(code, decl):
            return ""
        if labels != {schema.app_label(code, decl)}:
            return "a model in another app has another table and label, and needs migrations"
        is_found = is_loaded or module_word(target) == "models"
        return "" if is_found else f"Django finds the model only if its app imports {target}"
    who = "" if is_loaded else _registrar(before, decl, marks)
    if who:
        return f"{who} may register it, and runs only once {target} is imported"
    is_lost = decl.binding.kind in DATA_KINDS and not after.file(source.path).bindings(name)
    if is_lost and not (
        runners.is_collected(source.path) or references.is_imported(before, source.path)
    ):
        return f"nothing imports {source.path}, so it may be loaded by its path, as settings are"
    return ""


def _own_libraries(before: Program, after: Program, module: str) -> Iterator[Node]:
    """A script's imports of libraries, which those who now import it may not have installed."""
    file, had = after.file(module), {each.module for each in before.file(module).imports}
    is_script = not after.has(posixpath.join(posixpath.dirname(module), "__init__.py"))
    for each in file.imports if is_script else ():
        top = each.module.partition(".")[0]
        is_library = bool(top) and top not in sys.stdlib_module_names
        if is_library and each.module in had and file.source_of(each) is None:
            yield syntax.statement_at(file.root, each.name.start)


def _registrar(program: Program, decl: Decl, marks: list[str]) -> str:
    """What nothing but tests uses may be there to be registered."""
    if registering := next(filter(_REGISTERS.search, marks), ""):
        return registering
    source, binding = decl.unit.path, decl.binding
    is_made = binding.value != NONE and isinstance(decl.unit.exprs[binding.value], Call)
    if marks:
        suspect = marks[0]
    elif binding.kind == "variable" and is_made:
        suspect = "the call"
    elif binding.bases and _has_tracking_base(program, decl):
        suspect = "its base"
    else:
        return ""
    users = {use.path for use in uses_of(program.query, [decl]).certain} - {source}
    is_used = any(is_test_file(source) or not is_test_file(path) for path in users)
    return "" if is_used else suspect


def _has_tracking_base(program: Program, decl: Decl) -> bool:
    paths = {each.unit.path for each in ancestry(program.query.resolver, decl).classes}
    texts = (program.file(path).text for path in paths if program.has(path))
    return any(map(_TRACKS_HEIRS.search, texts)) or any(program.mentioning("__subclasses__"))


def _loaded_twice(source: PythonFile, target: PythonFile, before: Program) -> Iterator[PossibleUse]:
    """A script that is run is `__main__`, and an import of it makes a second copy."""
    had = {i.local for i in before.file(target.path).imports} if before.has(target.path) else ()
    is_script = any(map(syntax.is_main_guard, parts(source.root)))
    if is_script and any(source.source_of(each) == target.path for each in source.imports):
        for each in target.imports:
            is_new = each.local not in had and target.source_of(each) == source.path
            kinds = {binding.kind for binding in source.bindings(each.name.name)}
            if (
                is_new
                and kinds - {"function"}
                and not each.name.is_type
                and not each.local.isupper()
            ):
                why = f"when {source.path} is run as a script, this is another copy of {each.local}"
                yield PossibleUse(target.path, each.name.start, each.name.end, why)


def _no_longer_run(
    old: Loader, new: Loader, source: PythonFile, after: Program, name: str
) -> Iterator[PossibleUse]:
    """Its users may have relied on what the old module does to it, or does at all."""
    file = after.file(source.path)
    acts = [*_acts(file), *_registrations(file)]
    starts = [use.start for use in file.uses(name) if file.runs_at_load(use.start)]
    on_it = [node for node in acts if any(node.start_byte <= at < node.end_byte for at in starts)]
    if not acts or (not on_it and references.is_imported(after, source.path)):
        return
    users = [user.path for user, _ in references.importers(source, name)]
    for path in (*users, *(access.file.path for access in references.accesses(source, name))):
        if source.path in old.closure([path]) and source.path not in new.closure([path]):
            why = f"no longer runs when {path} is loaded"
            yield PossibleUse(source.path, *(on_it or acts)[0].byte_range, why)
            return


def _acts(file: PythonFile) -> Iterator[Node]:
    """The top-level statements that do more than bind names, or their targets."""
    for node in parts(file.root):
        if node.type not in _ACTS or syntax.is_docstring(node):
            continue
        if (first := parts(node)[0]).type not in ("assignment", "augmented_assignment"):
            yield from [] if file.text.startswith(b"__all__", node.start_byte) else [node]
        elif first.children[0].type in ("attribute", "subscript"):
            yield first.children[0]


def _registrations(file: PythonFile) -> Iterator[Node]:
    for node in parts(file.root):
        for decorator in parts(node)[:-1] if node.type == "decorated_definition" else ():
            if _REGISTERS.search((decorator.text or b"").decode().partition("(")[0]):
                yield decorator
