"""Test scripts, mocha, Playwright, pnpm and Yarn, as the real programs."""

import json
import os
import shutil
import subprocess
from pathlib import Path

import pytest

from lodemap_server.api.discovery import DISCOVER, DiscoveredRequest
from lodemap_server.storage.trust import set_trusted
from tests.support.processes import require
from tests.support.sample_projects import counts, failing, replace

pytestmark = pytest.mark.timeout(600)


def tools(program):
    require(program)
    return Path(shutil.which(program)).parent.parent


def package(project, program, scripts, files, **manifest):
    text = json.dumps({"scripts": scripts, **manifest})
    project.write({"package.json": text, ".gitignore": "node_modules\ntest-results\n", **files})
    (project.root / "node_modules").symlink_to(tools(program))
    project.commit()


def notes(answer):
    return " ".join(answer.parts[0].notes)


def declared(project):
    answer = project.client.call(DISCOVER, DiscoveredRequest())
    return [test.id for file in answer.files for test in file.tests]


@pytest.mark.parametrize(
    ("program", "script", "head"),
    [
        ("jest", "Z=1 NODE_OPTIONS=--experimental-vm-modules c8 jest --setupFiles ./setup.js", ""),
        ("vitest", "dotenv -e z.env -- vitest --globals --config my.js", ""),
        ("node", "Z=1 node --import ./setup.js --test src/*.test.js", "node:test"),
        ("tsx", "cross-env Z=1 tsx --import ./setup.js --test src/*.test.js", "node:test"),
    ],
)
def test_a_scripts_variables_and_options_are_used(project, program, script, head):
    head = head and f'import {{ it }} from "{head}";'
    test = 'it("%s", () => { if (process.env.Z + ready !== "1yes") throw new Error("no"); });\n'
    files = {
        "setup.js": 'globalThis.ready = "yes"; export {};',
        "my.js": 'export default { test: { setupFiles: "setup.js" } };',
        "z.env": "Z=1\n",
        "src/a.test.js": f'{head}import "node:os";\n{test % "a"}{test % "b"}{test % "b"}',
    }
    require(program)
    scripts = {"test": "eslint . && npm run test:unit", "test:unit": script}
    package(project, "jest", scripts, files, type="module")
    answer = project.answer("check")
    assert counts(answer) == ("passed", 3, 0, 0)
    assert notes(answer) == "not run from the script: `eslint`"
    assert counts(project.answer("check", tests=["src/a.test.js::b::#2"])) == ("passed", 1, 0, 0)


def test_subtests_count_as_node_counts_them(project):
    test = """require("node:test")("all", async (t) => {
      await t.test("good", () => {});
      await t.test("bad", () => { throw new Error("no"); });
    });"""
    package(project, "jest", {"test": "node --test"}, {"test/a.js": test})
    assert counts(project.answer("check")) == ("failed", 1, 2, 0)
    assert failing(project)["test/a.js::all"][0].endswith("1 subtest failed")
    assert counts(project.answer("check", tests=["test/a.js::all::good"])) == ("passed", 1, 0, 0)


def test_a_file_that_only_asserts_is_one_test_to_node(project):
    files = {
        "test/plain.js": 'require("node:assert").ok(true);',
        "test/b.js": 'require("node:test")("b", () => {});',
    }
    package(project, "jest", {"test": "node --test"}, files)
    assert counts(project.answer("check")) == ("passed", 2, 0, 0)
    assert counts(project.answer("check", tests=["test/plain.js"])) == ("passed", 1, 0, 0)
    assert counts(project.answer("check", tests=["test/b.js::gone"])) == ("no tests", 0, 0, 0)


def test_scripts_that_cannot_be_used_are_named(project):
    files = {"test/a.mjs": 'import test from "node:test";\ntest("a", () => {});\n'}
    package(project, "jest", {"test": "node run.js"}, files)
    answer = project.answer("check")
    assert answer.passed == 1 and "starts no known runner (`node run.js`)" in notes(answer)
    replace(project, "package.json", '"}', '",}')
    assert "package.json is not valid JSON" in notes(project.answer("check"))


def test_other_commands_run_only_in_a_trusted_repository(project):
    scripts = {"pretest": "echo 1 > made.txt", "test": "node make.js && node --test"}
    test = 'require("node:test")("a", () => { require("../made.json"); });'
    make = 'require("fs").copyFileSync("made.txt", "made.json");'
    package(project, "jest", scripts, {"test/a.js": test, "make.js": make})
    answer = project.answer("check")
    assert answer.status == "failed" and not (project.root / "made.txt").exists()
    assert "`node make.js`" in notes(answer) and "`lodemap trust`" in notes(answer)
    set_trusted(str(project.root), True)
    answer = project.answer("check")
    assert (*counts(answer), notes(answer)) == ("passed", 1, 0, 0, "")
    project.write({"make.js": 'throw new Error("no database");'})
    text = project.ask("check")
    assert text.startswith("could not load") and "`node make.js` failed" in text


