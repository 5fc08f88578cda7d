"""What a file's place means to the compiler and to frameworks."""

import posixpath
import re

from lodemap_index.files.text.matching import compile_linear
from lodemap_index.languages.typescript.file_lookup import FileLookup
from lodemap_index.languages.typescript.tsconfig import CompilerOptions
from lodemap_index.lowering.manifests import upwards
from lodemap_index.refactor.moves.typescript.manifests import COMPILER_CONFIG

_NEXT_FILES = (
    "page|layout|route|loading|error|global-error|not-found|template|default|sitemap|robots"
    "|manifest|icon|apple-icon|opengraph-image|twitter-image"
)
_FOUND_BY_PLACE = {
    "next": rf"(src/)?(pages/.*|app/(.*/)?({_NEXT_FILES})\.\w+"
    r"|(middleware|proxy|instrumentation(-client)?|mdx-components)\.\w+)",
    "nuxt": r"(app/|src/)?((app|error)\.vue"
    r"|(pages|layouts|middleware|plugins|components|composables|utils|server)/.*)",
    "@sveltejs/kit": r"src/(routes/(.*/)?\+[^/]*|params/.*|(hooks|service-worker)\.[\w.]+)",
    "astro": r"src/(pages/.*|middleware\.\w+|content\.config\.\w+)",
    "@remix-run/dev": r"app/(routes/.*|(root|entry\.\w+)\.\w+)",
    "@react-router/dev": r"app/(routes/.*|(root|routes|entry\.\w+)\.\w+)",
    "@tanstack/router-plugin": r"(src|app)/routes/.*",
    "@solidjs/start": r"src/routes/.*",
    "expo-router": r"(src/)?app/.*",
    "gatsby": r"src/(pages|api)/.*|gatsby-\w+\.\w+",
    "vite": r"index\.html",
    "jasmine": r"spec/support/jasmine\.\w+",
    "jest": r"__mocks__/.*",
    "vitest": r"__mocks__/.*",
    "cypress": r"cypress/(support/(e2e|component)\.\w+|fixtures/.*)",
    "prisma": r"prisma/(schema\.prisma|migrations/.*)",
    "patch-package": r"patches/.*\.patch",
}
"""For a framework or a tool, the files that it loads because of where they are in their package."""
_FOUND_BY_TOOLS = re.compile(
    r"[^/]+\.config\.([cm]?[jt]s|json)|\.\w+rc(\.\w+)?|[tj]sconfig\.json|\.storybook/[^/]+"
    r"|(public|static)/.*"
)
_WILDCARDS = {"**/": "(?:.*/)?", "**": ".*", "*": "[^/]*", "?": "[^/]"}
_GLOB_TOKEN = re.compile(r"\*\*/?|\{[^{}]*\}|.", re.DOTALL)


def glob_matches(glob: str, path: str) -> bool:
    """A glob that fits a folder fits all that is in it."""

    def translated(token: str) -> str:
        if token.startswith("{") and token.endswith("}"):
            return f"(?:{'|'.join(map(re.escape, token[1:-1].split(',')))})"
        return _WILDCARDS[token] if token[0] in "*?" else re.escape(token)

    pattern = "".join(map(translated, _GLOB_TOKEN.findall(glob)))
    # The repository writes these, and `*a*a*a*b` would stall a backtracking engine.
    compiled = compile_linear if glob.count("*") > 3 else re.compile
    return not glob or bool(compiled(rf"^{pattern}(?:/.*)?$").search(path))


def finder_of(lookup: FileLookup, path: str) -> tuple[str, str] | None:
    """What loads a file by its place, and that place in its package."""
    inner = path.removeprefix(lookup.package_of(path)).lstrip("/")
    for framework, pattern in _FOUND_BY_PLACE.items():
        if re.fullmatch(pattern, inner) and lookup.depends_on(path, framework):
            return framework, inner
    is_in_package = bool(lookup.manifest(lookup.package_of(path)))
    return ("a tool", inner) if is_in_package and _FOUND_BY_TOOLS.fullmatch(inner) else None


class Projects:
    """The compiler's configs of one layout."""

    def __init__(self, lookup: FileLookup) -> None:
        self._lookup = lookup
        configs = filter(COMPILER_CONFIG.search, lookup.tree.paths)
        self._configs = sorted(configs, key=lambda path: (path.count("/"), path))
        self._options: dict[str, CompilerOptions] = {}
        self._having: dict[str, list[str]] = {}

    def having(self, path: str) -> list[str]:
        """The configs above a file that take it as an input, the nearest first."""
        if path not in self._having:
            above = upwards(posixpath.dirname(path))
            near = [config for config in self._configs if posixpath.dirname(config) in above]
            self._having[path] = [config for config in reversed(near) if self.has(config, path)]
        return self._having[path]

    def has(self, config: str, path: str) -> bool:
        if config not in self._options:
            self._options[config] = self._lookup.options_from(config)
        options = self._options[config]
        inputs = options.inputs
        included = inputs.get("include", [] if "files" in inputs else [options.folder])
        return glob_matches(options.root_dir or "", path) and (
            path in inputs.get("files", ())
            or (
                any(glob_matches(glob, path) for glob in included)
                and not any(glob_matches(glob, path) for glob in inputs.get("exclude", ()))
            )
        )

    def option(self, path: str, name: str) -> object:
        """As the first config that has the file and the option gives it."""
        given = (self._options[config].others.get(name) for config in self.having(path))
        return next((value for value in given if value is not None), None)
