"""Every view, on what real work has left. No test here changes it."""

import contextlib
import re

import pytest
from playwright.sync_api import expect

from tests.conftest import scratch_homes
from tests.dashboard.launch import Tab, launched, shows
from tests.dashboard.shop import SHOP, work_on
from tests.support.project import Project


@pytest.fixture(scope="module")
def worked(tmp_path_factory):
    folder = tmp_path_factory.mktemp("worked")
    with scratch_homes(folder), contextlib.closing(Project(folder / "shop")) as shop:
        work_on(shop.write(SHOP).commit().use_daemon())
        assert shop.run("notes", "backup").returncode == 0
        with launched(shop.root) as dashboard:
            yield shop, dashboard


@pytest.fixture
def tab(browser, worked):
    with Tab(browser, worked[1]) as tab:
        yield tab


def test_the_map_leads_from_communities_to_a_symbol_and_back(tab):
    tab.open("map")
    expect(tab.page.locator(".node")).to_have_count(2)
    expect(tab.page.locator(".link")).to_have_count(1)
    tab.circle("billing").locator("circle").click()
    expect(tab.page.locator(".node text")).to_have_count(3)
    shows(tab.panel, "3 files", "Used by", "storefront")
    tab.circle("cart.py").locator("circle").click()
    shows(tab.page.locator(".spokes.inward"), "routes.py")
    shows(tab.page.locator(".spokes.outward"), "money.py", "tax.py")
    tab.panel.get_by_role("link", name="total method").click()
    expect(tab.card("Source")).to_have_text("def total(self): return rounded(with_tax(100))")
    shows(tab.page.locator(".spokes.inward"), "checkout")
    shows(tab.panel, "rounds once")
    expect(tab.page.locator(".crumbs > *")).to_have_text(
        ["All code", "billing", "cart.py", "Cart.total"]
    )
    tab.page.go_back()
    shows(tab.card("Source"), "class Cart")


def test_the_map_marks_an_area_and_what_a_search_finds(tab):
    tab.open("map").panel.get_by_role("link", name="1 entry point").click()
    shows(tab.panel, "Entry points", "/checkout")
    search = tab.page.get_by_role("searchbox")
    search.fill("tax")
    expect(tab.panel.locator(".row .name")).to_have_text(["tax.py", "with_tax"])
    expect(tab.page.locator(".node.dim text")).to_have_text(["storefront"])
    search.fill("qqqq")
    shows(tab.panel, "Nothing has such a name")


def test_the_map_zooms_and_is_dragged_without_a_click(tab):
    circle = tab.open("map").circle("billing").locator("circle")
    first = circle.bounding_box()
    tab.click("Zoom in")
    assert circle.bounding_box()["width"] > 1.3 * first["width"]
    tab.click("Fit")
    circle.hover()
    tab.page.mouse.down()
    tab.page.mouse.move(first["x"] + first["width"] / 2 + 80, first["y"], steps=4)
    tab.page.mouse.up()
    assert circle.bounding_box()["x"] == pytest.approx(first["x"] + 80, abs=3)
    assert "community" not in tab.page.url


def test_addresses_that_lead_to_no_code(tab):
    shows(tab.open("map", path="README.md").card("Source"), "# The shop")
    shows(tab.open("map", path="gone.py").page.get_by_role("alert"), "gone.py")
    shows(tab.open("map", community="shipping").panel, "“shipping” is no longer on the map")
    shows(tab.open("memories", note="nzzzzzz").page.get_by_role("alert"), "nzzzzzz")


def test_memories_are_searched_and_filtered(tab):
    expect(tab.open("memories").rows).to_have_count(5)
    tab.click("Stale 1")
    expect(tab.rows).to_have_count(1)
    shows(tab.panel, "the body of with_tax changed", "billing/tax.py#with_tax", "Salience")
    for name, value, text in ("Kind", "gotcha", "rounds"), ("Scope", "global", "commits"):
        expect(tab.open("memories").rows).to_have_count(5)
        tab.page.get_by_label(name, exact=True).select_option(value)
        expect(tab.rows).to_have_text([re.compile(text)])
    expect(tab.open("memories", tag="money").rows).to_have_text([re.compile("rounds")])
    tab.page.get_by_role("searchbox").fill("standard rate")
    shows(tab.main, "No note fits")
    tab.page.get_by_label("Tag", exact=True).select_option("")
    shows(tab.rows.first, "knows only")


def test_procedures(tab):
    card = tab.open("procedures").page.get_by_role("article")
    expect(card.get_by_role("listitem")).to_have_text(["Change the rate", "Run the tests"])
    shows(card, "Lower the tax", "Old invoices keep theirs", "success ×1")


def test_retrievals(tab):
    task = tab.open("retrievals").page.get_by_role("article")
    shows(task, "Lower the tax", "success", "Thin Missing: Which countries differ")
    recall = task.locator(".retrieval", has_text="“rounds once”")
    shows(recall.locator(".given", has_text="Cart.total"), "used")


