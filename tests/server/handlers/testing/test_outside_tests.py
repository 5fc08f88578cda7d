"""Tests that drive the program from outside, whose reach is unknown."""

import pytest

from lodemap_server.api.impact import TEST_LENSES, LineLensRequest
from tests.support.sample_projects import SHOP, chosen, replace, undo


def outside(project, target):
    """The last part of each id that is chosen for driving the program, with its means."""
    return {
        test.id.rpartition("::")[2].rpartition("/")[2]: test.reason.partition(" through ")[2]
        for test in project.answer("impact", targets=target, limit=99).tests
        if test.reason.startswith(("drives the program", "may drive the program"))
    }


GUARD = "class Guard:\n    def __call__(self, request):\n        return request\n"
DJANGO = {
    "site/guard.py": GUARD,
    "site/test.py": """\
        from django.test import Client, TestCase
        class SiteTestCase(TestCase):
            def setUp(self):
                self.strict = Client(enforce_csrf_checks=True)
            def visit(self, url):
                return self.client.get(url)
        class SignedInTestCase(SiteTestCase):
            def setUp(self):
                self.client.login(name="a")
        """,
    "site/tests/test_pages.py": """\
        from django.core.management import call_command
        from site.guard import Guard
        from site.test import SignedInTestCase, SiteTestCase
        class PagesTest(SiteTestCase):
            def test_home(self): self.client.get("/")
            def test_helper(self): self.visit("/a")
            def test_kept(self): self.strict.post("/")
            def test_command(self): call_command("prune")
            def test_direct(self): Guard()(1)
            def test_plain(self):
                # self.client.get("/")
                pass
        class AccountTest(SignedInTestCase):
            def test_name(self): pass
        def test_plugin(admin_client): follow(admin_client)
        """,
}


def test_a_client_is_followed_through_bases_helpers_and_fields(project):
    client = "an HTTP client"
    assert outside(project.write(DJANGO), "Guard.__call__") == {
        **dict.fromkeys(["test_home", "test_helper", "test_kept", "test_plugin"], client),
        "AccountTest": client,
        "test_command": "a command runner",
    }


def test_the_answer_counts_them_and_lists_them_last(project):
    assert project.write(DJANGO).ask("impact", targets="Guard", limit=1).split("\n")[-5:] == [
        "tests: 7 in 1 file (resolution symbol; pytest, coverage: line, no map yet)",
        " uses Guard:",
        "  site/tests/test_pages.py::PagesTest::test_direct",
        " cut short: 1 of 7 ids; raise limit",
        "reach unknown for 6 of them: a test that drives the program from outside may run any of it",
    ]
    (lens,) = project.client.call(TEST_LENSES, LineLensRequest(path="site/guard.py")).lenses
    assert (lens.tests, lens.is_more) == (1, True)


def test_fixtures_lead_to_their_users_and_the_program_drives_nothing(project):
    project.write(
        {
            "app.py": "import subprocess\ndef hook(): pass\ndef build(): subprocess.run(['make'])\n",
            "tests/conftest.py": """\
                import pytest
                from fastapi.testclient import TestClient
                @pytest.fixture
                def api():
                    with TestClient(None) as made:
                        yield made
                @pytest.fixture
                def token(api): return api.post("/login")
                """,
            "tests/test_app.py": """\
                import pytest, requests, subprocess
                from app import build
                def test_api(api): pass
                def test_token(token): pass
                @pytest.mark.usefixtures("token")
                def test_marked(): pass
                def test_script(): subprocess.run(["app", "--help"])
                def test_live(): requests.get(URL)
                def test_git(): subprocess.run(["git", "init"])
                def test_build(): build()
                """,
        }
    )
    assert outside(project, "hook") == {
        **dict.fromkeys(["test_api", "test_token", "test_marked"], "an HTTP client"),
        "test_script": "another process",
        "test_live": "the network",
    }


