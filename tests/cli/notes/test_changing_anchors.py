import pytest

from tests.memory.conftest import CART
from tests.support.notes import command, opened, save


@pytest.fixture(autouse=True)
def without_a_daemon(home, monkeypatch):
    monkeypatch.setenv("LODEMAP_DAEMON", "off")


@pytest.fixture
def key(shop):
    """Its anchors have changed, are live and are gone."""
    key = save(shop, "It rounds last", anchors=["Cart.total", "Cart.clear", "RATE"])
    shop.write({"shop/cart.py": CART.replace("round", "int"), "shop/tax.py": "\n"})
    return key


def anchors(project, key):
    return {anchor.name: anchor.state for anchor in opened(project, key).anchors}


def typed(project, key, monkeypatch, change):
    monkeypatch.setattr("click.edit", lambda form, extension: change(form))
    return command(project, "notes", "edit", key)


def test_adding_and_removing_vouch_for_no_other_anchor(shop, key):
    command(shop, "notes", "edit", key, "--add-anchor", "checkout", "--remove-anchor", "clear")
    assert anchors(shop, key) == {"Cart.total": "changed", "RATE": "gone", "checkout": "live"}
    command(shop, "notes", "edit", key, "--add-anchor", "total", "--remove-anchor", "RATE")
    assert anchors(shop, key) == {"checkout": "live", "Cart.total": "live"}


def test_a_list_that_is_sent_back_may_hold_what_is_gone(shop, key):
    command(shop, "notes", "edit", key, "--anchors", "shop/tax.py#RATE", "--anchors", "checkout")
    assert anchors(shop, key) == {"RATE": "gone", "checkout": "live"}


def test_an_anchor_that_is_removed_is_not_found_again_in_the_new_text(shop):
    key = save(shop, "Cart.total rounds")
    command(shop, "notes", "edit", key, "--remove-anchor", "total", "--text", "Cart.total cuts")
    assert anchors(shop, key) == {}


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (
            ["--remove-anchor", "checkout"],
            "it has shop/cart.py#Cart.total, shop/cart.py#Cart.clear",
        ),
        (["--add-anchor", "nowhere"], "nowhere"),
        (["--add-anchor", "checkout", "--anchors", "total"], "not both"),
    ],
)
def test_bad_options_change_nothing(shop, key, options, cause):
    assert cause in command(shop, "notes", "edit", key, *options).stderr
    assert list(anchors(shop, key)) == ["Cart.total", "Cart.clear", "RATE"]


def test_the_form_lists_the_anchors(shop, key, monkeypatch):
    typed(shop, key, monkeypatch, lambda f: f.replace("shop/cart.py#Cart.clear", "checkout"))
    assert anchors(shop, key) == {"Cart.total": "changed", "RATE": "gone", "checkout": "live"}
    typed(shop, key, monkeypatch, lambda form: "---\nanchors:\n---\n---\na: b\n---\nIt cuts")
    assert (anchors(shop, key), opened(shop, key).text) == ({}, "---\na: b\n---\nIt cuts")
    typed(shop, key, monkeypatch, lambda form: form.replace("anchors:", "anchors: total, clear"))
    assert anchors(shop, key) == {"Cart.total": "live", "Cart.clear": "live"}
    typed(shop, key, monkeypatch, lambda form: "Only text")
    assert (len(anchors(shop, key)), opened(shop, key).text) == (2, "Only text")


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("shop/tax.py#RATE", "nowhere", "nowhere"),
        ("anchors:", "kind: rule\nanchors:", "not `kind`"),
        ("---\n\n", "", "keep the `---` lines"),
    ],
)
def test_a_form_that_is_refused_is_given_back(shop, key, monkeypatch, old, new, cause):
    done = typed(shop, key, monkeypatch, lambda form: form.replace(old, new) + "Typed with care")
    assert cause in done.stderr and "Typed with care" in done.stderr
    assert opened(shop, key).text == "It rounds last"
