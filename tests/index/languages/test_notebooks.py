"""Jupyter notebooks are Python, at the lines and columns of their files."""

import json

import pytest

PREP = "def tidy(rows):\n    return rows\n"
IMAGE = {"output_type": "display_data", "metadata": {}, "data": {"text/plain": ["tidy drawn"]}}


def code(source, outputs=()):
    cell = {"cell_type": "code", "execution_count": None, "metadata": {"source": []}}
    return cell | {"outputs": list(outputs), "source": source}


def markdown(source):
    return {"cell_type": "markdown", "metadata": {}, "source": source}


def notebook(*cells, language="python", in_lines=True, indent=1, escapes=False, ending="\n"):
    cells = [code(cell) if isinstance(cell, str) else cell for cell in cells]
    if in_lines:
        cells = [cell | {"source": cell["source"].splitlines(keepends=True)} for cell in cells]
    kernel = {"kernelspec": {"language": language, "name": "k", "display_name": "K"}}
    whole = {"cells": cells, "metadata": kernel, "nbformat": 4, "nbformat_minor": 4}
    text = json.dumps(whole, indent=indent, ensure_ascii=escapes) + "\n"
    return text.replace("\n", ending).encode()


LAYOUTS = pytest.mark.parametrize(
    "layout",
    [
        {},
        {"indent": "\t", "ending": "\r\n"},
        {"in_lines": False, "escapes": True},
        {"indent": None},
        {"indent": None, "in_lines": False},
    ],
    ids=["usual", "tabs and CRLF", "one string", "one line", "one line and string"],
)


def places(data, text):
    """Those of some text in a file, as an editor counts them."""
    lines = data.decode().split("\n")
    return [
        (number, at + 1)
        for number, line in enumerate(lines, 1)
        for at in range(len(line))
        if line.startswith(text, at)
    ]


def possible(project, target):
    found = project.answer("references", target=target, possible=True).possible
    return [(use.path, use.line) for use in found]


def edit(project, **request):
    project.answer("edit", edits=[request])
    return (project.root / "a.ipynb").read_bytes()


@LAYOUTS
def test_uses_are_at_the_files_lines_and_columns(project, layout):
    cells = "from prep import tidy", 'name = "é😀\\\\"; tidy(f"{tidy(1)}\\n")\ntidy(2)'
    data = notebook(markdown("Call `tidy` now"), *cells, code("", [IMAGE]), **layout)
    project.write({"prep.py": PREP, "a.ipynb": data, "other.py": "def tidy(): ...\n"})
    found = project.answer("references", target="prep.py#tidy").references
    calls = places(data, "tidy(")
    assert [(use.line, use.column) for use in found][-3:] == calls
    assert not possible(project, "prep.py#tidy")
    for line, column in calls:
        assert "prep.py:1" in project.ask("definition", target=f"a.ipynb:{line}:{column}")


@LAYOUTS
def test_a_rename_changes_nothing_else(project, layout):
    def saved(name):
        cells = f"from prep import {name}", f'x = {name}("a/é\\t"), {name}(1)\r\n%time {name}(x)\n'
        data = notebook(markdown("tidy"), *cells, code("", [IMAGE]), **layout)
        return data.replace(b"a/", b"\\u0061\\/")

    project.write({"prep.py": PREP, "a.ipynb": saved("tidy")})
    assert edit(project, target="prep.py#tidy", rename="clean") == saved("clean")


@LAYOUTS
@pytest.mark.parametrize(
    ("request_", "cell"),
    [
        ({"body": 'def f():\n    !ls\n    return "\\n"'}, 'def f():\n    !ls\n    return "\\n"'),
        ({"body": "def f(): ..."}, "def f(): ..."),
        ({"body": "A = 1", "place": "before"}, "A = 1\n\n\ndef f():\n    return 1"),
        ({"body": "A = 1", "place": "after"}, "def f():\n    return 1\n\n\nA = 1"),
        ({"place": "delete"}, ""),
    ],
)
def test_an_edit_saves_what_jupyter_would(project, layout, request_, cell):
    def saved(source):
        cells = "# é\nawait g()\n# Last.", code(source, [IMAGE]), markdown("  Next")
        return notebook(*cells, **layout)

    project.write({"a.ipynb": saved("def f():\n    return 1")})
    assert edit(project, target="f", **request_) == saved(cell)


def test_a_preview_is_a_diff_of_the_file(project):
    project.write({"a.ipynb": notebook("def f():\n    return 1\n\nf()")})
    diff = project.answer("edit", edits=[{"target": "f", "rename": "g"}], preview=True).diff
    assert '-    "def f():\\n",\n+    "def g():\\n",\n' in diff


def test_an_unsafe_edit_is_refused_with_its_cause(project):
    data = notebook("%time a = 1", "def f():\n    return 1", "b = 2")
    project.write({"a.ipynb": data})
    [(line, _)] = places(data, "    return 1")
    refusal = project.refusal("edit", edits=[{"target": "f", "body": "def f():\n    return 1 +"}])
    assert "syntax error" in refusal and f"line {line} " in refusal
    split = {"target": "f", "body": "def f(): ...\n\x1e\nc = 1"}
    assert "within one cell" in project.refusal("edit", edits=[split])
    assert (project.root / "a.ipynb").read_bytes() == data


