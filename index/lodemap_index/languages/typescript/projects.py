"""What the workspace's tsconfig files ask of the libraries: which are global, and how to find them.

Unlike `tsconfig.py`, this follows `extends` into installed packages.
"""

import posixpath
from collections.abc import Callable
from typing import NamedTuple

from lodemap_index.lowering.manifests import Table, join, strings, table

_MOST_EXTENDS = 16
_DEFAULT_LIBS = {"es3": "", "es5": "", "es6": "es6", "es2015": "es6"}
_LIB_ALIASES = {"es6": "es2015", "es7": "es2016"}


class Project(NamedTuple):
    folder: str
    options: Table

    @property
    def libs(self) -> list[str]:
        """The names between `lib.` and `.d.ts`."""
        if isinstance(listed := self.options.get("lib"), list):
            return [lib_name(name) for name in strings(listed)]
        target = self._word("target") or "esnext"
        return [_DEFAULT_LIBS.get(target, f"{target}.full")]

    @property
    def types(self) -> list[str] | None:
        """None where all that are installed count."""
        listed = self.options.get("types")
        return list(strings(listed)) if isinstance(listed, list) and "*" not in listed else None

    @property
    def reads_exports(self) -> bool:
        resolution = self._word("moduleResolution")
        return resolution not in ("node", "node10") and (
            bool(resolution) or self._word("module") != "commonjs"
        )

    @property
    def follows_node(self) -> bool:
        """Whether a file's own format decides between `import` and `require`."""
        kind = self._word("moduleResolution") or self._word("module")
        return kind.startswith("node") and self.reads_exports

    def _word(self, key: str) -> str:
        return value.lower() if isinstance(value := self.options.get(key), str) else ""


def lib_name(written: str) -> str:
    return _LIB_ALIASES.get(written.lower(), written.lower())


def projects(
    path: str, read: Callable[[str], Table], in_package: Callable[[str, str], str | None]
) -> list[Project]:
    """That of a config, and those beside it that it refers to. All paths are absolute."""
    folder, config = posixpath.dirname(path), read(path)
    referred = [join(folder, name) for name in strings(config.get("references"))]
    beside = [each for each in referred if each.endswith(".json")][:_MOST_EXTENDS]
    only_refers = beside and config.get("files") == []
    paths = beside if only_refers else [path, *beside]
    return [Project(folder, _options(each, read, in_package, [])) for each in paths]


def _options(
    path: str,
    read: Callable[[str], Table],
    in_package: Callable[[str, str], str | None],
    seen: list[str],
) -> Table:
    if path in seen or len(seen) > _MOST_EXTENDS:
        return {}
    seen.append(path)
    config, folder, options = read(path), posixpath.dirname(path), Table()
    for name in strings(config.get("extends")):
        if base := join(folder, name) if name.startswith(".") else in_package(folder, name):
            candidates = base, f"{base}.json", f"{base}/tsconfig.json"
            found = next((each for each in candidates if read(each)), base)
            options |= _options(found, read, in_package, seen)
    return options | table(config, "compilerOptions")
