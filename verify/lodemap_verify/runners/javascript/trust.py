"""What the script of a repository that is not trusted may give its runner.

Whoever asks for tests asks to run the repository's code: its tests, and its runner's configuration.
A variable or an option can do nothing that those cannot, so both are passed on. What stays with the
user is which programs lodemap starts, and whether it hands them a path outside the workspace.
"""

import os
import re

_CHOOSES_PROGRAMS = re.compile(r"(?i)PATH|PATHEXT|SHELL|COMSPEC|BASH_ENV|(LD|DYLD|LODEMAP)_\w+")
_ADDRESS = re.compile(r"(?!file:)\b[a-z][\w+]+://[^\s,\"']*")
_SEPARATORS = re.compile(r"""[\s=,;"'{}\[\]]+|(?<!\b[A-Za-z]):|\bfile:(?://)?""")
_CODE = re.compile(r"\bdata:\w+/")


def may_pass(word: str, root: str, folder: str) -> bool:
    return not _CODE.search(word) and not _outside(word, root, folder)


def may_set(name: str, value: str, root: str, folder: str) -> bool:
    if _CHOOSES_PROGRAMS.fullmatch(name):
        return False
    if name.upper().startswith("NODE_"):
        return may_pass(value, root, folder)
    # `BASE_PATH=/api` is no path of this machine.
    return all(_is_route(path) for path in _outside(value, root, folder))


def _is_route(path: str) -> bool:
    first = re.match(r"/[\w-]+", path)
    return first is not None and ".." not in path and not os.path.lexists(first[0])


def is_inside(path: str, root: str) -> bool:
    # Package managers link what they install to stores anywhere.
    is_installed = "node_modules" in re.split(r"[\\/]", path) and ".." not in path
    whole = os.path.normpath(path) if is_installed else os.path.realpath(path)
    return os.path.normcase(whole + os.sep).startswith(os.path.normcase(os.path.join(root, "")))


def _outside(text: str, root: str, folder: str) -> list[str]:
    """The paths in a word that leave the workspace, such as that of `--config=../a.js`."""
    # The root's own name may hold spaces.
    text = _ADDRESS.sub("", text).replace(root, os.path.relpath(root, folder))
    text = text.replace("<rootDir>", ".")
    return [
        piece
        for piece in _SEPARATORS.split(text)
        if piece not in ("", "/dev/null")
        and (piece[0] == "~" or not is_inside(os.path.join(folder, piece), root))
    ]
