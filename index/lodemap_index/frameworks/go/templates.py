"""html/template and text/template: type `.Field` by the data that each execution passes on.

A `define` has no file of its own and no names in its context, only the value that it is run with.
So this runs forwards from `Execute`, where `wiring/templates.py` would look backwards for a name.
"""

import re
from collections import defaultdict
from collections.abc import Collection, Hashable, Iterable, Iterator
from functools import partial
from typing import Final, NamedTuple

from lodemap_index.frameworks.go.executions import (
    Execution,
    executions,
    is_template,
    template_files,
    whole,
)
from lodemap_index.frameworks.go.template_syntax import Definition, Value, Word, definitions
from lodemap_index.model.terms import Term
from lodemap_index.resolve.values import (
    NOTHING,
    UNKNOWN_VALUES,
    Decl,
    Function,
    Instance,
    Resolution,
    Values,
    our_declarations,
    union,
)
from lodemap_index.wiring import flow
from lodemap_index.wiring.code import Code, remembered
from lodemap_index.wiring.flow import Source
from lodemap_index.wiring.framework import (
    FILE,
    UNKNOWN_MEANING,
    Framework,
    Link,
    Meaning,
    either,
    meaning_of,
)
from lodemap_index.wiring.routes import Place, content_of
from lodemap_index.wiring.strings import HOLE

_ACTION = re.compile(rb"\{\{[^{}\n]{0,200}?(?<![\w\"])(?:\$\w*)?\.[A-Z]")
_RUNS = re.compile(rb"""\.(?:Execute(?:Template)?|HTML)\(|\.(?:html|tmpl|gohtml|tpl)["`]""")
_LOADS = re.compile(rb'/template"|\.LoadHTML')
_DEEPEST: Final = 12


class _Data(NamedTuple):
    """Values of some types, and maps whose keys are known."""

    values: Values = UNKNOWN_VALUES
    maps: "tuple[tuple[tuple[str, _Data], ...], ...]" = ()


class GoTemplates(Framework):
    def is_used(self, code: Code) -> bool:
        return bool(code.files("go", "template", "gin", having=_LOADS))

    def reads(self, code: Code, path: str) -> bool:
        if code.language_of(path) != "go":
            return is_template(path)
        return bool(_RUNS.search(code.text(path)) or _ACTION.search(code.text(path)))

    def spellings(self, code: Code, decl: Decl) -> Collection[str]:
        name, kind = decl.binding.name, decl.binding.kind
        if decl.unit.language.name != "go" or kind not in ("field", "method", "function"):
            return ()
        keys = [k for k, found in _functions(code).items() if decl in _decls(code, found)]
        return [*keys, name] if decl.is_member and name[:1].isupper() else keys

    def linking_to_file(self, code: Code, path: str) -> Iterable[str]:
        runs = _runs(code) if is_template(path) else None
        return [place.path for place, files in runs.files.items() if path in files] if runs else []

    def links(self, code: Code, path: str) -> Iterator[Link]:
        if code.language_of(path) == "go":
            strings = code.terms(path).of_kind("text") if _ACTION.search(code.text(path)) else []
            texts = [content_of(each) for each in strings if "{{" in each.text]
            for place in {each.place for each in executions(code) if each.place.path == path}:
                yield Link(*place, FILE, partial(_files_at, place), None)
        else:
            texts = [whole(code, path)]
        for definition in [each for text in texts for each in _parsed(code, text).values()]:
            for word, _ in definition.calls:
                place = Place(path, word.start, word.end)
                yield Link(*place, FILE, partial(_files_at, place), None)
            for value in definition.values:
                for word in filter(None, [value.function, *value.fields]):
                    place = Place(path, word.start, word.end)
                    respell = None if word is value.function else _if_exported
                    yield Link(*place, word.text, partial(_meaning, place, word.text), respell)


def _if_exported(name: str) -> str:
    return name if name[:1].isupper() else ""


