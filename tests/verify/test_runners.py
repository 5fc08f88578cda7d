"""Each runner and compiler, as the real program."""

import json
import os
import shutil
from pathlib import Path

import pytest

from tests.support.processes import require
from tests.support.sample_projects import chosen, counts, failing, replace, undo

pytestmark = pytest.mark.timeout(600)
REAL_HOME = Path.home()  # Before a test sets a scratch one.


def errors(project, **arguments):
    answer = project.answer("check", action="build", **arguments)
    (part,) = answer.parts
    return part.tool, answer.status, [f"{each.path}:{each.line}" for each in part.diagnostics]


SCRIPTS = {
    "src/math.js": "export function add(a, b) {\n  return a + b;\n}\nexport function fail() {\n  throw new Error('boom');\n}\n",
    "src/text.js": "export const shout = (text) => text.toUpperCase();\n",
    "src/math.test.js": """\
        import { add, fail } from "./math.js";
        describe("math (1+1)", () => {
          it("adds", () => { add(1, 2); });
          it("adds more", () => { add(1, 3); });
          it("-x fails", () => { fail(); });
          it.skip("later", () => {});
        });
        """,
    "src/text.test.js": """\
        import { shout } from "./text.js";
        it("shouts", () => { shout("a"); });
        """,
}


@pytest.mark.parametrize("runner", ["jest", "vitest", "node"])
def test_javascript(project, runner):
    require(runner)
    project.write(SCRIPTS | {".gitignore": "node_modules\n"})
    module = {"node": "node:test", "vitest": "vitest"}.get(runner)
    for path in SCRIPTS:
        file = project.root / path
        text = file.read_text()
        if module and "test" in path:
            text = f'import {{ describe, it }} from "{module}"; {text}'
        elif not module:
            text = text.replace("export const ", "exports.").replace("import", "const")
            text = text.replace('from "', '= require("').replace('.js";', '.js");')
            text += "module.exports = { add, fail };\n" * ("function" in text)
            text = text.replace("export function", "function")
        file.write_text(text)
    manifest = {"type": "module"} if module else {"devDependencies": {"jest": "*"}}
    project.write({"package.json": json.dumps(manifest)}).commit()
    if runner != "node":
        (project.root / "node_modules").symlink_to(Path(shutil.which(runner)).parent.parent)
    assert chosen(project, targets="add") == ("symbol", {"adds", "adds more"})
    answer = project.answer("check", coverage=True)
    assert (*counts(answer), answer.parts[0].tool) == ("failed", 3, 1, 1, runner)
    assert failing(project) == {
        "src/math.test.js::math (1+1)::-x fails": ("Error: boom", "src/math.js:5")
    }
    assert counts(project.answer("check", tests=["adds", "src/text.test.js"])) == (
        "passed",
        2,
        0,
        0,
    )
    replace(project, "src/text.js", "Upper", "Lower")
    expected = (
        ("symbol", {"shouts", "-x fails"})
        if runner == "node"
        else ("file", {"text.test.js", "-x fails"})
    )
    assert chosen(project) == expected
    project.write(
        {
            "src/text.js": "throw new TypeError('at load');\nexports.x = 1;"
            if not module
            else "throw new TypeError('at load');\nexport const shout = 1;"
        }
    )
    text = project.ask("check", tests="src/text.test.js")
    assert text.startswith("could not load") and "at load" in text


def test_tsc(project):
    require("tsc")
    many = "".join(f"export const a{n}: number = b{n};\n" for n in range(8))
    project.write({"package.json": "{}", "tsconfig.json": "{}", "src/a b.ts": many})
    lines = project.ask("check", action="build").split("\n")
    assert lines[0].startswith("build failed: 8 errors") and lines[-1] == "and 3 more errors"
    assert lines[1] == "src/a b.ts:1 TS2304: Cannot find name 'b0'."
    project.write({"src/a b.ts": "export const a = 1;\n"})
    assert errors(project) == ("tsc", "passed", [])
    project.write({"tsconfig.json": '{"extends": "./nope.json"}'})
    assert errors(project)[1] == "could not load"


def test_mypy(project):
    require("mypy")
    project.write({"pyproject.toml": "[tool.mypy]\n", "a.py": "x = 1\ny: str = x\n"})
    assert errors(project) == ("mypy", "failed", ["a.py:2"])


