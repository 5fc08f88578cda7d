"""Tell a project from a folder that a host merely runs in, which is not to be indexed unasked."""

import contextlib
import os
import re
from collections import deque
from collections.abc import Iterator
from itertools import islice

from lodemap_base.errors import Refusal
from lodemap_base.filesystem import is_plain_folder, real_path
from lodemap_index.files import git
from lodemap_index.files.roots import current_folder, is_inside, is_too_wide, repository_around

_PROJECT_FILES = (
    *(".git", ".hg", ".jj", ".svn", ".lodemap.toml", "pyproject.toml", "setup.py", "tsconfig.json"),
    *("package.json", "go.mod", "Cargo.toml", "pom.xml", "build.gradle", "build.gradle.kts"),
    *("build.sbt", "CMakeLists.txt", "composer.json", "Gemfile", "Package.swift"),
)
_INSTALLED = re.compile(
    r"/(\.[^/]+/plugins/(cache|marketplaces)|node_modules|site-packages|[^/]+\.app/Contents)/"
)
_LIBRARY_STORE = re.compile(
    r"/(lib/python3[\d.]*|site-packages|node_modules|pkg/mod|registry/src|rustlib|Cellar|cache/sources)/"
)
_PRIVATE = re.compile(r"\.|AppData/|Library/(?!CloudStorage/|Mobile Documents/)")
"""In the home folder. On macOS, `Library` also holds the folders that are synchronised."""
_PLUGIN_FOLDERS = (".claude-plugin", ".codex-plugin")
_ELECTRON_FILES = ("resources/app/package.json", "resources/app.asar")
"""VS Code and many other hosts are installed with one of these."""
_MOST_ENTRIES = 2000


def is_project(folder: str) -> bool:
    """By its marks alone."""
    has_mark = any(os.path.exists(os.path.join(folder, name)) for name in _PROJECT_FILES)
    return has_mark and not _is_a_programs_own(folder)


def project_holding(path: str) -> str | None:
    """The repository that a path lies in or, with none, the nearest folder that has a mark."""
    folder = real_path(path)
    if _LIBRARY_STORE.search(folder.replace(os.sep, "/")):
        return None  # Answers lead there, and pyenv and Homebrew are repositories themselves.
    if (top := repository_around(folder)) is not None:
        return top
    while not is_too_wide(folder):
        if is_project(folder):
            return folder
        folder = os.path.dirname(folder)
    return None


def started_in() -> str:
    """The root of a server that was given none. Hosts also start servers in their own folders."""
    root = current_folder()
    if _is_a_programs_own(os.getcwd()) or not (is_project(root) or _holds_code(root)):
        raise Refusal(
            f"this server was started in {os.getcwd()}, which is no project;"
            " give a project's folder as the root (`--root`, or a tool's `root`)"
        )
    return root


def _is_a_programs_own(folder: str) -> bool:
    """A plug-in or an extension has a manifest as a project does, so only its place tells."""
    path, user = real_path(folder), real_path(os.path.expanduser("~"))
    if _INSTALLED.search(f"{path}/".replace(os.sep, "/")):
        return True
    below = os.path.relpath(path, user).replace(os.sep, "/") if is_inside(user, path) else ""
    is_private = bool(_PRIVATE.match(f"{below}/"))
    is_plugin = any(os.path.isdir(os.path.join(path, name)) for name in _PLUGIN_FOLDERS)
    if (top := repository_around(path)) is None:
        is_host = any(os.path.exists(os.path.join(path, name)) for name in _ELECTRON_FILES)
        return is_plugin or is_private or is_host
    # Among their own files, hosts keep clones of plug-ins, but also worktrees of users' projects.
    return is_plugin and is_private and not git.is_linked_worktree(top)


def _holds_code(top: str) -> bool:
    """A few scripts, or a folder of projects, with nothing to mark it. The nearest come first."""
    from lodemap_index.languages.registry import BY_DIALECT, dialect_of

    for entry in islice(_entries_below(top), _MOST_ENTRIES):
        if is_plain_folder(entry):
            if is_project(entry.path):
                return True
        elif (dialect := dialect_of(entry.name, b"")) and BY_DIALECT[dialect].is_program:
            return True
    return False


def _entries_below(top: str) -> Iterator[os.DirEntry[str]]:
    folders = deque([top])
    while folders:
        with contextlib.suppress(OSError), os.scandir(folders.popleft()) as entries:
            for entry in entries:
                if not entry.name.startswith(".") and entry.name != "node_modules":
                    yield entry
                    if is_plain_folder(entry):
                        folders.append(entry.path)