def _meaning(place: Place, name: str, code: Code) -> Meaning:
    runs = _runs(code)
    if not (found := runs.names.get(place)):
        return UNKNOWN_MEANING
    # Data that goes to an unknown template may come here too.
    rivals = code.r.member(runs.astray, name).hits if runs.astray else ()
    return meaning_of(either([*found, Resolution(rivals)] if rivals else found))


def _files_at(place: Place, code: Code) -> Meaning:
    files = _runs(code).files.get(place)
    return Meaning((), tuple(files), all(files.values())) if files else UNKNOWN_MEANING


@remembered
def _parsed(code: Code, text: Place) -> dict[str, Definition]:
    return definitions(text.path, code.text(text.path), text.start, text.end)


@remembered
def _functions(code: Code) -> dict[str, list[Term]]:
    """What any `FuncMap` has under each name."""
    found: dict[str, list[Term]] = defaultdict(list)
    for made in code.calls("go", "FuncMap"):
        for pair in made.keywords:
            found[pair.text] += filter(None, [pair.value])
    return dict(found)


def _decls(code: Code, functions: list[Term]) -> list[Decl]:
    return [decl for each in functions if each.kind != "call" for decl in code.decls(each)]


@remembered
def _runs(code: Code) -> "_Runs":
    runs = _Runs()
    for execution in executions(code):
        data = _data(code, execution.data, 0)
        if execution.templates.is_readable and HOLE not in execution.name:
            _Run(code, execution, runs).start(execution.place, execution.name, data, True, 0)
        if HOLE in execution.name or not (
            execution.templates.texts or execution.place in runs.files
        ):
            runs.astray = union([runs.astray, data.values])
    return runs


class _Runs:
    def __init__(self) -> None:
        self.names: dict[Place, list[Resolution]] = defaultdict(list)
        self.files: dict[Place, dict[str, bool]] = defaultdict(dict)
        """Those that each place leads to, and whether it is certain to."""
        self.astray: Values = ()


class _Run:
    def __init__(self, code: Code, execution: Execution, runs: _Runs) -> None:
        self._code, self._execution, self._runs = code, execution, runs
        self._started: set[Hashable] = set()

    def start(self, place: Place, name: str, data: _Data, is_certain: bool, depth: int) -> None:
        if (key := (place, data, is_certain)) in self._started or depth > _DEEPEST:
            return
        self._started.add(key)
        found, is_only = self._named(name)
        is_certain &= is_only
        for definition in found:
            path = definition.path
            for origin in (place, self._execution.place) if is_template(path) else ():
                files = self._runs.files[origin]
                files[path] = files.get(path, False) or is_certain
            known: dict[Value, _Data] = {}
            for value in definition.values:
                self._evaluate(value, data, known, path, is_certain)
            for word, value in definition.calls:
                given = known.get(value, _Data())
                self.start(
                    Place(path, word.start, word.end), word.text, given, is_certain, depth + 1
                )

    def _named(self, name: str) -> tuple[list[Definition], bool]:
        """A later definition replaces an earlier one. A set may have more files than are known."""
        code, templates = self._code, self._execution.templates
        if found := self._among(templates.texts, name):
            is_only = len({text for text, _ in found}) == 1 or found[-1][0] not in templates.guessed
            return [each for _, each in (found[-1:] if is_only else found)], is_only
        words = re.findall(r"\w+", name)[:1]
        paths = [p for p in template_files(code) if p.endswith(name) or code.mentions(p, *words)]
        own = [(name if f"/{p}".endswith(f"/{name}") else p, whole(code, p)) for p in paths]
        found = self._among(own, name)
        # A block that a page need not fill is not filled by some other page.
        return [each for _, each in found], len(found) == 1

    def _among(self, texts: list[tuple[str, Place]], name: str) -> list[tuple[Place, Definition]]:
        parsed = ((title, text, _parsed(self._code, text)) for title, text in texts)
        return [
            (text, each[name if name in each else ""])
            for title, text, each in parsed
            if title == name or (name and name in each)
        ]

    def _evaluate(
        self, value: Value, data: _Data, known: dict[Value, _Data], path: str, is_certain: bool
    ) -> _Data:
        if value in known:
            return known[value]
        code, found = self._code, data if value.is_data else _Data()
        if value.base is not None:
            found = self._evaluate(value.base, data, known, path, is_certain)
            found = _elements(code, found) if value.is_element else found
        elif value.function is not None:
            given = [self._evaluate(e, data, known, path, is_certain) for e in value.arguments]
            found = self._called(value, value.function, given, path)
        for word in value.fields:
            resolved, found = _field(code, found, word.text)
            resolved = resolved._replace(open=resolved.open or not is_certain)
            self._runs.names[Place(path, word.start, word.end)].append(resolved)
        known[value] = found
        return found

    def _called(self, value: Value, name: Word, given: list[_Data], path: str) -> _Data:
        code, functions = self._code, _functions(self._code).get(name.text, [])
        named = [code.resolve(each) for each in functions if each.kind in ("name", "member")]
        if named and len(named) == len(functions):
            self._runs.names[Place(path, name.start, name.end)] += named
        keys = [each.literal for each in value.arguments[::2]]
        if name.text == "dict" and None not in keys:
            return _Data((), (tuple(zip(map(str, keys), given[1::2], strict=False)),))
        if name.text == "index" and len(given) == 2:
            return _elements(code, given[0])
        if name.text == "slice" and given and not functions:
            return given[0]
        results = [
            code.values(each.type) if each.kind == "function" else _results(code, code.values(each))
            for each in functions
        ]
        return _Data(union(results)) if results else _Data()