def test_magics_hide_only_what_is_not_python(project):
    cells = [
        "%tidy inline\nfrom prep import tidy\npip install it's\ntidy?",
        "for n in []:\n    !echo 'it\n    %timeit -n 3 tidy(1)\n    m = %time tidy(2)\n    k = !ls",
        "%%time\nodd = (7\n  % tidy(3))\ntext = '''\n%d\n'''",
        "%%bash\ndef hidden(): ...\nif [ tidy ]; then",
    ]
    data = notebook(*cells)
    project.write({"prep.py": PREP, "a.ipynb": data})
    outline = project.answer("outline", path="a.ipynb")
    assert not outline.warnings
    assert {"odd", "text"} <= project.names() and "hidden" not in project.names()
    certain = [f"a.ipynb:{line}" for line, _ in places(data, "tidy(")]
    assert project.uses("prep.py#tidy")[1:] == certain
    unsure = [("a.ipynb", places(data, text)[0][0]) for text in ("tidy?", "tidy ]")]
    assert possible(project, "prep.py#tidy") == unsure


@LAYOUTS
def test_read_and_search_give_code_and_no_outputs(project, layout):
    body = 'def f():\n    return "x"'
    data = notebook(markdown("# Plots"), code(f"a = 1\n{body}\nb = 2", [IMAGE]), **layout)
    project.write({"a.ipynb": data})
    assert project.answer("read", targets=["f"]).passages[0].text == body
    whole = project.ask("read", targets=["a.ipynb"])
    assert "# Plots" in whole and body in whole and "drawn" not in whole
    assert "cut short" in project.ask("read", targets=["a.ipynb"], max_chars=50)
    [hit] = project.answer("search", query='return "x"', mode="text").hits
    assert [(hit.line, hit.column)] == places(data, "return") and hit.text == 'return "x"'
    assert not project.answer("search", query="drawn", mode="text").hits


def test_a_cut_passage_goes_on_where_it_stopped(project):
    data = notebook("first = 1", code("second = 2\nthird = 3", [IMAGE]))
    project.write({"a.ipynb": data})
    [passage] = project.answer("read", targets=["a.ipynb"], max_chars=38).passages
    assert passage.text.endswith("second = 2")
    rest = f"a.ipynb:{passage.end_line + 1}-{passage.cut_end_line}"
    assert project.answer("read", targets=[rest]).passages[0].text == "third = 3"
    assert "drawn" in project.ask("read", targets=[f"a.ipynb:{places(data, 'drawn')[0][0]}"])


def test_notebooks_share_names_by_running_or_importing_each_other(project):
    project.write(
        {
            "lib/base.ipynb": notebook("class Model:\n    def fit(self): ..."),
            "lib/b.ipynb": notebook("from ipynb.fs.full.base import Model\nModel().fit()"),
            "a.ipynb": notebook("%run -i ./lib/base.ipynb", "def train():\n    Model().fit()"),
            "apart.ipynb": notebook("class Model:\n    def fit(self): ...", "Model().fit()"),
            ".ipynb_checkpoints/a-checkpoint.ipynb": notebook("%run ../lib/base\nModel().fit()"),
        }
    )
    target = "lib/base.ipynb#Model.fit"
    assert {use.partition(":")[0] for use in project.uses(target)} == {"a.ipynb", "lib/b.ipynb"}
    assert "train" in project.ask("graph", target=target)


def test_a_notebook_does_not_shadow_a_library(project):
    project.write({"numpy.ipynb": notebook("def array(): ..."), "a.py": "from numpy import array"})
    assert not project.uses("numpy.ipynb#array")
    assert possible(project, "numpy.ipynb#array") == [("a.py", 1)]


def test_the_size_cap_is_held_against_the_cells(project):
    image = IMAGE | {"data": {"image/png": "iVBORw0K" * 1000}}
    inline = markdown(f"![](data:image/png;base64,{'iVBORw0K' * 1000})")
    files = {
        "a.ipynb": notebook(inline, code("a = 1", [image])),
        "b.ipynb": notebook("b=1\n" * 999),
    }
    project.write(files | {".lodemap.toml": "max_file_bytes = 2000\n"})
    assert project.names() == {"a"}
    assert edit(project, target="a", rename="c") == files["a.ipynb"].replace(b"a = 1", b"c = 1")


@pytest.mark.parametrize(
    "data",
    [
        notebook("x = tidy(1)", language="R"),
        notebook("x = tidy(1)")[:-9],
        notebook("x = tidy(1)").replace(b'"x =', b'3, "x ='),
        b'["x = tidy(1)"]',
    ],
    ids=["another kernel", "cut off", "not text", "no cells"],
)
def test_what_is_no_python_notebook_is_text(project, data):
    project.write({"prep.py": PREP, "a.ipynb": data})
    assert "read as text" in project.answer("outline", path="a.ipynb").warnings[0]
    assert possible(project, "tidy") == [("a.ipynb", places(data, "tidy")[0][0])]
    assert edit(project, target="tidy", rename="clean") == data


def test_a_syntax_error_is_reported_at_its_line_and_spares_other_cells(project):
    data = notebook("a = 1", "b = = 2", "def f(): ...")
    project.write({"a.ipynb": data})
    [warning] = project.answer("outline", path="a.ipynb").warnings
    assert f"line {places(data, 'b = =')[0][0]};" in warning
    assert {"a", "f"} <= project.names()


def test_a_notebook_is_data_to_the_tests(project):
    files = {"tests/a.ipynb": notebook("from prep import tidy\ndef test_a(): tidy(1)")}
    project.write(files | {"prep.py": PREP, "tests/test_b.py": "def test_b(): ...\n"}).commit()
    assert "a.ipynb::" not in project.ask("impact", targets=["tidy"])
    project.write({"tests/a.ipynb": notebook("a = 2")})
    assert "a.ipynb is a data file" in project.ask("impact")
