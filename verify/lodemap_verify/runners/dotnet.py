"""dotnet test, on VSTest or on Microsoft.Testing.Platform."""

import posixpath
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Literal
from xml.etree import ElementTree

from lodemap_verify import diagnostics, ids
from lodemap_verify.coverage_store import Trace
from lodemap_verify.events import Outcome
from lodemap_verify.manifests import Read
from lodemap_verify.process import ProcessResult
from lodemap_verify.project_dir import ProjectDir
from lodemap_verify.projects import Project, above
from lodemap_verify.runners.runner import Case, Report, Runner, RunRequest

ENV = {"DOTNET_CLI_UI_LANGUAGE": "en", "DOTNET_NOLOGO": "1", "MSBUILDTERMINALLOGGER": "off"}
ADD_TRX = "add the package Microsoft.Testing.Extensions.TrxReport"

_OUTCOMES: dict[str, Outcome] = {
    "Passed": "passed",
    "NotExecuted": "skipped",
    "Inconclusive": "skipped",
}
_NO_TEST_RAN = 8
_WITH_TRX = re.compile(
    r"""extensions\.trxreport["']|trxreport>\s*true|["'](mstest|tunit)["']|xunit\.v3"""
)
_LONGEST_FILTER = 6000


@dataclass(frozen=True)
class Platform:
    mode: Literal["VSTest", "bridged", "native"]
    """Bridged is Microsoft.Testing.Platform under VSTest's `dotnet test`, after a `--`."""
    text: str
    """The project file and those that it inherits from, in lower case."""

    @property
    def writes_trx(self) -> bool:
        """Microsoft.Testing.Platform needs an extension for it, which some frameworks bring."""
        is_off = re.search(r"<testingextensionsprofile>\s*none|trxreport>\s*false", self.text)
        has_sdk = "mstest.sdk" in self.text and not is_off
        return self.mode == "VSTest" or has_sdk or bool(_WITH_TRX.search(self.text))

    @property
    def coverage(self) -> list[str]:
        """The arguments that ask for Cobertura; none if the project has no collector."""
        if self.mode == "VSTest":
            if "coverlet.collector" in self.text:
                return ["--collect", "XPlat Code Coverage"]
            return ["--collect", "Code Coverage;Format=cobertura"]
        if "microsoft.testing.extensions.codecoverage" in self.text or "mstest.sdk" in self.text:
            return ["--coverage", "--coverage-output-format", "cobertura"]
        return []


def platform_of(project: Project, read: Read) -> Platform:
    def nearest(name: str) -> str:
        texts = (read(posixpath.join(folder, name)) for folder in above(project.folder))
        return next(filter(None, texts), "").lower()

    text = read(project.manifest).lower() + nearest("Directory.Build.props")
    if re.search(r'"runner"\s*:\s*"microsoft\.testing\.platform"', nearest("global.json")):
        return Platform("native", text)
    is_bridged = re.search(r"<testingplatformdotnettestsupport>\s*true", text) or (
        "mstest.sdk" in text and not re.search(r"<usevstest>\s*true", text)
    )
    return Platform("bridged" if is_bridged else "VSTest", text)


def _command(
    directory: ProjectDir, tests: Sequence[str], results: str, *, coverage: bool
) -> list[str]:
    platform, manifest = (
        platform_of(directory.project, directory.read),
        directory.local(directory.project.manifest),
    )
    is_xunit = platform.mode != "VSTest" and "xunit.v3" in platform.text
    names = [
        "+".join(steps[:-1]) + ("." if steps[1:] else "") + steps[-1]
        for test in tests
        if (steps := ids.names_of(test))
    ]
    if len(names) < len(tests) or not re.fullmatch(r"[\w.+]*", "".join(names)):
        names = []
    if not names or len("".join(names)) > _LONGEST_FILTER or "tunit" in platform.text:
        chosen = []
    elif is_xunit:
        chosen = [word for name in names for word in ("--filter-method", f"*{name}*")]
    else:
        chosen = ["--filter", "|".join(f"FullyQualifiedName~{name}" for name in names)]
    report = ["--report-xunit-trx"] if is_xunit else ["--report-trx"]
    return [
        *["dotnet", "test", *(["--project"] if platform.mode == "native" else []), manifest],
        *(["--no-build"] if coverage else []),
        *(["--"] if platform.mode == "bridged" else []),
        *(["--logger", "trx"] if platform.mode == "VSTest" else report),
        *["--results-directory", results, *chosen, *(platform.coverage if coverage else [])],
    ]


