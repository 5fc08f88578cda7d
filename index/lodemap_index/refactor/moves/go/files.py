"""Settle the package and the builds of each file that moves, and write them into it."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Iterator, Mapping
from functools import cache

from lodemap_index.languages.go import builds
from lodemap_index.refactor.moves.go import constraints
from lodemap_index.refactor.moves.go.manifests import mended_manifests
from lodemap_index.refactor.moves.go.mending import mend
from lodemap_index.refactor.moves.go.relocation import (
    Relocation,
    check_module,
    name_for,
    new_package,
)
from lodemap_index.refactor.moves.go.sources import TEST, GoFile, Package, is_test_file
from lodemap_index.refactor.moves.go.workspace import Workspace
from lodemap_index.refactor.revision import Revision
from lodemap_index.refactor.splices import Splice, line_start


def mend_for(revision: Revision, paths: Mapping[str, str]) -> list[str]:
    workspace = Workspace(revision.query)
    relocation, remarks = Relocation(workspace, paths), list[str]()
    moving = [workspace.files[p] for p in paths if p in workspace.files]
    moving = [file for file in moving if file.clause]
    has_manifest = any(
        posixpath.basename(path) == "go.mod" for pair in paths.items() for path in pair
    )
    for path in workspace.files if has_manifest else [file.path for file in moving]:
        check_module(relocation, path, relocation.path_of(path))
    _settle_packages(relocation, moving)
    splices = mended_manifests(relocation)
    for file in moving:
        old, new = file.package.name, relocation.packages[file.path].name
        if old != new:
            splices[file.path] += _renamed_clause(relocation, file)
            if not file.package.is_external_test:
                whole = file.package in relocation.successors
                remarks.append(
                    f"package {old} became {new}"
                    if whole
                    else f"{paths[file.path]} is in package {new}"
                )
        if constraint := _settle_constraint(relocation, file):
            splices[file.path] += _constrained(file, constraint)
            remarks.append(f"{paths[file.path]} keeps its builds by `//go:build {constraint}`")
    mend(revision, relocation, splices)
    for name in dict.fromkeys(package.name for package in relocation.left):
        remarks += workspace.unindexed_with(name) if name != "main" else []
    return list(dict.fromkeys(remarks))


def _settle_packages(relocation: Relocation, moving: list[GoFile]) -> None:
    workspace, arrivals = relocation.workspace, defaultdict[str, list[GoFile]](list)
    for file in moving:
        arrivals[posixpath.dirname(relocation.paths[file.path])].append(file)
    package_in = cache(workspace.package_in)
    for folder, files in arrivals.items():
        package = workspace.package_in(folder, relocation.paths)
        for file in sorted(files, key=lambda file: is_test_file(file.path)):
            own, old = package_in(file.package.folder), file.package
            if own is None or old.name not in (own.name, own.name + TEST):
                name = old.name  # A generator's, or one of several that nothing builds.
            else:
                package = package or _first_in(relocation, own, folder)
                is_outside = old != own and is_test_file(relocation.paths[file.path])
                name = package.name + TEST if is_outside else package.name
            relocation.packages[file.path] = Package(folder, name)
    for old in dict.fromkeys(file.package for file in moving):
        homes = {relocation.package_of(file.path) for file in _built(workspace, old)}
        if len(homes) == 1 and homes != {old} and not old.is_external_test:
            relocation.successors[old] = homes.pop()


def _built(workspace: Workspace, package: Package) -> list[GoFile]:
    """The files that importers get, or the tests if there are no others."""
    files = workspace.files_of(package)
    return [file for file in files if not is_test_file(file.path)] or files


def _first_in(relocation: Relocation, old: Package, folder: str) -> Package:
    """The package of a folder that has none yet. A name is kept unless it was its folder's."""
    workspace = relocation.workspace
    files = _built(workspace, old)
    going = [f for f in files if posixpath.dirname(relocation.path_of(f.path)) == folder]
    if old.name == "main" and any(s.title == "main" for file in going for s in file.symbols):
        return Package(folder, old.name)
    if len(going) < len(files):
        return new_package(relocation.modules, folder)
    was_named = old.name != "main" and old.name == name_for(workspace.modules, old.folder)
    name = name_for(relocation.modules, folder) if was_named else ""
    return Package(folder, name or old.name)


def _renamed_clause(relocation: Relocation, file: GoFile) -> Iterator[Splice]:
    assert file.clause is not None
    name, clause = (
        relocation.packages[file.path].name.encode(),
        line_start(file.text, file.clause[0]),
    )
    yield Splice(*file.clause, name)
    doc = re.compile(rb"(?m)^(?://|/\*)?\s*Package (%b)\b" % file.package.name.encode())
    if file.package in relocation.successors and (found := doc.search(file.text, 0, clause)):
        yield Splice(*found.span(1), name)


def _settle_constraint(relocation: Relocation, file: GoFile) -> str:
    """What the file now has to say, if its old name kept it to a platform and its new does not."""
    new, written = relocation.paths[file.path], builds.written_constraint(file.text)
    lost = [] if builds.tags_in_name(new) else builds.tags_in_name(file.path)
    needed = constraints.both(
        [written, *(t for t in lost if not constraints.implies(written, [t]))]
    )
    relocation.constraints[file.path] = constraints.both([needed, constraints.in_name(new)])
    return "" if needed == written else needed


def _constrained(file: GoFile, constraint: str) -> list[Splice]:
    assert file.clause is not None
    line, clause = f"//go:build {constraint}\n".encode(), line_start(file.text, file.clause[0])
    if old := constraints.lines_in(file.text, clause):
        return [Splice(*old[0], line), *(Splice(*span, b"") for span in old[1:])]
    return [Splice(0, 0, line + b"\n")]
