"""Remarks, and what retrievals gave, beside a format that the first release still reads."""

import contextlib
import json
import sqlite3

import pytest

from lodemap_memory import learning, retrievals
from lodemap_memory.retrievals import Given, Retrieval
from lodemap_memory.storage import notes
from tests.support.notes import command, found, rate, save, sql, store_of


@pytest.fixture(autouse=True)
def without_a_daemon(home, monkeypatch):
    monkeypatch.setenv("LODEMAP_DAEMON", "off")


def connected(home):
    return contextlib.closing(sqlite3.connect(store_of(home)))


def history(home, key):
    with connected(home) as db:
        (note,) = [each for each in notes.every(db) if each.id == key]
        return [rating.wording for _, rating in learning.history(db, note)]


def test_a_remark_is_kept_outside_the_rating_that_the_first_release_reads(project, home):
    key = save(project, "Totals are in cents")
    found(project, "cents")
    item = json.dumps({"id": key, "verdict": "used", "remark": " saved an hour "})
    assert command(project, "feedback", "--items", item, "--remark", "thin").returncode == 0
    assert history(home, key) == ['used: "saved an hour"']
    bodies = [json.loads(body) for (body,) in sql(home, "SELECT body FROM feedback")]
    assert bodies == [{"id": key, "verdict": "used"}, {"remark": "thin"}]
    assert 'used: "saved an hour"' in command(project, "notes", "show", key).stdout
    assert sql(home, "PRAGMA user_version") == [(1,)]


def test_a_remark_that_cannot_be_kept_is_refused(project, home):
    key = save(project, "Totals are in cents")
    found(project, "cents")
    rate(project, key, "used")
    for verdict, remark, problem in (
        ("used", "once more", "already has that verdict"),
        ("confirm", "x" * 2001, "over 2000 characters"),
        ("restore", "a slip", "takes no `remark`"),
    ):
        assert problem in rate(project, key, verdict, remark=remark).rejected[0].why
    assert history(home, key) == ["used"]


def test_erasing_reaches_what_was_given_and_remarked_in_every_copy(project, home):
    key = save(project, "The vault opens with xyzzy")
    found(project, "vault")
    rate(project, key, "used", remark="plugh works too")
    project.answer("notes.change", id=key, text="The vault has a password")
    assert command(project, "notes", "backup").returncode == 0

    def holders():
        copies = sorted((home / "data").rglob("memory*.sqlite"))
        return [word for p in copies for word in (b"xyzzy", b"plugh") if word in p.read_bytes()]

    assert len(holders()) == 4
    assert command(project, "notes", "erase", key).returncode == 0
    assert holders() == []


def test_what_was_given_is_bounded_and_never_outlives_its_note(project, home, monkeypatch):
    key = save(project, "Totals are in cents")
    monkeypatch.setattr(retrievals, "_MOST_GIVEN_KEPT", 2)
    given = [Given(each, "fact", "live", "words") for each in (key, "nerased")]
    with connected(home) as db:
        for name in "abc":
            retrievals.record(db, "p", Retrieval(name, 0, "hook", "", [key], given=given))
        assert [retrievals.given_by(db, name) for name in "abc"] == [[], given[:1], given[:1]]
        assert retrievals.find(db, "p", "c").given == []
