import os
import shutil
import sqlite3
import time
from pathlib import Path
from unittest import mock

import pytest

from lodemap_server.handlers.edit import uncommitted
from lodemap_server.storage import snapshot_store
from lodemap_server.storage.snapshot_paths import stem_of
from tests.support.processes import wait_until


def text(project, path="a.py"):
    return (project.root / path).read_text()


def assign(project, *names, value):
    edits = [{"target": name, "body": f"{name} = {value}"} for name in names]
    return project.answer("edit", edits=edits).snapshot


def listed(project, *kinds):
    found = project.answer("maintain", action="snapshots").snapshots
    return [each.id for each in found if each.kind in kinds]


@pytest.fixture
def repository(project, monkeypatch):
    monkeypatch.setattr(uncommitted, "FIRST_LOOK", 3600)
    return project.write({"a.py": "a = 0\n", "b.py": "b = 0\n", ".gitignore": "out/\n"}).commit()


def test_undo_walks_back_and_can_itself_be_undone(repository):
    project = repository
    assign(project, "a", value=1), assign(project, "a", "b", value=2)
    assert project.ask("maintain", action="undo") == (
        f"undid snapshot 2 (replace a and 1 more): wrote 2 files in {project.root}\n"
        " a.py, b.py\nwhat was there is in snapshot 3"
    )
    assert (text(project), text(project, "b.py")) == ("a = 1\n", "b = 0\n")
    project.ask("maintain", action="undo")
    assert text(project) == "a = 0\n"
    assert "no edit to undo" in project.refusal("maintain", action="undo")
    project.ask("maintain", action="undo", id=4)
    assert text(project) == "a = 1\n"
    project.ask("maintain", action="undo")
    assert text(project) == "a = 0\n"


@pytest.mark.parametrize("stashed", [["a.py", "b.py"], ["b.py"]])
def test_an_undo_is_not_used_up_while_its_edit_is_out_of_sight(repository, stashed):
    project = repository.write({"c.py": "c = 0\n"})
    assign(project, "c", value=1), project.commit(), assign(project, "a", "b", value=2)
    project.git("stash", "push", "-q", *stashed)
    said = project.ask("maintain", action="undo")
    assert (
        "snapshot 2 is still the next to undo; for the edit before it (replace c), give id 1"
        in said
    )
    project.git("stash", "pop", "-q")
    project.ask("maintain", action="undo")
    assert [text(project, f"{name}.py") for name in "abc"] == ["a = 0\n", "b = 0\n", "c = 1\n"]


def test_an_edit_that_was_reverted_by_hand_is_passed_by_its_id(repository):
    project = repository
    assign(project, "a", value=1), assign(project, "b", value=2), project.git("checkout", "b.py")
    for _ in range(2):
        answer = project.answer("maintain", action="undo")
        assert (answer.written, answer.snapshot, answer.earlier.id) == ([], 0, 1)
    project.ask("maintain", action="undo", id=1)
    assert text(project) == "a = 0\n"


def test_undo_refuses_to_overwrite_later_changes_and_restore_keeps_them(repository):
    project = repository
    number = assign(project, "a", "b", value=1)
    project.write({"b.py": "b = 1\nlater = 1\n"})
    assert "b.py changed since" in project.refusal("maintain", action="undo", force=True)
    assert text(project) == "a = 1\n"
    project.ask("maintain", action="restore", id=number)
    assert (text(project), text(project, "b.py")) == ("a = 0\n", "b = 0\n")
    project.ask("maintain", action="undo")
    assert text(project, "b.py") == "b = 1\nlater = 1\n"


def test_a_snapshot_holds_what_git_could_not_bring_back(repository):
    project = repository
    assert "all is committed" in project.ask("maintain", action="snapshot")
    files = {"a.py": b"a = 1\r\n", "new dir/数据.bin": b"\0\1", "staged.sh": b"true\n"}
    project.write(files | {"out/x": "x", ".env": "KEY=1"}).git("add", "staged.sh")
    (project.root / "staged.sh").chmod(0o755)
    (project.root / "b.py").unlink()
    answer = project.ask("maintain", action="snapshot")
    assert answer == "snapshot 1: 4 uncommitted files\nleft out, secret: .env"
    assert "snapshot 1: 4 uncommitted files, unchanged" in project.ask(
        "maintain", action="snapshot"
    )
    project.git("reset", "-q", "--hard"), project.git("clean", "-qfd")
    project.ask("maintain", action="restore", paths=["new dir"])
    assert text(project) == "a = 0\n" and (project.root / "new dir").is_dir()
    project.ask("maintain", action="restore")
    assert {path: (project.root / path).read_bytes() for path in files} == files
    assert not (project.root / "b.py").exists() and os.access(project.root / "staged.sh", os.X_OK)
    assert "nothing changed" in project.ask("maintain", action="restore")


def test_a_root_below_the_repository_and_one_outside_any(repository, new_project):
    inner = new_project("project/inner").write({"c.py": "c = 1\n"})
    plain = new_project("plain").write({"c.py": "c = 1\n"})
    repository.write({"a.py": "a = 1\n"})
    ignored = new_project("project/out").write({"c.py": "c = 1\n"})
    for project in inner, plain, ignored:
        assert project.answer("maintain", action="snapshot").kept == 1
        project.write({"c.py": ""}).ask("maintain", action="restore")
        assert text(project, "c.py") == "c = 1\n"


