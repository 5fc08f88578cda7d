import pytest

from lodemap_index.model.facts import unpack_surface
from lodemap_index.syntax.parsing import extract


def outline(dialect, text):
    """Each symbol's name, kind, parent and lines, of a text that must parse."""
    surface = unpack_surface(extract(dialect, text.encode()).surface)
    assert not surface.problem
    names = [symbol.name for symbol in surface.symbols]
    return [
        (s.name, s.kind, names[s.parent] if s.parent >= 0 else "", s.line, s.end_line)
        for s in surface.symbols
    ]


def test_members_nest_in_their_class_and_companion():
    text = """class Box(val size: Int, hidden: Int) {
  constructor() : this(1, 2)
  companion object {
    const val LIMIT = 1
  }
}
fun Box.`is open`() {
  val local = 1
}
"""
    assert outline("kotlin", text) == [
        ("Box", "class", "", 1, 6),
        ("size", "property", "Box", 1, 1),
        ("constructor", "constructor", "Box", 2, 2),
        ("Companion", "class", "Box", 3, 5),
        ("LIMIT", "constant", "Companion", 4, 4),
        ("is open", "function", "", 7, 9),
    ]


@pytest.mark.parametrize(
    "text",
    [
        "class A { fun f() {} }\n",
        "class A\n@Inject\nprivate constructor(val f: Int)\n",
        "class A(b: B) : B by b {\n  val f = 1\n}\n",
        "class A {\n  fun f(dynamic: B) = dynamic.type\n}\n",
    ],
)
def test_valid_code_that_the_grammar_misreads_keeps_its_members(text):
    assert [(name, parent) for name, _, parent, *_ in outline("kotlin", text)] == [
        ("A", ""),
        ("f", "A"),
    ]


def test_a_name_in_a_string_template_is_a_use(project):
    project.write({"a.kt": 'val total = 1\nval used = "$total"\nval text = "total \\$total"\n'})
    assert project.uses("total") == ["a.kt:2"]
