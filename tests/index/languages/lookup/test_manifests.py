"""A manifest that cannot be parsed gives a warning, and a change to one is seen at once."""

import pytest

from tests.index.languages.lookup.verdicts import verdict

SOURCES = {
    "ts": "export function pay() {}\npay()\n",
    "py": "def pay(): ...\npay()\n",
    "go": "package a\nfunc pay() { pay() }\n",
    "rs": "fn pay() {\npay() }\n",
    "cs": "class A {\nvoid pay() { pay(); } }\n",
}


def warnings(project, tool, **arguments):
    return [w for w in project.answer(tool, **arguments).warnings if "cannot parse" in w]


@pytest.mark.parametrize(
    ("ending", "manifest", "text", "cause"),
    [
        ("ts", "tsconfig.json", '{\n"a": 1 "b": 2}', "line 2 column 8"),
        ("ts", "package.json", "[]", "it is not an object"),
        ("ts", "deno.jsonc", "[" * 100_000, "nested too deeply"),
        ("py", "pyproject.toml", "[project\n", "line 1, column 9"),
        ("py", "pytest.ini", "pythonpath = a\n", "line 1 comes before any section"),
        ("py", "setup.cfg", "[options]\n<<<<<<< HEAD\n", "line 2 is no section and no option"),
        ("go", "go.mod", "module a\nreplace b ../b\n", "line 2 is malformed"),
        ("go", "go.mod", "go 1.22\n", "it names no module"),
        ("go", "go.work", "use (\n./a\n", "a block is not closed"),
        ("rs", "Cargo.toml", "[package]\nname = a\n", "line 2, column 8"),
        ("rs", "Cargo.toml", "a = {\nb = 1,\n}\nname = a\n", "line 4, column 8"),
        ("cs", "A.csproj", "\n<Project>\n</Other>", "mismatched tag at line 3"),
    ],
    ids=lambda value: value[:20],
)
def test_answers_that_rest_on_a_broken_manifest_name_it(project, ending, manifest, text, cause):
    source = f"app/src/a.{ending}"
    other = f"other/b.{ending}"
    project.write({source: SOURCES[ending], other: SOURCES[ending].replace("pay", "owe")})
    project.write({f"app/{manifest}": text})
    column = SOURCES[ending].split("\n")[1].rindex("pay") + 1
    questions = [
        ("references", {"target": "pay"}),
        ("definition", {"target": f"{source}:2:{column}"}),
        ("edit", {"edits": [{"target": "pay", "rename": "settle"}], "preview": True}),
        ("impact", {"targets": ["pay"]}),
        ("status", {}),
    ]
    for tool, arguments in questions * 2:
        [warning] = warnings(project, tool, **arguments)
        assert f"app/{manifest} (" in warning and cause in warning, tool
    assert warnings(project, "references", target="owe") == []
    (project.root / "app" / manifest).unlink()
    assert warnings(project, "references", target="pay") == []


def test_a_broken_config_that_is_extended_is_named(project):
    project.write({"app/tsconfig.json": '{"extends": "../base/all"}', "base/all.json": "{"})
    [warning] = warnings(project.write({"app/a.ts": SOURCES["ts"]}), "references", target="pay")
    assert "base/all.json" in warning


def test_valid_oddities_give_no_warning(project):
    project.write({f"a.{ending}": text for ending, text in SOURCES.items()})
    project.write(
        {
            "go.mod": "// Keeps this folder out of the module.\n",
            "go.work": "go 1.30\nuse ()\nfuture (\n./a\n)\n",
            "tsconfig.json": b'\xef\xbb\xbf// x\r\n{"extends": "./generated.json",}\r\n',
            "tox.ini": "[testenv]\ncommands =\n  a %s {posargs}\n# x\n  b\n",
            "Cargo.toml": b"\xef\xbb\xbf[workspace]\r\n",
        }
    )
    assert warnings(project, "status") == []


@pytest.mark.parametrize(
    ("manifest", "text"),
    [
        ("vite.config.ts", "x({ alias: { own: './kit' } })"),
        ("webpack.prod.js", "x({ alias: { own: './kit' } })"),
        ("deno.jsonc", '{"imports": {"own/": "./kit/"}}'),
        ("pytest.ini", "[pytest]\npythonpath = kit\n"),
        ("go.work", "use ./app\nreplace up.test/kit => ./kit\n"),
    ],
)
def test_a_change_to_a_manifest_changes_the_answer(project, manifest, text):
    ending = {"pytest.ini": "py", "go.work": "go"}.get(manifest, "ts")
    source, use = {
        "ts": ("export function Pay() {}", "import { Pay } from 'own/till'"),
        "py": ("def Pay(): ...", "from till import Pay"),
        "go": ("package kit\nfunc Pay() {}", 'package a\nimport "up.test/kit"\nvar _ = kit.Pay'),
    }[ending]
    project.write({f"kit/till.{ending}": source, f"app/a.{ending}": use, "app/go.mod": "module a"})
    for written, expected in ("", "possible"), (text, "certain"), ("", "possible"):
        assert verdict(project.write({manifest: written}), "Pay", f"app/a.{ending}") == expected