@pytest.fixture
def toolchains(home, monkeypatch):
    """The installed toolchain and Go's compiled standard library lie in the real home."""
    monkeypatch.setenv("RUSTUP_HOME", os.environ.get("RUSTUP_HOME", str(REAL_HOME / ".rustup")))
    monkeypatch.setenv("GOCACHE", str(Path(__file__).parents[2] / ".cache" / "go-build"))
    monkeypatch.setenv("GOTOOLCHAIN", "local")
    monkeypatch.setenv("GOPROXY", "off")
    monkeypatch.setenv("CARGO_NET_OFFLINE", "true")
    monkeypatch.setenv("DOTNET_CLI_TELEMETRY_OPTOUT", "1")
    monkeypatch.setenv("DOTNET_SYSTEM_GLOBALIZATION_INVARIANT", "1")


def test_go(project, toolchains):
    require("go")
    project.write(
        {
            "go.mod": "module example.com/m\n\ngo 1.21\n",
            "calc/calc.go": "package calc\n\nfunc Abs(n int) int {\n\tif n < 0 {\n\t\treturn -n\n\t}\n\treturn n\n}\n",
            "calc/calc_test.go": """\
                package calc
                import "testing"
                func TestNegative(t *testing.T) { Abs(-1) }
                func TestPositive(t *testing.T) {
                    t.Run("one", func(t *testing.T) { Abs(1) })
                    t.Run("a b", func(t *testing.T) { t.Errorf("got %d", Abs(2)) })
                }
                func TestLater(t *testing.T) { t.Skip() }
                """,
            "main.go": 'package main\nimport "example.com/m/calc"\nfunc main() { calc.Abs(1) }\n',
        }
    ).commit()
    assert chosen(project, targets="Abs") == ("symbol", {"TestNegative", "TestPositive"})
    assert counts(project.answer("check", coverage=True)) == ("failed", 2, 1, 1)
    assert failing(project) == {
        "calc/calc_test.go::TestPositive::a_b": ("got 2", "calc/calc_test.go:6")
    }
    assert chosen(project, targets="calc/calc.go:5") == ("line", {"TestNegative"})
    replace(project, "calc/calc.go", "-n", "0 - n")
    assert counts(project.answer("check", affected=True, retries=1)) == ("failed", 1, 1, 0)
    assert errors(project) == ("go", "passed", [])
    replace(project, "calc/calc_test.go", "Abs(-1)", "Nope()")
    assert errors(project) == ("go", "failed", ["calc/calc_test.go:3"])
    assert "build failed: 1 error" in project.ask("check")
    undo(project)
    project.write({"go.mod": "modul"})
    assert errors(project)[1] == "could not load"


def test_cargo(project, toolchains):
    require("cargo")
    project.write(
        {
            "Cargo.toml": '[workspace]\nmembers = ["calc"]\nresolver = "2"\n',
            "calc/Cargo.toml": '[package]\nname = "calc"\nversion = "0.1.0"\nedition = "2021"\n',
            "calc/src/lib.rs": "pub mod sums;\n",
            "calc/src/sums.rs": """\
                /// ```
                /// calc::sums::add(1, 1);
                /// ```
                pub fn add(a: i32, b: i32) -> i32 {
                    a + b
                }
                #[cfg(test)]
                mod tests {
                    use super::*;
                    #[test]
                    fn adds() { assert_eq!(add(1, 2), 3); }
                    #[test]
                    fn wrong() { assert_eq!(1, 2); }
                    #[test]
                    #[ignore]
                    fn later() {}
                }
                """,
            "calc/tests/outer.rs": "#[test]\nfn outer() { calc::sums::add(1, 1); }\n",
        }
    ).commit()
    assert errors(project) == ("cargo", "passed", [])
    assert project.answer("check", action="build").reused
    assert chosen(project, targets="add") == ("symbol", {"adds", "outer", "doctest"})
    assert counts(project.answer("check", affected=True, tests="add")) == ("passed", 3, 0, 0)
    assert counts(project.answer("check")) == ("failed", 3, 1, 1)
    message = "assertion `left == right` failed left: 1 right: 2"
    assert failing(project) == {"calc/src/sums.rs::tests::wrong": (message, "calc/src/sums.rs:13")}
    replace(project, "calc/src/sums.rs", "a + b", "a + c")
    assert errors(project) == ("cargo", "failed", ["calc/src/sums.rs:5"])
    assert project.answer("check").status == "build failed"


