import json

import pytest

from lodemap_memory.errors import Rejected
from lodemap_memory.exchange.formats import from_markdown
from tests.support.notes import found, opened, rate, save


@pytest.fixture(autouse=True)
def without_a_daemon(home, monkeypatch):
    monkeypatch.setenv("LODEMAP_DAEMON", "off")


def test_list_show_and_edit(shop):
    key = save(shop, "Rounds last", anchors=["total"], tags=["a"])
    shop.write({"shop/cart.py": "class Cart:\n    def total(self): ...\n"})
    assert shop.run("notes", "list", "--state", "stale").stdout.startswith(f"{key} fact (stale")
    assert "anchor: shop/cart.py#Cart.total, changed" in shop.run("notes", "show", key).stdout
    shop.run("notes", "edit", key, "--pin", "--kind", "rule", "--tags", "")
    note = opened(shop, key)
    assert (note.pinned, note.kind, note.tags, note.state) == (True, "rule", [], "stale")
    shop.run("notes", "edit", key, EDITOR="sed -i s/last/first/", VISUAL="")
    assert (opened(shop, key).text, opened(shop, key).state) == ("Rounds first", "live")
    assert "the text is empty" in shop.run("notes", "edit", key, "--text", " ").stderr


def test_erasing_leaves_no_trace_and_restoring_keeps_what_it_replaces(project, home):
    secret, other = save(project, "The vault opens with xyzzy"), save(project, "Use cents")
    assert "is now" in project.run("notes", "compact").stdout
    later = save(project, "Came later")
    assert project.run("notes", "erase", secret, "nope").returncode == 1
    assert project.run("notes", "erase", secret).stdout == f"erased {secret}\n"
    assert not [p for p in home.rglob("*") if p.is_file() and b"xyzzy" in p.read_bytes()]
    replaced = json.loads(project.run("notes", "restore", "--json").stdout)["replaced"]
    assert found(project) == [other]
    project.run("notes", "restore", replaced)
    assert found(project) == [later, other]
    assert "no usable backup" in project.write({"x": "x" * 999}).run("notes", "restore", "x").stderr


@pytest.mark.parametrize("flags", [["out.json"], ["--markdown", "out"]])
def test_an_export_imports_whole_and_only_once(shop, tmp_path, flags):
    save(shop, "---\nRounds: last", title="../CON: a", anchors=["total"], tags=["no"], pinned=True)
    save(shop, "Other", title="../con: A", confidence=0.5, occurred_at="2026-01-02", scope="global")
    rate(shop, save(shop, "Forgotten"), "forget")
    shop.answer("finish", outcome="success", goal="Release", procedure=["bump: it", "tag"])
    shop.run("notes", "export", *flags)

    def listed(**env):
        notes = json.loads(shop.run("notes", "list", "--state", "all", "--json", **env).stdout)[
            "notes"
        ]
        return {n["id"]: n | {"outcomes": None} for n in notes}

    elsewhere = {"LODEMAP_HOME": str(tmp_path / "second")}
    assert shop.run("notes", "import", flags[-1], **elsewhere).stdout == "imported 5 notes\n"
    assert "5 already known" in shop.run("notes", "import", flags[-1], **elsewhere).stdout
    assert listed(**elsewhere) == listed()
    save(shop, "New")
    assert flags[0] == "--markdown" or "is left alone" in shop.run("notes", "export", *flags).stderr


