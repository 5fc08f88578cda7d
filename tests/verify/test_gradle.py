"""Gradle, as the real program, offline and with Debian's JUnit."""

import os
import shutil

import psutil
import pytest

from tests.support.processes import require
from tests.support.sample_projects import chosen, counts, failing, replace
from tests.verify.declared import errors, listed

pytestmark = pytest.mark.timeout(900)

CART, TEST = "cart/src/main/java/a/Cart.java", "apps/my shop/src/test/java/b/ShopTest.java"
JARS = "junit-jupiter-api junit-jupiter-engine junit-jupiter-params junit-platform-commons junit-platform-engine junit-platform-launcher opentest4j apiguardian-api univocity-parsers"
BUILD = {
    "gradle.properties": "org.gradle.caching=true\norg.gradle.configureondemand=true\norg.gradle.configuration-cache=true\norg.gradle.jvmargs=-XX:TieredStopAtLevel=1 -XX:+UseSerialGC\n",
    "settings.gradle": "include 'cart', 'shop'\nproject(':shop').projectDir = file('apps/my shop')\n",
    "cart/build.gradle": """\
        plugins { id 'java' }
        dependencies { testImplementation files('/usr/share/java/junit4.jar', '/usr/share/java/hamcrest.jar') }
        """,
    "apps/my shop/build.gradle": f"""\
        plugins {{ id 'java' }}
        dependencies {{
          implementation project(':cart')
          testImplementation files('{JARS}'.split().collect {{ "/usr/share/java/${{it}}.jar" }})
        }}
        test {{ useJUnitPlatform() }}
        """,
    CART: "package a;\npublic class Cart {\n  public static int share(int n) { return 100 / n; }\n}\n",
    "cart/src/test/java/a/CartTest.java": """\
        package a;
        import org.junit.*;
        public class CartTest {
          @Test public void shares() { Cart.share(4); }
          @Test public void isWrong() { Assert.assertEquals(1, 2); }
          @Test @Ignore public void later() {}
        }
        """,
    TEST: """\
        package b;
        import org.junit.jupiter.api.*;
        import org.junit.jupiter.params.*;
        import org.junit.jupiter.params.provider.*;
        @DisplayName("The shop")
        class ShopTest {
          @ParameterizedTest(name = "by {0}") @ValueSource(ints = {1, 0})
          void sells(int n) { a.Cart.share(n); }
          @Disabled @ParameterizedTest @ValueSource(ints = 1) void later(int n) {}
          @Nested class WhenOpen {
            @Test @DisplayName("It greets") void greets() { a.Cart.share(1); }
          }
        }
        """,
}


def test_a_build_of_two_projects(project, tmp_path, monkeypatch):
    require("gradle")
    monkeypatch.setenv("GRADLE_USER_HOME", home := str(tmp_path / "gradle"))
    # The wrapper has no permission to run, as when it was committed on Windows.
    wrapper = f': > wrapped\nexec "{shutil.which("gradle")}" --offline "$@"\n'
    project.write(BUILD | {"gradlew": wrapper, "gradle/wrapper/gradle-wrapper.jar": ""}).commit()
    answer = project.answer("check")
    assert (*counts(answer), answer.parts[0].tool) == ("failed", 3, 2, 2, "gradle"), answer
    os.remove(project.root / "wrapped")
    assert failing(project) == {
        f"{TEST}::ShopTest::sells::[2]": ("ArithmeticException: / by zero", f"{CART}:3"),
        "cart/src/test/java/a/CartTest.java::CartTest::isWrong": (
            "AssertionError: expected:<1> but was:<2>",
            "cart/src/test/java/a/CartTest.java:5",
        ),
    }
    assert f"{TEST}::ShopTest::WhenOpen::greets" in listed(project)
    assert chosen(project, targets="share") == ("symbol", {"shares", "sells", "greets"})
    for _ in range(2):  # The second time, Gradle would call the tasks up to date.
        assert counts(project.answer("check", tests=["shares", "greets"])) == ("passed", 2, 0, 0)
    replace(project, CART, "100 / n", "100 / m")
    assert errors(project) == ("gradle", "failed", [f"{CART}:3"])
    project.write({"settings.gradle": "nope()\n"})
    text = project.ask("check")
    assert text.startswith("could not load") and "Could not find method nope()" in text
    commands = [each.info["cmdline"] or [] for each in psutil.process_iter(["cmdline"])]
    assert not [words for words in commands if home in " ".join(words)]
