"""Mend the paths in package.json and tsconfig.json that name what moves."""

import posixpath
import re
from collections.abc import Iterator

from lodemap_index.languages.typescript.modules import ENTRY_FIELDS
from lodemap_index.lowering.manifests import join
from lodemap_index.refactor.moves.typescript.layout import (
    Layout,
    Relocation,
    relative,
    written_like,
)
from lodemap_index.refactor.moves.typescript.literals import fixed_folders
from lodemap_index.refactor.splices import Splice

COMPILER_CONFIG = re.compile(r"(?:^|/)[tj]sconfig[^/]*\.json\Z")
_TOKEN = re.compile(rb'(?s)"((?:[^"\\\n]|\\.)*)"(\s*:)?|//[^\n]*|/\*.*?\*/|[{}]')
_IN_PACKAGE = re.compile("|".join([*ENTRY_FIELDS, "bin", "exports", "imports", "files"]))
_IN_CONFIG = re.compile(
    r"files|include|exclude|extends|references/path"
    r"|compilerOptions/(?:baseUrl|rootDirs?|outDir|declarationDir|typeRoots|(?P<alias>paths))"
)


def mended_manifests(before: Layout, to: Relocation) -> dict[str, list[Splice]]:
    found = {
        path: list(_mended(before, to, path))
        for path in before.paths
        if posixpath.basename(path) == "package.json" or COMPILER_CONFIG.search(path)
    }
    return {path: splices for path, splices in found.items() if splices}


def _mended(before: Layout, to: Relocation, path: str) -> Iterator[Splice]:
    is_package = not COMPILER_CONFIG.search(path)
    folder, new_folder = posixpath.dirname(path), posixpath.dirname(to(path))
    for keys, token in _values(before.text(path).encode()):
        field = (_IN_PACKAGE if is_package else _IN_CONFIG).match(keys)
        written = token[1].decode()
        if field is None or keys[field.end()] != "/" or written.startswith(("/", "$")):
            continue
        if keys.startswith(("extends/", "imports/")) and not written.startswith("."):
            continue  # It names a package.
        base, new_base = folder, new_folder
        if field.lastgroup and (url := before.lookup.options_from(path).base_url) is not None:
            base, new_base = url, to(url)
        fixed = fixed_folders(written) if "*" in written else written
        if (place := to(join(base, fixed))) != join(new_base, fixed):
            new = written_like(fixed or "./", relative(new_base, place))
            yield Splice(token.start(1), token.start(1) + len(fixed.encode()), new.encode())


def _values(text: bytes) -> Iterator[tuple[str, re.Match[bytes]]]:
    """Each string that is no key, after the keys that lead to it, each with a slash behind it."""
    keys: list[str] = []
    for token in _TOKEN.finditer(text):
        if token[0] == b"{":
            keys.append("")
        elif token[0] == b"}":
            del keys[-1:]
        elif token[2]:
            keys[-1:] = [token[1].decode()]
        elif token[1]:
            yield "".join(f"{key}/" for key in keys), token
