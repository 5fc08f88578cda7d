import pytest

from lodemap_index.languages.registry import dialect_of
from lodemap_index.model.outline import Outline
from lodemap_index.syntax.parsing import extract

GUIDE = """\
=====
Guide
=====

Call :func:`checkout` to pay.

checkout
========

It takes the money.

.. _refunds:

Refunds
=======

Ask within a month.
"""


def sections(text):
    found = Outline(extract("rst", text.encode()).surface)
    assert found.problem == ""
    return [(depth, symbol.name) for symbol, depth in found.tree()]


def test_levels_go_by_the_order_in_which_styles_are_first_used():
    text = "---\n A\n---\nB\n-\n\nC\n=\n\nD\n-\n\nE\n=\n\n---\nF\n---"
    assert sections(text) == [(0, "A"), (1, "B"), (2, "C"), (1, "D"), (2, "E"), (0, "F")]


@pytest.mark.parametrize(
    ("text", "name"),
    [
        ("A long title\n====", "A long title"),
        ("1. First\n--------", "1. First"),
        ("Ça\n==", "Ça"),
        (".. note:: x\nTitle\n=====", "Title"),
        ("Code::\n\n  x\nTitle  \n=====  ", "Title"),
        ("``f(*a, **b)`` and *more*\n====", "f(*a, **b) and more"),
        (":mod:`os` or `the web <https://example.org>`_\n====", "os or the web"),
        ("\\*args and snake_case\n====", "*args and snake_case"),
    ],
)
def test_a_title(text, name):
    assert sections(text) == [(0, name)]


@pytest.mark.parametrize(
    "text",
    [
        "Before\n\n----\n\nAfter",
        "Two lines of\na paragraph\n===========",
        "Too long\n===",
        "日本\n===",
        "Code::\n\n  Title\n  =====",
        "Some code\n::\n\n  x",
        "=====\nTitle\n-----",
        "=====\n=====\n=====",
        "===  ===\nA    B\n--------\n1    2\n===  ===",
        "- item\n------",
        ">>> print(line)\n------",
    ],
)
def test_what_is_no_title(text):
    assert sections(text) == []


@pytest.mark.parametrize(
    ("path", "text", "dialect"),
    [
        ("README.rst", "", "rst"),
        ("docs/ref/shop.txt", GUIDE, "rst"),
        ("lib/Doc/shop.txt", GUIDE, "rst"),
        ("templates/mail.txt", GUIDE, ""),
        ("docs/requirements.txt", "# Tools\n# -----\nsphinx\n", ""),
        ("docs/CMakeLists.txt", "#####\n# Docs\n#####\nproject(docs)\n", ""),
    ],
)
def test_which_files_are_read_as_it(path, text, dialect):
    assert dialect_of(path, text.encode()) == dialect


@pytest.mark.parametrize("saved", [GUIDE, "\ufeff" + GUIDE.replace("\n", "\r\n")])
def test_a_section_is_read_with_its_label_and_without_the_next(project, saved):
    project.write({"docs/guide.txt": saved})
    assert project.ask("outline", path="docs/guide.txt").count("Refunds") == 1
    assert ".. _refunds:" in project.ask("read", targets=["Refunds"])
    shown = project.ask("read", targets=["docs/guide.txt#checkout"])
    assert "It takes the money." in shown and "_refunds" not in shown


def test_replacing_a_section_spares_the_next_ones_label(project):
    project.write({"guide.rst": GUIDE})
    project.ask("edit", edits=[{"target": "checkout", "body": "checkout\n========\n\nFree."}])
    assert (project.root / "guide.rst").read_text() == GUIDE.replace("It takes the money", "Free")


def test_a_title_is_no_rival_of_the_code_that_it_names(project):
    project.write({"docs/guide.txt": GUIDE, "shop.py": "def checkout(): ...\ncheckout()\n"})
    answer = project.answer("references", target="checkout")
    assert (answer.total, answer.possible_total) == (1, 0)
    assert "guide" not in project.ask("read", targets=["checkout"])


def test_a_section_is_replaced_as_it_was_read(project):
    project.write({"guide.rst": GUIDE})
    body = ".. _refunds:\n\nRefunds\n=======\n\nAsk within a week."
    project.ask("edit", edits=[{"target": "Refunds", "body": body}])
    assert (project.root / "guide.rst").read_text() == GUIDE.replace("month", "week")
