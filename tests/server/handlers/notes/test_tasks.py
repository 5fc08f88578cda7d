import time

from lodemap_memory import call_log
from lodemap_memory.consolidation import consolidate
from lodemap_memory.model import DAY, Note
from lodemap_memory.salience import salience
from lodemap_server.storage.notes.store import store_in
from tests.support.notes import found, opened, rate, save, sql
from tests.support.processes import daemons, wait_until

RELEASE = {"goal": "Cut a release of the package", "procedure": ["bump the version", "push a tag"]}


def test_a_first_brief_describes_the_repository_and_says_that_memory_is_empty(shop):
    shop.write({"README.md": "# Shop\n\nA small shop for [tests](x). More.\n", "shop/tax.py": ""})
    lines = shop.ask("brief").splitlines()
    assert lines[0].startswith("project: 3 files (2 python, 1 markdown), on main at ")
    assert lines[1:5] == [
        "README: A small shop for tests.",
        "folders: shop/ 2",
        "uncommitted: shop/tax.py, README.md",
        "memory is empty",
    ]
    assert all(f"`{tool}`" in lines[5] for tool in ("remember", "feedback", "finish"))


def test_a_brief_runs_no_filter_of_the_repositorys(shop):
    shop.git("config", "filter.x.clean", "touch ran; cat")
    shop.write({".gitattributes": "*.py filter=x\n", "shop/tax.py": "RATE = 0.3\n"})
    assert "shop/tax.py" in shop.answer("brief").uncommitted
    assert not (shop.root / "ran").exists()


def test_a_brief_brings_rules_fitting_notes_and_recent_work_within_its_budget(shop):
    rule = save(shop, "Never force-push", kind="rule", pinned=True)
    fitting = save(shop, "Rounding happens last", anchors=["total"])
    save(shop, "Deploys are on Tuesdays")
    shop.answer("definition", target="checkout")
    shop.close()
    shop.write({"shop/cart.py": "def checkout(): ...\n"})
    answer = shop.answer("brief", task="change the rounding")
    assert [note.id for note in answer.pinned] == [rule]
    assert [(note.id, note.state) for note in answer.notes] == [(fitting, "stale")]
    assert answer.recent == ["shop/cart.py#checkout"]
    assert "latest calls: definition shop/cart.py#checkout" in shop.ask("status")
    shop.answer("remember", texts=[f"Rule {n} {'always ' * 40}" for n in range(40)], pinned=True)
    for budget in 600, 2500:
        text = shop.ask("brief", task="change the rounding", max_chars=budget)
        assert len(text) <= budget and "more notes; `recall` finds them" in text
    assert fitting in text


