"""Ask git about a repository, without letting the repository's config run anything."""

import os
import subprocess
import sys
import threading
from collections.abc import Sequence

from lodemap_base.processes import NO_WINDOW

_TIMEOUT = 60
_SUBMODULE_MODE = "160000"
# A hook that starts lodemap passes these on, and they would point every call at its repository.
_INHERITED = frozenset(
    {"GIT_DIR", "GIT_WORK_TREE", "GIT_IMPLICIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR"}
    | {"GIT_PREFIX", "GIT_OBJECT_DIRECTORY", "GIT_ALTERNATE_OBJECT_DIRECTORIES", "GIT_CONFIG"}
    | {"GIT_GRAFT_FILE", "GIT_SHALLOW_FILE", "GIT_NAMESPACE"}
)
# No index is written, which would run a hook, and no partial clone fetches through a helper.
_HARMLESS = {"GIT_OPTIONAL_LOCKS": "0", "GIT_NO_LAZY_FETCH": "1", "GIT_ALLOW_PROTOCOL": "none"}
# Before git 2.36, `false` would be the name of the monitor to run.
_SWITCHED_OFF = ("-c", "core.fsmonitor=", "-c", f"core.hooksPath={os.devnull}")


class GitFailed(Exception):
    """Git refuses the folder."""


class GitMissing(GitFailed):
    pass


def run(folder: str, *arguments: str, given: str = "", succeeds: Sequence[int] = (0,)) -> str:
    said = output(folder, *arguments, given=given, succeeds=succeeds)
    return said.decode(errors="surrogateescape")


def output(folder: str, *arguments: str, given: str = "", succeeds: Sequence[int] = (0,)) -> bytes:
    try:
        done = subprocess.run(
            [_program(), "-C", folder, *_SWITCHED_OFF, *arguments],
            input=given.encode(errors="surrogateescape"),
            env=_environment(),
            capture_output=True,
            timeout=_TIMEOUT,
            creationflags=NO_WINDOW,
        )
    except (OSError, ValueError, subprocess.TimeoutExpired) as error:
        raise GitFailed(str(error)[:300]) from None
    if done.returncode not in succeeds:
        cause = done.stderr.decode(errors="replace").strip().partition("\n")[0]
        raise GitFailed(cause or f"git ended with status {done.returncode}")
    return done.stdout


def start_of_output(folder: str, *arguments: str, most_bytes: int, seconds: float) -> bytes:
    """What git prints until it ends, fails or reaches a limit."""
    try:
        process = subprocess.Popen(
            [_program(), "-C", folder, *_SWITCHED_OFF, *arguments],
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            env=_environment(),
            creationflags=NO_WINDOW,
        )
    except (OSError, ValueError) as error:
        raise GitFailed(str(error)[:300]) from None
    with process:
        assert process.stdout
        timer = threading.Timer(seconds, process.kill)
        timer.start()
        try:
            return process.stdout.read(most_bytes)
        finally:
            timer.cancel()
            process.kill()


def _environment() -> dict[str, str]:
    kept = {
        name: value
        for name, value in os.environ.items()
        if name not in _INHERITED and not name.endswith("_PATHSPECS")
    }
    return kept | _HARMLESS


def _program() -> str:
    """Windows, or a `.` in PATH, would take a `git` from the current folder: the repository."""
    name = "git.exe" if sys.platform == "win32" else "git"
    for folder in filter(os.path.isabs, os.get_exec_path()):
        if os.path.isfile(path := os.path.join(folder, name)) and os.access(path, os.X_OK):
            return path
    raise GitMissing("git is not installed")


def top_folder(folder: str) -> str | None:
    """The nearest folder at or above this one that has a `.git`."""
    while not os.path.exists(os.path.join(folder, ".git")):
        if folder == (folder := os.path.dirname(folder)):
            return None
    return folder


def is_linked_worktree(folder: str) -> bool:
    marker = os.path.join(folder, ".git")
    if not os.path.isfile(marker):
        return False
    try:
        with open(marker, "rb") as file:
            return file.read(4096).strip().split(b"/")[-2:-1] == [b"worktrees"]
    except OSError:
        return False


def common_folder(folder: str) -> str | None:
    """The git folder that all the worktrees of a repository share."""
    try:
        found = run(folder, "rev-parse", "--git-common-dir")
    except GitFailed:
        return None
    return os.path.realpath(os.path.join(folder, found.removesuffix("\n")))


def head(folder: str) -> str:
    try:
        return run(folder, "rev-parse", "--short=12", "--verify", "-q", "HEAD").strip()
    except GitFailed:
        return ""


