"""The project that every editor opens, and the places of what the editors are given."""

import os
import re
from pathlib import Path

import pytest
from lsprotocol import types

CHECKOUT = Path(__file__).parents[2]

SHOP = {
    "shop/__init__.py": "",
    "shop/cart.py": '''\
        from shop.tax import with_tax


        class Cart:
            def __init__(self):
                self.prices = []

            def add(self, cents):
                self.prices.append(cents)

            def total(self):
                """The amount to pay, in cents."""
                return with_tax(sum(self.prices))
        ''',
    "shop/tax.py": """\
        def with_tax(cents):
            return round(cents * 1.2)
        """,
    "app.py": """\
        from shop.cart import Cart


        def checkout(cart: Cart):
            print("€ à payer", cart.total())


        class Report:
            def total(self):
                return 0


        Report().total()
        """,
}


def recipe(heading, language):
    """A block of the manual, so that what users paste is what is tested."""
    section = (CHECKOUT / "docs/editors.md").read_text("utf-8").partition(f"\n## {heading}\n")[2]
    return re.search(rf"```{language}\n(.*?)```", section, re.DOTALL)[1]


def require_that(is_there, what):
    if not is_there:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"{what} is not installed")


def require_packages(folder):
    require_that((folder / "node_modules").is_dir(), f"{folder}/node_modules")


def execute(editor, command, *arguments):
    params = types.ExecuteCommandParams(command=command, arguments=list(arguments))
    return editor.request(types.WORKSPACE_EXECUTE_COMMAND, params)


def notes_of(agent, **arguments):
    """Each note's text, and the names that it is anchored to."""
    return {
        note["text"]: [anchor.get("name", anchor["path"]) for anchor in note.get("anchors", [])]
        for note in agent.data("recall", **arguments).get("notes", [])
    }
