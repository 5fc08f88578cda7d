import os
import sys

import pytest

PNG = b"\x89PNG" + bytes(64)


def folders(bench):
    return sorted(str(p.relative_to(bench.root)) for p in bench.root.rglob("*") if p.is_dir())


@pytest.mark.parametrize("body", ["", "X = 1", "X = 1\r\nY = 'é'\r\n", "\ufeffX = 1\n"])
def test_a_file_is_made_as_it_was_sent_and_undone_with_its_folders(bench, body):
    answer = bench.write({"a.py": ""}).edit(target="p q/r/b.py", place="create", body=body)
    assert "p q/r/b.py created" in answer
    assert bench.bytes()["p q/r/b.py"] == body.encode()
    bench.project.ask("maintain", action="undo")
    assert (list(bench.bytes()), folders(bench)) == (["a.py"], [])


def test_a_new_file_is_checked_like_other_code(bench):
    assert "syntax error" in bench.refusal(target="b.py", place="create", body="def f(:\n")
    assert "syntax error" in bench.refusal(target="b.ts", place="create", body="let = = 1\n")


@pytest.mark.parametrize("action", ["create", "move", "move a symbol"])
@pytest.mark.parametrize(
    ("path", "said"),
    [
        ("../out.py", "not a path inside the root"),
        ("p/../../out.py", "not a path inside the root"),
        (".git/hooks/x.py", "git's own"),
        ("p/.GIT/x.py", "git's own"),
        ("node_modules/lib/x.py", "holds libraries"),
        ("env/lib/x.py", "holds libraries"),
        ("link/x.py", "leads through the link link"),
        ("dangling.py", "leads through the link"),
        ("a.py/x.py", "a.py is a file"),
        ("x\n.py", "no name for a new file"),
        ("x" * 300 + ".py", "over 255 bytes"),
    ],
)
def test_a_path_that_may_not_be_written_is_refused(bench, action, path, said):
    bench.write({"a.py": "def f(): ...\n", "p/b.py": "", "env/pyvenv.cfg": ""})
    (bench.root / "link").symlink_to("p")
    (bench.root / "dangling.py").symlink_to("../nothing.py")
    edit = {
        "create": {"target": path, "place": "create", "body": "X = 1\n"},
        "move": {"target": "a.py", "move": path},
        "move a symbol": {"target": "f", "move": path},
    }[action]
    assert said in bench.refusal(edit)
    assert not (bench.root.parent / "out.py").exists()


@pytest.mark.parametrize("keys", [{"place": "delete"}, {"move": "c.py"}, {"old": "1", "new": "2"}])
@pytest.mark.parametrize(
    ("path", "said"),
    [
        ("link/b.py", "through the link"),
        ("alias.py", "through the link"),
        ("node_modules/lib/i.js", "librar"),
        ("../outside.txt", "not a path inside the root"),
        (".env", "secret"),
    ],
)
def test_a_file_that_is_not_the_project_s_own_is_left_alone(bench, keys, path, said):
    bench.write({"p/b.py": "X = 1\n", "node_modules/lib/i.js": "1\n", ".env": "A=1\n"})
    (bench.root / "link").symlink_to("p")
    (bench.root / "alias.py").symlink_to("p/b.py")
    (bench.root.parent / "outside.txt").write_text("1")
    assert said in bench.refusal({"target": path, **keys})
    assert (bench.root.parent / "outside.txt").read_text() == "1"


@pytest.mark.parametrize("path", ["a.py", "logo.png", "p"])
def test_nothing_is_made_over_what_exists(bench, path):
    bench.write({"a.py": "X = 1\n", "logo.png": PNG, "p/b.py": ""})
    assert "exists already" in bench.refusal(target=path, place="create", body="")


