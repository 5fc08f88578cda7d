"""Read package.json and tsconfig.json. Both come from the repository, so neither is trusted."""

import posixpath
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from lodemap_base import jsonc
from lodemap_index.languages.spec import FileTree

_MOST_EXTENDS = 16


def read_json(tree: FileTree, path: str) -> dict[str, Any]:
    """A JSON object with comments and trailing commas allowed; empty if it is anything else."""
    if path not in tree.paths:
        return {}
    try:
        value = jsonc.parse(tree.text(path))
    except (ValueError, RecursionError):
        return {}
    return value if isinstance(value, dict) else {}


def join(folder: str, path: str) -> str:
    joined = posixpath.normpath(posixpath.join(folder, path))
    return "" if joined == "." else joined


def strings(value: object) -> Iterator[str]:
    """Every string in a JSON value, in order: the targets of all conditions of an export."""
    if isinstance(value, str):
        yield value
    elif isinstance(value, list | dict):
        for item in value.values() if isinstance(value, dict) else value:
            yield from strings(item)


def mapped(patterns: Mapping[str, Any], specifier: str) -> list[str]:
    """The targets of the pattern that fits best: an exact one, else the longest before its `*`."""
    if specifier in patterns:
        return list(strings(patterns[specifier]))
    for pattern in sorted(patterns, key=lambda pattern: -pattern.find("*")):
        before, star, after = pattern.partition("*")
        if star and specifier.startswith(before) and specifier[len(before) :].endswith(after):
            middle = specifier[len(before) : len(specifier) - len(after)]
            return [target.replace("*", middle) for target in strings(patterns[pattern])]
    return []


@dataclass(frozen=True)
class CompilerOptions:
    base_url: str | None = None
    paths: Mapping[str, Any] = field(default_factory=dict)
    paths_folder: str = ""
    root_dir: str | None = None
    out_dir: str | None = None

    def aliases(self, specifier: str) -> list[str]:
        base = self.paths_folder if self.base_url is None else self.base_url
        return [join(base, target) for target in mapped(self.paths, specifier)]


def compiler_options(
    tree: FileTree, path: str, in_package: Callable[[str], str | None]
) -> list[CompilerOptions]:
    """A config's options with what it extends, then those of the configs that it refers to."""
    folder = posixpath.dirname(path)
    referred = [join(folder, name) for name in strings(read_json(tree, path).get("references"))]
    configs = [path, *(c for c in referred if c.endswith(".json"))]
    return [_extended(tree, config, in_package, CompilerOptions(), []) for config in configs]


def _extended(
    tree: FileTree,
    path: str,
    in_package: Callable[[str], str | None],
    options: CompilerOptions,
    seen: list[str],
) -> CompilerOptions:
    if path in seen or len(seen) > _MOST_EXTENDS:
        return options
    seen.append(path)
    config, folder = read_json(tree, path), posixpath.dirname(path)
    for name in strings(config.get("extends")):
        base = join(folder, name) if name.startswith(".") else in_package(name) or ""
        for candidate in base, f"{base}.json", join(base, "tsconfig.json"):
            if base and candidate in tree.paths:
                options = _extended(tree, candidate, in_package, options, seen)
                break
    own = config.get("compilerOptions")
    if not isinstance(own, dict):
        return options
    if isinstance(own.get("paths"), dict):
        options = replace(options, paths=own["paths"], paths_folder=folder)

    def place(key: str, inherited: str | None) -> str | None:
        return join(folder, own[key]) if isinstance(own.get(key), str) else inherited

    return replace(
        options,
        base_url=place("baseUrl", options.base_url),
        root_dir=place("rootDir", options.root_dir),
        out_dir=place("outDir", options.out_dir),
    )
