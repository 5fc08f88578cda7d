"""Name the extractor, so that facts from another version of it are never used."""

import hashlib
from functools import cache
from importlib.util import find_spec
from pathlib import Path

from lodemap_index.languages.registry import BY_DIALECT
from lodemap_index.model.facts import IMPRINTS

_PACKAGE = Path(__file__).parent.parent
_SHARED = (
    "model/*.py",
    "text/*.py",
    "languages/*.py",
    "extraction/parsing.py",
    "extraction/recovery.py",
)


@cache
def _digest(folder: Path, *patterns: str) -> bytes:
    paths = sorted(path for pattern in patterns for path in folder.glob(pattern))
    return hashlib.sha256(b"\0".join(path.read_bytes() for path in paths)).digest()


def _installed(distribution: str) -> str:
    """A grammar's version, by its metadata folder; importlib.metadata takes 40 ms to import."""
    name = distribution.replace("-", "_")
    spec = find_spec(name)
    site = Path(spec.origin).parent.parent if spec and spec.origin else _PACKAGE
    return " ".join(sorted(path.name for path in site.glob(f"{name}-*-info")))


@cache
def extractor_version(dialect: str) -> bytes:
    if dialect.endswith(IMPRINTS):
        plain = extractor_version(dialect.removesuffix(IMPRINTS))
        return plain[:4] + _digest(_PACKAGE, "extraction/imprints.py")[:4]
    language = BY_DIALECT[dialect]
    folders = [
        _PACKAGE.parent.joinpath(*p.split(".")) for p in (language.package, *language.shares)
    ]
    own = b"".join(_digest(folder, "*.py") for folder in folders)
    grammars = " ".join([dialect, *map(_installed, ("tree-sitter", *language.distributions))])
    return hashlib.sha256(_digest(_PACKAGE, *_SHARED) + own + grammars.encode()).digest()[:8]


def chunker_version() -> bytes:
    """Likewise for the chunks that search by intent goes through."""
    return _digest(_PACKAGE, "intent/chunks.py", "intent/terms.py")[:4]


def lens_version() -> bytes:
    """Likewise for the picture of the architecture, which rests on the resolver too."""
    return _digest(_PACKAGE, "lens/*.py", "resolve/*.py", "navigation/*.py", "testfiles.py")[:8]


def scanner_version() -> bytes:
    """Likewise for what is read from a file without parsing it."""
    return _digest(_PACKAGE, "text/*.py", "discovery/*.py", "languages/*/__init__.py")[:8]