def _run(directory: ProjectDir, request: RunRequest) -> Report:
    results = directory.fresh("results")
    classes = [
        name
        for test in request.tests
        for name in ([test] if ids.names_of(test) else _classes(directory, test))
    ]
    report = _read(
        directory,
        directory.run(_command(directory, classes, results, coverage=False), ENV),
        results,
    )
    report.narrow(request.tests)
    if request.coverage:
        _trace(directory, report)
    return report


def _classes(directory: ProjectDir, path: str) -> list[str]:
    return [
        ids.made_of(path, name) for name in re.findall(r"\bclass\s+(\w+)", directory.read(path))
    ]


def _parsed(results: str, pattern: str) -> Iterator[ElementTree.Element]:
    for path in sorted(Path(results).rglob(pattern)):
        try:
            yield ElementTree.parse(path).getroot()
        except (ElementTree.ParseError, LookupError, ValueError):
            continue


def _read(directory: ProjectDir, finished: ProcessResult, results: str) -> Report:
    own = [
        path for path in directory.files if path.endswith(".cs") and directory.project.holds(path)
    ]

    @cache
    def declaring(qualified: str) -> list[str]:
        space, _, name = qualified.rpartition(".")
        found = [
            path
            for path in own
            if re.search(rf"\bclass\s+{re.escape(name)}\b", directory.read(path))
        ]
        return sorted(found, key=lambda path: f"namespace {space}" not in directory.read(path))

    report = Report(finished, is_complete=False, found_nothing=finished.code == _NO_TEST_RAN)
    for run in _parsed(results, "*.trx"):
        report.is_complete = "test run was aborted" not in finished.output.lower()
        methods = {
            test.get("id"): method
            for test in run.iterfind(".//{*}UnitTest")
            for method in test.findall("{*}TestMethod")
        }
        for result in run.iterfind("{*}Results/{*}UnitTestResult"):
            method = methods.get(result.get("testId"), result)
            qualified, *nested = re.split(r"[,(`]", method.get("className", ""))[0].split("+")
            title = method.get("name") or result.get("testName", "")
            name = title.partition("(")[0].strip().rpartition(".")[2]
            files = sorted(declaring(qualified), key=lambda path: name not in directory.read(path))
            owner = qualified.rpartition(".")[2]
            test = ids.made_of(next(iter(files), qualified), owner, *nested, name)
            message = result.findtext(".//{*}ErrorInfo/{*}Message", "")
            stack = result.findtext(".//{*}ErrorInfo/{*}StackTrace", "")
            outcome = _OUTCOMES.get(result.get("outcome", ""), "failed")
            place = next(iter(directory.places(stack)), "")
            report.cases.append(Case(test, outcome, message, f"{message}\n{stack}", place))
    if not report.cases:
        report.diagnostics = diagnostics.found_in(directory, finished.output, diagnostics.MSBUILD)
    if finished.code and not (report.cases or report.diagnostics or report.found_nothing):
        # A package may also come from a file that was not read, so the run is always tried.
        is_refused = "Unknown option '--report-trx'" in finished.output
        if is_refused or not platform_of(directory.project, directory.read).writes_trx:
            report.notes.append(f"results are read from a TRX report: {ADD_TRX}")
    return report


def _trace(directory: ProjectDir, report: Report) -> None:
    """A collector covers a whole process, so each test runs once more by itself."""
    platform = platform_of(directory.project, directory.read)
    report.without_coverage = (
        "add the package coverlet.collector"
        if platform.mode == "VSTest"
        else "add the package Microsoft.Testing.Extensions.CodeCoverage"
    )
    ran = [case.id for case in report.cases if case.outcome != "skipped" and platform.coverage]
    for test in dict.fromkeys(ran):
        results = directory.fresh("coverage")
        directory.run(_command(directory, [test], results, coverage=True), ENV)
        measured = list(_parsed(results, "*.cobertura.xml"))
        if not measured and not report.traces:
            return
        for coverage in measured:
            report.traces.setdefault(test, Trace()).lines.update(_cobertura(directory, coverage))


def _cobertura(directory: ProjectDir, coverage: ElementTree.Element) -> dict[str, list[int]]:
    sources = [(source.text or "").strip() for source in coverage.iterfind("sources/source")]
    found: dict[str, list[int]] = {}
    for measured in coverage.iter("class"):
        name = measured.get("filename", "").replace("\\", "/")
        paths = [directory.relative(name, folder) for folder in (*sources, directory.root)]
        lines = [int(n.get("number", 0)) for n in measured.iter("line") if n.get("hits") != "0"]
        if lines and (path := next(filter(directory.read, paths), None)):
            found.setdefault(path, []).extend(lines)
    return found


DOTNET = Runner("dotnet", _run, "line")
