"""The manual names everything that users can set or call."""

import re
import tomllib
from pathlib import Path

import pytest

from lodemap.main import lodemap
from lodemap_index.files import settings
from lodemap_server.api.arguments import arguments_of
from lodemap_server.api.catalog import TOOLS

CHECKOUT = Path(__file__).parent.parent


def page(name):
    return (CHECKOUT / "docs" / name).read_text("utf-8")


def manual():
    return "\n# ".join(path.read_text("utf-8") for path in sorted(CHECKOUT.glob("docs/*.md")))


@pytest.mark.parametrize("tool", TOOLS, ids=lambda tool: tool.name)
def test_each_argument_and_choice_of_a_tool(tool):
    section = re.split(r"\n##? ", manual().partition(f"\n## {tool.name}\n")[2])[0]
    for argument in arguments_of(tool.request):
        for word in argument.name, *argument.choices:
            assert f"`{word}`" in section


def test_each_other_command():
    for name in lodemap.commands.keys() - {tool.name for tool in TOOLS}:
        assert f"`lodemap {name}" in manual()


def test_each_setting_and_variable():
    sources = "".join(path.read_text("utf-8") for path in CHECKOUT.glob("*/lodemap*/**/*.py"))
    for name in *settings.KEYS, *settings.USER_KEYS, *re.findall(r"LODEMAP_[A-Z_]+", sources):
        assert f"`{name}`" in page("settings.md")


def test_the_example_settings_are_valid(project):
    example = re.search(r"```toml\n(.*?)```", page("settings.md"), re.DOTALL)[1]
    assert tomllib.loads(example).keys() == settings.KEYS.keys()
    assert project.write({".lodemap.toml": example}).answer("status").warnings == []


def test_links_lead_somewhere():
    for path in CHECKOUT / "README.md", *CHECKOUT.glob("docs/*.md"):
        for link in re.findall(r"\]\(([\w./-]+)[#)]", path.read_text("utf-8")):
            assert (path.parent / link).exists(), (path.name, link)


def test_the_files_that_the_architecture_names_exist():
    named = re.findall(
        r"`(cli|index|lsp|mcp|server|verify)/([a-z_/]+\.py)`", page("architecture.md")
    )
    assert len(named) > 20
    for folder, path in named:
        assert list((CHECKOUT / folder).glob(f"lodemap*/{path}")), (folder, path)
