"""What is done on the page reaches agents, and what is missing or broken is said."""

import re

from playwright.sync_api import expect

from tests.dashboard.launch import shows
from tests.support.notes import found, opened, save, store_of


def test_an_agent_recalls_what_was_done_on_the_page(shop, tab_on, agent_in):
    agent = agent_in(shop.root)
    agent.ask("remember", text="Cart.total rounds once")
    tab = tab_on(shop).open("memories")
    toast = tab.page.get_by_role("status")

    tab.click("Edit")
    tab.page.get_by_label("Text").fill("Cart.total rounds halves to even, as bankers do")
    tab.panel.get_by_label("Kind").select_option("gotcha")
    tab.page.get_by_label("Tags").fill("money, rounding")
    tab.press("Control+Enter")
    shows(tab.rows, "bankers")
    assert "gotcha: Cart.total rounds halves to even" in agent.ask("recall", query="bankers")
    shows(tab.panel.locator(".facts"), "money", "rounding")

    assert "bankers" not in agent.ask("brief", task="Paint the fence")
    tab.click("Pin")
    shows(toast, "Pinned: a default brief gives it")
    assert "bankers" in agent.ask("brief", task="Paint the fence")

    shop.write({"billing/cart.py": "class Cart:\n    def total(self):\n        return 0\n"})
    assert "stale" in agent.ask("recall", query="bankers")
    tab.click("Refresh")
    shows(tab.panel, "stale: the body of Cart.total changed")
    tab.click("Confirm")
    shows(toast, "Confirmed")
    assert "stale" not in agent.ask("recall", query="bankers")

    tab.click("Forget")
    shows(toast, "Forgotten")
    assert "halves" not in agent.ask("recall", query="bankers")
    tab.click("Restore")
    shows(toast, "Back in use")
    assert "halves" in agent.ask("recall", query="bankers")


def test_a_stale_note_comes_back_stale_and_loses_no_anchor_unsaid(shop, tab_on):
    key = save(shop, "Cart.total rounds once")
    tab = tab_on(shop.write({"billing/cart.py": "class Cart: ...\n"})).open("memories")
    toast = tab.page.get_by_role("status")
    tab.click("Forget")
    tab.click("Restore")
    shows(toast, "Back in use")
    assert opened(shop, key).why == "Cart.total is gone"
    tab.click("Confirm")
    shows(toast, "loses its anchor on billing/cart.py#Cart.total")


def test_neither_a_draft_nor_anothers_change_is_lost(shop, tab_on):
    key = save(shop, "Totals are in cents")
    tab = tab_on(shop).open("memories")
    text, alert = tab.page.get_by_label("Text"), tab.page.get_by_role("alert")
    tab.click("Edit")
    text.fill("  ")
    tab.click("Save")
    shows(alert, "empty")
    text.fill("Totals are in pence")
    tab.open("procedures").open("memories")
    expect(text).to_have_value("Totals are in pence")

    shop.answer("notes.change", id=key, text="Totals are in yen")
    tab.click("Save")
    shows(alert, "changed meanwhile", "in yen")
    assert opened(shop, key).text == "Totals are in yen"
    tab.click("Save")
    shows(tab.rows, "in pence")


def test_anchors_are_edited_and_those_that_are_left_alone_stay(shop, tab_on):
    kept = ["billing/tax.py#with_tax", "storefront/", "billing/money.py"]
    key = save(shop, "Totals are in cents", anchors=[*kept, "checkout"])
    tab = tab_on(shop.write({"billing/money.py": "def rounded(cents): ...\n"})).open("memories")
    tab.click("Edit")
    anchors = tab.page.get_by_role("textbox", name="Anchors")
    expect(anchors).to_have_value("\n".join([*kept, "storefront/routes.py#checkout"]))
    anchors.fill("Cart.nothing")
    tab.click("Save")
    shows(tab.page.get_by_role("alert"), "nothing")
    before = opened(shop, key).anchors
    anchors.fill("\n".join([*kept, "", "Cart.total"]))
    tab.click("Save")
    shows(tab.panel.locator(".anchor").last, "billing/cart.py#Cart.total")
    assert opened(shop, key).anchors[:-1] == before[:-1]
    assert opened(shop, key).state == "stale"


def test_a_procedure_is_corrected_without_losing_anothers_correction(shop, tab_on):
    given = {"goal": "Cut a release", "procedure": ["Tag", "Push"], "caveats": ["Not on Friday"]}
    key = shop.answer("finish", outcome="success", **given).procedure
    tab = tab_on(shop).open("procedures")
    tab.page.get_by_role("link", name="Open to correct").click()
    tab.click("Edit")
    tab.page.get_by_label("Steps").fill("Test\nTag\n\nPush")
    shop.answer("notes.change", id=key, steps=["Tag", "Sign"])
    tab.click("Save")
    shows(tab.page.get_by_role("alert"), "changed meanwhile", "Sign")
    tab.click("Save")
    expect(tab.panel.locator(".steps li")).to_have_text(["Test", "Tag", "Push"])
    assert opened(shop, key).caveats == ["Not on Friday"]


