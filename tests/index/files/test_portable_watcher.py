"""The barrier spares the sweep, and whatever casts doubt on the events brings it back."""

import contextlib
import math
import os
import random
import shutil
import subprocess
import sys
import threading
from pathlib import Path

import pytest

from lodemap_index.files.listing import Listing
from lodemap_index.files.scanner import Scanner
from lodemap_index.files.settings import Settings
from lodemap_index.files.watching import cookies, portable, stream
from lodemap_index.files.watching.cookies import NoBarrier, choose_place
from lodemap_index.files.watching.portable import PortableWatcher
from tests.index.files.test_freshness import random_step
from tests.support.processes import daemons, wait_until


class Watched:
    """A watcher with the listing that tells it the folders, and no indexer to take its changes."""

    def __init__(self, project, home):
        self.root, self.write = project.root, project.write
        self.prompted = threading.Event()
        self.watcher = PortableWatcher(str(self.root), str(home), self.prompted.set)
        self.listing = Listing(str(self.root), Settings(), self.watcher)

    def changes(self):
        changed = self.watcher.changes()
        self.listing.sweep() if changed is None else self.listing.update(changed)
        return changed

    def settle(self):
        wait_until(lambda: self.changes() == set())
        return self

    @property
    def cookies(self):
        return Path(self.watcher.mode.removeprefix("watchfiles, with a barrier in "))


@pytest.fixture
def unhurried(monkeypatch):
    """A busy machine must not bring sweeps of its own."""
    monkeypatch.setattr(stream, "_STALL", math.inf)
    monkeypatch.setattr(stream, "_SUSPENSION", math.inf)
    monkeypatch.setattr(stream, "BARRIER_SECONDS", 30)
    monkeypatch.setattr(portable, "AUDIT_SECONDS", 1000)


@pytest.fixture
def watched(project, home, unhurried):
    project.write({"a.py": "", "pkg/b.py": "", "out/c.py": "", ".gitignore": "out/"})
    (project.root / ".git").mkdir()
    watched = Watched(project, home)
    with contextlib.closing(watched.watcher):
        yield watched.settle()


def test_each_write_is_reported_by_the_very_next_call(watched):
    for turn in range(100):
        path = "a.py" if turn % 2 else "pkg/b.py"
        watched.write({path: f"x = {turn}"})
        assert path in watched.changes()


def test_the_barrier_is_no_change_and_leaves_nothing(watched):
    before = {path: path.stat().st_mtime_ns for path in watched.root.glob("[!.]*")}
    assert [watched.changes() for _ in range(20)] == [set()] * 20
    assert list(watched.cookies.iterdir()) == []
    assert {path.name for path in watched.root.glob(".*")} == {".git", ".gitignore"}
    assert {path: path.stat().st_mtime_ns for path in watched.root.glob("[!.]*")} == before


def test_a_write_in_an_ignored_folder_costs_nothing(watched):
    watched.write({"out/c.py": "x = 1"})
    assert watched.changes() == set()


def test_two_watchers_of_one_root_pass_over_each_others_cookies(watched, project, home):
    other = Watched(project, home)
    with contextlib.closing(other.watcher):
        other.settle()
        assert {len(each.changes()) for each in [watched, other] * 20} == {0}


def test_a_new_folder_is_followed_at_once_and_then_without_sweeps(watched):
    for name in "c", "d":
        watched.write({f"new/deep/{name}.py": ""})
        watched.changes()
        assert f"new/deep/{name}.py" in watched.listing.files
    watched.settle().write({"new/deep/c.py": "x = 1"})
    assert watched.changes() == {"new/deep/c.py"}


def test_a_folder_that_is_replaced_is_still_followed(watched):
    shutil.rmtree(watched.root / "pkg")
    watched.write({"pkg/b.py": ""})
    watched.settle().write({"pkg/b.py": "x = 1"})
    assert watched.changes() == {"pkg/b.py"}


