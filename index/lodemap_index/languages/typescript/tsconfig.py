"""The options of a tsconfig.json or a jsconfig.json that say where modules are."""

import posixpath
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from lodemap_index.languages.typescript.specifiers import mapped
from lodemap_index.lowering.manifests import Manifests, join, strings, table

_MOST_EXTENDS = 16
_CONFIG_DIR = "${configDir}"


@dataclass(frozen=True)
class CompilerOptions:
    folder: str
    """That of the config which the compiler is given, not of those that it extends."""
    files: tuple[str, ...] = ()
    """That config and those that it extends, whether or not they are there."""
    base_url: str | None = None
    paths: Mapping[str, Any] = field(default_factory=dict)
    paths_folder: str = ""
    root_dir: str | None = None
    out_dir: str | None = None
    others: Mapping[str, Any] = field(default_factory=dict)
    """All of `compilerOptions`, as they are written."""
    inputs: Mapping[str, list[str]] = field(default_factory=dict)
    """Whichever of `files`, `include` and `exclude` are given, from the root."""

    def aliases(self, specifier: str) -> list[str]:
        base = self.paths_folder if self.base_url is None else self.base_url
        return [self.placed(base, target) for target in mapped(self.paths, specifier)]

    def placed(self, base: str, path: str) -> str:
        if path.startswith(_CONFIG_DIR):
            return join(self.folder, f"./{path.removeprefix(_CONFIG_DIR)}")
        return join(base, path)


def compiler_options(
    manifests: Manifests, path: str, in_package: Callable[[str], str | None]
) -> list[CompilerOptions]:
    """A config's options with what it extends, then those of the configs that it refers to."""
    folder = posixpath.dirname(path)
    referred = [join(folder, name) for name in strings(manifests.read(path).get("references"))]
    return [
        _extended(manifests, config, in_package, CompilerOptions(posixpath.dirname(config)))
        for config in (path, *(each for each in referred if each.endswith(".json")))
    ]


def _extended(
    manifests: Manifests,
    path: str,
    in_package: Callable[[str], str | None],
    options: CompilerOptions,
) -> CompilerOptions:
    if path in options.files or len(options.files) > _MOST_EXTENDS:
        return options
    options = replace(options, files=(*options.files, path))
    config, folder = manifests.read(path), posixpath.dirname(path)
    for name in strings(config.get("extends")):
        if base := join(folder, name) if name.startswith(".") else in_package(name):
            candidates = base, f"{base}.json", join(base, "tsconfig.json")
            found = next((each for each in candidates if each in manifests), base)
            options = _extended(manifests, found, in_package, options)
    own = table(config, "compilerOptions")
    if isinstance(own.get("paths"), dict):
        options = replace(options, paths=own["paths"], paths_folder=folder)

    def place(key: str, inherited: str | None) -> str | None:
        return options.placed(folder, own[key]) if isinstance(own.get(key), str) else inherited

    inputs: dict[str, list[str]] = {
        key: [options.placed(folder, each) for each in strings(config[key])]
        for key in ("files", "include", "exclude")
        if key in config
    }
    return replace(
        options,
        others={**options.others, **own},
        inputs={**options.inputs, **inputs},
        base_url=place("baseUrl", options.base_url),
        root_dir=place("rootDir", options.root_dir),
        out_dir=place("outDir", options.out_dir),
    )
