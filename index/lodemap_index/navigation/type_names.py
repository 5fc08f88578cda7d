"""Spell the type of a variable at some place as its language would, or not at all if in doubt."""

import contextlib
import re

from lodemap_index.db.query import Query
from lodemap_index.model import exprs
from lodemap_index.model.declarations import DATA_KINDS, Flag
from lodemap_index.model.exprs import NONE
from lodemap_index.model.facts import Role, Site
from lodemap_index.navigation.null_tests import is_ruled_out
from lodemap_index.navigation.type_origins import Origins, TypeOrigin
from lodemap_index.navigation.type_spellings import Spelling, spelled, spelling_of
from lodemap_index.navigation.written_types import split, written
from lodemap_index.resolve.family import namesakes
from lodemap_index.resolve.values import Decl, Hit, Resolution, Unit, Values, free_in

_TYPED_KINDS = DATA_KINDS | {"parameter", "property"}
_LONGEST = 200
_RECEIVERS = (b"$this->", b"this->", b"this.", b"self.")
_BORROWED = re.compile(r"\(\s*(&(?:'\w+ )?(?:mut )?)self\b")


def typed_name(query: Query, unit: Unit, site: Site) -> str:
    """Such as `items: list[Item]`; empty for what is no variable, or has no sure type."""
    r, spelling = query.resolver, spelling_of(unit.language.name)
    resolved = r.site(unit, site)
    hits = resolved.hits
    if resolved.open or not hits or any(hit.decl.binding.kind not in _TYPED_KINDS for hit in hits):
        return ""
    origins, decl = Origins(query, unit), hits[0].decl
    name = query.source(unit.path).text(site.start, site.end)
    # Only a union is narrowed. Elsewhere, a declaration that has its type says more by itself.
    if not spelling.nulls and decl.binding.kind != "parameter" and _has_type(query, decl):
        return ""
    if site.role == Role.DECLARE:
        # A field is all that it is ever given, where a variable is what it is given here.
        hits = tuple(map(Hit, namesakes(decl))) if decl.is_member else hits
        values, origin = r.values_of(Resolution(hits)), origins.of_hits(hits)
    else:
        number = _narrowed(unit, site.node)
        values, origin = r.value(unit, number), origins.of(unit, number)
        if origin.nulls and is_ruled_out(query, unit.path, name, site.start):
            origin = _without_nulls(origin)
    if decl.binding.flags & Flag.RECEIVER and name == "self":
        return _receiver(query, unit, name, values, site.start)
    text = origin.text
    # Another file's type parameter has got here only because a call was not worked out.
    is_open = any(
        v.unit is not unit and v.binding.kind == "type parameter" for v in free_in(values)
    )
    if not text and origin.can_be_spelled and not is_open:
        text = spelled(r, values, spelling)
        text = text and " | ".join([text, *sorted(origin.nulls)])
    if not text or len(text) > _LONGEST:
        given = [hit.decl for hit in hits if hit.decl.binding.kind == "parameter"]
        return _as_declared(query, given[0], spelling) if given else ""
    is_local = decl.binding.kind == "variable" and decl.scope.kind != "module"
    return _declaration(spelling, name, text, is_local)


def _has_type(query: Query, decl: Decl) -> bool:
    text = written(query, decl)
    return bool(text.type) or text.rest_of_line.startswith("[")


def typed_receiver(query: Query, path: str, offset: int) -> tuple[str, int, int] | None:
    """The type of a `this`, with its extent. It is no name, so it is found by its member."""
    if query.snapshot.language(path) is None:
        return None
    data, unit = query.source(path).data, query.unit(path)
    for word in _RECEIVERS:
        name = word.rstrip(b".->")
        start = data.find(word, max(0, offset - len(name)), offset + len(word))
        for site in unit.facts.sites_at(start + len(word)) if start >= 0 else ():
            member = None if site.role == Role.DECLARE else unit.exprs[site.node]
            if isinstance(member, exprs.Member):
                values = query.resolver.value(unit, member.base)
                pointer = "*" if word == b"this->" else ""
                if text := _receiver(query, unit, name.decode(), values, start, pointer):
                    return text, start, start + len(name)
    return None


def _receiver(query: Query, unit: Unit, name: str, values: Values, at: int, mark: str = "") -> str:
    spelling = spelling_of(unit.language.name)
    around = [each for each in query.outline(unit.path).symbols if each.start <= at < each.end]
    head = query.source(unit.path).text(*around[-1].signature) if around else ""
    borrowed = found[1] if (found := _BORROWED.search(head)) else ""
    text = spelled(query.resolver, values, spelling)
    return _declaration(spelling, name, text and f"{borrowed}{text}{mark}", False)


def _as_declared(query: Query, decl: Decl, spelling: Spelling) -> str:
    """A parameter has no signature, and the line that it is on is mostly about others."""
    is_rest = decl.binding.flags & (Flag.REST | Flag.KEYWORD_REST)
    text = written(query, decl)
    marks = found[0] if is_rest and (found := re.search(r"(\*+|\.{3})$", text.lead)) else ""
    if not text.type and (decl.binding.type != NONE or re.search(r"\w[\s*&]*$", text.lead)):
        return ""
    name = marks + query.source(decl.unit.path).text(decl.binding.at, decl.binding.end)
    default = text.statement[: len(text.value.partition(",")[0])].rstrip()
    default = default if re.fullmatch(r" *=[^>].{0,80}", default) else ""
    return _declaration(spelling, name, text.type, False) or name + default


def _declaration(spelling: Spelling, name: str, text: str, is_variable: bool) -> str:
    if not text or len(text) > _LONGEST:
        return ""
    form = spelling.declaration if is_variable else re.sub("^(let|var) ", "", spelling.declaration)
    return form.format(name=name, type=text)


def _narrowed(unit: Unit, number: int) -> int:
    """The tests that hold at a name are the expressions right after it."""
    with contextlib.suppress(IndexError):  # It is the file's last.
        while isinstance(test := unit.exprs[number + 1], exprs.Narrowed) and test.subject == number:
            number += 1
    return number


def _without_nulls(origin: TypeOrigin) -> TypeOrigin:
    options = split(origin.text, "|")
    left = [each for each in options if each not in origin.nulls]
    return TypeOrigin(" | ".join(left) if left != options else "", is_lossy=origin.is_lossy)
