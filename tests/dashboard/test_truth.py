"""The page says what was and what is, after the code and the notes have changed."""

import re

from playwright.sync_api import expect

from tests.dashboard.launch import shows
from tests.support.notes import command, rate, save, sql

TWO_TOTALS = """\
class Cart:
    @property
    def total(self):
        return "getter"

    @total.setter
    def total(self, value):
        return "setter"
"""


def test_a_retrieval_shows_what_was_given_and_who_said_what(shop, home, tab_on, agent_in):
    reworded = save(shop, "Cart.total rounds once")
    forgotten = save(shop, "Rounding is done in cents")
    erased = save(shop, "Rounding has a password")
    agent = agent_in(shop.root)
    agent.ask("recall", query="rounding rounds")
    (retrieval,) = shop.answer("inspect.retrievals").retrievals
    other = save(shop, "Deploy on Mondays")
    items = [{"id": other, "verdict": "used", "remark": "I knew it anyway"}]
    agent.ask("feedback", retrieval=retrieval.id, items=items)
    shop.answer("notes.change", id=reworded, text="Cart.total never rounds")
    shop.write({"billing/cart.py": "class Cart:\n    def total(self): ...\n"})
    assert command(shop, "notes", "forget", forgotten).returncode == 0
    assert command(shop, "notes", "erase", erased).returncode == 0

    tab = tab_on(shop).open("retrievals")

    def row(text):
        return tab.page.locator(".given", has_text=text)

    shows(row("rounds once"), "reworded since", "now stale")
    shows(row("in cents"), "not rated", "now archived")
    expect(row("in cents")).not_to_contain_text("reworded")
    shows(row(erased), "no longer stored")
    shows(row("Mondays"), "rated, but not given here", "used, by ", "I knew it anyway")
    shows(tab.open("memories", note=forgotten).panel.locator(".said"), "forget from a terminal")

    sql(home, "DROP TABLE feedback_details")
    sql(home, "DROP TABLE given")
    tab.open("retrievals")
    shows(row("never rounds"), "today's words; those given were not kept")
    shows(row("Mondays"), "by whom is not recorded")


def test_a_long_procedure_is_reworded_only_by_a_change_to_what_was_given(shop):
    def is_reworded(steps, change):
        key = shop.answer("finish", outcome="success", goal="Release", procedure=steps).procedure
        shop.answer("recall", query="release", kind="procedure")
        shop.answer("notes.change", id=key, steps=change)
        return key in shop.answer("inspect.retrievals").retrievals[0].reworded

    steps = [f"Step {n}" for n in range(9)]
    assert is_reworded(steps[:2], steps[:3])
    assert is_reworded(steps, ["Another", *steps[1:]])
    assert not is_reworded(steps, [*steps[:8], "Another"])


def test_a_brief_with_no_task_is_listed(shop, tab_on):
    save(shop, "Write the changelog", kind="todo")
    shop.answer("brief")
    shows(tab_on(shop).open("retrievals").main, "with no task", "Write the changelog")


def test_a_pin_is_said_to_be_given_only_if_a_brief_gives_it(shop, tab_on):
    texts = [f"Rule {n}: " + "mind the cents " * 15 for n in range(14)]
    keys = shop.answer("remember", texts=texts, pinned=True).ids
    rate(shop, keys[0], "stale", reason="outdated")
    rate(shop, keys[1], "forget")
    given = {note.id for note in shop.answer("brief").pinned}
    left_out = shop.answer("inspect.notes", show="all").left_out
    assert given
    assert left_out.keys() == set(keys) - given
    assert left_out[keys[0]] == left_out[keys[1]] == "it is out of use"

    tab = tab_on(shop).open("memories", show="pinned")
    expect(tab.rows.filter(has_text="pinned, not given")).to_have_count(len(left_out) - 1)
    overflowing = next(key for key in keys[2:] if key in left_out)
    shows(tab.open("memories", note=overflowing).panel, "other notes fill a brief")
    tab.open("memories", note=keys[1])
    shows(tab.panel, keys[1])
    tab.click("Unpin")
    tab.click("Pin")
    shows(tab.page.get_by_role("status"), "Pinned, but not given: it is out of use")


