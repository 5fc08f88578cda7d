"""Find the symbols that a name or a line stands for."""

import difflib
import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from lodemap_base.errors import Refusal, quoted
from lodemap_index.db.query import Query
from lodemap_index.languages.registry import BY_DIALECT
from lodemap_index.model.declarations import MODULE_BINDING, Symbol
from lodemap_index.model.exprs import NONE
from lodemap_index.model.locations import printable
from lodemap_index.navigation import libraries
from lodemap_index.navigation.targets import Named
from lodemap_index.resolve.ancestry import extended_by
from lodemap_index.resolve.family import principal, twins
from lodemap_index.resolve.values import Decl, Hit, Resolution, Values
from lodemap_index.resolve.visibility import follow

_ORDINAL = re.compile(r"(.+)@([0-9]{1,9})", re.DOTALL)
_SEPARATOR = re.compile(r"::|->|\\|(?<=\w)#")
_MOST_STEPS = 16
_ECHOES = ("test", "constructor", "extension", "section", "rule")
"""Kinds that repeat a type's name, which must not make the type ambiguous."""
_NOT_CODE = ("test", "extension", "section", "rule")
"""Kinds that may be titled after a library's name."""
_SUGGESTION_SECONDS = 1.0
_GRAMMAR = "If that code is valid, lodemap's grammar may be at fault: use the file as plain text"


class FoundSymbol(NamedTuple):
    """A symbol of a file or, with none, the file itself."""

    path: str
    symbol: Symbol | None


def label(query: Query, path: str, symbol: Symbol) -> str:
    """A target that names one symbol."""
    return f"{printable(path)}#{query.outline(path).qualified(symbol)}"


def by_name(query: Query, target: Named, in_libraries: bool = False) -> list[FoundSymbol]:
    """Every symbol that the name fits; at least one. A library's only if none of ours does."""
    found = _lookup(query, target.name, target.path)
    if in_libraries and all(f.symbol and f.symbol.kind in _NOT_CODE for f in found):
        things = libraries.things_named(query, target.name, target.path)
        things = things or _inherited(query, target)
        things = [
            libraries.destination(query, t) if libraries.is_package(t[0]) else t for t in things
        ]
        found = _as_found(query, [decl for thing in things for decl in thing]) or found
    numbered = None if found else _ORDINAL.fullmatch(target.name)
    if numbered and (found := _lookup(query, numbered[1], target.path)):
        if not 1 <= int(numbered[2]) <= len(found):
            raise Refusal(f"no {quoted(target.name)}: choose from @1 to @{len(found)}")
        return [found[int(numbered[2]) - 1]]
    if not found:
        raise target.if_unknown or _of_library(query, target) or _unknown(query, target)
    return found


def fitting(query: Query, name: str) -> list[FoundSymbol]:
    """As `by_name`, for a word that need not be a name at all."""
    return _lookup(query, name, None)


def on_line(query: Query, path: str, line: int) -> list[Symbol]:
    """The symbols declared on a line, else the innermost one around it."""
    outline = query.outline(path)
    declared = [symbol for symbol in outline.symbols if symbol.line == line]
    if declared:
        return [s for s in declared if not any(outline.parent(s) is other for other in declared)]
    source = query.source(path)
    text = source.line(line)
    around = outline.around(source.offset(line, len(text) - len(text.lstrip()) + 1))
    return [around] if around else []


def things_of(query: Query, found: list[FoundSymbol]) -> list[list[Decl]]:
    """The declarations of each different thing among some symbols."""
    things: dict[Decl, list[Decl]] = {}
    for each in found:
        decls = [twin for decl in declarations(query, each) for twin in twins(query.resolver, decl)]
        things.setdefault(principal(decls[0]), []).extend(decls)
    return [list(dict.fromkeys(decls)) for decls in things.values()]


def declarations(query: Query, found: FoundSymbol) -> list[Decl]:
    if not query.snapshot.entry(found.path).dialect:
        raise Refusal(
            f"{quoted(found.path)} is not code, so it has no symbols; try `search` or `read`"
        )
    unit = query.unit(found.path)
    number = MODULE_BINDING if found.symbol is None else found.symbol.binding
    followed = follow(query.resolver, unit, [number]).decls
    wholes = [whole for decl in followed for whole in extended_by(query.resolver, decl)]
    return [whole for whole in wholes if whole.is_ours] or [Decl(unit, number)]


def _lookup(query: Query, name: str, place: str | None) -> list[FoundSymbol]:
    name = name.removesuffix("()")
    found = _declared(query, name, place)
    if not found and (dotted := _SEPARATOR.sub(".", name).removeprefix(".")) != name:
        return _lookup(query, dotted, place)
    if all(f.symbol is not None and f.symbol.kind in ("section", "rule") for f in found):
        found = _through_owners(query, name, place) or found
    found = [f for f in found if f.symbol is None or f.symbol.kind not in _ECHOES] or found
    return [f for f in found if not _only_names(f, found)]


def _only_names(one: FoundSymbol, found: list[FoundSymbol]) -> bool:
    """As the tag in `typedef struct X {} X`: code uses the typedef."""
    tag = one.symbol
    if tag is None or tag.kind not in ("struct", "enum"):
        return False
    others = [f.symbol for f in found if f.path == one.path and f.symbol]
    return any(s.kind == "type" and s.start <= tag.at < s.end for s in others)


def _files(query: Query, name: str, place: str | None) -> Iterator[str]:
    if place and query.snapshot.find(place):
        return iter([place])
    query.sought.add(name)
    folded = [
        p
        for p in query.snapshot.mentioning(name.lower())
        if BY_DIALECT[query.snapshot.entries[p].dialect].ignores_case
    ]
    paths = sorted({*query.snapshot.mentioning(name), *folded})
    return query.each([path for path in paths if not place or path.startswith(f"{place}/")])


