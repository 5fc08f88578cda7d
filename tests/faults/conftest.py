import os
import shlex
import shutil

import pytest

from tests.support.systems import require_posix


@pytest.fixture
def shop(project):
    return project.write({"a.py": "def f(): ...\n", "b.py": "from a import f\nf()\n"})


@pytest.fixture
def start_through(home, tmp_path, monkeypatch):
    """From then on, the `lodemap` on PATH starts through another command."""
    require_posix("a shell script")

    def wrap(*command):
        script = tmp_path / "bin/lodemap"
        script.parent.mkdir()
        script.write_text(f'#!/bin/sh\nexec {shlex.join([*command, shutil.which("lodemap")])} "$@"')
        script.chmod(0o755)
        monkeypatch.setenv("PATH", str(script.parent), prepend=os.pathsep)

    return wrap
