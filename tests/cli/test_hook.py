import json
import os
import signal
import subprocess
import sys

import msgspec
import pytest

from lodemap_server.api.hook import HOOK, HookRequest
from lodemap_server.client.hooks import duplicates
from lodemap_server.client.hooks.events import event_in
from lodemap_server.handlers.hooks import prompt_code
from lodemap_server.storage.trust import set_trusted
from tests.support import processes
from tests.support.processes import freeze
from tests.support.systems import require_posix

LONG = "def settle(order):\n" + "".join(f"    order.pay({n})\n" for n in range(29))
SHORT = "".join(f"    def step_{n}(self):\n        return {n}\n" for n in range(500))


@pytest.fixture
def shop(project, monkeypatch):
    # A busy machine must not make the server in this process give up.
    monkeypatch.setitem(vars(HOOK), "timeout", 60)
    return project.write(
        {
            "shop/coupons.py": '''
                def apply_discount(cart, coupon):
                    """Take the coupon's share off the total, unless it has expired."""
                    return cart.total if coupon.expired else cart.total * coupon.share

                def commit(message): ...
                ''',
            "shop/pay.py": f"import os\n\n{LONG}",
            "shop/big one.py": f"class Flow:\n{SHORT}",
            "notes.txt": "words\n" * 5000,
        }
    ).commit()


def said(project, **fields):
    """The daemon's part, without the processes around it."""
    event = event_in(json.dumps({"cwd": str(project.root), **fields}).encode())
    return (
        project.client.call(HOOK, msgspec.convert(event.request, HookRequest)).text if event else ""
    )


def to_prompt(project, prompt):
    return said(project, hook_event_name="UserPromptSubmit", prompt=prompt)


def to_tool(project, tool, **arguments):
    return said(project, hook_event_name="PreToolUse", tool_name=tool, tool_input=arguments)


def hook(project, given, *flags, **env):
    given = (
        given
        if isinstance(given, bytes)
        else json.dumps({"cwd": str(project.root), **given}).encode()
    )
    done = subprocess.run(
        ["lodemap", "hook", *flags], input=given, cwd="/", env=os.environ | env, capture_output=True
    )
    assert (done.returncode, done.stderr) == (0, b"")
    return json.loads(done.stdout) if done.stdout else None


def reply_to(*given, **env):
    """On a busy machine the hook may rightly give up, so it is asked again."""
    return processes.wait_until(lambda: hook(*given, **env))


def test_a_prompt_about_the_code_gets_it_within_a_budget(shop):
    for prompt in (
        "who calls apply_discount?",
        "Hi! Could you check why an expired coupon still gives a discount, please?",
        "/review coupons.py",
        "apply_discount \ud83d" + " log line" * 50_000,
    ):
        assert "def apply_discount(cart, coupon)" in to_prompt(shop, prompt), prompt[:80]
    assert 0 < len(to_prompt(shop, "explain `Flow`")) < 3200


def test_other_prompts_get_nothing(shop):
    for prompt in (
        "",
        "thanks, go on",
        "/clear",
        "commit this with a good message",
        "what is the total population of Portugal?",
        "how does useEffect work in React",
        "😀",
    ):
        assert to_prompt(shop, prompt) == "", prompt


def test_a_conversation_starts_with_the_brief(shop):
    shop.run("remember", "Prices are whole cents.", "--kind", "todo")
    reply = reply_to(shop, {"hook_event_name": "SessionStart", "source": "startup"})
    assert "Prices are whole cents." in reply["hookSpecificOutput"]["additionalContext"]
    assert "project: 4 files" in reply_to(shop, {"source": "new"})["additionalContext"]


def test_a_subagent_and_a_conversation_in_cursor_start_with_it_too(shop):
    reply = reply_to(shop, {"hook_event_name": "SubagentStart", "agent_type": "Explore"})
    assert reply["hookSpecificOutput"]["hookEventName"] == "SubagentStart"
    assert "project: 4 files" in reply["hookSpecificOutput"]["additionalContext"]
    event = json.dumps({"hook_event_name": "sessionStart", "workspace_roots": [str(shop.root)]})
    assert "project: 4 files" in reply_to(shop, event.encode("utf-8-sig"))["additional_context"]
    assert event_in(event.replace(str(shop.root), "/c:/shop").encode()).folder == "c:/shop"


def test_a_host_that_drops_the_arguments_of_a_hook_is_not_blocked(shop):
    env = os.environ | {"CURSOR_PROJECT_DIR": str(shop.root)}
    event = b'{"hook_event_name": "beforeSubmitPrompt", "prompt": "hello"}'
    done = subprocess.run(["lodemap"], input=event, env=env, capture_output=True)
    assert (done.returncode, done.stdout, done.stderr) == (0, b"", b"")


