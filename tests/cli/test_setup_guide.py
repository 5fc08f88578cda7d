"""`lodemap setup --guide`."""

import pytest

from lodemap_server.client.setup import guide
from tests.cli.test_setup import setup, tree, user  # noqa: F401

# ruff: noqa: F811

BEGIN, END = "<!-- lodemap:begin -->", "<!-- lodemap:end -->"
BLOCK = f"{BEGIN}\n{guide.text()}{END}"


@pytest.mark.parametrize(
    "content",
    [
        None,
        b"",
        b"\n",
        b"# Rules\n",
        b"# Rules",
        b"# Rules\n\n\n",
        b"\xef\xbb\xbf",
        b"\xef\xbb\xbf# Rules\r\n\r\nBe brief.\r\n",
        b"# Mixed\r\nline\nendings\r\n",
        b"# Old\rMac\r",
        b"caf\xe9\n",
        "\ufeff# Rules\r\n".encode("utf-16-le"),
        f"The block starts at `{BEGIN}`.\n".encode(),
    ],
)
def test_it_is_added_once_and_removal_gives_back_every_byte(user, project, content):
    path = project.root / "AGENTS.md"
    if content is not None:
        path.write_bytes(content)
    before = tree(project)
    assert "+## Navigating" in setup("--guide", "--dry-run") and tree(project) == before
    setup("--guide")
    written, content = path.read_bytes(), content or b""
    block = BLOCK.replace("\n", "\r\n") if b"\r" in content else BLOCK
    assert block.encode("utf-16-le" if b"\0" in content else "ascii") in written
    assert written.startswith(content.rstrip(b"\r\n\0")) and tree(user) == {}
    assert "is up to date" in setup("--guide") and path.read_bytes() == written
    setup("--remove")
    assert tree(project) == before


@pytest.mark.parametrize(
    ("page", "rest"), [("a\n\n{}\n\nb\n", "a\n\nb\n"), ("{}\nb\n", "b\n"), ("a\n{}\nb", "a\nb")]
)
def test_an_older_block_is_replaced_where_it_stands(user, project, page, rest):
    path = project.root / "CLAUDE.md"
    path.write_bytes(page.format(f"{BEGIN}\nold\n{END}").encode())
    setup("--guide", "CLAUDE.md")
    assert path.read_text() == page.format(BLOCK)
    setup("--guide", "CLAUDE.md", "--remove")
    assert path.read_text() == rest


@pytest.mark.parametrize(
    ("page", "reason"),
    [
        (f"{BEGIN}\nmine\n", "one line"),
        (f"{END}\nmine\n{BEGIN}\n", "one line"),
        (f"{BLOCK}\nmine\n{BLOCK}\n", "one line"),
        ("docs/AGENTS.md", "how git keeps a link"),
    ],
)
def test_a_file_that_it_could_damage_is_left(user, project, page, reason):
    (project.root / "AGENTS.md").write_bytes(page.encode())
    assert reason in setup("--guide", status=1)
    setup("--remove", status=int("lodemap:" in page))
    assert tree(project) == {"AGENTS.md": page.encode()}


def test_a_link_is_followed_inside_the_project_alone(user, project):
    project.write({"AGENTS.md": b"# Rules\n"})
    user.write({"private.md": b"hush\n"})
    (project.root / "CLAUDE.md").symlink_to("AGENTS.md")
    (project.root / "GEMINI.md").symlink_to(user.root / "private.md")
    setup("--guide", "CLAUDE.md")
    assert "is up to date" in setup("--guide") and (project.root / "CLAUDE.md").is_symlink()
    assert "out of the project" in setup("--guide", "GEMINI.md", status=1)
    setup("--remove")
    assert tree(project) == {
        "AGENTS.md": b"# Rules\n",
        "CLAUDE.md": b"# Rules\n",
        "GEMINI.md": b"hush\n",
    }


def test_removing_one_host_leaves_it_for_the_others(user, project):
    setup("zed", "--guide")
    assert tree(user) and "the guide stays in AGENTS.md" in setup("zed", "--remove")
    assert not tree(user) and list(tree(project)) == ["AGENTS.md"]


def test_outside_a_project_it_is_refused_but_hosts_can_still_be_removed(user, monkeypatch):
    monkeypatch.chdir(user.root)
    assert "home or top folder" in user.run("setup", "zed", "--guide").stderr and not tree(user)
    assert "nothing to remove" in setup("--remove")
