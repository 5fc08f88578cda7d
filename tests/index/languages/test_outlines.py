from lodemap_index.model.outline import Outline
from lodemap_index.syntax.parsing import extract


def outline(dialect, *lines):
    found = Outline(extract(dialect, "\n".join(lines).encode()).surface)
    return [(depth, s.name, s.line, s.end_line) for s, depth in found.tree()], found.problem


def test_a_section_runs_to_the_next_heading_of_its_level():
    text = ["---", "# matter", "---", "# One #", "```", "# code", "```", "### `Deep`", "text", ""]
    assert outline("markdown", *text, "Two", "---", "# [Three](x.md)", "end") == (
        [(0, "One", 4, 12), (1, "Deep", 8, 9), (1, "Two", 11, 12), (0, "Three", 13, 14)],
        "",
    )


def test_deep_nesting_costs_no_heading():
    lists = ["  " * depth + "- x" for depth in range(400)]
    found, _ = outline("markdown", "> " * 2000, "", *lists, "", "# End", "")
    assert [entry[1] for entry in found] == ["End"]


def test_rules_nest_in_at_rules():
    text = ["/* a { */", "@media print {", "  a:is(b, c),", '  [x="{"] { top: 0 }', "}"]
    assert outline("css", *text, "@keyframes k { to { top: 0 } }")[0] == [
        (0, "@media print", 2, 5),
        (1, "a:is(b, c)", 3, 4),
        (1, '[x="{"]', 4, 4),
        (0, "@keyframes k", 6, 6),
    ]


def test_scss_has_mixins_interpolation_and_line_comments():
    text = ["// a {", "@mixin m($a, $b) {", "  .x-#{$a} { font: { size: 1px } }", "}"]
    assert outline("scss", *text) == ([(0, "@mixin m", 2, 4), (1, ".x-#{$a}", 3, 3)], "")


def test_an_unclosed_rule_costs_no_other():
    found, problem = outline("css", "a {", "b { top: 0 }")
    assert ([entry[1] for entry in found], problem) == (["a", "b"], "syntax error at line 1")


def test_a_heading_or_a_rule_never_hides_code(project):
    project.write(
        {
            "a.py": "def table(): ...\n",
            "cart.py": "",
            "a.md": "# table\n# cart\n",
            "a.css": "table { top: 0 }\n",
        }
    )
    for name, path in ("table", "a.py"), ("cart", "cart.py"):
        assert [d["path"] for d in project.data("definition", target=name)["definitions"]] == [path]