def _declared(query: Query, name: str, place: str | None) -> list[FoundSymbol]:
    steps = name.split(".")
    endings = [".".join(steps[start:]) for start in range(len(steps))[-_MOST_STEPS:]]
    exact, nested = [], []
    for path in _files(query, steps[-1], place):
        outline, language = query.outline(path), query.snapshot.language(path)
        fold = str.lower if language and language.ignores_case else str
        for symbol in [symbol for ending in endings for symbol in outline.named(ending, fold)]:
            qualified = outline.qualified(symbol)
            if qualified == name and path == place:
                exact.append(FoundSymbol(path, symbol))
            elif fold(f".{query.snapshot.module_name(path)}.{qualified}").endswith(
                fold(f".{name}")
            ):
                nested.append(FoundSymbol(path, symbol))
    return sorted(exact or nested, key=lambda found: (found.path, found.symbol and found.symbol.at))


def _through_owners(query: Query, name: str, place: str | None) -> list[FoundSymbol]:
    """What is inherited or re-exported under a name, and the modules so named."""
    owner, _, member = name.rpartition(".")
    if name.count(".") > _MOST_STEPS:
        return []
    owners = _lookup(query, owner, place) if owner else []
    if owner and place is None:
        owners += _modules(query, owner)
    if (
        not owner
        and place
        and place in query.snapshot.entries
        and query.snapshot.entries[place].dialect
    ):
        owners = [FoundSymbol(place, None)]
    r = query.resolver
    decls = [
        principal(decl)
        for found in owners
        for holder in declarations(query, found)
        for decl in _member(query, r.values_of(Resolution((Hit(holder),))), member).decls
    ]
    return _as_found(query, dict.fromkeys(decls)) or (
        _modules(query, name) if place is None else []
    )


def _member(query: Query, holders: Values, name: str) -> Resolution:
    r = query.resolver
    found = r.member(holders, name)
    return found if found.hits else r.member(r.project(holders, "instance"), name)


def _as_found(query: Query, decls: Iterable[Decl]) -> list[FoundSymbol]:
    found = []
    for decl in decls:
        path, binding = decl.unit.path, decl.binding
        if binding.symbol != NONE:
            found.append(FoundSymbol(path, query.outline(path).symbols[binding.symbol]))
        elif binding.kind == "module" and query.snapshot.find(path):
            found.append(FoundSymbol(path, None))
    return found


def _modules(query: Query, name: str) -> list[FoundSymbol]:
    last = name.rpartition(".")[2]
    return [
        FoundSymbol(path, None)
        for path in query.snapshot.code
        if last and last in path and (language := query.snapshot.language(path)) is not None
        if f".{language.module_name(path)}".endswith(f".{name}")
    ]


def _inherited(query: Query, target: Named) -> list[list[Decl]]:
    """A library's member, by way of a class of ours."""
    owner, _, member = target.name.rpartition(".")
    owners = _lookup(query, owner, target.path) if owner else []
    holders = [decl for each in owners for decl in declarations(query, each)]
    return libraries.things_of(query, libraries.members_of(query, holders, [member]))


def _of_library(query: Query, target: Named) -> Refusal | None:
    things = libraries.things_named(query, target.name, target.path) or _inherited(query, target)
    for first, *_ in things:
        if package := libraries.library_of(query, first.unit.path, first.unit.language):
            if libraries.is_package(first):
                whose = f"{quoted(target.name)} is a package of {package.title}"
                return Refusal(f"{whose}; `outline` lists its files")
            if cause := query.snapshot.libraries.problems.get(first.unit.path):
                return Refusal(f"{quoted(target.name)} is in a file that is skipped: {cause}")
            return libraries.read_only(target.name, package)
    if target.path is None and (missing := libraries.missing_behind(query, target.name)):
        return Refusal(
            f"{quoted(target.name)} is from {printable(missing)}, which is not installed"
        )
    return None


def _unknown(query: Query, target: Named) -> Refusal:
    place, wanted = target.path, target.name.rpartition(".")[2].lower()
    where = f" in {printable(place)}" if place else ""
    code = [p for p in query.snapshot.code if not place or f"{p}/".startswith(f"{place}/")]
    outlines = list(query.outlines_within(code, _SUGGESTION_SECONDS).values())
    known = {name for outline in outlines for name in outline.names.split("\n")}
    near = [name for name in known if name and abs(len(name) - len(wanted)) <= 3]
    close = difflib.get_close_matches(wanted[:100], near, 3, 0.75)
    spellings = [
        outline.qualified(symbol) if "." in target.name or place else symbol.name
        for name in close
        for outline in outlines
        if f"\n{name}\n" in outline.names
        for symbol in outline.symbols
        if symbol.name.lower() == name
    ]
    best = difflib.get_close_matches(target.name[:100], list(dict.fromkeys(spellings))[:300], 3, 0)
    advice = f"did you mean {', '.join(best)}?" if best else "try `search`"
    if place and (problem := query.outline(place).problem):
        where += f" ({problem})"
        advice += f". {_GRAMMAR}" if problem.startswith("syntax") else ""
    elif not place:
        for path in query.snapshot.mentioning(target.name.rpartition(".")[2])[:20]:
            if problem := query.outline(path).problem:
                advice = f"it may be hidden in {printable(path)} ({problem}); {advice}"
                advice += f". {_GRAMMAR}" if problem.startswith("syntax") else ""
                break
    return Refusal(f"no symbol {quoted(target.name)}{where}; {advice}")
