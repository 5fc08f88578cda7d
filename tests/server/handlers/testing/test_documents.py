"""A text file that the program may load is data, whatever its extension."""

import pytest

from tests.support.sample_projects import SHOP, chosen, replace

ALL, NONE = {"all of ."}, set()


@pytest.mark.parametrize(
    ("path", "code", "expected"),
    [
        ("shop/prompts/system.md", "", ALL),
        ("templates/docs/index.html", "", ALL),
        ("shop/mail/notice.txt", "", ALL),
        ("shop/README.md", "", NONE),
        ("docs/guide.md", "", NONE),
        ("docs/guide.md", 'URL = "https://example.invalid/docs/"\nROUTE = "/docs"', NONE),
        ("docs/guide.md", '# See "docs/guide.md".\n"""Or `guide.md`."""', NONE),
        ("docs/guide.md", 'PAGES = ROOT / "docs"', ALL),
        ("docs/guide.md", 'PAGES = ROOT.rglob("*.md")', ALL),
        ("TERMS.rst", 'def page(name): return open(f"{name}.rst")', ALL),
        ("README.md", 'def page(name): return open(f"{name}.md")', NONE),
        ("README.md", 'HELP = open("../README.md")', ALL),
    ],
)
def test_its_place_and_the_strings_of_the_program_decide(project, path, code, expected):
    project.write(SHOP | {path: "old", "shop/pages.py": code}).commit().write({path: "new"})
    assert chosen(project)[1] == expected


def test_what_only_tests_and_tooling_read_selects_those_tests(project):
    project.write(
        SHOP
        | {
            "docs/guide.md": "old",
            "scripts/release.py": 'def notes(): return open("docs/guide.md")\n',
            "tests/test_docs.py": 'def test_links(): glob("*.md")\ndef test_other(): pass\n',
        }
    )
    assert chosen(project.commit().write({"docs/guide.md": "new"}))[1] == {"test_links"}


def test_go_embeds_a_document(project):
    project.write(
        {
            "go.mod": "module a\n",
            "a.go": "package a\n\n//go:embed LICENSE README.md\nvar texts embed.FS\n",
            "a_test.go": "package a\nfunc TestA(t *testing.T) {}\n",
            "README.md": "a",
        }
    )
    assert chosen(project, targets="README.md")[1] == ALL


def test_a_map_shows_what_the_program_opens_once_for_all_tests(project):
    project.write(
        {
            "TERMS.md": "be kind",
            "name.txt": "TERMS.md",
            "app.py": "import functools\n@functools.cache\ndef text():\n    return open(open('name.txt').read()).read()\n",
            "test_app.py": "from app import text\ndef test_a():\n    text()\ndef test_b():\n    text()\n",
        }
    )
    assert project.commit().answer("check", coverage=True).status == "passed"
    replace(project, "TERMS.md", "kind", "rude")
    assert chosen(project)[1] >= ALL


def test_data_beside_a_project_without_tests_concerns_those_inside_it(project):
    project.write({f"api/{path}": text for path, text in SHOP.items()})
    project.write({"package.json": "{}", "settings.yaml": "a: 1"})
    assert chosen(project, targets="settings.yaml")[1] == {"all of api"}


def test_data_selects_tests_that_belong_to_no_known_project(project):
    test = "describe 'a' do\n  it 'adds' do\n  end\nend\n"
    project.write({"config/a.yml": "a: 1", "test/a_test.rb": test, "test/helper.rb": ""})
    assert chosen(project, targets="config/a.yml")[1] == {"a_test.rb"}
