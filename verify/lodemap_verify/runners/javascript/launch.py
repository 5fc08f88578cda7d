"""Turn what a script says into commands, leaving out what may not or cannot be used."""

import glob
import os
import re
import sys
from collections.abc import Sequence

from lodemap_base.processes import find_program
from lodemap_base.wording import some
from lodemap_verify.process import CannotStart, ProcessResult
from lodemap_verify.project_dir import ProjectDir, search_path
from lodemap_verify.runners.javascript import packages, scripts, shell, trust
from lodemap_verify.runners.javascript.scripts import Call, Setting, Step
from lodemap_verify.runners.javascript.tool import Launch, Tool
from lodemap_verify.runners.runner import INJECTED

OWN_COMMAND = "to run it another way, name a `test` command in .lodemap.toml"

_DEBUGGING = r"inspect.*|debug|debugbrk"
"""These would wait for a debugger, or open a port for one."""
_NOT_IN_NODE_OPTIONS = re.compile(r"(^|\s)--(inspect\S*|test-reporter\S*?[= ]\S+)")
_LONGEST_SHOWN = 60


def listed(texts: Sequence[str]) -> str:
    short = [t if len(t) <= _LONGEST_SHOWN else f"{t[:_LONGEST_SHOWN]}…" for t in texts]
    return some([f"`{text}`" for text in dict.fromkeys(short)], 3)


def untrusted(texts: Sequence[str]) -> str:
    return (
        f"ran without the script's {listed(texts)}, as this repository is not trusted;"
        " its user can allow that with `lodemap trust`"
    )


def run_step(directory: ProjectDir, step: Step) -> ProcessResult:
    """In the shell that the package manager would use. Only for a trusted repository."""
    place = _Place(directory, step.setting)
    if packages.is_berry(place.folder):
        command = ["yarn", "exec", step.text]
    else:
        command = ["node", os.path.join(INJECTED, "shell.cjs"), step.text]
    finished = directory.run([*place.wrappers(), *command], place.env, place.folder)
    return ProcessResult(step.text.split(), finished.code, finished.output)


def launch_of(directory: ProjectDir, call: Call, tool: Tool) -> Launch:
    """Raises CannotStart."""
    place, program = _Place(directory, call.setting), call.program
    for_node = shell.options(call.node_options, scripts.NODE_SWITCHES)
    node_options = [
        word
        for key, words in for_node
        if not re.fullmatch(_DEBUGGING, key)
        for word in place.values(words)
    ]
    options, paths = list[str](), list[str]()
    for key, words in shell.options(call.arguments, tool.switches, tool.lists):
        if not key:
            paths += place.paths(words[0])
        elif not re.fullmatch(f"{tool.replaced}|{_DEBUGGING}", key):
            values = place.values(words, is_pattern=bool(re.fullmatch(tool.patterns, key)))
            if re.fullmatch(tool.filters, key):
                paths += [value for word in values[:1] for value in word.split("=", 1)[1:]]
                paths += values[1:]
            else:
                options += values
    command = ["node"]
    if program.package:
        command = place.command(program.package, program.command, node_options)
    command = [*place.wrappers(), *command, *filter(None, [program.subcommand])]
    return Launch(directory, place.folder, command, place.env, options, paths, place.notes())