@pytest.mark.parametrize(
    "edits",
    [
        [{"target": "n.txt", "place": "create", "body": ""}] * 2,
        [{"target": "n", "place": "create", "body": ""}, {"target": "a.txt", "move": "n/a.txt"}],
        [{"target": "a.txt", "move": "n.txt"}, {"target": "b.txt", "move": "n.txt"}],
        [{"target": "a.txt", "move": "n.txt"}, {"target": "a.txt", "place": "delete"}],
    ],
)
def test_two_edits_cannot_claim_one_path(bench, edits):
    assert "overlap" in bench.write({"a.txt": "a", "b.txt": "b"}).refusal(*edits)


@pytest.mark.parametrize(
    ("files", "places"),
    [
        ({"p/a.py": "X = 1\n", "m.py": "\nfrom p.a import X\nX\n", "n.py": "import p.a\n"}, 2),
        ({"p/a.ts": "export {}\n", "m.ts": "\nimport './p/a'\n"}, 1),
        ({"p/a.go": "package p\nfunc F() {}\n", "p/m.go": "package p\nvar _ = F\n"}, 1),
        ({"p/A.java": "package p; class A {}", "p/m.java": "package p;\nclass m { A a; }"}, 1),
    ],
)
def test_deleting_a_file_lists_what_needed_it(bench, files, places):
    path, user = list(files)[:2]
    answer = bench.write(files).data(target=path, place="delete")
    assert (answer["removed"], path in bench.bytes()) == ([path], False)
    [effect] = answer["effects"]
    assert len(effect["broken"]) == places
    assert (effect["broken"][0]["path"], effect["broken"][0]["line"]) == (user, 2)


def test_an_importer_that_is_mended_or_deleted_with_it_is_not_listed(bench):
    bench.write({"a.py": "X = 1\n", "b.py": "from a import X\nX\n", "c.py": "import a\n"})
    answer = bench.edit(
        {"target": "a.py", "place": "delete"},
        {"target": "c.py", "place": "delete"},
        {"target": "b.py", "old": "from a import X", "new": "X = 1"},
    )
    assert "broke" not in answer


def test_deleting_an_asset_lists_the_text_that_names_it(bench):
    bench.write({"img/logo.png": PNG, "a.html": '<img src="img/logo.png">', "b.html": "logo"})
    answer = bench.edit(target="img/logo.png", place="delete")
    assert "a.html:1 names a path that is gone" in answer
    assert ("b.html" in answer, folders(bench)) == (False, [])
    bench.project.ask("maintain", action="undo")
    assert bench.bytes()["img/logo.png"] == PNG


def test_a_folder_is_not_deleted(bench):
    assert "is a folder" in bench.write({"p/a.py": ""}).refusal(target="p/", place="delete")


@pytest.mark.skipif(sys.platform == "win32", reason="Windows has no such modes")
def test_a_folder_moves_with_its_assets_bytes_and_modes(bench):
    files = {"d/a.txt": "é\r\n".encode("utf-16"), "d/e/b.png": PNG, "d/run": b"x\n"}
    bench.write(files | {".gitignore": "*.log\n", "d/x.log": "", "Makefile": "a: d/run\n"})
    (bench.root / "d/run").chmod(0o755)
    before = bench.bytes()
    answer = bench.edit(target="d", move="n/m")
    assert "d moved (3 files) to n/m; left in place: d/x.log (ignored)" in answer
    assert "Makefile:1 names a path that is gone" in answer
    assert all(bench.bytes()[f"n/m{path[1:]}"] == data for path, data in files.items())
    assert os.access(bench.root / "n/m/run", os.X_OK)
    assert folders(bench) == ["d", "n", "n/m", "n/m/e"]
    bench.project.ask("maintain", action="undo")
    assert (bench.bytes(), folders(bench)) == (before, ["d", "d/e"])
    assert os.access(bench.root / "d/run", os.X_OK)


