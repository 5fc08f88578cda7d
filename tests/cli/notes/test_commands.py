import json

import pytest

from lodemap_memory.errors import Rejected
from lodemap_memory.exchange.formats import from_markdown
from tests.support.notes import command, found, opened, rate, save, store_of


@pytest.fixture(autouse=True)
def without_a_daemon(home, monkeypatch):
    monkeypatch.setenv("LODEMAP_DAEMON", "off")


def test_list_show_and_edit(shop):
    key = save(shop, "Rounds last", anchors=["total"], tags=["a"])
    shop.write({"shop/cart.py": "class Cart:\n    def total(self): ...\n"})
    assert command(shop, "notes", "list", "--state", "stale").stdout.startswith(
        f"{key} fact (stale"
    )
    assert "anchor: shop/cart.py#Cart.total, changed" in command(shop, "notes", "show", key).stdout
    command(shop, "notes", "edit", key, "--pin", "--kind", "rule", "--tags", "")
    note = opened(shop, key)
    assert (note.pinned, note.kind, note.tags, note.state) == (True, "rule", [], "stale")
    command(shop, "notes", "edit", key, EDITOR="sed -i s/last/first/", VISUAL="")
    assert (opened(shop, key).text, opened(shop, key).state) == ("Rounds first", "live")
    assert "the text is empty" in command(shop, "notes", "edit", key, "--text", " ").stderr


def test_erasing_leaves_no_trace_and_restoring_keeps_what_it_replaces(project, home):
    secret, other = save(project, "The vault opens with xyzzy"), save(project, "Use cents")
    assert "is now" in command(project, "notes", "compact").stdout
    later = save(project, "Came later")
    assert command(project, "notes", "erase", secret, "nope").returncode == 1
    assert command(project, "notes", "erase", secret).stdout == f"erased {secret}\n"
    assert not [p for p in home.rglob("*") if p.is_file() and b"xyzzy" in p.read_bytes()]
    replaced = json.loads(command(project, "notes", "restore", "--json").stdout)["replaced"]
    assert found(project) == [other]
    command(project, "notes", "restore", replaced)
    assert found(project) == [later, other]
    assert "no usable backup" in project.write({"x": "x" * 999}).run("notes", "restore", "x").stderr


@pytest.mark.parametrize("flags", [["out.json"], ["--markdown", "out"]])
def test_an_export_imports_whole_and_only_once(shop, tmp_path, flags):
    save(shop, "---\nRounds: last", title="../CON: a", anchors=["total"], tags=["no"], pinned=True)
    save(shop, "Other", title="../con: A", confidence=0.5, occurred_at="2026-01-02", scope="global")
    rate(shop, save(shop, "Forgotten"), "forget")
    shop.answer("finish", outcome="success", goal="Release", procedure=["bump: it", "tag"])
    command(shop, "notes", "export", *flags)

    def listed(**env):
        notes = json.loads(
            command(shop, "notes", "list", "--state", "all", "--json", **env).stdout
        )["notes"]
        return {n["id"]: n | {"outcomes": None} for n in notes}

    elsewhere = {"LODEMAP_HOME": str(tmp_path / "second")}
    assert command(shop, "notes", "import", flags[-1], **elsewhere).stdout == "imported 5 notes\n"
    assert "5 already known" in command(shop, "notes", "import", flags[-1], **elsewhere).stdout
    assert listed(**elsewhere) == listed()
    save(shop, "New")
    assert (
        flags[0] == "--markdown"
        or "is left alone" in command(shop, "notes", "export", *flags).stderr
    )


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
        ("title: Plan # checked", "title", "Plan"),
        ('title: "a\\ud800"', "title", "a?"),
        ("kind: Gotchas.", "kind", "gotcha"),
        ("tags: a; b", "tags", ["a", "b"]),
        ("created: 1970/01/02", "created", 86400),
        ("created: January 2nd, 1970", "created", 86400),
        ("created: 02.01.1970 00:01", "created", 86460),
        ("created: 13/01/1970", "created", 12 * 86400),
        ("confidence: 0,5", "confidence", 0.5),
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
    (path,) = json.loads(command(shop, "notes", "share", own, "--json").stdout)["paths"]
    (key,) = found(shop, "rounding")
    assert f"{key} fact (from the repository, {path}; pinned)" in shop.ask("recall")
    assert (
        "1 team note held back" in (text := shop.ask("brief", task="rounding")) and key not in text
    )
    assert key not in shop.ask("read", targets=["total"])
    command(shop, "trust")
    assert "from the repository" in shop.ask("brief") and key in shop.ask("read", targets=["total"])
    assert (
        opened(shop.write({"shop/cart.py": "class Cart:\n def total(): 1\n"}), key).state == "stale"
    )
    assert "is the repository's file" in command(shop, "notes", "erase", key).stderr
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
    assert "before sharing" in command(shop, "notes", "share", leak).stderr


