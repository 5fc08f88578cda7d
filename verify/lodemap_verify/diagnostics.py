"""Read errors out of what compilers and checkers print."""

import re
from collections.abc import Iterable
from urllib.parse import unquote

from msgspec.structs import replace

from lodemap_verify.project_dir import ProjectDir
from lodemap_verify.records import Diagnostic

_KEPT, _LONGEST = 5, 200
_PATH = r"(?P<path>[^\s:][^:\n]*?|[A-Z]:[^:\n]+?)"

MSBUILD = re.compile(
    rf"(?m)^ *(?:{_PATH}(?:\((?P<line>\d+),(?P<column>\d+)[\d,]*\))? ?: )?"
    r"error (?P<message>[A-Z]+\d+: .*?)(?: \[[^\[\n]*proj[^\[\n]*\])?$"
)
"""tsc writes this form too."""
GO = re.compile(
    r"(?m)^(?:vet: )?(?P<path>[^\s:][^:\n]*\.go):(?P<line>\d+):(?:(?P<column>\d+):)?"
    r" (?P<message>.+)"
)
RUST = re.compile(rf"(?m)^{_PATH}:(?P<line>\d+):(?P<column>\d+): error(?:: |(?=\[))(?P<message>.+)")
JAVAC = re.compile(
    rf"(?m)^(?:\[ERROR\] )?{_PATH}:\[(?P<line>\d+),(?P<column>\d+)\] (?:error: )?(?P<message>.+)"
    r"(?:\n(?:\[ERROR\])? +symbol: +(?P<more>.+))?"
)
GRADLE = re.compile(
    r"(?m)^ *(?:e: (?:file://(?:/(?=[A-Z]:))?)?|\[Error\] )?"
    r"(?P<path>(?:/|[A-Z]:)[^:\n]+\.(?:java|kt|groovy|scala))"
    r": ?(?P<line>\d+)(?::(?P<column>\d+):? |: (?:error: )?)(?!warning)(?P<message>.+)"
    r"(?:\n.*\n *\^\n +symbol: +(?P<more>.+))?"
)
"""javac, and the compilers of Kotlin, Groovy and Scala."""
_C = re.compile(
    rf"(?m)^ *(?:\d+>)?{_PATH}[:(](?P<line>\d+)(?:[:,](?P<column>\d+))?\)? ?: "
    r"(?:(?:fatal )?error:? |(?=undefined reference))(?P<message>.+?)(?: \[[^\[\n]*proj\])?$"
)
"""GCC, Clang and MSVC."""
_CMAKE = re.compile(
    r"(?m)^CMake Error at (?P<path>.+?):(?P<line>\d+)(?P<column>)(?: \(\w+\))?:\n"
    r"(?P<message>(?:  .+\n)+)"
)
_LINKER = re.compile(
    r"(?m)(?P<path>)(?P<line>)(?P<column>)"
    r"(?P<message>(?:undefined (?:reference to|symbol:)|multiple definition of|LNK\d+:) .+)"
)
PYTHON = re.compile(
    rf"(?m)^ *{_PATH}:(?P<line>\d+):(?:(?P<column>\d+):?)? (?:- )?error(?:: |(?=\[))(?P<message>.+)"
)
"""mypy, pyright and ty."""
ANY = re.compile(
    rf"(?m)^{_PATH}:(?P<line>\d+):(?:(?P<column>\d+):)? (?!warning|note)(?:error: )?(?P<message>.+)"
)


def found_in(
    directory: ProjectDir, output: str, form: re.Pattern[str], folder: str = ""
) -> list[Diagnostic]:
    found = []
    short = "\n".join(line[:2000] for line in output.split("\n"))
    for match in form.finditer(short):
        named = unquote(match["path"]) if "file://" in match[0][:12] else match["path"]
        path = directory.relative(named, folder) if named else ""
        message = ": ".join(filter(None, [match["message"], match.groupdict().get("more")]))
        line, column = (int((match[name] or "0")[:9]) for name in ("line", "column"))
        found.append(Diagnostic(" ".join(message.split())[:_LONGEST], path, line, column))
    return found


def of_cmake(directory: ProjectDir, output: str, build_folder: str) -> list[Diagnostic]:
    return (
        found_in(directory, output, _C, build_folder)
        or found_in(directory, output, _CMAKE)
        or found_in(directory, output, _LINKER)
    )


def top(found: Iterable[Diagnostic]) -> tuple[list[Diagnostic], int]:
    """The first few distinct messages, each at its first place; and the number of all errors."""
    every = list(dict.fromkeys(found))
    distinct: dict[str, Diagnostic] = {}
    for each in every:
        first = distinct.get(each.message)
        distinct[each.message] = replace(first, count=first.count + 1) if first else each
    return list(distinct.values())[:_KEPT], len(every)
