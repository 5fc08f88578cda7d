"""Completion and signature help through LSP. `tests/index/completion` has what is offered."""

import pytest
from lsprotocol import types
from pytest_lsp import client_capabilities

from tests.support.editor import edited, uri

CART = '''\
class Cart:
    def tötal(self, größe: int, tax=0):
        """Add *it* up. <img src=x>

        Args:
            tax: In ``percent``.
        """
def taxed(): ...
'''
HEAD = "from cart import Cart\ndef main(cart: Cart, other):\n"


@pytest.fixture
def file(project):
    return project.write({"cart.py": CART, "app.py": HEAD + "    pass\n"}).root / "app.py"


def resolving():
    capabilities = client_capabilities("visual-studio-code")
    item = capabilities.text_document.completion.completion_item
    item.resolve_support = types.ClientCompletionItemResolveOptions(["additionalTextEdits"])
    item.label_details_support = True
    return capabilities


def items(editor, file, line, column, trigger=None):
    kind = types.CompletionTriggerKind(2 if trigger else 1)
    found = editor.at(
        "completion", file, line, column, context=types.CompletionContext(kind, trigger)
    )
    return {item.label: item for item in found.items} if found else {}


@pytest.mark.parametrize(("encoding", "start"), [("utf-16", 15), ("utf-8", 17)])
def test_an_item_replaces_the_typed_letters_and_resolves_to_its_doc(
    file, editor_on, encoding, start
):
    editor = editor_on(file.parent, encoding=encoding)
    editor.open(file, HEAD + "    '😀', cart.t\n")
    item = items(editor, file, 2, start + 1)["tötal"]
    span = item.text_edit.range
    assert (span.start.character, span.end.character) == (start, start + 1)
    assert item.kind == types.CompletionItemKind.Method and item.documentation is None
    resolved = editor.request(types.COMPLETION_ITEM_RESOLVE, item)
    assert resolved.detail == "def tötal(self, größe: int, tax=0)"
    assert "Add *it* up." in resolved.documentation.value
    assert " <img" not in resolved.documentation.value


@pytest.mark.parametrize("ending", ["\n", "\r\n"])
def test_an_import_comes_with_the_item_in_the_files_line_endings(file, editor_on, ending):
    editor, text = editor_on(file.parent, capabilities=resolving()), "import os\n\nif len(tax\n"
    editor.open(file, "\n" if "\r" in ending else "\r\n")
    editor.change(file, text := text.replace("\n", ending))
    item = items(editor, file, 2, 10)["taxed"]
    assert item.label_details.description == "cart"
    changes = editor.request(types.COMPLETION_ITEM_RESOLVE, item).additional_text_edits
    document = types.OptionalVersionedTextDocumentIdentifier(uri(file))
    edit = types.WorkspaceEdit(
        document_changes=[types.TextDocumentEdit(document, [*changes, item.text_edit])]
    )
    lines = edited(edit, file.parent, {"app.py": text})["app.py"].split(ending)
    assert list(filter(None, lines)) == ["import os", "from cart import taxed", "if len(taxed"]


def test_a_plain_client_gets_plain_text_and_no_imports(file, editor_on):
    editor = editor_on(file.parent, capabilities=types.ClientCapabilities())
    editor.open(file, HEAD + "    other.seen, tax, other., cart.tötal(1, )\n")
    assert "taxed" not in items(editor, file, 2, 19)
    assert items(editor, file, 2, 27)["seen"].detail == "guess"
    shown = editor.at("signatureHelp", file, 2, 43).signatures[0]
    assert [each.label for each in shown.parameters] == ["größe: int", "tax=0"]
    assert shown.parameters[1].documentation == "In percent."


def test_a_character_that_starts_no_member_opens_no_list(file, editor_on):
    editor = editor_on(file.parent)
    editor.open(file, HEAD + "    if other >\n    x = {1:\n    cart.\n")
    assert not items(editor, file, 2, 14, ">") and not items(editor, file, 3, 11, ":")
    assert list(items(editor, file, 4, 9, ".")) == ["tötal"]
    assert "cart" in items(editor, file, 2, 14)


def test_signature_help_marks_the_parameter_that_is_due(file, editor_on):
    editor = editor_on(file.parent)
    editor.open(file, HEAD + "    if cart.tötal(1, \n")
    found = editor.at("signatureHelp", file, 2, 21)
    (shown,) = found.signatures
    due = shown.parameters[found.active_parameter]
    assert shown.label == "tötal(größe: int, tax=0)" and shown.label[slice(*due.label)] == "tax=0"
    assert due.documentation.value == "In `percent`."


def test_both_can_be_switched_off_and_a_strangers_item_comes_back_as_it_is(file, editor_on):
    editor = editor_on(file.parent, options={"disable": {"completion": True}})
    assert editor.server.capabilities.completion_provider is None
    editor = editor_on(file.parent, options={"disable": {"signatureHelp": ["python"]}})
    editor.open(file, HEAD + "    cart.tötal(\n")
    assert editor.at("signatureHelp", file, 2, 15) is None
    item = types.CompletionItem(label="theirs", data={"a": 1})
    assert editor.request(types.COMPLETION_ITEM_RESOLVE, item).label == "theirs"
