"""Choose the folder that a workspace covers."""

import contextlib
import os
import re
from itertools import islice

from lodemap_index.discovery import git
from lodemap_index.errors import Refusal

_PROJECT_FILES = (
    *(".git", ".hg", ".jj", ".svn", ".lodemap.toml", "pyproject.toml", "setup.py", "tsconfig.json"),
    *("package.json", "go.mod", "Cargo.toml", "pom.xml", "build.gradle", "build.gradle.kts"),
    *("build.sbt", "CMakeLists.txt", "composer.json", "Gemfile", "Package.swift"),
)
_INSTALLED = re.compile(
    r"/(\.[^/]+/plugins/(cache|marketplaces)|node_modules|site-packages|\w+\.app/Contents)/"
)
_PLUGIN_FOLDERS = (".claude-plugin", ".codex-plugin")
_MOST_ENTRIES = 500


def checked(folder: str) -> str:
    """A root in its one spelling, so that every client finds the same daemon."""
    try:
        root = os.path.realpath(os.path.expanduser(folder))
        root.encode()
    except ValueError:
        raise Refusal(f"root {folder!r} is not a valid UTF-8 path; rename the folder") from None
    if not os.path.isdir(root):
        raise Refusal(f"root {folder} is not a folder; give the project's folder as the root")
    if _is_too_wide(root):
        raise Refusal(
            f"{root} is a home or top folder, which lodemap does not index;"
            " give a project's folder as the root (`--root`, or a tool's `root`)"
        )
    return root


def around(folder: str) -> str:
    """The repository around a folder, else that folder. Dotfiles kept in git are no project."""
    real = os.path.realpath(folder)
    top = git.top_folder(real)
    return checked(real if top is None or _is_too_wide(top) else top)


def current() -> str:
    try:
        return around(os.getcwd())
    except FileNotFoundError:
        raise Refusal("the current folder is gone; give a project's folder as the root") from None


def is_project(folder: str) -> bool:
    """By its marks alone."""
    has_mark = any(os.path.exists(os.path.join(folder, name)) for name in _PROJECT_FILES)
    return has_mark and not _is_a_programs_own(folder)


def started_in() -> str:
    """The root of a server that was given none. Hosts also start servers in their own folders."""
    root = current()
    if _is_a_programs_own(os.getcwd()) or not (is_project(root) or _holds_code(root)):
        raise Refusal(
            f"this server was started in {os.getcwd()}, which is no project;"
            " give a project's folder as the root (`--root`, or a tool's `root`)"
        )
    return root


def _is_a_programs_own(folder: str) -> bool:
    """A plug-in or an extension has a manifest as a project does, so only its place tells."""
    path, user = os.path.realpath(folder), os.path.realpath(os.path.expanduser("~"))
    if _INSTALLED.search(f"{path}/".replace(os.sep, "/")):
        return True
    if (top := git.top_folder(path)) is not None and not _is_too_wide(top):
        return False  # Hosts keep their worktrees among their own files too.
    first = os.path.relpath(path, user).split(os.sep)[0] if is_inside(user, path) else ""
    is_plugin = any(os.path.isdir(os.path.join(path, name)) for name in _PLUGIN_FOLDERS)
    return is_plugin or first.startswith(".") or first in ("Library", "AppData")


def _holds_code(folder: str, depth: int = 1) -> bool:
    """A few scripts, or a folder of projects, with nothing to mark it."""
    from lodemap_index.languages.registry import BY_DIALECT, dialect_of

    with contextlib.suppress(OSError), os.scandir(folder) as entries:
        for entry in islice(entries, _MOST_ENTRIES):
            if entry.name.startswith(".") or entry.name == "node_modules":
                continue
            if entry.is_dir(follow_symlinks=False):
                if depth and (
                    entry.name == "src" or is_project(entry.path) or _holds_code(entry.path, 0)
                ):
                    return True
            elif (dialect := dialect_of(entry.name, b"")) and BY_DIALECT[dialect].is_program:
                return True
    return False


def is_inside(root: str, path: str) -> bool:
    return os.path.normcase(path + os.sep).startswith(os.path.normcase(os.path.join(root, "")))


def _is_too_wide(folder: str) -> bool:
    return os.path.dirname(folder) == folder or is_inside(
        folder, os.path.realpath(os.path.expanduser("~"))
    )