@pytest.mark.parametrize(("to", "path"), [("q", "q/a.md"), ("r/", "r/a.md"), (".", "a.md")])
def test_a_file_moves_into_a_folder(bench, to, path):
    bench.write({"p/a.md": "# A\n", "q/b.md": "See p/a.md.\n"})
    answer = bench.edit(target="p/a.md", move=to)
    assert sorted(bench.bytes()) == sorted([path, "q/b.md"])
    assert "an old path is still named in q/b.md" in answer


@pytest.mark.parametrize(
    ("target", "to", "said"),
    [
        ("p/a.rs", "p/c.rs", "only in source files of Python, TypeScript, JavaScript, Go, Java"),
        ("p/a.rs#f", "p/c.rs", "only in source files of"),
        ("p", "r", "only in source files of"),
        ("q", "q/r", "into itself"),
        ("q", "p", "end the path with a slash"),
        ("q/b.py", "q/b.py", "is there already"),
        ("q/b.py", "p/a.rs", "exists already"),
        ("q/b.py", "q/b.txt", "would not be in the language"),
        ("B", "q/b.ts", "not a source file in the language"),
        ("B", "p", "is a folder"),
        ("B.m", "q/c.py", "only a top-level declaration"),
    ],
)
def test_a_move_that_cannot_be_mended_is_refused(bench, target, to, said):
    bench.write({"p/a.rs": "fn f() {}\n", "q/b.py": "class B:\n    def m(self): ...\n"})
    assert said in bench.refusal(target=target, move=to)


def test_a_preview_is_a_diff_of_what_is_made_deleted_and_moved(bench):
    bench.write({"a.txt": "a\n", "b.txt": "b\n"})
    edits = [
        {"target": "n.txt", "place": "create", "body": "n\n"},
        {"target": "a.txt", "place": "delete"},
        {"target": "b.txt", "move": "c.txt"},
        {"target": "b.txt", "old": "b", "new": "c"},
    ]
    assert bench.project.data("edit", edits=edits, preview=True)["diff"] == (
        "diff --git a/b.txt b/c.txt\nrename from b.txt\nrename to c.txt\n"
        "--- a/b.txt\n+++ b/c.txt\n@@ -1 +1 @@\n-b\n+c\n"
        "--- /dev/null\n+++ b/n.txt\n@@ -0,0 +1 @@\n+n\n"
        "--- a/a.txt\n+++ /dev/null\n@@ -1 +0,0 @@\n-a\n"
    )
    assert sorted(bench.bytes()) == ["a.txt", "b.txt"]


@pytest.mark.parametrize(
    ("ending", "head"), [("java", "package p;\npublic class"), ("cs", "namespace P;\nclass")]
)
def test_a_type_takes_its_file_along_when_it_is_renamed(bench, ending, head):
    bench.write({f"p/Lens.{ending}": f"{head} Lens {{ class Cap {{}} }}\r\n"})
    answer = bench.edit(target=f"p/Lens.{ending}#Lens", rename="Optic")
    assert f"p/Optic.{ending}:2 renamed Lens to Optic: 1 place in 1 file, and its file" in answer
    bench.edit(target="Cap", rename="Lid")
    assert bench.bytes() == {f"p/Optic.{ending}": f"{head} Optic {{ class Lid {{}} }}\r\n".encode()}


def test_a_type_s_file_is_not_renamed_over_another(bench):
    bench.write({"Lens.java": "class Lens {}\n", "Optic.java": "class Other {}\n"})
    assert "exists" in bench.refusal(target="Lens.java#Lens", rename="Optic")


def test_a_file_that_markup_goes_by_keeps_its_name(bench):
    bench.write({"Page.xaml.cs": "partial class Page {}\n"})
    assert "keeps its name" in bench.edit(target="Page", rename="View")


def test_a_link_in_the_user_s_folder_does_not_stand_for_its_file(project):
    project.write({"p/a.py": "X = 1\n"})
    (project.root / "p/alias.py").symlink_to("a.py")
    edit = '{"target": "alias.py", "place": "delete"}'
    assert "through the link" in project.run("edit", edit, cwd=project.root / "p").stderr
    assert (project.root / "p/a.py").exists()


