"""It installs and runs outside the checkout. Dependencies come from the test environment."""

import os
import shutil
import subprocess
import sys
import sysconfig
import venv
from pathlib import Path

import pytest

from tests.support.project import Project
from tests.support.systems import require_posix

CHECKOUT = Path(__file__).parent.parent
SOURCES = [path.parents[1].name for path in CHECKOUT.glob("*/lodemap*/__init__.py")]
SOURCES += ["pyproject.toml", "README.md", "LICENSE"]


@pytest.fixture
def copy(home, tmp_path):
    copy = Project(tmp_path / "copy")
    for name in SOURCES:
        if (CHECKOUT / name).is_dir():
            shutil.copytree(
                CHECKOUT / name, copy.root / name, ignore=shutil.ignore_patterns("__pycache__")
            )
        else:
            shutil.copy(CHECKOUT / name, copy.root)
    return copy


def as_wheel(copy):
    subprocess.run([sys.executable, "-m", "build", "--no-isolation"], cwd=copy.root, check=True)
    return str(next(copy.root.glob("dist/*.whl")))


def as_git_url(copy):
    return f"git+{copy.commit().root.as_uri()}"


@pytest.mark.parametrize("package", [as_wheel, as_git_url])
def test_installed_from(package, copy, project, agent_in, editor_on, tmp_path, monkeypatch):
    require_posix("an environment's bin folder")
    target = tmp_path / "venv"
    venv.create(target, symlinks=True)
    site = next(target.glob("lib/python*/site-packages"))
    # A plain path: the editable install that is registered there stays out of sight.
    (site / "dependencies.pth").write_text(sysconfig.get_path("purelib"))
    pip = [target / "bin/python", "-m", "pip", "install", "-q", "--no-index", "--no-deps"]
    subprocess.run([*pip, "--no-build-isolation", "--ignore-installed", package(copy)], check=True)
    shutil.rmtree(copy.root)
    monkeypatch.setenv("PATH", str(target / "bin"), prepend=os.pathsep)
    where = [
        target / "bin/python",
        "-P",
        "-c",
        "import lodemap_index; print(lodemap_index.__file__)",
    ]
    assert subprocess.check_output(where, text=True).startswith(str(site))

    project.write(
        {
            "a.py": "class A:\n    def f(self): ...\n[A()][0].f()\n",
            "b.ts": "const g = () => 1;\ng();\n",
        }
    )
    assert project.run("references", "A.f").stdout == "1 use\na.py:3\n"
    assert agent_in(project.root).ask("references", target="g") == "1 use\nb.ts:2"
    assert editor_on(project.root).definition(project.root / "b.ts", 1, 0) == [
        (project.root / "b.ts", 0, 6)
    ]
    assert_old_clients_ask_for_a_restart(target / "bin/python")


OLD_CLIENT = """
import importlib, sys, types
sys.modules["lodemap_index.errors"] = types.SimpleNamespace(Refusal=SystemExit)
importlib.import_module(f"lodemap_server.{sys.argv[1]}")
"""


def assert_old_clients_ask_for_a_restart(python):
    """Those of wire version 1 import these before they ask the daemon anything."""
    for module in "editing.transaction", "editing.undoing", "verifying.launching":
        done = subprocess.run([python, "-P", "-c", OLD_CLIENT, module], capture_output=True)
        assert done.stderr.startswith(b"lodemap was upgraded while this server ran; restart it")