def test_other_tools_notes_are_found_and_one_malformed_costs_no_other(shop):
    facts = [
        {"id": "1", "text": "Cart.total rounds", "tags": ["money"], "created": "2025-02-03T04:05:06.789Z", "context": "shop/cart.py"},
        {"id": "2"},
    ]  # fmt: skip
    folder = ".memory/reporecall-memories"
    shop.write(
        {
            ".slimdex/memory.json": json.dumps({"version": 1, "facts": facts}).encode("utf-8-sig"),
            f"{folder}/a.md": "---\r\nname: Terse\r\ndescription: Café style\r\ntype: feedback\r\n---\r\nBody\r\n".encode("utf-16"),
            f"{folder}/b.md": "---\nname: Old\nstate: archived\n---\nOld news",
            f"{folder}/broken.md": "---\nname: x\nno end",
        }
    )  # fmt: skip
    done = shop.run("notes", "import")
    assert done.returncode == 1 and done.stdout.startswith("imported 3 notes\n")
    assert "item 2: it has no `text`" in done.stdout and "no closing `---`" in done.stdout
    rule, fact = (opened(shop, key) for key in found(shop))
    assert (rule.kind, rule.title, rule.text) == ("rule", "Terse", "Café style\n\nBody")
    assert (fact.created, fact.tags) == ("2025-02-03T04:05:06Z", ["money"])
    assert (fact.anchors[0].name, fact.record.looking_at) == ("Cart.total", ["shop/cart.py"])


@pytest.mark.parametrize(
    ("front", "field", "value"),
    [
        ("title: Fix #12: the cache", "title", "Fix #12: the cache"),
        ("Title:[draft] Plan", "title", "[draft] Plan"),
        ("title: 'It''s'", "title", "It's"),
        ("title: >\n  Two\n  lines", "title", "Two lines"),
        ("title: no", "title", "no"),
        ("tags: a, b", "tags", ["a", "b"]),
        ("tags: [a, 1.10]", "tags", ["a", "1.10"]),
        ("tags:\n\t- a\n\t- b", "tags", ["a", "b"]),
        ("tags: #a #b", "tags", ["a", "b"]),
        ("tags: [a, b", "tags", ["a", "b"]),
        ("other: {broken\nkind: Rule # why", "kind", "rule"),
        ("metadata:\n  type: user", "kind", "preference"),
        ("pinned: Yes", "pinned", True),
        ("confidence: 80%", "confidence", 0.8),
        ("kind: !!python/object/apply:os.getpid []", "kind", "fact"),
    ],
)
def test_front_matter_as_people_type_it(front, field, value):
    note = from_markdown("a.md", f"\n--- \n{front}\n---\nBody\n", 0).note
    assert (getattr(note, field), note.text) == (value, "Body")


def test_markdown_with_no_front_matter_or_no_text():
    assert from_markdown("a.md", "Plain\n---\nmore", 0).note.text == "Plain\n---\nmore"
    with pytest.raises(Rejected, match="empty"):
        from_markdown("a.md", "---\nkind: rule\n---\n", 0)


def test_a_shared_note_comes_from_the_repository_and_waits_for_trust(shop):
    own = save(shop, "Rounding comes last", anchors=["total"], pinned=True)
    (path,) = json.loads(shop.run("notes", "share", own, "--json").stdout)["paths"]
    (key,) = found(shop, "rounding")
    assert f"{key} fact (from the repository, {path}; pinned)" in shop.ask("recall")
    assert (
        "1 team note held back" in (text := shop.ask("brief", task="rounding")) and key not in text
    )
    assert key not in shop.ask("read", targets=["total"])
    shop.run("trust")
    assert "from the repository" in shop.ask("brief") and key in shop.ask("read", targets=["total"])
    assert (
        opened(shop.write({"shop/cart.py": "class Cart:\n def total(): 1\n"}), key).state == "stale"
    )
    assert "is the repository's file" in shop.run("notes", "erase", key).stderr
    rate(shop, key, "forget")
    assert found(shop) == [] and (shop.root / path).exists()


def test_team_notes_as_people_write_them(shop):
    own = save(shop, "Mine")
    shop.write(
        {
            ".lodemap/notes/a.md": f"---\nid: {own}\nscope: global\nanchors: Cart.total, shop/cart.py#gone, shop\n---\nTheirs",
            ".lodemap/notes/b.md": "---\nkind: rule\n",
        }
    )
    answer = shop.answer("recall")
    mine, theirs = answer.notes
    assert (mine.text, theirs.scope) == ("Mine", "team")
    assert [anchor.state for anchor in theirs.anchors] == ["live", "gone", "live"]
    assert "b.md is not used" in answer.warnings[0]
    leak = save(shop, "password=" + "hunter2hunter2")
    assert "before sharing" in shop.run("notes", "share", leak).stderr
