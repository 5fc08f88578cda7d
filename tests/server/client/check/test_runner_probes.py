"""What `doctor` says of a project's tools, without running any."""

import os
import shutil
from types import SimpleNamespace

import pytest

from lodemap_server.client.doctor.runners import probes
from tests.support.systems import require_posix


@pytest.fixture
def install(tmp_path, monkeypatch):
    """Puts programs on an otherwise bare PATH. Each leaves a mark if it is run."""
    require_posix("a shell script")
    folder = tmp_path / "bin"
    folder.mkdir()
    (folder / "git").symlink_to(shutil.which("git"))
    monkeypatch.setenv("PATH", str(folder))

    def put(name):
        (folder / name).write_text(f"#!/bin/sh\n: > {tmp_path / 'ran'}\n")
        (folder / name).chmod(0o755)

    yield put
    assert not (tmp_path / "ran").exists()


def doctor(project):
    return repr(list(probes(SimpleNamespace(connection=project.client, ask=project.client.call))))


def test_go(project, install, tmp_path, monkeypatch):
    monkeypatch.setenv("GOMODCACHE", str(tmp_path / "modules"))
    project.write({"go.mod": "module a\nrequire a.test/Lib v1.0.0\n", "a_test.go": "package a\n"})
    assert "go is not installed" in doctor(project)
    install("go")
    assert "a.test/Lib is not downloaded" in doctor(project)
    os.makedirs(tmp_path / "modules/cache/download/a.test/!lib/@v")
    assert "not downloaded" not in doctor(project)


def test_node(project, install):
    project.write({"package.json": '{"devDependencies": {"vitest": "4"}}', "a.test.ts": "1"})
    assert "vitest is not installed" in doctor(project)
    install("vitest")
    said = doctor(project)
    assert "its packages are not installed" in said and "no coverage provider" in said
    os.makedirs(project.root / "node_modules/@vitest/coverage-v8")
    said = doctor(project)
    assert "its packages are not installed" not in said and "no coverage provider" not in said


def test_playwright_must_be_the_projects_own(project, install):
    install("playwright")
    manifest = (
        '{"scripts": {"test": "playwright test"}, "devDependencies": {"@playwright/test": "1"}}'
    )
    project.write({"package.json": manifest, "yarn.lock": "", "a.spec.ts": "1"})
    said = doctor(project)
    assert "playwright is not installed" in said and "run `yarn install`" in said
    assert "warn" not in doctor(project.write({".pnp.cjs": ""}))


def test_mavens_wrapper_and_jdk(project, install, monkeypatch):
    require_posix("a shell script")
    monkeypatch.delenv("JAVA_HOME", raising=False)
    project.write({"pom.xml": "<project/>", "src/test/java/ATest.java": "class ATest {}"})
    assert "mvn is not installed" in doctor(project)
    install("sh")
    said = doctor(project.write({"mvnw": "#!/bin/sh\n"}))
    assert "mvn is not installed" not in said and "no JDK" in said


@pytest.mark.parametrize(
    ("files", "program", "remedy", "then"),
    [
        ({"build.gradle.kts": "", "src/test/java/ATest.java": ""}, "gradle", "on PATH", "no JDK"),
        ({"spec/a_spec.rb": ""}, "rspec", "on PATH", "rspec, "),
        ({"Gemfile": "", "spec/a_spec.rb": ""}, "bundle", "on PATH", "run `bundle install`"),
        ({"composer.json": '{"require-dev": {"phpunit/phpunit": "*"}}'}, "phpunit", "composer install", "php is not installed"),
        ({"CMakeLists.txt": "project(a)\nenable_testing()"}, "ctest", "on PATH", "ctest, "),
        ({"package.json": '{"devDependencies": {"jest": "*"}}', "pnpm-lock.yaml": "", "a.test.js": "1"}, "jest", "pnpm install", "run `pnpm install`"),
    ],
)  # fmt: skip
def test_a_runners_program(project, install, monkeypatch, files, program, remedy, then):
    monkeypatch.delenv("JAVA_HOME", raising=False)
    said = doctor(project.write(files))
    assert f"{program} is not installed" in said and remedy in said
    install(program)
    assert then in doctor(project)


@pytest.mark.parametrize(
    ("package", "is_missing"),
    [("NUnit", True), ("MSTest", False), ("Microsoft.Testing.Extensions.TrxReport", False)],
)
def test_dotnets_reporter(project, install, package, is_missing):
    install("dotnet")
    project.write(
        {
            "global.json": '{"test": {"runner": "Microsoft.Testing.Platform"}}',
            "T/T.csproj": f'<Project><PackageReference Include="{package}"/></Project>',
            "T/CartTests.cs": "class ATests {}",
        }
    )
    assert ("Extensions.TrxReport" in doctor(project)) == is_missing