def test_a_captured_note_is_marked(shop, home, tab_on):
    save(shop, "Never use os.path here")
    marked = "json_set(body, '$.provenance.captured', json('true'))"
    sql(home, f"UPDATE notes SET revision = revision + 1, body = {marked}")
    shows(tab_on(shop).open("memories").rows, "captured")


def test_notes_that_disagree_are_marked_and_lead_to_each_other(shop, tab_on):
    older = save(shop, "We pin all dependencies")
    save(shop, "We do not pin dependencies")
    save(shop, "Deploy on Mondays")
    tab = tab_on(shop).open("memories", note=older)
    expect(tab.rows.filter(has_text="disagrees")).to_have_count(2)
    shows(tab.panel, "Disagrees with the newer")
    tab.panel.get_by_role("link", name="We do not pin").click()
    shows(tab.panel, "Disagrees with the older", "We pin all")


def test_refresh_shows_the_same_symbol_after_lines_have_moved(shop, tab_on):
    tab = tab_on(shop.write({"billing/cart.py": TWO_TOTALS})).open("map", path="billing/cart.py")
    tab.panel.get_by_role("link", name=re.compile("^total")).last.click()
    shows(tab.card("Source"), '"setter"')
    expect(tab.page).to_have_url(re.compile(r"symbol=Cart\.total&nth=2$"))
    shop.write({"billing/cart.py": "def early():\n    pass\n\n\n" + TWO_TOTALS})
    tab.click("Refresh")
    shows(tab.panel, "billing/cart.py:11")
    shows(tab.card("Source"), '"setter"')
    shop.write({"billing/cart.py": "class Cart: ...\n"})
    tab.click("Refresh")
    shows(tab.panel, "“Cart.total” is no longer in this file")
    shows(tab.open("map", path="billing/tax.py", line=4).page.locator(".hub"), "with_tax")


def test_possible_uses_are_listed(shop, tab_on):
    shop.write({"report.py": "def report(basket):\n    return basket.total()\n"})
    tab = tab_on(shop).open("map", path="billing/cart.py", symbol="Cart.total")
    tab.click("List possible uses")
    tab.panel.get_by_role("link", name="report.py:2").click()
    shows(tab.card("Source"), "basket.total()")


def test_a_box_leaves_a_crossing_for_a_free_place(project, tab_on):
    page = tab_on(project).open("procedures").page
    boxes = page.evaluate(
        """async () => {
            const { untangle } = await import("./assets/scripts/diagram/untangle.js");
            const boxes = [[-50, 0], [50, 0], [0, -200], [0, 200]].map(([x, y]) =>
                ({ x, y, width: 20, height: 20, radius: 10 }));
            const links = [{ from: boxes[0], to: boxes[1] }, { from: boxes[2], to: boxes[3] }];
            untangle(boxes, links, { width: 500, height: 500 });
            return boxes;
        }"""
    )
    moved, *others = [(box["x"], box["y"]) for box in boxes]
    assert others == [(50, 0), (0, -200), (0, 200)]
    assert moved[0] > 10
    assert max(abs(moved[0] - 50), abs(moved[1])) > 20


def test_labels_keep_what_tells_them_apart(project, tab_on):
    page = tab_on(project).open("procedures").page
    names = ["server/lodemap/handlers/notes", "server/lodemap/handlers/edit", "short", "😀" * 30]
    names += [f"a_long_name_with_{word}_in_the_middle_of_it.py" for word in ("this", "that")]
    prose = ["Totals are rounded once, at the end"]
    labels = page.evaluate(
        """async ([names, prose]) => {
            const { shortened } = await import("./assets/scripts/diagram/labels.js");
            const labels = shortened(names, prose, (text) => [...text].length <= 16);
            return [...names, ...prose].map((text) => labels.get(text));
        }""",
        [names, prose],
    )
    assert labels == [
        *("…/handlers/notes", "…/handlers/edit", "short", "😀" * 5 + "…" + "😀" * 10),
        *("…this_in_the_mi…", "…that_in_the_mi…", "Totals are roun…"),
    ]
