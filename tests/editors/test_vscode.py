"""The built extension, in a real VS Code. Starting it is slow, so each test is a whole visit."""

import json
import re
import shutil
import subprocess
from pathlib import Path

import pytest
from playwright.sync_api import expect

from lodemap_server.api.catalog import TOOLS
from tests.editors.shop import CHECKOUT, notes_of, require_packages
from tests.editors.vscode import BOTH_THEMES, window_on, write_settings
from tests.support.processes import require, wait_until
from tests.support.systems import require_posix

EXTENSION = CHECKOUT / "editors/vscode"
BY_HAND = "Round once, never per item."
BY_AGENT = "Prices are stored without VAT."
OUTDATED = "A refund is a negative price."

pytestmark = pytest.mark.timeout(1200)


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
    """The PATH of VS Code has no lodemap, as when it is started from a desktop."""
    link = Path.home() / ".local/bin/lodemap"
    link.parent.mkdir(parents=True)
    link.symlink_to(shutil.which("lodemap"))


def test_a_days_work(shop, vsix, agent_in, tmp_path):
    install_as_pipx_does()
    write_settings(tmp_path, BOTH_THEMES)
    with window_on(shop.root, vsix, tmp_path, "--disable-workspace-trust") as window:
        expect(window.status).to_have_text(re.compile("lodemap: 4 files"))
        navigate(window)
        agent = agent_in(shop.root, "--format", "json")
        share_notes(window, agent)
        mend_stale_notes(window, agent, shop)
        edit_a_note(window, agent, shop)
        move_a_note(window, agent)
        search_by_intent(window)
        rename(window, shop)
        note_unsaved_code(window, agent)
        type_a_method(window, shop)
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


def share_notes(window, agent):
    window.command("Focus on lodemap Notes View")
    expect(window.page.get_by_text("No notes yet.")).to_be_visible()
    window.widen_side_bar()
    window.screenshot("no-notes")

    window.go_to("shop/cart.py", 12, 1)
    window.press("Shift+ArrowDown", "Shift+ArrowDown", "Control+k", "a")
    prompt = window.page.locator(".quick-input-message")
    expect(prompt).to_contain_text("shop/cart.py:12-13")
    too_long = "long " * 10_000
    window.input.fill(too_long)
    window.press("Enter")
    expect(prompt).to_contain_text(re.compile("not saved: .* characters", re.IGNORECASE))
    expect(window.input).to_have_value(too_long)
    window.screenshot("not-saved")
    window.input.fill(BY_HAND)
    window.screenshot("save-note")
    window.press("Enter")
    expect(window.notes).to_contain_text([BY_HAND])
    expect(window.lenses).to_contain_text([BY_HAND])
    assert notes_of(agent, query="rounding each item") == {BY_HAND: ["Cart.total"]}

    agent.ask("remember", text=BY_AGENT, kind="gotcha", anchors=["with_tax"])
    agent.ask("remember", text=OUTDATED, anchors=["Cart.add"])
    expect(window.notes).to_contain_text([OUTDATED, BY_AGENT, BY_HAND])


def mend_stale_notes(window, agent, shop):
    cart = shop.root / "shop/cart.py"
    cart.write_text(cart.read_text().replace("append(cents)", "append(max(cents, 0))"))
    stale = window.notes.filter(has_text="Stale")
    expect(stale).to_contain_text([OUTDATED])
    expect(window.lenses.filter(has_text=OUTDATED)).to_contain_text("stale")
    window.go_to("shop/cart.py", 13, 18)
    window.command("Show or Focus Hover")
    expect(window.hover).to_contain_text(BY_AGENT)
    window.screenshot("notes")

    window.command("lodemap: Search Notes")
    expect(window.choices).to_have_count(3)
    window.screenshot("search-notes")
    window.input.fill("VAT")
    window.press("Enter")
    window.expect_at("shop/tax.py", 1, 1)

    window.press_on(stale, "Read Note")
    expect(window.page.locator(".editor-instance")).to_contain_text(re.compile(r"Stale:.*chang"))
    window.screenshot("read-note")
    window.press_on(stale, "Confirm Note")
    expect(stale).to_have_count(0)
    window.press_on(window.notes.filter(has_text=OUTDATED), "Forget Note")
    expect(window.notes).to_contain_text([BY_AGENT, BY_HAND])
    expect(window.notes).to_have_count(2)
    assert notes_of(agent).keys() == {BY_AGENT, BY_HAND}
    window.toasts.get_by_role("button", name="Restore").click()
    expect(window.notes).to_have_count(3)


