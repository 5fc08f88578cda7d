"""Starting a project's programs on Windows."""

import ctypes
import json
import os
import sys
import venv

import pytest

from lodemap_base.processes import find_program
from lodemap_verify.process import CannotStart, execute
from tests.support.processes import require
from tests.support.sample_projects import counts, failing

# As npm writes one.
SHIM = f'@ECHO off\r\n"{sys.executable}" "%~dp0echo.py" %*\r\n'.encode()
ECHO = "import json, sys; print(json.dumps(sys.argv[1:]))"


def test_a_projects_tests_run_in_its_own_environment(new_project, monkeypatch):
    monkeypatch.setenv("PATH", "C:\\nowhere")
    project = new_project("my shop")
    venv.create(project.root / ".venv")
    project.write(
        {
            "my calc/__init__.py": "",
            "calc.py": "def half(n):\n    raise ValueError('é')\n",
            "tests/test_calc.py": """\
                import sys, unittest, calc
                class Halves(unittest.TestCase):
                    def test_place(self): self.assertEqual(sys.prefix[-5:], ".venv")
                    def test_half(self): calc.half(2)
                """,
        }
    )
    assert counts(project.use_daemon().answer("check")) == ("failed", 1, 1, 0)
    assert failing(project) == {
        "tests/test_calc.py::Halves::test_half": ("ValueError: é", "calc.py:2")
    }


def test_a_script_of_npm_runs_with_its_variables(new_project):
    require("node")
    tests = """\
        const test = require("node:test"), assert = require("node:assert");
        test('is "%OS%" & more', () => assert.equal(process.env.SHOP, "open"));
        test("fails", () => assert.fail("no"));
        """
    manifest = json.dumps({"scripts": {"test": "cross-env SHOP=open node --test"}})
    project = new_project("my shop").write({"package.json": manifest, "test/a.js": tests})
    assert counts(project.answer("check")) == ("failed", 1, 1, 0)
    assert failing(project)["test/a.js::fails"][1] == "test/a.js:3"
    chosen = ['test/a.js::is "%OS%" & more']
    assert counts(project.answer("check", tests=chosen)) == ("passed", 1, 0, 0)


def test_a_batch_file_gets_its_arguments_as_text(new_project):
    folder = str(new_project("my tools").write({"tool.cmd": SHIM, "echo.py": ECHO}).root)
    words = ["plain", "", "a b", '" & echo x > made & "', "a|b", "^", "!OS!", "dir\\", 'a\\"b']
    # Unlike Windows's cmd, Wine's expands what `%*` has just given it, however that is quoted.
    words += [] if hasattr(ctypes.windll.ntdll, "wine_get_version") else ["%OS%", "5%"]
    result = execute(["./tool", *words], folder, {}, lambda: None)
    assert json.loads(result.output) == words
    assert sorted(os.listdir(folder)) == ["echo.py", "tool.cmd"]
    with pytest.raises(CannotStart, match="line break"):
        execute(["./tool", "a\nb"], folder, {}, lambda: None)


def test_a_program_is_never_taken_from_the_current_folder(project, monkeypatch):
    project.write({"tool.cmd": "", "bin/tool": "#!/bin/sh", "bin/tool.cmd": ""})
    monkeypatch.chdir(project.root)
    assert find_program("tool") is None
    assert find_program("tool", str(project.root / "bin")) == str(project.root / "bin/tool.cmd")
