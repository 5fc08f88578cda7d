"""The manual's recipes for Helix and Emacs, in the real programs, and the JetBrains template."""

import json
import subprocess
import time
from fnmatch import fnmatchcase
from pathlib import Path

import pytest

from lodemap_index.languages.registry import LANGUAGES
from tests.editors.shop import CHECKOUT, SHOP, notes_of, recipe, require_that
from tests.support.processes import daemons, require, wait_until


class Terminal:
    """A tmux of its own, with a socket whose path is short since it is relative."""

    def __init__(self, folder):
        self._folder = folder

    def tmux(self, *arguments):
        command = ["tmux", "-u", "-f", "/dev/null", "-S", "tmux", *arguments]
        return subprocess.check_output(command, cwd=self._folder, encoding="utf-8")

    def press(self, *keys, until):
        self.tmux("send-keys", *keys)
        try:
            wait_until(lambda: until in self.tmux("capture-pane", "-p"), 60)
        except AssertionError:
            pytest.fail(f"{until!r} never showed on\n{self.tmux('capture-pane', '-p')}")


@pytest.fixture
def helix(shop, home, tmp_path):
    for program in "hx", "tmux":
        require(program)
    config = Path.home() / ".config/helix"
    config.mkdir(parents=True)
    (config / "languages.toml").write_text(recipe("Helix", "toml"))
    terminal = Terminal(tmp_path)
    terminal.tmux("new-session", "-d", "-x", "120", "-c", shop.root, "hx", "app.py:5:30")
    try:
        wait_until(lambda: daemons(home), 60)
        yield terminal
    finally:
        terminal.tmux("kill-server")


def test_helix(helix, shop, agent_in):
    def has_jumped():
        """Helix drops what is asked before its server has answered `initialize`."""
        if "def add(self, cents)" in helix.tmux("capture-pane", "-p"):
            return True
        helix.tmux("send-keys", "g", "d")
        time.sleep(1)
        return False

    wait_until(has_jumped, 60)
    helix.press("Space", "a", until="lodemap: Write a note here")
    helix.press("Enter", until="# lodemap:")
    helix.press(":11", "Enter", "A", "Round once.", until="# lodemap: Round once.")
    helix.press("Escape", until="NOR")
    helix.press("Space", "a", until="lodemap: Save this note")
    helix.press("Enter", until="11      def total(self):")
    agent = agent_in(shop.root, "--format", "json")
    assert notes_of(agent) == {"Round once.": ["Cart.total"]}

    agent.ask("remember", text="The rate is fixed by law.", anchors=["with_tax"])
    helix.press(":1", "Enter", "g", "l", "Space", "k", until="The rate is fixed by law.")
    helix.press("Escape", until="NOR")
    helix.press(":9", "Enter", "o", "if self.prices.", until="append")


EMACS_VISIT = """
(require 'eglot)
(setq eglot-sync-connect 60)
(find-file "app.py")
(apply #'eglot (eglot--guess-contact))
(search-forward "cart.to")
(xref-find-definitions "total")
(princ (format "%s:%d\\n" (buffer-name) (line-number-at-pos)))
(lodemap-note "Round once.")
(search-forward "with_")
(princ (jsonrpc-request (eglot-current-server) :textDocument/hover (eglot--TextDocumentPositionParams)))
(eglot-shutdown (eglot-current-server))
"""


def test_emacs(new_project, agent_in, tmp_path):
    require("emacs")
    emacs = ["emacs", "--batch", "-f", "package-initialize", "-l"]
    require_that(subprocess.call([*emacs, "eglot"]) == 0, "Eglot")
    # Eglot 1.9 cannot follow a link into a folder whose name is not ASCII.
    shop = new_project("my shop").write(SHOP).commit()
    agent = agent_in(shop.root, "--format", "json")
    agent.ask("remember", text="The rate is fixed by law.", anchors=["with_tax"])
    (tmp_path / "init.el").write_text(recipe("Emacs", "elisp") + EMACS_VISIT)
    command = [*emacs, tmp_path / "init.el"]
    definition, hover = subprocess.check_output(command, cwd=shop.root, text=True).split("\n", 1)
    assert definition == "cart.py:11"
    assert "The rate is fixed by law." in hover
    assert notes_of(agent)["Round once."] == ["Cart.total"]


def test_the_jetbrains_template_covers_every_language():
    template = json.loads((CHECKOUT / "editors/jetbrains/template.json").read_text("utf-8"))
    patterns = [p for each in template["fileTypeMappings"] for p in each["fileType"]["patterns"]]
    endings = [e for language in LANGUAGES for each in language.dialects.values() for e in each]
    unserved = [e for e in endings if not any(fnmatchcase(e, pattern) for pattern in patterns)]
    assert unserved == [".ipynb"]  # A notebook's cells are not synchronised.
