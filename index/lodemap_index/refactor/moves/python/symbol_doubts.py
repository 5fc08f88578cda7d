"""What the move of a declaration may break, although each name still leads where it did."""

import posixpath
import re
from collections.abc import Iterator

from lodemap_index.files.is_test import is_test_file
from lodemap_index.frameworks.python.django_models import schema
from lodemap_index.languages.python.library_names import is_found_by_name
from lodemap_index.lowering.walker import parts
from lodemap_index.model.facts import Role
from lodemap_index.navigation.references import uses_in_code
from lodemap_index.navigation.registration import annotations_of, is_test
from lodemap_index.refactor.edit_targets import EditTarget
from lodemap_index.refactor.moves.cuts import Cut
from lodemap_index.refactor.moves.needs import Needs
from lodemap_index.refactor.moves.python import dotted_strings, fixtures, references, syntax
from lodemap_index.refactor.moves.python.loading import Loader
from lodemap_index.refactor.moves.python.program import Program, PythonFile, module_word
from lodemap_index.refactor.revision import Revision
from lodemap_index.refactor.splices import line_at
from lodemap_index.resolve.ancestry import ancestry
from lodemap_index.resolve.values import Decl
from lodemap_index.wiring.code import Code

_Doubt = tuple[str, int, int, str]

_OF_THE_MODULE = (
    "__name__",
    "__file__",
    "__package__",
    "__spec__",
    "__path__",
    "__doc__",
    "globals",
)
_OF_THE_FOLDER = re.compile(rb"dirname\([\w.(]*__file__|__file__\)[\w.()]*\.(parent|with_name)")
_LOGS = re.compile(rb"get_?[lL]ogger\(__name__\)")
_REGISTERS = re.compile(
    r"(?!@(?:click\.(?!command|group)|attrs?\.|pytest\.|typing\.|functools\.))@\w+\.|regist|receiver|task|hook|listen"
)
_COLLECTED = re.compile(r"(^|/)(test[^/]*|[^/]*_test)\.py$")
_ACTS = ("expression_statement", "for_statement", "while_statement", "with_statement")


def before_move(
    revision: Revision,
    file: PythonFile,
    symbol: EditTarget,
    cut: Cut,
    needs: Needs,
    destination: str,
) -> None:
    name = symbol.symbols[0].name
    for doubt in (
        *_own_module(file, needs, destination),
        *_unsteady_siblings(file, needs),
        *_unseen_users(file, name, cut, name in needs.still_used),
    ):
        revision.doubt(*doubt)


def _own_module(file: PythonFile, needs: Needs, destination: str) -> Iterator[_Doubt]:
    is_same_folder = posixpath.dirname(file.path) == posixpath.dirname(destination)
    for name in _OF_THE_MODULE:
        for use in needs.unbound.get(name, ()):
            line = line_at(file.text, use.start)
            is_of_folder = name == "__package__" or (
                name == "__file__" and _OF_THE_FOLDER.search(line)
            )
            if not (is_same_folder and is_of_folder) and not _LOGS.search(line):
                yield file.path, use.start, use.end, f"{name} is now that of {destination}"


def _unsteady_siblings(file: PythonFile, needs: Needs) -> Iterator[_Doubt]:
    """An import sees a name as its module leaves it."""
    for name, uses in {**needs.imported, **needs.siblings}.items():
        places = [b.at for b in file.bindings(name) if not syntax.is_for_types(file.root, b.at)]
        first, why = uses[0], ""
        if any(
            syntax.statement_at(file.root, u.start).type == "delete_statement"
            for u in file.uses(name)
        ):
            why = f"{file.path} deletes {name}, so it cannot be imported"
        elif places and not syntax.is_always_bound(file.root, places):
            why = f"{file.path} does not always bind {name}, and importing it then fails"
        elif places[1:] and first.start < max(places) and file.runs_at_load(first.start):
            why = f"now gets the value that {file.path} gives {name} later"
        if why:
            yield file.path, first.start, first.end, why


def _unseen_users(
    file: PythonFile, name: str, cut: Cut, is_imported_back: bool
) -> Iterator[_Doubt]:
    program = file.program
    if program.has(stub := f"{file.path}i"):
        for binding in program.file(stub).bindings(name)[:1]:
            yield stub, binding.at, binding.end, "the stub still declares it here"
    if is_imported_back:
        return
    for use in (*file.uses("globals"), *file.uses("locals"), *file.uses("vars")):
        is_whole = file.text.startswith(b"()", use.end)
        is_global = file.text.startswith(b"globals", use.start) or not use.is_deferred
        if is_whole and is_global and not cut.holds(file.path, use.start):
            yield file.path, use.start, use.end, f"no longer has {name}"
    for found in re.finditer(rb"modules\[__name__\]", file.text):
        yield file.path, *found.span(), f"no longer has {name}"
    for other in references.near(program, file.path):
        for chain in other.chains:
            is_bare = chain.modules[-1] == file.path and len(chain.modules) == len(chain.words)
            is_listed = any(s.role == Role.IMPORT for s in other.unit.facts.sites_at(chain.start))
            if is_bare and not is_listed and not references.name_after(other, chain):
                yield (
                    other.path,
                    chain.start,
                    chain.ends[-1],
                    f"passes on the module, which no longer has {name}",
                )
    for each in dotted_strings.dotted_strings(program, [module_word(file.path)]):
        if each.module == file.path and not each.rest and program.has(each.path):
            user = program.file(each.path)
            is_named = re.search(rb"""[."']%b\b""" % re.escape(name.encode()), user.text)
            if is_named and dotted_strings.is_certain(program, each):
                yield (
                    each.path,
                    each.start,
                    each.end,
                    f"loads the module, which no longer has {name}",
                )
    for path, start, end, module in dotted_strings.imports_in_text(program, name):
        if module == file.path and not dotted_strings.is_document(path):
            yield path, start, end, "imports it from its old module"


