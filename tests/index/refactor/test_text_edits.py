import pytest

TWINS = "def f():\n    x = 1\n    return x\n\n\n# Of g.\ndef g():\n    x = 1\n    return x\n"


@pytest.mark.parametrize("target", ["g", "a.py#g", "a.py:7", "a.py:8", "a.py:7-9", "a.py:7:5"])
def test_the_target_says_which_of_two_places_is_meant(bench, target):
    answer = bench.write({"a.py": TWINS}).edit(target=target, old="x = 1", new="x = 2")
    assert bench.text("a.py") == "x = 2".join(TWINS.rsplit("x = 1", 1))
    assert "a.py:8 changed in g" in answer


def test_a_symbol_s_comment_is_part_of_it(bench):
    bench.write({"a.py": TWINS}).edit(target="g", old="Of g", new="Of it")
    assert "# Of it.\ndef g" in bench.text("a.py")


@pytest.mark.parametrize(
    ("target", "old", "said"),
    [
        ("a.py", "x = 1", ["occurs 2 times", "a.py:2:    x = 1", "a.py:8:    x = 1"]),
        ("f", "def g", ["elsewhere in the file", "a.py:7:def g():"]),
        ("g", "x = 1\n  return x", ["only in white space", "a.py:8:    x = 1\na.py:9:"]),
        ("a.py", "def g():\n    x = 3\n", ["nearest lines", "a.py:7:def g():\na.py:8:    x = 1"]),
        ("a.py", "retrun x", ["nearest lines", "a.py:3:    return x"]),
        ("a.py", "QQQQ", ["nor is anything like it"]),
        ("a.py", "", ["`old` is empty"]),
    ],
)
def test_text_that_is_not_there_once_is_refused_with_the_lines(bench, target, old, said):
    message = bench.write({"a.py": TWINS}).refusal(target=target, old=old, new="y")
    assert all(each in message for each in said)


def test_places_that_overlap_count_as_two(bench):
    assert "2 times" in bench.write({"a.txt": "aaa"}).refusal(target="a.txt", old="aa", new="b")


def test_an_empty_file_takes_an_empty_old(bench):
    bench.write({"p/__init__.py": ""}).edit(target="p/__init__.py", old="", new="X = 1\n")
    assert bench.text("p/__init__.py") == "X = 1\n"


@pytest.mark.parametrize("codec", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("ending", ["\n", "\r\n"])
def test_a_file_keeps_its_encoding_and_its_line_endings(bench, codec, ending):
    text = "# Le café est très bon, déjà prêt à être servi\nnom: é\nport: 1"
    bench.write({"c.yml": text.replace("\n", ending).encode(codec)})
    bench.edit(target="c.yml", old="é\r\nport: 1", new="è\nhôte: a\nport: 2")
    new = text.replace("é\nport: 1", "è\nhôte: a\nport: 2")
    assert bench.bytes()["c.yml"] == new.replace("\n", ending).encode(codec)


def test_edits_may_share_the_text_that_finds_them(bench):
    bench.write({"a.py": "def f(a):\n    return a + 1\n\n\nf(2)\n"}).edit(
        {"target": "a.py", "old": "f(a):\n    return a + 1", "new": "f(a):\n    return a + 5"},
        {"target": "a.py", "old": "def f(a):\n    return a", "new": "def f(b):\n    return b"},
        {"target": "f", "rename": "g"},
    )
    assert bench.text("a.py") == "def g(b):\n    return b + 5\n\n\ng(2)\n"


@pytest.mark.parametrize(
    "other",
    [
        {"target": "g", "place": "delete"},
        {"target": "a.py", "old": "# Of g", "new": "# Of gee"},
        {"target": "a.py", "place": "delete"},
    ],
)
def test_edits_that_change_the_same_text_are_refused(bench, other):
    one = {"target": "a.py", "old": "Of g", "new": "Of gnu"}
    text = TWINS.replace("# Of g.", "/** Of g. */").replace("def g():", "function g() {")
    files = {"a.py": TWINS, "b.js": text[text.index("/**") :] + "}\n"}
    if other["target"] == "g":
        one, other = one | {"target": "b.js"}, other | {"target": "b.js#g"}
    assert "overlap" in bench.write(files).refusal(one, other)


@pytest.mark.parametrize(
    ("path", "text", "new", "said"),
    [
        ("a.py", "x = (1)\n", "(1", "syntax error"),
        ("a.json", '{"x": 1}', "1,", "a.json invalid"),
        ("a.toml", "x = 1\n", "one", "a.toml invalid"),
        ("a.yml", "x: 1\ny: !Ref z\n", "[1", "a.yml invalid"),
    ],
)
def test_a_new_syntax_error_is_refused_unless_the_caller_insists(bench, path, text, new, said):
    edit = {"target": path, "old": "1", "new": new}
    assert said in bench.write({path: text}).refusal(edit)
    bench.project.ask("edit", edits=[edit], insist=True)
    assert bench.text(path) == text.replace("1", new)


def test_data_that_did_not_parse_before_is_not_judged(bench):
    bench.write({"a.yml": "{{ if x }}\na: 1\n"}).edit(target="a.yml", old="1", new="[2")
    assert "[2" in bench.text("a.yml")


def test_a_changed_signature_says_what_it_broke(bench):
    bench.write({"a.py": "def f(a):\n    return a\n", "b.py": "from a import f\nf(1)\n"})
    answer = bench.edit(target="f", old="(a)", new="(a, b)")
    assert "broke 1 use of f:\n b.py:2 missing b" in answer


def test_a_file_that_the_index_leaves_out_can_be_edited(bench):
    bench.write({".gitignore": "local.cfg\n.env\n", "local.cfg": "a = 1\n", ".env": "KEY=hidden\n"})
    bench.edit(target="local.cfg", old="1", new="2")
    assert bench.text("local.cfg") == "a = 2\n"
    message = bench.refusal(target=".env", old="KEY=hid en", new="")
    assert "secret" in message
    assert "hidden" not in message


def test_a_file_that_is_no_text_is_refused(bench):
    bench.write({"a.png": b"\x89PNG" + bytes(64)})
    assert "binary" in bench.refusal(target="a.png", old="PNG", new="GIF")


@pytest.mark.parametrize(
    ("edit", "said"),
    [
        ({"old": "x"}, "both `old` and `new`"),
        ({"old": "x", "new": "y", "body": "z"}, "`old` with `body`"),
        ({"rename": "h", "move": "b.py"}, "`rename` with `move`"),
        ({"old": "x", "new": "\0"}, "NUL in its `new`"),
        ({"place": "create"}, "has no `body`"),
    ],
)
def test_keys_that_do_not_go_together_are_refused(bench, edit, said):
    assert said in bench.write({"a.py": TWINS}).refusal({"target": "g", **edit})
