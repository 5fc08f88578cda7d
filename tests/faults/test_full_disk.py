"""A real disk that fills up: a small tmpfs, in a mount namespace of the test's own."""

import subprocess
from pathlib import Path

import pytest

from tests.support.processes import require
from tests.support.systems import require_linux

EDIT = [{"target": "f", "body": "def f():\n    return 2"}]


class Disk:
    def __init__(self, inside, outside):
        self.inside, self.outside = inside, outside

    def fill(self):
        with open(self.outside / "filler", "ab", buffering=0) as file, pytest.raises(OSError):
            while True:
                file.write(bytes(4096))

    def free(self):
        (self.outside / "filler").unlink()


@pytest.fixture
def disk(tmp_path, start_through):
    require_linux("a mount namespace")
    require("unshare")
    (folder := tmp_path / "disk").mkdir()
    script = 'mount -t tmpfs -o size=4m tmpfs "$0" && echo mounted && exec cat'
    command = ["unshare", "--map-root-user", "--mount", "sh", "-c", script, folder]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as holder:
        if not holder.stdout.readline():
            pytest.skip("this system gives no mount namespace")
        start_through("nsenter", f"--target={holder.pid}", "-U", "-m", "--preserve-credentials")
        yield Disk(folder, Path(f"/proc/{holder.pid}/root{folder}"))


@pytest.mark.parametrize("when", ["before the start", "while it runs"])
def test_a_full_home_costs_only_what_has_to_be_saved(shop, disk, agent_in, when):
    shop.commit()
    if when == "before the start":
        disk.fill()
    env = {"LODEMAP_HOME": str(disk.inside / "home")}
    agent = agent_in("/", "--root", str(shop.root), env=env)
    earlier = when == "while it runs" and agent.ask("remember", text="Use cents")
    disk.fill()
    shop.write({"c.py": "from a import f\n" + "".join(f"x{n} = {n}\n" for n in range(2000))})
    assert agent.ask("references", target="f").startswith("3 uses")
    assert "warning: the cache cannot be written" in agent.ask("status")
    assert "def f" in agent.ask("context", query="f")
    assert "c.py" in agent.ask("impact") and "c.py" in agent.ask("brief")
    assert ("Use cents" in agent.ask("recall", query="cents")) == bool(earlier)
    assert "nothing was saved; free some disk space" in agent.refusal("remember", text="Round")
    assert "make room" in agent.refusal("edit", edits=EDIT)
    assert "make room" in agent.refusal("maintain", action="snapshot")
    assert (shop.root / "a.py").read_text() == "def f(): ...\n"

    disk.free()
    agent.ask("remember", text="Round")
    agent.ask("edit", edits=EDIT)
    assert ("Use cents" in agent.ask("recall", query="cents")) == bool(earlier)
    shop.write({"d.py": "from a import f  # new\n"})
    assert agent.ask("references", target="f").startswith("4 uses")
    assert "warning" not in agent.ask("status")
    assert "references" in agent.ask("status", view="usage")


def test_a_full_workspace_keeps_its_files(disk, agent_in):
    (disk.outside / "root").mkdir()
    (file := disk.outside / "root/a.py").write_text("def f(): ...\n")
    agent = agent_in("/", "--root", str(disk.inside / "root"))
    disk.fill()
    assert "No space left on device), so every file is as it was" in agent.refusal(
        "edit", edits=EDIT
    )
    assert [path.read_text() for path in file.parent.iterdir()] == ["def f(): ...\n"]
    disk.free()
    agent.ask("edit", edits=EDIT)
    assert "return 2" in file.read_text()
