"""A rename is refused where a syntax error may have cut it short, and only there."""

import pytest

CART = "class Cart:\n    def total(self):\n        return 1\n"
USE = "from cart import Cart\n\ndef f():\n    cart = Cart()\n    {}\n    return cart.total()\n"
RENAME = {"target": "cart.py#Cart.total", "rename": "amount"}


@pytest.mark.parametrize(
    "line",
    [
        "x = $ ? total ! $ (",
        'print("a, cart.total())',
        "for x in unknown.total(",
        "cart = make(",
        'class Big("a, Cart):',
    ],
)
def test_an_error_that_may_hide_a_use_is_named(bench, line):
    text = USE.format(line) + "\nclass Other:\n    def total(self): ...\n"
    said = bench.write({"cart.py": CART, "app.py": text}).refusal(**RENAME)
    assert "a syntax error at app.py:5 may hide a use of total" in said


@pytest.mark.parametrize("line", ["if cart", "print(cart.total(", "print(1,  # The total."])
def test_a_rename_is_whole_past_an_error_that_hides_nothing(bench, line):
    bench.write({"cart.py": CART, "app.py": USE.format(line), "other.py": "def $ ?(\n"})
    bench.edit(**RENAME)
    assert bench.text("app.py") == USE.format(line).replace(".total", ".amount")


def test_a_local_is_not_held_up_by_its_namesake_in_an_error_elsewhere(bench):
    text = "def f():\n    n = 1\n    return n\n\ndef g():\n    $ ? n ! (\n"
    bench.write({"a.py": text, "b.py": "$ n ("}).edit(target="a.py:2:5", rename="m")
    assert bench.text("a.py").startswith("def f():\n    m = 1\n    return m\n")


def test_a_line_that_is_not_indented_ends_no_class_unnoticed(bench):
    text = CART + "oops\n    def twice(self):\n        return self.total() * 2\n"
    assert "a syntax error at cart.py:5" in bench.write({"cart.py": text}).refusal(**RENAME)


def test_the_caller_may_insist(bench):
    bench.write({"cart.py": CART, "app.py": USE.format("x = $ ? total ! $ (")})
    said = bench.project.ask("edit", edits=[RENAME], insist=True)
    assert "insisted, although a syntax error at app.py:5" in said
    assert "cart.amount()" in bench.text("app.py")
