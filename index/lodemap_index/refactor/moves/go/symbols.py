"""Move one declaration, or a type with its methods."""

import posixpath
import re
from collections.abc import Iterator, Sequence

from lodemap_base.errors import Refusal, quoted
from lodemap_base.wording import counted
from lodemap_index.languages.go import builds
from lodemap_index.refactor.edit_targets import EditTarget
from lodemap_index.refactor.moves.cuts import Cut, cut_of
from lodemap_index.refactor.moves.go import constraints, groups
from lodemap_index.refactor.moves.go.mending import mend
from lodemap_index.refactor.moves.go.relocation import Relocation, check_module, new_package
from lodemap_index.refactor.moves.go.sources import TEST, GoFile, Package, is_test_file
from lodemap_index.refactor.moves.go.workspace import Workspace
from lodemap_index.refactor.revision import Revision
from lodemap_index.refactor.splices import Splice

_LICENCE = re.compile(rb"(?i)copyright|spdx-|licen[cs]e")
_FIRST_COMMENT = re.compile(rb"(?:(?://(?!go:| \+build).*\n)+|/\*(?s:.*?)\*/\n)\n")


def move(revision: Revision, symbol: EditTarget, destination: str) -> list[str]:
    _prepare(revision, symbol.path, destination)
    workspace, overlay, mark = Workspace(revision.query), revision.overlay, revision.mark()
    source, arrival = workspace.files[symbol.path], workspace.files[destination].package
    spec = groups.spec_of(overlay, symbol)
    cuts = [groups.whole_cut(overlay, symbol, spec)]
    splices = groups.ungrouped(overlay, cuts[0], spec) if spec else []
    methods = list(_methods(workspace, source, symbol, arrival))
    cuts += [cut_of(overlay, method) for method in methods]
    relocation = Relocation(workspace, cuts=_joined(workspace, cuts), destination=destination)
    check_module(relocation, symbol.path, destination)
    _check_methods_are_alike(relocation, source, methods)
    mend(revision, relocation, {symbol.path: splices})
    if spec and splices:
        groups.close_gap(revision, symbol.path, spec, mark)
    remarks = [f"{counted(len(methods), 'method')} went with it"] if methods else []
    if relocation.crossings:
        remarks += workspace.unindexed_with(symbol.symbols[0].name)
    return remarks


def _prepare(revision: Revision, source: str, destination: str) -> None:
    """Give a new or an empty file its package clause."""
    workspace = Workspace(revision.query)
    existing = workspace.files.get(destination)
    for file in workspace.files[source], existing:
        if file and not file.clause and file.text.strip():
            raise Refusal(f"{quoted(file.path)} has no package clause; give it one first")
    if existing is None:
        revision.create(destination, _header(workspace, source, destination), like=source)
    elif existing.clause is None:
        header = _header(workspace, source, destination)
        revision.splice({destination: [Splice(0, len(existing.text), header)]})


def _header(workspace: Workspace, path: str, destination: str) -> bytes:
    """The new file is in the same builds, and under the same licence."""
    source, folder = workspace.files[path], posixpath.dirname(destination)
    package = source.package
    if folder != package.folder or (package.is_external_test and not is_test_file(destination)):
        package = workspace.package_in(folder) or new_package(workspace.modules, folder)
        if source.package.is_external_test and is_test_file(destination):
            package = Package(folder, package.name + TEST)
    first = _FIRST_COMMENT.match(source.text)
    header = first[0].decode() if first and _LICENCE.search(first[0]) else ""
    named = builds.tags_in_name(destination)
    tags = [] if named else builds.tags_in_name(path)
    constraint = constraints.both([builds.written_constraint(source.text), *tags])
    if not constraints.implies(constraints.both(named), [constraint]):
        header += f"//go:build {constraint}\n\n"
    return f"{header}package {package.name}\n".encode()


def _methods(
    workspace: Workspace, source: GoFile, symbol: EditTarget, arrival: Package
) -> Iterator[EditTarget]:
    """Within a package, those that were put in other files stay there."""
    own = symbol.symbols[0]
    others = [] if arrival == source.package else workspace.files_of(source.package)
    for file in workspace.loaded(dict.fromkeys(each.path for each in [source, *others])):
        for method in file.symbols:
            if method.owner == own.name and not own.owner:
                yield EditTarget(file.path, [method])


def _check_methods_are_alike(
    relocation: Relocation, source: GoFile, methods: Sequence[EditTarget]
) -> None:
    for method in methods:
        if relocation.build_changes(method.path, source.path):
            where = relocation.workspace.where(method.path, method.start)
            raise Refusal(
                f"the method {method.symbols[0].title} ({where}) has to be in its type's package,"
                " but is only for tests or for some builds; move it beside the type first, or"
                " move the files together"
            )


def _joined(workspace: Workspace, cuts: Sequence[Cut]) -> list[Cut]:
    """Neighbours keep the lines between them."""
    joined: list[Cut] = []
    for cut in cuts:
        last = joined[-1] if joined else None
        is_below = last is not None and last.path == cut.path and last.end <= cut.start
        if last and is_below and not workspace.files[cut.path].text[last.end : cut.start].strip():
            joined[-1] = last._replace(end=cut.end)
        else:
            joined.append(cut)
    return joined
