"""Mend the strings that name a module which moves, or list them as doubts."""

import posixpath
import re
from collections.abc import Iterator, Mapping

from lodemap_base.wording import some
from lodemap_index.frameworks.python.django_settings import settings_modules
from lodemap_index.model.locations import PossibleUse
from lodemap_index.refactor.moves.python import dotted_strings, references
from lodemap_index.refactor.moves.python.dotted_strings import DottedString
from lodemap_index.refactor.moves.python.import_edits import ImportEdits
from lodemap_index.refactor.moves.python.paths import is_package_file, module_place, module_word
from lodemap_index.refactor.moves.python.program import Program
from lodemap_index.refactor.revision import Revision
from lodemap_index.refactor.splices import line_at, line_start
from lodemap_index.wiring.code import Code

_IMPORTED = re.compile(rb"(?:\bimport|-m|\bfrom(?= \w+ import\b)) (\w+)")
_LISTS_MODULES = re.compile(
    rb"(?i)module|packages|include|source|plugins|settings|--cov|--ds|_app\b"
)
_NAMES_AN_APP = re.compile(rb"""\s+name *= *["']""")
_HOLE = rb"""\.(?:\{|%s|["'] *\+)"""
_OWN_MODULES = re.compile(
    rb"""(?<![\w.])__path__|\{__(?:name|package)__\}%b|["']%b.*__(?:name|package)__"""
    % (_HOLE, _HOLE)
)
_LOADS = re.compile(rb"import|__name__|__package__|patch")
_MOVED = "names a module that has moved"
_MOST_DOCUMENTS = 5


def mend_strings(revision: Revision, edits: ImportEdits, moves: Mapping[str, str]) -> list[str]:
    """Only those that something is known to import are mended. Returns the remarks."""
    program, layout, found = edits.program, edits.layout, list[PossibleUse]()
    modules = (*moves, *layout.folders)
    renamed = {each for each in modules if module_place(layout.moved(each)) != module_place(each)}
    for each in dotted_strings.dotted_strings(program, set(map(module_word, renamed))):
        if each.module not in renamed or layout.keeps_name(each.path, each.specifier):
            continue
        if dotted_strings.is_certain(program, each):
            dotted_strings.respell(edits, each, layout.moved(each.module), revision.doubt)
        elif _may_be_meant(program, each):
            found.append(PossibleUse(each.path, each.start, each.module_end, _MOVED))
    for module in sorted(renamed):
        folder, word = posixpath.split(module_place(module))
        if module_place(layout.moved(module)) == posixpath.join(layout.moved(folder), word):
            continue
        for path, start, end, package in dotted_strings.imports_in_text(program, word):
            if program.child(package, word) == module:
                found.append(PossibleUse(path, start, end, _MOVED))
        if folder and program.has(module):
            why = f"may lead to {module}, which has moved"
            found += [PossibleUse(*place, why) for place in _by_its_package(program, folder, word)]
    for doubt in found:
        if not dotted_strings.is_document(doubt.path):
            revision.doubt(*doubt)
    documents = sorted({each.path for each in found if dotted_strings.is_document(each.path)})
    named = some(documents, _MOST_DOCUMENTS)
    return [f"an old module name is still spelled in {named}"] if documents else []


def _may_be_meant(program: Program, found: DottedString) -> bool:
    """A single word is most often just a word, and `config.json` no path into `config`."""
    if "." in found.specifier:
        return True
    if found.rest:
        return bool(program.member(found.module, found.rest[0]).hits)
    text = program.query.snapshot.source(found.path).data
    line, column = line_at(text, found.start), found.start - line_start(text, found.start)
    if any(each.start(1) == column for each in _IMPORTED.finditer(line)):
        return True
    if dotted_strings.is_document(found.path) or text.startswith((b"/", b"-"), found.end):
        return False
    if not program.has(found.path) or found.path.endswith("setup.py"):
        return bool(_LISTS_MODULES.search(line))
    if not text.endswith((b'"', b"'"), 0, found.start) or text[found.end] not in b"\"'":
        return False
    is_app = found.path.endswith("apps.py") and _NAMES_AN_APP.match(line)
    is_setting = found.path in settings_modules(Code(program.query))
    return bool(is_app) or is_setting or b"pytest_plugins" in line


def _by_its_package(program: Program, folder: str, word: str) -> Iterator[tuple[str, int, int]]:
    """Where a package's modules are listed, searched, or named by the end of a dotted path."""
    package, parent = f"{folder}/__init__.py", posixpath.basename(folder).encode()
    if program.has(package) and not program.file(package).bindings(word):
        yield from ((package, use.start, use.end) for use in program.file(package).uses(word))
    ending = re.compile(rb"""(?<=["'}])\.%b(?=["'.:])""" % re.escape(word.encode()))
    built = re.compile(rb"\b%b(?:%b|\.__path__)" % (re.escape(parent), _HOLE))
    for file in references.near(program, package):
        found = list(built.finditer(file.text))
        if posixpath.dirname(file.path) == folder:
            found += _OWN_MODULES.finditer(file.text)
        found += [
            each
            for each in ending.finditer(file.text)
            if is_package_file(file.path) or _LOADS.search(line_at(file.text, each.start()))
        ]
        yield from ((file.path, *each.span()) for each in found)