def test_a_library_whose_own_class_is_a_client_is_not_driven(project):
    test = "class TestA:\n    def test_get(self): self.client.get(1)\n"
    project.write({"sdk.py": "def unused(): pass\n", "test_sdk.py": test})
    assert project.ask("impact", targets="unused").endswith("no test reaches this")


def test_a_change_to_a_test_or_a_readme_selects_no_others(project):
    project.write(DJANGO | {"README.md": "a"}).commit()
    replace(project, "site/tests/test_pages.py", "Guard()(1)", "Guard()(2)")
    replace(project, "README.md", "a", "b")
    assert chosen(project)[1] == {"test_direct"}


@pytest.mark.parametrize(
    "naming",
    [
        {"pytest.ini": "[pytest]\nDJANGO_SETTINGS_MODULE = site.settings.test\n"},
        {"manage.py": 'os.environ.setdefault("DJANGO_SETTINGS_MODULE", "site.settings.test")\n'},
    ],
)
def test_settings_concern_every_test(project, naming):
    settings = {
        "site/settings/base.py": 'TIME_ZONE = "UTC"\n',
        "site/settings/test.py": "from .base import *\nDEBUG = True\n",
        "site/settings/live.py": "from .base import *\nHOSTS = []\n",
    }
    project.write(DJANGO | settings | naming)
    for target, is_loaded in ("TIME_ZONE", True), ("DEBUG", True), ("HOSTS", False):
        assert ("all of ." in chosen(project, targets=target)[1]) == is_loaded


