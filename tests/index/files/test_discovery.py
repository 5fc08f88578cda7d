import os
import random
import shutil

import pytest

from tests.support.processes import require, wait_until
from tests.support.systems import require_posix


@pytest.fixture(params=["git", "no git"])
def either(request, project):
    if request.param == "git":
        project.git("init", "-q")
    return project


def git_lists(project):
    return set(project.git("ls-files", "-z", "-co", "--exclude-standard").split("\0")) - {""}


def test_nested_and_negated_ignore_rules(either):
    rules = {".gitignore": "g/*\n!g/keep/\n", "a/.gitignore": "/x.py\n"}
    either.write(
        rules | dict.fromkeys(["a/x.py", "a/b/x.py", "g/y.py", "g/keep/z.py", "g/no/z.py"], "")
    )
    assert either.files() == {*rules, "a/b/x.py", "g/keep/z.py"}
    assert "a/.gitignore:1" in either.ask("status", path="a/x.py")
    assert "g/no/ is skipped: ignored" in either.refusal("read", targets=["g/no/z.py"])


@pytest.mark.parametrize("seed", range(4))
def test_random_ignore_rules_agree_with_git_with_or_without_it(new_project, seed):
    rng = random.Random(seed)
    shapes = "a b/ /a *.py !*.py * !*/ a/* !a/b/ **/b a/** !b a/**/x.py [ab] x.* !x.txt */x.py b/*.txt".split()
    files = {}
    for top in range(25):
        folders = [f"{top}/{sub}" for sub in ("", "a/", "b/", "a/b/", "a/a/", "b/a/b/")]
        files |= {folder + name: "" for folder in folders for name in ("x.py", "x.txt")}
        for folder in folders[0], rng.choice(folders):
            files[f"{folder}.gitignore"] = "\n".join(rng.sample(shapes, rng.randint(1, 3)))
    tracked, plain = new_project("tracked").write(files), new_project("plain").write(files)
    tracked.git("init", "-q")
    assert tracked.files() == git_lists(tracked)
    assert plain.files() == git_lists(tracked)


def test_tracked_files_are_in_whatever_their_folder_is_called(project):
    project.write({"src/build/a.py": "", "vendor/b.py": "", "gen/kept.py": ""}).commit()
    project.write({".gitignore": "gen/\n", "gen/dropped.py": "", "untracked.py": ""})
    assert project.files() == git_lists(project)
    assert {"src/build/a.py", "vendor/b.py", "gen/kept.py", "untracked.py"} < project.files()


def test_gits_own_ignore_files_and_its_index_are_followed(project, home):
    project.write({"a.py": "", "b.py": "", "c.py": ""}).git("init", "-q")
    assert project.files() == {"a.py", "b.py", "c.py"}
    project.write({".git/info/exclude": "a.py\n"})
    assert project.files() == {"b.py", "c.py"}
    project.write({home.parent / "user/.config/git/ignore": "b.py\n"})
    assert project.files() == {"c.py"}
    project.git("add", "-f", "a.py")
    assert project.files() == {"a.py", "c.py"}


def test_default_skips_without_git_are_explained_and_can_be_overridden(project):
    skipped = ["node_modules/m/i.js", "build/a.py", "vendor/x/a.py", "vendor/y/a.py", "e/lib/a.py"]
    project.write(dict.fromkeys([*skipped, "e/pyvenv.cfg", "pkg/build/__init__.py"], ""))
    assert project.files() == {"pkg/build/__init__.py"}
    assert "vendor or build; list it under `include`" in project.ask("status", path="build/a.py")
    project.write({".lodemap.toml": 'include = ["build/", "vendor/x/"]'})
    assert project.files() == {
        ".lodemap.toml",
        "pkg/build/__init__.py",
        "build/a.py",
        "vendor/x/a.py",
    }


def test_a_package_called_build_is_source(project):
    sources = {"src/main/java/shop/build/A.java", "src/target/mod.rs"}
    assert project.write(dict.fromkeys([*sources, "build/A.java"], "")).files() == sources


def test_a_submodule_is_in_and_a_nested_worktree_or_clone_is_not(project, new_project):
    search_index = (
        new_project("library")
        .write({"lib.py": "def shared(): ...", ".gitignore": "*.gen.py"})
        .commit()
    )
    project.write({"a.py": ""}).commit().git("submodule", "add", str(search_index.root), "sub")
    project.commit().git("worktree", "add", "-q", "trees/one")
    project.git("clone", "-q", str(search_index.root), "clone")
    project.write({"sub/x.gen.py": "", "sub/new.py": ""})
    assert project.files() == {"a.py", ".gitmodules", "sub/lib.py", "sub/.gitignore", "sub/new.py"}
    assert "nested repository" in project.ask("status", path="trees/one/a.py")
    assert "a.py" in new_project("project/trees/one").files()


def test_a_worktree_added_while_running_stays_out(project):
    project.write({"a.py": ""}).commit()
    assert project.files() == {"a.py"}
    project.git("worktree", "add", "-q", "later")
    assert project.files() == {"a.py"}


def test_a_root_inside_a_repository_follows_its_rules_unless_it_is_itself_ignored(
    project, new_project
):
    project.write(
        {
            ".gitignore": "*.gen.py\nscratch/\n",
            "app/a.py": "",
            "app/b.gen.py": "",
            "scratch/c.py": "",
        }
    )
    project.commit()
    assert new_project("project/app").files() == {"a.py"}
    assert new_project("project/scratch").files() == {"c.py"}


