"""Refuse a move that parts a method from its type, or an unexported member from its users."""

from collections import defaultdict
from collections.abc import Iterator

from lodemap_base.errors import Refusal
from lodemap_index.model.exprs import Either, Member
from lodemap_index.model.facts import Role, Site
from lodemap_index.model.locations import PossibleUse
from lodemap_index.refactor.moves.go.name_checks import EXPORT_OR_GATHER, listed
from lodemap_index.refactor.moves.go.relocation import Relocation
from lodemap_index.refactor.moves.go.sources import GoFile, Package, is_exported
from lodemap_index.refactor.revision import Place
from lodemap_index.resolve.structural_types import satisfied_methods
from lodemap_index.resolve.values import Decl


def check_members(relocation: Relocation, package: Package) -> list[PossibleUse]:
    """Of a package that is split. Returns the uses that may be on the wrong side."""
    files = relocation.workspace.files_of(package)
    _check_methods(relocation, package, files)
    members = _unexported_members(relocation, files)
    _check_interfaces(relocation, members)
    parted, doubts = list[tuple[str, Place]](), []
    for file in files:
        for site, name in _member_uses(relocation, file, members):
            verdict = _is_parted(relocation, file, site, members[name])
            if verdict:
                parted.append((name, (file.path, site.start)))
            elif verdict is None:
                why = "may be an unexported member of what is now another package"
                doubts.append(PossibleUse(file.path, site.start, site.end, why))
    if parted:
        raise unexported_members(relocation, parted)
    return doubts


def unexported_members(relocation: Relocation, uses: list[tuple[str, Place]]) -> Refusal:
    return Refusal(
        "unexported fields or methods would be used from another package:"
        f" {listed(relocation, uses)}; {EXPORT_OR_GATHER}"
    )


def _check_methods(relocation: Relocation, package: Package, files: list[GoFile]) -> None:
    declared = relocation.workspace.declared(package)
    apart = [
        (symbol.title, (file.path, symbol.at))
        for file in files
        for symbol in file.symbols
        for place in declared.get(symbol.owner, ())
        if relocation.package_at(*place) != relocation.package_at(file.path, symbol.at)
    ]
    if apart:
        raise Refusal(
            f"a method has to be in its type's package, and {listed(relocation, apart)} would not"
            " be; move the type, which takes its methods along"
        )


def _unexported_members(relocation: Relocation, files: list[GoFile]) -> dict[str, list[Decl]]:
    found = defaultdict(list)
    for file in files:
        unit = relocation.workspace.query.unit(file.path)
        for decl in [Decl(unit, site.node) for site in file.sites if site.role == Role.DECLARE]:
            if decl.binding.kind in ("field", "method") and not is_exported(decl.binding.name):
                found[decl.binding.name].append(decl)
    return found


def _check_interfaces(relocation: Relocation, members: dict[str, list[Decl]]) -> None:
    """Only its own package can implement an interface's unexported method."""
    resolver = relocation.workspace.query.resolver
    parted = [
        (name, (method.unit.path, method.binding.at))
        for name, decls in members.items()
        if len({_home(relocation, decl) for decl in decls}) > 1
        for method in decls
        for wanted in satisfied_methods(resolver, method)
        if wanted in decls and _home(relocation, wanted) != _home(relocation, method)
    ]
    if parted:
        raise Refusal(
            "unexported methods would no longer implement an interface, which would be in another"
            f" package: {listed(relocation, parted)}; export them with `rename` first"
        )


def _member_uses(
    relocation: Relocation, file: GoFile, members: dict[str, list[Decl]]
) -> Iterator[tuple[Site, str]]:
    unit = relocation.workspace.query.unit(file.path)
    values = {head.start for head in file.free_names if not head.may_be_field}
    for site in file.sites:
        if site.role == Role.DECLARE or (name := file.spelled(site)) not in members:
            continue
        if isinstance(unit.exprs[site.node], Member | Either) and site.start not in values:
            yield site, name


def _is_parted(relocation: Relocation, file: GoFile, site: Site, decls: list[Decl]) -> bool | None:
    """None if that is not known. An unexported member is always one of the package's own."""
    here, query = relocation.package_at(file.path, site.start), relocation.workspace.query
    homes = {_home(relocation, decl) for decl in decls}
    if homes == {here}:
        return False
    if resolved := query.resolver.site(query.unit(file.path), site).decls:
        return all(_home(relocation, decl) != here for decl in resolved)
    return True if here not in homes and site.role != Role.KEY else None


def _home(relocation: Relocation, decl: Decl) -> Package:
    return relocation.package_at(decl.unit.path, decl.binding.at)
