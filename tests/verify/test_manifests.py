"""Which projects some files make, and what they are called."""

import pytest

from lodemap_verify.manifests import discover
from lodemap_verify.projects import Commands
from lodemap_verify.runners.registry import runner_of

JAVA = "src/test/java/ATest.java"
GRADLE = {"settings.gradle.kts": "", "app/build.gradle.kts": "", f"app/{JAVA}": ""}
RAILS = {"Gemfile": "", "spec/a_spec.rb": ""}
CTEST = {"CMakeLists.txt": "PROJECT (a)", "tests/CMakeLists.txt": "project(t)\ninclude( CTest )"}
PHPUNIT = '{"require-dev": {"phpunit/phpunit": "^11"}}'
COMMAND = Commands(test=("make", "{report}"))


def projects(files, configured):
    return discover(list(files), lambda path: files.get(path, ""), configured)


@pytest.mark.parametrize(
    ("files", "configured", "expected"),
    [
        (GRADLE, {}, {".": "gradle"}),
        (GRADLE | {"logic/settings.gradle": "", "buildSrc/settings.gradle": "", f"buildSrc/{JAVA}": ""}, {}, {".": "gradle"}),
        ({"a/build.gradle": "", "b/build.gradle": ""}, {}, {"a": "gradle", "b": "gradle"}),
        ({"pom.xml": "", "build.gradle": "", JAVA: ""}, {}, {".": "maven"}),
        ({"pom.xml": "", "build.gradle": "", JAVA: ""}, {"": Commands("gradle")}, {".": "gradle"}),
        ({"go.mod": "", "android/settings.gradle": "", "docs/Gemfile": "", "CMakeLists.txt": "project(a)"}, {}, {".": "go"}),
        (RAILS, {}, {".": "rspec"}),
        (RAILS | {"go.mod": ""}, {}, {".": "go", "Gemfile": "rspec"}),
        (RAILS | {"engines/a/spec/b_spec.rb": "", "vendor/x/Gemfile": "", "vendor/x/spec/c_spec.rb": ""}, {}, {".": "rspec"}),
        ({"Gemfile": "", "test/a_test.rb": ""}, {}, {}),
        (CTEST | {"third_party/x/CMakeLists.txt": "project(x)"}, {}, {".": "ctest"}),
        ({"phpunit.dist.xml": "", "modules/a/composer.json": PHPUNIT}, {}, {".": "phpunit"}),
        ({"composer.json": "{}", "tests/phpunit.xml": ""}, {}, {".": "phpunit"}),
        ({"composer.json": '{"require-dev": {"pestphp/pest": "*"}}', "phpunit.xml": ""}, {}, {}),
        (GRADLE | {"web/Gemfile": "", "web/spec/a_spec.rb": ""}, {"": COMMAND}, {".": "command"}),
        (RAILS | {"go.mod": ""}, {"": COMMAND}, {".": "command"}),
        (CTEST, {"": Commands(build=("make",))}, {".": "ctest"}),
    ],
)  # fmt: skip
def test_projects_and_their_runners(files, configured, expected):
    found = projects(files, configured).all
    assert {p.label: runner_of(p, [], lambda path: "").name for p in found} == expected


def test_a_configured_command_has_files_in_any_language():
    found = projects(GRADLE | RAILS, {"": COMMAND})
    assert [p.kind for path in (f"app/{JAVA}", "a.rb") for p in found.owners(path)] == ["other"] * 2


def test_c_belongs_to_the_project_that_it_extends_too():
    owners = projects(CTEST | {"pyproject.toml": ""}, {}).owners("src/a.cc")
    assert [project.kind for project in owners] == ["cmake", "python"]
