"""Which JDK, and which version of each artifact, a Java project has."""

from itertools import pairwise

import pytest

from lodemap_index.languages.java.versions import allows, order
from tests.index.libraries.java_installs import Store, jdk, machine, pom, put, versions
from tests.index.libraries.python_installs import place

IMPORTED = "<type>pom</type><scope>import</scope>"
WITHOUT_LOG = (
    "<exclusions><exclusion><groupId>*</groupId><artifactId>log</artifactId></exclusion>"
    "</exclusions>"
)


def stocked(store):
    for version in "1", "2", "3":
        store.add(f"org:json:{version}").add(f"org:log:{version}")
        store.add(f"org:web:{version}", f"org:json:{version}", "org:log:1")
    rest = "<properties><json.version>2</json.version></properties>"
    managed = ["org:json:${json.version}", "org:web:1"]
    return store.add_pom("org:bom:1", managed=managed, rest=rest)


@pytest.fixture
def maven(home, tmp_path, monkeypatch):
    return stocked(machine(tmp_path, monkeypatch))


@pytest.fixture
def gradle(home, tmp_path, monkeypatch):
    machine(tmp_path, monkeypatch)
    return stocked(Store(tmp_path / "user/.gradle", is_gradles=True))


def profile(activation, version):
    inner = f"<activation>{activation}</activation><properties><v>{version}</v></properties>"
    return f"<profiles><profile>{inner}</profile></profiles>"


POMS = {
    "transitive": (pom("my:app:1", "org:web:2"), ["2", "2", "1"]),
    "nearest": (pom("my:app:1", "org:web:2", "org:json:1"), ["2", "1", "1"]),
    "managed": (pom("my:app:1", "org:web:2", managed=["org:log:3"]), ["2", "2", "3"]),
    "excluded": (pom("my:app:1", f"org:web:2 {WITHOUT_LOG}"), ["2", "2", None]),
    "imported": (pom("my:app:1", "org:web", managed=[f"org:bom:1 {IMPORTED}"]), ["1", "2", "1"]),
    "inherited": (
        pom(
            "my:app:1",
            "org:web",
            parent="org:bom:1",
            rest="<properties><json.version>3</json.version></properties>",
        ),
        ["1", "3", "1"],
    ),
    "own version": (pom("my:app:3", "org:log:${project.version}"), [None, None, "3"]),
    "profile": (
        pom("my:app:1", "org:log:${v}", rest=profile("<jdk>[11,)</jdk>", "2")),
        [None, None, "2"],
    ),
    "not downloaded": (pom("my:app:1", "org:web:9"), [None, None, None]),
    "range": (pom("my:app:1", "org:log:[1,3)"), [None, None, "2 (guessed)"]),
    "unknown": (
        pom("my:app:1", "org:web", parent="org:absent:1"),
        ["3 (guessed)", "3 (guessed)", "1 (guessed)"],
    ),
}


@pytest.mark.parametrize("case", POMS)
def test_maven_chooses(project, maven, case):
    text, expected = POMS[case]
    assert versions(project.write({"pom.xml": text}), "web", "json", "log") == expected


def test_a_starter_passes_on_only_what_it_needs_to_run(project, maven):
    hidden = "org:log:2 <scope>test</scope>", "org:web:1 <optional>true</optional>"
    maven.add("org:starter:1", "org:json", *hidden, files={}, parent="org:bom:1")
    project.write({"pom.xml": pom("my:app:1", "org:starter:1")})
    assert versions(project, "json", "log", "web") == ["2", None, None]


def test_each_module_has_its_own_class_path_and_siblings_stay_ours(project, maven):
    maven.add("org:core:1", "org:log:1")
    project.write(
        {
            "pom.xml": pom("org:all:1", managed=["org:json:1"]),
            "core/pom.xml": pom("org:core:1", "org:log:2", "org:json", parent="org:all:1"),
            "core/src/Core.java": "package org.core; public class Core {}",
            "app/pom.xml": pom("org:app:1", "org:core:1", "org:json:3", parent="org:all:1"),
        }
    )
    assert versions(project, "json", "log", folder="core") == ["1", "2"]
    assert versions(project, "json", "log", "core", folder="app") == ["3", "2", None]
    # `org` is a package of ours too.
    project.write(
        {f"{each}/src/A.java": "class A { org.json.Json j; }" for each in ("app", "core")}
    )
    for folder, version in ("app", "3"), ("core", "1"):
        target = place(project, f"{folder}/src/A.java", "Json")
        assert project.answer("definition", target=target).library.version == version


