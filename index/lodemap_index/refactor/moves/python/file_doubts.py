"""What goes by a module's place without importing it: frameworks, tools and the module itself."""

import posixpath
import re
from collections.abc import Iterator, Mapping

from lodemap_index.files.is_test import is_test_file
from lodemap_index.refactor.moves.python import dotted_strings, references, runners
from lodemap_index.refactor.moves.python.layout import Layout
from lodemap_index.refactor.moves.python.paths import is_package_file, module_place, module_word
from lodemap_index.refactor.moves.python.plug_ins import PlugIns
from lodemap_index.refactor.moves.python.program import Program, PythonFile
from lodemap_index.refactor.revision import Revision
from lodemap_index.refactor.splices import line_at, line_end

_OF_DJANGO = re.compile(
    r"/((?:models|admin|apps|tasks)(?:/__init__)?\.py"
    r"|(?:management/commands|templatetags|migrations)/(?!__init__)[^/]+)$"
)
_SIGNS_OF_AN_APP = ("apps.py", "admin.py", "models.py", "urls.py", "migrations/0001_initial.py")
_OF_TOOLS = re.compile(r"(conftest|__main__|setup|noxfile|sitecustomize|manage|[aw]sgi)\.py")
_GOES_UP = re.compile(rb"""parents|\.parent\.parent|dirname\(.*dirname\(|\.\.["'/]|pardir""")
_FINDS_FILES = re.compile(
    rb"(?:Blueprint|Flask|files|resource\w*|import_module|get_data|split|partition)\("
)
"""What takes `__name__` for more than a label."""
_NOT_IMPORTED = "nothing imports it, so whatever runs it may go by its path"


def doubt_places(
    revision: Revision, before: Program, layout: Layout, moves: Mapping[str, str]
) -> None:
    """The revision has moved the files."""
    after, plug_ins = Program(revision.overlay), PlugIns(before)
    for old, new in moves.items():
        file = after.file(new)
        goes_along = layout.folders.get(posixpath.dirname(old)) == posixpath.dirname(new)
        if runners.is_collected(old) and is_test_file(old):
            why = runners.why_run_otherwise(before, old, after, new, moves)
        else:
            why = _by_its_place(before, layout, old, new, goes_along)
        if why == _NOT_IMPORTED and references.is_imported(after, new):
            why = ""  # Another edit has spelled the import for its new place.
        if module_place(old) != module_place(new):
            why = why or plug_ins.doubt_about(old)
        if why:
            revision.doubt(new, 0, line_end(file.text, 0), why)
        for name, start, end in _own_place(file, old, goes_along):
            revision.doubt(new, start, end, f"{name} is now that of {new}")


def _by_its_place(program: Program, layout: Layout, old: str, new: str, goes_along: bool) -> str:
    twin = old.removesuffix("i") if old.endswith(".pyi") else f"{old}i"
    if program.has(twin) and module_place(layout.moved(twin)) != module_place(new):
        return f"{twin} belongs with it, and stays behind"
    if module_place(old) == module_place(new):
        return ""
    if (role := _OF_DJANGO.search(old)) and _is_app(program, app := old[: role.start()]):
        if new != f"{layout.moved(app)}/{role[1]}":
            return f"Django looks for {role[1]} in its app"
        if role[1].startswith("models") and module_word(app) != module_word(layout.moved(app)):
            return "the app's label, which tables and migrations go by, is its folder's name"
    if goes_along and (posixpath.basename(old) == posixpath.basename(new)):
        return ""
    if _OF_TOOLS.fullmatch(posixpath.basename(old)):
        return f"tools look for {posixpath.basename(old)} in its place"
    if is_package_file(old):
        return f"{posixpath.dirname(old)} is left without it, so it no longer runs first"
    if old.endswith(".ipynb") or references.is_imported(program, old) or _is_named(program, old):
        return ""
    return _NOT_IMPORTED


def _is_app(program: Program, folder: str) -> bool:
    paths = (f"{folder}/{sign}" for sign in _SIGNS_OF_AN_APP)
    return any(b"django" in program.file(path).text for path in paths if program.has(path))


def _is_named(program: Program, module: str) -> bool:
    found = dotted_strings.dotted_strings(program, [module_word(module)])
    return any(each.module == module and dotted_strings.is_certain(program, each) for each in found)


def _own_place(file: PythonFile, old: str, goes_along: bool) -> Iterator[tuple[str, int, int]]:
    """What goes along with its folder still finds the files beside it."""
    folders = [posixpath.dirname(path) for path in (old, file.path)]
    if folders[0] == folders[1]:
        return
    has_same_parent = posixpath.dirname(folders[0]) == posixpath.dirname(folders[1])
    for name in "__file__", "__package__", "__path__", "__name__":
        for use in file.uses(name):
            line = line_at(file.text, use.start)
            if name == "__name__":
                is_safe = goes_along or not _FINDS_FILES.search(line)
            else:
                is_safe = goes_along and (has_same_parent or not _GOES_UP.search(line))
            if not is_safe:
                yield name, use.start, use.end
