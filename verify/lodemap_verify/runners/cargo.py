"""cargo test. Its JSON needs a nightly compiler, so this reads the text."""

import posixpath
import re

from lodemap_verify import diagnostics, ids
from lodemap_verify.events import Outcome
from lodemap_verify.project_dir import ProjectDir
from lodemap_verify.projects import above
from lodemap_verify.runners.runner import Case, Report, Runner, RunRequest

DOCTEST = "doctest"
"""Ends the id of the examples in an item's documentation."""

_BINARY = re.compile(r"(?m)^ +(?:Running (?:unittests )?(.+?) \(.*\)|Doc-tests .*)$")
_RESULT = re.compile(r"(?m)^test (.+?)(?: - (?:should panic|compile(?: fail)?))? \.\.\. (\w*)")
_EXAMPLE = re.compile(r"(.+?) - (\S*) ?\(line \d+\)")
_PANIC = re.compile(r"panicked at (.+?):(\d+):\d+:\n((?s:.*?))(?:\nnote: |\nstack backtrace|\Z)")
_OUTCOMES: dict[str, Outcome] = {"ok": "passed", "ignored": "skipped"}


def workspace_folder(directory: ProjectDir) -> str:
    """Where the compiler's paths start."""
    folders = above(directory.project.folder)
    tops = (f for f in folders if "[workspace" in directory.read(posixpath.join(f, "Cargo.toml")))
    return directory.absolute(next(tops, directory.project.folder))


def _modules(directory: ProjectDir, path: str) -> list[str]:
    """The modules from a crate's entry down to one of its files."""
    folder, *steps = directory.local(path).removeprefix("./").removesuffix(".rs").split("/")
    if folder != "src" or steps[:1] == ["bin"]:
        steps = steps[1 if folder != "src" else 2 :]
    return steps[:-1] if steps[-1:] in (["mod"], ["lib"], ["main"]) else steps


def _run(directory: ProjectDir, request: RunRequest) -> Report:
    filters = [
        "::".join([*_modules(directory, ids.file_of(test)), *ids.names_of(test)]).removesuffix(
            DOCTEST
        )
        for test in request.tests
    ]
    filters = [each.removesuffix("::") for each in filters]
    is_filtered = all(re.fullmatch(r"\w[\w:#]*", each) for each in filters)
    package = [f"--package={directory.project.name}"] if directory.project.name else []
    command = ["cargo", "test", "--no-fail-fast", "--message-format=short", *package]
    env = {"CARGO_TERM_QUIET": "false", "RUST_TEST_NOCAPTURE": "0"}
    finished = directory.run([*command, "--", *(filters if is_filtered else ())], env)
    top, (building, *sections) = workspace_folder(directory), _BINARY.split(finished.output)
    report = Report(finished, is_complete=bool(sections))
    report.diagnostics = diagnostics.found_in(directory, building, diagnostics.RUST, top)
    for entry, text in zip(sections[::2], sections[1::2], strict=True):
        entry = entry and directory.relative(entry)
        report.cases += [
            _case(directory, entry, name, end, text, top) for name, end in _RESULT.findall(text)
        ]
        if "\ntest result: " not in text and re.search(r"(?m)^running \d", text):
            report.is_complete = False
            crash = re.search(r"(?m)^(thread '.*|fatal .*| *process didn't exit.*)", text)
            report.cases.append(Case(entry or ".", "broken", crash[0] if crash else "", text))
    return report.narrow(request.tests)


def _case(
    directory: ProjectDir, entry: str | None, name: str, result: str, text: str, top: str
) -> Case:
    if example := _EXAMPLE.fullmatch(name):
        file = directory.relative(example[1], top)
        steps = re.sub(r"<.*?>", "", example[2]).split("::")[len(_modules(directory, file)) :]
        test = ids.made_of(file, *steps, DOCTEST)
    else:
        test = _located(directory, entry or "", name.split("::"))
    if result in _OUTCOMES:
        return Case(test, _OUTCOMES[result])
    details = re.split(r"\n(?:---- |failures:)", text.partition(f"---- {name} stdout ----\n")[2])[0]
    if panic := _PANIC.search(details):
        places = directory.places(f"{panic[1]}:{panic[2]}", top)
        message = " ".join(panic[3].split("\n")[:3])
        return Case(test, "failed", message, details, next(iter(places), ""), stack=places)
    return Case(test, "failed", details, details)


def _located(directory: ProjectDir, file: str, steps: list[str]) -> str:
    folder = posixpath.dirname(file)
    while len(steps) > 1:
        folder = posixpath.join(folder, steps[0])
        inner = next(filter(directory.read, (f"{folder}.rs", f"{folder}/mod.rs")), None)
        if inner is None or inner == file:
            break
        file, steps = inner, steps[1:]
    return ids.made_of(file, *steps)


CARGO = Runner("cargo", _run)