def test_a_module_that_is_opened_by_itself_finds_its_parent(project, maven):
    put(project.root.parent / "pom.xml", pom("org:all:1", managed=["org:json:1"]))
    project.write({"pom.xml": pom("org:app:1", "org:json", parent="org:all:1")})
    assert versions(project, "json") == ["1"]


def test_a_parent_cannot_be_any_other_file_of_the_users(project, maven, tmp_path):
    text = pom("org:all:1", rest="<properties><key>hidden</key></properties>")
    put(tmp_path / "user/.m2/settings.xml", text)
    child = pom("org:app:1", "org:absent:${key}", parent="org:all:1")
    path = "<relativePath>../user/.m2/settings.xml</relativePath></parent>"
    project.write({"pom.xml": child.replace("</parent>", path), "A.java": ""})
    report = project.run("doctor").stdout
    assert "org:absent" in report and "hidden" not in report


def test_poms_that_go_in_circles_or_explode_end(project, maven):
    maven.add_pom("org:loop:1", managed=[f"org:loop:1 {IMPORTED}"], parent="org:loop:1")
    rest = "<properties><a>${a}${a}${a}${a}</a></properties>"
    managed = [f"org:loop:1 {IMPORTED}"]
    text = pom("my:app:1", "org:log:1", "org:${a}:1", "org:../log:1", managed=managed, rest=rest)
    assert versions(project.write({"pom.xml": text}), "log") == ["1"]


def test_a_change_of_version_and_a_download_are_noticed(project, maven):
    assert versions(project.write({"pom.xml": pom("my:app:1", "org:web:1")}), "web") == ["1"]
    assert versions(project.write({"pom.xml": pom("my:app:1", "org:web:4")}), "web") == [None]
    maven.add("org:web:4", "org:log:3")
    assert versions(project, "web", "log") == ["4", "3"]


def test_the_users_settings_move_the_repository(project, maven, tmp_path):
    Store(tmp_path / "user/elsewhere").add("org:web:7")
    setting = "<localRepository>${user.home}/elsewhere</localRepository>"
    put(tmp_path / "user/.m2/settings.xml", f"<settings>{setting}</settings>")
    assert versions(project.write({"pom.xml": pom("my:app:1", "org:web:7")}), "web") == ["7"]


CATALOG = """
[versions]
web = "2"
[libraries]
my-web = { module = "org:web", version.ref = "web" }
log = "org:log:3"
[bundles]
all = ["my-web", "log"]
"""
BOOT = "plugins { id 'org.springframework.boot' version '1'\nid 'io.spring.dependency-management' }"
BUILDS = {
    "highest": (
        {"build.gradle": "dependencies {\n api 'org:web:2'\n api 'org:json:1'\n// api 'org:log:3'\n}"},
        ["2", "2", "1"],
    ),
    "variables": (
        {
            "gradle.properties": "webVersion=1\n",
            "build.gradle.kts": """
                val logs = "2"
                dependencies {
                    implementation("org:web:${property("webVersion")}")
                    testImplementation(group = "org", name = "log", version = logs)
                }""",
        },
        ["1", "1", "2"],
    ),
    "catalog": (
        {"gradle/libs.versions.toml": CATALOG, "build.gradle": "dependencies { api libs.my.web }"},
        ["2", "2", "1"],
    ),
    "bundle": (
        {"gradle/libs.versions.toml": CATALOG, "build.gradle.kts": "api(libs.bundles.all)"},
        ["2", "2", "3"],
    ),
    "platform": (
        {"build.gradle": "api platform('org:bom:1')\napi 'org:web'"},
        ["1", "2", "1"],
    ),
    "constraint": (
        {"build.gradle": "constraints {\n api 'org:log:2'\n api 'org:web:1'\n}\napi 'org:log'"},
        [None, None, "2"],
    ),
    "boot": (
        {"build.gradle": f"{BOOT}\next['json.version'] = '3'\nimplementation 'org:web'"},
        ["1", "3", "1"],
    ),
    "locked": (
        {
            "build.gradle": "api 'org:web:+'",
            "gradle.lockfile": "org:web:1=compileClasspath\norg:log:2=testCompileClasspath\n",
        },
        ["1", None, "2"],
    ),
    "computed": ({"build.gradle": 'api "org:log:${pick()}"'}, [None, None, "3 (guessed)"]),
}  # fmt: skip


