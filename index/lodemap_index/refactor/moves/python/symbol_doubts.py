"""The names that may mean something else, or nothing, once a declaration has left its module."""

import posixpath
import re
from collections.abc import Iterator

from lodemap_index.languages.rules import word_set
from lodemap_index.model.facts import Role
from lodemap_index.model.locations import PossibleUse
from lodemap_index.refactor.moves.cuts import Cut
from lodemap_index.refactor.moves.needs import Needs
from lodemap_index.refactor.moves.python import dotted_strings, references, syntax
from lodemap_index.refactor.moves.python.dotted_strings import DottedString
from lodemap_index.refactor.moves.python.paths import module_word
from lodemap_index.refactor.moves.python.plug_ins import PlugIns
from lodemap_index.refactor.moves.python.program import PythonFile
from lodemap_index.refactor.splices import line_at

_OF_THE_MODULE = ("__name__", "__file__", "__package__", "__spec__", "__path__", "__doc__")
_OF_THE_FOLDER = re.compile(
    rb"__package__|dirname\([\w.(]*__file__|__file__\)[\w.()]*\.(parent|with_name)"
)
_LOGS = re.compile(rb"get_?[lL]ogger\(__name__\)")
_OFTEN_HIDDEN = word_set("abs all any compile divmod filter max min open pow round sum")
"""The built-in names that `os`, `math`, `re` or NumPy export too."""
_OWN_NAMESPACE = re.compile(rb"\bglobals\(\)|\bmodules\[__name__\]")


def symbol_doubts(
    file: PythonFile, name: str, cut: Cut, needs: Needs, destination: str
) -> Iterator[PossibleUse]:
    """At their places before the move."""
    yield from _own_module(file, needs, destination)
    yield from _unsteady_names(file, needs)
    if file.program.has(destination):
        yield from _behind_stars(file, name, needs, file.program.file(destination))
    if file.program.has(stub := f"{file.path}i"):
        for binding in file.program.file(stub).bindings(name)[:1]:
            yield PossibleUse(stub, binding.at, binding.end, "the stub still declares it here")
    for found in _OWN_NAMESPACE.finditer(file.text):
        if cut.holds(file.path, found.start()):
            yield PossibleUse(file.path, *found.span(), f"now looks in {destination}")
        elif name not in needs.still_used:
            yield PossibleUse(file.path, *found.span(), f"no longer has {name}")
    if name not in needs.still_used:
        yield from _unseen_users(file, name)
        if why := PlugIns(file.program).doubt_about(file.path, name):
            binding = file.bindings(name)[-1]
            yield PossibleUse(file.path, binding.at, binding.end, why)
    if _LOGS.search(file.text, cut.start, cut.end):
        yield from logger_doubts(file)


def logger_doubts(file: PythonFile) -> Iterator[PossibleUse]:
    for each in _naming(file):
        if not dotted_strings.is_certain(file.program, each) and "." in each.specifier:
            why = "may name a logger that the moved code no longer uses"
            yield PossibleUse(each.path, each.start, each.end, why)


def _naming(file: PythonFile) -> Iterator[DottedString]:
    for each in dotted_strings.dotted_strings(file.program, [module_word(file.path)]):
        if each.module == file.path and not each.rest and not dotted_strings.is_document(each.path):
            yield each


def _own_module(file: PythonFile, needs: Needs, destination: str) -> Iterator[PossibleUse]:
    is_same_folder = posixpath.dirname(file.path) == posixpath.dirname(destination)
    for name in _OF_THE_MODULE:
        for use in needs.unbound.get(name, ()):
            line = line_at(file.text, use.start)
            if not (is_same_folder and _OF_THE_FOLDER.search(line)) and not _LOGS.search(line):
                why = f"{name} is now that of {destination}"
                yield PossibleUse(file.path, use.start, use.end, why)


def _unsteady_names(file: PythonFile, needs: Needs) -> Iterator[PossibleUse]:
    """An import sees a name as its module leaves it."""
    for name, (first, *_) in {**needs.imported, **needs.siblings}.items():
        places = [b.at for b in file.bindings(name) if not syntax.is_for_types(file.root, b.at)]
        statements = (syntax.statement_at(file.root, use.start) for use in file.uses(name))
        if name in needs.siblings and any(each.type == "delete_statement" for each in statements):
            why = f"{file.path} deletes {name}, so it cannot be imported"
        elif places and not syntax.is_always_bound(file.root, places):
            why = f"{file.path} does not always bind {name}, and importing it then fails"
        elif places[1:] and first.start < max(places) and file.runs_at_load(first.start):
            why = f"now gets the value that {file.path} gives {name} later"
        else:
            continue
        yield PossibleUse(file.path, first.start, first.end, why)


def _behind_stars(
    file: PythonFile, name: str, needs: Needs, destination: PythonFile
) -> Iterator[PossibleUse]:
    """The destination may get names from a library, by a star import."""
    stars = [i.module for i in destination.imports if i.is_star and not destination.source_of(i)]
    if not stars:
        return
    for use in [] if destination.bindings(name) else destination.uses(name):
        why = f"may have meant the {name} of {' or '.join(stars)}"
        yield PossibleUse(destination.path, use.start, use.end, why)
    ours = [i.module for i in file.imports if i.is_star]
    if others := [each for each in stars if each not in ours]:
        for builtin in sorted(_OFTEN_HIDDEN.intersection(needs.unbound)):
            first = needs.unbound[builtin][0]
            why = f"may now be the {builtin} of {' or '.join(others)}"
            yield PossibleUse(file.path, first.start, first.end, why)


def _unseen_users(file: PythonFile, name: str) -> Iterator[PossibleUse]:
    program, lacking = file.program, f"the module, which no longer has {name}"
    for other in references.near(program, file.path):
        for chain in other.chains:
            is_bare = chain.modules[-1] == file.path and len(chain.modules) == len(chain.words)
            is_listed = any(s.role == Role.IMPORT for s in other.unit.facts.sites_at(chain.start))
            if is_bare and not is_listed and not references.name_after(other, chain):
                yield PossibleUse(other.path, chain.start, chain.ends[-1], f"passes on {lacking}")
    spelled = re.compile(rb"""[."']%b\b""" % re.escape(name.encode()))
    for each in _naming(file):
        is_named = spelled.search(program.query.snapshot.source(each.path).data)
        if is_named and dotted_strings.is_certain(program, each):
            yield PossibleUse(each.path, each.start, each.end, f"loads {lacking}")
    for path, start, end, module in dotted_strings.imports_in_text(program, name):
        if module == file.path and not dotted_strings.is_document(path):
            yield PossibleUse(path, start, end, "imports it from its old module")
