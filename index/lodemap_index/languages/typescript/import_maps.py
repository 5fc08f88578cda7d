"""Import maps: the `imports` and `scopes` of a deno.json, or of a file of their own."""

import posixpath
from collections.abc import Iterator

from lodemap_index.languages.typescript.specifiers import is_path
from lodemap_index.lowering.manifests import Manifests, Table, join, strings, table, upwards

DENO_FILES = ("deno.json", "deno.jsonc")
_OWN_FILES = ("import_map.json", "importmap.json")


class ImportMaps:
    def __init__(self, manifests: Manifests) -> None:
        self._manifests = manifests
        self._files: dict[str, list[str]] = {}

    def files(self, folder: str) -> list[str]:
        """Those in force in a folder, the nearest first: a member inherits its workspace's."""
        if folder not in self._files:
            above = self.files(posixpath.dirname(folder)) if folder else []
            configs = [join(folder, name) for name in DENO_FILES]
            named = strings([self._manifests.read(path).get("importMap") for path in configs])
            paths = [*configs, *(join(folder, name) for name in (*named, *_OWN_FILES))]
            self._files[folder] = [path for path in paths if path in self._manifests] + above
        return self._files[folder]

    def target(self, importer: str, specifier: str) -> str | None:
        """What a specifier is mapped to. A path starts with `./`, and at the root."""
        for path in self.files(posixpath.dirname(importer)):
            home = posixpath.dirname(path)
            for imports in _in_force(self._manifests.read(path), home, importer):
                if (target := _mapped(imports, specifier)) is not None:
                    is_local = is_path(target) or target.startswith("/")
                    return f"./{join(home, target.lstrip('/'))}" if is_local else target
        return None


def _in_force(manifest: Table, home: str, importer: str) -> Iterator[Table]:
    scopes = {join(home, scope): imports for scope, imports in table(manifest, "scopes").items()}
    if scopes:
        yield from (table(scopes, place) for place in upwards(importer))
    yield table(manifest, "imports")


def _mapped(imports: Table, specifier: str) -> str | None:
    for key in sorted(filter(specifier.startswith, imports), key=len, reverse=True):
        if isinstance(target := imports[key], str):
            rest = specifier[len(key) :]
            # Deno maps the paths inside a package along with its name.
            is_inside = rest.startswith("/") and target.startswith(("npm:", "jsr:"))
            if not rest or key.endswith("/") or is_inside:
                return target + rest
    return None
