from lodemap_index.languages.scala import LANGUAGE
from tests.index.languages.test_kotlin import outline


def test_an_indented_body_ends_at_its_last_line():
    text = """class Box(size: Int):
  def open(): Int =
    val local = 1
    local

/** The companion. */
object Box:
  val (low, high) = (1, 2)
"""
    assert outline("scala", text) == [
        ("Box", "class", "", 1, 4),
        ("size", "property", "Box", 1, 1),
        ("open", "method", "Box", 2, 4),
        ("Box", "class", "", 7, 8),
        ("low", "property", "Box", 8, 8),
        ("high", "property", "Box", 8, 8),
    ]


def test_package_clauses_nest():
    found = LANGUAGE.packages(b"package a.b\npackage c\npackage object d {}\n")
    assert {"a.b", "a.b.c", "a.b.c.d"} <= set(found)
