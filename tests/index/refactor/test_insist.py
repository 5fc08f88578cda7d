"""A refusal that rests on a syntax error can be overruled, and no other can."""

import pytest

BLAME = "lodemap's grammar may be at fault"
# Valid Ruby that the grammar lacks.
FILE, BODY = "def f = 1\n\ndef keep = 2\n", 'def f = puts "a"'


def insist(bench, **edit):
    return bench.project.ask("edit", edits=[edit], insist=True)


def refusal_despite(bench, *edits):
    before = bench.bytes()
    message = bench.project.refusal("edit", edits=list(edits), insist=True)
    assert bench.bytes() == before
    assert BLAME not in message
    return message


def test_an_insisted_edit_is_written_warned_of_and_undone(bench):
    message = bench.write({"a.rb": FILE}).refusal(target="f", body=BODY)
    assert BLAME in message and "`insist`" in message
    said = insist(bench, target="f", body=BODY)
    assert "insisted, although the edit would leave a syntax error at line 1" in said
    assert bench.text("a.rb") == f"{BODY}\n\ndef keep = 2\n"
    bench.project.ask("maintain", action="undo")
    assert bench.text("a.rb") == FILE


def test_a_preview_warns_too_and_writes_nothing(bench):
    edits = [{"target": "f", "body": BODY}]
    answer = bench.write({"a.rb": FILE}).project.data(
        "edit", edits=edits, insist=True, preview=True
    )
    assert f"+{BODY}" in answer["diff"] and "insisted" in answer["warnings"][0]
    assert bench.text("a.rb") == FILE


def test_the_command_has_a_flag(project):
    edit = '{"target": "f", "body": "def f = puts \\"a\\""}'
    assert BLAME in project.write({"a.rb": FILE}).run("edit", edit, LODEMAP_DAEMON="off").stderr
    done = project.run("edit", edit, "--insist", LODEMAP_DAEMON="off")
    assert done.returncode == 0 and "insisted" in done.stdout + done.stderr
    assert BODY in (project.root / "a.rb").read_text()


def test_nothing_is_said_where_nothing_was_overruled(bench):
    assert "insisted" not in insist(bench.write({"a.rb": FILE}), target="f", body="def f = 3")


def test_an_extent_in_a_file_that_does_not_parse(bench):
    bench.write({"a.py": "def f():\n    x = 1\noops\n    return x\n"})
    edit = {"target": "f", "body": "def f():\n    return 3"}
    assert BLAME in bench.refusal(edit)
    said = insist(bench, **edit)
    assert "insisted, although the end of 'f' cannot be told" in said
    assert "taken to be lines 1-2" in said
    assert bench.text("a.py") == "def f():\n    return 3\noops\n    return x\n"


def test_a_neighbour_that_the_parser_loses_is_named(bench):
    bench.write({"a.js": "function f() {}\n\nfunction keep() { return `b` }\n/* c */\n"})
    said = insist(bench, target="f", body="function f() { return a b } /*")
    assert "syntax error" in said and "keep at a.js:3" in said


def test_a_symbol_that_an_error_may_hide(bench):
    bench.write({"a.py": "def f(:\n    lost(\n"})
    assert BLAME in bench.refusal(target="a.py#lost", place="delete")


@pytest.mark.parametrize(
    ("name", "text", "body", "said"),
    [
        ("a.py", "def f():\n<<<<<<< a\n    g()\n=======\n>>>>>>> b\n", "def f(): ...", "merge conflict"),
        ("a.py", "def f(): ...\n", "print(1)", "declares no function"),
        ("a.py", "def f(): ...\n", "def f():\n    # ... existing code\n    g(", "leaves code out"),
        ("a.go", "package a\nfunc f() {}\n", "func f()\n{\n}", "outside any function"),
    ],
)  # fmt: skip
def test_what_rests_on_no_syntax_error_is_still_refused(bench, name, text, body, said):
    assert said in refusal_despite(bench.write({name: text}), {"target": "f", "body": body})


def test_overlaps_and_stale_reads_are_still_refused(bench):
    edit = {"target": "f", "body": BODY}
    assert "overlap" in refusal_despite(bench.write({"a.rb": FILE}), edit, edit)
    bench.project.ask("read", targets=["f"])
    bench.write({"a.rb": FILE.replace("1", "10")})
    assert "changed since you read it" in refusal_despite(bench, edit)


def test_secrets_and_outside_paths_are_still_refused(bench, tmp_path):
    (outside := tmp_path / "out.rb").write_text(FILE)
    bench.write({".secrets/vault.rb": FILE})
    assert "outside" in refusal_despite(bench, {"target": f"{outside}#f", "body": BODY})
    assert "secret" in refusal_despite(bench, {"target": ".secrets/vault.rb#f", "body": BODY})
    assert outside.read_text() == FILE
