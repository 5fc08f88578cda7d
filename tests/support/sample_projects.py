"""A small Python project, and ways to change it and read what was chosen."""

SHOP = {
    "pyproject.toml": '[project]\nname = "shop"\n',
    "README.md": "# Shop\n",
    "shop/__init__.py": "",
    "shop/rules.py": """\
        LIMIT = 3


        def is_bulk(count):
            return count > LIMIT


        def discount(count):
            # Bulk pays less.
            if is_bulk(count):
                return 10
            return 0


        def unused():
            return 1
        """,
    "shop/cart.py": """\
        from shop.rules import discount


        class Cart:
            def total(self, count):
                return 100 - discount(count)

            def label(self):
                return "cart"


        class GiftCart(Cart):
            def label(self):
                return "gift"
        """,
    "tests/conftest.py": """\
        import pytest

        from shop.cart import Cart


        @pytest.fixture
        def cart():
            return Cart()
        """,
    "tests/test_cart.py": """\
        def test_small(cart):
            assert cart.total(1) == 100


        def test_bulk(cart):
            assert cart.total(5) == 90


        def test_label(cart):
            assert cart.label() == "cart"
        """,
    "tests/test_rules.py": """\
        from shop import rules


        def test_is_bulk():
            assert rules.is_bulk(4)


        def test_nothing():
            assert rules is not None
        """,
}


def replace(project, path, old, new):
    file = project.root / path
    text = file.read_bytes().decode()
    assert old in text
    file.write_bytes(text.replace(old, new, 1).encode())


def undo(project):
    project.git("checkout", "-q", ".")
    project.git("clean", "-qfd")


def chosen(project, **arguments):
    """The resolution, and the last part of each id."""
    answer = project.answer("impact", limit=999, **arguments)
    names = {test.id.rpartition("::")[2].rpartition("/")[2] for test in answer.tests}
    return answer.resolution, names | {f"all of {each.project}" for each in answer.whole}


def counts(answer):
    return answer.status, answer.passed, answer.failed, answer.skipped


def failing(project):
    found = project.answer("results", full=True, limit=99).failures
    return {failure.test: (failure.message, failure.place) for failure in found}
