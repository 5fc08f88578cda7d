"""Which commits become cases of the search benchmark, and that each is asked at its parent."""

import pytest

from bench.search.fix_commits import cases_of
from bench.search.locate import marked, parser_of, project_of

CART = "package shop\n\nfunc Total() int {\n\treturn 1\n}\n\nfunc Discount() int {\n\treturn 2\n}\n"
FIXED = CART.replace("2", "3")


def commit(project, message, files):
    project.write(files).git("add", "-A")
    project.git("commit", "-qm", message)


@pytest.fixture
def shop(project):
    return project.write({"cart.go": CART, "page.html": ""}).commit()


def test_a_fix_is_a_case_without_its_trailers(shop):
    parent = shop.git("rev-parse", "HEAD").strip()
    message = "Fix the discount of a cart (#12)\n\nCloses #7\nSigned-off-by: A <a@example.invalid>"
    commit(shop, message, {"cart.go": FIXED, "cart_test.go": "package shop\n"})
    (case,) = cases_of(shop.root)
    assert (case["parent"], case["report"]) == (parent, "Fix the discount of a cart")
    assert case["changed"] == {"cart.go": [(7, 9)]}


@pytest.mark.parametrize(
    ("message", "files"),
    [
        ("Raise the discount of a cart", {"cart.go": FIXED}),
        ("Fix a typo in the discount", {"cart.go": FIXED}),
        ("Fix discount (#12)", {"cart.go": FIXED}),
        ("Fix the discount of a cart", {"cart.go": FIXED, "page.html": "<p>"}),
        ("Fix the discount of a cart", {"cart.go": CART + "\nfunc Tax() {}\n"}),
    ],
)
def test_what_is_no_case(shop, message, files):
    commit(shop, message, files)
    assert not list(cases_of(shop.root))


def test_each_case_is_asked_of_the_code_before_its_fix(shop, tmp_path):
    commit(shop, "Fix the discount that is wrong", {"cart.go": CART.replace("Discount", "Rebate")})
    commit(shop, "Fix the rebate that is wrong", {"cart.go": CART.replace("Discount", "Tax")})
    options = parser_of(None).parse_args([])
    got = marked(str(shop.root), list(cases_of(shop.root)), tmp_path / "home", options)
    assert [each["function@5"] for each in got] == [True, True]


def test_releases_count_as_one_project():
    assert project_of("pypi:sympy==1.4") == project_of("pypi:sympy==1.10.1") == "pypi:sympy"