def test_a_team_note_and_a_digest_of_the_root(shop, tab_on):
    shop.write({".lodemap/notes/rounding.md": "Totals are rounded once\n"})
    (team,) = found(shop, "rounded")
    digest = save(shop, "A shop in two parts", kind="digest")
    tab = tab_on(shop).open("memories", note=team)
    shows(tab.panel, "edit its file", ".md")
    expect(tab.panel.get_by_role("button")).to_have_text(["Confirm", "Forget"])
    tab.click("Confirm")
    shows(tab.page.get_by_role("status"), "Confirmed")
    tab.click("Forget")
    shows(tab.page.get_by_role("status"), "Forgotten")
    tab.open("graph", note=digest)
    shows(tab.panel, "two parts")
    expect(tab.circle("The root")).to_be_visible()


def test_many_notes_are_paged_and_gathered(project, tab_on):
    paths = [f"part{part}/file{file}.py" for part in range(12) for file in range(3)]
    project.write(dict.fromkeys(paths, "x = 1\n")).use_daemon()
    for path in paths:
        texts = [f"Fact {n} of {re.sub(r'[/.]', '_', path)}" for n in range(2)]
        project.answer("remember", texts=texts, anchors=[path])
    tab = tab_on(project).open("memories")
    tab.page.get_by_role("link", name="Next").click()
    shows(tab.main, "51–72 of 72")
    expect(tab.rows).to_have_count(22)

    expect(tab.open("graph").page.locator(".dot")).to_have_count(72)
    boxes = [node.bounding_box() for node in tab.page.locator(".node").all()]
    assert len(boxes) == 12
    assert not [(a, b) for n, a in enumerate(boxes) for b in boxes[:n] if overlap(a, b)]
    tab.circle("part7/").locator("text").first.click()
    expect(tab.page.locator(".node")).to_have_count(6 + 3)
    tab.panel.get_by_role("link", name="Fact 1 of part7_file2").click()
    tab.click("Forget")
    expect(tab.page.locator(".node")).to_have_count(5 + 3)


def test_no_circle_of_many_notes_leads_back_to_itself(shop, tab_on):
    for anchors, number in (["Cart.total"], 31), (["Cart"], 2), ([], 32):
        texts = [f"Fact {n} of {number}" for n in range(number)]
        shop.answer("remember", texts=texts, anchors=anchors)
    tab = tab_on(shop)
    for first, second, total in ("cart.py", "31 notes", 31), ("Not about code", "fact", 32):
        tab.open("graph").circle(first).locator("text").first.click()
        tab.page.locator(".node text", has_text=re.compile(f"^{second}$")).click()
        expect(tab.rows).to_have_count(total)


def overlap(a, b):
    return all(
        a[start] < b[start] + b[size] and b[start] < a[start] + a[size]
        for start, size in (("x", "width"), ("y", "height"))
    )


def test_an_empty_folder_says_how_to_fill_each_view(project, tab_on):
    tab = tab_on(project)
    for view, *advice in (
        ("map", "No code to map", "lodemap status"),
        ("memories", "Nothing is remembered yet", "lodemap remember"),
        ("procedures", "No procedures yet", "finish"),
        ("retrievals", "No retrievals yet", "brief"),
        ("activity", "No calls yet", "No tasks yet", "No edits yet", "No runs yet", "No flaky"),
        ("graph", "No notes to draw", "remember"),
        ("health", "No backups yet", "lodemap notes backup", "grammars"),
    ):
        shows(tab.open(view).main, *advice)
        expect(tab.page.get_by_role("alert")).to_have_count(0)


def test_a_damaged_store_and_a_stopped_dashboard_are_explained(shop, home, tab_on):
    save(shop, "Totals are in cents")
    shop.run("notes", "backup")
    shop.run("daemon", "stop")
    for path in store_of(home).parent.glob("memory.sqlite*"):
        path.write_bytes(b"not a database" * 100)
    tab = tab_on(shop).open("memories")
    shows(tab.page.get_by_role("alert"), "lodemap notes restore")
    shows(tab.open("health").card("Store"), "lodemap notes restore")
    shows(tab.card("Backups"), ".sqlite")
    shows(tab.card("Doctor"), "1 fail")
    shows(tab.open("map", path="billing/tax.py").card("Source"), "def with_tax")

    assert tab.dashboard.stop() == 0
    shows(tab.open("procedures").page.get_by_role("alert"), "The dashboard has stopped")
    tab.excused = "net::ERR_"
