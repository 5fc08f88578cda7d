"""Completion and signature help in Python, on lines that are not finished."""

import pytest

from tests.index.libraries.python_installs import environment, install
from tests.support.completion import check, details, offered, signature

SHOP = '''\
from dataclasses import dataclass
import os
class Base:
    def save(self): ...
class Cart(Base):
    """Holds items."""
    def __init__(self, owner, *, limit=3):
        self.items: list[Item] = []
        self._secret = owner
    def total(self, tax: float, /, rounded: bool = True, *more, sep=", ", **rest) -> int:
        """Add up.

        :param rounded: To whole cents.
        """
    @classmethod
    def load(cls, name: dict[str, int]) -> "Cart": ...
@dataclass
class Item:
    title: str
    price: int = 0
class Decoy:
    def decoy(self): ...
'''
HEAD = (
    "import os\nfrom shop.cart import Cart, Item\ndef main(cart: Cart, unknown):\n    first = 1\n"
)
TAIL = "\n    later = 2\nclass Below:\n    def method(self): ...\n"
CART = "items load total save _secret -decoy -first"


@pytest.fixture(scope="module")
def shop(shared_projects):
    project = shared_projects("shop")
    install(environment(project.root / ".venv"))
    return project.write({"shop/__init__.py": "", "shop/cart.py": SHOP, ".gitignore": ".venv\n"})


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("cart.§", CART),
        ("cart.§.real", CART),
        ("cart.§ first", CART),
        ("cart.§  # why", CART),
        ("cart.to§", "total -items"),
        ("cart.T§tal()", "total -save"),
        ("if cart.§", CART),
        ("if len(cart.§)", CART),
        ("if len([(cart.§", CART),
        ("while not cart.§", CART),
        ("for each in cart.§", CART),
        ("with open(cart.§", CART),
        ("x = 1 if cart.§", CART),
        ("x = {cart.§", CART),
        ("print(f'é {cart.§}')", CART),
        ("print(f'{cart.§", CART),
        ("print(\n        first,\n        cart.§", CART),
        ("[each.§ for each in cart.items]", "price title -total"),
        ("for each in cart.items:\n        each.§", "price title"),
        ("if isinstance(unknown, Item) and unknown.§", "price title"),
        ("cart.items.§", "append sort __len__"),
        ("Cart.load({}).items[0].title.§", "upper"),
        ("os.path.§", "join splitext -upper"),
        ("'é'.§", "upper"),
        ("unknown.known\n    unknown.§", "~known -total"),
        ("§", "cart first unknown Below Cart main os return len -later -method -total"),
        ("x = fi§", "first filter -cart"),
        ("x = [each for each in ca§", "cart Cart"),
        ("lambda inner: in§", "inner"),
        ("cart.total(§", "rounded= sep= cart -tax= -self= -more= -rest="),
        ("cart.total(1, True, §)", "sep= -rounded="),
        ("cart.total(1, sep='', r§)", "rounded= -sep="),
        ("cart.total(1, r§=True)", "rounded -rounded="),
        ("cart.total(1, sep=§)", "first -rounded="),
        ("Cart(§)", "limit= owner="),
        ("Item('a', §)", "price= -title="),
        ("sorted([], §)", "key= reverse="),
        ("from shop.cart import §", "Cart Decoy Item -total"),
        ("from shop.cart import (\n        Cart,\n        D§", "Decoy"),
        ("from shop import §", "cart"),
        ("from shop.§", "cart -Cart"),
        ("import §", "json shop web -cart"),
        ("import os, json.§", "decoder"),
        ("from web import §", "Client Response"),
        ("from web import Client\n    Client().get('/').§", "status"),
        ("from shop.cart import *\n    De§", "Decoy"),
        ("x = 1.§", ""),
        ("# cart.§", ""),
        ("'cart.§'", ""),
        ("print('cart.§", ""),
        ("def §", ""),
        ("class Mine(Cart):\n        def load(): ...\n        def §", "save total -load -items"),
        ("for §", ""),
        ("x = [1 for ca§", ""),
        ("return No§", "None nonlocal"),
    ],
)
def test_what_is_offered(shop, line, expected):
    check(shop, "app.py", f"{HEAD}    {line}{TAIL}", expected)