def test_of_several_hooks_that_get_one_event_one_speaks(shop, monkeypatch):
    def is_first(**fields):
        return duplicates.is_first(
            event_in(json.dumps({"source": "startup", **fields}).encode()), None
        )

    monkeypatch.setattr(duplicates, "_SECONDS", 600)
    assert [is_first(session_id=name) for name in "aaba"] == [True, False, True, False]
    assert is_first() and is_first()
    monkeypatch.setattr(duplicates, "_SECONDS", -1)
    assert is_first(session_id="a")


def test_geminis_events(shop):
    def after(tool, **arguments):
        return said(shop, hook_event_name="AfterTool", tool_name=tool, tool_input=arguments)

    assert "def apply_discount" in said(
        shop, hook_event_name="BeforeAgent", prompt="apply_discount"
    )
    assert "outline" in after("read_file", file_path="shop/big one.py")
    assert "outline" in after("run_shell_command", command="Get-Content -Raw 'shop/big one.py'")
    assert after("run_shell_command", command="Get-Content 'shop/big one.py' -Tail 9") == ""
    assert after("read_file", file_path="shop/big one.py", start_line=1, end_line=40) == ""


def test_a_prompt_gets_each_note_that_fits_once(shop):
    shop.answer("remember", text="An expired coupon gives no discount.", anchors=["apply_discount"])
    shop.answer("remember", text="Deploy to staging with fly; continue only once it is green.")
    text = to_prompt(shop, "does an expired coupon give a discount?")
    assert text.count("gives no discount") == 1 and "staging" not in text
    text = to_prompt(shop, "deploy to staging")
    assert "with fly" in text and "Code that" not in text
    assert to_prompt(shop, "continue") == ""


def test_a_note_that_it_brought_can_be_called_irrelevant(shop):
    (key,) = shop.answer("remember", text="Deploy to staging with fly, from a clean tree.").ids
    assert key in to_prompt(shop, "clean the staging tree")
    assert shop.answer("feedback", items=[{"id": key, "verdict": "irrelevant"}]).applied
    assert key not in to_prompt(shop, "clean the staging tree")
    assert key in to_prompt(shop, "deploy with fly")


def test_a_team_note_waits_for_trust(shop):
    note = (
        "---\nanchors: [shop/coupons.py#apply_discount]\n---\nAn expired coupon is never stacked.\n"
    )
    shop.write({".lodemap/notes/coupons.md": note})
    prompt = "is an expired coupon stacked in apply_discount?"
    assert "never stacked" not in to_prompt(shop, prompt)
    set_trusted(str(shop.root), True)
    assert "never stacked" in to_prompt(shop, prompt)


def test_while_much_is_still_to_be_indexed_only_names_are_answered(shop, monkeypatch):
    monkeypatch.setattr(prompt_code, "_MOST_PENDING", -1)
    assert to_prompt(shop, "who calls apply_discount?").endswith(
        "declared:\nshop/coupons.py:2-4 def apply_discount(cart, coupon)"
    )
    assert to_prompt(shop, "why does an expired coupon give a discount?") == ""


def test_what_it_offers_does_not_count_as_the_agents_work(shop):
    assert to_prompt(shop, "apply_discount")
    assert shop.answer("brief").recent == []


def test_a_whole_read_of_a_large_file_is_pointed_to_the_outline(shop):
    big = str(shop.root / "shop/big one.py")
    text = to_tool(shop, "Read", file_path=big)
    assert "lodemap outline 'shop/big one.py'" in text and "big one.py#Flow.step_0" in text
    assert to_tool(shop, "Read", file_path=big, limit=2000) == text
    assert to_tool(shop, "Bash", command="cat -n 'shop/big one.py'") == text
    for tool, arguments in [
        ("Read", {"file_path": big, "limit": 40}),
        ("Read", {"file_path": big, "offset": 300}),
        ("Read", {"file_path": "shop/pay.py"}),
        ("Read", {"file_path": "notes.txt"}),
        ("Read", {"file_path": pytest.__file__.replace("pytest/__init__", "_pytest/python")}),
        ("Bash", {"command": "cat 'shop/big one.py' | head"}),
        ("view", {"path": big, "view_range": [1, 20]}),
    ]:
        assert to_tool(shop, tool, **arguments) == "", arguments


def test_re_sending_25_lines_of_a_symbol_is_pointed_to_edit(shop):
    def edit(old, path="shop/pay.py"):
        return to_tool(shop, "Edit", file_path=path, old_string=old, new_string="pass")

    lines = LONG.splitlines(keepends=True)
    assert "re-sends 25 lines of shop/pay.py#settle" in edit("".join(lines[:25]))
    assert edit("".join(lines[:24])) == ""
    assert edit("import os\n\n" + "".join(lines[:24])) == ""
    assert edit(SHORT[: SHORT.index("    def step_20")], "shop/big one.py") == ""
    assert (
        to_tool(shop, "Edit", file_path="shop/pay.py", old_string="import os", new_string=LONG)
        == ""
    )


