"""Ask git about a repository, without letting the repository's config run anything."""

import os
import subprocess
from collections.abc import Sequence

_PATIENCE = 60
_SUBMODULE_MODE = "160000"
# A hook that starts lodemap passes these on, and they would point every call at its repository.
_INHERITED = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR", "GIT_PREFIX")

NO_WINDOW: int = getattr(subprocess, "CREATE_NO_WINDOW", 0)


class GitFailed(Exception):
    """Git refuses the folder."""


class GitMissing(GitFailed):
    pass


def run(folder: str, *arguments: str, given: str = "", succeeds: Sequence[int] = (0,)) -> str:
    env = {
        name: value
        for name, value in os.environ.items()
        if name not in _INHERITED and not name.endswith("_PATHSPECS")
    }
    env |= {"GIT_OPTIONAL_LOCKS": "0", "GIT_NO_LAZY_FETCH": "1", "GIT_ALLOW_PROTOCOL": ""}
    try:
        done = subprocess.run(
            ["git", "-C", folder, "-c", "core.fsmonitor=false", *arguments],
            input=os.fsencode(given),
            env=env,
            capture_output=True,
            timeout=_PATIENCE,
            creationflags=NO_WINDOW,
        )
    except FileNotFoundError:
        raise GitMissing("git is not installed") from None
    except (OSError, subprocess.TimeoutExpired) as error:
        raise GitFailed(str(error)) from None
    if done.returncode not in succeeds:
        raise GitFailed(done.stderr.decode(errors="replace").strip().partition("\n")[0])
    return os.fsdecode(done.stdout)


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
    asked = [a for name in ("index", "info/exclude", "config") for a in ("--git-path", name)]
    index, *others = [
        os.path.join(folder, p) for p in run(folder, "rev-parse", *asked).split("\n")[:3]
    ]
    user = os.path.join(os.environ.get("XDG_CONFIG_HOME") or os.path.expanduser("~/.config"), "git")
    named = run(folder, "config", "--path", "core.excludesFile", succeeds=(0, 1)).strip()
    others += [os.path.join(folder, named) if named else os.path.join(user, "ignore")]
    others += [os.path.expanduser("~/.gitconfig"), os.path.join(user, "config")]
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
