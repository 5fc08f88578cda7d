"""What goes by a module's name or place without importing it: strings, frameworks and runners."""

import posixpath
import re
from collections.abc import Iterator, Mapping

from lodemap_base.wording import some
from lodemap_index.files.is_test import is_test_file
from lodemap_index.frameworks.python.django_settings import settings_modules
from lodemap_index.refactor.moves.python import dotted_strings, fixtures, references
from lodemap_index.refactor.moves.python.dotted_strings import DottedString
from lodemap_index.refactor.moves.python.import_edits import ImportEdits
from lodemap_index.refactor.moves.python.layout import Layout
from lodemap_index.refactor.moves.python.program import (
    Program,
    PythonFile,
    is_package_file,
    module_place,
    module_word,
)
from lodemap_index.refactor.revision import Revision
from lodemap_index.refactor.splices import line_at, line_end
from lodemap_index.wiring.code import Code

_Doubt = tuple[str, int, int, str]

_OF_DJANGO = re.compile(
    r"(?:^|/)((?:models|admin|apps|tasks)(?:/__init__)?\.py"
    r"|(?:management/commands|templatetags|migrations)/(?!__init__)[^/]+)$"
)
_OF_TOOLS = re.compile(
    r"(?:^|/)(conftest|__main__|setup|noxfile|sitecustomize|manage|[aw]sgi)\.py$"
)
_COLLECTED = re.compile(r"(^|/)(test[^/]*|[^/]*_test)\.py$")
_MANIFEST = re.compile(
    r"(^|/)(pyproject\.toml|setup\.(py|cfg)|tox\.ini|MANIFEST\.in|\.coveragerc)$"
)
_LISTS_MODULES = re.compile(rb"modules|packages|include|source|plugins|-m |--cov|_APP\b")
_GOES_UP = re.compile(rb"""parents|\.parent\.parent|dirname\(.*dirname\(|\.\.["'/]|pardir""")
_MOST_DOCUMENTS = 5


def _renamed(layout: Layout, moves: Mapping[str, str]) -> list[str]:
    modules = [*moves, *layout.folders]
    return [each for each in modules if module_place(layout.moved(each)) != module_place(each)]


def mend_strings(revision: Revision, edits: ImportEdits, moves: Mapping[str, str]) -> list[str]:
    """Those that something is known to import are mended, and the others are doubts."""
    program, layout, documents = edits.program, edits.layout, {}
    renamed = set(_renamed(layout, moves))
    for each in dotted_strings.dotted_strings(program, {module_word(module) for module in renamed}):
        if each.module not in renamed or not _may_be_meant(program, each):
            continue
        if layout.keeps_name(each.path, each.specifier):
            continue
        if dotted_strings.is_document(each.path):
            documents[each.path] = None
        elif dotted_strings.is_certain(program, each):
            new = layout.absolute(each.path, layout.moved(each.module), each.specifier)
            edits.write(each.path, each.start, each.module_end, new)
        else:
            revision.doubt(each.path, each.start, each.module_end, "names a module that has moved")
    for module in sorted(renamed):
        word = module_word(module)
        for path, start, end, package in dotted_strings.imports_in_text(program, word):
            if program.child(package, word) == module and dotted_strings.is_document(path):
                documents[path] = None
            elif program.child(package, word) == module:
                revision.doubt(path, start, end, "names a module that has moved")
    named = some(list(documents), _MOST_DOCUMENTS)
    return [f"an old module name is still spelled in {named}"] if documents else []


def _may_be_meant(program: Program, found: DottedString) -> bool:
    """A single word is most often just a word, and `config.json` no path into `config`."""
    if "." in found.specifier:
        return True
    if found.rest:
        return bool(program.member(found.module, found.rest[0]).hits)
    text = program.query.snapshot.source(found.path).data
    if text[found.end : found.end + 1] in (b"/", b"-"):
        return False
    if re.search(rb"(?:\bimport|\bfrom|-m) \Z", text[max(0, found.start - 8) : found.start]):
        return text.startswith(b" import ", found.end) or not text.endswith(
            b"from ", 0, found.start
        )
    if dotted_strings.is_document(found.path):
        return False
    is_whole = {text[found.start - 1], text[min(found.end, len(text) - 1)]} <= set(b"\"'")
    if program.has(found.path) and is_whole:
        is_setting = found.path in settings_modules(Code(program.query))
        is_app = is_package_file(found.module) and line_at(text, found.start).split()[:2] == [
            b"name",
            b"=",
        ]
        if is_setting or is_app or dotted_strings.is_certain(program, found):
            return True
    is_listing = _LISTS_MODULES.search(line_at(text, found.start))
    is_own = _MANIFEST.search(found.path) or not program.has(found.path)
    return bool(is_listing and is_own) or dotted_strings.is_certain(program, found)


def testing(program: Program, moves: Mapping[str, str]) -> list[str]:
    """The files that may lose a fixture."""
    homes = tuple(
        path.removesuffix("conftest.py") for path in moves if path.endswith("conftest.py")
    )
    paths = [
        p for p in program.query.snapshot.code if p in moves or (homes and p.startswith(homes))
    ]
    return [path for path in paths if program.has(path) and is_test_file(path)]


