"""`dotnet test` against a stand-in, which writes TRX and Cobertura as Microsoft documents them."""

import json
import os
import sys

import pytest

from tests.support.sample_projects import chosen, counts, failing

STAND_IN = r"""
import json, os, sys
given = sys.argv[1:]
print(json.dumps(given), file=open(os.environ["CALLS"], "a"))
if "--report-trx" in given and "NUnit" in open("T.csproj").read():
    sys.exit(print("Unknown option '--report-trx'") or 5)
results, root = given[given.index("--results-directory") + 1], os.path.dirname(os.getcwd())
names = [n for n in ("Adds", "Fails") if n in str(given) or "--filter" not in str(given)]
error = f"<Output><ErrorInfo><Message>Expected 1</Message><StackTrace>at T.CalcTests.Fails() in {root}/T/CalcTests.cs:line 4</StackTrace></ErrorInfo></Output>"
ran = "".join(f'<UnitTestResult testId="{n}" testName="{n}(a: 1)" outcome="{"Passed" if n == "Adds" else "Failed"}">{error * (n == "Fails")}</UnitTestResult>' for n in names)
defined = "".join(f'<UnitTest id="{n}"><TestMethod className="T.CalcTests" name="{n}"/></UnitTest>' for n in names)
os.makedirs(f"{results}/id")
open(f"{results}/a.trx", "w", encoding="utf-8-sig").write(f'<TestRun xmlns="http://microsoft.com/schemas/VisualStudio/TeamTest/2010"><Results>{ran}</Results><TestDefinitions>{defined}</TestDefinitions></TestRun>')
if "--no-build" in given:
    lines = f'<line number="3" hits="{int(names == ["Adds"])}"/><line number="6" hits="{int(names == ["Fails"])}"/>'
    open(f"{results}/id/coverage.cobertura.xml", "w").write(f'<coverage><sources><source>{root}/Lib/</source></sources><packages><package><classes><class filename="Calc.cs"><lines>{lines}</lines></class></classes></package></packages></coverage>')
sys.exit("Fails" in names)
"""
NATIVE = {"global.json": '{"test": {"runner": "Microsoft.Testing.Platform"}}'}
COLLECTOR = '<PackageReference Include="Microsoft.Testing.Extensions.CodeCoverage"/>'
COBERTURA = "--coverage --coverage-output-format cobertura"


@pytest.fixture(autouse=True)
def stand_in(tmp_path, monkeypatch):
    program = tmp_path / "bin" / "dotnet"
    program.parent.mkdir()
    program.write_text(f"#!{sys.executable}{STAND_IN}")
    program.chmod(0o755)
    monkeypatch.setenv("PATH", str(program.parent), prepend=os.pathsep)
    monkeypatch.setenv("CALLS", str(tmp_path / "calls"))


def test_a_missing_reporter_is_named(project):
    csproj = '<Project><PackageReference Include="NUnit"/></Project>'
    project.write(NATIVE | {"T/T.csproj": csproj, "T/CartTests.cs": "class ATests {}"})
    text = project.ask("check")
    assert text.startswith("could not load") and "Extensions.TrxReport" in text


@pytest.mark.parametrize(
    ("setup", "files", "command"),
    [
        ('<PackageReference Include="coverlet.collector"/>', {}, "test ./T.csproj --no-build --logger trx --filter FullyQualifiedName~CalcTests.Adds --collect XPlat Code Coverage"),
        (COLLECTOR, NATIVE, f"test --project ./T.csproj --no-build --report-trx --filter FullyQualifiedName~CalcTests.Adds {COBERTURA}"),
        (f'{COLLECTOR}<PackageReference Include="xunit.v3"/><TestingPlatformDotnetTestSupport>true</TestingPlatformDotnetTestSupport>', {}, f"test ./T.csproj --no-build -- --report-xunit-trx --filter-method *CalcTests.Adds* {COBERTURA}"),
    ],
    ids=["VSTest", "native", "bridged"],
)  # fmt: skip
def test_commands_results_and_coverage(project, tmp_path, setup, files, command):
    project.write(
        {
            "Lib/Lib.csproj": "<Project/>",
            "Lib/Calc.cs": "public class Calc {\n  public static int Add() {\n    return 1;\n  }\n  public static int Sub() {\n    return 2;\n  }\n}\n",
            "T/T.csproj": f'<Project><ProjectReference Include="../Lib/Lib.csproj"/>{setup}</Project>',
            "T/CalcTests.cs": "namespace T;\npublic class CalcTests {\n  [Fact] public void Adds() { Calc.Add(); }\n  [Theory, InlineData(1)] public void Fails(int a) { Calc.Sub(); }\n}\n",
            **files,
        }
    )
    assert chosen(project, targets="Calc.Add") == ("symbol", {"Adds"})
    assert counts(project.answer("check", coverage=True)) == ("failed", 1, 1, 0)
    assert failing(project) == {
        "T/CalcTests.cs::CalcTests::Fails": ("Expected 1", "T/CalcTests.cs:4")
    }
    assert chosen(project, targets="Lib/Calc.cs:6") == ("line", {"Fails"})
    words = json.loads((tmp_path / "calls").read_text().split("\n")[1])
    del words[(at := words.index("--results-directory")) : at + 2]
    assert " ".join(words) == command