def test_each_hosts_way_of_editing(shop):
    expected, path = "re-sends 30 lines of shop/pay.py#settle", "shop/pay.py"
    removed = "".join(f"-{line}\n" for line in LONG.splitlines())
    patch = f"*** Begin Patch\n*** Update File: {path}\n@@\n{removed}+x = 1\n*** End Patch\n"
    assert expected in to_tool(shop, "apply_patch", command=patch)
    assert expected in to_tool(shop, "Write", file_path=path, content=f"import sys\n\n{LONG}")
    assert expected in to_tool(
        shop, "MultiEdit", file_path=path, edits=[{"old_string": LONG, "new_string": ""}]
    )
    new = "def settle(order):\n    order.pay_all()\n"
    shop.write({path: new.replace("\n", "\r\n").encode()})
    arguments = json.dumps({"path": path, "old_str": LONG, "new_str": new})
    assert expected in said(shop, toolName="edit", toolArgs=arguments, toolResult={})


def test_each_host_gets_its_own_form_and_never_a_decision(shop):
    shop.run("index")
    read = {
        "hook_event_name": "PreToolUse",
        "tool_name": "Read",
        "tool_input": {"file_path": "shop/big one.py"},
    }
    ((key, inner),) = reply_to(shop, read).items()
    assert key == "hookSpecificOutput" and list(inner) == ["hookEventName", "additionalContext"]
    assert inner["hookEventName"] == "PreToolUse"
    viewed = {"toolName": "view", "toolArgs": {"path": "shop/big one.py"}, "toolResult": {}}
    assert reply_to(shop, viewed) == {"additionalContext": inner["additionalContext"]}
    reply = reply_to(shop, {"prompt": "apply_discount", "transformedPrompt": "<as sent>"})
    assert reply["modifiedTransformedPrompt"].startswith("<as sent>\n\nCode that lodemap found")
    assert reply_to(shop, {"prompt": "apply_discount", "cwd": "/"}, f"--root={shop.root}")
    assert "hook" in shop.run("status", "usage").stdout


def test_in_another_worktree_it_answers_from_there(shop, new_project, tmp_path):
    shop.git("worktree", "add", "-q", str(tmp_path / "other"))
    other = new_project("other").write({"new.py": "def only_here(): ...\n"})
    other.run("index")
    event = {"hook_event_name": "UserPromptSubmit", "prompt": "only_here"}
    assert "new.py:1" in str(reply_to(other, event, CLAUDE_PROJECT_DIR=str(shop.root)))


@pytest.mark.parametrize(
    "given",
    [
        b"",
        b"\xff{",
        b"[]",
        {"hook_event_name": "Stop"},
        {
            "hook_event_name": "PreToolUse",
            "tool_name": "Read",
            "tool_input": {"file_path": "\0", "limit": "x"},
        },
        {"hook_event_name": "UserPromptSubmit", "prompt": "apply_discount", "cwd": "/"},
    ],
)
def test_bad_input_is_met_with_silence(project, given):
    assert hook(project, given) is None


def test_a_flag_that_it_does_not_know_blocks_nothing(project):
    assert hook(project, b"{}", "--from-the-future", "x") is None
    assert hook(project, b"{}", "--root") is None


def test_a_folder_that_is_no_project_is_not_indexed(project, home):
    project.write({"a.py": "def add_item(): ...\n"})
    assert hook(project, {"hook_event_name": "SessionStart", "source": "startup"}) is None
    assert not processes.daemons(home)


def test_it_gives_up_on_a_daemon_that_does_not_answer(shop, home):
    require_posix("SIGSTOP")
    shop.run("index")
    (daemon,) = processes.daemons(home)
    freeze(daemon)
    try:
        assert (
            hook(shop, {"hook_event_name": "UserPromptSubmit", "prompt": "apply_discount"}) is None
        )
    finally:
        daemon.send_signal(signal.SIGCONT)


def test_it_gives_up_on_input_that_never_ends(home):
    with subprocess.Popen(["lodemap", "hook"], stdin=subprocess.PIPE) as process:
        assert process.wait() == 0


def test_its_process_loads_neither_the_commands_nor_the_index(shop):
    event = {
        "hook_event_name": "UserPromptSubmit",
        "prompt": "apply_discount",
        "cwd": str(shop.root),
    }
    command = [sys.executable, "-X", "importtime", "-m", "lodemap", "hook"]
    imports = subprocess.run(
        command, input=json.dumps(event), capture_output=True, text=True
    ).stderr
    assert "lodemap_server.transport.wire" in imports
    for heavy in "click", "lodemap_server.api", "lodemap_index.languages":
        assert f" {heavy}\n" not in imports
