"""Find the uses that only a shared package allows, and that a move would part from their targets.

Each use is judged twice by the rules of JLS 6.6: with the packages as they are, and as they would
be. It is a breach if it is allowed only before.
"""

import re
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from tree_sitter import Node

from lodemap_index.model.declarations import CLASS_KINDS, CONSTRUCT, Flag
from lodemap_index.model.exprs import NONE, Member
from lodemap_index.model.facts import Role, Site
from lodemap_index.refactor.moves.java.modifiers import (
    Limit,
    has_modifier,
    limit_of,
    limit_of_unwritten_constructor,
)
from lodemap_index.refactor.moves.java.relocation import Relocation
from lodemap_index.refactor.revision import Revision
from lodemap_index.resolve.ancestry import ancestry, derives
from lodemap_index.resolve.calls import call_of, signatures_called
from lodemap_index.resolve.class_members import own_members
from lodemap_index.resolve.generics import concrete
from lodemap_index.resolve.uses import may_name
from lodemap_index.resolve.values import Decl, Resolution, Unit, our_declarations

PackageAt = Callable[[str, int], str]

_CONSTRUCTOR_REFERENCE = re.compile(rb"\s*(?:<[^;(){}]*>\s*)?::\s*new\b")


class Breach(NamedTuple):
    decl: Decl
    title: str
    problem: str
    path: str
    at: int


class _Target(NamedTuple):
    """A declaration or, for a constructor that is not written out, its class."""

    decl: Decl
    limit: Limit
    is_constructor: bool = False

    @property
    def owner(self) -> Decl | None:
        is_unwritten = self.is_constructor and self.decl.binding.kind in CLASS_KINDS
        return self.decl if is_unwritten else self.decl.owner


def place_of(decl: Decl) -> tuple[str, int]:
    return decl.unit.path, decl.binding.at


def title_of(decl: Decl, is_constructor: bool = False) -> str:
    if is_constructor:
        owner = decl.owner if decl.binding.name == CONSTRUCT and decl.owner else decl
        return f"the constructor of {title_of(owner)}"
    outer = title_of(decl.owner) if decl.is_member and decl.owner else ""
    return f"{outer}.{decl.binding.name}".strip(".")


def takes(method: Decl, count: int) -> bool:
    """Whether it can be called with so many arguments."""
    parameters = [method.unit.bindings[number] for number in method.binding.params]
    needed = sum(not parameter.flags & Flag.REST for parameter in parameters)
    return count == needed or needed < min(count, len(parameters))


def split_packages(move: Relocation) -> set[str]:
    """Those whose code does not all stay together, or that is joined by more."""
    found = set()
    for package in move.left:
        homes = {move.package_after(each) for each in move.all_of(package)}
        others = {home for home in homes - {package} if move.members.get(home)}
        found |= {package, *others} if others or len(homes) > 1 else set()
    return found


