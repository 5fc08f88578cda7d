"""Code that is renamed or moved, and changed too, by other means than lodemap."""

import json

import pytest

from tests.memory.conftest import CART
from tests.support.notes import opened, rate, save, sql

METHOD = CART[CART.index("    def total") : CART.index("    def clear")]
AMOUNT = CART.replace("def total", "def amount").replace("rate=0", "rate=1")
TWIN = METHOD.replace("total(", "estimate(").replace("round", "int")


def verdict(project, key):
    (anchor,) = opened(project, key).anchors
    return anchor.state, f"{anchor.path}#{anchor.name}"


def without_sketches(home):
    """As the first release stored them."""
    for key, data in sql(home, "SELECT id, body FROM notes"):
        note = json.loads(data)
        assert note["anchors"][0].pop("likeness")
        sql(home, "UPDATE notes SET body = ? WHERE id = ?", json.dumps(note), key)
    sql(home, "UPDATE notes SET revision = revision + 1000")


@pytest.mark.parametrize(
    ("files", "place"),
    [
        ({"shop/cart.py": AMOUNT}, "shop/cart.py#Cart.amount"),
        ({"shop/cart.py": "", "b.py": AMOUNT}, "b.py#Cart.amount"),
        ({"shop/cart.py": "", "b.py": AMOUNT.replace("Cart", "Bag")}, "b.py#Bag.amount"),
    ],
)  # fmt: skip
def test_it_is_followed_stale_and_said_to_be_a_guess(shop, files, place):
    key = save(shop, "It rounds last", anchors=["Cart.total"])
    path, _, name = place.partition("#")
    why = f"Cart.total seems to have become {name}, and its body changed"
    assert f"{key} fact (stale: {why})" in shop.write(files).ask("read", targets=[path])
    assert (verdict(shop, key), opened(shop, key).why) == (("changed", place), why)
    rate(shop, key, "confirm")
    assert verdict(shop, key) == ("live", place)


def test_a_guess_gives_way_to_the_code_itself(shop):
    key = save(shop, "It rounds last", anchors=["Cart.total"])
    assert verdict(shop.write({"shop/cart.py": AMOUNT}), key)[0] == "changed"
    assert verdict(shop.write({"b.py": CART}), key) == ("moved", "b.py#Cart.total")


@pytest.mark.parametrize("other", ["shop/cart.py", "b.py"])
def test_what_always_looked_like_it_does_not_inherit_the_note(shop, other):
    twin = {"shop/cart.py": CART, "b.py": ""}
    twin[other] += f"\n\nclass Quote:\n{TWIN}"
    key = save(shop.write(twin), "It rounds last", anchors=["Cart.total"])
    twin["shop/cart.py"] = twin["shop/cart.py"].replace(METHOD, "")
    assert verdict(shop.write(twin), key)[0] == "gone"
    twin[other] = twin[other].replace("estimate", "guess")
    assert verdict(shop.write(twin), key)[0] == "gone"


@pytest.mark.parametrize(
    "new",
    [
        "    def amount(self, rate=0):\n        raise NotImplementedError(rate)\n",
        TWIN + TWIN.replace("estimate", "guess"),
    ],
)
def test_other_code_in_its_place_and_two_equal_heirs_are_not_taken(shop, new):
    key = save(shop, "It rounds last", anchors=["Cart.total"])
    assert verdict(shop.write({"shop/cart.py": CART.replace(METHOD, new)}), key)[0] == "gone"


def test_code_is_known_by_how_it_looked_when_its_note_was_last_read(shop):
    key = save(shop, "It rounds last", anchors=["Cart.total"])
    anew = "    def total(self):\n        net = self.ledger.balance(self.owner, 'open')\n"
    anew += "        return net - self.vouchers.worth(net) + self.postage.cost()\n"
    assert verdict(shop.write({"shop/cart.py": CART.replace(METHOD, anew)}), key)[0] == "changed"
    shop.write({"shop/cart.py": CART.replace(METHOD, anew.replace("total", "due"))})
    assert verdict(shop, key) == ("changed", "shop/cart.py#Cart.due")


@pytest.mark.parametrize("is_read_first", [False, True])
def test_an_anchor_with_no_sketch_goes_by_its_clues_or_gets_one(shop, home, is_read_first):
    key = save(shop, "It rounds last", anchors=["Cart.total"])
    without_sketches(home)
    text = AMOUNT
    if is_read_first:
        assert verdict(shop, key)[0] == "live"
        text = AMOUNT.replace("'cents'", "2")
    assert verdict(shop.write({"shop/cart.py": text}), key) == (
        "changed",
        "shop/cart.py#Cart.amount",
    )


def test_a_damaged_sketch_in_a_team_note_finds_nothing(shop):
    anchor = "{form: symbol, path: shop/cart.py, name: Cart.total, imprint: ab, exact: cd,"
    anchor += " likeness: {family: function, sketch: 'é='}}"
    shop.write({".lodemap/notes/a.md": f"---\nanchors:\n- {anchor}\n---\nIt rounds last\n"})
    assert "(stale: Cart.total is gone" in shop.write({"shop/cart.py": AMOUNT}).ask("recall")
