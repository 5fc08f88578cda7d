import os
import random
import shutil
import sys

import pytest

from lodemap_base.errors import Refusal
from tests.support.processes import wait_until

needs_inotify = pytest.mark.skipif(sys.platform != "linux", reason="inotify is Linux's")


@pytest.fixture(params=[pytest.param("inotify", marks=needs_inotify), "portable"])
def live(request, project, monkeypatch):
    monkeypatch.setenv("LODEMAP_WATCHER", request.param)
    if sys.platform == "win32":
        (project.root / ".git").mkdir()  # Without it there is no barrier to test.
    return project


def test_a_read_straight_after_a_write_uses_the_new_lines(live):
    for blank_lines in range(30):
        live.write({"a.py": b"\n" * blank_lines + b"def f():\n    return 1\n"})
        first = blank_lines + 1
        assert (
            live.ask("read", targets=["f"]) == f"a.py:{first}-{first + 1}\ndef f():\n    return 1"
        )


def test_an_edit_that_keeps_size_and_time_is_seen(live):
    for name in "aa", "bb", "cc":
        live.write({"a.py": f"def {name}(): ..."})
        os.utime(live.root / "a.py", (1, 1))
        assert live.names() == {name}


def test_a_change_to_the_callee_alone_reaches_its_callers(live):
    classes = "class A:\n    def run(self): ...\nclass B:\n    def run(self): ...\n"
    live.write(
        {
            "lib.py": classes + "def make(): return A()",
            "app.py": "from lib import make, late\nmake().run()\nlate()",
        }
    )
    assert (live.uses("A.run"), live.uses("B.run")) == (["app.py:2"], [])
    live.write({"lib.py": classes + "def make(): return B()\ndef late(): ..."})
    assert (live.uses("A.run"), live.uses("B.run")) == ([], ["app.py:2"])
    assert live.uses("late") == ["app.py:1", "app.py:3"]


def test_a_changed_manifest_moves_imports(live):
    config = '{"compilerOptions": {"paths": {"lib": ["./%s"]}}}'
    files = dict.fromkeys(["one.ts", "two.ts"], "export const x = 1")
    live.write(files | {"app.ts": 'import {x} from "lib"', "tsconfig.json": config % "one"})
    assert live.uses("one.ts#x") == ["app.ts:1"]
    assert live.write({"tsconfig.json": config % "two"}).uses("one.ts#x") == []


def test_a_moved_folder_is_followed_and_still_watched(live):
    assert live.write({"pkg/sub/a.py": "def a(): ..."}).files() == {"pkg/sub/a.py"}
    (live.root / "pkg").rename(live.root / "lib")
    live.write({"pkg/sub/b.py": ""})
    assert live.files() == {"lib/sub/a.py", "pkg/sub/b.py"}
    assert live.write({"lib/sub/a.py": "def z(): ...", "pkg/sub/b.py": "def b(): ..."}).names() == {
        "z",
        "b",
    }


def test_a_save_by_rename_and_a_write_through_an_open_file(live):
    assert live.write({"a.py": "def old(): ..."}).names() == {"old"}
    live.write({"a.py.tmp": "def new(): ...\n"})
    (live.root / "a.py.tmp").replace(live.root / "a.py")
    assert live.names() == {"new"}
    with (live.root / "a.py").open("a") as file:
        print("def more(): ...", file=file, flush=True)
        assert live.names() == {"new", "more"}


def test_a_branch_switch_and_a_changed_ignore_file(live):
    live.write({"a.py": "def main(): ..."}).commit().git("switch", "-qc", "other")
    live.write({"a.py": "def other(): ...", "d/b.py": "def b(): ..."}).commit()
    assert live.names() == {"other", "b"}
    live.git("switch", "-q", "main")
    assert live.write({"gen/c.py": "def c(): ..."}).names() == {"main", "c"}
    assert live.answer("status").commit == live.git("rev-parse", "--short=12", "HEAD").strip()
    assert live.write({".gitignore": "gen/"}).names() == {"main"}
    assert live.write({".gitignore": ""}).names() == {"main", "c"}


def test_a_root_that_is_replaced(live):
    assert live.write({"a.py": "def old(): ..."}).names() == {"old"}
    shutil.rmtree(live.root)
    assert live.write({"b.py": "def new(): ..."}).names() == {"new"}
    assert live.write({"b.py": "def newer(): ..."}).names() == {"newer"}


def test_changes_made_while_stopped_are_found(project):
    project.write({"a.py": "def aa(): ...", "b.py": "def b(): ...", "c.py": "def c(): ..."}).answer(
        "index"
    )
    project.close()
    (project.root / "b.py").unlink()
    assert project.write({"a.py": "def zz(): ...", "d.py": "def d(): ..."}).names() == {
        "zz",
        "c",
        "d",
    }


def test_the_watcher_parses_ahead_of_any_request(live, home):
    live.write({"pkg/a.py": ""}).answer("index")
    fact_store = live.client._own_server._workspace.fact_store
    before = len(fact_store._ready)
    live.write({"pkg/b.py": "def ahead(): ..."})
    wait_until(lambda: len(fact_store._ready) > before)