def edit_a_note(window, agent, shop):
    (key,) = (note["id"] for note in agent.data("recall")["notes"] if note["text"] == BY_HAND)
    tab = window.page.locator(".tab", has_text="Edit note")

    def text():
        return agent.data("recall", ids=[key])["notes"][0]["text"]

    window.go_to("shop/cart.py", 11, 1)
    window.lenses.locator("a", has_text=BY_HAND).click()
    expect(window.choices).to_contain_text(["Read", "Edit", "Move", "Forget"])
    window.screenshots("note-menu")
    window.choose("Edit Note")
    expect(window.page.locator(".editor-group-container.active")).to_contain_text("Edit note")
    more = "\n\n" + "Or the cents drift, é. " * 30 + "End"
    window.press("Control+End")
    window.page.keyboard.insert_text(more)
    window.press("Control+s")
    wait_until(lambda: text() == BY_HAND + more, 90)
    window.screenshots("edit-note")

    window.page.keyboard.insert_text(" long" * 4000)
    window.press("Control+s")
    expect(window.toasts.filter(has_text="Failed to save")).to_contain_text("over the limit")
    expect(tab).to_have_class(re.compile("dirty"))
    window.command("Notifications: Clear All Notifications")

    window.page.locator(".editor-group-container.active .view-lines").click()
    window.press("Control+a")
    window.page.keyboard.insert_text(BY_HAND)
    subprocess.run(
        ["lodemap", "notes", "edit", key, "--text", "Theirs."], cwd=shop.root, check=True
    )
    window.press("Control+s")
    expect(window.page.get_by_role("dialog")).to_contain_text("Theirs.")
    window.screenshots("note-conflict")
    assert text() == "Theirs."
    window.page.get_by_role("button", name="Overwrite").click()
    wait_until(lambda: text() == BY_HAND, 90)
    expect(tab).not_to_have_class(re.compile("dirty"))
    window.command("View: Close Editor")


def move_a_note(window, agent):
    window.go_to("shop/cart.py", 6, 9)
    window.press_on(window.notes.filter(has_text=BY_HAND), "Move Note")
    expect(window.choices).to_contain_text(["shop/cart.py:6"])
    window.screenshots("move-note")
    window.press("Enter")
    wait_until(lambda: notes_of(agent)[BY_HAND] == ["Cart.__init__"], 90)
    window.lenses.locator("a", has_text=BY_HAND).click()
    window.choose("Edit Anchors")
    window.choose("Add an Anchor")
    expect(window.choices).to_contain_text(["at the cursor"])
    window.input.fill("with_tax")
    window.press("Enter")
    wait_until(lambda: notes_of(agent)[BY_HAND] == ["Cart.__init__", "with_tax"], 90)
    window.lenses.locator("a", has_text=BY_HAND).click()
    window.choose("Edit Anchors")
    window.choose("#with_tax")
    wait_until(lambda: notes_of(agent)[BY_HAND] == ["Cart.__init__"], 90)
    window.lenses.locator("a", has_text=BY_HAND).click()
    window.choose("Move Note")
    expect(window.choices).to_contain_text(["at the cursor"])
    window.input.fill("checkout")
    window.press("Enter")
    wait_until(lambda: notes_of(agent)[BY_HAND] == ["checkout"], 90)
    expect(window.lenses.filter(has_text=BY_HAND)).to_have_count(0)


def note_unsaved_code(window, agent):
    window.go_to("app.py", 2, 1)
    window.page.keyboard.insert_text("def refund(): pass")
    window.press("Control+k", "a")
    window.input.fill("Not for gifts.")
    window.press("Enter")
    expect(window.notes.first).to_contain_text("Not for gifts.")
    assert agent.data("recall")["notes"][0]["why"] == "refund is not saved yet in an editor"
    window.command("File: Save All Files")
    wait_until(lambda: "why" not in agent.data("recall")["notes"][0], 90)


def search_by_intent(window):
    window.command("lodemap: Search Code by Intent")
    window.input.fill("how much is there to pay")
    expect(window.choices.filter(has_text="Cart.total")).to_contain_text("shop/cart.py:11")
    window.screenshot("intent")
    window.input.fill("where tax is rounded")
    window.press("Enter")  # While the list is still that of the earlier query.
    window.expect_at("shop/tax.py", 1, 5)


