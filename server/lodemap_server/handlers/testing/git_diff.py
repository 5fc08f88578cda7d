"""The files that differ from a commit, each with its old content. No filter of git's is run."""

import os
import re
from typing import NamedTuple

from lodemap_base.errors import Refusal, quoted
from lodemap_index.api import git

_SUBMODULE = "160000"
_LARGEST = 8_000_000


class Difference(NamedTuple):
    path: str
    blob: str = ""
    """The name of the old content; empty for a new file."""
    old: bytes | None = None
    """None also where it is too large to read."""
    is_tracked: bool = True


def since(root: str, base: str) -> list[Difference]:
    """Every file that may differ from where `base` and HEAD parted; some were only touched."""
    if git.top_folder(root) is None:
        raise Refusal(
            "the root is in no git repository, so nothing tells what changed;"
            " name the changed files or symbols, or run `git init` and commit"
        )
    try:
        return sorted(_against(root, _commit(root, base)))
    except git.GitFailed as error:
        raise Refusal(f"git cannot compare the files: {error}; name what changed instead") from None


def _commit(root: str, base: str) -> str:
    name = re.sub(r"\.\.\.?(HEAD)?$", "", base.strip()) or "HEAD"
    found = ""
    if not name.startswith("-") and "\0" not in name and ".." not in name:
        verify = "rev-parse", "--verify", "-q", "--end-of-options", f"{name}^{{commit}}"
        found = git.run(root, *verify, succeeds=(0, 1, 128)).strip()
    if not found and name != "HEAD":
        raise Refusal(f"`base` {quoted(base)} names no commit; give a branch, a tag or a hash")
    if not found:
        return _empty_tree(root)
    return git.run(root, "merge-base", found, "HEAD", succeeds=(0, 1, 128)).strip() or found


def _empty_tree(folder: str) -> str:
    return git.run(folder, "hash-object", "-t", "tree", "--stdin").strip()


def _against(folder: str, commit: str) -> list[Difference]:
    compare = "diff-index", "-z", "--raw", "--relative", "--no-renames", "--ignore-submodules=all"
    fields = iter(git.run(folder, *git.without_filters(folder), *compare, commit, "--").split("\0"))
    blobs = {path: row.split()[2] for row, path in zip(fields, fields, strict=False)}
    blobs = {path: blob if blob.strip("0") else "" for path, blob in blobs.items()}
    contents = _contents(folder, [blob for blob in blobs.values() if blob])
    found = [Difference(path, blob, contents.get(blob)) for path, blob in blobs.items()]
    untracked = git.run(folder, "ls-files", "-z", "--others", "--exclude-standard").split("\0")
    found += [
        Difference(path, is_tracked=False)
        for path in untracked
        if path and path not in blobs and not path.endswith("/")
    ]
    for path in git.tracked(folder)[1]:
        found += _in_submodule(folder, path, commit)
    return found


def _in_submodule(folder: str, path: str, commit: str) -> list[Difference]:
    inner = os.path.join(folder, path)
    if os.path.islink(inner) or not os.path.exists(os.path.join(inner, ".git")):
        return []
    row = git.run(folder, "--literal-pathspecs", "ls-tree", commit, "--", path).split()
    try:
        found = _against(inner, row[2] if row[:1] == [_SUBMODULE] else _empty_tree(inner))
    except git.GitFailed:  # The old commit has not been fetched.
        found = _against(inner, _empty_tree(inner))
    return [each._replace(path=f"{path}/{each.path}") for each in found]


def _contents(folder: str, blobs: list[str]) -> dict[str, bytes]:
    if not blobs:
        return {}
    rows = git.run(folder, "cat-file", "--batch-check", given="\n".join(blobs)).split("\n")
    sizes = {row[0]: int(row[2]) for row in map(str.split, rows) if row[2:]}
    wanted = [blob for blob, size in sizes.items() if size <= _LARGEST]
    data = git.output(folder, "cat-file", "--batch", given="\n".join(wanted))
    found, position = {}, 0
    for blob in wanted:
        position = data.index(b"\n", position) + 1
        found[blob] = data[position : position + sizes[blob]]
        position += sizes[blob] + 1
    return found
