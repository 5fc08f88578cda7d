"""A mount makes no event in the folder that it covers."""

import subprocess

import pytest

from tests.support.processes import require

SCRIPT = """
lodemap search '*' >/dev/null && mount -t tmpfs tmpfs lib || exit 77
echo 'def mounted(): ...' > lib/b.py && lodemap search '*'
echo 'def later(): ...' > lib/c.py && lodemap search later
lodemap daemon stop >/dev/null
"""


@pytest.mark.parametrize("watcher", ["inotify", "portable"])
def test_a_folder_that_is_mounted_over(project, monkeypatch, watcher):
    monkeypatch.setenv("LODEMAP_WATCHER", watcher)
    require("unshare")
    project.write({"lib/a.py": "def covered(): ...\n"})
    unshare = ["unshare", "--map-root-user", "--mount"]
    if subprocess.run([*unshare, "true"], capture_output=True).returncode:
        pytest.skip("this system gives no mount namespace")
    done = subprocess.run(
        [*unshare, "sh", "-c", SCRIPT], cwd=project.root, capture_output=True, text=True
    )
    assert done.stdout == "lib/b.py:1 def mounted()\nlib/c.py:1 def later()\n"
