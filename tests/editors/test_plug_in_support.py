"""What the server offers to plug-ins: the switches, and the command that runs tools."""

import json

import pytest
from lsprotocol import types
from pygls.exceptions import JsonRpcException

from lodemap_lsp.switches import METHODS
from tests.editors.shop import CHECKOUT, execute


def open_as(editor, file, language):
    item = types.TextDocumentItem(
        uri=file.as_uri(), language_id=language, version=1, text=file.read_text("utf-8")
    )
    editor.notify(types.TEXT_DOCUMENT_DID_OPEN, types.DidOpenTextDocumentParams(text_document=item))


def configure(editor, **settings):
    params = types.DidChangeConfigurationParams(settings={"lodemap": settings})
    editor.notify(types.WORKSPACE_DID_CHANGE_CONFIGURATION, params)


def test_features_are_switched_off_everywhere_or_by_language(project, editor_on):
    project.write({"a.py": "def f(): ...\nf()\n", "b.ts": "function g() {}\ng();\n"})
    python, typescript = project.root / "a.py", project.root / "b.ts"
    disable = {"callHierarchy": True, "rename": True, "definition": ["python"], "outline": False}
    editor = editor_on(project.root, options={"disable": disable})
    open_as(editor, python, "python")
    open_as(editor, typescript, "typescript")

    offered = editor.server.capabilities
    assert not offered.call_hierarchy_provider and not offered.rename_provider
    assert offered.definition_provider and editor.outline(python)
    assert editor.definition(python, 1, 0) == []
    assert editor.definition(typescript, 1, 0) == [(typescript, 0, 9)]

    configure(editor, disable={"workspaceSymbols": True})
    assert editor.definition(python, 1, 0) == [(python, 0, 4)]
    assert not editor.symbols("f")
    configure(editor, disable=[])
    assert editor.symbols("f")
    assert editor.client.messages == []


def test_with_the_hover_off_notes_still_show_in_it(shop, editor_on):
    shop.answer("remember", text="The rate is fixed by law.", anchors=["with_tax"])
    editor = editor_on(shop.root, options={"disable": {"hover": True}})
    hover = editor.at("hover", shop.root / "shop/tax.py", 0, 5).contents.value
    assert "fixed by law" in hover and "with_tax" not in hover
    assert editor.at("hover", shop.root / "app.py", 3, 5) is None


def test_a_plug_in_can_ask_for_a_hovers_notes_alone(shop, editor_on):
    shop.answer("remember", text="The rate is fixed by law.", anchors=["with_tax"])
    editor, file = editor_on(shop.root), shop.root / "shop/tax.py"
    at = {"uri": file.as_uri(), "line": 0, "character": 5}
    notes = execute(editor, "lodemap.hoverNotes", at)["contents"]["value"]
    assert "fixed by law" in notes and "with_tax" not in notes
    assert "with_tax" in editor.at("hover", file, 0, 5).contents.value
    with pytest.raises(JsonRpcException, match="give one argument"):
        execute(editor, "lodemap.hoverNotes", at | {"line": -1})


def test_workspace_symbols_are_switched_off_by_language(project, editor_on):
    crowd = "".join(f"export class C{n} {{ load() {{}} }}\n" for n in range(250))
    project.write({"a.ts": crowd, "b.cs": "class B { void load() {} }\n"})
    project.write({"c.sh": "load() { :; }\n", "z.py": "def load_all(): ...\n"})
    editor = editor_on(project.root)

    def endings_without(*languages):
        configure(editor, disable={"workspaceSymbols": list(languages)})
        return {each.location.uri.rpartition(".")[2] for each in editor.symbols("load")}

    assert "py" not in endings_without()
    assert endings_without("typescript") == {"cs", "sh", "py"}
    assert endings_without("typescript", "csharp", "shellscript") == {"py"}
    assert endings_without("typescript", "cs", "sh") == {"py"}


def test_what_a_rename_leaves_is_told_with_its_reasons(shop, editor_on):
    shop.write({"more.py": "def pay(any):\n    return any.total()\n", "a.html": "{{ c.total }}\n"})
    editor = editor_on(shop.root)
    editor.at("rename", shop.root / "shop/cart.py", 10, 9, new_name="due")
    (said,) = (each.message for each in editor.client.messages)
    assert said.startswith("lodemap: 2 possible uses left to check by hand (1 ")
    assert "more.py:2 (receiver unknown)" in said and "a.html:1 (in a template)" in said


def test_each_switch_is_in_the_manual_and_in_vs_codes_settings():
    manual = (CHECKOUT / "docs/editors.md").read_text("utf-8")
    assert [name for name in METHODS if f"`{name}`" not in manual] == []
    manifest = json.loads((CHECKOUT / "editors/vscode/package.json").read_text("utf-8"))
    _, features = manifest["contributes"]["configuration"]
    settings = {key.removeprefix("lodemap.features.") for key in features["properties"]}
    assert settings == METHODS.keys() - {"noteActions", "testDiagnostics"}


def test_an_editor_started_outside_any_project_is_not_warned(shop, editor_on):
    editor = editor_on()
    assert editor.outline(shop.root / "app.py")
    assert editor.client.messages == []


def test_a_bad_switch_is_explained_and_the_others_apply(shop, editor_on):
    disable = {"defintion": True, "references": "python", "outline": True}
    editor = editor_on(shop.root, options={"disable": disable})
    configure(editor, disable=["hover"])
    assert editor.references(shop.root / "shop/tax.py", 0, 5)
    assert not editor.server.capabilities.document_symbol_provider
    misspelt, mistyped, misshapen = (each.message for each in editor.client.messages)
    assert "'defintion'; choose from definition" in misspelt
    assert "disable.references must be true, false or a list" in mistyped
    assert "must be an object" in misshapen


def test_a_tool_runs_in_the_folder_that_is_named(shop, project, editor_on):
    project.write({"tax.go": "package tax\nfunc with_tax() {}\n"})
    editor = editor_on(shop.root, project.root)

    def found(place):
        search = {"tool": "search", "arguments": {"query": "with_tax"}, "uri": place.as_uri()}
        reply = execute(editor, "lodemap.runTool", search)
        return reply["root"], [hit["path"] for hit in reply["answer"]["hits"]]

    assert found(shop.root) == (shop.root.as_uri(), ["shop/tax.py"])
    assert found(project.root / "tax.go") == (project.root.as_uri(), ["tax.go"])
    with pytest.raises(JsonRpcException, match="2 folders are indexed; give the `uri`"):
        execute(editor, "lodemap.runTool", {"tool": "status"})


def test_what_cannot_run_is_refused_with_the_cause(shop, editor_on):
    editor = editor_on(shop.root)
    for arguments, cause in [
        ([{"tool": "maintain"}], "no read-only tool 'maintain'"),
        ([{"tool": "search", "arguments": []}], "`query` is missing"),
        ([{"tool": "definition", "arguments": {"target": "Crat"}}], "Cart"),
        ([{"tool": "status", "uri": "untitled:1"}], "untitled:1 is in no indexed folder"),
        (["status"], "give one argument"),
        ([], "give one argument"),
    ]:
        with pytest.raises(JsonRpcException, match=cause):
            execute(editor, "lodemap.runTool", *arguments)
    assert execute(editor, "lodemap.runTool", {"tool": "status"})["answer"]["files"] == 4
