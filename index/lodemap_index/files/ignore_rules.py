"""Decide which names in a folder are ignored: by git where there is one, else as git would."""

import os
import re
from collections.abc import Sequence
from dataclasses import dataclass

from lodemap_base.stamps import stamp_at
from lodemap_index.files import git
from lodemap_index.files.patterns import Patterns
from lodemap_index.files.skip_reasons import Skip

TOOL_FOLDERS = frozenset(
    {"node_modules", "bower_components", "__pycache__", "site-packages", "Pods", "DerivedData"}
    | {".venv", ".tox", ".nox", ".eggs", ".mypy_cache", ".pytest_cache", ".ruff_cache", ".cache"}
    | {".next", ".nuxt", ".svelte-kit", ".turbo", ".yarn", ".gradle", ".idea", ".hg", ".svn"}
    | {".ipynb_checkpoints"}
)
_DEPENDENCY_FOLDERS = frozenset(
    {"node_modules", "bower_components", "site-packages", "Pods", ".venv", ".yarn", "vendor"}
)
_LIKELY_FOLDERS = frozenset(
    {
        "vendor",
        "third_party",
        "build",
        "dist",
        "out",
        "target",
        "obj",
        "venv",
        "coverage",
        "htmlcov",
    }
)
_MODULE_FILES = ("__init__.py", "mod.rs")
SOURCE_ROOT = re.compile(r"/src/\w+/(java|kotlin|scala)/|/(com|org|net|io)/\w+/")
"""Below it, a folder is a package."""
_LARGEST_IGNORE_FILE = 1_000_000


class GitRules:
    """One repository or submodule, whose top is `prefix` below the root."""

    def __init__(self, root: str, prefix: str) -> None:
        self._folder, self._prefix = os.path.normpath(os.path.join(root, prefix)), prefix
        self._index, others = git.control_files(self._folder)
        self._controls = {path: stamp_at(path) for path in others}
        self._index_stamp = stamp_at(self._index)
        self._listed = git.tracked(self._folder)
        self._known = {prefix + path for path in self._listed[0]}
        self._submodules = {prefix + path for path in self._listed[1]}
        for path in list(self._known):
            while (path := path.rpartition("/")[0]) and f"{path}/" not in self._known:
                self._known.add(f"{path}/")

    def is_outdated(self) -> bool:
        if any(stamp_at(path) != stamp for path, stamp in self._controls.items()):
            return True
        if (stamp := stamp_at(self._index)) == self._index_stamp:
            return False
        self._index_stamp = stamp
        return git.tracked(self._folder) != self._listed

    def is_submodule(self, folder: str) -> bool:
        return folder in self._submodules

    def tracks_inside(self, folder: str) -> bool:
        return f"{folder}/" in self._known

    def ignores_itself(self) -> bool:
        return not self._known and bool(git.ignored(self._folder, [""]))

    def judge(self, paths: Sequence[str]) -> dict[str, Skip]:
        """The paths to leave out. A folder's path ends in `/`."""
        asked = {
            path.removeprefix(self._prefix).removesuffix("/"): path
            for path in paths
            if path not in self._known and path.removesuffix("/") not in self._submodules
        }
        found = git.ignored(self._folder, list(asked)) if asked else {}
        return {asked[path]: Skip("ignored", _printable(rule)) for path, rule in found.items()}


@dataclass(frozen=True, eq=False)
class PlainRules:
    """The ignore files from the root down to a folder, and the default skips."""

    root: str
    files: tuple[tuple[str, Patterns], ...] = ()

    def with_ignore_file(self, prefix: str) -> "PlainRules":
        try:
            with open(os.path.join(self.root, prefix, ".gitignore"), "rb") as file:
                text = file.read(_LARGEST_IGNORE_FILE).decode("utf-8-sig", "replace")
        except OSError:
            return self
        lines = tuple(text.replace("\r\n", "\n").split("\n"))
        return PlainRules(self.root, ((prefix, Patterns(lines)), *self.files))

    def judge(self, paths: Sequence[str]) -> dict[str, Skip]:
        return {path: skip for path in paths if (skip := self._verdict(path))}

    def _verdict(self, path: str) -> Skip | None:
        for prefix, patterns in self.files:
            if match := patterns.last_own_match(path.removeprefix(prefix)):
                return (
                    None if match.negated else Skip("ignored", f"{prefix}.gitignore:{match.line}")
                )
        is_default = path.endswith("/") and is_vendor_or_build(self.root, path)
        return Skip("vendor or build") if is_default else None


Rules = GitRules | PlainRules


def is_vendor_or_build(root: str, folder: str) -> bool:
    name = folder.split("/")[-2]
    if name in _LIKELY_FOLDERS:
        is_module = any(os.path.exists(f"{root}/{folder}{mark}") for mark in _MODULE_FILES)
        return not is_module and not SOURCE_ROOT.search(f"/{folder}")
    return name in TOOL_FOLDERS or os.path.exists(f"{root}/{folder}pyvenv.cfg")


def holds_dependencies(root: str, folder: str) -> bool:
    """Whether a folder is one that libraries are installed or vendored in."""
    is_named = folder.split("/")[-2] in _DEPENDENCY_FOLDERS and is_vendor_or_build(root, folder)
    return is_named or os.path.exists(f"{root}/{folder}pyvenv.cfg")


def _printable(text: str) -> str:
    return text.encode(errors="replace").decode()
