"""How a project itself calls PHPUnit: which program, and with what settings and suites.

Composer's scripts and the Makefile are only read, as they also install, lint and start services.
"""

import os
import posixpath
import re
import shlex
from collections.abc import Iterator
from typing import Any

from lodemap_verify.other_manifests import PHPUNIT_SETTINGS
from lodemap_verify.project_dir import ProjectDir
from lodemap_verify.projects import Project, Read, above
from lodemap_verify.runners import wrappers
from lodemap_verify.runners.runner import decoded

_Scripts = dict[str, list[str]]
"""The lines of each script, where `@name` stands for those of another."""

_ENTRIES = "test", "tests", "phpunit"
_LOADING = "-c", "--configuration", "--bootstrap"
_CHOOSING = "--testsuite", "--exclude-testsuite", "--group", "--exclude-group"
_PROGRAM = re.compile(r"(?i)(.*/)?(simple-)?phpunit(\.phar)?|\$[({]\w*phpunit\w*[)}]")
_STARTER = re.compile(r"@?(.*/)?(php[\d.]*|phpdbg)|exec|run|\$.*")
_VARIABLE = re.compile(r"(?m)^(?:export +)?(\w+) *[:?]*= *([^#\n]*)")
_RULE = re.compile(r"(?m)^([\w-]+) *:(?![:=])([^#\n]*).*((?:\n(?:[\t#].*|$))*)")
_LONGEST_VARIABLE = 1000


def _composer(project: Project, read: Read) -> dict[str, Any]:
    return decoded(read(posixpath.join(project.folder, "composer.json")), dict[str, Any]) or {}


def _inner(path: object) -> str:
    """A path that a repository names, if it stays inside."""
    is_inner = isinstance(path, str) and not re.match(r"[/\\-]|\w:|(.*[/\\])?\.\.([/\\]|$)", path)
    return str(path) if is_inner else ""


def program(root: str, project: Project, read: Read) -> list[str]:
    """The project's own version comes first."""
    settings = _composer(project, read).get("config")
    settings = settings if isinstance(settings, dict) else {}
    vendor = _inner(settings.get("vendor-dir")) or "vendor"
    own = _inner(settings.get("bin-dir")) or f"{vendor}/bin"
    names = f"{own}/phpunit", f"{own}/simple-phpunit", "tools/phpunit", "phpunit.phar"
    for folder in above(project.folder):
        for name in names:
            if found := wrappers.command(os.path.join(root, folder), name, "php"):
                return found
    return ["phpunit"]


def options(directory: ProjectDir, *, keeps_choice: bool) -> list[tuple[str, ...]]:
    """For each call that the project's test command makes; with its suites and groups, or not."""
    calls = _calls(_composer_scripts(directory)) or _calls(_make_rules(directory)) or [[]]
    return list(dict.fromkeys(_options(directory, words, keeps_choice) for words in calls))


def _composer_scripts(directory: ProjectDir) -> _Scripts:
    scripts = _composer(directory.project, directory.read).get("scripts")
    return {
        name: list(map(str, script if isinstance(script, list) else [script]))
        for name, script in (scripts.items() if isinstance(scripts, dict) else ())
    }


def _make_rules(directory: ProjectDir) -> _Scripts:
    text = directory.read(posixpath.join(directory.project.folder, "Makefile"))
    text = text.replace("\r\n", "\n").replace("\\\n", " ")
    values: dict[str, str] = {}

    def expanded(line: str) -> str:
        line = re.sub(r"\$[({](\w+)[)}]", lambda use: values.get(use[1], use[0]), line)
        return re.sub(r"^(?:\$[({]MAKE[)}]|make|composer(?: run)?) +", "@", line)

    for name, value in _VARIABLE.findall(text):
        values[name] = expanded(value.strip())[:_LONGEST_VARIABLE]
    rules: _Scripts = {}
    for name, needs, recipe in _RULE.findall(text):
        lines = (line.lstrip("\t @-") for line in recipe.split("\n"))
        rules.setdefault(name, []).extend(
            [*(f"@{n}" for n in needs.split()), *map(expanded, lines)]
        )
    return rules


def _calls(scripts: _Scripts) -> list[list[str]]:
    """PHPUnit's arguments, from the first of the usual scripts that calls it."""
    return next(filter(None, (list(_calls_from(entry, scripts)) for entry in _ENTRIES)), [])


def _calls_from(entry: str, scripts: _Scripts) -> Iterator[list[str]]:
    pending, seen = [f"@{entry}"], set[str]()
    while pending:
        line = pending.pop(0)
        name, _, more = line.partition(" ")
        if name.startswith("@") and name[1:] in scripts:
            if line not in seen and len(seen) < 200:  # Scripts may call each other without end.
                seen.add(line)
                pending[:0] = [f"{inner} {more}".strip() for inner in scripts[name[1:]]]
            continue
        for command in re.split(r"[;&|]", line):
            try:
                words = shlex.split(re.sub(r"(\s--[\w-]+)=", r"\1 ", command), comments=True)
            except ValueError:
                continue
            for at, word in enumerate(words):
                before = [each for each in words[:at] if "=" not in each]
                # Elsewhere its name is only printed, or the program is being installed.
                if _PROGRAM.fullmatch(word) and (
                    not before or any(map(_STARTER.fullmatch, before))
                ):
                    yield words[at + 1 :]
                    break


def _options(directory: ProjectDir, words: list[str], keeps_choice: bool) -> tuple[str, ...]:
    kept: list[str] = []
    paths: list[str] = []
    for before, word in zip(["", *words], words, strict=False):
        if not _inner(word) or "$" in word:
            continue
        exists = os.path.exists(os.path.join(directory.folder, word))
        if before in _LOADING:
            kept += [before, word] if exists else []
        elif before == "-d" or before in _CHOOSING:
            kept += [before, word] if keeps_choice or before == "-d" else []
        elif not before.startswith("--coverage"):
            inside = f"{posixpath.normpath(posixpath.join(directory.project.folder, word))}/"
            paths += [word] if any(file.startswith(inside) for file in directory.files) else []
    if {"-c", "--configuration"} & set(kept) or _has_settings(directory):
        return *kept, *(paths if keeps_choice else [])
    if inner := [path for path in directory.files if posixpath.basename(path) in PHPUNIT_SETTINGS]:
        nearest = posixpath.dirname(min(inner, key=lambda path: (path.count("/"), path)))
        return *kept, "--configuration", directory.local(nearest)
    usual = [n for n in ("tests", "test", "Tests") if os.path.isdir(f"{directory.folder}/{n}")]
    return *kept, *(paths or usual[:1])


def _has_settings(directory: ProjectDir) -> bool:
    """Asks the disk, as git often ignores `phpunit.xml`."""
    return any(os.path.isfile(os.path.join(directory.folder, name)) for name in PHPUNIT_SETTINGS)