def test_confirm_and_forget(shop):
    key = save(shop, "Rounds last", anchors=["total"])
    shop.write({"shop/cart.py": "class Cart:\n    def total(self): ...\n"})
    assert command(shop, "notes", "forget", key, "nope").returncode == 1
    assert found(shop) == []
    assert command(shop, "notes", "confirm", key).stdout == f"applied: {key} confirm\n"
    assert found(shop, state="live") == [key]


def test_erasing_an_episode_takes_its_tasks_words_too(project, home):
    project.answer("brief", task="Open the vault with xyzzy")
    command(project, "notes", "erase", project.answer("finish", outcome="success").episode)
    assert b"xyzzy" not in store_of(home).read_bytes()


@pytest.mark.parametrize(
    ("front", "doubt"),
    [
        ("created: 03/04/2025", "could be either of two days"),
        ("occurred_at: last week", "'last week' is not understood"),
        ("kind: idea", "kind 'idea' is ignored; use one of fact"),
        ("state: deprecated", "state 'deprecated' is ignored"),
        ("anchors:\n- {form: file, path: a, line: 99999999999999999999999}", "anchor is left out"),
    ],
)
def test_a_value_that_is_not_understood_is_reported(project, front, doubt):
    project.write({".lodemap/notes/a.md": f"---\n{front}\n---\nBody"})
    answer = project.answer("recall")
    assert answer.notes[0].text == "Body" and doubt in answer.warnings[0]
    assert doubt not in project.ask("brief")
    assert doubt in command(project, "notes", "import", ".lodemap/notes").stderr


def test_an_export_with_impossible_numbers_does_not_break_recall(project):
    notes = [{"id": "", "text": "Cents", "created": 1, "learning": {"uses": n}} for n in (-5, 1)]
    project.write({"a.json": json.dumps({"lodemap": 1, "notes": notes})})
    assert "item 1: Expected `int` >= 0" in command(project, "notes", "import", "a.json").stdout
    assert len(found(project, "cents")) == 1


def test_typed_anchors_may_name_lines_and_are_watched_once_confirmed(shop):
    typed = r"shop/cart.py:4, shop\tax.py#L1, `checkout()`, shop"
    shop.write({".lodemap/notes/a.md": f"---\nanchors: {typed}\n---\nBody"})
    (key,) = found(shop, state="live")
    rate(shop, key, "confirm")
    assert len(opened(shop, key).anchors) == 4
    shop.write({"shop/cart.py": "def checkout(): ...\n"})
    assert opened(shop, key).why == "the body of checkout changed"


def test_a_digest_of_many_files_can_be_shared(project):
    project.write({f"docs/a long name of a page {n}.txt": "" for n in range(600)})
    own = save(project, "Pages", kind="digest")
    assert "ignored" not in command(project, "notes", "share", own).stdout
    (key,) = found(project, scope="team", state="live")
    assert opened(project.write({"new.txt": ""}), key).why == "files in ./ changed since"
