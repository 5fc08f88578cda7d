"""A project with two parts, and a day's work on it."""

import os
import sys
from unittest import mock

from lodemap_server.client.check import check
from tests.support.notes import save

SHOP = {
    "billing/cart.py": """\
        from billing.money import rounded
        from billing.tax import with_tax

        class Cart:
            def total(self):
                return rounded(with_tax(100))
        """,
    "billing/tax.py": """\
        from billing.money import rounded

        def with_tax(cents):
            return rounded(cents * 1.2)
        """,
    "billing/money.py": "def rounded(cents):\n    return round(cents)\n",
    "storefront/routes.py": """\
        from flask import Flask

        from billing.cart import Cart
        from storefront.html import escape
        from storefront.pages import render

        app = Flask(__name__)

        @app.get("/checkout")
        def checkout():
            return render(escape(Cart().total()))
        """,
    "storefront/pages.py": "from storefront.html import escape\n\ndef render(text):\n    return escape(text)\n",
    "storefront/html.py": "def escape(text):\n    return str(text)\n",
    "README.md": "# The shop\n",
}


def run_a_flaky_test(project, message="the clock went back"):
    """It fails, passes and fails."""
    test = f"""\
        import pathlib

        def test_clock():
            with open("count", "a") as file:
                file.write("x")
            if len(pathlib.Path("count").read_text()) % 2:
                raise ValueError({message!r})
        """
    project.write({"test_clock.py": test})
    plain = {"PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1", "VIRTUAL_ENV": sys.prefix, "PYTEST_ADDOPTS": ""}
    with mock.patch.dict(os.environ, plain), mock.patch.object(check, "_WAIT", 500):
        project.answer("check", retries=1)
        project.answer("check")


def work_on(shop):
    rounding = save(shop, "Cart.total rounds once, at the end", kind="gotcha", tags=["money"])
    save(shop, "with_tax knows only the standard rate")
    save(shop, "Small commits are easier to review", kind="preference", scope="global")
    shop.answer("brief", task="Lower the tax")
    shop.answer("recall", query="rounds once")
    verdicts = [{"id": rounding, "verdict": "used"}]
    shop.answer("feedback", items=verdicts, missing="Which countries differ", remark="Thin")
    body = "def with_tax(cents):\n    return rounded(cents * 1.1)\n"
    shop.answer("edit", edits=[{"target": "with_tax", "body": body}])
    run_a_flaky_test(shop)
    shop.answer(
        "finish",
        outcome="success",
        summary="It is a tenth",
        verification="pytest",
        procedure=["Change the rate", "Run the tests"],
        caveats=["Old invoices keep theirs"],
    )
