"""Name the code that makes each kind of cached result, so that another version's is never used.

A version is a hash of some modules and of all of lodemap's that they import, so no list has to be
kept in step with the code. Modules that are imported by a computed name are given as patterns.
"""

import hashlib
import re
from functools import cache
from importlib.util import find_spec
from pathlib import Path

import lodemap_base
from lodemap_index.languages.registry import BY_DIALECT

_PACKAGE = Path(__file__).parent.parent
_FOLDERS = {b"index": _PACKAGE, b"base": Path(lodemap_base.__file__).parent}
_IMPORT = re.compile(rb"from lodemap_(index|base)([\w.]*) import (\([^)]*|.*)")
_LANGUAGES = "languages/*/__init__.py"


@cache
def extractor_version(dialect: str) -> bytes:
    language = BY_DIALECT[dialect.partition("+")[0]]  # What follows asks for another product.
    folder = language.package.partition(".")[2].replace(".", "/")
    grammars = " ".join([dialect, *map(_installed, ("tree-sitter", *language.distributions))])
    code = _digest("syntax/parsing.py", f"{folder}/*.py")
    return hashlib.sha256(code + grammars.encode()).digest()[:8]


def chunker_version() -> bytes:
    """Of the chunks that search by intent goes through."""
    return _digest("search/chunks.py")[:4]


def lens_version() -> bytes:
    """Of the architecture, which rests on the resolver and the preludes too."""
    return _digest("architecture/*.py", "languages/*/*.*", "frameworks/**/*.py")[:8]


def scanner_version() -> bytes:
    """Of what is read from a file without parsing it."""
    return _digest("files/scanner.py", _LANGUAGES)[:8]


@cache
def _digest(*patterns: str) -> bytes:
    pending = [path for pattern in patterns for path in _PACKAGE.glob(pattern)]
    digests: dict[Path, bytes] = {}
    while pending:
        if (path := pending.pop()) not in digests:
            digests[path], imported = _source(path)
            pending += imported
    return hashlib.sha256(b"".join(sorted(digests.values()))).digest()


@cache
def _source(path: Path) -> tuple[bytes, list[Path]]:
    """A file's digest, and those that load with it. `ast` is too slow for every start."""
    text = path.read_bytes()
    packages = (folder / "__init__.py" for folder in path.parents[:2])
    imported = list(filter(Path.is_file, packages))
    for package, module, names in _IMPORT.findall(text):
        place = _FOLDERS[package].joinpath(*module.decode().split("."))
        if place.is_dir():
            inside = [place / f"{name}.py" for name in re.findall(r"\w+", names.decode())]
            imported += [place / "__init__.py", *filter(Path.is_file, inside)]
        else:
            imported.append(place.with_suffix(".py"))
    return hashlib.sha256(text).digest(), imported


def _installed(distribution: str) -> str:
    """A grammar's version, by its metadata folder; importlib.metadata takes 40 ms to import."""
    name = distribution.replace("-", "_")
    spec = find_spec(name)
    site = Path(spec.origin).parent.parent if spec and spec.origin else _PACKAGE
    return " ".join(sorted(path.name for path in site.glob(f"{name}-*-info")))
