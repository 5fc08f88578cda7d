"""A runner may be killed as it writes, or be of another version. Only the process is stood in for."""

import json
import os
from pathlib import Path

import msgspec
import pytest

from lodemap_verify import diagnostics, process
from lodemap_verify.project_dir import ProjectDir
from lodemap_verify.projects import Commands, Project
from lodemap_verify.run_tests import run_tests
from lodemap_verify.runners import cargo, dotnet, go, junit, python
from lodemap_verify.runners.registry import RUNNERS
from lodemap_verify.runners.runner import RunRequest
from tests.faults.mutations import documents, survives, texts

STACK = "Error: 1 is not 2\n    at f (a.test.js:3:4)"
TESTS = [
    {"ancestorTitles": ["sum"], "title": "adds", "status": "passed", "failureMessages": []},
    {"ancestorTitles": [], "title": "fails", "status": "failed", "failureMessages": [STACK]},
]
JEST = {"testResults": [{"name": "a.test.js", "status": "failed", "message": "", "assertionResults": TESTS}]}  # fmt: skip
NODE = [
    {"file": "a.test.js", "names": ["adds"], "outcome": "passed", "message": "", "details": ""},
    {"file": "a.test.js", "names": ["fails"], "outcome": "failed", "message": "", "details": STACK},
]
PYTEST = [
    {"event": "start", "id": "test_a.py::test_a"},
    {"event": "case", "id": "test_a.py::test_a", "outcome": "passed"},
    {"event": "case", "id": "test_a.py::test_b", "outcome": "failed", "details": "test_a.py:3: E"},
    {"event": "trace", "id": "test_a.py::test_a", "lines": {"a.py": [1]}, "opaque": False},
    {"event": "end", "is_complete": True},
]
GO = [
    {"Action": "pass", "Package": "m", "Test": "TestA"},
    {"Action": "output", "Package": "m", "Test": "TestB/sub", "Output": "  a_test.go:3: no\n"},
    {"Action": "fail", "Package": "m", "Test": "TestB/sub"},
    {"Action": "fail", "Package": "m"},
]
CARGO = """     Running unittests src/lib.rs (target/debug/deps/m-1)

running 2 tests
test tests::adds ... ok
test tests::fails ... FAILED

---- tests::fails stdout ----
thread 'tests::fails' panicked at src/lib.rs:3:4:
no
note: run again

test result: FAILED. 1 passed; 1 failed
   Doc-tests m
test src/lib.rs - add (line 2) ... ignored
"""
JUNIT = """<?xml version="1.0" encoding="UTF-8"?><testsuite><testcase classname="a.A" name="adds"/>
<testcase classname="a.A" name="fails"><failure type="a.Wrong" message="no">at A.java:3</failure>
</testcase></testsuite>"""
TRX = """<?xml version="1.0" encoding="utf-8"?><TestRun><Results>
<UnitTestResult testId="1" testName="A.Adds" outcome="Passed"/>
<UnitTestResult testId="2" outcome="Failed"><Output><ErrorInfo><Message>no</Message>
<StackTrace>in A.cs:line 3</StackTrace></ErrorInfo></Output></UnitTestResult></Results>
<UnitTest id="2"><TestMethod className="N.A" name="Fails"/></UnitTest></TestRun>"""
BUILDS = [
    "a.ts(3,4): error TS2304: Cannot find name 'x'.\n./a.go:3:4: undefined: x\n",
    "src/lib.rs:3:4: error[E0425]: no value\n[ERROR] A.java:[3,4] no symbol\n  symbol: x\n",
    "a.py:3: error: Name 'x' is not defined\n",
]


def lines(events):
    return "".join(f"{json.dumps(e)}\n" for e in (events if isinstance(events, list) else [events]))


def after(prefix):
    return lambda command, env: next(w for w in command if w.startswith(prefix))[len(prefix) :]


def python_events(command, env):
    return f"{env['PYTHONPATH'].rpartition(os.pathsep)[2]}/events-1"


FORMS = {
    "jest": (RUNNERS["jest"], JEST, json.dumps, after("--outputFile=")),
    "node": (
        RUNNERS["node"],
        {"cases": NODE, "isComplete": True},
        json.dumps,
        after("--test-reporter-destination="),
    ),
    "pytest": (python.PYTEST, PYTEST, lines, python_events),
    "go": (go.GO, GO, lines, None),
    "cargo": (cargo.CARGO, CARGO, str, None),
    "junit": (junit.COMMAND, JUNIT, str, lambda command, env: command[-1]),
    "trx": (dotnet.DOTNET, TRX, str, lambda command, env: f"{command[-1]}/a.trx"),
}


@pytest.fixture
def site(tmp_path):
    (package := tmp_path / "node_modules/jest").mkdir(parents=True)
    (package / "package.json").write_text('{"bin": "package.json"}')
    commands = Commands(test=("run", "{report}"))
    project = Project("", "other", "m.csproj", "m", label=".", commands=commands)
    files = ["a.test.js", "test_a.py", "a_test.go", "src/lib.rs", "A.java", "A.cs"]
    return ProjectDir(str(tmp_path), project, files, lambda path: "", str(tmp_path), lambda: None)


@pytest.mark.parametrize("form", FORMS)
def test_a_damaged_report_of_a_failing_run_is_read_and_never_passes(form, site, monkeypatch):
    runner, sample, written, place = FORMS[form]

    def read(report):
        def execute(command, folder, env, watch, follow):
            if place:
                path = Path(place(command, env))
                path.parent.mkdir(exist_ok=True)
                path.write_text(report, "utf-8")
            return process.ProcessResult(command, 1, "" if place else report)

        monkeypatch.setattr(process, "execute", execute)
        tested = run_tests(site, runner, RunRequest(), 0)
        msgspec.json.encode([tested.part, tested.failures])
        assert tested.part.status != "passed"
        return tested.part

    whole = read(written(sample))
    assert (whole.status, whole.passed, whole.failed) == ("failed", 1, 1)
    survives(texts([written(sample)], 150), read)
    if written is not str:
        survives(map(written, documents(sample, 150)), read)


def test_a_compilers_output(site):
    forms = [getattr(diagnostics, n) for n in ("MSBUILD", "GO", "RUST", "JAVAC", "PYTHON", "ANY")]

    def read(output):
        found = [each for form in forms for each in diagnostics.found_in(site, output, form)]
        msgspec.msgpack.encode(diagnostics.top(found))
        return found

    assert all(map(read, BUILDS))
    survives(texts(BUILDS, 500), read)
