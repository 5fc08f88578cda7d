import pytest

FILES = {"a.py": "def a(): ...", "gen/b.py": "def b(): ...", "gen/keep.py": "def keep(): ..."}


def test_the_longer_of_ignore_and_include_wins(project):
    project.write(FILES | {".lodemap.toml": 'ignore = ["gen/"]\ninclude = ["gen/keep.py"]'})
    assert project.names() == {"a", "keep"}
    assert ".lodemap.toml: gen/" in project.ask("status", path="gen/b.py")


def test_extensions_and_suffixes_choose_a_language(project):
    project.write(
        {"a.pyx": "def fast(): ...", "b-script.txt": "function slow() {}", "c.txt": "def no(): ..."}
    )
    assert project.names() == set()
    project.write(
        {".lodemap.toml": '[extensions]\npyx = "python"\n[suffixes]\n"-script.txt" = "javascript"'}
    )
    assert project.names() == {"fast", "slow"}


def test_a_script_is_known_by_its_first_line(project):
    assert project.write({"bin/tool": "#!/usr/bin/env python3\ndef main(): ..."}).names() == {
        "main"
    }


def test_the_size_cap_applies_at_once(project):
    assert project.write({"a.py": "def a(): ...\n" + "#" * 200}).names() == {"a"}
    assert project.write({".lodemap.toml": "max_file_bytes = 100"}).names() == set()
    (project.root / ".lodemap.toml").unlink()
    assert project.names() == {"a"}


@pytest.mark.parametrize(
    ("line", "warning"),
    [
        ('ignroe = ["x"]', "unknown key 'ignroe'; did you mean `ignore`?"),
        ('include = "x"', "`include` is not used: it must be a list"),
        ('include = ["a\\\\"]', "malformed pattern"),
        ("max_file_bytes = true", "must be a number of bytes"),
        ('extensions = [".x"]', "must map endings to languages"),
        ('extensions = {x = "cobol"}', "names the language 'cobol'"),
    ],
)
def test_a_bad_key_is_warned_of_in_every_answer_and_costs_only_itself(project, line, warning):
    project.write(FILES | {".lodemap.toml": f'ignore = ["gen/"]\n{line}'})
    assert warning in project.ask("definition", target="a")
    assert warning in project.refusal("definition", target="b")


def test_a_broken_file_is_warned_of_until_it_is_mended(project):
    project.write(FILES | {".lodemap.toml": "ignore = ["})
    assert "warning: .lodemap.toml is not used" in project.ask("definition", target="b")
    assert "warning" not in project.write({".lodemap.toml": ""}).ask("definition", target="b")


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_settings_as_windows_saves_them(project, encoding):
    project.write(FILES | {".lodemap.toml": '# é\r\nignore = ["gen/"]\r\n'.encode(encoding)})
    assert project.names() == {"a"}


def test_a_pattern_cannot_stall_the_walk(project):
    project.write({".gitignore": "*a" * 25 + "b\n", "a" * 100 + ".py": "def f(): ..."})
    assert project.names() == {"f"}