def test_a_file_that_is_deleted_and_created_at_once_is_rewritten(bench):
    bench.write({"a.py": b"def f(): ...\r\n", "b.py": "from a import f\n"})
    edits = [
        {"target": "a.py", "place": "delete"},
        {"target": "a.py", "place": "create", "body": "def g(): ...\n"},
    ]
    bench.project.ask("read", targets=["a.py"])
    assert "changed since you read it" in bench.write({"a.py": b"def f(): 1\r\n"}).refusal(*edits)
    bench.project.ask("read", targets=["a.py"])
    assert "broke 1 use of f" in bench.edit(*edits)
    assert bench.bytes()["a.py"] == b"def g(): ...\r\n"


def test_a_moved_file_s_old_path_is_a_doubt_where_it_is_text(bench):
    code = "import x as job\n\njob.py\n# job.py\nopen('job.py')\n"
    bench.write({"job.py": "", "run.sh": "# job.py\npython job.py\n", "b.py": code})
    [outcome] = bench.data(target="job.py", move="bin/job.py")["edits"]
    assert {(each["path"], each["line"]) for each in outcome["possible"]} == {
        ("run.sh", 2),
        ("b.py", 5),
        ("bin/job.py", 1),  # Nothing imports it.
    }


def test_a_deletion_lists_each_import_and_the_first_other_use(bench):
    user = "from s import u\nimport s.u\nu.f()\nu.f()\n"
    bench.write({"s/__init__.py": "", "s/u.py": "def f(): ...\n", "m.py": user})
    (effect,) = bench.data(target="s/u.py", place="delete")["effects"]
    assert [each["line"] for each in effect["broken"]] == [1, 2]


@pytest.mark.parametrize("action", [{"place": "delete"}, {"move": "m/0001_first.py"}])
def test_a_migration_is_named_by_the_one_after_it(bench, action):
    bench.write({"m/0001_a.py": "X = 1\n", "m/0002_b.py": 'AFTER = [("m", "0001_a")]\n'})
    assert "m/0002_b.py:1 may name a file that is gone" in bench.edit(target="m/0001_a.py", **action)  # fmt: skip


def test_a_style_sheet_s_import_is_listed_and_a_lock_file_is_not(bench):
    lock = '{"node_modules/ui/a.css": {}}'
    bench.write({"ui/a.css": "a {}\n", "b.css": '@import "ui/a.css";\n', "package-lock.json": lock})
    answer = bench.edit(target="ui/a.css", move="c.css")
    assert "b.css:1 names a path that is gone" in answer
    assert "lock" not in answer.partition("\n")[2]


@pytest.mark.parametrize("edit", [{"place": "create", "body": "A=1"}, {"move": ".env.local"}])
def test_no_secret_is_made(bench, edit):
    target = "a.txt" if "move" in edit else ".env.local"
    assert "secret" in bench.write({"a.txt": "a"}).refusal(target=target, **edit)


def test_new_data_has_to_parse_unless_it_is_a_template(bench):
    assert "invalid" in bench.refusal(target="a.json", place="create", body="{a")
    assert "created" in bench.edit(target="a.yaml", place="create", body="{{- if a }}\nb: {\n")


@pytest.mark.parametrize(
    "edit",
    [
        {"target": "a.py", "old": "# coding: latin-1\n", "new": ""},
        {"target": "a.py", "old": "latin-1", "new": "utf-8"},
        {"target": "b.py", "place": "create", "body": "# coding: latin-1\nX = 'é'\n"},
    ],
)
def test_a_coding_line_cannot_come_to_disagree_with_its_file(bench, edit):
    bench.write({"a.py": b"# coding: latin-1\nX = 'caf\xe9'\n"})
    assert "coding line" in bench.refusal(edit)