@pytest.mark.parametrize("case", BUILDS)
def test_gradle_chooses(project, gradle, case):
    gradle.add_pom("org.springframework.boot:spring-boot-dependencies:1", parent="org:bom:1")
    files, expected = BUILDS[case]
    assert versions(project.write(files), "web", "json", "log") == expected


def test_gradle_projects_get_what_their_siblings_and_conventions_have(project, gradle):
    project.write(
        {
            "settings.gradle": "include 'app', 'shop-core'",
            "build.gradle": "ext { v = [json: '2'] }\nsubprojects { api \"org:json:$v.json\" }",
            "buildSrc/src/main/groovy/my.logging.gradle": "dependencies { api 'org:log:3' }",
            "shop-core/build.gradle": "dependencies { api 'org:web:1' }",
            "app/build.gradle": "plugins { id 'my.logging' }\napi projects.shopCore",
        }
    )
    assert versions(project, "web", "json", "log", folder="app") == ["1", "2", "3"]
    assert versions(project, "web", "json", "log", folder="shop-core") == ["1", "2", "1"]


def test_versions_are_ordered_as_maven_does():
    ordered = ["1-alpha", "1.0-M2", "1.0-rc1", "1-SNAPSHOT", "1", "1-jre", "1.0.1", "1.9", "1.10"]
    assert all(order(a) < order(b) for a, b in pairwise(ordered))
    assert order("1.0.0.RELEASE") == order("1")
    assert allows("[1,2)", "1.9") and allows("1.+", "1.2") and not allows("(,1],[3,)", "2")


def jdk_of(project):
    project.write({"A.java": "class A { String s; }"})
    found = project.answer("definition", target="A.java:1:11").library
    return found and (found.name, found.version)


def test_the_jdk_is_java_homes_then_that_on_path(new_project, maven, tmp_path, monkeypatch):
    assert jdk_of(new_project("a")) == ("java.base", "17.0.2")
    put(jdk(tmp_path / "old", "1.8.0_4") / "bin/javac", "").chmod(0o755)
    (tmp_path / "bin").mkdir()
    (tmp_path / "bin/javac").symlink_to(tmp_path / "old/bin/javac")
    monkeypatch.setenv("PATH", str(tmp_path / "bin"), prepend=":")
    monkeypatch.delenv("JAVA_HOME")
    assert jdk_of(new_project("b")) == ("jdk", "1.8.0_4")


def test_a_build_may_need_a_newer_jdk_and_a_setting_names_one(project, maven, tmp_path):
    jdk(tmp_path / "user/.sdkman/candidates/java/next", "900")
    project.write({"build.gradle": "languageVersion = JavaLanguageVersion.of(900)"})
    assert jdk_of(project) == ("java.base", "900")
    jdk(project.root / "tools/jdk", "11")
    project.write({".lodemap.toml": 'environment = "tools/jdk"'})
    assert jdk_of(project) == ("java.base", "11")


def test_another_release_does_not_stand_in_for_missing_sources(
    project, maven, tmp_path, monkeypatch
):
    monkeypatch.setenv("JAVA_HOME", str(jdk(tmp_path / "bare", "900", has_sources=False)))
    assert jdk_of(project) is None
    assert "has no src.zip" in project.run("doctor").stdout
    jdk(tmp_path / "user/.jdks/whole", "900.1")
    assert jdk_of(project) == ("java.base", "900.1")
