import json
import re

import pytest


def package(name, count=5):
    """Files that each use the two before them."""
    files = {f"app/{name}/m0.py": f'class {name.title()}:\n    """The {name}. More."""\n'}
    for n in range(1, count):
        above = f"from app.{name}.m{n - 1} import f{n - 1}\nf{n - 1}()\n" * (n > 1)
        use = f"from app.{name}.m0 import {name.title()}\n{above}"
        files[f"app/{name}/m{n}.py"] = f"{use}def f{n}(): return {name.title()}()\n"
    return files


@pytest.fixture
def app(project):
    files = package("billing", 7) | package("mail")
    for n in range(1, 5):
        files[f"app/billing/m{n}.py"] += "from app.mail.m0 import Mail\nMail()\n"
    files["app/mail/m1.py"] += "def late():\n    from app.billing.m1 import f1\n    f1()\n"
    files["app/mail/m2.py"] += "def _spare(): ...\ndef _by_name(): ...\nhook = '_by_name'\n"
    files["app/billing/views.py"] = """
from app.billing.m6 import f6
# @api.get("/commented")
@api.post("/invoices")
def create(): f6()
"""
    files["tests/test_mail.py"] = "from app.mail.m4 import f4\ndef test_it(): f4()\n"
    return project.write(files)


def test_the_lens_finds_the_parts_and_what_is_odd_about_them(app):
    lens = app.answer("lens")
    assert [(c.name, c.files, c.symbols[0].name) for c in lens.communities] == [
        ("billing", 8, "Billing"),
        ("mail", 5, "Mail"),
    ]
    assert [(hub.name, hub.users, hub.communities) for hub in lens.hubs[:1]] == [("Mail", 8, 2)]
    (surprise,) = lens.surprises
    assert (surprise.source, surprise.target.name) == ("app/mail/m1.py", "f1")
    assert {each.symbol.name: each.doubt for each in lens.unused} == {
        "_spare": "",
        "late": "public, so other projects may use it",
        "_by_name": "named in a string in app/mail/m2.py",
    }
    (area,) = lens.areas
    assert [(point.label, point.handler) for point in area.entry_points] == [
        ("POST /invoices", "create")
    ]
    assert "app/billing/m6.py" in area.files and "app/mail/m0.py" not in area.files
    for suggestion in lens.suggestions:
        assert app.run(*suggestion.command, LODEMAP_DAEMON="off").returncode == 0


def test_cycles(project):
    project.write(
        {f"{a}.py": f"from {b} import {b}\ndef {a}(): {b}()\n" for a, b in ("ab", "bc", "ca", "da")}
    )
    assert "3 files, such as a.py -> b.py -> c.py -> a.py" in project.ask("lens")


def test_it_is_cached_until_a_file_changes(app):
    assert [app.answer("lens").cached for _ in range(2)] == [False, True]
    app.close()
    assert app.answer("lens").cached
    lens = app.write({"README.md": "Call `_spare`."}).answer("lens")
    assert not lens.cached and "named in README.md" in [each.doubt for each in lens.unused]


def test_after_each_edit_it_equals_a_fresh_one(app, new_project):
    def read(path):
        return (app.root / path).read_text()

    edits = [
        {"app/mail/m0.py": "# A comment.\n" + read("app/mail/m0.py")},
        {"app/mail/m0.py": "def first(): ...\n" + read("app/mail/m0.py")},
        {"app/billing/m1.py": read("app/billing/m1.py").replace("app.mail.m0", "elsewhere")},
        {"app/mail/m0.py": "from app.billing.m0 import Billing as Mail\n"},
    ]
    seen = [app.data("lens")]
    for number, edit in enumerate(edits):
        seen.append(app.write(edit).data("lens"))
        files = {str(p.relative_to(app.root)): p.read_bytes() for p in app.root.rglob("*.py")}
        assert seen[-2] != seen[-1] == new_project(f"fresh{number}").write(files).data("lens")


@pytest.mark.parametrize("files", [{}, {"a.py": ""}, {"test_a.py": "x = (\n"}])
def test_next_to_no_code(project, files):
    assert project.write(files).answer("lens").files == len(files)
    assert project.answer("wiki").pages == 1 + len(files)


@pytest.mark.parametrize(
    ("name", "text", "area", "labels"),
    [
        ("app.py", '@app.route("/users/<id>")\ndef f(): requests.get("/x", timeout=1)\n', "users", ["/users/<id>"]),
        ("shop/urls.py", 'urlpatterns = [path("cart/", cart)]\n', "shop", ["cart/"]),
        ("tool.py", '@cli.command()\ndef sync(): ...\n@patch("a.b")\ndef g(): ...\n', "tool commands", ["sync"]),
        ("src/orders.ts", 'router.get("/:id", show);\naxios.get("/x", {a: 1});\nmap.get("/y");\n', "orders", ["GET /:id"]),
        ("app/blog/page.tsx", "export default function Page() {}\n", "blog", ["/blog"]),
        ("UserController.java", 'class U { @GetMapping("/all") void all() {} }\n', "user", ["GET /all"]),
        ("UserController.cs", "class U { [HttpPost] void Add() {} }\n", "user", ["POST"]),
        ("server.go", 'package p\nfunc f() { http.HandleFunc("/health", h) }\n', "health", ["/health"]),
        ("a.rs", "fn main() {}\n", "programs", ["a"]),
    ],
)  # fmt: skip
def test_entry_points(project, name, text, area, labels):
    (found,) = project.write({name: text}).answer("lens").areas
    assert (found.name, [point.label for point in found.entry_points]) == (area, labels)


