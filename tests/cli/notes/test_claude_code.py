import json
import re

import pytest

from lodemap_memory.exchange import claude_code, memory_index
from tests.support.notes import command, found, opened

INDEX = """\
# Shop memory

> One line per entry. Edit the memory files, not this index.

## Feedback
- [Real database](feedback_testing.md) — no mocks in tests
- [Who I work with](user_role.md) — a Go developer

## Gotchas
- Cart.total rounds once, at the end
  - never per line
"""
RULE = """\
---
name: real-database
description: "Tests use a real database"
metadata:
  node_type: memory
  type: feedback
  modified: 2026-09-24T11:40:43.159Z
---

Do not mock the database.

**Why:** a mock hid a broken migration.
"""
MEMORY = {
    "MEMORY.md": INDEX,
    "feedback_testing.md": RULE,
    "user_role.md": "---\nname: Role\ndescription: Knows Go\ntype: user\n---\nNew to Python.",
    "freeze.md": "---\nname: Freeze\ntype: project\n---\nNo merges after 5 March.",
    "tracker.md": "---\nname: Bugs\ntype: reference\n---\nBugs are in the tracker's SHOP board.",
    "debugging.md": "# Debugging\n\nSet SHOP_TRACE to see queries.",
}


@pytest.fixture(autouse=True)
def user(home, monkeypatch, tmp_path_factory):
    folder = tmp_path_factory.mktemp("user")
    monkeypatch.setenv("LODEMAP_DAEMON", "off")
    monkeypatch.setenv("HOME", str(folder))
    monkeypatch.setenv("USERPROFILE", str(folder))
    return folder


def write(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text, "utf-8")
    return folder


def memory_of(project, config):
    return config / "projects" / re.sub(r"[^A-Za-z0-9]", "-", str(project.root)) / "memory"


def test_its_memory_is_found_and_imported_once(shop, user):
    folder = memory_of(shop, user / ".claude")
    assert f"Claude Code has no {folder}" in command(shop, "notes", "import").stderr
    write(folder, MEMORY)
    assert command(shop, "notes", "import").stdout == f"imported 6 notes\nfrom {folder}\n"
    notes = {note.title: note for key in found(shop) for note in [opened(shop, key)]}
    assert {title: note.kind for title, note in notes.items()} == {
        "Gotchas": "gotcha",
        "real-database": "rule",
        "Role": "preference",
        "Freeze": "fact",
        "Bugs": "reference",
        "": "fact",
    }
    assert notes["Gotchas"].text == "Cart.total rounds once, at the end\n  - never per line"
    assert notes["Gotchas"].anchors[0].name == "Cart.total"
    assert notes["real-database"].created == "2026-09-24T11:40:43Z"
    assert command(shop, "notes", "import").stdout.startswith("imported 0 notes; 6 already known")


def test_a_file_that_was_rewritten_replaces_its_note_unless_that_was_edited(shop, user):
    folder = write(memory_of(shop, user / ".claude"), {"feedback_testing.md": RULE})
    command(shop, "notes", "import")
    (first,) = found(shop)
    write(folder, {"feedback_testing.md": RULE.replace("Do not", "Only in unit tests")})
    command(shop, "notes", "import")
    (second,) = found(shop)
    assert (opened(shop, first).state, "unit" in opened(shop, second).text) == ("superseded", True)
    command(shop, "notes", "edit", second, "--text", "My own words")
    write(folder, {"feedback_testing.md": RULE.replace("Do not", "Always")})
    command(shop, "notes", "import")
    assert second in found(shop) and len(found(shop)) == 2


def test_worktrees_and_subfolders_share_the_main_checkouts(shop, user, tmp_path):
    folder = write(memory_of(shop, user / ".claude"), {"MEMORY.md": "- Use cents"})
    shop.git("worktree", "add", "-q", str(tmp_path / "other"))
    for root in shop.root / "shop", tmp_path / "other", tmp_path / "other/shop":
        assert f"from {folder}\n" in command(shop, "notes", "import", "--root", str(root)).stdout


