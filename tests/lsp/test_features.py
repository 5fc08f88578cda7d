import pytest
from lsprotocol import types

from tests.support.editor import starts

SHAPES = '''\
class Shape:
    def area(self):
        """The size of the surface."""

class Square(Shape):
    def area(self):
        side = 2
        side += 1
        return side

def use(s: Shape, anything):
    return s.area(), anything.area()
'''


@pytest.fixture
def file(project):
    return project.write({"shapes.py": SHAPES}).root / "shapes.py"


@pytest.fixture
def editor(file, editor_on):
    return editor_on(file.parent)


@pytest.mark.parametrize(("encoding", "column"), [("utf-8", 8), ("utf-16", 6), ("utf-32", 5)])
def test_columns_are_in_the_agreed_unit(project, editor_on, encoding, column):
    file = project.write({"a.py": 'def f(): ...\n"😀"; f()\n'}).root / "a.py"
    editor = editor_on(project.root, encoding=encoding)
    assert editor.server.capabilities.position_encoding == encoding
    assert editor.definition(file, 1, column) == [(file, 0, 4)]
    assert editor.references(file, 0, 4) == [(file, 1, column)]


def test_the_outline_is_a_tree_with_whole_extents(editor, file):
    shape, square, use = editor.outline(file)
    (area,) = square.children
    assert (shape.kind, area.kind, use.kind) == (
        types.SymbolKind.Class,
        types.SymbolKind.Method,
        types.SymbolKind.Function,
    )
    assert (str(area.range), str(area.selection_range), area.detail) == (
        "5:4-8:19",
        "5:8-5:12",
        "def area(self)",
    )


def test_hover_gives_signature_doc_and_the_count_of_possible_uses(editor, file):
    editor.outline(file)
    hover = editor.at("hover", file, 11, 14)
    assert hover.contents.value == (
        "```python\ndef area(self)\n```\n\nMethod of `Shape` · 1 possible use (receiver unknown)"
        "\n\n---\n\nThe size of the surface."
    )
    assert "Not resolved; 2 possible" in editor.at("hover", file, 11, 31).contents.value
    assert editor.at("hover", file, 3, 0) is None


def test_markup_in_a_doc_stays_text(editor, file):
    editor.open(file, 'def f():\n    """[x](command:evil) <script>"""\n')
    assert editor.at("hover", file, 0, 4).contents.value.endswith("\n\nx \\<script>")


def test_implementation_of_a_class_and_of_a_method(editor, file):
    assert starts(editor.at("implementation", file, 0, 7)) == [(file, 4, 6)]
    assert starts(editor.at("implementation", file, 11, 14)) == [(file, 5, 8)]


def test_highlights_tell_reads_from_writes(editor, file):
    found = [(h.range.start.line, h.kind) for h in editor.at("documentHighlight", file, 8, 16)]
    kinds = types.DocumentHighlightKind
    assert found == [(6, kinds.Write), (7, kinds.Write), (8, kinds.Read)]


def test_references_with_declarations_and_with_possible_uses(editor, file):
    assert editor.references(file, 1, 8) == [(file, 11, 13)]
    assert editor.references(file, 1, 8, declarations=True) == [
        (file, 1, 8),
        (file, 5, 8),
        (file, 11, 13),
    ]
    assert editor.definition(file, 11, 31) == []
    settings = types.DidChangeConfigurationParams(settings={"lodemap": {"includePossible": True}})
    editor.notify(types.WORKSPACE_DID_CHANGE_CONFIGURATION, settings)
    assert editor.references(file, 1, 8) == [(file, 11, 13), (file, 11, 30)]
    assert editor.definition(file, 11, 31) == [(file, 1, 8), (file, 5, 8)]


def test_workspace_symbols_span_folders_that_come_and_go(editor, file, new_project):
    other = new_project("other").write({"b.ts": "export function area() {}"})

    def found():
        return sorted(
            (symbol.container_name or "", symbol.name) for symbol in editor.symbols("area")
        )

    assert found() == [("Shape", "area"), ("Square", "area")]
    editor.change_folders(added=[other.root])
    assert found() == [("", "area"), ("Shape", "area"), ("Square", "area")]
    editor.change_folders(removed=[file.parent])
    assert found() == [("", "area")]


def test_answers_use_the_editors_spelling_of_a_linked_root(file, editor_on, tmp_path):
    (tmp_path / "link").symlink_to(file.parent)
    linked = tmp_path / "link/shapes.py"
    assert editor_on(tmp_path / "link").definition(linked, 4, 14) == [(linked, 0, 6)]


def test_a_file_in_a_nested_worktree_is_answered_from_that_worktree(project, file, editor_on):
    project.write({"app.py": "from shapes import use"}).commit().git(
        "worktree", "add", "-q", "tree"
    )
    tree = project.root / "tree"
    assert editor_on(project.root).definition(tree / "app.py", 0, 20) == [
        (tree / "shapes.py", 10, 4)
    ]


def test_with_no_folder_a_file_brings_its_own(file, editor_on):
    assert editor_on().definition(file, 4, 14) == [(file, 0, 6)]
