"""What each JavaScript runner tells of itself, and what their modules share."""

import os
import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import NotRequired, TypedDict, TypeVar

from lodemap_verify import ids
from lodemap_verify.events import Outcome
from lodemap_verify.process import ProcessResult, plain
from lodemap_verify.project_dir import ProjectDir
from lodemap_verify.runners.runner import INJECTED, Case, Report, RunRequest, decoded

T = TypeVar("T")


@dataclass(frozen=True)
class Launch:
    """A script's call of a runner, ready to be given more arguments."""

    directory: ProjectDir
    folder: str
    command: Sequence[str]
    env: Mapping[str, str]
    options: Sequence[str]
    paths: Sequence[str]
    """The arguments that choose test files."""
    notes: list[str] = field(default_factory=list)

    def run(self, arguments: Sequence[str], env: Mapping[str, str] | None = None) -> ProcessResult:
        variables = {**self.env, **(env or {})}
        finished = self.directory.run([*self.command, *arguments], variables, self.folder)
        # An answer shows only the start of a command, which our own files would fill.
        ours, here = (
            (INJECTED, Path(INJECTED).as_uri(), self.directory.scratch),
            self.folder + os.sep,
        )
        shown = [word for word in finished.command if not any(path in word for path in ours)]
        return replace(finished, command=[word.removeprefix(here) for word in shown])

    def local(self, path: str) -> str:
        """A path from the folder that the runner starts in, which it cannot take for an option."""
        return "./" + os.path.relpath(self.directory.absolute(path), self.folder).replace(
            os.sep, "/"
        )

    def case(self, test: str, outcome: Outcome, details: str) -> Case:
        message = re.split(r"\n\s+at ", plain(details))[0]
        stack = self.directory.places(plain(details), self.folder)
        return Case(test, outcome, message, details, next(iter(stack), ""), stack=stack)


@dataclass(frozen=True)
class Tool:
    """Options are matched in lower case and without dashes: `--run-in-band` as `runinband`."""

    run: Callable[[Launch, RunRequest], Report]
    """It may report more tests than were asked for."""
    takes: Callable[[str, str], bool]
    """Whether one of a script's paths chooses a file, which is given as `./test/a.js`."""
    switches: str
    """The options that take no value."""
    replaced: str
    """Those that are dropped: reporters, coverage, watching, and rewriting of snapshots."""
    lists: str = ""
    """Those that take several values."""
    filters: str = ""
    """Those whose values are paths in the sense of `takes`."""
    patterns: str = ""
    """Those whose values may look like absolute paths, and are not."""
    has_own_paths: bool = False
    """Whether its configuration adds to a script's paths, so that only it can tell its files."""


def escaped(text: str) -> str:
    return re.sub(r"[\\^$.*+?()[\]{}|/]", r"\\\g<0>", text)


def matches_regex(pattern: str, file: str) -> bool:
    try:
        return bool(re.search(pattern, file, re.IGNORECASE))
    except re.error:
        return pattern in file


_GLOB = {"**/": "(?:.*/)?", "**": ".*", "*": "[^/]*", "?": "[^/]", "{": "(?:", "}": ")", ",": "|"}


def matches_glob(pattern: str, file: str) -> bool:
    """A folder stands for all that is in it."""

    def translated(found: re.Match[str]) -> str:
        if found[1]:
            options = "|".join(re.sub(tokens, translated, each) for each in found[2].split("|"))
            return f"(?:{options}){found[1].strip('@')}"
        return found[0] if found[0][0] == "[" else _GLOB.get(found[0], re.escape(found[0]))

    tokens = r"([@?+*])\(([^()]*)\)|\[[^\]]+\]|\*\*/?|."
    pattern = pattern.replace("\\", "/").removeprefix("./").rstrip("/")
    if pattern in ("", ".") or file == f"./{pattern}":
        return True
    return matches_regex(rf"^\./(?:{re.sub(tokens, translated, pattern)})(?:/|$|\.\w+$)", file)


def read_json(path: str, form: type[T]) -> T | None:
    try:
        return decoded(Path(path).read_bytes(), form)
    except OSError:
        return None


class _Reported(TypedDict):
    file: str
    names: list[str]
    outcome: Outcome
    details: str
    message: NotRequired[str]
    milliseconds: NotRequired[float]
    retries: NotRequired[int]


class _Results(TypedDict):
    cases: list[_Reported]
    isComplete: bool


def reported(launch: Launch, finished: ProcessResult, output: str) -> Report:
    """Read what one of the reporters in `injected/` wrote."""
    results = read_json(output, _Results) or _Results(cases=[], isComplete=False)
    report = Report(finished, is_complete=results["isComplete"])
    for each in results["cases"]:
        test = ids.made_of(launch.directory.relative(each["file"], launch.folder), *each["names"])
        case = launch.case(test, each["outcome"], each["details"])
        case.message = each.get("message") or case.message
        case.failed_attempts = each.get("retries", 0)
        if "milliseconds" in each:
            case.seconds = each["milliseconds"] / 1000
        report.cases.append(case)
    return report
