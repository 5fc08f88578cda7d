"""What a rename does to the names that frameworks look up, in strings and templates."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field

from lodemap_index.db.query import Query
from lodemap_index.navigation.mentions.possible import reason_of
from lodemap_index.navigation.references import alike
from lodemap_index.refactor.possible_uses import Word
from lodemap_index.refactor.splices import Splice
from lodemap_index.resolve.uses import Use
from lodemap_index.resolve.values import Decl
from lodemap_index.wiring.code import Code
from lodemap_index.wiring.detection import frameworks
from lodemap_index.wiring.links import is_settled, links_to


@dataclass
class Linked:
    splices: list[tuple[str, Splice]] = field(default_factory=list)
    doubts: dict[Word, str] = field(default_factory=dict)

    def without_rewritten(self, doubts: Mapping[Word, str]) -> dict[Word, str]:
        """A link may be longer than the word in it, as `shop.show` is."""
        done = {(path, at) for path, each in self.splices for at in range(each.start, each.end)}
        return {word: why for word, why in doubts.items() if word[:2] not in done}


def linked_by(query: Query, family: Collection[Decl], new: str) -> Linked:
    code, linked = Code(query), Linked()
    for thing in alike(sorted(family, key=lambda decl: (decl.unit.path, decl.number))):
        for link, meaning in links_to(code, tuple(thing)):
            word = Word(link.path, link.start, link.end)
            respell = meaning.respell or link.respell
            if respell is None:
                continue
            if meaning.is_certain and (text := respell(new)):
                linked.splices.append((link.path, Splice(link.start, link.end, text.encode())))
            else:
                linked.doubts[word] = reason_of(query, Use(*word, link.role))
    return linked


def renamed_with(query: Query, decl: Decl) -> list[Decl]:
    code = Code(query)
    return [other for each in frameworks(code) for other in each.renamed_with(code, decl)]


def framework_warnings(query: Query, family: Collection[Decl]) -> list[str]:
    """The first alone."""
    code, decls = Code(query), sorted(family, key=lambda decl: (decl.unit.path, decl.number))
    warnings = (each.rename_warning(code, decl) for decl in decls for each in frameworks(code))
    return [first] if (first := next(filter(None, warnings), "")) else []


def without_settled(query: Query, doubts: Mapping[Word, str]) -> dict[Word, str]:
    code = Code(query)
    return {word: why for word, why in doubts.items() if not is_settled(code, *word)}