LANGUAGES = {
    "supertest": (
        {
            "package.json": "{}",
            "src/a.js": "export function hook() {}\n",
            "test/agent.js": "const request = require('supertest')\nexports.agent = () => request(1)\n",
            "test/api.test.js": "const { agent } = require('./agent')\nit('gets', () => agent())\n",
            "test/cli.test.js": "import { spawn } from 'node:child_process'\nit('runs', () => {})\n",
            "test/plain.test.js": "it('adds', () => {})\n",
        },
        {"api.test.js": "an HTTP client", "cli.test.js": "another process"},
    ),
    "browsers": (
        {
            "package.json": "{}",
            "src/a.ts": "export function hook() {}\n",
            "e2e/base.ts": "import { test as t } from '@playwright/test'\nexport const test = t\n",
            "e2e/home.spec.ts": "import { test } from './base'\ntest('opens', () => {})\n",
            "cypress/e2e/in.cy.ts": "describe('in', () => {\n beforeEach(() => cy.visit('/'))\n it('a', () => {})\n})\n",
        },
        {"home.spec.ts": "a browser", "in": "a browser"},
    ),
    "java": (
        {
            "pom.xml": "<project/>",
            "src/main/java/A.java": "class A { void hook() {} }\n",
            "src/test/java/Slow.java": "@SpringBootTest\n@interface Slow {}\n",
            "src/test/java/Base.java": "abstract class Base {\n @Autowired MockMvc mvc;\n}\n",
            "src/test/java/WebTest.java": "class WebTest extends Base {\n @Test void a() {}\n}\n",
            "src/test/java/BootTest.java": "@Slow\nclass BootTest {\n @Test void a() {}\n}\n",
            "src/test/java/PlainTest.java": "class PlainTest {\n @Test void a() {}\n}\n",
        },
        {"WebTest": "an HTTP client", "BootTest": "a framework's container"},
    ),
    "kotlin, with no known project": (
        {
            "src/main/A.kt": "fun hook() {}\n",
            "src/test/WebTest.kt": "@SpringBootTest\nclass WebTest {\n @Test fun a() {}\n}\n",
        },
        {"WebTest": "a framework's container"},
    ),
    "go": (
        {
            "go.mod": "module a\n",
            "a.go": "package a\nfunc hook() {}\n",
            "a_test.go": """\
                package a
                func serve() { httptest.NewServer(nil) }
                func TestWeb(t *testing.T) { serve() }
                func TestBinary(t *testing.T) { exec.Command("./a") }
                func TestGit(t *testing.T) { exec.CommandContext(ctx, "git") }
                """,
        },
        {"TestWeb": "an HTTP client", "TestBinary": "another process"},
    ),
    "rust": (
        {
            "Cargo.toml": '[package]\nname = "a"\n',
            "src/main.rs": """\
                fn hook() {}
                fn pager() { Command::new("less"); }
                #[cfg(test)]
                mod tests {
                    #[test]
                    fn pages() { super::pager(); }
                    #[test]
                    fn routes() { app().oneshot(1); }
                }
                """,
            "tests/cli.rs": '#[test]\nfn helps() { Command::cargo_bin("a"); }\n',
        },
        {"routes": "an HTTP client", "helps": "another process"},
    ),
    "c#": (
        {
            "A.csproj": "<Project/>",
            "A.cs": "class A { void hook() {} }\n",
            "WebTests.cs": "class WebTests : IClassFixture<WebApplicationFactory<Program>> {\n [Fact] void Gets() {}\n}\n",
            "PlainTests.cs": "class PlainTests {\n [Fact] void Adds() {}\n}\n",
        },
        {"WebTests": "an HTTP client"},
    ),
    "ruby, beside a package.json": (
        {
            "package.json": "{}",
            "app/a.rb": "def hook\nend\n",
            "spec/web_spec.rb": "describe 'web' do\n  it 'gets' do\n    get '/'\n  end\nend\n",
            "spec/plain_spec.rb": "describe 'a' do\n  it 'adds' do\n  end\nend\n",
        },
        {"gets": "an HTTP client"},
    ),
    "php": (
        {
            "app/a.php": "<?php\nfunction hook() {}\n",
            "tests/WebTest.php": "<?php\nclass WebTest {\n function testGets() { $this->getJson('/'); }\n}\n",
            "tests/ChainTest.php": "<?php\nclass ChainTest {\n function testChains() { $this->admin()->get('/'); }\n}\n",
            "tests/BootTest.php": "<?php\nuse Illuminate\\Foundation\\Testing\\TestCase;\nclass BootTest extends TestCase {\n function testA() {}\n}\n",
            "tests/PlainTest.php": "<?php\nclass PlainTest {\n function testAdds() {}\n}\n",
        },
        {
            "testGets": "an HTTP client",
            "testChains": "an HTTP client",
            "BootTest.php": "a framework's container",
        },
    ),
}


@pytest.mark.parametrize("name", LANGUAGES)
def test_each_language_knows_its_drivers(project, name):
    files, expected = LANGUAGES[name]
    assert outside(project.write(files), "hook") == expected


RAILS = {
    "app/a.rb": "def hook\nend\n",
    "app/page.js": "export function open() {}\n",
    "spec/support/login.rb": "module Login\n  def log_in\n    visit '/login'\n  end\nend\n",
    "spec/rails_helper.rb": """\
        require File.expand_path("../../config/environment", __FILE__)
        RSpec.configure do |config|
          config.include Login, type: :feature
          config.before(:each, type: :request) { reset }
        end
        """,
    **{
        f"spec/{name}_spec.rb": f"require 'rails_helper'\n{group} do\n  it('{name}') {{ {body} }}\nend\n"
        for name, group, body in [
            ("model", "describe 'model'", ""),
            ("feature", "RSpec.feature 'feature'", ""),
            ("tagged", "describe 'tagged', type: :system", ""),
            ("helped", "describe 'helped'", "log_in"),
        ]
    },
}


