"""Taking a report apart, which needs no workspace."""

import random

import pytest

from lodemap_index.search.report import LONGEST_REPORT, read_report

REPORT = """\
Totals are off by a cent
<!-- Please describe
the bug below -->
### Steps to reproduce
- [x] I have searched the tracker
Calling `rounded` on a Basket gives "the total is not whole", see shop/tax.py:12.
```python
from shop.money import Money as M
M(3).split()
```
It also happens at http://localhost:8000/cart/pay and not at https://github.com/shop/demo
Python: 3.12.1
shop==1.4
"""


@pytest.mark.parametrize("ending", ["\n", "\r\n"])
def test_the_parts_of_a_report(ending):
    report = read_report((REPORT * 2).replace("\n", ending))
    assert report.title == "Totals are off by a cent"
    assert [line[:7] for line in report.prose.split("\n")] == ["Calling", "It also"]
    assert report.code == "from shop.money import Money as M\nM(3).split()"
    assert report.messages == ["the total is not whole"]
    assert ("shop/tax.py", 12) in [place[:2] for place in report.places]
    assert report.urls == ["/cart/pay"]
    names = {name.steps: name.strength for name in report.names}
    assert names["rounded",] == names["Basket",] > names["shop", "money", "Money"]
    assert ("Calling",) not in names


@pytest.mark.parametrize(
    ("text", "is_task"),
    [
        ("how are totals rounded", False),
        ("fix the rounding of totals", True),
        ("Totals\nThey are a cent off.", True),
    ],
)
def test_what_asks_for_a_change(text, is_task):
    assert read_report(text).is_task == is_task


def test_a_heading_is_the_title_unless_it_is_a_forms():
    assert read_report("### Describe the bug\n\nIt stops.\n\n_No response_").title == "It stops."
    assert read_report("## Login fails\nIt stops.").title == "## Login fails"


def test_a_report_on_one_long_line_keeps_all_its_words():
    words = [f"word{n}" for n in range(500)]
    report = read_report(" ".join(words))
    assert f"{report.title} {report.prose}".split() == words


def test_any_text_can_be_read():
    pieces = [
        *"\"'`/\\.:()<>{}\n\t #@",
        "<!--",
        "```",
        "File ",
        "at ",
        "import ",
        "from ",
        "a",
        "1",
    ]
    chance = random.Random(1)
    for piece in pieces:
        mixed = "".join(chance.choices(pieces, k=300))
        for text in piece * LONGEST_REPORT, f"a{piece}" * LONGEST_REPORT, mixed:
            report = read_report(text)
            assert len(report.title + report.prose + report.code) <= LONGEST_REPORT
