"""What a host's shell command reads, writes and tests. It is only looked at, and never run."""

import os
import re
import shlex
from typing import NamedTuple

_LONGEST = 4000
_END_OF_OUTPUT = 4000
_WRAPPERS = (
    r"(?>\w+=\S* |env |time |nice |timeout \S+ |(?:uv|poetry|pipenv|pdm|hatch) run (?:--\S+ )*"
    r"|(?:bundle|pnpm|npm) exec |npx |bunx |yarn |pnpm |php |coverage run -m "
    r"|\S*python[\d.]* (?:-m )?"
    r"|docker[ -]compose (?:exec|run) (?:-\S+ )*\S+ )*(?:\S*/)?"
)
_TESTS = (
    r"(?:pytest|unittest|tox|nox|runtests\.py|vitest|jest|mocha|rspec|phpunit|pest|ctest"
    r"|node --test"
    r"|(?:npm|pnpm|yarn|bun|composer)(?: -\S+(?: [^-\s]\S*)?)*(?: run)? test\S*|cargo nextest run"
    r"|(?:manage\.py|django|playwright|go|cargo|dotnet|rails|rake|artisan|swift|mix|deno|just"
    r"|flutter|bazel) test|(?:mvnw?|gradlew?|make)(?: \S+)*? (?:\S*:)?(?:test|tests|verify))(?: |$)"
)
_RUNS_NONE = r" (?:--(?:co|collect-only|version|help|no-run|list\S*|dry-run)|-h|-DskipTests)\b"
_PASSED = (
    r"(?m)\b[1-9]\d* pass(?:ed|ing)|^OK\b|^ok\s+\S+\s+[\d(]|BUILD SUCCESS|^Passed!|\b0 failures"
    r"|100% tests passed|^\S fail 0"
)
_FAILED = (
    r"(?m)\b[1-9]\d* (?:failed|failing|failures?|errors?)\b|^(?:--- )?FAIL|BUILD FAIL"
    r"|^\S fail [1-9]"
    r"|(?:Failures|Errors|Failed): +[1-9]|(?i:exit code:? [1-9])"
)
_EMPTY_RUN = r"(?m)^ok\s.*\[no tests to run\]|Ran 0 tests[^O]*(?:OK)?"
_OTHER_CODE = r"git (?:stash(?! pop| apply)|checkout|switch)\b"


class Tested(NamedTuple):
    command: str
    has_passed: bool


class Command(NamedTuple):
    words: list[str]
    then: str
    """The operator after it, such as `|`."""
    outputs: list[str]


class Printed(NamedTuple):
    path: str
    first: int = 1
    last: int = 0
    """0 for the file's end."""
    is_plain: bool = False
    """Whether all of it is printed, and nothing else."""


def commands_in(line: str) -> list[Command]:
    """Nothing for what cannot be split. What follows a here-document's mark is its text."""
    line = re.sub(r"(<<[^\n]*)\n.*", r"\1", line, flags=re.DOTALL).replace("\\\n", " ")
    line = re.sub(r"\s2>\S+", "", line.replace(os.sep, "/").strip()).replace("\n", " ; ")
    lexer = shlex.shlex(line, posix=True, punctuation_chars=True)
    lexer.whitespace_split = True
    try:
        tokens = iter(list(lexer) if len(line) <= _LONGEST else [])
    except ValueError:
        return []
    found, words, outputs = [], list[str](), list[str]()
    for token in tokens:
        if token in (">", ">>", "&>"):
            outputs.append(next(tokens, ""))
        elif token in ("|", "|&", "||", "&&", ";", "&"):
            found.append(Command(words, token, outputs))
            words, outputs = [], []
        elif token not in ("(", ")"):
            words.append(token)
    return [each for each in [*found, Command(words, "", outputs)] if each.words]


def folder_after(commands: list[Command], folder: str) -> str:
    """Where a line that starts with `cd` does its work."""
    words = commands[0].words if commands else []
    moved = os.path.join(folder, words[1]) if words[:1] == ["cd"] and words[1:] else folder
    return moved if os.path.isdir(moved) else folder  # After the run, a host may be there already.


def printed_by(commands: list[Command]) -> list[Printed]:
    found = []
    for command, following in zip(commands, [*commands[1:], None], strict=False):
        program, *arguments = command.words
        lines = None if command.outputs else _lines_of(command.words)
        if lines == (1, 0) and command.then == "|":
            lines = following and _lines_of(following.words)
        if lines:
            is_plain = len(commands) == 1 and lines == (1, 0) and program != "sed"
            found += [Printed(word, *lines, is_plain) for word in arguments if word[:1] != "-"]
    return found


def _lines_of(words: list[str]) -> tuple[int, int] | None:
    line = " ".join(words).lower()
    if found := re.match(r"sed -n (\d{1,9})(?:,(\d{1,9}))?p(?: |$)", line):
        return int(found[1]), int(found[2] or found[1])
    if found := re.match(r"head(?: -n ?| -|(?= [^-])|$)(\d{1,9})?", line):
        return 1, int(found[1] or 10)
    is_part = re.search(r" -(?:totalcount|head|first|tail|last)\b", line)
    return (1, 0) if words[0].lower() in ("cat", "nl", "get-content") and not is_part else None


def written_by(commands: list[Command]) -> list[str]:
    """Words that may be files that it writes."""
    found = []
    for command in commands:
        found += command.outputs
        if re.match(r"(?:sed|perl) (?:\S+ )*?-\w*i|tee ", " ".join(command.words)):
            found += command.words
    return found


def removed_by(commands: list[Command]) -> list[str]:
    """A plain `rm` mostly clears away scratch files, and is not counted."""
    return [word for each in commands if each.words[:2] == ["git", "rm"] for word in each.words[2:]]


def tested_by(commands: list[Command], output: str, succeeded: bool) -> Tested | None:
    """The command that ran tests, if its result is known. Some hosts never say `succeeded`."""
    for number in reversed(range(len(commands))):
        line = " ".join(commands[number].words)
        if re.match(_WRAPPERS + _TESTS, line[:300]) and not re.search(_RUNS_NONE, line):
            before = commands[:number]
            if any(re.match(_OTHER_CODE, " ".join(each.words)) for each in before):
                return None
            moves = [each for each in before if each.words[0] == "cd"]
            command = " && ".join(shlex.join(each.words) for each in [*moves, commands[number]])
            end = re.sub(r"\x1b\[[0-9;]*m", "", output[-_END_OF_OUTPUT:])
            if re.search(_FAILED, end):
                return Tested(command, has_passed=False)
            end, empty_runs = re.subn(_EMPTY_RUN, "", end)
            # A pipe, as into `tail`, hides the runner's status.
            is_its_status = all(each.then in ("&&", "") for each in commands[number:])
            has_passed = (succeeded and is_its_status and not empty_runs) or re.search(_PASSED, end)
            return Tested(command, has_passed=True) if has_passed else None
    return None


def our_command(commands: list[Command]) -> str:
    """The last of lodemap's commands in it."""
    found = [re.match(_WRAPPERS + r"lodemap (\w+)", " ".join(c.words)[:300]) for c in commands]
    return next((each[1] for each in reversed(found) if each), "")