def test_the_journal_is_bounded(shop, home):
    for _ in range(2):
        for _ in range(call_log.MOST_KEPT // 2 + 5):
            shop.answer("read", targets=["RATE"])
        shop.answer("status")
    assert sql(home, "SELECT count(*) FROM journal") == [(call_log.MOST_KEPT,)]


def test_a_task_goes_on_in_another_conversation_and_leaves_an_episode(shop):
    task = shop.answer("brief", task="Fix the rounding").task_id
    clue = save(shop, "Suspect the tax", kind="working")
    unrated = shop.answer("recall", query="tax").retrieval
    shop.close()
    again = shop.answer("brief", task_id=task)
    assert (again.task_id, again.continues) == (task, "Fix the rounding; it is not finished")
    assert [note.id for note in again.notes] == [clue]
    done = shop.answer(
        "finish", outcome="success", summary="Rounded once", verification="pytest",
        evidence=["41 passed"], steps=["read", "edit"],
    )  # fmt: skip
    assert done.task_id == task and unrated in done.unrated
    episode = opened(shop, done.episode)
    assert (episode.text, episode.steps) == ("Fix the rounding: Rounded once", ["read", "edit"])
    assert episode.record.evidence[0].endswith("success, verified: pytest")
    assert episode.record.related == {clue: "same task"}
    assert "already finished" in shop.refusal("finish", outcome="failure", task_id=task)
    assert done.episode in shop.ask("brief", task="rounding is off again")


def test_finish_needs_no_brief_and_checks_its_limits(project):
    assert "(partial, not verified)" in project.ask("finish", outcome="partial", summary="Half")
    assert "at most 32" in project.refusal("finish", outcome="success", goal="a", steps=["s"] * 33)
    assert "give a `summary`" in project.refusal("finish", outcome="success")


def test_a_terminals_commands_share_a_task(shop):
    shop.run("brief", "Fix the rounding")
    assert shop.run("finish", "success").returncode == 0
    assert "Fix the rounding" in shop.run("recall").stdout


def test_a_procedure_records_use_apart_from_effect(project):
    key = project.answer(
        "finish", outcome="success", caveats=["not on Friday"], **RELEASE
    ).procedure
    assert "  2. push a tag\n   caveat: not on Friday" in project.ask("brief", task="cut a release")
    rate(project, key, "used")
    before = opened(project, key).record.salience
    project.answer("recall", query="release")
    rate(project, key, "used", effect="harmed")
    note = opened(project, key)
    assert (note.record.uses, note.effects) == (2, {"harmed": 1})
    assert note.record.salience < before


def test_unused_notes_decay_and_pinned_ones_do_not():
    plain, pinned, episode = (
        Note(id="", text="", created=0, **more)
        for more in ({}, {"pinned": True}, {"kind": "episode"})
    )
    assert salience(episode, 90 * DAY) < salience(plain, 90 * DAY) < salience(plain, 0) == 1
    assert salience(pinned, 9000 * DAY) == salience(pinned, 0)


def test_consolidation_expires_merges_relates_and_deletes_nothing(project, home):
    working, kept = (save(project, f"Try {p}", kind="working", pinned=p) for p in (False, True))
    first, second, failure = (
        project.answer("finish", outcome=outcome, verification=f"run {n}", **RELEASE)
        for n, outcome in enumerate(["success", "success", "failure"])
    )
    alike = [save(project, f"The mailer waits {n} seconds between its tries") for n in (1, 2)]
    task = project.answer("brief", task="Something else").task_id
    done = consolidate(store_in(str(home)), time.time() + 2 * DAY)
    assert (done.expired, done.merged, done.closed_tasks) == (1, 3, 1)
    assert [opened(project, key).state for key in (working, kept)] == ["expired", "live"]
    assert opened(project, first.episode).why == f"into {second.episode}"
    assert "verified: run 0" in opened(project, second.episode).record.evidence[0]
    assert opened(project, failure.episode).state == "live"
    assert opened(project, failure.procedure).outcomes == {"success": 2, "failure": 1}
    assert opened(project, alike[0]).record.related == {alike[1]: "similar"}
    assert project.answer("finish", outcome="success", summary="New").task_id != task
    consolidate(store_in(str(home)), time.time() + 999 * DAY)
    assert found(project, kind="episode") == []
    assert len(found(project, state="all", limit=99)) == 11


def test_an_idle_daemon_consolidates_and_backs_up(project, home, monkeypatch):
    monkeypatch.setenv("LODEMAP_IDLE_SECONDS", "1")
    save(project.use_daemon(), "Use cents")
    wait_until(lambda: not daemons(home))
    assert len(list(home.glob("data/backups/memory-daily-*.sqlite"))) == 1
    assert sql(home, "SELECT count(*) FROM marks WHERE name = 'consolidated'") == [(1,)]


def test_a_procedure_is_checked_against_the_code_that_it_names(shop):
    steps = ["change shop/tax.py", "run the tests"]
    shop.answer("finish", outcome="success", goal="Raise the rate", procedure=steps)
    (shop.root / "shop/tax.py").unlink()
    assert "procedure (stale: shop/tax.py is gone" in shop.ask("brief", task="raise the rate")


def test_episodes_do_not_crowd_a_brief_and_recent_work_is_still_there(shop):
    for n in range(7):
        shop.answer("finish", outcome="failure", goal="Fix the rounding", summary=f"Try {n}")
    save(shop, "Fix the rounding in the tax too, or an invoice is a cent out", kind="gotcha")
    shop.answer("read", targets=["checkout", "RATE"])
    answer = shop.write({"shop/cart.py": ""}).answer("brief", task="Fix the rounding")
    assert [note.kind for note in answer.notes] == ["gotcha", "episode", "episode"]
    assert answer.recent == ["shop/tax.py#RATE"]
