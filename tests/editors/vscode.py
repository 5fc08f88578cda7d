"""VS Code, as code-server in Chromium, driven through its user interface."""

import contextlib
import json
import os
import re
import shutil
import subprocess
from urllib.parse import urlencode

import psutil
from playwright.sync_api import TimeoutError as PageTimeout
from playwright.sync_api import expect, sync_playwright

from tests.support.processes import wait_until

PATIENCE_MS = 90_000
_ATTEMPT_MS = 8_000
_OFFLINE = {
    "telemetry.telemetryLevel": "off",
    "workbench.enableExperiments": False,
    "extensions.autoCheckUpdates": False,
    "json.schemaDownload.enable": False,
    "npm.fetchOnlinePackageInfo": False,
    "typescript.disableAutomaticTypeAcquisition": True,
}
_PLAIN = {
    "workbench.colorTheme": "Default Dark Modern",
    "workbench.startupEditor": "none",
    "workbench.secondarySideBar.defaultVisibility": "hidden",
    "workbench.tips.enabled": False,
    "editor.hover.above": False,
    "editor.minimap.enabled": False,
    "git.enabled": False,
    "files.autoSave": "off",
    "security.workspace.trust.startupPrompt": "never",
}
BOTH_THEMES = {
    "window.autoDetectColorScheme": True,
    "workbench.preferredLightColorTheme": "Default Light Modern",
    "workbench.preferredDarkColorTheme": "Default Dark Modern",
}
"""The settings that `Window.screenshots` needs."""


class Window:
    def __init__(self, page, folder):
        self.page, self._folder = page, folder
        self.status = page.locator(".statusbar-item[id$='lodemap.index']")
        self.notes = page.get_by_role("tree", name="lodemap Notes").get_by_role("treeitem")
        self.hover = page.locator(".monaco-editor .monaco-hover:visible")
        self.lenses = page.locator(".codelens-decoration")
        self.toasts = page.locator(".notification-toast")
        self.choices = page.locator(".quick-input-list .monaco-list-row")
        self.input = page.locator(".quick-input-box input")

    def press(self, *keys):
        for key in keys:
            self.page.keyboard.press(key)

    def press_on(self, row, button):
        row.hover()
        row.get_by_role("button", name=button).click()

    def choose(self, text):
        self.choices.filter(has_text=text).first.click()

    def command(self, title):
        self._quick_open(f">{title}", title)

    def go_to(self, path, line, column):
        self._quick_open(f"{path}:{line}:{column}", path.rpartition("/")[2])
        self.expect_at(path, line, column)

    def expect_at(self, path, line, column):
        expect(self.page.locator(".tab.active")).to_contain_text(path.rpartition("/")[2])
        position = self.page.locator("[id='status.editor.selection']")
        expect(position).to_contain_text(re.compile(rf"Ln {line}, Col {column}\b"))

    def widen_side_bar(self):
        box, mouse = self.page.locator(".part.sidebar").bounding_box(), self.page.mouse
        mouse.move(box["x"] + box["width"], 300)
        mouse.down()
        mouse.move(box["x"] + 380, 300)
        mouse.up()

    def screenshot(self, name):
        self.page.screenshot(path=self._folder / f"{name}.png")

    def screenshots(self, name):
        """In light and in dark. The system's scheme changes, so that nothing loses the focus."""
        for scheme, style in ("light", "vs"), ("dark", "vs-dark"):
            self.page.emulate_media(color_scheme=scheme)
            expect(self.page.locator(f".monaco-workbench.{style}")).to_be_visible()
            self.screenshot(f"{name}-{scheme}")

    def _quick_open(self, typed, wanted):
        """The box closes if what came before it is still moving the focus, so it is tried again."""

        def is_chosen():
            with contextlib.suppress(PageTimeout):
                self.press("F1")
                self.input.fill(typed, timeout=_ATTEMPT_MS)
                self.choices.filter(has_text=wanted).first.click(timeout=_ATTEMPT_MS)
                return True
            return False

        wait_until(is_chosen, PATIENCE_MS / 1000)
        # Left where it is, the pointer would bring up the tooltip of what lies below the box.
        self.page.mouse.move(24, 350)


def write_settings(folder, settings):
    (folder / "data/User").mkdir(parents=True, exist_ok=True)
    (folder / "data/User/settings.json").write_text(json.dumps(_OFFLINE | _PLAIN | settings))


@contextlib.contextmanager
def window_on(root, vsix, folder, *flags):
    """`folder` gets VS Code's files, and the screenshots."""
    expect.set_options(timeout=PATIENCE_MS)
    with _code_server(vsix, folder, flags) as address, sync_playwright() as playwright:
        browser = playwright.chromium.launch(
            executable_path=shutil.which("chromium"),
            args=["--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"],
        )
        with contextlib.closing(browser):
            page = browser.new_page(viewport={"width": 1000, "height": 520}, locale="en-US")
            page.set_default_timeout(PATIENCE_MS)
            page.goto(f"{address}?{urlencode({'folder': root})}")
            window = Window(page, folder)
            try:
                yield window
            finally:
                window.screenshot("last")


@contextlib.contextmanager
def _code_server(vsix, folder, flags):
    places = ["--user-data-dir", folder / "data", "--extensions-dir", folder / "extensions"]
    path = [each for each in os.get_exec_path() if not shutil.which("lodemap", path=each)]
    env = os.environ | {"EXTENSIONS_GALLERY": "{}", "PATH": os.pathsep.join(path)}
    subprocess.run(["code-server", *places, "--install-extension", vsix], env=env, check=True)
    quiet = ["--disable-telemetry", "--disable-update-check", "--disable-proxy"]
    local = ["--auth", "none", "--bind-addr", "127.0.0.1:0"]
    log = folder / "code-server.log"
    with log.open("w") as output:
        server = psutil.Popen(
            ["code-server", *places, *quiet, *local, *flags],
            env=env,
            stdin=subprocess.DEVNULL,
            stdout=output,
            stderr=output,
        )
    try:
        listening = re.compile(r"listening on (http://127\.0\.0\.1:\d+/)")
        yield wait_until(lambda: listening.search(log.read_text()), 90)[1]
    finally:
        family = [server, *server.children(recursive=True)]
        for process in family:
            with contextlib.suppress(psutil.NoSuchProcess):
                process.kill()
        server.wait()
