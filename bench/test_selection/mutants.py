"""Seeded mutations of a Python project, and what its suite and pytest-testmon make of each."""

from __future__ import annotations

import ast
import contextlib
import json
import os
import random
import shutil
import subprocess
import tempfile
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

EVERYTHING = "*"
"""Stands for every test, where the suite cannot even start."""

_SECONDS = 1200
_SWAPS: dict[type, type] = {
    ast.Eq: ast.NotEq,
    ast.NotEq: ast.Eq,
    ast.Lt: ast.GtE,
    ast.LtE: ast.Lt,
    ast.Gt: ast.LtE,
    ast.GtE: ast.Gt,
    ast.Is: ast.IsNot,
    ast.IsNot: ast.Is,
    ast.In: ast.NotIn,
    ast.NotIn: ast.In,
    ast.And: ast.Or,
    ast.Or: ast.And,
    ast.Add: ast.Sub,
    ast.Sub: ast.Add,
    ast.Mult: ast.Add,
}
# The verdicts must not pass through lodemap. A mutant may loop for ever, or fill the memory.
_WITNESS = """
import json, os, resource, signal, sys
import pytest

if "--testmon" in sys.argv:
    from testmon.testmon_core import TestmonData

    # It crashes on a traced file with no extension, such as one of Jinja's templates.
    prints = TestmonData.get_tests_fingerprints
    TestmonData.get_tests_fingerprints = lambda self, ran, *rest: prints(
        self, {t: {f: n for f, n in files.items() if "." in f} for t, files in ran.items()}, *rest
    )
resource.setrlimit(resource.RLIMIT_AS, (2 << 30, 2 << 30))
log = open(os.environ["WITNESS"], "w", buffering=1)
signal.signal(signal.SIGVTALRM, lambda *_: pytest.fail("endless"))
endless = 0
patience = int(os.environ.get("WITNESS_SECONDS", 3))

def pytest_runtest_setup():
    signal.setitimer(signal.ITIMER_VIRTUAL, patience)

def pytest_collection_modifyitems(items):
    if only := os.environ.get("WITNESS_ONLY"):
        with open(only) as file:
            wanted = set(json.load(file))
        items[:] = [item for item in items if item.nodeid in wanted]

def pytest_collection_finish(session):
    print(json.dumps(["collected", [item.nodeid for item in session.items]]), file=log)

def pytest_collectreport(report):
    if report.failed:
        print(json.dumps(["failed", [report.nodeid]]), file=log)

def pytest_runtest_logreport(report):
    global endless
    signal.setitimer(signal.ITIMER_VIRTUAL, patience if report.when == "setup" else 0)
    if report.failed:
        print(json.dumps(["failed", [report.nodeid]]), file=log)
        endless += "Failed: endless" in report.longreprtext
        if endless > 3:
            pytest.exit("endless")
"""


@dataclass(frozen=True)
class Mutant:
    path: str
    line: int
    start: int
    end: int
    text: str

    @property
    def name(self) -> str:
        return f"{self.path}:{self.line} [{self.start}:{self.end}] {self.text}"

    @contextlib.contextmanager
    def applied(self, root: Path) -> Iterator[None]:
        file = root / self.path
        original = file.read_bytes()
        file.write_bytes(original[: self.start] + self.text.encode() + original[self.end :])
        try:
            yield
        finally:
            file.write_bytes(original)


def sample(root: Path, seed: int, count: int, files: Iterable[Path] = ()) -> list[Mutant]:
    """Drawn evenly from every site of some files, or under `src/`, whether or not it is run."""
    files = sorted(files or root.glob("src/**/*.py"))
    found = [each for file in files for each in _mutants(root, file)]
    random.Random(seed).shuffle(found)
    return found[:count]


