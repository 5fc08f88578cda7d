"""An editor in templates and on routes."""

import pytest
from lsprotocol import types

SHOP = {
    "app.py": """\
from flask import Flask, render_template, url_for
app = Flask(__name__)
class Book:
    def label(self): ...
@app.route("/books")
def show():
    return render_template("book.html", book=Book())
def link():
    return url_for("show")
""",
    "templates/book.html": "{{ book.label() }}\n",
}


@pytest.fixture
def editor(project, editor_on):
    return editor_on(project.write(SHOP).root)


def test_an_unsaved_template_is_read_from_the_editor(project, editor):
    page = project.root / "templates/book.html"
    editor.open(page)
    editor.change(page, "\n\n{{ book.label() }}\n")
    (found,) = editor.at("definition", page, 2, 9)
    assert found.uri.endswith("app.py")
    context = types.ReferenceContext(include_declaration=False)
    (use,) = editor.at("references", project.root / "app.py", 3, 9, context=context)
    assert use.range.start == types.Position(2, 8)


def test_a_rename_is_offered_where_the_cursor_is(project, editor):
    offer = editor.at("prepareRename", project.root / "templates/book.html", 0, 9)
    assert (offer.range.start, offer.placeholder) == (types.Position(0, 8), "label")


def test_the_call_hierarchy_goes_on_from_a_route(project, editor):
    def callers(item):
        params = types.CallHierarchyIncomingCallsParams(item=item)
        found = editor.request(types.CALL_HIERARCHY_INCOMING_CALLS, params)
        return {each.from_.name: each.from_ for each in found}

    (link,) = editor.at("prepareCallHierarchy", project.root / "app.py", 7, 5)
    params = types.CallHierarchyOutgoingCallsParams(item=link)
    (route,) = (each.to for each in editor.request(types.CALL_HIERARCHY_OUTGOING_CALLS, params))
    assert route.name == "GET /books"
    assert list(callers(route)) == ["link"]
