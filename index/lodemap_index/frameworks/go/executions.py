"""Find where Go runs a template, and which files and functions that was parsed with."""

import posixpath
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from fnmatch import fnmatchcase
from typing import Final, NamedTuple

from lodemap_index.frameworks.go.routers import GIN
from lodemap_index.model.terms import Term
from lodemap_index.wiring import flow
from lodemap_index.wiring.code import Code, remembered
from lodemap_index.wiring.flow import Source
from lodemap_index.wiring.nearness import all_nearest, shared_folders
from lodemap_index.wiring.routes import Place, content_of
from lodemap_index.wiring.situations import Situation, situations
from lodemap_index.wiring.strings import HOLE, Strings

PACKAGES: Final = ("html/template", "text/template")
_ENDINGS = (".html", ".htm", ".tmpl", ".tpl", ".gohtml", ".gotmpl", ".template", ".xml", ".txt")
_RUNS = re.compile(rb"\.(?:ExecuteTemplate\(|(?:Execute|HTML)\([^\n]*(?:,|\n\s+\S[^\n]*,\n))")
_FROM_FILES = ("ParseFiles", "ParseGlob", "ParseFS", "LoadHTMLGlob", "LoadHTMLFiles", "LoadHTMLFS")
_KEEPING = ("Funcs", "Option", "Clone", "Lookup", "New", "Parse", "Delims")
_EMBED = re.compile(rb"//go:embed +(\S+)\s+(?:var +)?\Z")
_DEEPEST: Final = 16


@dataclass
class TemplateSet:
    """Texts by their names, in the order in which they were parsed."""

    texts: list[tuple[str, Place]] = field(default_factory=list)
    guessed: set[Place] = field(default_factory=set)
    """Those that may as well be in some other set."""
    name: str = ""
    is_known: bool = False
    is_readable: bool = True


class Execution(NamedTuple):
    place: Place
    templates: TemplateSet
    name: str
    """Of the template that is run."""
    data: Source


def is_template(path: str) -> bool:
    return path.endswith(_ENDINGS) or ".tmpl." in path


def whole(code: Code, path: str) -> Place:
    return Place(path, 0, len(code.text(path)))


@remembered
def template_files(code: Code) -> list[str]:
    return [path for path in code.snapshot.not_code if is_template(path)]


def files_named(code: Code, pattern: str, near: str) -> list[str]:
    """A path may be relative to anything, so it fits a path's end. The nearest folder is meant."""
    wanted = [p for p in pattern.rpartition(HOLE)[2].split("/") if p not in ("", ".", "..")]
    if not wanted or (HOLE in pattern and HOLE in pattern.rpartition("/")[2]):
        return []
    homes: dict[str, list[str]] = {}
    for path in template_files(code):
        given = path.split("/")
        if len(given) >= len(wanted) and all(map(fnmatchcase, given[::-1], wanted[::-1])):
            homes.setdefault("/".join(given[: -len(wanted)]), []).append(path)

    def nearness(home: str) -> tuple[int, int]:
        return shared_folders(home, near), -home.count("/")

    best = max(map(nearness, homes), default=None)
    return [path for home, paths in homes.items() if nearness(home) == best for path in paths]


@remembered
def executions(code: Code) -> list[Execution]:
    paths = code.files("go", "Execute", "ExecuteTemplate", "HTML", having=_RUNS)
    calls = code.find(paths, "call", "Execute", "ExecuteTemplate", "HTML")
    return [each for call in calls for each in _of_call(code, call)]


def _of_call(code: Code, call: Term) -> Iterator[Execution]:
    given, receiver = call.arguments, call.receiver
    if not receiver or len(given) != (2 if call.text == "Execute" else 3) or code.decls(call):
        return
    if call.text == "HTML" and not code.mentions(call.path, "gin"):
        return
    name = given[1] if given[2:] else None
    keys = [t.parts[-1] for t in flow.sources(code, receiver) if t.kind == "item"]
    for at in situations(code, Source(call), name, *keys, *_handed(code, receiver)):
        found = _of_gin(code, call.path) if call.text == "HTML" else TemplateSet()
        if call.text != "HTML":
            _add(code, found, at.of(receiver), 0)
        place = Place(at.place.path, at.place.at, at.place.text_end)
        for text in at.strings(code, name) or [found.name if found.is_known else HOLE]:
            yield Execution(place, found, text, at.of(given[-1]))


