"""The signs that a project gives its scripts globals which none of them declares."""

import re
from functools import cached_property

from lodemap_index.languages.name_rules import FileRules
from lodemap_index.lowering.manifests import join, upwards

_AUTO_IMPORTS = re.compile(
    r'"(?:nuxt3?|nitro(?:pack)?|unimport|wxt|[\w@/-]*auto-import[\w-]*)"\s*:'
)
_RUNNERS_WITH_GLOBALS = re.compile(
    r'"(?:@types/)?(?:jest[\w-]*|mocha|jasmine[\w-]*|cypress|qunit|karma|react-scripts|detox|bun'
    r'|@wdio/[\w-]+|@vue/cli-plugin-unit-\w+|ts-jest)"|--globals|bun test'
)
_LINTERS_SETTINGS = re.compile(
    r"(^|/)(\.eslintrc[^/]*|\.jshintrc|biome\.jsonc?|\.oxlintrc\.json|package\.json)$"
)
_SETTINGS_SCRIPT = re.compile(r"(?i)(config|webpack|\.conf|eslintrc|gulpfile|setup|build)[^/]*$")
_SPEAKS_OF_GLOBALS = re.compile(r"(?i)\bdefine(?:Plugin)?\b|global|provide|inject|replace")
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

    @cached_property
    def has_test_globals(self) -> bool:
        if _RUNNERS_WITH_GLOBALS.search(self._manifests):
            return True
        return any(re.search(r"\bglobals: *true", text) for text in self._settings_with("globals"))

    def _settings_with(self, word: str) -> list[str]:
        paths = filter(_SETTINGS_SCRIPT.search, self._tree.mentioning(word))
        return [self._tree.text(path) for path in paths if path != self._file.path]

    def defines(self, name: str) -> bool:
        """Whether a bundler's or a linter's settings have a name as a key, or a page sets it."""
        word, tree = re.escape(name), self._tree
        key = re.compile(rf"""(?<![\w$./-]){word}["']?\s*:|(?i:global)\w*\W+{word}\b""")
        if any(key.search(t) and _SPEAKS_OF_GLOBALS.search(t) for t in self._settings_with(name)):
            return True
        listed = re.compile(rf'(?:globals|predef)"?\s*:\s*[^}}\]]*{word}\b')
        declared = re.compile(rf"(?:\b(?:var|let|const|function|class) +|window\.){word}\b")
        return any(
            pattern.search(tree.text(path))
            for pattern, files in ((listed, _LINTERS_SETTINGS), (declared, _PAGES))
            for path in self._file.files_naming(name, files)
        )

    def may_have_unread_types(self, name: str) -> bool:
        if re.search(rf'"@types/{re.escape(name.lower())}\b', self._manifests):
            return True
        is_unindexed = any(path.endswith(".d.ts") for path in self._tree.skipped)
        return is_unindexed or b"/// <reference" in self._file.text

    @cached_property
    def pages_load_libraries(self) -> bool:
        pages = filter(_PAGES.search, self._tree.not_code)
        return any(_LOADS_A_LIBRARY.search(self._tree.text(path)) for path in pages)
