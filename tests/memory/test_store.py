import json
import os
import random
import shutil
import sqlite3
import subprocess
import sys
import time
from pathlib import Path

import pytest

from lodemap_memory.errors import StoreProblem
from lodemap_memory.model import DAY
from lodemap_memory.storage import backups, schema, store
from lodemap_server.storage.notes.store import store_in
from tests.support.notes import command, found, opened, save, sql, store_of
from tests.support.processes import daemons, wait_until
from tests.support.systems import require_posix

SAMPLES = Path(__file__).parent / "samples"
WRITER = """
import itertools, os, sys
from lodemap_server.client.client import Client
from lodemap_server.client.connection import Fault
from lodemap_server.api.remember import REMEMBER, RememberRequest
client = Client(sys.argv[1])
for n in itertools.count():
    text = f"{sys.argv[2]} wrote {n}"
    try:
        (key,) = client.call(REMEMBER, RememberRequest(text=text)).ids
        os.write(1, f"{key} {text}\\n".encode())
    except Fault:
        pass
"""


def test_no_acknowledged_note_is_lost_among_four_writers_and_kills(shop, home, tmp_path):
    shop.git("worktree", "add", "-q", "../tree")
    log, chance, writers = tmp_path / "acknowledged", random.Random(5), []

    def start(number):
        root = tmp_path / ("project", "tree")[number % 2]
        with log.open("a") as file:
            words = [sys.executable, "-c", WRITER, str(root), f"writer{len(writers)}"]
            writers.append(subprocess.Popen(words, stdout=file))
        return writers[-1]

    def acknowledged():
        return [line.partition(" ")[::2] for line in log.read_text().split("\n")[:-1]]

    running = [start(number) for number in range(4)]
    try:
        for turn in range(8):
            wanted = len(acknowledged()) + chance.randrange(10, 40)
            wait_until(lambda: len(acknowledged()) > wanted and len(daemons(home)) > 1, 90)  # noqa: B023
            chance.choice(daemons(home)).kill()
            if turn % 2:
                running[turn // 2].kill()
                running[turn // 2] = start(turn // 2)
    finally:
        for writer in writers:
            writer.kill()
            writer.wait()
    notes = shop.answer("recall", limit=10**6).notes
    assert set(acknowledged()) <= {(note.id, note.text) for note in notes}
    assert len({note.text for note in notes}) == len(notes)
    assert sql(home, "SELECT count(*) FROM notes WHERE body LIKE '%repeats%'") == [(0,)]


@pytest.mark.parametrize("damage", ["garbage", "emptied", "cut", "removed"])
def test_a_damaged_store_is_an_error_until_it_is_restored(shop, home, damage):
    key, path = save(shop, "Use cents", anchors=["total"]), store_of(home)
    assert command(shop, "notes", "backup").returncode == 0
    left = {"garbage": b"x" * 9000, "emptied": b"", "cut": path.read_bytes()[:5000]}.get(damage)
    path.unlink() if left is None else path.write_bytes(left)
    for refusal in shop.refusal("remember", text="More"), shop.refusal("recall"):
        assert "`lodemap notes restore`" in refusal and str(path) in refusal
    assert "notes are not shown: the memory store" in shop.ask("read", targets=["total"])
    assert "memory is empty" not in (text := shop.ask("brief")) and "no notes: the memory" in text
    probes = shop.answer("batch", calls=[{"tool": "status", "view": "doctor"}]).results[0].answer
    assert [p["state"] for p in probes["probes"] if p["name"] == "memory"] == ["fail"]
    assert (path.read_bytes() if path.exists() else None) == left
    assert command(shop, "notes", "restore").returncode == 0
    assert found(shop) == [key]
    assert [each.read_bytes() for each in home.glob("data/backups/damaged-*")] == [left] * (
        left is not None
    )


def test_a_newer_store_is_refused_untouched(project, home):
    save(project, "Use cents")
    command(project, "notes", "backup")
    sql(home, "PRAGMA user_version = 99")
    before = store_of(home).read_bytes()
    assert "from a newer lodemap" in project.refusal("remember", text="More")
    assert "from a newer lodemap" in project.refusal("recall")
    for name in "restore", "compact":
        assert "from a newer lodemap" in command(project, "notes", name).stderr
    assert store_of(home).read_bytes() == before


def test_a_full_disk_saves_nothing_and_loses_nothing(project):
    require_posix("setrlimit")
    key = save(project, "Use cents")
    limited = "import os, resource, sys; resource.setrlimit(resource.RLIMIT_FSIZE, (4096, 4096)); os.execvp('lodemap', sys.argv[1:])"
    words = [sys.executable, "-c", limited, "lodemap", "remember", "More"]
    env = os.environ | {"LODEMAP_DAEMON": "off"}
    done = subprocess.run(words, cwd=project.root, env=env, capture_output=True, text=True)
    assert done.returncode == 1 and "nothing was saved; free some disk space" in done.stderr
    assert found(project) == [key]


def test_a_read_only_store_can_be_recalled_from_but_says_that_it_saves_nothing(
    project, monkeypatch
):
    key, connect = save(project, "Use cents"), sqlite3.connect
    # Permissions do not stop root, so SQLite is asked for what it falls back to without them.
    monkeypatch.setattr(
        sqlite3, "connect", lambda to, *a, **k: connect(str(to).replace("=rw", "=ro"), *a, **k)
    )
    assert "make its folder writable" in project.refusal("remember", text="More")
    answer = project.answer("recall", query="cents")
    assert ([note.id for note in answer.notes], answer.retrieval) == ([key], "")
    assert "feedback and further pages are not possible" in answer.warnings[0]


def test_a_home_that_cannot_be_made_is_an_error(project, tmp_path):
    (tmp_path / "file").write_text("")
    done = project.run("remember", "Use cents", LODEMAP_HOME=str(tmp_path / "file/home"))
    assert done.returncode == 1 and "nothing was saved" in done.stderr


def test_notes_outlast_the_cache_and_one_malformed_note(shop, home):
    key, broken = save(shop, "Use cents", anchors=["total"]), save(shop, "Other")
    shop.close()
    shutil.rmtree(home / "cache")
    sql(home, "UPDATE notes SET body = '{' WHERE id = ?", broken)
    answer = shop.answer("recall")
    assert [(note.id, note.state) for note in answer.notes] == [(key, "live")]
    assert f"cannot be read, such as {broken}" in answer.warnings[0]


@pytest.fixture
def sample(shop, home):
    """A store as format 1 wrote it, taken to be this project's."""
    store_of(home).parent.mkdir(parents=True)
    shutil.copy(SAMPLES / "memory-1.sqlite", store_of(home))
    sql(
        home,
        "UPDATE places SET path = ?, body = ?",
        str(shop.root),
        json.dumps({"path": str(shop.root)}),
    )
    return shop


def test_the_saved_sample_opens_whole(sample):
    notes = {n.kind: opened(sample, n.id) for n in sample.answer("recall", state="all").notes}
    assert {kind: note.state for kind, note in notes.items()} == {
        "gotcha": "live", "digest": "live", "preference": "live", "fact": "archived",
        "episode": "live", "procedure": "live",
    }  # fmt: skip
    assert (notes["gotcha"].record.uses, notes["gotcha"].tags) == (1, ["money"])
    assert notes["procedure"].steps == ["bump", "tag"]
    assert save(sample, "totals round last") == notes["gotcha"].id
    assert notes["preference"].id in sample.ask(
        "remember", text="Keep answers very short", scope="global"
    )


def test_the_samples_anchors_still_tell_reformatting_from_change(sample):
    cart = sample.root / "shop/cart.py"
    cart.write_text(cart.read_text().replace("rate=0", "rate = 0"))
    assert found(sample, kind="gotcha", state="live")
    cart.write_text(cart.read_text().replace("rate = 0", "rate = 1"))
    assert found(sample, kind="gotcha", state="stale")


def test_a_migration_happens_whole_or_not_at_all_and_keeps_a_copy(sample, home, monkeypatch):
    def add_table(db):
        db.execute("CREATE TABLE later (x)")

    monkeypatch.setattr(schema, "MIGRATIONS", [*schema.MIGRATIONS, add_table, add_table])
    assert "already exists" in sample.refusal("recall")
    assert sql(home, "PRAGMA user_version") == [(1,)]
    schema.MIGRATIONS.pop()
    assert len(found(sample)) == 5
    assert sql(home, "PRAGMA user_version") == [(2,)]
    assert (home / "data/backups/memory-format-1.sqlite").exists()


def test_daily_backups_rotate_and_damage_makes_none(project, home):
    kept = store_in(str(home))
    for day in range(10):
        save(project, f"Day {day}")
        backups.rotate(kept, time.time() + day * 1.1 * DAY)
    backups.rotate(kept, time.time() + 20 * DAY)
    assert len(before := backups.listed(kept)) == 7
    save(project, "Later")
    with store_of(home).open("r+b") as file:
        file.seek(
            4096 * (sql(home, "SELECT rootpage FROM sqlite_master WHERE name = 'bands'")[0][0] - 1)
        )
        file.write(b"\xff" * 100)
    with pytest.raises(StoreProblem, match="is damaged"):
        backups.rotate(kept, time.time() + 30 * DAY)
    assert backups.listed(kept) == before
    assert store.RESTORE in command(project, "notes", "backup").stderr


def test_an_anchor_on_lines_as_format_1_wrote_it(project):
    anchor = '{form: lines, path: a.ini, line: 1, exact: "0", imprint: 74295c08645f90d1, size: 6}'
    project.write({"a.ini": "[db]\npool = 5\n", "a.md": f"---\nanchors: [{anchor}]\n---\nA note"})
    command(project, "notes", "import", "a.md")
    (placed,) = opened(project, *found(project)).anchors
    assert (placed.state, placed.line) == ("live", 2)