class _Place:
    """A command's folder and variables, and what was withheld from it."""

    def __init__(self, directory: ProjectDir, setting: Setting) -> None:
        self._directory, self._setting = directory, setting
        self._untrusted: list[str] = []
        self._computed: list[str] = []
        self.folder = directory.absolute(setting.folder)
        if not directory.is_trusted and not trust.is_inside(self.folder, directory.root):
            self._untrusted.append(f"cd {setting.folder}")
            self.folder = directory.folder
        self.env = self._of_the_package()
        for assignment in setting.variables:
            self._assign(assignment)
        self._pnp = packages.plug_n_play(self.folder)
        self._set_node_options()

    def notes(self) -> list[str]:
        notes = [untrusted(self._untrusted)] if self._untrusted else []
        if self._computed:
            what = f"ran without the script's {listed(self._computed)}"
            notes.append(f"{what}, which only a shell can work out; {OWN_COMMAND}")
        return notes

    def _of_the_package(self) -> dict[str, str]:
        """What package managers set for a script, and programs commonly read."""
        directory = self._directory
        env = {"PATH": search_path(directory.root, directory.project), "PWD": self.folder}
        # Tests may look at a program's colours, which lodemap would otherwise turn off.
        env["NO_COLOR"] = os.environ.get("NO_COLOR", "")
        if self._setting.script:
            manifest = scripts.manifest_of(self._setting.folder, directory.read)
            config = manifest.get("config")
            facts = {key: manifest.get(key) for key in ("name", "version")}
            if isinstance(config, dict):
                facts |= {f"config_{key}": value for key, value in config.items()}
            env |= {
                f"npm_package_{key}": str(value)
                for key, value in facts.items()
                if isinstance(value, str | int) and re.fullmatch(r"\w+", key)
            }
            env |= {"npm_lifecycle_event": self._setting.script, "INIT_CWD": self.folder}
        return env

    def _expanded(self, word: str, **more: str) -> str:
        return shell.expanded(word, {**os.environ, **self.env, **more})

    def _assign(self, word: str) -> None:
        name, _, value = self._expanded(word).partition("=")
        # What the caller already had in it is not the repository's doing.
        added = self._expanded(word, **{name: ""}).partition("=")[2]
        root = self._directory.root
        if shell.is_computed(word):
            self._computed.append(word)
        elif self._directory.is_trusted or trust.may_set(name, added, root, self.folder):
            self.env[name] = value
        else:
            self._untrusted.append(word)

    def _set_node_options(self) -> None:
        first = []
        if self._pnp:
            first = [f"--require {_quoted(str(self._pnp))}"]
            if (loader := self._pnp.with_name(".pnp.loader.mjs")).is_file():
                first.append(f"--experimental-loader {loader.as_uri()}")
        preloads = [name for word in self._setting.preloads for name in self.values([word])]
        given = os.environ.get("NODE_OPTIONS", "")
        if "NODE_OPTIONS" in self.env:
            given = self.env["NODE_OPTIONS"] = _NOT_IN_NODE_OPTIONS.sub(
                "", self.env["NODE_OPTIONS"]
            )
        if first or preloads:
            last = [f"--require {_quoted(name)}" for name in preloads]
            self.env["NODE_OPTIONS"] = " ".join([*first, given, *last])

    def values(self, words: Sequence[str], is_pattern: bool = False) -> list[str]:
        """All of an option's words, or none."""
        values, root = list(map(self._expanded, words)), self._directory.root
        if any(map(shell.is_computed, words)):
            self._computed.append(" ".join(words))
        elif (
            self._directory.is_trusted
            or is_pattern
            or all(trust.may_pass(value, root, self.folder) for value in values)
        ):
            # A variable that is not set leaves no word behind, unless it was quoted.
            return [v for v, word in zip(values, words, strict=True) if v or word[0] in "'\""]
        else:
            self._untrusted.append(" ".join(words))
        return []

    def paths(self, word: str) -> list[str]:
        """To `sh`, `**` is only `*`; cmd.exe leaves patterns to the program."""
        values, is_berry = self.values([word]), packages.is_berry(self.folder)
        if not values or not shell.is_glob(word) or (sys.platform == "win32" and not is_berry):
            return values
        found = sorted(glob.glob(values[0], root_dir=self.folder, recursive=is_berry))
        if not self._directory.is_trusted:  # A pattern may match a link that leads outside.
            wholes = (os.path.join(self.folder, path) for path in found)
            if not all(trust.is_inside(path, self._directory.root) for path in wholes):
                self._untrusted.append(word)
                return []
        return [f"./{path}" if path.startswith("-") else path for path in found] or values

    def wrappers(self) -> list[str]:
        command = []
        for words in self._setting.wrappers:
            if name := scripts.env_loader(words):
                if (arguments := self.values(words[1:])) or not words[1:]:
                    command += [*self.command(scripts.ENV_LOADERS[name], name), *arguments]
            elif self._directory.is_trusted:
                if (arguments := self.values(words)) and self._pnp:
                    command += ["yarn", "exec"]
                command += arguments
            else:
                self._untrusted.append(" ".join(words))
        return command

    def command(self, package: str, name: str, node_options: Sequence[str] = ()) -> list[str]:
        script = packages.installed(self.folder, package, name)
        script = script or packages.installed(self.folder, name, name)
        if self._pnp:
            finder = ["node", os.path.join(INJECTED, "find_bin.cjs"), package, name]
            found = re.search(r"(?m)^bin: (.+)$", self._quietly(finder).output)
            script = found[1] if found else script
        if script is not None:
            if hoisted := packages.hoisted(script):
                given = self.env.get("NODE_PATH", os.environ.get("NODE_PATH", ""))
                self.env["NODE_PATH"] = os.pathsep.join(filter(None, [*hoisted, given]))
            return ["node", *node_options, script]
        # The `playwright` on PATH is often Python's, which runs no tests.
        if name == "playwright" or find_program(name, path=self.env["PATH"]) is None:
            raise CannotStart(f"{name} is not installed; {packages.how_to_install(self.folder)}")
        if node_options:
            given = self.env.get("NODE_OPTIONS", os.environ.get("NODE_OPTIONS", ""))
            self.env["NODE_OPTIONS"] = " ".join([given, *map(_quoted, node_options)])
        return [name]

    def _quietly(self, command: Sequence[str]) -> ProcessResult:
        return self._directory.run(command, self.env, self.folder, follow=lambda output: None)


def _quoted(word: str) -> str:
    """For NODE_OPTIONS."""
    return '"' + word.replace("\\", "\\\\").replace('"', '\\"') + '"'