def test_after_any_edits_the_events_give_the_files_of_a_sweep(project, home, unhurried):
    rng, root = random.Random(1), str(project.write({".git/HEAD": ""}).root)
    watcher, polling = (PortableWatcher(root, str(home), list, why) for why in ("", "to compare"))
    followed, swept = (
        Scanner(root, str(home), each, lambda *_: None) for each in (watcher, polling)
    )
    without_sweep = 0
    with contextlib.closing(watcher), contextlib.closing(polling):
        for _ in range(200):
            for _ in range(rng.randint(1, 3)):
                random_step(rng, project)
            followed.scan(changed := watcher.changes())
            swept.scan(None)
            assert followed.entries == swept.entries
            without_sweep += changed is not None
    assert without_sweep > 40


def test_a_burst_brings_one_sweep(watched):
    watched.write({f"pkg/{n}.py": "" for n in range(portable.BURST + 1)})
    assert watched.changes() is None
    assert watched.changes() is not None


def test_a_sweep_follows_any_event_unasked(watched, monkeypatch):
    monkeypatch.setattr(portable, "AUDIT_SECONDS", 0)
    watched.prompted.clear()
    watched.write({"a.py": "x = 1"})
    assert watched.prompted.wait(30)
    wait_until(lambda: watched.changes() is None)


def test_a_write_whose_event_waits_for_the_close_is_seen(watched, tmp_path):
    watched.write({"pkg/b.py": "x = 1"})
    os.link(watched.root / "pkg/b.py", tmp_path / "outside")
    watched.settle()
    (tmp_path / "outside").write_text("x = 22")  # This makes no event in the root either.
    assert watched.changes() == {"pkg/b.py"}


def test_a_write_by_another_spelling_is_not_lost(watched):
    if not (watched.root / "PKG").exists():
        pytest.skip("this file system tells cases apart")
    watched.write({"PKG/B.PY": "x = 1"})
    assert watched.changes() in (None, {"pkg/b.py"})


@pytest.mark.skipif(sys.platform != "linux", reason="other systems refuse such a name")
def test_a_name_that_stops_watchfiles_loses_nothing(watched):
    watched.write({os.fsdecode(b"\xff.py"): "", "late.py": ""})
    assert watched.changes() is None
    watched.settle().write({"a.py": "x = 1"})
    assert watched.changes() == {"a.py"}


def test_the_folder_of_cookies_can_be_deleted(watched):
    shutil.rmtree(watched.cookies)
    assert watched.changes() is None
    watched.settle().write({"a.py": "x = 1"})
    assert watched.changes() == {"a.py"}


def test_after_a_late_barrier_it_polls_says_so_and_tries_again(watched, monkeypatch):
    monkeypatch.setattr(portable, "RETRY_SECONDS", 0.05)
    with monkeypatch.context() as patch:
        patch.setattr(stream, "BARRIER_SECONDS", 0.01)
        patch.setattr(stream.Stream, "_receive", lambda self, batch: None)
        assert watched.changes() is None
    assert watched.watcher.mode == (
        "polling at each request (a barrier's event did not come in 0.01 s)"
    )
    assert watched.settle().watcher.mode.startswith("watchfiles, with a barrier")


def test_where_no_cookie_can_be_written_it_polls_and_says_so(watched):
    folder = watched.cookies
    with pytest.MonkeyPatch.context() as patch:
        # Permissions do not bind root.
        patch.setattr(os, "open", refusing(OSError(30, "Read-only file system")))
        assert watched.watcher.changes() is None
    assert f"({folder} cannot hold a barrier: Read-only file system)" in watched.watcher.mode


def refusing(error):
    def refuse(*arguments):
        raise error

    return refuse


def test_on_a_network_drive_it_polls_and_says_so(project, monkeypatch):
    monkeypatch.setenv("LODEMAP_WATCHER", "portable")
    monkeypatch.setattr(cookies, "is_local", lambda root: False)
    assert project.write({"a.py": "def a(): ..."}).names() == {"a"}
    assert project.write({"a.py": "def b(): ..."}).names() == {"b"}
    assert project.answer("status").watcher == "polling at each request (not a local file system)"


