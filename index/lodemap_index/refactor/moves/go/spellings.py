"""Doubts about text that spells a package's old name or import path, which no compiler checks."""

import re
from collections.abc import Iterator

from lodemap_index.languages.go import LANGUAGE
from lodemap_index.model.declarations import CLASS_KINDS
from lodemap_index.model.locations import PossibleUse
from lodemap_index.navigation.mentions.file_kinds import DOCUMENT, PROSE, kind_of
from lodemap_index.refactor.moves.go.relocation import Relocation
from lodemap_index.refactor.moves.go.sources import GoFile, Package, is_test_file


def doubts(relocation: Relocation) -> Iterator[PossibleUse]:
    for package in relocation.left:
        yield from _type_names(relocation, package)
    yield from _import_paths(relocation)


def _type_names(relocation: Relocation, package: Package) -> Iterator[PossibleUse]:
    """`%T` and `reflect` spell a type with its package's name, and a test may expect that."""
    workspace = relocation.workspace
    types = [
        symbol.name
        for file in workspace.files_of(package)
        for symbol in file.symbols
        if symbol.kind in (*CLASS_KINDS, "type")
        and relocation.package_at(file.path, symbol.at).name != package.name
    ]
    spelled = re.compile(rf"\b{package.name}\.(?:{'|'.join(types)})\b".encode())
    suspects = workspace.query.mentioning(package.name, LANGUAGE) if types else ()
    for file in workspace.loaded([path for path in suspects if is_test_file(path)]):
        for found in spelled.finditer(file.text):
            if file.is_data(found.start()):
                yield PossibleUse(file.path, *found.span(), "spells the type's old package")


def _import_paths(relocation: Relocation) -> Iterator[PossibleUse]:
    """As in the linker's `-X path.name=value`, a generator's settings, or `go run path`."""
    workspace, patterns, words = relocation.workspace, list[str](), set[str]()
    for package in relocation.left:
        if package.is_external_test or not (path := workspace.modules.import_path(package.folder)):
            continue
        declared = workspace.declared(package).items()
        gone = [name for name, places in declared if relocation.package_at(*places[0]) != package]
        is_program = package.name == "main"
        if gone and not (is_program and relocation.is_renamed(package)):
            head = r"-X[ =]*[\"']?main" if is_program else re.escape(path)
            patterns.append(rf"{head}\.(?:{'|'.join(gone)})\b")
        new = relocation.successors.get(package)
        # A module's own path stands for much besides the package at its root.
        is_root = package.folder in workspace.modules.paths
        if new and not is_root and relocation.modules.import_path(new.folder) != path:
            patterns.append(rf"{re.escape(path)}(?![\w-]|/\w)")
        words.update(re.findall(r"[^\W\d]\w*", path)[-1:])
    if not patterns:
        return
    spelled, snapshot = re.compile("|".join(patterns).encode()), workspace.query.snapshot
    suspects = {
        *snapshot.not_code,
        *(p for word in (*words, "main") for p in snapshot.mentioning(word)),
    }
    for path in workspace.query.in_time(sorted(suspects)):
        if kind_of(path) not in (DOCUMENT, PROSE):
            file = workspace.files.get(path)
            for found in spelled.finditer(snapshot.source(path).data):
                if file is None or _is_loose(file, found.start()):
                    yield PossibleUse(path, *found.span(), "spells the old import path")


def _is_loose(file: GoFile, offset: int) -> bool:
    return file.is_data(offset) and not any(e.start <= offset < e.end for e in file.imports)
