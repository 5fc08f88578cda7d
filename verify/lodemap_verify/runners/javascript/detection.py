"""Which runner a test file is written for, by what it imports."""

import posixpath
import re

from lodemap_verify.manifests import Read

_RUNNERS = {
    "vitest": "vitest",
    "@jest/globals": "jest",
    "node:test": "node",
    "mocha": "mocha",
    "@playwright/test": "playwright",
    "playwright/test": "playwright",
}
_IMPORT = re.compile(r"""(?:\bfrom|\brequire\(|\bimport\(?)\s*["']([^"'\n]+)["']""")
_TEST_FROM = re.compile(
    r"""[{,]\s*test\s*[,}][^;"']*["']([^"'\n]+)["']|\bimport test from ["']([^"'\n]+)["']"""
)
_ONLY_PLAYWRIGHT = re.compile(r"\btest\.(describe|use|step)\b|\basync\s*\(\s*\{[^}]*\bpage\b")
_ENDINGS = "", ".ts", ".js", ".mjs", ".tsx", "/index.ts", "/index.js"
_DEEPEST = 4


def runner_of_file(path: str, read: Read, depth: int = 0) -> str:
    """Empty if the file does not say. Fixtures often stand between a test and Playwright."""
    text = read(path)
    imported = {_RUNNERS.get(module) for module in _IMPORT.findall(text)}
    # Other runners' tests may borrow Playwright's `expect`, so it comes last.
    if runner := next((each for each in _RUNNERS.values() if each in imported), ""):
        return runner
    source = _TEST_FROM.search(text)
    if source is None or depth > _DEEPEST:
        return ""
    if (module := source[1] or source[2]).startswith("."):
        stem = posixpath.normpath(posixpath.join(posixpath.dirname(path), module))
        files = [stem.removesuffix(".js") + ending for ending in _ENDINGS]
        if (file := next(filter(read, files), "")) and (
            runner := runner_of_file(file, read, depth + 1)
        ):
            return runner
    return "playwright" if _ONLY_PLAYWRIGHT.search(text) else ""