def head_files(folder: str) -> list[str]:
    """Files of which one is written whenever HEAD comes to name another commit."""
    try:
        branch = run(folder, "symbolic-ref", "-q", "HEAD", succeeds=(0, 1)).removesuffix("\n")
        names = "HEAD", branch or "HEAD", "packed-refs", "reftable/tables.list"
        listed = run(folder, "rev-parse", *[w for name in names for w in ("--git-path", name)])
        paths = listed.split("\n")[: len(names)]
        # A linked worktree's reftable has only its HEAD; the branch is in the one that all share.
        paths.append(os.path.join(os.path.dirname(paths[2]), "reftable/tables.list"))
    except GitFailed:
        paths = [".git"]
    return [os.path.join(folder, path) for path in paths]


def recent_commits(folder: str, most: int) -> list[tuple[str, list[str]]]:
    """The subject of each, the newest first, and the files that it changed below a folder.

    Merges are left out, and so is a commit with no parent at hand, which seems to add every file.
    """
    which = f"--max-count={most}", "--min-parents=1", "--max-parents=1", "HEAD", "--"
    # Without renames no file is read, so a partial clone needs nothing that it lacks.
    files = "--name-only", "--relative", "--no-renames", "-O/dev/null", "-z"
    # The padding keeps an empty subject from being taken for the end of a commit.
    subjects = "--format=%x00%<(200,trunc)%s", "--encoding=UTF-8", "--no-show-signature"
    try:
        log = start_of_output(
            folder, "log", *files, *subjects, *which, most_bytes=1 << 24, seconds=10
        )
    except GitFailed:
        return []
    commits = []
    for entry in filter(None, log.decode(errors="surrogateescape").strip("\0").split("\0\0")):
        subject, _, names = entry.partition("\0\n")
        commits.append((subject.strip(), names.split("\0") if names else []))
    return commits


def tracked(folder: str) -> tuple[set[str], set[str]]:
    """The paths in the index, and those of them that are submodules."""
    rows = [row.partition("\t") for row in run(folder, "ls-files", "-z", "-s").split("\0") if row]
    submodules = {path for stage, _, path in rows if stage.startswith(_SUBMODULE_MODE)}
    return {path for _, _, path in rows}, submodules


def ignored(folder: str, paths: Sequence[str]) -> dict[str, str]:
    """For each of the paths that is ignored, the file and line that say so."""
    # The `./` keeps a name that starts with a colon from being read as a pathspec's magic.
    given = "".join(f"./{path}\0" for path in paths)
    arguments = "check-ignore", "--no-index", "--stdin", "-z", "-v"
    fields = iter(run(folder, *arguments, given=given, succeeds=(0, 1)).split("\0"))
    return {
        path.removeprefix("./"): f"{source}:{line}"
        for source, line, pattern, path in zip(fields, fields, fields, fields, strict=False)
        if not pattern.startswith("!")
    }


def control_files(folder: str) -> tuple[str, list[str]]:
    """The index, and the other files outside the folder that decide what git lists in it."""
    names = "index", "info/exclude", "config", "config.worktree"
    asked = [word for name in names for word in ("--git-path", name)]
    index, *others = [
        os.path.join(folder, p) for p in run(folder, "rev-parse", *asked).split("\n")[: len(names)]
    ]
    user = os.path.join(os.environ.get("XDG_CONFIG_HOME") or os.path.expanduser("~/.config"), "git")
    named = run(folder, "config", "--path", "core.excludesFile", succeeds=(0, 1)).strip()
    others += [os.path.join(folder, named) if named else os.path.join(user, "ignore")]
    others += [os.path.expanduser("~/.gitconfig"), os.path.join(user, "config")]
    others += filter(None, [os.environ.get("GIT_CONFIG_GLOBAL")])
    top = top_folder(folder)
    while top is not None and folder != top:
        folder = os.path.dirname(folder)
        others.append(os.path.join(folder, ".gitignore"))
    return index, others


def without_filters(folder: str) -> list[str]:
    """Options for a command that compares files, which would else run the config's filters."""
    listed = run(
        folder, "config", "-z", "--name-only", "--get-regexp", r"^filter\.", succeeds=(0, 1)
    )
    names = sorted({key.rpartition(".")[0] for key in listed.split("\0") if key})
    if any("=" in name for name in names):
        raise GitFailed("a filter in git's config has a name that cannot be switched off")
    settings = "clean=", "process=", "required=false"
    return [part for name in names for each in settings for part in ("-c", f"{name}.{each}")]


def uncommitted(folder: str) -> dict[str, str]:
    """Each changed or untracked file below a folder, with git's two letters for its state."""
    prefix = run(folder, "rev-parse", "--show-prefix").removesuffix("\n")
    status = "status", "--porcelain", "-z", "-uall", "--no-renames", "--ignore-submodules=dirty"
    rows = run(folder, *without_filters(folder), *status, "--", ".").split("\0")
    return {row[3:].removeprefix(prefix): row[:2] for row in rows if row}
