"""Which Python runs a project's tests, and where its stacks lead."""

import json
import ntpath
import os
import shutil
import subprocess
import types
import venv
from pathlib import Path

import pytest

from lodemap_verify import project_dir, python_environment
from lodemap_verify.project_dir import ProjectDir
from lodemap_verify.projects import Project
from tests.support.processes import require

TELLS = """\
    import json, os, shutil, sys, unittest
    class Place(unittest.TestCase):
        def test_place(self):
            told = [sys.prefix, shutil.which("python"), os.environ.get("SHOP_MODE")]
            with open("told", "w") as file:
                json.dump(told, file)
    """


@pytest.fixture
def told(project, monkeypatch):
    """The prefix of the Python that runs the tests, the one on their PATH, and a variable."""
    for name in list(os.environ):
        if name.startswith(("VIRTUAL_ENV", "CONDA_", "POETRY_", "XDG_")):
            monkeypatch.delenv(name)
    project.write({"test_place.py": TELLS})

    def ask():
        assert project.answer("check").status == "passed"
        return json.loads((project.root / "told").read_text())

    return ask


def output(project, *command):
    done = subprocess.run(command, cwd=project.root, capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout.strip()


@pytest.mark.timeout(300)
def test_poetrys_environment_is_the_one_that_poetry_names(project, told, tmp_path, monkeypatch):
    require("poetry")
    project.write({"pyproject.toml": '[project]\nname = "My_Shop"\nversion = "1"\n'})
    output(project, "poetry", "config", "virtualenvs.path", "{cache-dir}/my envs")
    output(
        project, "poetry", "env", "use", Path(shutil.which("poetry")).resolve().parent / "python"
    )
    own = output(project, "poetry", "env", "info", "--path")
    venv.create(own.rpartition("-py")[0] + "-py3.99", symlinks=True)
    assert "my envs" in own and told()[:2] == [own, f"{own}/bin/python"]
    assert own in project.ask("status", view="doctor")

    venv.create(other := tmp_path / "other", symlinks=True)
    monkeypatch.setenv("CONDA_PREFIX", str(other))
    monkeypatch.setenv("CONDA_DEFAULT_ENV", "base")
    assert told()[0] == own
    monkeypatch.setenv("CONDA_DEFAULT_ENV", "other")
    assert told()[0] == str(other)


def test_the_conda_environment_that_the_project_names(project, told):
    require("conda-python")
    own = Path(shutil.which("conda-python")).resolve().parents[1]
    # Conda keeps this list of the environments that it has made.
    (Path.home() / ".conda").mkdir(parents=True)
    (Path.home() / ".conda" / "environments.txt").write_text(f"/opt/conda\n{own}\n")
    project.write({"environment.yml": f"name: {own.name}\ndependencies:\n  - python\n"})
    assert told() == [str(own), f"{own}/bin/python", "test"]


@pytest.mark.parametrize("given", [None, "yes"])
def test_colours_are_as_the_user_has_them(project, monkeypatch, given):
    monkeypatch.delenv("NO_COLOR", raising=False)
    if given:
        monkeypatch.setenv("NO_COLOR", given)
    test = f"""\
        import os, unittest
        class Colours(unittest.TestCase):
            def test_variable(self):
                self.assertEqual(os.environ.get("NO_COLOR"), {given!r})
        """
    assert project.write({"test_colours.py": test}).answer("check").status == "passed"


def test_the_environment_of_the_settings_comes_first(project, told):
    for name in ".venv", "tools/py":
        venv.create(project.root / name, symlinks=True)
    project.write({".lodemap.toml": 'environment = "tools/py"\n'})
    assert told()[0] == str(project.root / "tools/py")


def test_on_windows_the_stores_stub_comes_last(tmp_path, monkeypatch):
    monkeypatch.setattr(python_environment, "_IS_WINDOWS", True)
    programs = "venv/Scripts/python.exe conda/python.exe conda/conda-meta/history Python312/python"
    for name in *programs.split(), "WindowsApps/python3", "WindowsApps/python":
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).touch(0o755)
    monkeypatch.setenv("PATH", f"{tmp_path / 'WindowsApps'}{os.pathsep}{tmp_path / 'Python312'}")
    found = [project_dir.python_of(e) for e in (f"{tmp_path}/venv", f"{tmp_path}/conda", "")]
    assert [Path(each).relative_to(tmp_path).as_posix() for each in found] == [
        "venv/Scripts/python.exe",
        "conda/python.exe",
        "Python312/python",
    ]
    folders = python_environment.program_folders(f"{tmp_path}/conda")
    assert folders[0] == f"{tmp_path}/conda" and f"{tmp_path}/conda/Library/bin" in folders


@pytest.mark.parametrize(
    ("root", "stack", "expected"),
    [
        ("/my shop", "    at add (/my shop/src/sum.js:3:9)", ["src/sum.js:3"]),
        ("/my shop", "    at /my shop/app/(cart)/a b.js:4:1", ["app/(cart)/a b.js:4"]),
        ("/my shop", " ❯ add app/(cart)/a b.js:4:1 and src/sum.js:5", ["app/(cart)/a b.js:4", "src/sum.js:5"]),
        ("/my shop", "    at f (file:///my%20shop/src/sum.js:3:9)", ["src/sum.js:3"]),
        ("/my shop", "    at /other shop/src/sum.js:3:9\n    at ../../src/sum.js:1:1", []),
        ("/my shop", "\tat a.Cart.total(Cart.cs:7)", ["lib/Cart.cs:7"]),
        (r"C:\My Shop (2)", r"    at add (c:\My Shop (2)\src\sum.js:3:9)", ["src/sum.js:3"]),
        (r"C:\My Shop (2)", "    at file:///C:/My%20Shop%20(2)/src/sum.js:3:9", ["src/sum.js:3"]),
        (r"C:\My Shop (2)", r"   at Cart.Total() in C:\My Shop (2)\lib\Cart.cs:line 7", ["lib/Cart.cs:7"]),
        (r"C:\My Shop (2)", r'  File "C:\My Shop (2)\lib\a.py", line 2, in f', ["lib/a.py:2"]),
        (r"C:\My Shop (2)", r"    at add (D:\My Shop (2)\src\sum.js:3:9)", []),
    ],
)  # fmt: skip
def test_the_places_of_a_stack(root, stack, expected, monkeypatch):
    if "\\" in root:
        monkeypatch.setattr(project_dir, "os", types.SimpleNamespace(path=ntpath, sep="\\"))
    files = ["src/sum.js", "lib/sum.js", "app/(cart)/a b.js", "lib/Cart.cs", "lib/a.py"]
    directory = ProjectDir(root, Project("", "node"), files, lambda path: "", "", lambda: None)
    assert directory.places(stack) == expected