def test_a_snapshot_runs_no_filter_of_the_repository(repository):
    ran = repository.root.with_name("ran")
    repository.git("config", "filter.x.clean", f"touch '{ran}'; cat")
    repository.write({".gitattributes": "*.py filter=x\n", "a.py": "a = 1\n"})
    assert repository.answer("maintain", action="snapshot").kept == 2
    assert not ran.exists()


def test_the_newest_ten_are_kept_apart_from_those_of_edits(repository, monkeypatch):
    monkeypatch.setattr(snapshot_store, "MOST_OF_WRITES", 11)
    edits, taken = [], []
    for value in range(1, 14):
        edits.append(assign(repository, "a", value=value))
        taken.append(repository.answer("maintain", action="snapshot").snapshot)
    assert listed(repository, "manual") == taken[::-1][:10]
    assert listed(repository, "edit") == edits[::-1][:11]


def test_sizes_are_capped(repository, monkeypatch):
    monkeypatch.setattr(uncommitted, "LARGEST_SNAPSHOT", 25_000)
    monkeypatch.setattr(snapshot_store, "MOST_BYTES", 50_000)
    for _ in range(4):
        repository.write({f"{size}.bin": os.urandom(size) for size in (20_000, 21_000)})
        assert repository.answer("maintain", action="snapshot").left_out == {
            "21000.bin": "too large"
        }
    assert listed(repository, "manual") == [4, 3]


def test_a_dirty_tree_gets_a_snapshot_at_most_hourly(repository, monkeypatch):
    monkeypatch.setattr(uncommitted, "FIRST_LOOK", 0)
    monkeypatch.setattr(uncommitted, "LOOK", 0.01)
    looks = mock.Mock(wraps=uncommitted._is_due)
    monkeypatch.setattr(uncommitted, "_is_due", looks)

    def after_some_looks():
        repository.ask("status")
        count = looks.call_count
        wait_until(lambda: looks.call_count > count + 2)
        return listed(repository, "hourly")

    assert after_some_looks() == []
    repository.write({"a.py": "a = 1\n"})
    assert after_some_looks() == [1]
    repository.write({"a.py": "a = 2\n"})
    assert after_some_looks() == [1]
    with snapshot_store.opened(str(repository.root)) as snapshots, snapshots._db as db:
        db.execute("UPDATE snapshots SET at = ?", (time.time() - 3601,))
    assert after_some_looks() == [2, 1]


@pytest.mark.parametrize(
    ("arguments", "said"),
    [
        ({"action": "restore"}, "no snapshot of the tree"),
        ({"action": "restore", "id": 9}, "there is no snapshot 9"),
        ({"action": "restore", "id": 1, "paths": ["b.py"]}, "has no 'b.py'; it has a.py"),
        ({"action": "restore", "id": 1, "paths": ["../a.py"]}, "not a path inside"),
        ({"action": "undo", "paths": ["a.py"]}, "takes back a whole edit"),
        ({"action": "snapshot", "id": 1}, "`id` goes with"),
    ],
)
def test_refusals(bench, arguments, said):
    Path(f"{stem_of(str(bench.root))}.sqlite").unlink(missing_ok=True)
    assign(bench.write({"a.py": "a = 0\n"}).project, "a", value=1)
    assert said in bench.project.refusal("maintain", **arguments)


def test_restoring_follows_no_link(project, tmp_path):
    number = assign(project.write({"sub/a.py": "a = 0\n"}), "a", value=1)
    shutil.move(project.root / "sub", tmp_path / "outside")
    (project.root / "sub").symlink_to(tmp_path / "outside")
    assert "through a link" in project.refusal("maintain", action="restore", id=number)
    assert text(project, "sub/a.py") == "a = 1\n"


def test_the_first_format_opens_and_a_newer_one_is_left_alone(project):
    root = str(project.write({"a.py": b"a = 2\r\n"}).root)
    snapshot_store.make_folder(root)
    path = shutil.copy(Path(__file__).with_name("snapshots-1.sqlite"), f"{stem_of(root)}.sqlite")
    assert listed(project, "manual", "edit") == [2, 1]
    project.ask("maintain", action="undo")
    assert (project.root / "a.py").read_bytes() == b"a = 1\r\n"
    db = sqlite3.connect(path)
    db.execute(f"PRAGMA user_version = {snapshot_store.FORMAT + 1}")
    db.close()
    saved = Path(path).read_bytes()
    assert "newer lodemap" in project.refusal("edit", edits=[{"target": "a", "body": "a = 3"}])
    assert (Path(path).read_bytes(), text(project)) == (saved, "a = 1\n")


def test_usage_tells_edits_from_other_changes_and_counts_checks(repository):
    project = repository
    project.ask("references", target="a")
    project.ask("edit", edits=[{"target": "a", "body": "a = 1"}], preview=True)
    assign(project, "a", "b", value=1), assign(project, "a", value=2)
    project.ask("maintain", action="undo")
    for value in 1, 2:
        project.write({"c.py": f"c = {value}\n"}).ask("outline")
    usage = project.ask("status", view="usage")
    assert "3 symbols edited through lodemap, 1 file changed outside it" in usage
    assert "2 checks made before editing: 1 of 2 edits followed one" in usage
    project.ask("maintain", action="reset_usage")
    recent = project.answer("status", view="usage").usage.since_checkpoint
    assert (recent.edits, recent.files_changed_outside) == (0, 0)
