"""Whole conversations, in the events that Claude Code and Codex were seen to send."""

import json
from unittest.mock import Mock

import msgspec
import pytest

from lodemap_base.errors import Cancelled, Refusal
from lodemap_server.api.hook import HOOK, HookRequest
from lodemap_server.api.notes import ERASE, IdsRequest
from lodemap_server.client.hooks.events import event_in
from lodemap_server.handlers.hooks import episode, prompt_code
from tests.cli.test_hook import LONG, reply_to
from tests.support.notes import opened, rate, save, sql

CART = """import os


class Cart:
    def total(self):
        prices = [item.price for item in self.items]
        return round(sum(prices))

    def count(self):
        return len(self.items)


def checkout(cart):
    return cart.total()
"""
DONE = {"stdout": "", "stderr": "", "interrupted": False}


@pytest.fixture
def shop(project, monkeypatch):
    monkeypatch.setitem(vars(HOOK), "timeout", 60)
    return project.write({"shop/cart.py": CART, "shop/tax.py": "RATE = 1\n"}).commit()


class Host:
    def __init__(self, project, session="one", **fields):
        self.project, self.fields = project, {"session_id": session, **fields}

    def send(self, name, **fields):
        given = {"cwd": str(self.project.root), "hook_event_name": name, **self.fields, **fields}
        if (event := event_in(json.dumps(given).encode())) is None:
            return ""
        return self.project.client.call(HOOK, msgspec.convert(event.request, HookRequest)).text

    def start(self, source="startup"):
        return self.send("SessionStart", source=source)

    def say(self, prompt):
        return self.send("UserPromptSubmit", prompt=prompt)

    def before(self, tool, **arguments):
        return self.send("PreToolUse", tool_name=tool, tool_input=arguments)

    def after(self, tool, response, **arguments):
        return self.send(
            "PostToolUse", tool_name=tool, tool_input=arguments, tool_response=response
        )

    def edit(self, old, new, path="shop/cart.py"):
        arguments = {"file_path": path, "old_string": old, "new_string": new}
        said = self.before("Edit", **arguments)
        original = (self.project.root / path).read_text()
        self.project.write({path: original.replace(old, new, 1).encode()})
        return said + self.after("Edit", {"originalFile": original}, **arguments)


def notes(project, **filters):
    return project.answer("recall", **filters).notes


def episodes(project):
    return [note.text for note in notes(project, kind="episode")]


def test_an_instruction_is_kept_and_opens_later_conversations_and_subagents(shop):
    said = Host(shop).say("from now on never use os.path in checkout here. Remember that.")
    (note,) = notes(shop)
    assert note.text == "from now on never use os.path in checkout here. Remember that."
    assert (note.kind, note.captured, note.pinned) == ("rule", True, False)
    assert note.id in said and "def checkout" not in said
    assert f"{note.id} rule (captured): from now on" in Host(shop, "two").start()
    assert note.id in Host(shop, agent_id="a1").send("SubagentStart")
    assert "already has" in Host(shop, "two").say(note.text)
    assert len(notes(shop)) == 1


def test_the_rest_of_a_prompt_still_gets_its_code(shop):
    said = Host(shop).say("Why does `checkout` fail? Going forward, keep money in cents.")
    assert said.index("has saved") < said.index("def checkout")
    assert [note.text for note in notes(shop)] == ["Going forward, keep money in cents."]


def test_a_cold_daemon_keeps_an_instruction_through_the_real_command(shop):
    prompt = "Remember that staging listens on port 5433."
    reply = reply_to(shop, {"hook_event_name": "UserPromptSubmit", "prompt": prompt})
    (note,) = notes(shop)
    assert note.id in reply["hookSpecificOutput"]["additionalContext"] and note.kind == "fact"
    assert note.id in Host(shop).start()


def test_what_a_failed_hook_had_to_say_comes_with_the_next(shop, monkeypatch):
    key, host = save(shop, "A `checkout` can fail twice"), Host(shop)
    with monkeypatch.context() as patch, pytest.raises(Refusal):
        patch.setattr(prompt_code, "code_for", Mock(side_effect=Refusal("too slow")))
        host.say("Why does `checkout` fail? Going forward, keep money in cents.")
    assert notes(shop)[0].id in host.before("Read", file_path="shop/tax.py")
    assert host.before("Read", file_path="shop/tax.py") == ""
    assert key in host.before("Read", file_path="shop/cart.py")


def test_a_search_for_code_that_runs_late_does_not_cost_the_notes(shop, monkeypatch):
    def until_cancelled(call, *_):
        assert call.cancelled.wait(60)
        raise Cancelled

    key = save(shop, "A `checkout` can fail twice")
    monkeypatch.setattr(prompt_code, "_GRACE_SECONDS", -60)
    monkeypatch.setattr(prompt_code, "_bundle_for", until_cancelled)
    said = Host(shop).say("Why does `checkout` fail?")
    assert key in said and "Code that" not in said