def doubt_places(
    revision: Revision, program: Program, layout: Layout, moves: Mapping[str, str]
) -> None:
    for old, new in moves.items():
        file, folder = program.file(old), posixpath.dirname(old)
        goes_along = folder in layout.folders and layout.folders[folder] == posixpath.dirname(new)
        if why := _found_by_place(file, layout, new, goes_along):
            revision.doubt(old, 0, line_end(file.text, 0), why)
        for doubt in _own_place(file, new, goes_along):
            revision.doubt(*doubt)
        for doubt in (
            _in_its_package(file, layout) if not goes_along or is_package_file(old) else ()
        ):
            revision.doubt(*doubt)


def _found_by_place(file: PythonFile, layout: Layout, new: str, goes_along: bool) -> str:
    program, old = file.program, file.path
    twin = old.removesuffix("i") if old.endswith(".pyi") else f"{old}i"
    if program.has(twin) and module_place(layout.moved(twin)) != module_place(new):
        return f"{twin} belongs with it, and stays behind"
    if module_place(old) == module_place(new):
        return ""
    if (role := _OF_DJANGO.search(old)) and _is_app(program, app := old[: role.start()]):
        if not new.endswith(f"/{role[1]}") or new[: -len(role[1]) - 1] != layout.moved(app):
            return f"Django looks for {role[1]} in its app"
        if role[1].startswith("models") and posixpath.basename(app) != posixpath.basename(
            layout.moved(app)
        ):
            return "the app's label, which tables and migrations go by, is its folder's name"
    if _COLLECTED.search(old) and is_test_file(old):
        if not _COLLECTED.search(new):
            return f"test runners do not collect {posixpath.basename(new)}"
        return _other_setup(program, layout, old, new)
    if goes_along:
        return ""
    if _OF_TOOLS.search(old):
        return f"tools look for {posixpath.basename(old)} in its place"
    if is_package_file(old):
        return f"{posixpath.dirname(old)} is left without it, so it no longer runs first"
    if not references.is_imported(program, old) and not _is_named(program, old):
        return "nothing imports it, so whatever runs it may go by its path"
    return ""


def _is_app(program: Program, folder: str) -> bool:
    signs = ("apps.py", "admin.py", "migrations/__init__.py", "models.py", "management/__init__.py")
    paths = [path for sign in signs if program.has(path := posixpath.join(folder, sign))]
    return any(b"django" in program.file(p).text or "/migrations/" in p for p in paths) and any(
        program.mentioning("django")
    )


def _is_named(program: Program, module: str) -> bool:
    found = dotted_strings.dotted_strings(program, [module_word(module)])
    return any(each.module == module and dotted_strings.is_certain(program, each) for each in found)


def _other_setup(program: Program, layout: Layout, old: str, new: str) -> str:
    every = [path for path in program.query.snapshot.code if path.endswith("conftest.py")]
    for path in every:
        was = old.startswith(path.removesuffix("conftest.py"))
        is_now = new.startswith(layout.moved(path).removesuffix("conftest.py"))
        if was != is_now and fixtures.SETS_UP.search(program.file(path).text):
            return f"the set-up in {path} {'no longer' if was else 'now'} bears on it"
    return ""


def _own_place(file: PythonFile, new: str, goes_along: bool) -> Iterator[_Doubt]:
    is_beside = posixpath.dirname(file.path) == posixpath.dirname(new)
    is_as_deep = posixpath.dirname(posixpath.dirname(file.path)) == posixpath.dirname(
        posixpath.dirname(new)
    )
    for name in ("__file__", "__package__", "__path__", "__name__") if not is_beside else ():
        for use in file.uses(name):
            line = line_at(file.text, use.start)
            if name == "__name__":
                is_safe = goes_along or not re.search(
                    rb"(?:Blueprint|Flask|files|resource\w*|import_module|get_data)\(|split\(|partition\(",
                    line,
                )
            else:
                is_safe = goes_along and (is_as_deep or not _GOES_UP.search(line))
            if not is_safe:
                yield file.path, use.start, use.end, f"{name} is now that of {new}"


def _in_its_package(file: PythonFile, layout: Layout) -> Iterator[_Doubt]:
    """Where a package's modules are listed, searched, or named by the end of a dotted path."""
    program, place = file.program, module_place(file.path)
    folder, word = posixpath.split(place)
    if not folder or module_place(layout.moved(file.path)) == posixpath.join(
        layout.moved(folder), word
    ):
        return
    why = f"may lead to {file.path}, which has moved"
    if program.has(package := f"{folder}/__init__.py") and not program.file(package).bindings(word):
        for use in program.file(package).uses(word):
            yield package, use.start, use.end, why
    parent = re.escape(posixpath.basename(folder).encode())
    ending = re.compile(rb"""(?<=["'}])\.%b(?=["'.:])""" % re.escape(word.encode()))
    for other in program.mentioning(word):
        for found in (
            ending.finditer(other.text)
            if other.path.startswith(folder) or re.search(parent, other.text)
            else ()
        ):
            if re.search(
                rb"import|__name__|__package__|patch", line_at(other.text, found.start())
            ) or is_package_file(other.path):
                yield other.path, *found.span(), why
    built = re.compile(rb"""\b%b\.(?:\{|%%s|["'] *\+)|\b%b\.__path__""" % (parent, parent))
    own = re.compile(
        rb"""(?<![\w.])__path__|\{__(?:name|package)__\}\.\{|["']\.(?:\{|%s|["'] *\+).*__(?:name|package)__"""
    )
    for other in references.near(program, f"{folder}/__init__.py"):
        is_inside = posixpath.dirname(other.path) == folder
        for found in (
            *built.finditer(other.text),
            *(own.finditer(other.text) if is_inside else ()),
        ):
            yield other.path, *found.span(), why
