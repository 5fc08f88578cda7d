"""Which symbols and files the rest of the code leans on."""

import math
import random
import time
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence

from lodemap_index.db.query import Query
from lodemap_index.files.is_test import is_test_file
from lodemap_index.files.text.words import needle
from lodemap_index.model.declarations import DATA_KINDS, Symbol
from lodemap_index.model.exprs import NONE
from lodemap_index.model.facts import Role
from lodemap_index.model.outline import Outline
from lodemap_index.resolve.family import principal, twins
from lodemap_index.resolve.values import Decl

_CANDIDATES = 1000
_KEPT = 50
_TOLERATED_CHANGE = 0.02
_FEW_FILES = 50
_SAMPLED, _SAMPLING_SECONDS = 2000, 4.0
"""With more files, only these many count as users, or as many as there is time for."""
_DAMPING = 0.85
_ROUNDS = 20
_UNRANKED = ("test", "section", "rule", "extension", "namespace", "constructor")


def _product(query: Query) -> list[str]:
    """The code that counts: tests use everything, so they would only blur the picture."""
    code = query.snapshot.code
    return [path for path in code if not is_test_file(path)] or code


def _sample(paths: list[str]) -> list[str]:
    return random.Random(1).sample(paths, _SAMPLED) if len(paths) > _SAMPLED else paths


def _mentions(query: Query) -> Counter[bytes]:
    counts: Counter[bytes] = Counter()
    for path in _sample(_product(query)):
        counts.update(query.snapshot.entries[path].vocabulary.split())
    return counts


def outermost(query: Query, path: str) -> list[Symbol]:
    return _outermost(query.outline(path))


def _outermost(outline: Outline) -> list[Symbol]:
    return [
        symbol
        for symbol in outline.symbols
        if symbol.kind not in _UNRANKED
        and not symbol.owner
        and (symbol.parent == NONE or outline.symbols[symbol.parent].kind == "namespace")
    ]


def files_by_mentions(query: Query, paths: Sequence[str]) -> list[str]:
    """A rough order that needs no resolving: by how many files spell what each declares."""
    if len(paths) < _FEW_FILES:
        return sorted(paths, key=is_test_file)
    counts = _mentions(query)

    def weight(path: str) -> float:
        outer = _outermost(query.outline(path).passing())
        names = {s.name for s in outer if s.kind not in DATA_KINDS}
        return sum(float(counts[needle(name).strip()]) ** 0.5 for name in names)

    return sorted(paths, key=lambda path: (is_test_file(path), -weight(path)))


class CentralSymbols:
    """The most central symbols. In a large workspace, a few edits are not worth ranking again."""

    def __init__(self) -> None:
        self._ranked: list[tuple[str, str]] = []
        self._basis: dict[str, bytes] = {}

    def of(self, query: Query) -> Iterator[tuple[str, Symbol]]:
        basis = {path: query.snapshot.entries[path].digest for path in _product(query)}
        ranked = self._ranked
        if len(basis.items() ^ self._basis.items()) > _TOLERATED_CHANGE * len(basis):
            ranked = [
                (d.unit.path, query.outline(d.unit.path).symbols[d.binding.symbol].name)
                for d in _central(query)[:_KEPT]
            ]
            if not query.unsearched and not query.snapshot.unread:
                self._ranked, self._basis = ranked, basis
        for path, name in ranked:
            for symbol in [s for s in outermost(query, path) if s.name == name][:1]:
                yield path, symbol


def _central(query: Query) -> list[Decl]:
    """The most central first.

    The most mentioned names are resolved, and files are ranked by PageRank over those uses. A
    symbol has the rank that flows to it.
    """
    uses = _uses(query)
    ranks = dict.fromkeys(uses, 1.0)
    flows: dict[Decl, float] = {}
    for _ in range(_ROUNDS):
        flows = defaultdict(float)
        for path, used in uses.items():
            for decl in used:
                flows[decl] += ranks[path] / (len(used) + 2)
        ranks = dict.fromkeys(uses, 1 - _DAMPING)
        for decl, flow in flows.items():
            ranks[decl.unit.path] = ranks.get(decl.unit.path, 0) + _DAMPING * flow
    users = Counter(decl for used in uses.values() for decl in used)
    # Rank alone favours a helper of one central file; the count alone, a constant.
    return sorted(users, key=lambda decl: (-flows[decl] * users[decl], decl.unit.path, decl.number))


def _uses(query: Query) -> dict[str, list[Decl]]:
    counts, r = _mentions(query), query.resolver
    product = list(query.outlines(_product(query)))
    outlines = (query.outline(path).passing() for path in product)
    declared = {s.name for each in outlines for s in _outermost(each) if len(s.name) > 1}
    names = sorted(declared, key=lambda name: (-counts[needle(name).strip()], name))[:_CANDIDATES]
    uses: dict[str, list[Decl]] = {}
    enough = time.monotonic() + _SAMPLING_SECONDS if len(product) > _SAMPLED else math.inf
    for path in query.each(_sample(product)):
        if time.monotonic() > enough:
            break
        unit, found = query.unit(path), []
        for name in filter(unit.facts.has_sites, names):
            site = next((s for s in unit.facts.sites(name) if s.role != Role.DECLARE), None)
            for decl in r.site(unit, site).decls[:1] if site else ():
                whole = principal(twins(r, decl)[0])
                is_outer = whole.owner is None or whole.owner.binding.kind == "namespace"
                if is_outer and whole.binding.symbol != NONE and whole.unit is not unit:
                    found.append(whole)
        uses[path] = list(dict.fromkeys(found))
    return uses