def test_an_instruction_that_turns_an_older_one_round_says_so(shop):
    old = save(shop, "We pin all dependencies.", kind="rule")
    assert f"older note {old}" in Host(shop).say("From now on do not pin dependencies.")


def test_neither_a_secret_nor_a_subagents_report_is_kept(shop, home):
    host = Host(shop)
    assert "may hold a secret" in host.say("Remember that the admin password is swordfish")
    report = "<task-notification>\n<result>Always use tabs in `checkout`.</result>"
    assert host.say(report) == ""
    host.say("Fix the invoice rounding. The token is ghp_0000aaaa1111bbbb2222cccc3333.")
    host.edit("round(", "int(")
    host.after("Bash", DONE, command="API_KEY=a1b2c3d4e5f6 pytest")
    assert episodes(shop) == [
        "Fix the invoice rounding (changed Cart.total; passed: a command that is not kept)"
    ]
    shop.close()
    stored = b"".join(file.read_bytes() for file in home.glob("data/memory.sqlite*"))
    assert not any(word in stored for word in (b"swordfish", b"ghp_0000", b"a1b2c3d4", b"tabs"))


@pytest.mark.parametrize("where", ["home", "root"])
def test_capture_can_be_turned_off_and_a_repository_cannot_turn_it_on(shop, home, where):
    home.mkdir(exist_ok=True)
    (home / "config.toml").write_text(f"capture = {str(where != 'home').lower()}\n")
    shop.write({".lodemap.toml": f"capture = {str(where == 'home').lower()}\n"})
    key, host = save(shop, "Rounds once", anchors=["Cart.total"]), Host(shop)
    assert host.say("From now on never use `checkout`.") == ""
    assert key in host.edit("round(", "int(")
    assert [note.id for note in notes(shop)] == [key]


def test_a_conversation_that_changes_code_leaves_one_episode(shop):
    host = Host(shop)
    host.start()
    host.say("how are invoices numbered?")
    host.before("Read", file_path="shop/tax.py")
    host.before("Edit", file_path="shop/tax.py", old_string="1", new_string="2")  # It is denied.
    host.after("Bash", DONE, command="pytest")
    assert episodes(shop) == []
    host.say("Fix the rounding of invoice totals.")
    host.say("yes, go ahead")
    host.edit("return round(sum(prices))\n\n    def count", "return sum(prices)\n\n    def count")
    host.after("Bash", DONE, command="cd shop && uv run pytest -q")
    first = "Fix the rounding of invoice totals (changed Cart.total"
    assert episodes(shop) == [f"{first}; passed: cd shop && uv run pytest -q)"]
    assert "Fix the rounding" not in host.say("the rounding of invoice totals is still off")
    host.edit("return cart.total()", "return len(self.items)")
    assert episodes(shop) == [f"{first}, checkout; tests were not seen to pass after that)"]
    brief = Host(shop, "two").start()
    assert first in brief
    assert "recent work: shop/cart.py#checkout, shop/cart.py#Cart.total, shop/tax.py" in brief


def test_codexs_patches_and_commands_leave_one_too(shop):
    host = Host(shop, turn_id="t")
    host.say("Count each item's quantity")
    hunk = "     def count(self):\n-        return len(self.items)\n+        return self.quantity\n"
    patch = f"*** Begin Patch\n*** Update File: shop/cart.py\n@@\n{hunk}*** End Patch\n"
    host.after("apply_patch", "Failed to find expected lines", command=patch)
    assert episodes(shop) == []
    shop.write({"shop/cart.py": CART.replace("len(self.items)", "self.quantity")})
    host.after("apply_patch", "Success. Updated the following files", command=patch)
    shop.write({"shop/tax.py": "RATE = 2\n"})
    host.after("Bash", "", command="sed -i s/1/2/ shop/tax.py")
    host.after("Bash", "1 failed, 3 passed in 0.1s\n", command="pytest")
    assert "not seen to pass" in episodes(shop)[0]
    host.after("Bash", "4 passed in 0.1s\n", command="pytest")
    assert episodes(shop) == [
        "Count each item's quantity (changed Cart.count, shop/tax.py; passed: pytest)"
    ]


def test_lodemaps_own_edits_count(shop):
    host = Host(shop)
    host.say("Simplify the checkout step")
    host.after("mcp__lodemap__edit", [{"type": "text", "text": "refused"}])
    assert episodes(shop) == []
    shop.answer("edit", edits=[{"target": "checkout", "body": "def checkout(cart): ..."}])
    host.after("mcp__lodemap__edit", [{"type": "text", "text": "replaced"}])
    assert episodes(shop)[0].startswith("Simplify the checkout step (changed checkout;")


