"""Mend the relative paths in go.mod and go.work, when a module's folder moves."""

import posixpath
import re
from collections import defaultdict

from lodemap_index.languages.go.manifests import NAMES
from lodemap_index.lowering.manifests import join
from lodemap_index.refactor.moves.go.relocation import Relocation
from lodemap_index.refactor.splices import Splice

_FOLDER = re.compile(rb'//.*|(?<![^\s"(>])(\.\.?(?:/[^\s")]*)?)(?![^\s")])')


def mended_manifests(relocation: Relocation) -> defaultdict[str, list[Splice]]:
    workspace, splices = relocation.workspace, defaultdict[str, list[Splice]](list)
    if not any(posixpath.basename(path) in NAMES for path in relocation.paths):
        return splices
    snapshot = workspace.query.snapshot
    for path in [path for path in snapshot.ordered if posixpath.basename(path) in NAMES]:
        old, new = posixpath.dirname(path), posixpath.dirname(relocation.path_of(path))
        for found in _FOLDER.finditer(snapshot.source(path).data):
            if found[1]:
                module = relocation.home_of(join(old, written := found[1].decode()))
                if join(new, written) != module:
                    splices[path].append(Splice(*found.span(), _relative(new, module).encode()))
    return splices


def _relative(start: str, folder: str) -> str:
    """The folder may be above the root."""
    shared = len(posixpath.commonprefix([steps := folder.split("/"), ups := start.split("/")]))
    way = [".."] * len([*filter(None, ups[shared:])]) + [*filter(None, steps[shared:])]
    return "/".join(way if way[:1] == [".."] else [".", *way])
