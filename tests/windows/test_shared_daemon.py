"""An editor, an agent, a hook and the command, all on one daemon."""

import json
import subprocess

import pytest
import win32security

from lodemap_server.client.setup import entries, hook_command
from lodemap_server.transport import named_pipes
from lodemap_server.transport.address import address_of
from tests.support.processes import daemons, wait_until

PRICES = b"def total(cart):\r\n    return sum(cart)\r\n"


@pytest.fixture
def shop(new_project):
    files = {
        ".git/HEAD": "ref: refs/heads/main\n",
        "shop/prices.py": PRICES,
        "shop/till.py": "from shop.prices import total\n\ndef pay(cart):\n    return total(cart)\n",
    }
    return new_project("Zoë's shop").write(files).use_daemon()


def test_an_editor_and_an_agent_share_a_daemon_and_outlive_it(shop, home, editor_on, agent_in):
    editor, agent = editor_on(shop.root), agent_in(shop.root / "shop")
    prices, till = shop.root / "shop/prices.py", shop.root / "shop/till.py"
    # As VS Code spells it.
    till_uri = f"file:///{till.drive[0].lower()}%3A{till.as_uri()[10:]}"
    editor.open(till_uri, till.read_text() + "\ndef refund(cart):\n    return -total(cart)\n")

    def both_see_the_unsaved_buffer():
        assert editor.definition(till_uri, 6, 13) == [(prices, 0, 4)]
        assert len(editor.references(prices, 0, 4)) == 3
        assert "unsaved changes" in agent.ask("references", target="total")
        (daemon,) = daemons(home)
        return daemon

    first = both_see_the_unsaved_buffer()
    first.kill()
    assert both_see_the_unsaved_buffer() != first


def test_an_edit_and_its_undo_keep_the_line_endings(shop, agent_in):
    agent, prices = agent_in(shop.root), shop.root / "shop/prices.py"
    agent.ask("edit", edits=[{"target": "total", "old": "sum(cart)", "new": "max(cart)"}])
    assert prices.read_bytes() == PRICES.replace(b"sum", b"max")
    assert "max(cart)" in agent.ask("read", targets=[r"shop\prices.py"])
    agent.ask("maintain", action="undo")
    assert prices.read_bytes() == PRICES


def test_a_note_reaches_the_agent_and_a_hook_that_cmd_starts(shop, agent_in):
    done = shop.run("remember", "Prices are whole cents, in € too.", "--kind", "todo")
    assert done.returncode == 0, done.stderr
    assert "in € too" in agent_in(shop.root).ask("recall", query="cents")
    line = hook_command.line_for([*entries.own_command(), "hook"]) + hook_command.GUARD
    event = json.dumps({"hook_event_name": "SessionStart", "cwd": str(shop.root)}).encode()
    # On a busy machine the hook may rightly give up.
    reply = wait_until(
        lambda: subprocess.run(line, shell=True, input=event, capture_output=True).stdout
    )
    assert "in € too" in json.loads(reply)["hookSpecificOutput"]["additionalContext"]


def test_a_write_is_seen_through_the_barrier(shop):
    assert shop.names() == {"total", "pay"}
    wait_until(lambda: "with a barrier" in shop.ask("status"))
    for number in range(5):
        shop.write({"shop/new.py": f"def added_{number}(): ...\n"})
        assert shop.names() == {"total", "pay", f"added_{number}"}


def test_another_spelling_of_the_root_finds_the_same_daemon(shop):
    done = shop.run("status", "--json", "--root", shop.root.as_posix().swapcase())
    assert json.loads(done.stdout)["pid"] == shop.answer("status").pid


def test_only_its_user_may_open_the_pipe(shop):
    shop.answer("status")
    name = named_pipes._name_in(address_of(str(shop.root)).socket)
    pipe = named_pipes._open(named_pipes._PREFIX + name)
    security = win32security.GetKernelObjectSecurity(pipe, win32security.DACL_SECURITY_INFORMATION)
    allowed = security.GetSecurityDescriptorDacl()
    assert [allowed.GetAce(n)[-1] for n in range(allowed.GetAceCount())] == [named_pipes._user()]
    pipe.Close()


@pytest.mark.parametrize("daemon", ["on", "off"])
def test_embeddings_load_while_a_server_waits_for_input(
    shop, model_folder, embeddings_on, agent_in, daemon
):
    shop.write({"bank.py": 'def wire_funds():\n    """Move dollars between two accounts."""\n'})
    agent = agent_in(shop.root, env={"LODEMAP_DAEMON": daemon})
    wait_until(lambda: "words and embeddings" in agent.ask("status"), 150)
    wait_until(lambda: "wire_funds" in agent.ask("search", query="transfer money", mode="intent"))
