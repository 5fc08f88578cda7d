"""Build a project, or check its types, with the tool that it has."""

import os
import posixpath
import re
from collections.abc import Sequence
from dataclasses import dataclass, field

from lodemap_base.processes import find_program
from lodemap_base.wording import counted, some
from lodemap_verify import diagnostics
from lodemap_verify.process import CannotStart
from lodemap_verify.project_dir import ProjectDir
from lodemap_verify.projects import above, kind_of_build_file
from lodemap_verify.records import Diagnostic, NameFindings, Part, Status
from lodemap_verify.runners import cargo, cmake, dotnet, gradle, junit

SYNTAX = "syntax"
"""The name of the check that needs no tool."""

_MOST_CAUSES = 4
_CHECKERS = {
    "mypy": (r"\[(tool\.)?mypy\]", ("mypy.ini", ".mypy.ini")),
    "basedpyright": (r"\[tool\.basedpyright\]", ()),
    "pyright": (r"\[tool\.pyright\]", ("pyrightconfig.json",)),
    "ty": (r"\[tool\.ty[\].]", ("ty.toml",)),
}
_INTERPRETER = {"mypy": "--python-executable", "ty": "--python"}
_NOT_LOADED = re.compile(
    r"(?im)^(NU|MSB|NETSDK)\d|^TS(5\d{3}|6053|1800\d|2688)\b|go\.(mod|sum|work)\b"
    r"|no required module|failed to (parse|load|get|select|download)|no matching package"
    r"|could not (resolve|read)|non-(parseable|resolvable)|could not be resolved|POM|\.toml\b"
    r"|\.(ini|cfg|json)\b"
)


@dataclass(frozen=True)
class Builder:
    name: str
    commands: Sequence[Sequence[str]]
    form: re.Pattern[str]
    folder: str = ""
    paths_from: str = ""
    env: dict[str, str] = field(default_factory=dict)


def builder_of(directory: ProjectDir) -> Builder | None:
    project = directory.project
    if project.commands.build:
        name = os.path.basename(project.commands.build[0])
        return Builder(name, [project.commands.build], diagnostics.ANY)
    match project.kind:
        case "python":
            return _checker(directory)
        case "node" if config := directory.read(posixpath.join(project.folder, "tsconfig.json")):
            # Checked by itself, a file that only lists others would always pass.
            mode = "--build" if re.search(r'"references"\s*:\s*\[\s*\{', config) else "--noEmit"
            return Builder("tsc", [["tsc", mode, "--pretty", "false"]], diagnostics.MSBUILD)
        case "go":
            steps = ["build"], ["test", "-c", "-vet=off"]
            commands = [["go", *step, f"-o={os.devnull}", "./..."] for step in steps]
            return Builder("go", commands, diagnostics.GO)
        case "cargo":
            command = ["cargo", "check", "--all-targets", "--message-format=short"]
            top = cargo.workspace_folder(directory)
            return Builder("cargo", [command], diagnostics.RUST, paths_from=top)
        case "maven":
            command, folder = junit.maven_command(directory)
            return Builder("maven", [[*command, "test-compile"]], diagnostics.JAVAC, folder)
        case "gradle":
            command = gradle.command(directory, ":lodemapCompile")
            return Builder("gradle", [command], diagnostics.GRADLE, env={"LODEMAP_REPORTER": ""})
        case "cmake":
            built = cmake.build_folder(directory)
            return Builder("cmake", built.commands, diagnostics.ANY, paths_from=built.path)
        case "dotnet":
            command = [
                "dotnet",
                "build",
                directory.local(project.manifest),
                "--disable-build-servers",
            ]
            return Builder("dotnet", [command], diagnostics.MSBUILD, env=dotnet.ENV)
    return None


def _checker(directory: ProjectDir) -> Builder | None:
    for folder in above(directory.project.folder):
        for name, (table, files) in _CHECKERS.items():
            texts = [
                directory.read(posixpath.join(folder, f)) for f in ("pyproject.toml", "setup.cfg")
            ]
            own = [directory.read(posixpath.join(folder, file)) for file in files]
            if not any(own) and not re.search(table, "\n".join(texts)):
                continue
            arguments = {"ty": ["check", "--output-format=concise"]}.get(name, [])
            if name == "mypy":
                sections = re.findall(
                    r"(?ms)^\[(?:tool\.)?mypy\](.*?)(?:^\[|\Z)", "\n".join(own + texts)
                )
                has_targets = re.search(r"(?m)^(files|packages|modules)\s*=", "".join(sections))
                inner = f"./{posixpath.relpath(directory.project.folder or '.', folder or '.')}"
                arguments = [
                    "--no-pretty",
                    "--show-column-numbers",
                    *([inner] if not has_targets else []),
                ]
            # A checker from elsewhere would look for the project's packages in its own place.
            arguments += [_INTERPRETER.get(name, "--pythonpath"), directory.python]
            where = directory.absolute(folder)
            return Builder(name, [[name, *arguments]], diagnostics.PYTHON, where, where)
    return None


