"""HTML, Markdown and Mermaid in users' words stay words."""

import pytest
from playwright.sync_api import Error, expect

from tests.dashboard.launch import shows
from tests.dashboard.shop import run_a_flaky_test
from tests.support.notes import save

NAME = "<i id=x>*a*`b`[c](d)-->&amp;#1"
WORDS = f"{NAME} </textarea><img src=x onerror=\"document.title='ran'\"> ```mermaid graph TD; A-->B"
ROOT = NAME.replace("[c]", "")  # pytest runs in no folder whose name has brackets.
PATH = f"{NAME}/{NAME}.js"


def test_markup_stays_text_in_every_view(new_project, tab_on):
    project = new_project(ROOT).use_daemon()
    source = f'export class A {{\n  "{NAME}"() {{}}\n}}\napp.get("/{NAME}", () => new A());\n'
    project.write({PATH: source, "notes.md": f"# {NAME}\n"})
    key = save(project, WORDS, anchors=[PATH], tags=[NAME])
    project.answer("brief", task=WORDS)
    project.answer("recall", query=WORDS)
    said = {"id": key, "verdict": "used", "remark": WORDS}
    project.answer("feedback", items=[said], missing=WORDS)
    project.answer("edit", edits=[{"target": f"{PATH}:1", "body": "let b;", "place": "after"}])
    run_a_flaky_test(project, WORDS)
    project.answer("finish", outcome="success", summary=WORDS, procedure=[WORDS], caveats=[WORDS])
    tab = tab_on(project)

    def is_text(locator, text):
        expect(locator.first).to_contain_text(text)
        assert tab.page.locator("#x, i, em, main img, main script").count() == 0

    is_text(tab.open("map").page.locator("#root"), ROOT)
    tab.page.locator(".node circle").click()
    is_text(tab.circle(".js").locator("title"), PATH)
    tab.circle(".js").locator("circle").click()
    is_text(tab.card("Source"), NAME)
    is_text(tab.panel.locator("a.note"), WORDS)
    tab.panel.get_by_role("link", name=f"{NAME} method").click()
    is_text(tab.page.locator(".hub"), f"A.{NAME}")
    is_text(tab.open("map", query=NAME).panel.locator(".row"), NAME)
    is_text(tab.open("map", path=f"{NAME}.py").page.get_by_role("alert"), NAME)
    is_text(tab.open("memories", tag=NAME).rows, WORDS)
    is_text(tab.panel.locator(".anchor"), PATH)
    is_text(tab.panel.locator(".remark"), WORDS)
    tab.click("Edit")
    expect(tab.page.get_by_label("Text")).to_have_value(WORDS)
    is_text(tab.open("procedures").page.locator(".steps"), WORDS)
    is_text(tab.open("retrievals").page.locator(".overall"), WORDS)
    is_text(tab.page.locator(".given .remark"), WORDS)
    is_text(tab.open("activity", run=2).page.locator("details"), NAME)
    is_text(tab.open("activity").card("Tasks"), WORDS)
    is_text(tab.card("Edits"), PATH)
    is_text(tab.card("Test runs"), NAME)
    is_text(tab.open("graph").page.locator(".node[data-code] title"), PATH)
    is_text(tab.panel, WORDS)
    is_text(tab.open("health").card("Index"), ROOT)
    is_text(tab.card("Doctor"), ROOT)
    assert tab.page.title() == f"Health · {ROOT} · lodemap"


def test_the_browser_would_refuse_to_parse_a_string_as_markup(project, tab_on):
    tab = tab_on(project).open("procedures")
    shows(tab.main, "No procedures")
    with pytest.raises(Error, match="TrustedHTML"):
        tab.main.evaluate("main => main.innerHTML = '<b>bold</b>'")
    tab.excused = "TrustedHTML"