def test_explain_tells_what_context_did(app):
    question = "why does f6 fail for invoices"
    told, bundle = app.answer("explain", question=question), app.answer("context", query=question)
    assert (told.purpose, told.cue, told.embeddings) == ("bug", "why", False)
    assert [c.name for c in told.candidates if c.shown == "body"] == [b.name for b in bundle.bodies]
    assert told.characters == len(app.ask("context", query=question))
    assert told.candidates[0].parts["words"] > 0
    assert (told.communities[0], told.areas) == ("billing", ["invoices"])


def pages(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


def test_the_wiki_is_the_same_from_any_process_and_checks_itself(app, tmp_path):
    folder = app.root / ".lodemap/wiki"
    app.answer("remember", text="Mail is queued", anchors=["Mail"])
    assert app.run("wiki", PYTHONHASHSEED="1", LODEMAP_DAEMON="off").stdout.endswith(
        ": 4 written\n"
    )
    page, first = (folder / "community-mail.md").read_text(), pages(folder)
    for part in (
        "[Mail](../../app/mail/m0.py#L1), class, used by 8 files: The mail.\n",
        "[billing](community-billing.md) (4)",
        "```mermaid\nflowchart LR",
        "## Tests\n\n- [tests/test_mail.py]",
        "- fact on Mail\\: Mail is queued",
    ):
        assert part in page
    elsewhere = {"LODEMAP_HOME": str(tmp_path / "other"), "LODEMAP_DAEMON": "off"}
    assert app.run("wiki", "--check", PYTHONHASHSEED="2", **elsewhere).returncode == 0
    assert app.answer("wiki").differences == {} and pages(folder) == first
    (app.root / "app/billing/views.py").unlink()
    (folder / "mine.md").write_text("# Mine\n")
    checked = app.run("wiki", "--check", "--json", **elsewhere)
    assert checked.returncode == 1
    assert json.loads(checked.stdout)["differences"]["area-invoices.md"] == "obsolete"
    app.answer("wiki")
    assert sorted(pages(folder)) == [
        "README.md",
        "community-billing.md",
        "community-mail.md",
        "mine.md",
    ]
    (folder / "README.md").write_text("# Also mine\n")
    assert "is left alone" in app.refusal("wiki")


def test_names_and_notes_stay_text_in_the_wiki(project):
    odd = '<b>x](y) `"--> a|\n# h'
    project.write({f"{odd}/a.py": '@app.get("/<img src=x>")\ndef f():\n    "![i](u) <script>"\n'})
    project.answer("remember", text="```\n<script>[a](b)", anchors=["f"])
    project.answer("wiki")
    for text in pages(project.root / ".lodemap/wiki").values():
        prose, _, rest = text.decode().partition("-->\n")[2].partition("```mermaid")
        diagram, _, rest = rest.partition("```")
        bare = re.sub(r"\[(?:\\.|[^\\\]])*\]\([\w./%#-]+\)|\\.", "", prose + rest)
        assert not re.search(r"[<>`\[\]|]|^# h", bare, re.MULTILINE)
        assert all(
            re.fullmatch(r' n\d+\["[\w .,/()@+=#;-]*"\]', row) for row in diagram.split("\n")[2:-1]
        )


def test_with_the_setting_and_trust_a_reindex_refreshes_pages_that_context_cites(app):
    app.write({".lodemap.toml": 'wiki = "docs/wiki"\n'}).answer("maintain")
    assert not (app.root / "docs").exists()
    app.run("trust")
    app.answer("maintain")
    question = "how is the mail class used"
    assert app.answer("context", query=question).wiki == ["docs/wiki/community-mail.md"]
    app.write({"app/mail/m4.py": "\n"})
    assert "wiki: docs/wiki/community-mail.md (stale)" in app.ask("context", query=question)
    app.run("index", LODEMAP_DAEMON="off")
    assert app.answer("context", query=question).stale_wiki == []


def test_a_repository_cannot_send_the_wiki_elsewhere(project, tmp_path):
    project.write({"a.py": "", ".lodemap.toml": 'wiki = "../out"\n'})
    (project.root / ".lodemap").symlink_to(tmp_path)
    assert "`wiki` is not used" in project.ask("status")
    assert "leads out of the project" in project.refusal("wiki")
