"""The signs that a project gives its scripts globals which none of them declares."""

import re
from functools import cached_property

from lodemap_index.languages.name_rules import FileRules
from lodemap_index.languages.typescript.platform_names import OF_MOST_RUNNERS, OF_RUNNERS
from lodemap_index.lowering.manifests import join, upwards

_AUTO_IMPORTS = re.compile(
    r'"(?:nuxt3?|nitro(?:pack)?|unimport|wxt|[\w@/-]*auto-import[\w-]*)"\s*:'
)
_LINTERS_SETTINGS = re.compile(
    r"(^|/)(\.eslintrc[^/]*|\.jshintrc|biome\.jsonc?|\.oxlintrc\.json|package\.json)$"
)
_SETTINGS_SCRIPT = re.compile(r"(?i)(config|webpack|\.conf|eslintrc|gulpfile|setup|build)[^/]*$")
_TABLE_OF_GLOBALS = (
    r"(?:\bdefine|Plugin\w*|\bglobals|\binject|\breplace|[aA]utoProvideVariables)\W{1,9}\{"
)
_FOR_NODE = re.compile(rb"\brequire\(|[\"']node:")
_PAGES = re.compile(r"\.(html?|ejs|hbs|pug|erb|jinja2?|j2|twig|cshtml|liquid|njk)$")
_LOADS_A_LIBRARY = re.compile(r"<script\b[^>]*\bsrc=.?(?:https?:|//|[^>]*(?:\.min\.|vendor|\{))")


class Surroundings:
    """Those of one file."""

    def __init__(self, file: FileRules) -> None:
        self._file, self._tree = file, file.tree

    @cached_property
    def _manifests(self) -> str:
        paths = [join(folder, "package.json") for folder in upwards(self._file.folder)]
        return "".join(self._tree.text(path) for path in paths if path in self._tree.paths)

    def depends_on(self, package: str) -> bool:
        return bool(re.search(rf'["/]{re.escape(package)}"\s*:', self._manifests))

    @property
    def has_auto_imports(self) -> bool:
        return bool(_AUTO_IMPORTS.search(self._manifests))

    def runner_defines(self, name: str) -> bool:
        return any(
            (name in own or name in OF_MOST_RUNNERS) and self._runs_with_globals(runners)
            for runners, own in OF_RUNNERS.items()
        )

    def _runs_with_globals(self, runners: str) -> bool:
        if runners != "vitest":
            package = rf'"(?:@(?!testing-library)[\w-]*/)?@?(?:ts-|[\w-]*unit-)?(?:{runners})\b'
            return bool(re.search(package, self._manifests))
        settings = self._settings_with("globals")
        is_set = any(re.search(r"\bglobals: *true", text) for text in settings)
        return is_set or "--globals" in self._manifests

    def _settings_with(self, word: str) -> list[str]:
        paths = filter(_SETTINGS_SCRIPT.search, self._tree.mentioning(word))
        return [self._tree.text(path) for path in paths if path != self._file.path]

    def defines(self, name: str) -> bool:
        """Whether a bundler's or a linter's settings have a name as a key, or a page sets it."""
        word, tree = re.escape(name), self._tree
        key = rf"""{_TABLE_OF_GLOBALS}[^;]{{0,2000}}?(?<![\w$./-]){word}["']?\s*[:,]"""
        stored = rf"(?i:global)\w*\W{{1,3}}{word}\b"
        if any(re.search(f"{key}|{stored}", text) for text in self._settings_with(name)):
            return True
        listed = re.compile(rf'(?:globals|predef)"?\s*:\s*[^}}\]]*{word}\b')
        declared = re.compile(rf"(?:\b(?:var|let|const|function|class) +|window\.){word}\b")
        return any(
            pattern.search(tree.text(path))
            for pattern, files in ((listed, _LINTERS_SETTINGS), (declared, _PAGES))
            for path in self._file.files_naming(name, files)
        )

    def may_have_unread_types(self, name: str) -> bool:
        """A package's global types mostly start with its name, as `NextFetchRequestConfig` does."""
        first_word = re.sub(r"(?<=[a-z])[A-Z].*", "", name).lower()
        package = (
            rf'"@types/{re.escape(first_word)}|"@?{re.escape(first_word)}(?:/[^"]*)?"\s*:\s*"\W*\d'
        )
        if re.search(package, self._manifests):
            return True
        is_unindexed = any(path.endswith(".d.ts") for path in self._tree.skipped)
        return is_unindexed or b"/// <reference" in self._file.text

    @cached_property
    def page_may_load_libraries(self) -> bool:
        """Whether the file may run in a page that has a library's script."""
        file = self._file
        is_for_node = _SETTINGS_SCRIPT.search(file.path) or _FOR_NODE.search(file.text)
        if is_for_node and not re.search(rb"\b(?:window|document)\.", file.text):
            return False
        pages = filter(_PAGES.search, self._tree.not_code)
        return any(_LOADS_A_LIBRARY.search(self._tree.text(path)) for path in pages)