def test_polling_can_be_asked_for_and_sees_a_write_through_a_hard_link(project, monkeypatch):
    monkeypatch.setenv("LODEMAP_WATCHER", "poll")
    os.link(project.write({"a.py": "def a(): ..."}).root / "a.py", link := project.root / "../link")
    assert project.names() == {"a"}
    link.write_text("def longer(): ...")
    assert project.names() == {"longer"}
    assert project.answer("status").watcher == "polling at each request (LODEMAP_WATCHER is poll)"


def test_a_warm_request_lists_no_folder(project, monkeypatch, unhurried):
    monkeypatch.setenv("LODEMAP_WATCHER", "portable")
    project.write({"pkg/a.py": "def a(): ..."}).git("init", "-q")
    sweeps, sweep = [], Listing.sweep
    monkeypatch.setattr(Listing, "sweep", lambda self: sweeps.append(1) or sweep(self))

    def answers_without_a_sweep():
        sweeps.clear()
        project.write({"pkg/a.py": "def a(): ..."}).names()
        return project.write({"pkg/a.py": "def b(): ..."}).names() == {"b"} and not sweeps

    wait_until(answers_without_a_sweep)
    assert project.answer("status").watcher.startswith("watchfiles, with a barrier in ")


@pytest.mark.skipif(sys.platform != "linux", reason="it fills inotify's queue")
def test_an_overflow_while_the_daemon_is_held_up_loses_nothing(project, home, monkeypatch):
    monkeypatch.setenv("LODEMAP_WATCHER", "portable")
    limit = int(Path("/proc/sys/fs/inotify/max_queued_events").read_text())
    if limit > 100_000:
        pytest.skip("this kernel's queue is too long to fill")
    project.write({"a.txt": "", "b.txt": ""}).use_daemon().answer("index")
    assert project.names() == set()
    [daemon] = daemons(home)
    daemon.suspend()
    try:
        for turn in range(limit + 10):
            os.utime(project.root / ("a.txt" if turn % 2 else "b.txt"))
        project.write({"late.py": "def late(): ..."})
    finally:
        daemon.resume()
    assert project.names() == {"late"}


def test_a_process_can_end_with_its_watcher_open(project, home):
    script = (
        "import sys; from lodemap_index.files.watching.portable import PortableWatcher;"
        "watcher = PortableWatcher(*sys.argv[1:], list); watcher.changes(); watcher.changes()"
    )
    done = subprocess.run([sys.executable, "-c", script, project.root, home], capture_output=True)
    assert done.returncode == 0, done.stderr


@pytest.mark.parametrize("root", [".", "packages/app", "worktrees/fix"])
def test_on_windows_the_cookie_is_inside_the_one_watched_tree(project, home, root):
    project.write({".git/HEAD": "", "packages/app/a.py": "", "worktrees/fix/.git": "gitdir: x"})
    place = choose_place(str(project.root / root), str(home), "win32")
    assert place == (str(project.root / ".git/lodemap"), (str(project.root),))


@pytest.mark.parametrize("files", [{}, {".git": "gitdir: ../main/.git/worktrees/fix"}])
def test_on_windows_there_is_no_barrier_without_a_git_folder(project, home, files):
    with pytest.raises(NoBarrier, match=r"no \.git folder"):
        choose_place(str(project.write(files).root), str(home), "win32")
    assert {path.name for path in project.root.iterdir()} == set(files)


@pytest.mark.skipif(os.name != "posix", reason="making a link needs a privilege")
def test_no_cookie_is_written_through_a_link(project, home, tmp_path):
    (tmp_path / "outside").mkdir()
    (project.root / ".git").symlink_to(tmp_path / "outside")
    with pytest.raises(NoBarrier, match="behind a link"):
        choose_place(str(project.root), str(home), "win32")
    assert list((tmp_path / "outside").iterdir()) == []


def test_on_macos_the_home_serves_only_on_the_roots_volume(project, home, monkeypatch):
    root = str(project.write({".git/HEAD": ""}).root)
    assert choose_place(root, str(home), "darwin").folder == str(home / "cookies")
    monkeypatch.setattr(cookies, "leads_elsewhere", lambda folder, _: folder.endswith("cookies"))
    assert choose_place(root, str(home), "darwin").folder == str(project.root / ".git/lodemap")
