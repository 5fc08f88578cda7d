"""Walk the workspace, and keep the list of its files true as folders change."""

import math
import os
import time
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Protocol

from lodemap_base.filesystem import is_plain_folder
from lodemap_base.stamps import MISSING, Stamp, settled, stamp_at
from lodemap_index.files import git
from lodemap_index.files.ignore_rules import GitRules, PlainRules, Rules
from lodemap_index.files.settings import SETTINGS_FILE, Settings
from lodemap_index.files.skip_reasons import Skip

_RETRY_SECONDS = 2


class Observer(Protocol):
    def watch(self, folder: str) -> None: ...

    def forget(self, folder: str) -> None: ...


@dataclass
class _Folder:
    marker: tuple[bool, Stamp | None]
    """Whether it has a `.git`, and the stamp of its `.gitignore`."""
    rules: Rules
    children: dict[str, Skip | None] = field(default_factory=dict)
    """Links and special files with their reason, and the rest with None."""


class Listing:
    """Paths are relative to the root. A folder's ends in `/`, but the root's is empty."""

    def __init__(self, root: str, settings: Settings, observer: Observer) -> None:
        self._root, self._settings, self._observer = root, settings, observer
        self._folders: dict[str, _Folder] = {}
        self._repositories: dict[str, GitRules] = {}
        self._entered: dict[str, Skip] = {}
        """Folders that are left out, but for what `include` names inside them."""
        self._touched: set[str] = set()
        self.files: set[str] = set()
        self.left_out: dict[str, Skip] = {}
        self.git_problem = ""
        self._git_failed = 0.0

    @property
    def uses_git(self) -> bool:
        return "" in self._repositories

    def sweep(self) -> set[str]:
        """List every folder again; returns the files that came or went."""
        self._drop_outdated()
        return self._walk([""], deep=True)

    def update(self, paths: Iterable[str]) -> set[str]:
        """Look again at some paths, whatever they were and are; returns the files to check."""
        level = self._drop_outdated()
        for path in paths:
            self._touched.add(path)
            if path in self.files and not path.endswith(".gitignore") and self._is_file(path):
                continue
            self._remove(f"{path}/")
            level.add(_parent(path))
        return self._walk([f for f in level if f in self._folders or not f], deep=False)

    def close(self) -> None:
        self._remove("")

    def _is_file(self, path: str) -> bool:
        absolute = f"{self._root}/{path}"
        return os.path.isfile(absolute) and not os.path.islink(absolute)

    def _drop_outdated(self) -> set[str]:
        outdated = set()
        if self.git_problem and time.monotonic() > self._git_failed + _RETRY_SECONDS:
            self.git_problem = ""
            self._remove("")
            outdated.add("")
        for folder, rules in list(self._repositories.items()):
            try:
                if not rules.is_outdated():
                    continue
            except git.GitFailed:
                pass
            self._remove(folder)
            outdated.add(_parent(folder))
        return outdated

    def _walk(self, level: list[str], deep: bool) -> set[str]:
        """A level at a time, so that one call to git judges all of a level's new names."""
        while level:
            new: dict[Rules, list[str]] = defaultdict(list)
            below: list[str] = []
            for path in sorted(level):
                if path and path not in self._folders.get(_parent(path), _NOWHERE).children:
                    continue
                for child, is_new in self._list(path):
                    if is_new:
                        new[self._folders[path].rules].append(child)
                    elif deep and child in self._folders:
                        below.append(child)
            for rules, paths in new.items():
                below += self._admit(rules, paths)
            level = below
        touched, self._touched = self._touched, set()
        return touched

    def _list(self, path: str) -> list[tuple[str, bool]]:
        """A folder's files and folders, each with whether it has yet to be judged."""
        self._observer.watch(path)  # First, so that nothing is created unseen in between.
        try:
            with os.scandir(f"{self._root}/{path}") as entries:
                found = dict(_classify(path, entry) for entry in entries)
        except OSError as error:
            self._empty(path)
            if path and not isinstance(error, FileNotFoundError | NotADirectoryError):
                self.left_out[path] = Skip("unreadable", error.strerror or "")
                self._folders[_parent(path)].children[path] = self.left_out[path]
            return []
        has_git = f"{path}.git" in found or f"{path}.git/" in found
        has_rules = found.get(f"{path}.gitignore", True) is None
        stamp = stamp_at(f"{self._root}/{path}.gitignore") if has_rules else MISSING
        folder = self._folders.get(path)
        if folder is None or folder.marker != (has_git, stamp):
            self._empty(path)
            rules = self._rules(path, has_git, has_rules)
            folder = self._folders[path] = _Folder((has_git, settled(stamp)), rules)
        found = {} if path in self.left_out else found
        for name in ".git", ".git/":
            found.pop(path + name, None)
        known = folder.children
        for child in [c for c, kind in known.items() if found.get(c, True) != kind]:
            self._remove(child)
        listed = [(child, child not in known) for child, kind in found.items() if kind is None]
        self.left_out.update({child: kind for child, kind in found.items() if kind is not None})
        folder.children = found
        return listed

    def _rules(self, path: str, has_git: bool, has_ignore_file: bool) -> Rules:
        outer = self._folders[_parent(path)].rules if path else PlainRules(self._root)
        if isinstance(outer, GitRules):
            if not has_git or outer.tracks_inside(path[:-1]):
                return outer
            if not outer.is_submodule(path[:-1]) and not self._settings.include.matching(path):
                self.left_out[path] = Skip("nested repository")
                return outer
            outer = PlainRules(self._root)
        if has_git or (not path and git.top_folder(self._root)):
            try:
                rules = GitRules(self._root, path)
                if has_git or not rules.ignores_itself():
                    self._repositories[path] = rules
                    return rules
            except git.GitFailed as error:
                self._note(error)
        return outer.with_ignore_file(path) if has_ignore_file else outer

    def _note(self, error: git.GitFailed) -> None:
        self.git_problem = str(error)
        self._git_failed = math.inf if isinstance(error, git.GitMissing) else time.monotonic()

    def _admit(self, rules: Rules, paths: list[str]) -> list[str]:
        """Judge new names; returns the folders to enter."""
        try:
            verdicts = rules.judge(paths)
        except git.GitFailed as error:
            self._note(error)
            verdicts = PlainRules(self._root).judge(paths)
        settings, folders = self._settings, []
        for path in paths:
            ignoring, including = settings.ignore.matching(path), settings.include.matching(path)
            skip = verdicts.get(path) or self._entered.get(_parent(path))
            if ignoring or including:
                wins = len(ignoring) >= len(including)
                skip = Skip("ignored", f"{SETTINGS_FILE}: {ignoring}") if wins else None
            if skip and not (path.endswith("/") and settings.include.reaches_into(path[:-1])):
                self.left_out[path] = skip
            elif path.endswith("/"):
                folders.append(path)
                self._entered.update({path: skip} if skip else {})
            else:
                self.files.add(path)
                self._touched.add(path)
        return folders

    def _remove(self, path: str) -> None:
        self._folders.get(_parent(path), _NOWHERE).children.pop(path, None)
        doomed = [path]
        while doomed:
            path = doomed.pop()
            for table in self.left_out, self._entered, self._repositories:
                table.pop(path, None)
            if path in self.files:
                self.files.remove(path)
                self._touched.add(path)
            elif (folder := self._folders.pop(path, None)) is not None:
                self._observer.forget(path)
                doomed += folder.children

    def _empty(self, path: str) -> None:
        for child in list(self._folders.get(path, _NOWHERE).children):
            self._remove(child)
        for table in self._folders, self._repositories, self.left_out:
            table.pop(path, None)


_NOWHERE = _Folder((False, None), PlainRules(""))


def _parent(path: str) -> str:
    return path[: path.rfind("/", 0, -1) + 1]


def _classify(folder: str, entry: os.DirEntry[str]) -> tuple[str, Skip | None]:
    path = folder + entry.name
    if not path.isascii() and (plain := path.encode(errors="replace").decode()) != path:
        return plain, Skip("undecodable", "its name is not UTF-8")
    if entry.is_file(follow_symlinks=False):
        return path, None
    if is_plain_folder(entry):
        return f"{path}/", None
    return path, Skip("link" if entry.is_symlink() or entry.is_dir() else "special file")