@needs_inotify
def test_only_indexed_folders_are_watched(project):
    project.write({f"node_modules/m{n}/i.js": "" for n in range(5)} | {"src/a.js": ""})
    assert project.answer("status").watcher == "inotify"
    assert set(project.client._own_server._workspace.watcher._watches) == {"", "src/"}


@needs_inotify
def test_at_the_watch_limit_it_polls_and_says_so(project, monkeypatch):
    def refuse(*arguments):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr("inotify_simple.INotify.add_watch", refuse)
    assert project.write({"d/a.py": "def a(): ..."}).names() == {"a"}
    assert project.write({"d/a.py": "def b(): ..."}).names() == {"b"}
    assert "polling" in project.answer("status").watcher


@needs_inotify
def test_an_overflowing_queue_loses_nothing(project):
    project.write({"a.txt": "", "b.txt": ""}).answer("index")
    with open("/proc/sys/fs/inotify/max_queued_events") as file:
        limit = int(file.read())
    if limit > 100_000:
        pytest.skip("this kernel's queue is too long to fill")
    with project.client._own_server._workspace._lock:
        for turn in range(limit + 10):
            os.utime(project.root / ("a.txt" if turn % 2 else "b.txt"))
        project.write({"late.py": "def late(): ..."})
    assert project.names() == {"late"}


NAMES = ["Alpha", "Beta", "make", "run"]
FOLDERS = ["", "pkg/", "lib/", "pkg/sub/"]
STEMS = ["a", "b", "__init__", "index"]


def random_file(rng):
    path = rng.choice(FOLDERS) + rng.choice(STEMS) + rng.choice([".py", ".ts"])
    module, (kind, other) = rng.choice(FOLDERS) + rng.choice(STEMS[:2]), rng.sample(NAMES[:2], 2)
    dotted = module.replace("/", ".")
    python = [
        f"from {dotted} import {rng.choice(NAMES)}",
        f"from {dotted} import *",
        f"from .a import {kind} as {other}",
        f"class {kind}({other}):\n    def run(self): return make()",
        f"def make(): return {kind}()",
        f"make().run(); {kind}().run().run()",
    ]
    script = [
        f'import {{ {rng.choice(NAMES)} }} from "./{module}"',
        f'export * from "{rng.choice(["./a", "../b", "./pkg"])}"',
        f"export class {kind} extends {other} {{ run() {{ return make() }} }}",
        f"export function make() {{ return new {kind}() }}",
        f"make().run(); new {kind}().run();",
    ]
    return path, "\n".join(rng.sample(python if path.endswith(".py") else script, 4))


def random_step(rng, project):
    root = project.root
    files = sorted(path for path in root.rglob("*") if path.is_file() and ".git" not in path.parts)
    folders = [root / folder for folder in FOLDERS[1:] if (root / folder).is_dir()]
    action = rng.choice(
        ["write"] * 6 + ["move", "delete", "move folder", "delete folder", "ignore"]
    )
    if action == "move" and files:
        target = root / random_file(rng)[0]
        target.parent.mkdir(parents=True, exist_ok=True)
        rng.choice(files).replace(target)
    elif action == "delete" and files:
        rng.choice(files).unlink()
    elif action == "move folder" and folders:
        source, target = rng.choice(folders), root / rng.choice(["pkg", "lib"])
        source.rename(root / "aside")
        shutil.rmtree(target, ignore_errors=True)
        (root / "aside").rename(target)
    elif action == "delete folder" and folders:
        shutil.rmtree(rng.choice(folders))
    elif action == "ignore":
        project.write({rng.choice(FOLDERS) + ".gitignore": rng.choice(["", "sub/", "b.*", "!b.*"])})
    else:
        project.write(dict([random_file(rng)]))


def all_answers(project):
    answers = {"files": project.files()}
    for hit in project.answer("search", query="*", mode="symbol", limit=999).hits:
        target = f"{hit.path}:{hit.line}:{hit.column}"
        try:
            answers[target] = project.data("references", target=target, possible=True, limit=999)
        except Refusal as refusal:
            answers[target] = str(refusal)
    return answers


@pytest.mark.parametrize("seed", range(4))
def test_any_edits_give_the_answers_of_a_fresh_index(
    live, new_project, monkeypatch, tmp_path, seed
):
    rng = random.Random(seed)
    if seed % 2:
        live.git("init", "-q")
    live.write(dict(random_file(rng) for _ in range(12)))
    compared = 0
    for turn in range(6):
        for _ in range(8):
            random_step(rng, live)
            if rng.random() < 0.5:
                all_answers(live)
        incremental = all_answers(live)
        with monkeypatch.context() as patch:
            patch.setenv("LODEMAP_HOME", str(tmp_path / f"fresh-{turn}"))
            fresh = new_project("project")
            assert incremental == all_answers(fresh)
            fresh.close()
        compared += len(incremental) - 1
    assert compared > 20
