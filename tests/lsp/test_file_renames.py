"""Renamed files keep their imports, and a type that is renamed takes its file along."""

import pytest
from lsprotocol import types
from pytest_lsp import client_capabilities

from tests.support.editor import edited, uri

SHOP = {
    "shop/__init__.py": "",
    "shop/tax.py": "RATE = 2\n",
    "shop/cart.py": "from .tax import RATE\n\ntotal = RATE\n",
    "app.py": "'😀'; from shop.cart import total\n",
}
CART_MOVED = {
    "app.py": "'😀'; from basket import total\n",
    "shop/cart.py": "from shop.tax import RATE\n\ntotal = RATE\n",
}
LENS = {
    "p/Lens.java": "package p;\npublic class Lens {}\n",
    "p/Cam.java": "package p;\nclass Cam { Lens lens; }\n",
}


def will_rename(editor, root, moves):
    files = [types.FileRename(uri(root / old), uri(root / new)) for old, new in moves.items()]
    return editor.request(types.WORKSPACE_WILL_RENAME_FILES, types.RenameFilesParams(files))


def said(editor):
    return "\n".join(each.message for each in editor.client.messages)


def test_a_files_imports_and_importers_are_mended_at_their_old_paths(project, editor_on):
    root = project.write(SHOP).root
    editor = editor_on(root)
    assert editor.server.capabilities.workspace.file_operations.will_rename.filters
    assert edited(will_rename(editor, root, {"shop/cart.py": "basket.py"}), root) == CART_MOVED
    assert (root / "shop/cart.py").read_text() == SHOP["shop/cart.py"] and not said(editor)


def test_a_folder_and_a_file_move_together(project, editor_on):
    root = project.write(SHOP | {"run.py": "from app import total\n"}).root
    edit = will_rename(editor_on(root), root, {"shop": "store", "app.py": "main.py"})
    assert edited(edit, root) == {
        "app.py": "'😀'; from store.cart import total\n",
        "run.py": "from main import total\n",
    }


def test_the_edits_are_for_the_unsaved_text(project, editor_on):
    root = project.write(SHOP).root
    editor, typed = editor_on(root), "\n\nfrom shop.tax import RATE\n"
    editor.open(root / "app.py")
    editor.change(root / "app.py", typed, version=7)
    edit = will_rename(editor, root, {"shop/tax.py": "shop/vat.py"})
    assert edited(edit, root, {"app.py": typed})["app.py"] == typed.replace("tax", "vat")
    assert {each.text_document.version for each in edit.document_changes} == {7, None}


@pytest.mark.parametrize(("is_open", "known_as"), [(False, "basket.py"), (True, "shop/cart.py")])
def test_the_file_may_have_moved_already(project, editor_on, is_open, known_as):
    root = project.write(SHOP).root
    editor = editor_on(root)
    if is_open:
        editor.open(root / "shop/cart.py")
    (root / "shop/cart.py").rename(root / "basket.py")
    edit = will_rename(editor, root, {"shop/cart.py": "basket.py"})
    assert edited(edit, root, SHOP) == {
        "app.py": CART_MOVED["app.py"],
        known_as: CART_MOVED["shop/cart.py"],
    }


def test_so_may_a_folder(project, editor_on):
    root = project.write(SHOP).root
    (root / "shop").rename(root / "store")
    edit = will_rename(editor_on(root), root, {"shop": "store"})
    assert edited(edit, root) == {"app.py": "'😀'; from store.cart import total\n"}


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("lib.rs", "main.rs", "imports are not mended"),
        ("shop/tax.py", "shop/tax.txt", "imports are not mended"),
        ("shop/tax.py", "../tax.py", "leaves its workspace folder"),
        ("app.py", "main.py", "Procfile:1"),
        ("empty", "void", ""),
        (".env", ".env.old", ""),
        ("link.py", "other.py", ""),
        ("missing.py", "absent.py", ""),
    ],
)
def test_what_cannot_be_mended_is_a_message_and_no_error(project, editor_on, old, new, message):
    root = project.write(
        SHOP | {"lib.rs": "", "Procfile": "web: python app.py\n", ".env": "A=1\n"}
    ).root
    (root / "empty").mkdir()
    (root / "link.py").symlink_to("shop/tax.py")
    editor = editor_on(root)
    assert will_rename(editor, root, {old: new}) is None
    assert message in said(editor) if message else not said(editor)


def test_a_language_is_left_to_another_server_though_its_files_are_not_open(project, editor_on):
    root = project.write(SHOP).root
    editor = editor_on(root, options={"disable": {"fileRename": ["python"]}})
    assert will_rename(editor, root, {"shop": "store"}) is None
    assert will_rename(editor, root, {"shop/tax.py": "tax.txt"}) is None and not said(editor)


def test_a_type_takes_its_file_along(project, editor_on):
    root = project.write(LENS).root
    editor = editor_on(root)
    edit = editor.at("rename", root / "p/Cam.java", 1, 12, new_name="Optic")
    *edit.document_changes, moved = edit.document_changes
    assert (moved.old_uri, moved.new_uri) == (uri(root / "p/Lens.java"), uri(root / "p/Optic.java"))
    assert edited(edit, root) == {path: t.replace("Lens", "Optic") for path, t in LENS.items()}
    # VS Code goes on to ask about the rename that it was told to make.
    assert will_rename(editor, root, {"p/Lens.java": "p/Optic.java"}) is None and not said(editor)


def test_an_editor_that_renames_no_files_is_told_to(project, editor_on):
    capabilities = client_capabilities("visual-studio-code")
    capabilities.workspace.workspace_edit.resource_operations = None
    root = project.write(LENS).root
    editor = editor_on(root, capabilities=capabilities)
    edit = editor.at("rename", root / "p/Cam.java", 1, 12, new_name="Optic")
    assert edited(edit, root).keys() == LENS.keys()
    assert "rename p/Lens.java to p/Optic.java by hand" in said(editor)


def test_a_note_follows_a_file_whose_imports_are_mended(project, editor_on):
    root = project.write(SHOP).root
    project.answer("remember", text="Totals include the tax.", anchors=["shop/cart.py"])
    edit = will_rename(editor_on(root), root, {"shop/cart.py": "basket.py"})
    project.write(edited(edit, root))
    (root / "shop/cart.py").rename(root / "basket.py")
    recalled = project.ask("recall", query="totals")
    assert "basket.py" in recalled and "stale" not in recalled


def test_a_c_sharp_type_takes_its_file_along_too(project, editor_on):
    root = project.write({"Lens.cs": "namespace P;\nclass Lens {}\n"}).root
    edit = editor_on(root).at("rename", root / "Lens.cs", 1, 6, new_name="Optic")
    assert edit.document_changes[-1].new_uri == uri(root / "Optic.cs")