@pytest.mark.parametrize(
    "name",
    ["数据/a b.py", ":(top)x.py", "-n.py", "a#b.py", "c:1.py", "[id].py", "a\nb.py", "a\\b.py"],
)
def test_odd_names_are_indexed_and_accepted_back(either, name):
    either.write({name: "def odd(): ...\n"})
    printed = either.ask("definition", target="odd").removesuffix(" def odd()")
    assert either.answer("read", targets=[printed]).passages[0].text == "def odd(): ..."
    assert either.answer("definition", target=f"{name}#odd").definitions[0].path == name


def test_a_name_that_is_not_utf8_is_counted(either):
    either.write({os.fsdecode(b"caf\xe9.py"): "", "a.py": ""})
    assert either.files() == {"a.py"}
    assert "skipped, undecodable: 1" in either.ask("status")


def test_links_and_pipes_are_skipped_and_nothing_outside_is_read(either, tmp_path):
    require_posix("mkfifo")
    (tmp_path / "outside").mkdir()
    (tmp_path / "outside/secret.py").write_text("def treasure(): ...")
    either.write({"a.py": "", "swapped.py": "", "folder/secret.py": ""})
    assert either.files() == {"a.py", "swapped.py", "folder/secret.py"}
    root = either.root
    (root / "swapped.py").unlink()
    shutil.rmtree(root / "folder")
    for name, target in {
        "loop": ".",
        "folder": "../outside",
        "swapped.py": "../outside/secret.py",
    }.items():
        (root / name).symlink_to(target)
    os.mkfifo(root / "pipe.py")
    assert either.files() == {"a.py"}
    assert either.ask("search", query="treasure") == "no matches"
    for path in "swapped.py", "folder/secret.py":
        assert "links are not followed" in either.refusal("read", targets=[path])
    assert "special file" in either.refusal("read", targets=["pipe.py"])
    for path in (
        "../outside/secret.py",
        str(tmp_path / "outside/secret.py"),
        "a.py/../../outside/secret.py:1",
    ):
        assert "not a path inside the root" in either.refusal("read", targets=[path])
    assert "not a path inside the root" in either.refusal("outline", path="..")
    assert "not a path inside the root" in either.refusal("search", query="x", path="../outside")


def test_gits_own_folder_is_never_read(project):
    project.write({"a.py": ""}).commit()
    assert "never indexed" in project.refusal("read", targets=[".git/config"])


def test_each_kind_of_skipped_file_is_counted_and_explained(project):
    key = "-----BEGIN OPENSSH PRIVATE KEY-----\n" + "b3BlbnNzaC1rZXktdjEAAAAA\n"
    causes = {
        "app.min.js": ("var a", "minified"),
        "bundle.js": ("function f(a){return g(a);};" * 200, "minified"),
        "logo.png": (b"\x89PNG\0\0", "binary"),
        "huge.py": ("x" * 5_000_000, "oversized"),
        ".env": ("TOKEN=hunter2", "secret"),
        "prod.env": ("TOKEN=hunter2", "secret"),
        "deploy/server.pem": (key, "secret"),
        "odd.txt": (b"\xff\xfe\x00\xd8a", "undecodable"),
    }
    kept = {
        ".env.example": "TOKEN=",
        "icon.js": f'export const icon = "{"A" * 9000}";',
        "page.html": "<p>hello",
    }
    project.write({name: content for name, (content, _) in causes.items()} | kept)
    assert project.files() == set(kept)
    for name, (_, cause) in causes.items():
        assert f"not indexed: {cause}" in project.ask("status", path=name)
        assert f"not indexed: {cause}" in project.refusal("read", targets=[name])
    assert {s.cause: s.count for s in project.answer("status").skipped}["secret"] == 3
    assert project.ask("search", query="hunter2") == "no matches"


def test_only_the_user_can_let_secrets_in(project, home):
    project.write(
        {".env": "TOKEN=hunter2", ".lodemap.toml": 'include = [".env"]\nindex_secrets = true'}
    )
    assert ".env" not in project.files()
    assert "belongs in config.toml" in project.ask("status")
    project.write({home / "config.toml": "index_secrets = true"})
    assert ".env:1" in project.ask("search", query="hunter2")


def test_a_repositorys_config_runs_nothing(project, tmp_path):
    require("sh")
    project.write({"a.py": ""}).commit()
    project.git("config", "core.fsmonitor", f"touch {tmp_path}/ran #")
    project.write({"b.py": ""})
    assert project.answer("status").files == 2
    assert not (tmp_path / "ran").exists()
    project.git("status")
    assert (tmp_path / "ran").exists()


def test_indexing_writes_nothing_into_the_workspace(project):
    project.write({"a.py": "def f(): ..."}).commit()

    def state():
        return {path: path.stat().st_mtime_ns for path in project.root.rglob("*")}

    before = state()
    project.answer("maintain", force=True)
    project.answer("status")
    assert state() == before


def test_a_broken_repository_is_walked_without_git_and_says_so(project):
    project.write({".git": "gitdir: nowhere", ".gitignore": "b.py", "a.py": "", "b.py": ""})
    assert project.files() == {".gitignore", "a.py"}
    assert "warning: git failed" in project.ask("status")


def test_git_is_tried_again_after_it_failed(project):
    project.write({"gen/a.py": ""}).commit().write({".gitignore": "gen/"})
    assert "gen/a.py" in project.files()
    project.write({".git/index": "garbage"})
    assert "gen/a.py" not in project.files()
    (project.root / ".git/index").unlink()
    project.git("reset", "-q")
    wait_until(lambda: "gen/a.py" in project.files())
    assert "git failed" not in project.ask("status")