def test_each_file_runs_as_the_script_that_has_it(project):
    test = 'it("%s", () => { require("assert").equal(process.env.KIND, "%s"); });'
    kinds = "unit", "api", "e2e"
    scripts = {f"test:{kind}": f"KIND={kind} mocha test/{kind}" for kind in kinds}
    files = {f"test/{kind}/a.js": test % (kind, kind) for kind in kinds}
    files["test/loose.js"] = test % ("loose", "unit")
    package(project, "mocha", {"test": "run-s test:unit test:api", **scripts}, files)
    assert counts(project.answer("check")) == ("passed", 2, 0, 0)
    assert counts(project.answer("check", tests=["api", "e2e", "loose"])) == ("passed", 3, 0, 0)
    replace(project, "test/e2e/a.js", "equal", "strictEqual")
    answer = project.answer("check", affected=True)
    assert answer.status == "no tests" and "leaves them out: test/e2e/a.js" in notes(answer)


MOCHA = {
    "src/math.js": "exports.add = (a, b) => a + b;\nexports.fail = () => {\n  throw new Error('boom');\n};\n",
    "spec/setup.js": "global.ready = true;\n",
    "spec/math.js": """\
        const { add, fail } = require("../src/math");
        describe("math (1+1)", () => {
          it("adds", () => { add(1, 2); });
          it('-x "fails"', () => { fail(); });
          it.skip("later", () => {});
          let tries = 0;
          it("wavers", function () { this.retries(1); if (!tries++) throw new Error("once"); });
          describe("set up", () => {
            beforeEach(() => { throw new Error("no database"); });
            it("never", () => {});
          });
        });
        """,
    "spec/text.js": 'it("shouts", () => {});\n',
}


@pytest.mark.parametrize("options", ["", "--parallel --jobs 2"])
def test_mocha(project, options):
    files = MOCHA | {".mocharc.json": '{"spec": "spec/*.js", "reporter": "dot"}'}
    if not options:
        files["spec/text.js"] = 'it("shouts", () => { ready; });\n'
    package(project, "mocha", {"test": f"mocha {options}"}, files)
    answer = project.answer("check")
    assert (*counts(answer), answer.parts[0].tool) == ("failed", 3, 2, 1, "mocha")
    assert answer.parts[0].flaky == ["spec/math.js::math (1+1)::wavers"]
    assert failing(project) == {
        'spec/math.js::math (1+1)::-x "fails"': ("Error: boom", "src/math.js:3"),
        "spec/math.js::math (1+1)::set up": ("Error: no database", "spec/math.js:9"),
    }
    assert set(failing(project)) <= set(declared(project))
    assert counts(project.answer("check", tests=["adds", "spec/text.js"])) == ("passed", 2, 0, 0)
    assert counts(project.answer("check", tests=["never"])) == ("failed", 0, 1, 0)
    project.write({"spec/text.js": "require('./gone');\n"})
    answer = project.answer("check")
    (cluster,) = [c for c in answer.parts[0].clusters if c.tests == ["spec/text.js"]]
    assert answer.status == "could not load" and "Cannot find module './gone'" in cluster.message
    assert "spec/text.js" not in failing(project)
    assert answer.parts[0].command.endswith(f"mocha.js --no-watch {options}".strip())


PLAYWRIGHT = {
    "playwright.config.js": """\
        const launchOptions = { executablePath: process.env.CHROMIUM };
        module.exports = {
          testDir: "e2e", retries: 1, workers: 1, reporter: "html", use: { launchOptions },
          projects: [{ name: "wide" }, { name: "narrow", testMatch: /home/ }],
        };
        """,
    "e2e/base.js": 'exports.test = require("@playwright/test").test.extend({});\n',
    "e2e/home.spec.js": """\
        const { test } = require("./base");
        test.describe("home (1)", { tag: "@smoke" }, () => {
          test("opens", async ({ page }) => {
            await page.setContent("<h1>Shop</h1>");
            await test.expect(page.locator("h1")).toHaveText("Shop");
          });
          test.skip("later", () => {});
        });
        """,
    "e2e/cart.spec.js": """\
        const { test } = require("./base");
        test("wavers", () => { test.expect(test.info().retry).toBe(1); });
        test("fails", () => {
          throw new Error("boom");
        });
        """,
    "src/a.js": "exports.a = () => 1;\n",
    "test/a.js": 'const { a } = require("../src/a");\nit("unit", () => { a(); });\n',
}