def _elements(code: Code, data: _Data) -> _Data:
    return _Data() if data.maps else _Data(code.r.project(data.values, "element"))


def _results(code: Code, values: Values) -> Values:
    """A method is called where it is named, and may also give an error."""
    called = union(
        code.r.project((each,), "result") if isinstance(each, Function) else (each,)
        for each in values
    )
    return union(v.items[0] if isinstance(v, Instance) and v.items else (v,) for v in called)


def _field(code: Code, data: _Data, name: str) -> tuple[Resolution, _Data]:
    members = [code.r.member((each,), name) for each in data.values]
    resolved = either([*members, *(NOTHING for _ in data.maps)])
    held = [dict(each).get(name, _Data()) for each in data.maps]
    values = union([_results(code, code.r.values_of(resolved)), *(each.values for each in held)])
    maps = tuple(inner for each in held for inner in each.maps)
    return resolved, _Data(values, maps)


def _data(code: Code, source: Source, depth: int) -> _Data:
    """By its declared type or, if that tells nothing, by where it comes from."""
    declared = _values(code, source.term)
    if _is_telling(declared) or depth > 3:
        return _Data(declared)
    values, maps = [], []
    for term, given in flow.follow(code, source, until=flow.is_call):
        own = _values(code, term)
        is_map = term.kind == "map" or (term.kind == "call" and term.text == "H")
        if is_map and not _is_telling(own):
            pairs = [(pair.text, pair.value) for pair in term.keywords if pair.value]
            maps.append(tuple((k, _data(code, Source(v, given), depth + 1)) for k, v in pairs))
        elif term.text != "nil":
            values.append(own)
    return _Data(union(values), tuple(maps))


def _is_telling(values: Values) -> bool:
    return bool(our_declarations(values))


def _values(code: Code, term: Term) -> Values:
    written = term.type if term.kind == "call" else None
    if written is None or written.callee.kind != "class":
        return code.values(written or term)
    unit = code.query.unit(term.path)  # A struct with no name has no site either.
    scopes = (scope for scope in unit.scopes if scope.kind == "members" and scope.owner >= 0)
    owners = [s.owner for s in scopes if unit.bindings[s.owner].at == written.start]
    return tuple(Instance(Decl(unit, number)) for number in owners) or UNKNOWN_VALUES


FRAMEWORK = GoTemplates()
