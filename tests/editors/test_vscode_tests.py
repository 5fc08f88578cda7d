"""The Testing view, in a real VS Code. Starting it is slow, so this is one long visit."""

import json
import re
import shutil
import subprocess
import sys
import venv
import zipfile
from urllib.parse import urlencode

import pytest
from playwright.sync_api import expect

from tests.editors.test_vscode import install_as_pipx_does, vsix  # noqa: F401
from tests.editors.vscode import window_on, write_settings
from tests.support.processes import started_under, wait_until
from tests.support.sample_projects import replace, undo
from tests.support.tested_shop import HANGING, TESTED_SHOP
from tests.verify.conftest import plain_python  # noqa: F401

pytestmark = pytest.mark.timeout(900)

PYTEST_ENABLED = "python.testing.pytestEnabled"


def install_a_rival(folder):
    """It has the Python extension's id and its switch, and no code."""
    switch = {PYTEST_ENABLED: {"type": "boolean", "default": False, "scope": "resource"}}
    manifest = {
        "publisher": "ms-python",
        "name": "python",
        "version": "1.0.0",
        "engines": {"vscode": "*"},
        "contributes": {"configuration": {"properties": switch}},
    }
    with zipfile.ZipFile(folder / "rival.vsix", "w") as archive:
        archive.writestr("extension/package.json", json.dumps(manifest))
    places = ["--user-data-dir", folder / "data", "--extensions-dir", folder / "extensions"]
    subprocess.run(
        ["code-server", *places, "--install-extension", folder / "rival.vsix"], check=True
    )


class View:
    def __init__(self, window):
        self.window, page = window, window.page
        self.rows = page.locator(".test-explorer .monaco-list-row")
        self.summary = page.locator(".test-explorer .result-summary")
        self.gutter = page.locator(".testing-run-glyph")

    def row(self, label):
        return self.rows.and_(self.window.page.locator(f"[aria-label^='{label}']"))

    def expect_state(self, label, state):
        """By its icon, as a row's label is not kept up during a run."""
        icon = "codicon-modifier-spin" if state == "running" else f"codicon-testing-{state}-icon"
        expect(self.row(label).locator(".computed-state")).to_have_class(re.compile(icon))

    def expand(self, *labels):
        for label in labels:
            expect(self.row(label)).to_have_attribute("aria-expanded", re.compile("true|false"))
            if self.row(label).get_attribute("aria-expanded") != "true":
                self.row(label).locator(".monaco-tl-twistie").click()

    def lens(self, title):
        """Until the server has answered, VS Code shows the lenses of before, which are no links."""
        return self.window.lenses.locator("a", has_text=title)

    def run(self, label):
        self.row(label).hover()
        self.row(label).get_by_role("button", name="Run Test").click()


def test_a_days_tests(new_project, vsix, home, tmp_path):  # noqa: F811
    shop = new_project("my shöp").write(TESTED_SHOP).commit()
    install_as_pipx_does()
    write_settings(tmp_path, {})
    install_a_rival(tmp_path)
    with window_on(shop.root, vsix, tmp_path) as window:
        window.page.set_viewport_size({"width": 1280, "height": 800})
        view = View(window)
        trust(window, view)
        run_without_a_runner(window, view, shop)
        run_all(window, view)
        open_a_failure(window, view, shop)
        run_a_lens_on_unsaved_code(window, view, shop)
        run_what_changes_reach(window, view, shop)
        follow_buffers_and_files(window, view, shop)
        cancel(window, view, shop, home)
        give_way(window, view, shop)
        open_two_folders(window, view, shop)


def configure(shop, settings):
    shop.write({".vscode/settings.json": json.dumps(settings)})


def trust(window, view):
    expect(window.status).to_contain_text("files")
    window.go_to("tests/test_tax.py", 4, 1)
    window.command("Run the Tests That My Changes Reach")
    expect(window.toasts).to_contain_text("no tests in Restricted Mode")
    expect(view.gutter).to_have_count(0)
    window.command("Notifications: Clear All Notifications")
    window.command("Workspaces: Manage Workspace Trust")
    window.page.get_by_role("button", name="Trust", exact=True).click()
    window.press("Escape")
    window.go_to("tests/test_share.py", 1, 1)
    expect(view.gutter).to_have_count(5)
    window.command("Testing: Focus on Test Explorer View")
    window.widen_side_bar()
    view.expand("pytest", "tests", "test_share.py", "TestShare", "test_tax.py")
    window.screenshot("listed")


def run_without_a_runner(window, view, shop):
    environment = shop.root / ".venv"
    venv.create(environment)
    window.command("Test: Run All Tests")
    view.expect_state("pytest", "error")
    results = window.page.get_by_role("tree", name="Test Result Messages")
    expect(results).to_contain_text("No module named pytest")
    shutil.rmtree(environment)
    environment.symlink_to(sys.prefix)


