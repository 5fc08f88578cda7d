"""The purposes that a Python import may have, besides the file's own use of its name."""

import re
import sys
from functools import cached_property
from itertools import islice

from lodemap_index.languages.name_rules import Import, UnusedRules
from lodemap_index.languages.python import blocks
from lodemap_index.languages.python.library_names import is_found_by_name
from lodemap_index.languages.rules import word_set
from lodemap_index.model.declarations import MODULE_SCOPE

_KEEP_MARK = re.compile(rb"(?i)#.*(?:noqa(?!:)|F401|unused|W0611|side.?effect|re-?export|pycln)")
_FILE_KEEP_MARK = re.compile(
    rb"(?m)^# *(?:(?:flake8|ruff): *noqa(?!:(?!.*F401))|pylint: *disable=.*unused-import)"
)
_PASSES_ON = re.compile(r"(^|/)(__init__|conftest|\w*compat\w*)\.pyi?$|\.ipynb$")
_LISTS_NAMES = re.compile(rb"(?<![\w.])(?:(?:globals|locals|vars|dir)\(\)|eval\()")
_TYPE_IN_A_STRING = re.compile(rb"""(?s)\w?["']+(?!.*[\w\]] +\w)[\w\s.,|\[\]'"()*\\-]+""")
_TEST_FILE = re.compile(r"(^|/)(test\w*|\w+_tests?)(\.py$|/)")
_ASKS_FOR_A_FIXTURE = r"(?:def \w+|usefixtures|getfixturevalue)\([^)]*\bNAME\b"
_HAS_EFFECTS = word_set("readline rlcompleter site this antigravity encodings")
_RUNS_CODE = re.compile(r"(?m)^(?:@(?!dataclass|\w*\.?(?:lru_)?cache)|class \w+\(|[\w.]+[(\[])")


class PythonUnused(UnusedRules):
    doc_link = re.compile(rb"(?m)(?:>>>|\.\.\.) .*|# type: (?!ignore).*")
    passes_imports_on = True

    def is_kept(self, imported: Import, start: int, home: str) -> bool:
        name = imported.local
        if self._keeps_all or is_found_by_name(self.path, name):
            return True
        if imported.module.startswith("_") and not name.startswith("_"):
            return True  # A private module's names are made public by its wrapper.
        if self.spells(r"\bNAME +as +NAME\b", name) or blocks.is_attempted(self, start):
            return True
        heads = islice(blocks.heads_around(self, start), 2)
        if any(_KEEP_MARK.search(self.line_at(head.start)) for head in heads):
            return True
        return self._is_for_the_runner(imported, home) or self._has_effects(imported, start, home)

    def string_may_use(self, string: bytes) -> bool:
        return bool(_TYPE_IN_A_STRING.fullmatch(string))

    @cached_property
    def _keeps_all(self) -> bool:
        if _PASSES_ON.search(self.path) or _FILE_KEEP_MARK.search(self.text):
            return True
        computes_exports = b"__all__" in self.text and (
            self.facts.public is None or b"__all__." in self.text
        )
        return computes_exports or self.has_code(_LISTS_NAMES)

    def _is_for_the_runner(self, imported: Import, home: str) -> bool:
        """A test or a fixture counts in each module that has it."""
        name = imported.local
        if not _TEST_FILE.search(self.path) or not imported.members:
            return False
        if re.match("test_|Test(?!Case$|Client$)", name) or self.spells(_ASKS_FOR_A_FIXTURE, name):
            return True
        if home not in self.tree.paths:
            return "fixture" in imported.module
        original = re.escape(imported.members[-1])
        fixture = rf"fixture\b(?:(?!\bdef )[\s\S]){{0,400}}def {original}\("
        return bool(re.search(rf"{fixture}|class {original}\(.*Test", self.tree.text(home)))

    def _has_effects(self, imported: Import, start: int, home: str) -> bool:
        top = imported.module.partition(".")[0]
        if top in sys.stdlib_module_names and not home:
            return top in _HAS_EFFECTS
        if self.text.startswith(f"{imported.local}.".encode(), start):
            return True  # As `import app.signals`.
        if not home:
            return not imported.members and imported.local == imported.module
        last = re.escape(imported.members[-1]) if imported.members else ".*"
        if home not in self.tree.paths or not re.search(rf"(^|/){last}(/__init__)?\.py$", home):
            return False
        is_nested = imported.local not in self.facts.scopes[MODULE_SCOPE].names
        runs_code = home.endswith("__init__.py") or _RUNS_CODE.search(self.tree.text(home))
        return is_nested or bool(runs_code)
