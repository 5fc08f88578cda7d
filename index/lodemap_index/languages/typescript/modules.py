"""Which file an import specifier names.

One that is not a path is tried as an import map's key, a tsconfig's alias, a package of the
workspace and a bundler's alias. If none of those has it, it is a library's only where a manifest
declares it, or where none lists any libraries and no file of ours could answer it.
"""

import posixpath
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from functools import cached_property

from lodemap_index.languages.rules import word_set
from lodemap_index.languages.spec import PRELUDE, FileTree, Language, Missing, Modules
from lodemap_index.languages.typescript.bundlers import BundlerAliases, Target
from lodemap_index.languages.typescript.import_maps import ImportMaps
from lodemap_index.languages.typescript.packages import Dependency, WorkspacePackages
from lodemap_index.languages.typescript.specifiers import (
    is_path,
    is_standard,
    mapped,
    split,
    without_version,
)
from lodemap_index.languages.typescript.tsconfig import CompilerOptions, compiler_options
from lodemap_index.lowering.manifests import Manifests, Table, join, strings, table, upwards

_ENDINGS = (".ts", ".tsx", ".js", ".jsx", ".mts", ".mjs", ".cts", ".cjs", ".d.ts", ".vue")
_COMPONENT_ENDINGS = (".vue", ".svelte", ".astro")
_ENDING = re.compile(r"(\.d)?\.[cm]?[jt]sx?$")
_BUILT = re.compile(r"^(?:(?:dist|lib|build|out|esm|cjs|es|types)[^/]*/)+")
_ASSET = re.compile(
    r"\.(css|s[ac]ss|less|json|svg|png|jpe?g|gif|webp|avif|ico|woff2?|ttf|html|wasm|node)(\?.*)?$"
)
ENTRY_FIELDS = ("source", "module", "main", "types", "typings")
_FRAMEWORK_ALIASES = (
    ("svelte.config", ".svelte-kit", "$lib/", "src/lib/"),
    *[("nuxt.config", ".nuxt", prefix, to) for prefix in ("~/", "@/") for to in ("app/", "./")],
    *[("nuxt.config", ".nuxt", prefix, "./") for prefix in ("~~/", "@@/")],
    ("docusaurus.config", ".docusaurus", "@site/", "./"),
)
"""A framework's config, the folder of the tsconfig that it generates, and an alias in that."""
_SVELTEKIT_MODULES = ("$app/", "$env/", "$service-worker")
_IN_PRELUDE = ("react", "preact", "preact/hooks")
_LINK = re.compile(r"(?:link|file|portal):(.*)|(?:workspace:)?(\.\.?(?:/.*)?)")
_ARCHIVES = (".tgz", ".tar", ".tar.gz")
_PLATFORMS = word_set("browser node deno bun worker workerd edge-light react-native react-server")