def test_variables_and_settings_move_it(project, user):
    def source(**env):
        return command(project, "notes", "import", **env).stdout.splitlines()[1]

    folders = [memory_of(project, user / "c"), user / "c/projects/x/memory", user / "a", user / "b"]
    for folder in folders:
        write(folder, {"MEMORY.md": "- Use cents"})
    moved = {"CLAUDE_CONFIG_DIR": str(user / "c")}
    assert source(**moved) == f"from {folders[0]}"
    assert source(**moved, CLAUDE_CODE_PROJECT_DIR_NAME="x") == f"from {folders[1]}"
    for broken in "{", "[]", '{"autoMemoryDirectory": "a"}', '{"autoMemoryDirectory": 1}':
        write(user, {"c/settings.json": broken})
        assert source(**moved) == f"from {folders[0]}"
    write(user, {".claude/settings.json": '{"autoMemoryDirectory": "~/a"}'})
    assert source() == f"from {user / 'a'}"
    project.write({".claude/settings.json": json.dumps({"autoMemoryDirectory": str(user / "b")})})
    assert source() == f"from {user / 'a'}"
    assert "run `lodemap trust`" in command(project, "notes", "import").stderr
    command(project, "trust")
    assert source() == f"from {user / 'b'}"


@pytest.mark.parametrize(
    ("path", "name"),
    [
        ("/home/me/my_app.v2", "-home-me-my-app-v2"),
        ("C:\\Users\\Me\\A b", "C--Users-Me-A-b"),
        ("/cafe\u0301/\U0001f600", "-caf----"),
        ("/" + "a" * 250, "-" + "a" * 199 + "-feo44x"),
    ],
)
def test_a_projects_name(path, name):
    assert claude_code.project_name(path) == name


@pytest.mark.parametrize(
    "pointer",
    [
        "- [Tests](tests.md) — run them with make",
        "- [Gone [old]](gone.md) — its file was deleted",
        "* **[Tests](./tests.md#unit)**: run them\n  with make",
        "1. [Tests](tests.md)\n2. [Two words](two%20words.md)",
        "[Tests](tests.md) — run them\n[Gone](gone.md) — no bullet",
        "- `tests.md` - run them with make",
        "- [[tests]] — run them with make",
        "See memory/tests.md for the details of running them.",
        "- **Unit testing**: see [tests.md](tests.md)",
        "- Feedback\n  - [Tests](tests.md) — run them",
        "The other topics are in these files:\n- tests.md",
        "| File | About |\n|---|---|\n| [Tests](tests.md) | running them |",
        "<!-- kept by\na script -->\n\n---",
    ],
)
def test_what_only_points_is_no_note(pointer):
    assert not list(memory_index.entries(f"# Index\n{pointer}\n", {"tests.md", "two words.md"}))


@pytest.mark.parametrize(
    ("written", "texts"),
    [
        ("- One\n* Two,\n  wrapped\n\nThree\nlines", ["One", "Two,\n  wrapped", "Three\nlines"]),
        ("##\xa0Title\n-\xa0One\n-\xa0Two", ["One", "Two"]),
        ("  - One\n  - Two", ["One", "Two"]),
        ("- Use pnpm (see [tests](tests.md))", ["Use pnpm (see [tests](tests.md))"]),
        ("- README.md is generated", ["README.md is generated"]),
        ("- [Plan](docs/plan.md) is binding", ["[Plan](docs/plan.md) is binding"]),
        ("- [Board](https://example.org/a.md)", ["[Board](https://example.org/a.md)"]),
        ("- [Tests](tests.md)\n  - They need Redis running", ["They need Redis running"]),
        ("- They need Redis running\n  - Details: tests.md", ["They need Redis running"]),
        ("To release:\n\n- bump\n- tag\n\nDone", ["To release:\n- bump\n- tag", "Done"]),
        ("1. Bump\n2. Tag\n- Other", ["1. Bump\n2. Tag", "Other"]),
        ("- Run\n```sh\n# all\n\n- x\n```\n- Next", ["Run\n```sh\n# all\n\n- x\n```", "Next"]),
        ("| a | b |\n|---|---|\n| 1 | 2 |", ["| a | b |\n|---|---|\n| 1 | 2 |"]),
        ("- This file format is binary", ["This file format is binary"]),
    ],
)
def test_what_the_index_itself_says_is_kept(written, texts):
    assert [entry.text for entry in memory_index.entries(written, {"tests.md"})] == texts


def test_a_heading_gives_the_title_and_the_kind():
    written = (
        "---\nname: x\n---\n## Key decisions (2026)\n- A\n**User Preferences:**\n- B\n\n"
        "Decision engine\n---\n- C"
    )
    assert [(e.line, e.heading, e.kind) for e in memory_index.entries(written, ())] == [
        (5, "Key decisions (2026)", "decision"),
        (7, "User Preferences", "preference"),
        (11, "Decision engine", "fact"),
    ]