def is_installed(directory: ProjectDir, program: str) -> bool:
    return bool(os.path.dirname(program) or find_program(program, path=directory.path))


def toolchain(directory: ProjectDir) -> str:
    """Changes when a tool or a dependency is installed, which no file of the workspace shows."""
    builder, path = builder_of(directory), directory.path
    places = [find_program(builder.commands[0][0], path=path) or ""] if builder else []
    for name in {"node": ["node_modules"], "cargo": ["Cargo.lock"]}.get(directory.project.kind, ()):
        places += [
            directory.absolute(posixpath.join(f, name)) for f in above(directory.project.folder)
        ]
    if environment := directory.environment:
        for folder, inner, _ in os.walk(os.path.join(environment, "lib")):
            places += [os.path.join(folder, "site-packages")]
            inner[:] = [name for name in inner if name.startswith("python")]
    names = "GOFLAGS", "GOOS", "GOARCH", "RUSTFLAGS", "JAVA_HOME", "MYPYPATH", "PYTHONPATH"
    stamps = [(place, os.stat(place).st_mtime_ns) for place in places if os.path.exists(place)]
    return repr((stamps, [os.environ.get(name) for name in names]))


def usable_builder(directory: ProjectDir) -> Builder | None:
    builder = builder_of(directory)
    if builder is None or directory.project.commands.build:
        return builder
    return builder if is_installed(directory, builder.commands[0][0]) else None


def by_the_index(
    directory: ProjectDir, syntax_errors: Sequence[Diagnostic], unparsed: int, names: NameFindings
) -> Part:
    """The result where no tool can give one. Of `unparsed` files, nothing is known yet."""
    errors = [*syntax_errors, *names.errors]
    part = Part(directory.project.label, SYNTAX, "failed" if errors else "passed")
    part.diagnostics, part.diagnostics_total = diagnostics.top(errors)
    part.unused_imports, part.unused_imports_total = diagnostics.top(names.unused_imports)
    builder = builder_of(directory)
    why = f"{builder.name} is not installed" if builder else "the project names no checker"
    checked = (
        "syntax and names were checked, not types"
        if names.checked or names.errors or names.unused_imports
        else "only syntax was checked"
    )
    part.notes = [f"{checked}: {why}"]
    if names.unchecked:
        causes = sorted(names.unchecked.items(), key=lambda cause: -cause[1])
        listed = some([f"{cause} ({count})" for cause, count in causes], _MOST_CAUSES)
        files = counted(sum(names.unchecked.values()), "file")
        part.notes.append(f"undefined names may be missed in {files}: {listed}")
    if unparsed and not errors:
        part.status = "could not load"
        part.notes.append(f"{unparsed} files are not parsed yet; ask again")
    return part


def build(directory: ProjectDir, builder: Builder) -> Part:
    label = directory.project.label
    part = Part(label, builder.name, "passed")
    for command in builder.commands:
        try:
            finished = directory.run(command, builder.env, builder.folder)
        except CannotStart as error:
            return Part(label, builder.name, "tool error", notes=[str(error)])
        if finished.code:
            found = _errors(directory, builder, finished.output)
            causes = gradle.causes(finished.output)
            part.diagnostics, part.diagnostics_total = diagnostics.top(found)
            part.status = _failure(directory, found, finished.tail)
            if causes and part.status == "tool error":
                part.status = "could not load"
            if part.status != "failed" or not found:
                part.command, part.exit_code = finished.shown, finished.code
                part.output = "" if found else causes[0][:500] if causes else finished.tail
            break
    return part


def _errors(directory: ProjectDir, builder: Builder, output: str) -> list[Diagnostic]:
    is_configured = bool(directory.project.commands.build)
    if directory.project.kind == "cmake" and not is_configured:
        return diagnostics.of_cmake(directory, output, builder.paths_from)
    found = diagnostics.found_in(directory, output, builder.form, builder.paths_from)
    if not found and is_configured:
        return diagnostics.found_in(directory, output, diagnostics.MSBUILD)
    return found


def _failure(directory: ProjectDir, found: list[Diagnostic], tail: str) -> Status:
    """Errors in the code fail a build; errors in its description keep it from starting."""
    if directory.project.commands.build:
        return "failed"
    if not found:
        return "could not load" if _NOT_LOADED.search(tail) else "tool error"
    in_code = [
        each
        for each in found
        if (each.line or (directory.project.kind == "cmake" and not each.path))
        and "no required module" not in each.message
        and (not kind_of_build_file(each.path) or each.path.endswith((".rs", ".py", ".ts")))
        and not re.match(r"(NU|MSB|NETSDK)\d", each.message)
    ]
    return "failed" if in_code else "could not load"