def test_so_do_its_test_runs(shop, monkeypatch):
    monkeypatch.setattr(episode, "_JUST_NOW", 600)
    host = Host(shop.write({"test_tax.py": "def test_rate():\n    assert 1 == 1\n"}))
    host.edit("round(", "int(")
    shop.answer("check")
    host.after("mcp__lodemap__check", [])
    assert "passed: lodemap check test, 1 passed" in episodes(shop)[0]


@pytest.mark.parametrize("names_task", [True, False])
def test_the_agents_own_finish_takes_the_episodes_place(shop, names_task):
    host = Host(shop)
    task = host.start().rpartition("task_id ")[2][:7]
    host.say("Fix the invoice rounding")
    host.edit("round(", "int(")
    shop.close()  # The agent's calls come over another connection than its hooks'.
    text = shop.ask("finish", outcome="success", summary="Cut off", task_id=task * names_task)
    host.after("mcp__lodemap__finish", [{"type": "text", "text": text}])
    (note,) = notes(shop, kind="episode")
    assert note.text == "Fix the invoice rounding: " * names_task + "Cut off"
    assert "changed shop/cart.py#Cart.total" in opened(shop, note.id).record.evidence
    host.say("Now raise the tax rate")
    host.edit("1", "2", "shop/tax.py")
    assert episodes(shop)[0].startswith("Now raise the tax rate (changed RATE;")


def test_an_episode_that_was_forgotten_or_erased_does_not_come_back(shop, home):
    host = Host(shop)
    save(shop, "The invoice rounding is to the nearest cent")
    assert "nearest cent" in host.start() + host.say("Fix the embarrassing invoice rounding")
    host.edit("round(", "int(")
    rate(shop, key := notes(shop, kind="episode")[0].id, "forget")
    host.after("Bash", DONE, command="pytest")
    assert episodes(shop) == []
    shop.close()
    shop.client.call(ERASE, IdsRequest(ids=[key]))
    host.edit("int(", "float(")
    for table in "notes", "tasks", "retrievals":
        assert "embarrassing" not in str(sql(home, f"SELECT body FROM {table}"))


def test_after_compaction_the_open_task_goes_on(shop):
    key, host = save(shop, "Rounds once", anchors=["Cart.total"]), Host(shop)
    task = host.start().rpartition("task_id ")[2][:7]
    host.say("Fix the tax of invoices")
    assert key in host.edit("round(", "int(")
    shop.close()
    assert key not in host.start("resume") + host.before("Read", file_path="shop/cart.py")
    brief = host.start("compact")
    assert f"task_id {task}" in brief and "continuing: Fix the tax of invoices; it is not" in brief
    assert key in host.before("Read", file_path="shop/cart.py")
    assert f"task_id {task}" not in Host(shop, "two").start()


def test_that_is_the_agents_own_task_if_it_opened_one(shop):
    host = Host(shop)
    host.start()
    text = shop.ask("brief", task="Speed up the cart")
    host.after("mcp__plugin_lodemap_lodemap__brief", [{"type": "text", "text": text}])
    task = text.rpartition("task_id ")[2][:7]
    brief = host.start("compact")
    assert f"task_id {task}" in brief and "continuing: Speed up the cart" in brief
    assert shop.answer("finish", outcome="success").task_id == task


def test_a_note_comes_once_with_the_code_that_is_read_or_edited(shop):
    total = save(shop, "Rounds once, at the end", kind="gotcha", anchors=["Cart.total"])
    count = save(shop, "Counts lines, not pieces", anchors=["Cart.count"])
    host = Host(shop)
    assert host.before("Read", file_path="shop/cart.py", offset=13, limit=2) == ""
    said = host.edit("round(sum(prices))", "sum(map(round, prices))")
    assert said.count(total) == 1 and count not in said
    said = host.before("Read", file_path="shop/cart.py")
    assert count in said and total not in said
    assert host.before("Read", file_path="shop/cart.py") == ""
    assert count not in host.say("does `Cart.count` count lines or pieces?")
    assert count in Host(shop, agent_id="a1").before("Read", file_path="shop/cart.py")
    said = Host(shop, "two").before("Bash", command="nl -ba shop/cart.py | sed -n '9,10p'")
    assert count in said and total not in said
    assert shop.answer("feedback", items=[{"id": count, "verdict": "used"}]).applied


def test_an_edit_that_brings_in_what_a_rule_is_against_gets_one_reminder(shop):
    key, host = save(shop, "Use pathlib.Path, never os.path", kind="rule"), Host(shop)
    assert key in host.start()
    assert host.edit("RATE = 1", "RATE = pathlib.Path('rate')", "shop/tax.py") == ""
    assert (
        host.edit("RATE", "HERE = os.path.dirname(__file__)\nRATE", "shop/tax.py").count(key) == 1
    )
    assert host.edit("HERE", "UP = os.path.pardir\nHERE", "shop/tax.py") == ""


