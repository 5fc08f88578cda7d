"""Which file an import specifier names: relative paths, tsconfig aliases, workspace packages."""

import posixpath
import re
from collections.abc import Iterable, Iterator
from functools import cached_property
from typing import Any

from lodemap_index.languages.spec import PRELUDE, FileTree, Language, Missing, Modules
from lodemap_index.languages.typescript.manifests import (
    CompilerOptions,
    compiler_options,
    join,
    mapped,
    read_json,
    strings,
)

_ENDINGS = (".ts", ".tsx", ".js", ".jsx", ".mts", ".mjs", ".cts", ".cjs", ".d.ts", ".vue")
_COMPONENT_ENDINGS = (".vue", ".svelte", ".astro")
_ENDING = re.compile(r"(\.d)?\.[cm]?[jt]sx?$")
_BUILT = re.compile(r"^(?:(?:dist|lib|build|out|esm|cjs|es|types)[^/]*/)+")
_ASSET = re.compile(r"\.(css|s[ac]ss|less|json|svg|png|jpe?g|gif|webp|html|wasm|node)(\?.*)?$")
_ENTRY_FIELDS = ("source", "module", "main", "types", "typings")
_FRAMEWORK_ALIASES = (
    ("svelte.config", "$lib/", "src/lib/"),
    *[("nuxt.config", prefix, target) for prefix in ("~/", "@/") for target in ("app/", "./")],
)
_IN_PRELUDE = ("react", "preact", "preact/hooks")


class ScriptModules(Modules):
    def __init__(self, tree: FileTree, language: Language) -> None:
        super().__init__(tree, language)
        self._found: dict[tuple[str, str], str | Missing] = {}
        self._manifests: dict[str, dict[str, Any]] = {}
        self._options: dict[str, list[CompilerOptions]] = {}

    def find(self, importer: str, specifier: str) -> str | Missing:
        if not specifier:
            return importer
        key = posixpath.dirname(importer), specifier
        if key not in self._found:
            self._found[key] = self._find(*key)
        return self._found[key]

    def _find(self, folder: str, specifier: str) -> str | Missing:
        if specifier in (".", "..") or specifier.startswith(("./", "../")):
            path = join(folder, specifier)
            only_folder = specifier.endswith((".", "/"))
            found = (None if only_folder else self._file(path)) or self._entry(path)
            return found or (Missing.LIBRARY if _ASSET.search(specifier) else Missing.UNKNOWN)
        for path in self._aliased(folder, specifier):
            if found := self._file(path) or self._entry(path):
                return found
        name, inside = _split(specifier)
        if homes := self._packages.get(name):
            nearest = max(homes, key=lambda home: len(posixpath.commonprefix([home, folder])))
            return self._in_package(nearest, inside) or Missing.UNKNOWN
        if specifier in _IN_PRELUDE:
            return PRELUDE
        # No package can be named so: it is a bundler's alias, which may well lead to our code.
        aliased = specifier.startswith(("@/", "~", "#", "$", "/"))
        return Missing.UNKNOWN if aliased else Missing.LIBRARY

    def _aliased(self, folder: str, specifier: str) -> Iterator[str]:
        for options in self._options_in(folder):
            yield from options.aliases(specifier)
            if options.base_url is not None:
                yield join(options.base_url, specifier)
        # The tsconfig that gives these aliases is generated, so it is seldom among the files.
        for config, prefix, target in _FRAMEWORK_ALIASES:
            if (
                f"{specifier}/".startswith(prefix)
                and (home := self._home(folder, config)) is not None
            ):
                yield join(home, target + specifier[len(prefix) :])
        if specifier.startswith("#"):
            while folder and not self._manifest(folder):
                folder = posixpath.dirname(folder)
            if isinstance(imports := self._manifest(folder).get("imports"), dict):
                yield from self._sources(folder, mapped(imports, specifier))

    def _home(self, folder: str, config: str) -> str | None:
        """The nearest folder, going up, that has a configuration file."""
        while not any(join(folder, config + ending) in self.tree.paths for ending in _ENDINGS):
            if not folder:
                return None
            folder = posixpath.dirname(folder)
        return folder

    def _file(self, path: str) -> str | None:
        """The source that a path means; `a.js` may be written for `a.ts`."""
        stem = _ENDING.sub("", path)
        exact = [path] if stem != path else []
        compiled = [re.sub(r"js(x?)$", r"ts\1", path)] if exact else []
        exact += [path] if path.endswith(_COMPONENT_ENDINGS) else []
        candidates = [*compiled, *exact, *(stem + ending for ending in _ENDINGS)]
        return next((c for c in candidates if c in self.tree.paths), None)

    def _entry(self, folder: str) -> str | None:
        manifest = self._manifest(folder)
        targets = strings([manifest.get(field) for field in _ENTRY_FIELDS])
        return self._first([*self._sources(folder, targets), folder])

    def _in_package(self, home: str, inside: str) -> str | None:
        exports = self._manifest(home).get("exports")
        if not (isinstance(exports, dict) and any(key.startswith(".") for key in exports)):
            exports = {".": exports}
        targets = mapped(exports, f"./{inside}" if inside else ".")
        found = self._first(self._sources(home, targets))
        if inside:
            return found or self._first(self._sources(home, [inside]))
        return found or self._entry(home) or self._first([join(home, "src")])

    def _first(self, paths: Iterable[str]) -> str | None:
        for path in paths:
            if found := self._file(path) or self._file(join(path, "index")):
                return found
        return None

    def _sources(self, home: str, targets: Iterable[str]) -> Iterator[str]:
        """Manifests name built files; the sources that they are built from come first."""
        for target in targets:
            built = join(home, target)
            for options in self._options_in(home):
                if options.out_dir and built.startswith(f"{options.out_dir}/"):
                    source = join(home, "src") if options.root_dir is None else options.root_dir
                    yield join(source, built.removeprefix(f"{options.out_dir}/"))
            yield join(home, f"src/{_BUILT.sub('', posixpath.normpath(target))}")
            yield built

    def _manifest(self, folder: str) -> dict[str, Any]:
        if folder not in self._manifests:
            self._manifests[folder] = read_json(self.tree, join(folder, "package.json"))
        return self._manifests[folder]

    def _options_in(self, folder: str) -> list[CompilerOptions]:
        if folder not in self._options:
            configs = [join(folder, name) for name in ("tsconfig.json", "jsconfig.json")]
            config = next((c for c in configs if c in self.tree.paths), None)
            if config:
                found = compiler_options(self.tree, config, self._package_path)
            else:
                found = self._options_in(posixpath.dirname(folder)) if folder else []
            self._options[folder] = found
        return self._options[folder]

    def _package_path(self, specifier: str) -> str | None:
        name, inside = _split(specifier)
        return join(self._packages[name][0], inside) if name in self._packages else None

    @cached_property
    def _packages(self) -> dict[str, list[str]]:
        homes: dict[str, list[str]] = {}
        for path in sorted(p for p in self.tree.paths if p.endswith("package.json")):
            folder, _, file = path.rpartition("/")
            if file == "package.json" and isinstance(
                name := self._manifest(folder).get("name"), str
            ):
                homes.setdefault(name, []).append(folder)
        return homes


def _split(specifier: str) -> tuple[str, str]:
    """A package's name, and the path inside it."""
    segments = specifier.split("/")
    count = 2 if specifier.startswith("@") else 1
    return "/".join(segments[:count]), "/".join(segments[count:])
