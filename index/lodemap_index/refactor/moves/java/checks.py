"""Refuse a move after which the code would not compile, whatever its imports."""

import posixpath
from collections.abc import Sequence

from lodemap_base.errors import Refusal, quoted
from lodemap_base.wording import some
from lodemap_index.model.locations import printable
from lodemap_index.refactor.moves.java.access import AccessCheck, Breach, place_of
from lodemap_index.refactor.moves.java.inheritance import inheritance_breaches
from lodemap_index.refactor.moves.java.relocation import Relocation
from lodemap_index.refactor.moves.java.wording import package_title, place
from lodemap_index.refactor.revision import Revision

_MOST_NAMED = 5
_MOST_TO_TAKE_ALONG = 2


def check_names(revision: Revision, move: Relocation) -> None:
    for each in move.moving:
        piece, package = move.pieces[each.path], move.package_after(each)
        name = posixpath.basename(piece.destination)
        is_renamed = not piece.is_whole or name != posixpath.basename(each.path)
        if is_renamed and move.is_public(each) and name != f"{each.name}.java":
            raise Refusal(
                f"{each.name} is public, so its file has to be {each.name}.java and not"
                f" {quoted(name)}; keep the name, or `rename` the type, which renames its file"
            )
        if package == each.package:
            continue
        for other in move.having_after(package, each.name):
            if other != each and other.package != each.package:
                raise Refusal(
                    f"{package_title(package)} already has a type {each.name}, at"
                    f" {place(move.query, other.path, other.at)}; `rename` one of them first"
                )
        for twin in move.having_after(each.package, each.name):
            if twin.package == each.package:
                revision.doubt(twin.path, *twin.span, "has the same full name, and stays")


def check_access(revision: Revision, move: Relocation) -> None:
    check = AccessCheck(revision, move)
    check.run()
    units = dict.fromkeys([*check.units, *map(move.query.unit, move.pieces)])
    breaches = [*inheritance_breaches(revision, move, list(units)), *check.breaches]
    if not breaches:
        return
    firsts: dict[tuple[object, str], Breach] = {}
    for each in sorted(breaches, key=lambda each: (each.path, each.at)):
        firsts.setdefault((each.decl, each.title), each)
    rows = [_row(move, each) for each in list(firsts.values())[:_MOST_NAMED]]
    rows += [f" and {len(firsts) - _MOST_NAMED} more"] if len(firsts) > _MOST_NAMED else []
    raise Refusal(
        "\n".join(
            [f"the move would part code from what it needs; {_advice(move, breaches)}", *rows]
        )
    )


def _advice(move: Relocation, breaches: Sequence[Breach]) -> str:
    """A package often has a second folder, among the tests."""
    places = [end for each in breaches for end in ((each.path, each.at), place_of(each.decl))]
    staying = sorted({path for path, at in places if not move.piece_at(path, at)} - {*move.pieces})
    folders = sorted({posixpath.dirname(path) for path in staying})
    left = {posixpath.dirname(path) for path in move.pieces}
    others = folders if staying[1:] and move.moving[1:] and left.isdisjoint(folders) else staying
    named = some([printable(each) for each in others], _MOST_TO_TAKE_ALONG)
    along = f"move {named} in the same call" if others else "keep the two together"
    is_sealed = all("sealed" in each.problem for each in breaches)
    return along if is_sealed else f"make these public, or {along}"


def _row(move: Relocation, breach: Breach) -> str:
    declared = place(move.query, *place_of(breach.decl))
    needed = posixpath.basename(place(move.query, breach.path, breach.at))
    return f" {declared} {breach.title} {breach.problem}; needed at {needed}"