def test_playwright_beside_a_unit_runner(project, monkeypatch):
    require("chromium")
    monkeypatch.setenv("CHROMIUM", shutil.which("chromium"))
    package(project, "mocha", {"test": "mocha", "e2e": "playwright test"}, PLAYWRIGHT)
    answer = project.answer("check")
    assert counts(answer) == ("passed", 1, 0, 0)
    assert "Playwright's tests were not run: e2e/cart.spec.js, e2e/home.spec.js;" in notes(answer)
    answer = project.answer("check", affected=True, tests=["src/a.js#a"])
    assert answer.passed == 1 and "they need playwright" in answer.note
    answer = project.answer("check", tests=["e2e"])
    assert (*counts(answer), answer.parts[0].tool) == ("failed", 3, 1, 2, "playwright")
    assert answer.parts[0].flaky == ["e2e/cart.spec.js::wavers::[project wide]"]
    assert failing(project) == {
        "e2e/cart.spec.js::fails::[project wide]": ("Error: boom", "e2e/cart.spec.js:4")
    }
    opens = "e2e/home.spec.js::home (1)::opens"
    assert opens in declared(project)
    answer = project.answer("check", tests=[f"{opens}::[project narrow]", "unit"])
    assert (*counts(answer), answer.parts[0].tool) == ("passed", 2, 0, 0, "mocha and playwright")
    monkeypatch.delenv("CHROMIUM")
    text = project.ask("check", tests=[f"{opens}::[project narrow]"])
    assert text.startswith("could not load") and "run `npx playwright install`" in text


def test_playwright_by_itself(project):
    files = {
        "playwright.config.js": """\
            module.exports = { workers: 1, projects: [
              { name: "setup", testMatch: /login/ }, { name: "main", dependencies: ["setup"] },
            ] };
            """,
        "src/a.js": "exports.a = () => 1;\n",
        "tests/login.js": 'require("@playwright/test").test("logs in", () => { /**/ });\n',
        "tests/a.spec.js": 'const { test } = require("@playwright/test");\ntest("a", () => {});\n',
    }
    package(project, "mocha", {}, files)
    answer = project.answer("check", affected=True, tests=["src/a.js#a"])
    assert (answer.status, answer.parts[0].tool, answer.note) == ("passed", "playwright", "")
    replace(project, "tests/login.js", "/**/", "throw new Error('locked');")
    assert counts(project.answer("check", tests=["tests/a.spec.js"])) == ("failed", 0, 1, 1)
    replace(project, "tests/a.spec.js", "\n", "\nrequire('./gone');\n")
    answer = project.answer("check")
    assert (answer.status, answer.parts[0].clusters[0].tests) == (
        "could not load",
        ["tests/a.spec.js"],
    )


MANAGERS = {
    "pnpm": ("pnpm/bin/pnpm.cjs", {"pnpm-workspace.yaml": "packages: [packages/*]\n"}),
    "yarn": ("yarn/bin/yarn.js", {"yarn.lock": ""}),
    "berry": ("@yarnpkg/cli-dist/bin/yarn.js", {"yarn.lock": "", ".yarnrc.yml": "{}\n"}),
}


@pytest.mark.parametrize("manager", MANAGERS)
def test_a_workspace_as_its_package_manager_installs_it(project, manager, monkeypatch):
    """One package has a script and a runner of its own. The other is tested from the root."""
    program, files = MANAGERS[manager]
    program, mocha = tools("pnpm") / program, {"mocha": "11"}
    test = 'import "@shop/money";\nit("a", () => { if (process.env.AT !== "%s") throw "no"; });\n'

    def manifest(name, script, **more):
        table = {"name": name, "version": "1.0.0", "private": True, "type": "module", **more}
        return json.dumps(table | {"scripts": {"test": script} if script else {}})

    money = {"@shop/money": "1.0.0" if manager == "yarn" else "workspace:*"}
    root = "AT=root mocha 'packages/cart/test/*.js'"
    project.write(
        {
            **files,
            ".gitignore": "node_modules\n.yarn\n.pnp.*\n",
            "package.json": manifest(
                "shop", root, workspaces=["packages/*"], devDependencies=mocha
            ),
            "packages/money/package.json": manifest("@shop/money", "", main="index.js"),
            "packages/money/index.js": "export const cents = 1;\n",
            "packages/cart/package.json": manifest("cart", "", dependencies=money),
            "packages/cart/test/a.js": test % "root",
            "packages/web/package.json": manifest(
                "web", "AT=web mocha", dependencies=money | mocha
            ),
            "packages/web/test/a.js": test % "web",
        }
    ).commit()
    with monkeypatch.context() as patch:
        patch.setenv("PATH", os.path.dirname(shutil.which("node")))
        remedy = f"mocha is not installed; run `{manager.replace('berry', 'yarn')} install`"
        assert remedy in project.ask("check", project="web")
    registry = subprocess.check_output(
        [shutil.which("npm"), "config", "get", "registry"], text=True
    )
    own = "YARN_NPM_REGISTRY_SERVER" if manager == "berry" else "YARN_REGISTRY"
    env = {**os.environ, own: registry.strip(), "YARN_ENABLE_TELEMETRY": "0", "CI": ""}
    env |= {"YARN_ENABLE_IMMUTABLE_INSTALLS": "0"}
    subprocess.run(["node", program, "install"], cwd=project.root, env=env, check=True)
    assert (project.root / "node_modules").exists() == (manager != "berry")
    assert counts(project.answer("check", project="all")) == ("passed", 2, 0, 0)
    answer = project.answer("check", tests=["packages/cart/test/a.js::a"])
    assert counts(answer) == ("passed", 1, 0, 0)
