import json
import subprocess
import sys
from pathlib import Path

import pytest

from tests.support.processes import require

CHECKOUT = Path(__file__).parents[2]


@pytest.mark.timeout(400)
def test_a_short_soak(home, tmp_path, monkeypatch):
    require("git")
    monkeypatch.setenv("TMPDIR", str(tmp_path))
    command = [sys.executable, "-m", "bench.soak.run", "--seconds=6", "--kill-every=1", "--seed=1"]
    done = subprocess.run(command, cwd=CHECKOUT, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr + done.stdout
    counts = json.loads(done.stdout)
    assert counts["answers checked"] > 20 and counts["daemons killed"] > 1
    assert counts.keys() >= {"edits", "notes", "branch switches", "workers killed"}