def test_activity(tab):
    tab.open("activity")
    shows(tab.card("Tasks"), "Lower the tax", "success", "2 retrievals")
    shows(tab.card("Edits"), "billing/tax.py")
    shows(tab.card("Test runs"), "1 failed", "the clock went back")
    shows(tab.card("Flaky tests"), "test_clock.py::test_clock", "2 flips in 3 runs")
    shows(tab.card("Characters per tool").get_by_role("row", name="remember"), "in 3 calls")
    shows(tab.card("Latency per tool"), "remember", " ms")
    bars = tab.card("Characters per tool").locator(".bar span")
    widths = bars.evaluate_all(
        "all => all.map(e => parseFloat(getComputedStyle(e, '::after').width))"
    )
    assert widths == sorted(widths, reverse=True)
    assert widths[0] > 2 * widths[-1]


def test_a_run_opens_to_its_tests_and_the_latest_to_their_stacks(tab):
    runs = tab.open("activity").card("Test runs")
    shows(runs, "test_clock.py::test_clock")
    runs.get_by_role("link", name="Run 2").click()
    shows(tab.card("Run 2"), "Failures by cause", "test_clock.py::test_clock")
    tab.page.locator("summary").click()
    shows(tab.page.locator("details"), "raise ValueError")
    shows(tab.open("activity", run=1).card("Run 1"), "Passed on a retry", "test_clock")
    expect(tab.page.locator("details")).to_have_count(0)
    shows(tab.open("activity", run=9).page.get_by_role("alert"), "run 9 is not recorded")


def test_one_count_of_stale_notes_serves_all_and_leads_to_them(tab, worked):
    assert worked[0].answer("status").memory.notes == {"active": 4, "stale": 1}
    for view in "health", "graph":
        tab.open(view).page.get_by_role("link", name="1 stale", exact=True).click()
        expect(tab.rows).to_have_text([re.compile("standard rate")])


def test_the_memory_graph_ties_notes_to_their_files(tab):
    tab.open("graph").circle("rounds once").locator("circle").click()
    shows(tab.panel, "billing/cart.py#Cart.total")
    expect(tab.circle("cart.py")).not_to_have_class(re.compile("dim"))
    expect(tab.circle("Small commits")).to_have_class(re.compile("dim"))
    expect(tab.circle("standard rate")).to_have_attribute("data-standing", "stale")


def test_health(tab):
    tab.open("health")
    shows(tab.card("Store"), "memory.sqlite", "4 active", "1 stale")
    shows(tab.card("Consolidation"), "0 notes merged")
    shows(tab.card("Backups").get_by_role("row").nth(1), ".sqlite", "kB")
    shows(tab.card("Index"), "symbols", "daemon")
    shows(tab.card("Doctor").locator(".probe", has_text="grammars"), "pass")


def test_the_keyboard_alone_gets_everywhere(tab):
    focused = tab.page.locator(":focus")
    expect(tab.open("map").page.locator(".node")).to_have_count(2)
    for key in "Tab", "Enter", "Tab", "Tab":
        tab.press(key)
    reached = set()
    for key in "ArrowLeft", "ArrowRight", "ArrowUp", "ArrowDown":
        tab.press(key)
        reached.add(focused.locator("text").text_content())
    assert reached == {"billing", "storefront"}
    tab.press("Enter")
    expect(tab.page.locator(".scene")).to_be_focused()
    tab.press("Tab")
    tab.press("Enter")
    shows(tab.card("Source"), "def ")

    tab.press("/")
    tab.page.keyboard.type("rounded")
    shows(tab.panel, "Found")
    tab.press("Enter")
    tab.press("Enter")
    shows(tab.page.locator(".hub"), "rounded")

    titles = tab.page.locator("#side nav a").all_inner_texts()
    assert len(titles) == 7
    for title, key in (each.split("\n") for each in titles[:-1]):
        tab.press(key)
        expect(tab.page.get_by_role("heading", level=1)).to_have_text(title)
    tab.press("2")
    tab.rows.first.focus()
    tab.press("ArrowDown")
    expect(tab.rows.nth(1)).to_have_attribute("aria-current", "true")
    shows(tab.panel, tab.rows.nth(1).get_attribute("data-key"))


def test_the_theme_follows_the_system_until_one_is_chosen(tab):
    def is_dark():
        colour = tab.page.evaluate("getComputedStyle(document.body).backgroundColor")
        return int(re.search(r"\d+", colour)[0]) < 128

    tab.open("procedures")
    assert not is_dark()
    tab.page.emulate_media(color_scheme="dark")
    assert is_dark()
    tab.page.get_by_label("Theme").select_option("light")
    tab.page.reload()
    assert not is_dark()


def test_looking_is_not_counted_as_an_agents_use(tab, worked):
    def records():
        usage = worked[0].data("status", view="usage")["usage"]["all_time"]["tools"]
        notes = worked[0].answer("inspect.notes").notes
        return (
            {each["tool"]: each["calls"] for each in usage if each["tool"] != "status"},
            worked[0].answer("inspect.retrievals").total,
            [note.record.uses for note in notes],
        )

    before = records()
    shows(tab.open("memories", query="rounds").panel, "Anchors")
    shows(tab.open("map", path="billing/cart.py").panel, "rounds once")
    assert records() == before