def _handed(code: Code, receiver: Term) -> list[Term]:
    """What a helper's caller chooses: the template itself, or the file that is parsed."""
    ends = [end.term for end in flow.follow(code, Source(receiver), False, until=flow.is_call)]
    return [t for end in ends for t in (end, *end.walk()) if t.kind in ("name", "parameter")]


def _of_gin(code: Code, near: str) -> TemplateSet:
    found = TemplateSet()
    loading = list(code.calls("go", *_FROM_FILES[3:], "SetHTMLTemplate"))
    for call in all_nearest(loading, lambda call: call.path, near):
        if not code.decls(call):
            is_given = call.text == "SetHTMLTemplate" and call.arguments
            _add(code, found, Source(call.arguments[0] if is_given else call), 0)
    found.is_readable &= not any(code.calls("go", "Delims"))
    return found


def _add(code: Code, found: TemplateSet, source: Source, depth: int) -> None:
    ends = flow.follow(code, source) if depth < _DEEPEST else []
    ends = [end for end in ends if end.term.kind != "constant"]
    for call, given in ends:
        at, before = Situation(call, dict(given)), len(found.texts)
        if call.kind == "item":  # A map of templates mostly has their files' names for keys.
            for key in at.strings(code, call.parts[-1]):
                paths = files_named(code, key, call.path) or files_named(code, f"{key}.*", "")
                _add_files(code, found, paths)
        elif call.kind == "call" and call.text == "Must" and call.arguments:
            _add(code, found, at.of(call.arguments[0]), depth + 1)
        elif call.kind == "call" and call.text in (*_KEEPING, *_FROM_FILES):
            if code.name_in(call, *PACKAGES, GIN):
                found.is_known = True
            elif call.receiver and not call.text.startswith("Load"):
                _add(code, found, at.of(call.receiver), depth + 1)
            _apply(code, found, at)
        if len(ends) > 1:
            found.guessed.update(place for _, place in found.texts[before:])


def _apply(code: Code, found: TemplateSet, at: Situation) -> None:
    call = at.place
    if call.text in ("New", "Lookup"):
        found.name = next(iter(at.strings(code, call.argument(0))), "")
    elif call.text == "Delims":
        found.is_readable = False
    elif call.text == "Parse" and call.arguments:
        found.texts += [(found.name, place) for place in _texts(code, at.of(call.arguments[0]))]
    elif call.text in _FROM_FILES:
        for each in call.arguments[call.text.endswith("FS") :]:
            for item in flow.items(code, at.of(each)):
                for pattern in Strings(code, to_callers=True).of(item):
                    _add_files(code, found, files_named(code, pattern, call.path))


def _add_files(code: Code, found: TemplateSet, paths: list[str]) -> None:
    found.texts += [(posixpath.basename(path), whole(code, path)) for path in paths]
    if paths and (not found.name or HOLE in found.name):
        found.name, found.is_known = posixpath.basename(paths[0]), True


def _texts(code: Code, source: Source) -> Iterator[Place]:
    """Strings that are written in the code, or embedded in it."""
    for term, given in flow.follow(code, source):
        if term.kind == "text":
            yield content_of(term)
        elif term.kind == "call" and term.text == "string" and term.arguments:
            yield from _texts(code, Source(term.arguments[0], given))
        elif term.kind == "call" and term.text == "ReadFile":
            for name in Situation(term, dict(given)).strings(code, term.argument(0)):
                yield from (whole(code, path) for path in files_named(code, name, term.path))
        for decl in code.decls(term) if term.kind in ("name", "member") else ():
            path, at = decl.unit.path, decl.binding.at
            if embed := _EMBED.search(code.text(path)[max(0, at - 300) : at]):
                named = files_named(code, embed[1].decode(errors="replace"), path)
                yield from (whole(code, each) for each in named)