def run_all(window, view):
    window.command("Test: Run All Tests")
    view.expect_state("test_nobody", "failed")
    view.expect_state("test_later", "skipped")
    view.expect_state("pytest", "failed")
    view.expect_state("test_tax ", "passed")
    expect(view.summary).to_contain_text("4/5")
    view.expand("test_some")
    view.expect_state("[4]", "passed")
    expect(window.page.locator(".testing-run-glyph.codicon-testing-failed-icon")).to_have_count(2)
    window.screenshot("ran")


def open_a_failure(window, view, shop):
    view.row("test_nobody").click()
    peek = window.page.locator(".zone-widget.test-output-peek")
    expect(peek).to_contain_text("ZeroDivisionError")
    window.screenshot("message")
    peek.get_by_role("button", name="Collapse Stack Frames").click()
    expect(peek).to_contain_text("prices.py")
    window.expect_at("tests/test_share.py", 16, 1)
    window.screenshot("failure-dark")
    configure(shop, {"workbench.colorTheme": "Default Light Modern"})
    expect(window.page.locator(".monaco-workbench.vs")).to_be_visible()
    window.screenshot("failure-light")
    undo(shop)
    window.press("Escape")


def run_a_lens_on_unsaved_code(window, view, shop):
    window.go_to("shop/prices.py", 6, 29)
    window.press("9")
    view.lens("run 1 test").click()
    view.expect_state("test_tax ", "failed")
    assert "1.29" in (shop.root / "shop/prices.py").read_text()
    expect(view.summary).to_contain_text("0/1")
    expect(window.toasts).to_have_count(0)
    window.screenshot("lens")


def run_what_changes_reach(window, view, shop):
    replace(shop, "shop/prices.py", "1.29", "1.20")
    window.command("Run the Tests That My Changes Reach")
    view.expect_state("test_tax ", "passed")
    expect(view.summary).to_contain_text("1/2")  # With the one that failed before.


def follow_buffers_and_files(window, view, shop):
    window.go_to("tests/test_tax.py", 6, 1)
    window.page.keyboard.insert_text("def test_typed(): import nowhere\nimport neither\n")
    view.expect_state("test_typed", "unset")
    view.run("test_typed")
    view.expect_state("test_tax.py", "error")
    expect(window.page.locator(".test-error-content-widget")).to_contain_text("neither")
    view.expect_state("test_tax ", "skipped")
    window.screenshot("not-loaded")
    window.command("View: Close All Editors")
    (shop.root / "tests/test_tax.py").unlink()
    expect(view.row("test_tax")).to_have_count(0)


def cancel(window, view, shop, home):
    shop.write({"tests/test_hang.py": HANGING})
    view.expand("test_hang.py")
    view.run("test_hang.py")
    view.expect_state("test_quick", "passed")
    view.expect_state("test_hangs", "running")
    wait_until(lambda: started_under(home, "left behind"))
    window.screenshot("running")
    window.command("Test: Cancel Test Run")
    wait_until(lambda: not started_under(home, "left behind"))
    view.expect_state("test_hangs", "skipped")
    replace(shop, "tests/test_hang.py", "pass", "assert False")
    expect(view.row("test_quick").locator(".computed-state")).to_have_class(re.compile("retired"))
    assert not started_under(home, "lodemap_pytest")


def give_way(window, view, shop):
    configure(shop, {PYTEST_ENABLED: True})
    expect(view.rows).to_have_count(0)
    window.go_to("tests/test_share.py", 1, 1)
    view.lens("run test").nth(2).click()
    expect(window.page.locator(".test-error-content-widget")).to_contain_text("ZeroDivisionError")
    expect(view.rows).to_have_count(0)
    window.screenshot("given-way")
    configure(shop, {PYTEST_ENABLED: True, "lodemap.testExplorer": True})
    expect(view.gutter.first).to_be_visible()
    configure(shop, {"[python]": {"lodemap.testExplorer": False}})
    expect(view.rows).to_have_count(0)


def open_two_folders(window, view, shop):
    """The second lies in the first, so both have its tests."""
    (shop.root / "tests/test_hang.py").unlink()
    configure(shop, {})
    shop.write(
        {
            "two.code-workspace": json.dumps({"folders": [{"path": "."}, {"path": "web"}]}),
            "web/package.json": '{"type": "module"}',
            "web/a.test.js": """\
                import { it } from "node:test";
                it("Sum::adds", () => {});
                for (const n of [1, 2]) it(`counts ${n} $(zap)`, () => {});
                """,
        }
    )
    address = window.page.url.partition("?")[0]
    window.page.goto(f"{address}?{urlencode({'workspace': shop.root / 'two.code-workspace'})}")
    expect(window.status).to_contain_text("files")
    window.command("Testing: Focus on Test Explorer View")
    view.expand("node", "a.test.js")
    view.expect_state("Sum::adds", "unset")
    expect(view.row("pytest")).to_have_count(1)
    window.command("Test: Run All Tests")
    view.expect_state("counts 2", "passed")
    expect(view.row("counts 2")).to_contain_text("zap")  # As text, and not as an icon.
    expect(view.summary).to_contain_text("6/7")
    window.screenshot("two-folders")