def _mutants(root: Path, file: Path) -> Iterator[Mutant]:
    source = file.read_bytes()
    starts = [0]
    for line in source.split(b"\n"):
        starts.append(starts[-1] + len(line) + 1)
    for node in _code(ast.parse(source)):
        for text in _rewrites(node):
            start = starts[node.lineno - 1] + node.col_offset
            end = starts[node.end_lineno - 1] + node.end_col_offset
            yield Mutant(file.relative_to(root).as_posix(), node.lineno, start, end, text)


def _code(node: ast.AST) -> Iterator[ast.AST]:
    """Every node but docstrings, annotations and the insides of f-strings."""
    is_docstring = isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)
    if is_docstring or isinstance(node, ast.JoinedStr):
        return
    yield node
    annotations = getattr(node, "annotation", None), getattr(node, "returns", None)
    for child in ast.iter_child_nodes(node):
        if child not in annotations:
            yield from _code(child)


def _rewrites(node: ast.AST) -> Iterator[str]:
    match node:
        case ast.Compare(left, [operator], right) if type(operator) in _SWAPS:
            yield f"({ast.unparse(ast.Compare(left, [_SWAPS[type(operator)]()], right))})"
        case ast.BoolOp(operator, values):
            yield f"({ast.unparse(ast.BoolOp(_SWAPS[type(operator)](), values))})"
        case ast.BinOp(left, operator, right) if type(operator) in _SWAPS:
            yield f"({ast.unparse(ast.BinOp(left, _SWAPS[type(operator)](), right))})"
        case ast.UnaryOp(ast.Not(), operand):
            yield f"({ast.unparse(operand)})"
        case ast.Constant(bool(value)):
            yield repr(not value)
        case ast.Constant(int(value)):
            yield repr(value + 1)
        case ast.Constant(str(value)):
            yield repr(f"X{value}")
        case ast.Return(value) if value is not None and ast.unparse(value) != "None":
            yield "return None"
        case ast.Expr(ast.Call()) | ast.Raise() | ast.AugAssign():
            yield "pass"


def run_pytest(
    root: Path, env: dict[str, str], *arguments: str
) -> tuple[int, dict[str, list[str]]]:
    with tempfile.TemporaryDirectory() as scratch:
        Path(scratch, "witness.py").write_text(_WITNESS)
        log = Path(scratch, "log")
        log.touch()
        env = env | {"WITNESS": str(log), "PYTHONPATH": f"{scratch}{os.pathsep}{env['PYTHONPATH']}"}
        command = ["python", "-m", "pytest", "-p", "witness", "--tb=line", *arguments]
        code = 1
        with contextlib.suppress(subprocess.TimeoutExpired):
            code = subprocess.run(
                command, cwd=root, env=env, input=b"", capture_output=True, timeout=_SECONDS
            ).returncode
        seen: dict[str, list[str]] = {"collected": [], "failed": []}
        for kind, ids in map(json.loads, log.read_text().splitlines()):
            seen[kind] += ids
        return code, seen


def suite(root: Path, env: dict[str, str]) -> list[str]:
    """Every test's id. The run also makes pytest-testmon's database."""
    code, seen = run_pytest(root, env, "--testmon")
    if code:
        raise RuntimeError(f"the suite fails before any mutation: {seen['failed'][:5]}")
    return seen["collected"]


def failing(root: Path, env: dict[str, str]) -> list[str]:
    code, seen = run_pytest(root, env, "--continue-on-collection-errors")
    return sorted(set(seen["failed"])) or ([EVERYTHING] if code else [])


def chosen_by_testmon(root: Path, env: dict[str, str]) -> list[str]:
    with tempfile.TemporaryDirectory() as scratch:
        for file in root.glob(".testmondata*"):
            shutil.copy(file, scratch)
        env = env | {"TESTMON_DATAFILE": f"{scratch}/.testmondata"}
        code, seen = run_pytest(root, env, "--testmon", "--collect-only")
    return [EVERYTHING] if code not in (0, 5) else seen["collected"]
