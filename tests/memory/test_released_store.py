"""A store that the release, commit 8553bf0, wrote. Only the project's path was changed in it.

`release-notes.jsonl` is what that release's `recall` said of each note. Neither is ever remade.
"""

import json
import shutil
import time
from pathlib import Path

import pytest

from tests.support.notes import command, found, opened, rate, save, sql, store_of

SAMPLES = Path(__file__).parent / "samples"
SAID = [json.loads(line) for line in (SAMPLES / "release-notes.jsonl").read_text().splitlines()]
LAST_WRITTEN = 1_767_780_123
GOTCHA, DECISION, RULE, TEAMS, ON_SALE = "ncmun4n", "nppp47a", "ndxunwb", "s86c51bf", "nwvb2p6"
STOCK = """\
def hold(item, count):
    item.reserved += count
    return item.reserved < item.stocked


def restock(item):
    return item.order(20)
"""
TEAM_NOTE = "---\nkind: rule\nanchors: shop/tax.py\n---\nThe team reviews tax changes\n"


@pytest.fixture
def released(shop, home, monkeypatch):
    """The project as it was then, a moment later."""
    files = {"app.ini": "[db]\npool = 5\n", ".lodemap/notes/tax.md": TEAM_NOTE}
    shop.write(files | {"shop/stock.py": STOCK}).commit()
    store_of(home).parent.mkdir(parents=True)
    shutil.copy(SAMPLES / "release.sqlite", store_of(home))
    root = str(shop.root)
    sql(home, "UPDATE places SET path = ?1, body = json_object('path', ?1)", root)
    sql(home, "UPDATE journal SET body = json_set(body, '$.root', ?)", root)
    clock, since = time.time, time.time() - LAST_WRITTEN
    monkeypatch.setattr(time, "time", lambda: clock() - since)
    monkeypatch.setenv("LODEMAP_DAEMON", "off")
    return shop


def as_far_as(old, new):
    """`new` without the fields that have been added since."""
    if isinstance(old, dict) and isinstance(new, dict):
        return {key: as_far_as(old[key], new[key]) for key in old if key in new}
    if isinstance(old, list) and isinstance(new, list) and len(old) == len(new):
        return list(map(as_far_as, old, new))
    return new


def test_every_note_reads_as_it_did(released):
    listed = released.answer("recall", state="all", limit=99)
    assert {note.id for note in listed.notes} == {note["id"] for note in SAID} | {ON_SALE}
    assert not listed.warnings
    for old in SAID:
        assert as_far_as(old, released.data("recall", ids=[old["id"]])["notes"][0]) == old
    assert ON_SALE not in found(released, "sale")
    released.git("checkout", "-qb", "sale")
    assert found(released, "sale") == [ON_SALE]


def test_an_export_has_all_that_was_stored(released, home):
    rows = sql(
        home,
        "SELECT json_remove(body, '$.project') FROM notes WHERE id != ? ORDER BY number",
        TEAMS,
    )
    own = [json.loads(body) for (body,) in rows]
    exported = json.loads(command(released, "notes", "export").stdout)["notes"]
    assert as_far_as(own, exported) == own


def test_its_feedback_pages_task_and_journal_go_on(released):
    notes = {
        note.id: note for note in released.answer("recall", query="totals", explain=True).notes
    }
    assert "feedback +" in notes[GOTCHA].explanation and not notes[GOTCHA].weak
    assert RULE not in notes or notes[RULE].weak
    assert found(released, cursor="rby5uyj/2", limit=2) == ["nnprac6", "ntj4a7v"]
    again = {"retrieval": "rkxs6rr", "items": [{"id": GOTCHA, "verdict": "used"}]}
    assert "already has" in released.answer("feedback", **again).rejected[0].why
    brief = released.ask("brief", task_id="tmzuksg")
    for part in "The form still lacks validation", "Ask accounting", "RATE":
        assert part in brief
    episode = released.answer("finish", outcome="partial", task_id="tmzuksg").episode
    assert opened(released, episode).text.startswith("Write the coupon form")


def test_its_notes_can_be_repeated_restored_and_consolidated(released):
    assert save(released, "prices and totals are in cents as shop/cart.py shows") == DECISION
    rate(released, "npeh54h", "restore")
    assert opened(released, "npeh54h").state == "live"
    assert command(released, "notes", "compact").stdout.startswith("0 expired, 0 merged")


def test_anchors_of_each_form_still_notice_a_change(released):
    def states():
        return [opened(released, key).state for key in (GOTCHA, "nmdxkff", RULE, "nrg7t95")]

    cart = (released.root / "shop/cart.py").read_text()
    released.write({"shop/cart.py": cart.replace("=0", " = 0"), "app.ini": "\n[db]\npool=5\n"})
    assert states() == ["live"] * 4
    released.write({"shop/cart.py": cart.replace("=0", "=1"), "app.ini": "[db]\npool = 6\n"})
    released.write({"shop/tax.py": "RATE = 0.3\n"})
    assert states() == ["stale", "stale", "stale", "live"]
    shutil.rmtree(released.root / "shop")
    assert states()[-1] == "stale"


def test_the_dashboard_shows_it(released):
    assert released.answer("inspect.notes", show="all").total >= len(SAID)
    assert {GOTCHA, DECISION} <= {dot.id for dot in released.answer("inspect.web").dots}
    tasks = released.answer("inspect.tasks").tasks
    assert [(task.goal, task.state, task.saved) for task in tasks] == [
        ("Write the coupon form", "open", 1),
        ("Try a cache", "failure", 0),
        ("Round the totals", "success", 0),
        ("Round the totals", "success", 16),
    ]
    retrievals = {each["id"]: each for each in released.data("inspect.retrievals")["retrievals"]}
    rated = {
        "query": "totals",
        "task": "tz2ngfb",
        "notes": [GOTCHA, DECISION, RULE, TEAMS],
        "verdicts": [
            {"id": GOTCHA, "verdict": "used"},
            {"id": DECISION, "verdict": "used"},
            {"id": RULE, "verdict": "irrelevant"},
            {"id": RULE, "verdict": "confirm"},
        ],
        "overall": [{"missing": "Which currency", "quality": "partial", "complete": True}],
    }
    assert (len(retrievals), as_far_as(rated, retrievals["rkxs6rr"])) == (8, rated)
    assert "shop/tax.py#RATE" in released.ask("status")
