"""The built extension, in a real VS Code. Starting it is slow, so each test is a whole visit."""

import json
import re
import shutil
import subprocess
from pathlib import Path

import pytest
from playwright.sync_api import expect

from lodemap_server.operations.catalogue import TOOLS
from tests.editors.shop import CHECKOUT, require_packages
from tests.editors.vscode import window_on, write_settings
from tests.support.processes import require, wait_until

EXTENSION = CHECKOUT / "editors/vscode"

pytestmark = pytest.mark.timeout(600)


@pytest.fixture(scope="session")
def vsix(tmp_path_factory):
    """Built in a copy, since tests run side by side."""
    for program in "npm", "code-server", "chromium":
        require(program)
    require_packages(EXTENSION)
    copy = tmp_path_factory.mktemp("extension") / "vscode"
    shutil.copytree(
        EXTENSION, copy, ignore=shutil.ignore_patterns("node_modules", "dist", "*.vsix")
    )
    (copy / "node_modules").symlink_to(EXTENSION / "node_modules")
    subprocess.run(["npm", "run", "vsix"], cwd=copy, check=True)
    return copy / "lodemap.vsix"


def install_as_pipx_does():
    """VS Code takes its PATH from a login shell, which knows nothing of the test environment."""
    link = Path.home() / ".local/bin/lodemap"
    link.parent.mkdir(parents=True)
    link.symlink_to(shutil.which("lodemap"))


def test_a_days_work(shop, vsix, agent_in, tmp_path):
    install_as_pipx_does()
    write_settings(tmp_path, {})
    with window_on(shop.root, vsix, tmp_path, "--disable-workspace-trust") as window:
        expect(window.status).to_have_text(re.compile("lodemap: 4 files"))
        navigate(window)
        search_by_intent(window)
        start_the_mcp_server(window)


def navigate(window):
    window.go_to("app.py", 5, 30)
    window.press("F12")
    window.expect_at("shop/cart.py", 11, 9)

    window.command("Peek References")
    expect(window.page.locator(".peekview-title .meta")).to_contain_text("References (2)")
    window.screenshot("references")
    window.press("Escape")

    window.command("Go to Symbol in Editor...")
    expect(window.choices).to_contain_text(["Cart", "__init__", "add", "total"])
    window.screenshot("outline")
    window.press("Escape")


def search_by_intent(window):
    window.command("lodemap: Search Code by Intent")
    window.input.fill("how much is there to pay")
    expect(window.choices.filter(has_text="Cart.total")).to_contain_text("shop/cart.py:11")
    window.screenshot("intent")
    window.input.fill("where tax is rounded")
    expect(window.choices.first).to_contain_text("shop/tax.py:1")
    window.press("Enter")
    window.expect_at("shop/tax.py", 1, 5)


def start_the_mcp_server(window):
    window.command("MCP: List Servers")
    window.choose("lodemap")
    window.choose("Start Server")
    window.command("MCP: List Servers")
    window.choose("lodemap")
    window.choose("Show Output")
    expect(window.page.locator(".output-view")).to_contain_text(f"Discovered {len(TOOLS)} tools")


def test_from_not_installed_to_trusted(shop, vsix, tmp_path):
    has_run = tmp_path / "has-run"
    shop.write(
        {
            ".vscode/settings.json": json.dumps({"lodemap.path": "${workspaceFolder}/run.sh"}),
            "run.sh": f'#!/bin/sh\ntouch {has_run}\nexec {shutil.which("lodemap")} "$@"\n',
        }
    )
    (shop.root / "run.sh").chmod(0o755)
    write_settings(tmp_path, {})
    with window_on(shop.root, vsix, tmp_path) as window:
        expect(window.toasts).to_contain_text("lodemap is not installed")
        expect(window.status).to_contain_text("not running")
        window.screenshot("not-installed")

        install_as_pipx_does()
        window.toasts.get_by_role("button", name="Try Again").click()
        expect(window.status).to_contain_text("6 files")
        window.go_to("app.py", 5, 30)
        window.press("F12")
        window.expect_at("shop/cart.py", 11, 9)
        window.screenshot("restricted")
        assert not has_run.exists()

        window.command("Workspaces: Manage Workspace Trust")
        window.page.get_by_role("button", name="Trust", exact=True).click()
        wait_until(has_run.exists)
        window.press("Escape")

        has_run.unlink()
        settings = json.loads((shop.root / ".vscode/settings.json").read_text())
        settings["[python]"] = {"lodemap.features.definition": False}
        shop.write({".vscode/settings.json": json.dumps(settings), "more.py": ""})
        expect(window.status).to_contain_text("7 files")
        window.go_to("app.py", 5, 30)
        window.press("F12")
        expect(window.page.locator(".monaco-editor-overlaymessage")).to_contain_text(
            "No definition"
        )
        window.command("Peek References")
        expect(window.page.locator(".peekview-title .meta")).to_contain_text("References (2)")
