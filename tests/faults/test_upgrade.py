import json
import shutil
from pathlib import Path

import psutil
import pytest

import lodemap_base
import lodemap_server
from lodemap_server.transport import wire
from tests.support.processes import daemons, is_gone, wait_until


@pytest.fixture
def upgrade(home, tmp_path, monkeypatch):
    """The processes that start from here on run a copy of the server, which can be rewritten."""
    copy = shutil.copytree(Path(lodemap_server.__file__).parent, tmp_path / "site/lodemap_server")
    copy.with_name("lodemap_base").symlink_to(Path(lodemap_base.__file__).parent)
    monkeypatch.setenv("PYTHONPATH", str(copy.parent))

    def to(version, wire_version=wire.VERSION):
        source = copy / "transport/wire.py"
        text = source.read_text()
        source.write_text(text.replace("\nVERSION = ", f"\nVERSION = {wire_version} #"))
        (copy / "__init__.py").write_text(f"__version__ = {version!r}\n")

    return to


def test_running_clients_move_to_a_new_daemon_with_their_buffers(
    shop, upgrade, agent_in, editor_on
):
    agent, editor = agent_in(shop.root, "--format", "json"), editor_on(shop.root)
    editor.open(shop.root / "a.py", "\ndef f(): ...\n")
    editor.outline(shop.root / "a.py")
    old = psutil.Process(agent.data("status")["pid"])
    upgrade("99.0")
    assert agent.data("read", targets=["f"])["unsaved"] == ["a.py"]
    new = agent.data("status")
    assert new["version"] == "99.0"
    wait_until(lambda: is_gone(old))
    assert editor.definition(shop.root / "b.py", 1, 0) == [(shop.root / "a.py", 1, 4)]
    assert json.loads(shop.run("status", "--json").stdout)["pid"] == new["pid"]


def test_a_client_of_an_older_wire_asks_to_be_restarted(shop, upgrade, agent_in, home):
    agent = agent_in(shop.root)
    agent.ask("remember", text="Use cents")
    upgrade("99.0", wire.VERSION + 1)
    assert "upgraded or removed while this server ran; restart" in agent.refusal("outline")
    assert "Use cents" in shop.run("recall").stdout
    assert len(daemons(home)) == 1
