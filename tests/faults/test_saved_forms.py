"""A file that cannot be read as it was saved is named, not passed over."""

import json


def test_a_name_that_a_syntax_error_hides(project):
    project.write({"a.ts": "\x1b[32mexport class Cart {\x1b[0m\n  total(): string {}\n}\n"})
    assert "it may be hidden in a.ts (" in project.refusal("definition", target="total")
    assert "hidden" not in project.refusal("definition", target="absent")


def test_a_team_note_that_is_not_indexed(project):
    project.write({".lodemap/notes/a.md": "Use cents\0\n"})
    assert "a.md is not used: it is not indexed: binary" in project.ask("recall")
    assert "Use cents" in project.write({".lodemap/notes/a.md": "Use cents\n"}).ask("recall")


def test_a_version_that_is_written_as_text(project):
    text = json.dumps({"version": "1", "facts": [{"text": "Use cents"}]})
    assert project.answer("notes.import", documents=[{"name": "a.json", "text": text}]).items[0].id


def test_settings_that_were_pasted_with_their_fence_or_a_hard_space(shop):
    for text in '```toml\nignore = ["b.py"]\n```\n', 'ignore\xa0= ["b.py"]\n':
        assert ".lodemap.toml is not used" in shop.write({".lodemap.toml": text}).ask("outline")
