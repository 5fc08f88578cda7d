"""Imports through `edit`: refusals, notebooks, and what the files nearby decide."""

import json

import pytest


def notebook(*cells):
    listed = [
        {"cell_type": kind, "metadata": {}, "source": text.splitlines(keepends=True)}
        for kind, text in cells
    ]
    return json.dumps({"cells": listed, "metadata": {}, "nbformat": 4}, indent=1)


@pytest.mark.parametrize(
    ("path", "text", "statement", "cause"),
    [
        ("a.md", "# A\n", "import a", "no language that has imports"),
        ("A.cls", "class A {}\n", "import a;", "no language that has imports"),
        ("a.txt", "a\n", "import a", "no language that has imports"),
        ("a.py", "", "os", "is not an import statement"),
        ("a.py", "", "import { a } from 'a'", "is not an import statement"),
        ("a.py", "", "import os; x = 1", "holds other code"),
        ("a.py", "", "def f():\n    import os", "holds other code"),
        ("a.js", "", "const a = require('a'), n = 1", "holds other code"),
        ("a.js", "", "import type { A } from 'a'", "is not an import statement"),
        ("a.go", "package a\n", 'package b\nimport "os"', "holds other code"),
        ("a.c", "", "#include <a.h", "is not an import statement"),
        ("a.css", "", "@import 'a'; b {}", "holds other code"),
        ("a.py", "from a import b\n", "from c import b", "already imports `b`"),
        ("a.go", 'package a\nimport "math/rand"\n', 'import "crypto/rand"', "imports `rand`"),
        ("A.java", "import java.util.List;\n", "import java.awt.List;", "imports `List`"),
        ("a.php", "<?php\nuse A\\User;\n", "use B\\USER;", "imports `User`"),
        ("a.php", "<?php\nnamespace A;\nnamespace B;\n", "use C\\D;", "several namespaces"),
        ("a.cjs", "", "import a from 'a'", "CommonJS"),
        ("a.vue", "<script src='./a.js'></script>\n", "import a from 'a'", "another file"),
        ("a.ipynb", notebook(("markdown", "# A")), "import os", "no cell of Python"),
    ],
)
def test_what_cannot_be_added_is_refused(bench, path, text, statement, cause):
    assert cause in bench.write({path: text}).refusal(target=path, imports=[statement])


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        (["x = 1"], ["import re\n\nx = 1"]),
        (["%%bash\nls", "x = 1"], ["%%bash\nls", "import re\n\nx = 1"]),
        (["!pip install a", "x = 1"], ["!pip install a\n\nimport re", "x = 1"]),
        (["x = 1", "import os", "y = 2"], ["x = 1", "import os\nimport re", "y = 2"]),
        (["re.compile('')", "import os"], ["import re\n\nre.compile('')", "import os"]),
    ],
)
def test_a_notebook_takes_it_in_a_cell_of_python(bench, cells, expected):
    text = notebook(("markdown", "# Title"), *(("code", cell) for cell in cells))
    bench.write({"a.ipynb": text}).edit(target="a.ipynb", imports=["import re"])
    written = json.loads(bench.text("a.ipynb"))["cells"]
    assert ["".join(cell["source"]) for cell in written] == ["# Title", *expected]


@pytest.mark.parametrize(
    ("ending", "nearby", "before", "statement", "after"),
    [
        ("ts", "import a from 'a'\n", "", 'import b from "b";', "import b from 'b'\n"),
        (
            "java",
            "import org.a.A;\n\nimport java.io.File;\n",
            "import org.b.B;\n",
            "import java.util.List;",
            "import org.b.B;\n\nimport java.util.List;\n",
        ),
        (
            "py",
            "from m import a\nfrom m import b\n",
            "from n import a\n",
            "from n import b",
            "from n import a\nfrom n import b\n",
        ),
    ],
)
def test_the_files_nearby_show_the_habit(bench, ending, nearby, before, statement, after):
    path = f"src/A.{ending}"
    bench.write({path: before, f"src/B.{ending}": nearby}).edit(target=path, imports=[statement])
    assert bench.text(path) == after


def test_the_project_sets_the_width(bench):
    bench.write(
        {"pyproject.toml": "[tool.ruff]\nline-length = 20\n", "a.py": "from m import alpha\n"}
    )
    bench.edit(target="a.py", imports=["from m import beta"])
    assert bench.text("a.py") == "from m import (\n    alpha,\n    beta,\n)\n"


def test_line_endings_and_a_byte_order_mark_stay(bench):
    bench.write({"a.py": b"\xef\xbb\xbfimport re\r\n"})
    bench.edit(target="a.py", imports=["import os\r\nimport sys"])
    assert bench.bytes()["a.py"] == b"\xef\xbb\xbfimport os\r\nimport re\r\nimport sys\r\n"