def test_set_up_that_offers_a_browser_to_some_tests_does_not_drive_all(project):
    browsing = dict.fromkeys(["feature", "tagged", "helped"], "a browser")
    assert outside(project.write(RAILS), "app/page.js") == browsing
    assert outside(project, "hook")["model_spec.rb"] == "a framework's container"
    reasons = {test.id: test.reason for test in project.answer("impact", targets="open").tests}
    assert reasons["spec/feature_spec.rb::feature"] == "drives the program through a browser"
    assert (
        reasons["spec/helped_spec.rb::helped::helped"] == "may drive the program through a browser"
    )


SERVICES = {
    "api/pyproject.toml": "[tool.pytest.ini_options]\n",
    "api/app.py": "def hook(): pass\n",
    "api/test_app.py": "from app import hook\ndef test_hook(): hook()\n",
    "web/package.json": '{"devDependencies": {"vitest": "4"}}',
    "web/a.ts": "export const a = 1\n",
    "web/home.spec.ts": "import { test } from '@playwright/test'\ntest('opens', () => {})\n",
    "web/tool.test.ts": "import 'node:child_process'\ntest('builds', () => {})\n",
}


def test_only_browsers_and_suites_of_their_own_cross_projects(project):
    suite = {
        "e2e/go.mod": "module e\n",
        "e2e/a_test.go": 'package e\nfunc TestUp(t *testing.T) { http.Get("/") }\n',
    }
    assert outside(project.write(SERVICES | suite), "hook") == {
        "home.spec.ts": "a browser",
        "TestUp": "the network",
    }


def test_check_runs_what_it_can_and_names_the_rest(project):
    answer = project.write(SERVICES).answer("check", affected=True, tests=["hook"])
    assert (answer.status, answer.passed) == ("passed", 1)
    assert answer.note.startswith(
        "selected and not run, as they need playwright: web/home.spec.ts; "
    )
    project.write({"web/tool.test.ts": "test('adds', () => {})\n"})
    assert "they need playwright" in project.refusal("check", affected=True, tests=["web/a.ts#a"])


MEASURED = {
    "web.py": """\
        def home():
            return "home"
        def about():
            return "about"
        def routes():
            return {"/": "home", "/about": "about"}
        """,
    "urls.py": "import web\nROUTES = web.routes()\n",
    "framework.py": """\
        import importlib
        class TestClient:
            __test__ = False
            def get(self, url):
                load = importlib.import_module
                return getattr(load("w" + "eb"), load("ur" + "ls").ROUTES[url])()
        """,
    "test_web.py": """\
        from framework import TestClient
        def test_home():
            TestClient().get("/")
        def test_plain():
            pass
        """,
    "test_about.py": """\
        import subprocess
        from framework import TestClient
        def test_about():
            TestClient().get("/about")
        def test_elsewhere():
            subprocess.run(["true"])
        """,
}


def test_a_map_narrows_only_what_it_has_measured(project):
    assert project.write(MEASURED).commit().answer("check", coverage=True).status == "passed"
    replace(project, "web.py", 'return "about"', 'return "us"')
    assert chosen(project)[1] == {"test_about", "test_elsewhere"}
    undo(project)
    assert chosen(project, targets="web.about")[1] == {"test_about", "test_elsewhere"}
    # Only the first request runs this, and every later one rests on it.
    replace(project, "web.py", '"/": "home"', '"/": "about"')
    assert chosen(project)[1] >= {"test_home", "test_about"}
    undo(project)
    new = "from framework import TestClient\ndef test_new():\n    TestClient().get('/about')\n"
    project.write({"test_new.py": new}).commit()
    replace(project, "web.py", 'return "about"', 'return "us"')
    assert chosen(project)[1] == {"test_about", "test_elsewhere", "test_new"}


def test_none_is_not_said_beside_an_earlier_failure(project):
    project.write(SHOP | {"tests/test_bad.py": "def test_bad():\n    assert False\n"}).commit()
    project.answer("check")
    replace(project, "shop/rules.py", "return 1\n", "return 2\n")
    text = project.ask("impact")
    assert "test_bad" in text and "no test reaches" not in text
