"""Lists of patterns in the syntax of `.gitignore`."""

import re
from dataclasses import dataclass
from fnmatch import fnmatchcase
from functools import cached_property
from typing import Any, NamedTuple


class PatternMatch(NamedTuple):
    line: int
    pattern: str
    negated: bool


@dataclass(frozen=True)
class Patterns:
    lines: tuple[str, ...] = ()

    def last_match(self, path: str) -> PatternMatch | None:
        """The line that decides on a path, or on a folder above it. A folder ends in `/`."""
        for match, regex in self._compiled:
            if regex is not None and regex.search(path):
                return match
        return None

    def last_own_match(self, path: str) -> PatternMatch | None:
        """The line that decides on a path whose folder is known to be in."""
        for match, regex in self._compiled:
            pattern = match.pattern.removeprefix("!").rstrip()
            if regex is None or (pattern.endswith("/") and not path.endswith("/")):
                continue
            if found := regex.search(path):
                stem, whole = pattern.rstrip("/"), found.end() == len(path)
                if stem in ("*", "**", "**/*", "/**") or whole != stem.endswith("/**"):
                    return match
        return None

    def matching(self, path: str) -> str:
        match = self.last_match(path) if self.lines else None
        return match.pattern if match and not match.negated else ""

    def reaches_into(self, folder: str) -> bool:
        """Whether a pattern spells out a way through a folder."""
        names = folder.split("/")
        for line in self.lines:
            steps = line.strip("/").split("/")
            fixed = steps[: steps.index("**")] if "**" in steps else steps
            deeper = len(steps) > len(names) or len(fixed) < len(steps)
            if fixed and deeper and all(map(fnmatchcase, names, fixed)):
                return True
        return False

    @property
    def malformed(self) -> list[str]:
        return [match.pattern for match, regex in self._compiled if regex is None]

    @cached_property
    def _compiled(self) -> list[tuple[PatternMatch, Any]]:
        from pathspec.patterns.gitignore.spec import GitIgnoreSpecPattern

        from lodemap_index.files.text.matching import compile_linear

        compiled: list[tuple[PatternMatch, Any]] = []
        for number, line in enumerate(self.lines, 1):
            try:
                source, include = GitIgnoreSpecPattern.pattern_to_regex(line)
                if source is not None:
                    # The repository writes these, and `*a*a*a*b` would stall a backtracking engine.
                    regex = compile_linear(source) if line.count("*") > 3 else re.compile(source)
                    compiled.append((PatternMatch(number, line, not include), regex))
            except (ValueError, re.error):
                compiled.append((PatternMatch(number, line, False), None))
        return compiled[::-1]
