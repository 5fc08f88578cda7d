"""Run Windows CPython under Wine, on the tests of Windows and on some that serve every system."""

import os
import platform
import subprocess
import sys
from pathlib import Path
from xml.etree import ElementTree

import pytest

from tests.support.processes import require

ROOT = Path(__file__).parents[1]
# Wine takes seconds to start each process, so the whole suite would take hours.
TESTS = [
    "tests/windows",
    "tests/server/daemon/test_daemon.py::test_a_killed_daemon_is_replaced_unnoticed_and_its_workers_leave",
    "tests/server/daemon/test_daemon.py::test_status_and_stop",
    "tests/server/client/check/test_check.py::test_an_ended_run_leaves_no_process[cancelled]",
    "tests/server/client/check/test_check.py::test_a_long_run_gives_an_id_and_outlives_the_command",
    "tests/mcp/test_tools.py::test_it_leaves_when_its_parent_dies_though_its_input_stays_open",
]


@pytest.fixture
def wine(home, monkeypatch):
    if (sys.platform, platform.machine()) != ("linux", "x86_64"):
        pytest.skip("Wine runs Windows CPython only on Linux on x86-64")
    require("windows-python")
    monkeypatch.setenv("WINEPREFIX", str(ROOT / ".ci/tools/windows/prefix"))
    monkeypatch.setenv("WINEDLLOVERRIDES", "mscoree,mshtml,winedbg.exe=d")
    monkeypatch.setenv("WINEDEBUG", "-all")
    monkeypatch.setenv("LC_ALL", "C.UTF-8")
    # Started by the tests, Wine's services would inherit their pipe and never close it.
    quiet = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.DEVNULL)
    subprocess.run(["/usr/lib/wine/wineserver", "--persistent"], **quiet)
    try:
        subprocess.run(["/usr/lib/wine/wine64", "wineboot"], check=True, **quiet)
        yield
    finally:
        subprocess.run(["/usr/lib/wine/wineserver", "--kill"], **quiet)
        subprocess.run(["/usr/lib/wine/wineserver", "--wait"], **quiet)


@pytest.mark.timeout(1800)
def test_under_wine(wine, model_folder, tmp_path):
    report = tmp_path / "report.xml"
    # The workspaces are on another drive than Python, in a folder with a space.
    options = ["--basetemp", r"C:\lodemap tests", "--junitxml", f"Z:{report}", "--timeout", "400"]
    done = subprocess.run(
        ["windows-python", "-m", "pytest", "-p", "no:cacheprovider", *options, *TESTS],
        cwd=ROOT,
        env={name: value for name, value in os.environ.items() if not name.startswith("PYTEST_")},
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        encoding="utf-8",
        errors="replace",
    )
    assert done.returncode == 0, done.stdout[-20_000:]
    (suite,) = ElementTree.parse(report).getroot()
    assert suite.get("skipped") == "0", done.stdout
