"""What became of each function in a git history, by Universal Ctags and git. No lodemap is used.

Ctags lists the functions of each file that a commit touches. One that keeps its file and its
qualified name is the same function. Those that vanish in a commit are paired with those that appear
in it, by the first of these that gives just one of each:

1. the same qualified name;
2. the same bare name in the same file, or a bare name that nothing else in the repository has;
3. the same bare name in the class or file to which a function beside it went;
4. git's detection of renames, with each function written out as a file, its name masked.

One that finds no partner was deleted, unless it comes back to its place, as after a revert.
"""

from __future__ import annotations

import json
import re
import subprocess
import tempfile
from collections import Counter
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path

# The languages in which ctags tells where a function ends.
SUFFIXES = (".py", ".go", ".java", ".c")
_KINDS = {
    "Python": ("function", "member"),
    "Go": ("func",),
    "Java": ("method",),
    "C": ("function",),
}

Place = tuple[str, str]
"""A path and a qualified name."""


@dataclass
class Function:
    """Overloads count as one."""

    lines: list[int]
    text: str


def git(root: Path, *arguments: str) -> str:
    done = subprocess.run(["git", *arguments], cwd=root, capture_output=True, check=True)
    return done.stdout.decode(errors="replace")


class History:
    """Checks out one commit after another in `root`."""

    def __init__(self, root: Path, first: str) -> None:
        self._root = root
        git(root, "checkout", "-qf", first)
        self.functions = self._in(git(root, "ls-files", "-z").split("\0"))
        self.places = {place: place for place in self.functions}
        """Where each function of the first commit is now, unless it was deleted."""
        self._deleted: dict[Place, Place] = {}
        """For a place, the function of the first commit that was deleted there."""

    def advance(self, commit: str) -> None:
        listed = git(self._root, "diff", "--name-only", "--no-renames", "-z", "HEAD", commit)
        git(self._root, "checkout", "-qf", commit)
        paths = set(listed.split("\0"))
        old = {p: self.functions.pop(p) for p in list(self.functions) if p[0] in paths}
        new = self._in(paths)
        self.functions |= new
        vanished = {place: old[place] for place in old.keys() - new.keys()}
        appeared = {place: new[place] for place in new.keys() - old.keys()}
        paired = _paired(dict(vanished), appeared, self.functions) if vanished and appeared else {}
        for first, now in list(self.places.items()):
            if now in paired:
                self.places[first] = paired[now]
            elif now in vanished:
                self._deleted[self.places.pop(first)] = first
        for place in (new.keys() & self._deleted.keys()) - set(self.places.values()):
            self.places[self._deleted.pop(place)] = place

    def _in(self, paths: Iterable[str]) -> dict[Place, Function]:
        wanted = sorted(p for p in paths if p.endswith(SUFFIXES) and (self._root / p).is_file())
        if not wanted:
            return {}
        command = ["ctags", "--output-format=json", "--fields=+nKel", "--sort=no", "-f-", "-L-"]
        listing = subprocess.run(
            command,
            cwd=self._root,
            input="\n".join(wanted).encode(),
            capture_output=True,
            check=True,
        )
        texts = {p: (self._root / p).read_bytes().decode(errors="replace") for p in wanted}
        lines = {path: text.split("\n") for path, text in texts.items()}
        found: dict[Place, Function] = {}
        for tag in map(json.loads, listing.stdout.splitlines()):
            if name := _qualified(tag):
                body = lines[tag["path"]][tag["line"] - 1 : tag["end"]]
                function = found.setdefault((tag["path"], name), Function([], ""))
                function.lines.append(tag["line"])
                function.text += "".join(f"{line.strip()}\n" for line in body if line.strip())
        return found


def _qualified(tag: dict[str, str]) -> str:
    """Empty for what is no function, or is inside one."""
    kinds = _KINDS.get(tag.get("language", ""), ())
    if tag.get("kind") not in kinds or "end" not in tag or tag.get("scopeKind") in kinds:
        return ""
    scope = tag.get("scope", "")
    if tag["language"] == "Go":  # Its scopes start with the package.
        scope = scope.partition(".")[2]
    return f"{scope}.{tag['name']}".lstrip(".")


def _bare(place: Place) -> str:
    return place[1].rpartition(".")[2]


def _holder(place: Place) -> Place:
    return place[0], place[1].rpartition(".")[0]


def _paired(
    old: dict[Place, Function], new: dict[Place, Function], every: Iterable[Place]
) -> dict[Place, Place]:
    """It takes those that it pairs by name out of `old` and `new`."""
    paired: dict[Place, Place] = {}

    def pair(
        key: Callable[[Place], object], old_key: Callable[[Place], object] | None = None
    ) -> None:
        befores, afters = {p: (old_key or key)(p) for p in old}, {p: key(p) for p in new}
        counts = Counter(befores.values()), Counter(afters.values())
        by_key = {
            k: place for place, k in afters.items() if k and counts[0][k] == counts[1][k] == 1
        }
        for place in [place for place in old if befores[place] in by_key]:
            paired[place] = by_key[befores[place]]
            del old[place], new[paired[place]]

    uses = Counter(map(_bare, every))
    pair(lambda place: place[1])
    pair(lambda place: (place[0], _bare(place)))
    pair(lambda place: uses[_bare(place)] == 1 and _bare(place))
    went = {_holder(place): _holder(paired[place]) for place in sorted(paired)}
    pair(lambda p: (_holder(p), _bare(p)), lambda p: (went.get(_holder(p)), _bare(p)))
    return paired | (_renamed_by_git(old, new) if old and new else {})


def _renamed_by_git(old: dict[Place, Function], new: dict[Place, Function]) -> dict[Place, Place]:
    places = {}
    with tempfile.TemporaryDirectory() as top:
        for side, functions in ("old", old), ("new", new):
            for number, place in enumerate(sorted(functions)):
                name = _bare(place)
                # Among equals, git prefers a file of the same name.
                file = Path(top, side, f"{side}{number}", name)
                file.parent.mkdir(parents=True)
                masked = re.sub(rf"\b{re.escape(name)}\b", "_", functions[place].text)
                file.write_text(masked, "utf-8")
                places[file.relative_to(top).as_posix()] = place
        command = ["git", "diff", "--no-index", "-M50%", "-l0", "--diff-filter=R", "--name-status"]
        listed = subprocess.run([*command, "-z", "old", "new"], cwd=top, capture_output=True).stdout
    fields = listed.decode().split("\0")
    return {places[a]: places[b] for a, b in zip(fields[1::3], fields[2::3], strict=True)}