def test_self_has_what_is_declared_below_and_a_relative_import_its_neighbours(shop):
    text = "class A:\n    def f(self):\n        if self.§\n    def g(self):\n        self.x = 1\n"
    check(shop, "shop/app.py", text, "f g x")
    check(shop, "shop/app.py", "from .§", "cart")


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        (
            "cart.total(§",
            'total(«tax: float», /, rounded: bool = True, *more, sep=", ", **rest) -> int',
        ),
        ("cart.total(max(1, 2), §)", "«rounded: bool = True»"),
        ("cart.total('a, (b§", "«tax: float»"),
        ("cart.total([1, 2, §])", "«tax: float»"),
        ("cart.total(1, 2, 3, 4§)", "«*more»"),
        ("cart.total(1, sep=fi§)", '«sep=", "»'),
        ("cart.total(1, other=§)", "«**rest»"),
        ("cart.total(\n        1,  # a, b\n        §\n    )", "«rounded: bool = True»"),
        ("cart.total(Cart.load(§", 'load(«name: dict[str, int]») -> "Cart"'),
        ("cart.total(Cart.load({})§", "«tax: float»"),
        ("if Cart(§)", "Cart(«owner», *, limit=3)"),
        ("Item('a', §", "Item(title: str, «price: int = 0»)"),
        ("cart.save(§)", "save()"),
        (
            '''def inner(a: Annotated[\n  list[int],\n  Doc("""x, (y""")] = 1): ...\n    inner(§''',
            "inner(«a: list[int] = 1»)",
        ),
        ("len(§)", "len(«obj: Sized», /) -> int"),
    ],
)
def test_signature_help(shop, line, expected):
    assert expected in signature(shop, "app.py", f"{HEAD}    {line}{TAIL}")


@pytest.mark.parametrize("line", ["cart.save()§", "unknown(§)", "def inner(§):", "# len(§"])
def test_no_signature_outside_a_known_call(shop, line):
    assert signature(shop, "app.py", f"{HEAD}    {line}{TAIL}") == ""


def test_details_have_the_signature_and_the_doc(shop):
    found = details(shop, "app.py", f"{HEAD}    Ca§", "Cart")
    assert (found.signature, found.doc, found.changes) == ("class Cart(Base)", "Holds items.", [])
    found = details(shop, "app.py", f"{HEAD}    top = cart.items[0]\n    to§", "top")
    assert found.signature == "top: Item"
    found = details(shop, "app.py", f"{HEAD}    cart.total(1, r§", "rounded")
    assert found.parameter == "rounded" and "whole cents" in found.doc


@pytest.mark.parametrize(
    ("letters", "name", "statement"),
    [
        ("Dec", "Decoy", "from shop.cart import Decoy"),
        ("Cli", "Client", "from web import Client"),
        ("json.", "dumps", "import json"),
        ("Pat", "Path", "from pathlib import Path"),
    ],
)
def test_a_name_is_offered_with_its_import(shop, letters, name, statement):
    shop.write({"other.py": "from web import Client\n"})
    text = f"import os\n\ndef main():\n    if isinstance(1, {letters}§\n"
    assert not [each for each in offered(shop, "app.py", text) if each.startswith(name)]
    found = details(shop, "app.py", text, name)
    assert found.statement == statement
    assert [change.text.strip() for change in found.changes] == [statement]


def test_no_import_is_offered_from_tests_or_for_a_name_in_scope(shop):
    shop.write({"tests/test_a.py": "class Carton: ...\n", "twin.py": "class Cart: ...\n"})
    found = offered(shop, "app.py", f"{HEAD}    Cart§", with_imports=True)
    assert [each for each in found if each.startswith("Cart")] == ["Cart"]


def test_what_django_generates(shared_projects):
    project = shared_projects("django")
    models = """\
        from django.db import models
        class Author(models.Model):
            name = models.CharField(choices=[])
        class Book(models.Model):
            title = models.CharField()
            author = models.ForeignKey(Author)
        """
    project.write({"models.py": models, "settings.py": "INSTALLED_APPS = []\nSHOP = 1\n"})
    head = "from django.conf import settings\nfrom models import Author, Book\n"
    check(project, "views.py", head + "Book.§", "author objects title")
    check(project, "views.py", head + "Book.objects.§", "filter get")
    check(project, "views.py", head + "Book.objects.get().§", "author author_id title -title_id")
    check(project, "views.py", head + "Book().author.§", "get_name_display name book_set")
    check(project, "views.py", head + "Book.objects.filter(§)", "author= title=")
    check(project, "views.py", head + "Book(§)", "author= title=")
    check(project, "views.py", head + "settings.§", "INSTALLED_APPS SHOP")
