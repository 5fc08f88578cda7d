"""Read a package.json's scripts for their calls of a known runner. Nothing is run.

With `"test": "npm run lint && cross-env TZ=UTC npm run unit -- -i"`, `"lint": "eslint ."` and
`"unit": "c8 jest src"`, the script `test` has one call: jest, with the variable `TZ=UTC` and the
arguments `src -i`. It also has one check, `eslint`, which no test depends on.
"""

import json
import posixpath
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import takewhile
from operator import itemgetter
from typing import Any

from lodemap_verify.manifests import Read
from lodemap_verify.runners.javascript import shell


@dataclass(frozen=True)
class Program:
    runner: str
    package: str
    """Empty for Node itself."""
    command: str
    subcommand: str = ""


PROGRAMS = {
    program.command: program
    for program in (
        Program("jest", "jest", "jest"),
        Program("jest", "react-scripts", "react-scripts", "test"),
        Program("jest", "react-app-rewired", "react-app-rewired", "test"),
        Program("jest", "@craco/craco", "craco", "test"),
        Program("vitest", "vitest", "vitest"),
        Program("mocha", "mocha", "mocha"),
        Program("mocha", "ts-mocha", "ts-mocha"),
        Program("playwright", "@playwright/test", "playwright", "test"),
        Program("node", "", "node"),
        Program("node", "tsx", "tsx"),
    )
}
ENV_LOADERS = {"dotenv": "dotenv-cli", "dotenvx": "@dotenvx/dotenvx", "env-cmd": "env-cmd"}
"""The packages of the wrappers that only read variables from a file."""

_NODE_VALUES = (
    "r|C|require|import|(experimental)?loader|conditions|envfile(ifexists)?|disablewarning|tsconfig"
    "|test(reporter.*|(name|skip)pattern|concurrency|timeout|shard|coverage.+|globalsetup)"
    "|(experimental)?(testisolation|specifierresolution|defaulttype)|watchpath|unhandledrejections"
)
NODE_SWITCHES = f"(?!({_NODE_VALUES})$).*"

_ENV_LOADING = re.compile(
    r"dotenv( -[ec] [^-\s]\S*| -[co]| --override)*( --)?"
    r"|dotenvx run( (-f|--env-file)[ =][^-\s]\S*| -[oq]| --(overload|quiet))* --"
    r"|env-cmd( (-[fe]|--file|--environments) [^-\s]\S*| --(silent|no-override|fallback))*( --)?"
)
_ASSIGNMENT = re.compile(r"""["']?[A-Za-z_]\w*=""")
_MANAGERS = {"npm", "pnpm", "yarn"}
_QUIET = {"-s", "--silent", "--if-present", "-y", "--yes", "--no-install", "--no", "-T"}
_SEQUENCERS = {"npm-run-all", "npm-run-all2", "run-s", "run-p"}
_COVERAGE = {"c8", "nyc"}
_INERT = {"echo", "exit", "true", ":", "clear"}
_QUOTED = re.compile(r"'[^']*'|\"[^\"]*\"")
_CHECK = re.compile(
    r"(\w*lint|prettier|xo|(semi|ts-)?standard|biome|oxfmt|dprint|[jt]shint|tsd|attw|knip|cspell"
    r"|flow|svelte-check|next lint|(vue-)?ts(c|go) (.* )?--noEmit)( |$)"
)
_CHECKING_SCRIPT = re.compile(r"(test:)?(lint|format|fmt|type-?check|check-?types)\b|test:types$")
_NO_WRAPPERS = {"docker", "docker-compose", "podman", "rm", "rimraf", "mkdir", "cp", "node"}
_DELEGATING = _MANAGERS | {"turbo", "lerna", "nx"}
_MOST_SCRIPTS = 200


@dataclass(frozen=True)
class Setting:
    """What the commands around one have set up for it. Words still have their quotes."""

    folder: str
    script: str = ""
    variables: tuple[str, ...] = ()
    """As `NAME=value`, in order."""
    wrappers: tuple[tuple[str, ...], ...] = ()
    preloads: tuple[str, ...] = ()
    """The modules that nyc would have loaded."""


@dataclass(frozen=True)
class Step:
    """A command that is no runner, and that the tests may rest on, such as a build."""

    text: str
    setting: Setting
    may_fail: bool


@dataclass(frozen=True)
class Call:
    program: Program
    setting: Setting
    arguments: tuple[str, ...] = ()
    node_options: tuple[str, ...] = ()
    before: tuple[Step, ...] = ()


@dataclass
class Script:
    calls: list[Call] = field(default_factory=list)
    steps: list[Step] = field(default_factory=list)
    checks: list[str] = field(default_factory=list)
    """Linters, other projects' tests and whatever runs in the background. None is ever run."""

    @property
    def left_out(self) -> list[str]:
        """The checks, and what comes after the last runner."""
        done = len(self.calls[-1].before) if self.calls else 0
        return [*self.checks, *[step.text for step in self.steps[done:]]]