class ScriptModules(Modules):
    def __init__(self, tree: FileTree, language: Language) -> None:
        super().__init__(tree, language)
        self._manifests = Manifests(tree)
        self._packages = WorkspacePackages(self._manifests)
        self._import_maps = ImportMaps(self._manifests)
        self._bundlers = BundlerAliases(tree)
        self._found: dict[tuple[str, str], str | Missing | None] = {}
        self._options: dict[str, list[CompilerOptions]] = {}

    def find(self, importer: str, specifier: str) -> str | Missing:
        if not specifier:
            return importer
        folder = posixpath.dirname(importer)
        if not is_path(specifier) and (target := self._import_maps.target(importer, specifier)):
            return self._at(join("", target)) if is_path(target) else self._remote(folder, target)
        if (key := (folder, specifier)) not in self._found:
            self._found[key] = self._find(*key)
        return self._found[key] or self._unexplained(importer, specifier)

    def broken_manifests(self, folder: str) -> Mapping[str, str]:
        configs = [path for options in self._options_in(folder) for path in options.files]
        others = self._packages.files(folder) + self._import_maps.files(folder)
        return self._manifests.problems(configs + others)

    def _find(self, folder: str, specifier: str) -> str | Missing | None:
        """None if no manifest explains it."""
        if is_path(specifier):
            path = join(folder, specifier)
            if specifier.endswith((".", "/")):
                return self._entry(path) or Missing.UNKNOWN
            return self._at(path)
        if specifier.startswith("#"):
            home = self._packages.around(folder)
            if self._varies(home, table(self._packages.manifest(home), "imports"), specifier):
                return Missing.UNKNOWN
        for path in self.aliased(folder, specifier):
            if found := self._file(path) or self._entry(path):
                return found
        if specifier.startswith(("npm:", "jsr:")):
            return self._remote(folder, specifier)
        name, inside = split(specifier)
        dependency = self._packages.dependency(folder, name)
        packaged = self._in_workspace(folder, name, inside, dependency)
        if packaged is None and (override := self._packages.override(folder, name)):
            # It may hold for only some versions or dependents, so it is never certain.
            packaged = self._in_workspace(folder, name, inside, override) and Missing.UNKNOWN
        if isinstance(packaged, str):
            return packaged
        is_library = packaged is None and (dependency is not None or is_standard(specifier))
        targets = self._bundlers.targets(folder, specifier)
        files = {file for target in targets if (file := self._bundled(folder, target))}
        if files:
            # Where a mock or a shim stands in for a library, only some tools see it.
            return files.pop() if len(files) == 1 and not is_library else Missing.UNKNOWN
        if packaged is not None and not _ASSET.search(specifier):
            return packaged
        if specifier in _IN_PRELUDE:
            return PRELUDE
        if any(target.path is None for target in targets) and not _ASSET.search(specifier):
            return Missing.UNKNOWN
        if is_library or self._is_sveltekit_s(folder, specifier):
            return Missing.LIBRARY
        if _ASSET.search(specifier):
            return None  # Unless a module is named like `theme.css.ts`.
        if targets:
            names = [split(target.path or "")[0] for target in targets]
            leads_out = all(self._packages.dependency(folder, name) for name in names)
            return Missing.LIBRARY if leads_out else Missing.UNKNOWN
        # No package can be named so: it is an alias, which may well lead to our code.
        is_alias = specifier.startswith(("@/", "~", "#", "$", "/"))
        # So may a name that is missing from the list of libraries, whatever the files are called.
        is_unlisted = self._packages.lists_dependencies(folder) or self.broken_manifests(folder)
        return Missing.UNKNOWN if is_alias or is_unlisted else None

    def _is_sveltekit_s(self, folder: str, specifier: str) -> bool:
        is_virtual = specifier.startswith(_SVELTEKIT_MODULES)
        return is_virtual and self._packages.dependency(folder, "@sveltejs/kit") is not None

    def _at(self, path: str) -> str | Missing:
        found = self._file(path) or self._entry(path)
        return found or (Missing.LIBRARY if _ASSET.search(path) else Missing.UNKNOWN)

    def _unexplained(self, importer: str, specifier: str) -> Missing:
        """An alias that we cannot see may stand for the first step, and the rest is then a path."""
        steps = _stem(specifier).removesuffix("/index").lstrip("@").split("/")
        ending = "/" + "/".join(steps[1:] or steps)
        own = "/" + _stem(importer)
        namesakes = self._by_last_step.get(steps[-1], ())
        could_answer = any(path.endswith(ending) and path != own for path in namesakes)
        return Missing.UNKNOWN if could_answer else Missing.LIBRARY

    def _remote(self, folder: str, url: str) -> str | Missing:
        """A registry's package, which a member of the workspace overrides, or any other URL."""
        scheme, _, rest = url.partition(":")
        if scheme not in ("npm", "jsr"):
            rest = rest.lstrip("/").partition("/")[2]  # A CDN names the package after its host.
        specifier = without_version(rest)[0]
        ours = scheme in ("npm", "jsr") and self._in_workspace(folder, *split(specifier), None)
        return ours or (PRELUDE if specifier in _IN_PRELUDE else Missing.LIBRARY)

    def _in_workspace(
        self, folder: str, name: str, inside: str, dependency: Dependency | None
    ) -> str | Missing | None:
        """A module of one of our packages, which a dependency may give another name."""
        declared_in, source = dependency or (folder, "")
        protocol, _, rest = source.partition(":")
        if (link := _LINK.fullmatch(source)) and not source.endswith(_ARCHIVES):
            home = join(declared_in, link[1] or link[2] or ".")
            if home.startswith(("../", "/")):
                return None
            if found := self._in_package(home, inside):
                return found
            return self._in_workspace(folder, name, inside, None) or Missing.UNKNOWN
        versions = ""
        if protocol == "npm" or (protocol == "workspace" and "@" in rest):
            name, versions = without_version(rest)
        if (package := self._packages.named(name, folder)) is None:
            return Missing.UNKNOWN if protocol == "workspace" else None
        own_version = self._packages.manifest(package).get("version")
        if protocol == "npm" and versions.lstrip("^~") not in ("", "*", own_version):
            return Missing.UNKNOWN  # Likely an earlier release, kept for comparison.
        return self._in_package(package, inside) or Missing.UNKNOWN

    def _bundled(self, folder: str, target: Target) -> str | Missing | None:
        if target.path is None:
            return None
        paths = [join(base, target.path.lstrip("/")) for base in target.bases]
        found = next((f for path in paths if (f := self._file(path) or self._entry(path))), None)
        name, inside = split(target.path)
        dependency = self._packages.dependency(folder, name)
        return found or self._in_workspace(folder, name, inside, dependency)

    def aliased(self, folder: str, specifier: str) -> Iterator[str]:
        for options in self._options_in(folder):
            yield from options.aliases(specifier)
            if options.base_url is not None:
                yield join(options.base_url, specifier)
        # The tsconfig that gives these aliases is generated, so it is seldom among the files.
        for config, generated, prefix, target in _FRAMEWORK_ALIASES:
            if (
                f"{specifier}/".startswith(prefix)
                and (home := self._home(folder, config, generated)) is not None
            ):
                yield join(home, target + specifier[len(prefix) :])
        if specifier.startswith("#"):
            home = self._packages.around(folder)
            imports = table(self._packages.manifest(home), "imports")
            yield from self._sources(home, mapped(imports, specifier))

    def _home(self, folder: str, config: str, generated: str) -> str | None:
        """The nearest folder, going up, that has a framework's config or its generated files."""
        extended = [path for options in self._options_in(folder) for path in options.files]
        for home in upwards(folder):
            if any(path.startswith(f"{join(home, generated)}/") for path in extended) or any(
                join(home, config + ending) in self.tree.paths for ending in _ENDINGS
            ):
                return home
        return None

    def _file(self, path: str) -> str | None:
        """The source that a path means; `a.js` may be written for `a.ts`."""
        stem = _ENDING.sub("", path)
        exact = [path] if stem != path else []
        compiled = [re.sub(r"js(x?)$", r"ts\1", path)] if exact else []
        exact += [path] if path.endswith(_COMPONENT_ENDINGS) else []
        candidates = [*compiled, *exact, *(stem + ending for ending in _ENDINGS)]
        return next((c for c in candidates if c in self.tree.paths), None)

    def _entry(self, folder: str) -> str | None:
        manifest = self._packages.manifest(folder)
        targets = strings([manifest.get(field) for field in ENTRY_FIELDS])
        return self._first([*self._sources(folder, targets), folder])

    def _in_package(self, home: str, inside: str) -> str | Missing | None:
        exports, key = self._packages.exports(home), f"./{inside}" if inside else "."
        if self._varies(home, exports, key):
            return Missing.UNKNOWN
        found = self._first(self._sources(home, mapped(exports, key)))
        if inside:
            return found or self._first(self._sources(home, [inside]))
        return found or self._entry(home) or self._first([join(home, "src")])

    def _varies(self, home: str, entries: Table, key: str) -> bool:
        """Whether one of `exports` or `imports` is another module on another platform."""
        targets = [target for target in mapped(entries, key) if ".d." not in target]
        files = {self._first(self._sources(home, [target])) for target in targets}
        return len({_stem(file) for file in files if file}) > 1 and _names_platform(entries)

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

    def _options_in(self, folder: str) -> list[CompilerOptions]:
        if folder not in self._options:
            configs = [join(folder, name) for name in ("tsconfig.json", "jsconfig.json")]
            config = next((c for c in configs if c in self.tree.paths), None)
            if config:
                found = compiler_options(self._manifests, config, self._package_path)
            else:
                found = self._options_in(posixpath.dirname(folder)) if folder else []
            self._options[folder] = found
        return self._options[folder]

    def _package_path(self, specifier: str) -> str | None:
        name, inside = split(specifier)
        home = self._packages.named(name, "")
        if home is None:
            return None
        exported = mapped(self._packages.exports(home), f"./{inside}" if inside else ".")
        return join(home, next((path for path in exported if path.endswith(".json")), inside))

    @cached_property
    def _by_last_step(self) -> dict[str, set[str]]:
        """The modules without their endings, and their folders, each after a `/`."""
        found: dict[str, set[str]] = defaultdict(set)
        for path in map(_stem, self.tree.files(self.language)):
            while path and f"/{path}" not in (known := found[posixpath.basename(path)]):
                known.add(f"/{path}")
                path = posixpath.dirname(path)
        return found


def _names_platform(entries: Table) -> bool:
    pending = [entries]
    while pending:
        if not _PLATFORMS.isdisjoint(conditions := pending.pop()):
            return True
        pending += [value for value in conditions.values() if isinstance(value, dict)]
    return False


def _stem(path: str) -> str:
    return (
        posixpath.splitext(path)[0] if path.endswith(_COMPONENT_ENDINGS) else _ENDING.sub("", path)
    )