class AccessCheck:
    def __init__(self, revision: Revision, move: Relocation) -> None:
        self._revision, self._overlay, self._move = revision, revision.overlay, move
        self._query, self._r = move.query, move.query.resolver
        self.breaches: list[Breach] = []
        members = [path for each in split_packages(move) for path in move.members[each]]
        paths = sorted(path for path in members if path.endswith(".java"))
        self.units = [self._query.unit(path) for path in self._query.each(paths)]
        self._limited: dict[str, list[Decl]] = {}
        for decl in (each for unit in self.units for each in _members(unit)):
            if limit_of(self._query, decl):
                self._limited.setdefault(decl.binding.name, []).append(decl)

    def run(self) -> None:
        names = self._names_at_risk()
        for unit in self.units:
            is_moved = unit.path in self._move.pieces
            for name in sorted(unit.facts.names if is_moved else names & {*unit.facts.names}):
                for site in unit.facts.sites(name):
                    if site.role != Role.DECLARE:
                        self._check(unit, name, site)

    def _names_at_risk(self) -> set[str]:
        """For code that stays: what moves, and what is inherited through something that does."""
        move, names = self._move, {CONSTRUCT}
        for unit in (unit for unit in self.units if unit.path in move.pieces):
            own = [each for each in _members(unit) if move.piece_at(unit.path, each.binding.at)]
            classes = [each for each in own if each.binding.kind in CLASS_KINDS]
            has_hidden_type = any(limit_of(self._query, each) for each in classes)
            names |= {each.binding.name for each in (own if has_hidden_type else classes)}
            above = {base for each in classes for base in ancestry(self._r, each).classes}
            names |= {
                n for n, decls in self._limited.items() if any(d.owner in above for d in decls)
            }
        return names

    def _check(self, unit: Unit, name: str, site: Site) -> None:
        resolved = self._r.site(unit, site)
        decls = resolved.decls or [d for d in resolved.suspects if d.binding.name == name]
        if not decls and not resolved.hits:
            self._check_unresolved(unit, name, site, resolved)
            return
        targets = [_Target(d, limit_of(self._query, d), name == CONSTRUCT) for d in decls]
        self._judge(unit, site, targets)
        for decl in decls[:1]:
            if decl.binding.kind == "class":
                self._judge(unit, site, self._constructors(unit, site, decl))
            elif decl.is_member and site.role != Role.IMPORT:
                self._check_types_passed(unit, site, decl)

    def _check_unresolved(self, unit: Unit, name: str, site: Site, resolved: Resolution) -> None:
        call = call_of(unit, site.node)
        for decl in self._limited.get(name, ()):
            target = _Target(decl, limit_of(self._query, decl))
            is_unfit = call and decl.binding.kind == "method" and not takes(decl, len(call.args))
            is_possible = not is_unfit and may_name(self._r, unit, site, resolved, decl)
            if is_possible and self._loses(unit, site, target):
                self._doubt(unit, site, f"may be {title_of(decl)}, which is {target.limit}")

    def _judge(self, unit: Unit, site: Site, targets: Sequence[_Target]) -> None:
        """Several targets are overloads, of which the use may mean any."""
        lost = [target for target in targets if self._loses(unit, site, target)]
        for decl, limit, is_constructor in lost[:1]:
            title = title_of(decl, is_constructor)
            if len(lost) == len(targets):
                self.breaches.append(Breach(decl, title, f"is {limit}", unit.path, site.start))
            elif site.role != Role.IMPORT:
                self._doubt(unit, site, f"may be an overload of {title} that is {limit}")
        move = self._move
        for target in targets:
            is_gained = self._allows(unit, site, target, move.new_package) and not self._allows(
                unit, site, target, move.old_package
            )
            if is_gained and target.decl.binding.kind == "method":
                title = title_of(target.decl, target.is_constructor)
                self._doubt(unit, site, f"may now reach an overload of {title} that it could not")

    def _constructors(self, unit: Unit, site: Site, made: Decl) -> list[_Target]:
        """Those that a mention of a class may call."""
        call = call_of(unit, site.node)
        if call is not None and call.constructs:
            found = signatures_called(self._r, unit, call)
        elif _CONSTRUCTOR_REFERENCE.match(self._query.source(unit.path).data, site.end):
            found = [Decl(made.unit, number) for number in own_members(made, CONSTRUCT, False)]
        else:
            return []
        if own := [_Target(d, limit_of(self._query, d), True) for d in found if d.owner == made]:
            return own
        limit = limit_of_unwritten_constructor(self._query, made, bool(call and call.args))
        is_told = limit == limit_of(self._query, made) == "package-private"
        return [] if is_told else [_Target(made, limit, True)]

    def _check_types_passed(self, unit: Unit, site: Site, member: Decl) -> None:
        """Code may handle a value of a hidden type without ever naming the type."""
        for receiver in self._receivers(unit, site):
            if self._is_hidden(unit, site, receiver) and receiver == member.owner:
                problem = "is package-private"
                self.breaches.append(
                    Breach(receiver, title_of(receiver), problem, unit.path, site.start)
                )
        binding = member.binding
        written = [binding.type, *(member.unit.bindings[n].type for n in binding.params)]
        values = [v for expr in written if expr != NONE for v in self._r.value(member.unit, expr)]
        for each in our_declarations(values):
            if each.binding.kind in CLASS_KINDS and self._is_hidden(unit, site, each):
                self._doubt(
                    unit, site, f"takes or gives {title_of(each)}, which is package-private"
                )

    def _is_hidden(self, unit: Unit, site: Site, named: Decl) -> bool:
        if limit_of(self._query, named) != "package-private":
            return False
        here, there = (unit.path, site.start), (named.unit.path, named.binding.at)
        old, new = self._move.old_package, self._move.new_package
        return old(*here) == old(*there) and new(*here) != new(*there)

    def _loses(self, unit: Unit, site: Site, target: _Target) -> bool:
        move = self._move
        return not self._allows(unit, site, target, move.new_package) and self._allows(
            unit, site, target, move.old_package
        )

    def _allows(self, unit: Unit, site: Site, target: _Target, package_at: PackageAt) -> bool:
        if not target.limit:
            return True
        r, owner = self._r, target.owner
        home = package_at(target.decl.unit.path, target.decl.binding.at)
        is_near = package_at(unit.path, site.start) == home
        if target.limit == "protected":
            return is_near or (owner is not None and self._inherits(unit, site, target, owner))
        if not is_near or owner is None or target.is_constructor:
            return is_near
        # A class of another package does not inherit it, and so cannot hand it down.
        heirs = self._receivers(unit, site) or self._classes_around(unit, site)
        heir = next((each for each in heirs if derives(r, each, owner)), owner)
        between = [each for each in ancestry(r, heir).classes if derives(r, each, owner)]
        return all(package_at(each.unit.path, each.binding.at) == home for each in between)

    def _inherits(self, unit: Unit, site: Site, target: _Target, owner: Decl) -> bool:
        """Whether a subclass in another package may use a protected member in this way."""
        r = self._r
        if target.is_constructor:
            return self._query.source(unit.path).data.startswith(
                (b"super", b"this"), site.start
            ) or self._makes_anonymous_class(unit, site)
        heirs = [each for each in self._classes_around(unit, site) if derives(r, each, owner)]
        is_type = target.decl.binding.kind in CLASS_KINDS
        receivers = self._receivers(unit, site)
        if is_type or not receivers or has_modifier(self._query, target.decl, "static"):
            return bool(heirs)
        return any(derives(r, receiver, heir) for receiver in receivers for heir in heirs)

    def _receivers(self, unit: Unit, site: Site) -> list[Decl]:
        expr = unit.exprs[site.node]
        if not isinstance(expr, Member) or expr.base == NONE:
            return []
        values = concrete(self._r, self._r.value(unit, expr.base))
        return [decl for decl in our_declarations(values) if decl.binding.kind in CLASS_KINDS]

    def _classes_around(self, unit: Unit, site: Site) -> list[Decl]:
        """The innermost first. A class's own header is not inside it."""
        classes = {d.binding.at: d for d in _bindings(unit) if d.binding.kind in CLASS_KINDS}
        found, node = [], self._node(unit, site)
        while node is not None:
            if node.type.endswith("_body") and node.parent is not None:
                name = node.parent.child_by_field_name("name") or node
                decl = classes.get(node.start_byte) or classes.get(name.start_byte)
                found += [decl] if decl else []
            node = node.parent
        return found

    def _makes_anonymous_class(self, unit: Unit, site: Site) -> bool:
        node = self._node(unit, site)
        while node is not None and "type" in node.type:
            node = node.parent
        return (
            node is not None and node.children[-1:] != [] and node.children[-1].type == "class_body"
        )

    def _node(self, unit: Unit, site: Site) -> Node | None:
        tree = self._overlay.syntax(unit.path, self._query.source(unit.path).data)
        return tree.root.descendant_for_byte_range(site.start, site.end)

    def _doubt(self, unit: Unit, site: Site, why: str) -> None:
        self._revision.doubt(unit.path, site.start, site.end, why)


def _bindings(unit: Unit) -> Iterator[Decl]:
    return (Decl(unit, number) for number, _ in enumerate(unit.bindings))


def _members(unit: Unit) -> Iterator[Decl]:
    """With the top-level types."""
    return (d for d in _bindings(unit) if d.is_member or d.binding.kind in CLASS_KINDS)