def table_of(text: str) -> dict[str, Any]:
    """Empty if it is malformed; the project's own tools will say what is wrong."""
    try:
        table = json.loads(text)
    except (ValueError, RecursionError):
        return {}
    return table if isinstance(table, dict) else {}


def manifest_of(folder: str, read: Read) -> dict[str, Any]:
    return table_of(read(posixpath.join(folder, "package.json")))


def script_of(folder: str, name: str, read: Read, runs_hooks: bool = True) -> Script:
    """`runs_hooks` says whether the package manager runs `pretest` before `test`."""
    reader = _Reader(read, runs_hooks)
    reader.follow(name, (), Setting(folder))
    return reader.script


def _name(word: str) -> str:
    """The program that a word stands for, such as `mocha` for `./node_modules/mocha/bin/_mocha`."""
    path = shell.unquoted(word).replace("\\", "/")
    if "node_modules/" not in path:
        return "mocha" if path == "_mocha" else path
    if re.search(r"/(@playwright/test|playwright)/cli(\.js)?$", path):
        return "playwright"
    return re.sub(r"^_|\.([cm]?js|cmd)$", "", posixpath.basename(path))


class _Reader:
    def __init__(self, read: Read, runs_hooks: bool) -> None:
        self._read, self._runs_hooks = read, runs_hooks
        self._open: list[tuple[str, str]] = []
        self._followed = 0
        self.script = Script()

    def _scripts(self, folder: str) -> dict[str, str]:
        found = manifest_of(folder, self._read).get("scripts")
        items = found.items() if isinstance(found, dict) else ()
        return {name: text for name, text in items if isinstance(text, str)}

    def follow(self, name: str, more: Sequence[str], setting: Setting) -> None:
        """As `npm run NAME -- MORE` does."""
        scripts, key = self._scripts(setting.folder), (setting.folder, name)
        if name not in scripts or key in self._open or self._followed > _MOST_SCRIPTS:
            return
        self._followed += 1
        self._open.append(key)
        hooks = (f"pre{name}", name, f"post{name}") if self._runs_hooks else (name,)
        for each in filter(scripts.__contains__, hooks):
            text = " ".join([scripts[each], *more]) if each == name else scripts[each]
            self._sequence(text, replace(setting, script=each))
        self._open.pop()

    def _sequence(self, text: str, setting: Setting) -> None:
        for command in shell.commands(text):
            first, *rest = command.words or [""]
            if first == "cd" and rest:
                folder = posixpath.normpath(posixpath.join(setting.folder, shell.unquoted(rest[0])))
                setting = replace(setting, folder="" if folder == "." else folder)
            elif first.lower() in ("export", "set"):
                assigned = filter(_ASSIGNMENT.match, rest)
                setting = replace(setting, variables=(*setting.variables, *assigned))
            elif first in _INERT and not re.search(r"[>|]", _QUOTED.sub("", command.text)):
                continue
            elif not self._command(command.words, setting):
                if command.end == "&" or _CHECKING_SCRIPT.match(setting.script):
                    self.script.checks.append(command.text)
                else:
                    self.script.steps.append(Step(command.text, setting, command.end == ";"))

    def _command(self, words: Sequence[str], setting: Setting) -> bool:
        """Whether the command is accounted for. If not, it is a step."""
        words, setting = self._unwrapped(words, setting)
        if not words:
            return False
        names = [_name(words[0]), *map(shell.unquoted, words[1:])]
        if runs := list(self._scripts_run(names, words, setting.folder)):
            for name, more in runs:
                self.follow(name, more, setting)
        elif call := _call(words, setting):
            self.script.calls.append(replace(call, before=tuple(self.script.steps)))
        elif _CHECK.match(" ".join(names)):
            self.script.checks.append(names[0])
        elif names[0] in _DELEGATING and any(re.match(r"test\b", name) for name in names):
            self.script.checks.append(" ".join(words))
        else:
            return self._wrapped(words, setting)
        return True

    def _unwrapped(self, words: Sequence[str], setting: Setting) -> tuple[Sequence[str], Setting]:
        """Without the words that only set variables, or find an installed program."""
        while words:
            name, after = _name(words[0]), words[1] if words[1:] else ""
            if _ASSIGNMENT.match(words[0]):
                setting = replace(setting, variables=(*setting.variables, words[0]))
            elif name in _MANAGERS and after in _QUIET:
                words = [words[0], *words[2:]]
                continue
            elif name in _MANAGERS and (after == "exec" or (name, after) == ("npm", "x")):
                words = words[1:]
            elif name in ("yarn", "pnpm") and self._is_program(words[1:], setting.folder):
                words = words[1:] if after == "run" else words
            elif name not in ("cross-env", "env", "npx", "exec", "corepack", "--", *_QUIET):
                break
            words = words[1:]
        return words, setting

    def _is_program(self, words: Sequence[str], folder: str) -> bool:
        """Yarn and pnpm run an installed program if no script has its name."""
        name = next((word for word in words if word != "run"), "-")
        is_own = name.startswith("-") or name in ("workspace", "workspaces", "recursive")
        return not is_own and shell.unquoted(name) not in self._scripts(folder)

    def _scripts_run(
        self, names: Sequence[str], words: Sequence[str], folder: str
    ) -> Iterator[tuple[str, Sequence[str]]]:
        """The scripts of the same package that a command runs, each with its arguments."""
        if names[0] in _SEQUENCERS:
            for task in names[1:]:
                pattern, *more = [word for word in task.split() if word != "--"] or [""]
                form = re.escape(pattern).replace(r"\*\*", ".+").replace(r"\*", "[^:]+")
                yield from ((s, more) for s in self._scripts(folder) if re.fullmatch(form, s))
        elif names[0] in _MANAGERS or names[:2] == ["node", "--run"]:
            rest = words[1:]
            while rest and rest[0] in ("run", "run-script", "--run", *_QUIET):
                rest = rest[1:]
            name, *more = rest or [""]
            name = "test" if (names[0], name) == ("npm", "t") else shell.unquoted(name)
            if names[0] == "npm":  # It takes the options before `--` as its own.
                own = more[: more.index("--")] if "--" in more else more
                if any(re.match(r"-ws?\b|--(workspace|prefix)", word) for word in own):
                    return
                more = [word for word in own if not word.startswith("-")] + more[len(own) :]
            if name in self._scripts(folder):
                yield name, [word for word in more if word != "--"]

    def _wrapped(self, words: Sequence[str], setting: Setting) -> bool:
        """Whether an unknown program is given a runner to start, as in `xvfb-run -a jest`."""
        name = _name(words[0])
        if name in _NO_WRAPPERS | _MANAGERS | _INERT:
            return False
        for start in range(1, len(words)):
            inner, outer = _name(words[start]), tuple(words[:start])
            if inner not in (*PROGRAMS, *_MANAGERS, *_SEQUENCERS, "npx", "cross-env"):
                continue
            if name in _COVERAGE:
                around = replace(setting, preloads=self._preloads(outer, setting.folder))
            else:
                around = replace(setting, wrappers=(*setting.wrappers, outer))
            script = self.script
            sizes = len(script.calls), len(script.steps), len(script.checks)
            self._command(words[start:], around)
            if len(script.calls) > sizes[0]:
                return True
            del script.steps[sizes[1] :], script.checks[sizes[2] :]
        return False

    def _preloads(self, words: Sequence[str], folder: str) -> tuple[str, ...]:
        """Projects often leave it to nyc to load their compiler."""
        if _name(words[0]) != "nyc":
            return ()
        found = re.findall(r" (?:-i|--require)[ =](\S+)", " ".join(words))
        tables = [
            manifest_of(folder, self._read).get("nyc"),
            *[table_of(self._read(posixpath.join(folder, f))) for f in (".nycrc", ".nycrc.json")],
        ]
        for table in tables:
            named = table.get("require", []) if isinstance(table, dict) else []
            found += [f"'{each}'" for each in (named if isinstance(named, list) else [named])]
        return tuple(found)


