"""The quick fix for a name that is not defined."""

import pytest
from lsprotocol import types

from tests.support.editor import edited, uri

FILES = {
    "tax.py": "def taxed(): ...\ndef twin(): ...\n",
    "vat.py": "def twin(): ...\n",
    "app.py": "import os\n",
    "tax.ts": "export function taxed() {}\n",
    "app.ts": "export {};\n",
}


def fixes(editor, path, line, column):
    cursor = types.Position(line, column)
    params = types.CodeActionParams(
        text_document=types.TextDocumentIdentifier(uri(path)),
        range=types.Range(cursor, cursor),
        context=types.CodeActionContext(diagnostics=[], only=[types.CodeActionKind.QuickFix]),
    )
    return list(editor.request(types.TEXT_DOCUMENT_CODE_ACTION, params))


@pytest.mark.parametrize(
    ("path", "typed", "mended"),
    [
        ("app.py", "from tax import twin\n\n'😀😀'; taxed()\n", "from tax import taxed, twin\n\n"),
        ("app.py", "import os\r\n\r\n'😀😀'; taxed()\r\n", "from tax import taxed\r\n"),
        ("app.ts", "export {};\n\n'😀😀'; taxed();\n", "import { taxed } from"),
    ],
)
def test_it_adds_the_import_to_the_unsaved_text(project, editor_on, path, typed, mended):
    root = project.write(FILES).root
    editor = editor_on(root)
    editor.open(root / path, typed)
    (fix,) = fixes(editor, root / path, 2, 13)
    text = edited(fix.edit, root, {path: typed})[path]
    assert mended in text and "taxed" in fix.title
    editor.change(root / path, text)
    assert fixes(editor, root / path, text.count("\n") - 1, 13) == []


def test_it_is_offered_only_on_a_name_with_one_clear_source(project, editor_on):
    file = project.write(FILES | {"app.py": "print(taxed(), twin(), nowhere)\n"}).root / "app.py"
    editor = editor_on(project.root)
    editor.open(file)
    assert [len(fixes(editor, file, 0, column)) for column in (2, 6, 16, 25)] == [0, 1, 0, 0]
    assert editor.client.messages == []
    assert (
        fixes(editor_on(project.root, options={"disable": {"importFixes": True}}), file, 0, 6) == []
    )
