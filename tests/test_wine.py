"""Run Windows CPython under Wine, on the tests of Windows and on some that serve every system."""

import contextlib
import os
import platform
import re
import shutil
import subprocess
import sys
import warnings
from pathlib import Path
from xml.etree import ElementTree

import pytest

from tests.support.processes import require

ROOT = Path(__file__).parents[1]
TOOLS = ROOT / ".ci/tools/windows"
TIMEOUT = 400
_FRAME = re.compile(r'  File "(?:.*\\)?(.*)", line (\d+) in (.*)')
_MOST_FRAMES = 8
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
    # The installer keeps an installation that has an older copy.
    shutil.copy(ROOT / "tests/windows/wine_gaps.py", TOOLS / "base/Lib/sitecustomize.py")
    monkeypatch.setenv("WINEPREFIX", str(TOOLS / "prefix"))
    monkeypatch.setenv("WINEDLLOVERRIDES", "mscoree,mshtml,winedbg.exe=d")
    monkeypatch.setenv("WINEDEBUG", "-all")
    monkeypatch.setenv("LC_ALL", "C.UTF-8")


@contextlib.contextmanager
def running_wine():
    # Started by the tests, Wine's services would inherit their pipe and never close it.
    quiet = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.DEVNULL)
    subprocess.run(["/usr/lib/wine/wineserver", "--persistent"], **quiet)
    try:
        subprocess.run(["/usr/lib/wine/wine64", "wineboot"], check=True, **quiet)
        yield
    finally:
        subprocess.run(["/usr/lib/wine/wineserver", "--kill"], **quiet)
        subprocess.run(["/usr/lib/wine/wineserver", "--wait"], **quiet)


@pytest.fixture
def stacks_folder(wine, tmp_path, monkeypatch):
    """Where the processes of a test that hangs write their stacks, before its time is up."""
    folder = tmp_path / "stacks"
    folder.mkdir()
    site = TOOLS / "venv/Lib/site-packages"
    shutil.copy(ROOT / "tests/windows/dump_stacks.py", site)
    (site / "dump_stacks.pth").write_text("import dump_stacks\n")
    monkeypatch.setenv("STACKS_FOLDER", f"Z:{folder}")
    monkeypatch.setenv("STACKS_SECONDS", str(TIMEOUT - 100))
    return folder


def stacks_in(folder):
    """A line for each thread, the latest call first, as a log may keep only part of a failure."""
    lines = []
    for file in sorted(folder.iterdir()):
        command, *threads = file.read_text("utf-8", errors="replace").split("\nThread ")
        if threads:
            lines.append(f"still running: {command.splitlines()[0]}")
        for thread in threads:
            frames = [f"{name}:{line} {call}" for name, line, call in _FRAME.findall(thread)]
            lines.append("  " + " < ".join(frames[:_MOST_FRAMES]))
    return "\n".join(lines)


def run_pytest(folder, *options):
    """Its exit status and its output. A process that it leaves behind is not waited for."""
    log = folder / "output"
    # Python under Wine can write to a pipe, but not to a file that it is handed.
    with log.open("wb") as file:
        copier = subprocess.Popen(["cat"], stdin=subprocess.PIPE, stdout=file)
    with copier:
        try:
            done = subprocess.run(
                ["windows-python", "-m", "pytest", *options, *TESTS],
                cwd=ROOT,
                env={name: v for name, v in os.environ.items() if not name.startswith("PYTEST_")},
                stdin=subprocess.DEVNULL,
                stdout=copier.stdin,
                stderr=subprocess.STDOUT,
            )
            copier.stdin.close()
            with contextlib.suppress(subprocess.TimeoutExpired):
                copier.wait(10)
        finally:
            copier.kill()
    return done.returncode, log.read_text("utf-8", errors="replace")[-20_000:]


@pytest.mark.timeout(2400)
def test_under_wine(wine, stacks_folder, model_folder, tmp_path):
    """Under Wine on a busy machine, a process may die as it starts. So a failure has to repeat."""
    report = tmp_path / "report.xml"
    # The workspaces are on another drive than Python, in a folder with a space.
    options = ["--basetemp", r"C:\lodemap tests", "--junitxml", f"Z:{report}"]
    options += ["--timeout", str(TIMEOUT), "-o", f"cache_dir=Z:{tmp_path}/cache", "--last-failed"]
    for is_last in False, True:
        with running_wine():
            status, output = run_pytest(tmp_path, *options)
        if report.exists():
            (suite,) = ElementTree.parse(report).getroot()
            assert suite.get("skipped") == "0", output
        if status == 0:
            assert report.exists(), output
            return
        account = f"{stacks_in(stacks_folder)}\n{output}"
        if is_last:
            pytest.fail(account, pytrace=False)
        warnings.warn(f"tests failed under Wine, and are run again:\n{account}", stacklevel=1)
