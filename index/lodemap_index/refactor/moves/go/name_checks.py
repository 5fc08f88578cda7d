"""Refuse a move after which a package-level name is out of reach, or means something else."""

from collections.abc import Iterable, Sequence

from lodemap_base.errors import Refusal
from lodemap_base.wording import some
from lodemap_index.languages.go.name_rules import PREDECLARED
from lodemap_index.refactor.moves.go import constraints
from lodemap_index.refactor.moves.go.references import Reference, References
from lodemap_index.refactor.moves.go.relocation import Relocation
from lodemap_index.refactor.moves.go.sources import DOT, Package, is_exported, is_test_file
from lodemap_index.refactor.revision import Place

EXPORT_OR_GATHER = "export them with `rename`, or gather what goes in one file and move that"

_MOST_NAMES = 8
_IN_TESTS = "_in_tests"
"""A tag that stands for a file's name ending in `_test.go`."""


def check_names(relocation: Relocation, references: References) -> None:
    _check_programs(relocation)
    _check_are_new(relocation, references)
    uses = [each for each in references.all if each.through or not each.head.may_be_field]
    crossing = [
        each for each in uses if each.declared and each.target != relocation.package_of(each.holder)
    ]
    if unexported := [each for each in crossing if not is_exported(each.name)]:
        raise Refusal(
            "unexported names would be used from another package:"
            f" {listed(relocation, [(each.name, each.place) for each in unexported])};"
            f" {EXPORT_OR_GATHER}"
        )
    for each in uses:
        if each.declared:
            _check_is_built(relocation, each)
        _check_keeps_meaning(relocation, each)
        _check_needs_no_preamble(relocation, each)


def listed(relocation: Relocation, uses: Iterable[tuple[str, Place]]) -> str:
    """Names, each with the first of its places."""
    first: dict[str, Place] = {}
    for name, place in uses:
        first.setdefault(name, place)
    where = relocation.workspace.where
    return some([f"{name} ({where(*place)})" for name, place in first.items()], _MOST_NAMES)


def _check_programs(relocation: Relocation) -> None:
    """A program keeps its `main`, unless all of it becomes a library."""
    for package in relocation.split:
        places = relocation.workspace.declared(package).get("main", [])
        staying = [f for f in relocation.holders_in(package) if not is_test_file(f.path)]
        if (
            package.name == "main"
            and places
            and staying
            and "main" not in relocation.declared[package]
        ):
            raise Refusal(
                f"{package} would be left without {listed(relocation, [('main', places[0])])};"
                " move its folder, to move the program"
            )


def _check_needs_no_preamble(relocation: Relocation, use: Reference) -> None:
    if use.through and use.through.path == "C" and use.holder != use.file.path:
        raise Refusal(
            f"C.{use.name} at {relocation.workspace.where(*use.place)} comes from the C code above"
            ' its file\'s `import "C"`, which cannot go along; move the whole file'
        )


def _check_are_new(relocation: Relocation, references: References) -> None:
    workspace = relocation.workspace
    for package in dict.fromkeys(map(relocation.package_of, relocation.receivers)):
        declared, clashes = relocation.declared[package], []
        arriving = {n: p for n, p in declared.items() if any(relocation.moves(*at) for at in p)}
        for name, places in arriving.items():
            for one in [place for place in places if relocation.moves(*place)]:
                clashes += [
                    (name, at) for at in places if at != one and _clash(relocation, one, at)
                ]
        for file in workspace.files_of(package):
            if file.path not in relocation.packages:
                in_use = {r.through for r in references.of(file) if r.target != package}
                clashes += [
                    (name, (file.path, each.start))
                    for each, local in references.local_names[file.path].items()
                    if each in in_use
                    for name in (arriving if local == DOT else arriving.keys() & {local})
                    if local != DOT or workspace.exports(file.path, each.path, name)
                ]
        if clashes:
            raise Refusal(
                f"{package} already has {listed(relocation, clashes)}; rename one of the two first"
            )


def _clash(relocation: Relocation, one: Place, other: Place) -> bool:
    files, paths = relocation.workspace.files, (one[0], other[0])
    were_together = files[one[0]].package == files[other[0]].package and constraints.overlap(
        *map(relocation.constraint_before, paths)
    )
    after = [relocation.constraint_of(relocation.holder(*place)) for place in (one, other)]
    return not were_together and constraints.overlap(*after)


def _check_is_built(relocation: Relocation, use: Reference) -> None:
    """Each build that has a use needs a declaration."""
    if not relocation.moves(*use.place) and not any(relocation.moves(*p) for p in use.declared):
        return
    holders = [relocation.holder(*place) for place in use.declared]
    after = [(relocation.path_of(h), relocation.constraint_of(h)) for h in [use.holder, *holders]]
    paths = [use.file.path, *(path for path, _ in use.declared)]
    before = [(path, relocation.constraint_before(path)) for path in paths]
    if _is_supplied(before[0], before[1:]) and not _is_supplied(after[0], after[1:]):
        path, constraint = after[1]
        only = "its own package's tests" if is_test_file(path) else f"builds with `{constraint}`"
        raise Refusal(
            f"{use.name} is used at {relocation.workspace.where(*use.place)}, but would be"
            f" declared in {path}, which is only for {only}; keep the two in files of one kind"
        )


def _is_supplied(user: tuple[str, str], declarers: Sequence[tuple[str, str]]) -> bool:
    """Each is a file's path and its constraint."""

    def in_full(path: str, constraint: str) -> str:
        return constraints.both([constraint, _IN_TESTS if is_test_file(path) else ""])

    folder = user[0].rpartition("/")[0]
    seen = [
        in_full(path, constraint)
        for path, constraint in declarers
        if not is_test_file(path) or path.rpartition("/")[0] == folder
    ]
    return constraints.implies(in_full(*user), seen)


def _check_keeps_meaning(relocation: Relocation, use: Reference) -> None:
    package, head = relocation.package_of(use.holder), use.head
    if use.target == package and use.through and use.file.hides(use.name, head.scope, head.start):
        raise Refusal(
            f"{head.name}.{use.name} at {relocation.workspace.where(*use.place)} would become"
            f" {use.name}, which is a local name there; rename that first"
        )
    is_built_in = use.target is None and use.name in PREDECLARED
    if is_built_in and (hiding := _new_to(relocation, use, package)):
        where = relocation.workspace.where
        raise Refusal(
            f"the built-in {use.name} at {where(*use.place)} would be hidden by the"
            f" {use.name} declared at {where(*hiding[0])}; rename that first"
        )


def _new_to(relocation: Relocation, use: Reference, package: Package) -> list[Place]:
    """The declarations of a name that come to share a package with a use of it."""
    is_entered = any(new == package for _, new in relocation.crossings)
    return relocation.declared[package].get(use.name, []) if is_entered else []