def rename(window, shop):
    shop.write({"rules.yaml": "jobs: 2\nstep: with_tax\n"})
    window.press("F2")
    window.page.locator("input.rename-input").fill("taxed")
    window.press("Enter")
    wait_until(lambda: "return taxed(" in (shop.root / "shop/cart.py").read_text(), 90)
    warning = window.toasts.filter(has_text="left to check")
    expect(warning).to_contain_text(
        "1 possible use left to check by hand (in a configuration file)"
    )
    window.screenshots("rename-warning")
    warning.get_by_role("button", name="Show Places").click()
    left = window.page.get_by_role("tree", name="Left to Check").get_by_role("treeitem")
    expect(left).to_contain_text(["rules.yaml:2"])
    left.click()
    window.expect_at("rules.yaml", 2, 7)
    window.screenshots("left-to-check")
    window.press_on(left, "Dismiss")
    expect(left).to_have_count(0)


def type_a_method(window, shop):
    page, path = window.page, shop.root / "shop/cart.py"
    suggestions = page.locator(".suggest-widget .monaco-list-row")
    window.go_to("shop/cart.py", 6, 9)
    window.press("End", "Enter")
    page.keyboard.type("if self.")
    expect(suggestions).to_contain_text(["add", "prices", "total"])
    window.screenshots("completion")
    page.keyboard.type("add(")
    expect(page.locator(".parameter-hints-widget .parameter.active")).to_have_text("cents")
    window.screenshots("signature-help")
    page.keyboard.type("Repo")
    expect(suggestions.first).to_contain_text(re.compile("Report.*app"))
    # Accepting an item closes the list, which makes VS Code drop a resolve that is under way.
    expect(suggestions.first.locator(".can-expand-details")).to_have_count(1)
    window.press("Enter", "Escape", "Escape")
    expect(page.locator(".view-line").filter(has_text="from app import Report")).to_be_visible()

    # The line has no colon yet, and the class must be whole all the same.
    expect(page.locator(".squiggly-error")).to_have_count(1)
    window.command("Go to Next Problem (Error")
    expect(page.locator(".marker-widget")).to_contain_text("expected `:`")
    window.screenshots("syntax-error")
    window.press("Escape")
    window.go_to("app.py", 5, 30)
    window.press("F2")
    page.locator("input.rename-input").fill("amount")
    window.press("Enter")
    wait_until(lambda: "def amount(" in path.read_text(), 90)
    assert "if self.add(Report)\n" in path.read_text()
    assert "cart.amount()" in wait_until(
        lambda: "amount" in (text := (shop.root / "app.py").read_text()) and text, 90
    )


def start_the_mcp_server(window):
    window.command("MCP: List Servers")
    window.choose("lodemap")
    window.choose("Start Server")
    window.command("MCP: List Servers")
    window.choose("lodemap")
    window.choose("Show Output")
    expect(window.page.locator(".output-view")).to_contain_text(f"Discovered {len(TOOLS)} tools")


def test_from_not_installed_to_trusted(shop, vsix, tmp_path):
    require_posix("a shell script")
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
        window.command("MCP: List Servers")
        expect(window.choices.first).to_contain_text(re.compile("Add Server|stdio"))
        expect(window.choices.filter(has_text="lodemap")).to_have_count(0)
        window.press("Escape")
        assert not has_run.exists()

        window.command("Workspaces: Manage Workspace Trust")
        window.page.get_by_role("button", name="Trust", exact=True).click()
        wait_until(has_run.exists, 90)
        window.press("Escape")

        settings = json.loads((shop.root / ".vscode/settings.json").read_text())
        settings["[python]"] = {"lodemap.features.definition": False}
        shop.write({".vscode/settings.json": json.dumps(settings)})
        wait_until(lambda: finds_no_definition(window), 180)
        window.command("Peek References")
        expect(window.page.locator(".peekview-title .meta")).to_contain_text("References (2)")


def finds_no_definition(window):
    window.go_to("app.py", 5, 30)
    window.press("F12")
    try:
        message = window.page.locator(".monaco-editor-overlaymessage")
        expect(message).to_contain_text("No definition", timeout=5000)
    except AssertionError:
        return False
    return True
