"""What a framework's module implements. It overrides only what the framework has."""

from collections.abc import Callable, Collection, Iterable, Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, Final, NamedTuple

from lodemap_index.model.exprs import Call, Member
from lodemap_index.model.facts import Role
from lodemap_index.resolve.values import UNRESOLVED, Decl, Resolution, Unit, Value, Values, combine

if TYPE_CHECKING:
    from lodemap_index.wiring.code import Code
    from lodemap_index.wiring.requests import Request
    from lodemap_index.wiring.routes import Route

FILE: Final = ""
"""The name of a link that leads to a file."""

Respell = Callable[[str], str] | None


class Meaning(NamedTuple):
    """What a link leads to. One that is certain and leads nowhere names nothing of ours."""

    decls: tuple[Decl, ...] = ()
    files: tuple[str, ...] = ()
    is_certain: bool = True
    respell: Respell = None
    """Takes the place of the link's, where the spelling depends on what is meant."""


UNKNOWN_MEANING: Final = Meaning(is_certain=False)
"""Leaves the place to the search for mentions, as if there were no link."""


@dataclass(frozen=True)
class Link:
    """A name that a framework looks up. Its meaning is worked out only if the name is asked for."""

    path: str
    start: int
    end: int
    name: str
    """That of the declaration which it may mean, or one of the framework's `spellings` of that."""
    meaning: "Callable[[Code], Meaning]"
    """It is kept for later questions, so it uses the `Code` that it is given, and no other."""
    respell: Respell = str
    """Its text once the declaration has a new name. If that is empty, a rename lists the place.

    With None, the text does not depend on the name.
    """
    role: int = Role.WIRING


class Framework:
    extends_resolver = False
    """Whether it overrides `resolution`, `member` or `value`.

    Their results are memoized with the resolver's. So they remember things only through
    `memoized`. They run for each expression, and have to say no quickly.
    """

    def is_used(self, code: "Code") -> bool:
        """Asked once the code is seen to mention it."""
        return True

    def routes(self, code: "Code") -> "Iterable[Route]":
        return ()

    def requesting(self, code: "Code") -> Iterable[str]:
        """The files that may hold requests."""
        return ()

    def requests(self, code: "Code", path: str) -> "Iterable[Request]":
        return ()

    def reads(self, code: "Code", path: str) -> bool:
        """Whether a file may hold links, as far as can be told without parsing it."""
        return False

    def may_link(self, code: "Code", path: str, start: int, end: int) -> bool:
        """Whether a link with a name may be at a word of a program, judged without its terms."""
        return True

    def links(self, code: "Code", path: str) -> Iterable[Link]:
        return ()

    def spellings(self, code: "Code", decl: Decl) -> Collection[str]:
        """The names of the links that may mean a declaration; none if no link can."""
        return (decl.binding.name,)

    def linking(self, code: "Code", decl: Decl) -> Iterable[str]:
        """Files that may link to a declaration, although none of its spellings is a word there."""
        return ()

    def linking_to_file(self, code: "Code", path: str) -> Iterable[str]:
        """Likewise, those that may link to a file without holding the start of its name."""
        return ()

    def generated(self, code: "Code", decl: Decl) -> Mapping[str, Respell]:
        """The other names that it makes of a declaration, as `author_id` of `author`.

        Where `member` resolves one to the declaration, in code or in a template, that is a use.
        """
        return {}

    def renamed_with(self, code: "Code", decl: Decl) -> Iterable[Decl]:
        """Declarations of the same name that it takes for one thing."""
        return ()

    def rename_warning(self, code: "Code", decl: Decl) -> str:
        """What outside the code goes by a declaration's name, such as a column."""
        return ""

    def remark(self, code: "Code", decl: Decl) -> str:
        """What it makes of a declaration's own name, for whoever asks for uses or renames it."""
        return ""

    def resolution(self, code: "Code", unit: Unit, expr: int, found: Resolution) -> Resolution:
        return found

    def member(self, code: "Code", receivers: Values, name: str, found: Resolution) -> Resolution:
        """Asked where a receiver is of a type of ours, holds one, or is nested in a prelude."""
        return found

    def member_sources(self, code: "Code", receiver: Value) -> tuple[Values, Iterable[str]]:
        """For completion: values whose members `member` lends, and the names that it makes up."""
        return (), ()

    def members_at(self, code: "Code", unit: Unit, use: Member) -> Mapping[str, Resolution]:
        """For completion: the members that `resolution` would find in this place."""
        return {}

    def keywords_of(self, code: "Code", unit: Unit, call: Call) -> Iterable[Decl]:
        """For completion: what a call's keywords may name, beside its parameters."""
        return ()

    def value(self, code: "Code", unit: Unit, expr: int, found: Values) -> Values:
        return found


def meaning_of(resolved: Resolution) -> Meaning:
    """Of a name that was looked up. It is certain if it can be only one thing."""
    decls = tuple(resolved.decls)
    is_one = len({(decl.unit, decl.binding.scope) for decl in decls}) <= 1
    return Meaning(decls, (), is_one and not resolved.open and not resolved.suspects)


def either(found: list[Resolution]) -> Resolution:
    """What one word means for each kind of data that it may be looked up in.

    Where it is also a map's key, or a library's member, it cannot be renamed with one of ours.
    """
    whole = combine(found) if found else UNRESOLVED
    is_mixed = bool(whole.decls) and not all(each.decls for each in found)
    return whole._replace(open=True) if is_mixed else whole


def fixed_link(
    place: tuple[str, int, int], name: str, meaning: Meaning, respell: Callable[[str], str] | None
) -> Link:
    """One whose meaning is known already."""
    return Link(*place, name, lambda code: meaning, respell)


def link_to_files(place: tuple[str, int, int], paths: Collection[str]) -> Link:
    return fixed_link(place, FILE, Meaning((), tuple(paths), len(paths) == 1), None)


def only_listed(new: str) -> str:
    """A link's `respell`, where changing its text would change something else as well."""
    return ""