def test_maven(project, tmp_path, monkeypatch):
    require("mvn")
    monkeypatch.setenv("MAVEN_OPTS", "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC")  # Starts sooner.
    repository = Path("/usr/share/maven-repo")
    plugins = repository / "org/apache/maven/plugins"
    if not (plugins / "maven-surefire-plugin").exists():
        require("libsurefire-java")
    shutil.copytree(repository, tmp_path / "m2", copy_function=os.symlink)
    pinned = "".join(
        f"<plugin><artifactId>{name}</artifactId><version>{max(os.listdir(plugins / name))}</version></plugin>"
        for name in ("maven-surefire-plugin", "maven-compiler-plugin", "maven-resources-plugin")
    )
    own = "<groupId>a</groupId><artifactId>top</artifactId><version>1</version>"
    project.write(
        {
            ".mvn/maven.config": f"-o\n-Dmaven.repo.local={tmp_path / 'm2'}\n",
            "pom.xml": f"""<project><modelVersion>4.0.0</modelVersion>{own}<packaging>pom</packaging>
                <modules><module>calc</module></modules>
                <properties><maven.compiler.source>11</maven.compiler.source><maven.compiler.target>11</maven.compiler.target></properties>
                <dependencies><dependency><groupId>junit</groupId><artifactId>junit</artifactId><version>4.x</version></dependency></dependencies>
                <build><plugins>{pinned}</plugins></build></project>""",
            "calc/pom.xml": f"<project><modelVersion>4.0.0</modelVersion><parent>{own}</parent><artifactId>calc</artifactId></project>",
            "calc/src/main/java/a/Calc.java": "package a;\npublic class Calc {\n  static int div(int a, int b) { return a / b; }\n}\n",
            "calc/src/test/java/a/RowsTest.java": """\
                package a;
                @org.junit.runner.RunWith(org.junit.runners.Parameterized.class)
                public class RowsTest {
                  @org.junit.runners.Parameterized.Parameters public static Object[] rows() { return new Object[] {1, 2}; }
                  public RowsTest(int row) {}
                  @org.junit.Test public void each() {}
                }
                """,
            "calc/src/test/java/a/CalcTest.java": """\
                package a;
                import org.junit.*;
                public class CalcTest {
                  @Test public void divides() { Calc.div(4, 2); }
                  @Test public void byZero() { Calc.div(4, 0); }
                  @Test @Ignore public void later() {}
                }
                """,
        }
    ).commit()
    assert chosen(project, targets="div") == ("symbol", {"divides", "byZero"})
    answer = project.answer("check")
    assert counts(answer) == ("failed", 3, 1, 1), answer
    assert failing(project) == {
        "calc/src/test/java/a/CalcTest.java::CalcTest::byZero": (
            "ArithmeticException: / by zero",
            "calc/src/main/java/a/Calc.java:3",
        )
    }
    assert counts(project.answer("check", tests=["divides", "each"])) == ("passed", 3, 0, 0)
    replace(project, "calc/src/main/java/a/Calc.java", "a / b", "a / c")
    assert errors(project) == ("maven", "failed", ["calc/src/main/java/a/Calc.java:3"])
    assert project.answer("check").status == "build failed"


def test_dotnet_build(project, toolchains):
    require("dotnet")
    csproj = '<Project Sdk="Microsoft.NET.Sdk"><PropertyGroup><TargetFramework>net10.0</TargetFramework></PropertyGroup></Project>'
    project.write(
        {
            "nuget.config": "<configuration><packageSources><clear/></packageSources></configuration>",
            "App/App.csproj": csproj,
            "App/A.cs": "class A {\n  int F() => nope;\n}\n",
        }
    )
    assert "it is not restored" in project.ask("status", view="doctor")
    assert errors(project) == ("dotnet", "failed", ["App/A.cs:2"])
    replace(project, "App/A.cs", "nope", "1")
    assert errors(project) == ("dotnet", "passed", [])
    package = '<ItemGroup><PackageReference Include="Nope" Version="1.0"/></ItemGroup></Project>'
    replace(project, "App/App.csproj", "</Project>", package)
    assert errors(project)[1] == "could not load"