def test_notes_come_before_code_in_a_prompts_budget(shop):
    shop.write({"shop/long.py": "def settle_order(order):\n" + "    order.pay(1234567)\n" * 120})
    subjects = "refunds", "vouchers", "currencies", "retries"
    keys = [
        save(shop, f"settle_order and {each}: " + f"mind the {each} of an order; " * 16)
        for each in subjects
    ]
    said = Host(shop).say("fix settle_order for an order")
    assert all(said.index(key) < said.index("Code that") for key in keys) and len(said) < 4200


def test_a_wide_impact_does_not_flood_recent_work(shop):
    shop.write({"shop/many.py": "".join(f"def step_{n}():\n    return {n}\n" for n in range(30))})
    Host(shop).before("Read", file_path="shop/tax.py")
    shop.answer("impact")
    assert sorted(shop.answer("brief").recent) == ["shop/many.py#step_0", "shop/tax.py#RATE"]


def test_standing_rules_keep_to_the_briefs_budget(shop):
    texts = [f"Rule of area{n} is word{n} {'and so on ' * 15}" for n in range(40)]
    shop.answer("remember", texts=texts, kind="rule")
    save(shop, "Deploys are on Tuesdays")
    answer, text = shop.answer("brief"), shop.ask("brief")
    assert len(answer.standing) > 5 and len(answer.standing) + answer.more_notes == 40
    assert len(text) <= 2500 and "Tuesdays" not in text


def test_only_the_last_run_of_this_projects_tests_counts(shop, tmp_path):
    host = Host(shop)
    host.edit("round(", "int(")
    host.after("Bash", DONE, command=f"cd {tmp_path.as_posix()} && pytest")
    assert "not seen to pass" in episodes(shop)[0]
    host.after("Bash", DONE, command="pytest")
    assert "passed: pytest" in episodes(shop)[0]
    failure = {"tool_name": "Bash", "tool_input": {"command": "pytest"}, "error": "Exit code 1"}
    host.send("PostToolUseFailure", **failure)
    assert "not seen to pass" in episodes(shop)[0]


def test_a_log_that_is_written_or_pasted_is_not_kept(shop, home):
    key, host = save(shop, "A `checkout` can fail twice"), Host(shop)
    assert key in host.say("Why does `checkout` fail?\n```\ncustomer 4711 was refused\n```")
    shop.write({"out.log": "x\n"})
    host.after("Bash", DONE, command="git log > out.log")
    assert episodes(shop) == []
    shop.close()
    stored = str(sql(home, "SELECT body FROM retrievals"))
    assert "Why does" in stored and "customer" not in stored


def test_a_deleted_line_is_its_functions_change(shop):
    total, count = (save(shop, f"On {n}", anchors=[f"Cart.{n}"]) for n in ("total", "count"))
    said = Host(shop).edit("        return round(sum(prices))\n", "")
    assert total in said and count not in said
    assert "(changed Cart.total;" in episodes(shop)[0]


def test_a_patch_that_adds_and_deletes_files(shop):
    rule, note = save(shop, "Never use os.path", kind="rule"), save(shop, "Net", anchors=["RATE"])
    host = Host(shop)
    files = "*** Add File: shop/new.py\n+import os.path\n*** Delete File: shop/tax.py\n"
    said = host.before("apply_patch", command=(patch := f"*** Begin Patch\n{files}*** End Patch\n"))
    assert rule in said and note in said
    shop.write({"shop/new.py": "import os.path\n"})
    (shop.root / "shop/tax.py").unlink()
    host.after("apply_patch", "Success. Updated the following files", command=patch)
    assert "(changed shop/new.py, shop/tax.py;" in episodes(shop)[0]


def test_a_conversation_goes_on_in_a_worktree(shop, new_project, tmp_path):
    task = Host(shop).start().rpartition("task_id ")[2][:7]
    Host(shop).say("Fix the invoice rounding")
    shop.git("worktree", "add", "-q", str(tmp_path / "other"))
    moved = Host(new_project("other"))
    moved.edit("round(", "int(")
    assert episodes(shop)[0].startswith("Fix the invoice rounding (changed Cart.total;")
    assert f"task_id {task}" in moved.start("compact")


def test_a_patch_that_adds_a_long_function_has_re_sent_nothing(shop):
    added = "".join(f"+{line}\n" for line in LONG.splitlines())
    patch = f"*** Begin Patch\n*** Add File: shop/pay.py\n{added}+\n*** End Patch\n"
    host = Host(shop.write({"shop/pay.py": LONG}))
    assert host.after("apply_patch", "Success. Updated the following files", command=patch) == ""