def _call(words: Sequence[str], setting: Setting) -> Call | None:
    program, options, arguments = PROGRAMS.get(_name(words[0])), tuple[str, ...](), words[1:]
    if program and program.runner == "node":
        # What follows Node's first file is for that file.
        own = list(takewhile(itemgetter(0), shell.options(arguments, NODE_SWITCHES)))
        keys, at = {key for key, _ in own}, sum(len(group) for _, group in own)
        if keys & {"e", "eval", "p", "print", "run"}:
            return None
        if "test" in keys:
            return Call(program, setting, tuple(word for word in arguments if word != "--test"))
        # As in `node --experimental-vm-modules node_modules/jest/bin/jest.js`.
        file = arguments[at] if arguments[at:] else ""
        name = re.sub(r"^\$\(\w+ bin (\w+)\)$", r"\1", _name(file))
        if program.package or name == file or name not in PROGRAMS.keys() - {"node", "tsx"}:
            return None
        program, options, arguments = PROGRAMS[name], (*arguments[:at],), arguments[at + 1 :]
    if program is None:
        return None
    first = shell.unquoted(arguments[0]) if arguments else ""
    if program.subcommand and first != program.subcommand:
        return None
    if program.runner == "vitest" and first in ("bench", "typecheck", "list", "related", "init"):
        return None
    if program.subcommand or (program.runner == "vitest" and first in ("run", "watch", "dev")):
        arguments = arguments[1:]
    return Call(program, setting, tuple(arguments), options)


def env_loader(wrapper: Sequence[str]) -> str:
    """The name of the wrapper, if all that it does is to read variables from files."""
    name = _name(wrapper[0])
    return name if _ENV_LOADING.fullmatch(" ".join([name, *wrapper[1:]])) else ""