def after_move(
    revision: Revision, before: Program, mark: int, symbol: EditTarget, destination: str
) -> None:
    after, first = Program(revision.overlay), symbol.symbols[0]
    source, name = before.file(symbol.path), first.name
    decl = Decl(source.unit, symbol.symbols[-1].binding)
    binding = after.file(destination).bindings(name)[-1]
    for why in _found_by_place(before, after, decl, destination):
        revision.doubt(destination, binding.at, binding.end, why)
    if b"fixture" in source.text or is_test_file(source.path):
        asking = [file.path for file in before.mentioning(name)]
        fixtures.doubt_lost_fixtures(revision, before, mark, asking)
    for doubt in _changed_loading(before, after, source.path, destination, name):
        revision.doubt(*doubt)


def _found_by_place(before: Program, after: Program, decl: Decl, destination: str) -> Iterator[str]:
    source, name, query = decl.unit.path, decl.binding.name, before.query
    is_back = bool(after.file(source).bindings(name))
    is_loaded = destination in Loader(after).closure([source])
    marks = annotations_of(query, decl)
    if is_test(query, decl):
        if not _COLLECTED.search(destination):
            yield f"test runners do not collect {posixpath.basename(destination)}"
        setting_up = [
            {
                p
                for p in (path, *fixtures.conftests(after, path))
                if fixtures.SETS_UP.search(after.file(p).text)
            }
            for path in (source, destination)
        ]
        if setting_up[0] != setting_up[1]:
            yield f"the set-up in {min(setting_up[0] ^ setting_up[1])} may bear on it"
        return
    if is_found_by_name(source, name) and not is_back:
        yield f"the language or a framework may look for it in {source}"
    if any("fixture" in mark for mark in marks):
        if fixtures.SETS_UP.search(
            syntax.statement_at(before.file(source).root, decl.binding.at).text or b""
        ):
            yield "it now sets up other tests than before"
        return
    code = Code(query)
    if (
        decl.binding.kind == "class"
        and schema.is_model(code, decl)
        and not schema.is_abstract(code, decl)
    ):
        moved = after.member(destination, name).decls
        if moved and schema.app_label(Code(after.query), moved[0]) != schema.app_label(code, decl):
            yield "a model in another app has another table and label, and needs migrations"
        elif not is_loaded and module_word(destination) != "models":
            yield f"Django finds the model only if its app's models import {destination}"
        return
    if any("task" in mark for mark in marks):
        yield "a task's name, which queued messages hold, has its module in it"
    if is_loaded or not (marks or decl.binding.bases):
        return
    users = {use.path for use in uses_in_code(query, [decl]).certain} - {source}
    is_used = any(is_test_file(source) or not is_test_file(path) for path in users)
    if registering := [mark for mark in marks if _REGISTERS.search(mark) or not is_used]:
        yield f"{registering[0]} may register it, and runs only once {destination} is imported"
    elif not is_used and _is_collected_by_base(before, decl):
        yield f"its base may keep track of it, but only once {destination} is imported"


def _is_collected_by_base(program: Program, decl: Decl) -> bool:
    for each in ancestry(program.query.resolver, decl).classes:
        is_ours = each.is_ours and program.has(each.unit.path)
        text = program.file(each.unit.path).text if is_ours else b""
        if re.search(
            rb"__init_subclass__|metaclass *=(?! *(abc\.)?ABCMeta)|__tablename__|\bdb\.Model\b|table=True",
            text,
        ):
            return True
    return any(program.mentioning("__subclasses__"))


def _changed_loading(
    before: Program, after: Program, source: str, destination: str, name: str
) -> Iterator[_Doubt]:
    """A module's statements run when something imports it, and who does has changed."""
    old, new = Loader(before), Loader(after)
    file = after.file(source)
    for module in source, destination:
        acts = _acts(after.file(module))
        if (
            acts
            and before.has(module)
            and not references.is_imported(before, module)
            and references.is_imported(after, module)
        ):
            yield module, *acts[0], "nothing imported this module before, and now that runs it"
    acts = _acts(file, name) or _acts(file, decorators=True)
    former = [f.path for f, _ in references.importers(before.file(source), name)] if acts else []
    for path in dict.fromkeys(former):
        if source in old.closure([path]) and source not in new.closure([path]):
            if _acts(file, name) or not references.is_imported(after, source):
                yield source, *acts[0], f"no longer runs when {path} is loaded"


def _acts(file: PythonFile, name: str = "", decorators: bool = False) -> list[tuple[int, int]]:
    """The first lines of the top-level statements that do more than bind names; on a name, if given."""
    found = []
    starts = [use.start for use in file.uses(name) if file.runs_at_load(use.start)] if name else []
    for node in parts(file.root):
        inner = parts(node)
        if node.type == "decorated_definition" and (name or decorators):
            spans = [
                d.byte_range
                for d in inner[:-1]
                if _REGISTERS.search((d.text or b"").decode().partition("(")[0])
            ]
        elif node.type == "expression_statement" and inner[0].type == "assignment":
            target = inner[0].children[0]
            spans = [target.byte_range] if target.type in ("attribute", "subscript") else []
        else:
            spans = (
                [node.byte_range] if node.type in _ACTS and not syntax.is_docstring(node) else []
            )
        found += [
            (start, start + 1)
            for start, end in spans
            if not file.text.startswith(b"__all__", start)
            and (not name or any(start <= at < end for at in starts))
        ]
    return found
