"""PHPUnit, as the real program. The sample also suits later versions than Debian's 9."""

import json
import shutil

import pytest

from tests.support.processes import require
from tests.support.sample_projects import chosen, counts, failing, replace
from tests.verify.declared import clusters, listed

TEST = "my tests/CartTest.php"
SHOP = {
    "phpunit.xml.dist": '<phpunit bootstrap="load.php"><testsuites><testsuite name="all"><directory>my tests</directory></testsuite></testsuites></phpunit>',
    "load.php": "<?php\nspl_autoload_register(function ($c) { if ($c == 'Shop\\Cart') require 'src/Cart.php'; });\nrequire 'tests/Named.php';\n",
    "src/Cart.php": """\
        <?php
        namespace Shop;
        class Cart {
            function total(int $count): int {
                return intdiv(100, $count);
            }
            function label(): string { return 'cart'; }
        }
        """,
    "src/till.php": "<?php\nfunction sell(Shop\\Cart $c) { $c->total(1); $c->label(); }\n",
    "tests/Named.php": """\
        <?php
        abstract class NamedTestCase extends PHPUnit\\Framework\\TestCase {
            function testLabel() { $this->assertSame('cart', (new Shop\\Cart())->label()); }
        }
        """,
    TEST: """\
        <?php
        namespace Shop\\Tests;
        use PHPUnit\\Framework\\Attributes\\{DataProvider, Test};
        final class CartTest extends \\NamedTestCase {
            static function counts(): array { return [[1], 'two "a"' => [2], 'zero' => [0]]; }
            /** @dataProvider counts */
            #[DataProvider('counts')]
            function testTotal(int $count) { $this->assertIsInt((new \\Shop\\Cart())->total($count)); }
            function testTotalIsWrong() { $this->assertSame(1, 2); }
            /** @test */
            #[Test]
            function marked() { $this->assertTrue(true); }
            function testLater() { $this->markTestSkipped(); }
            function testRisky() {}
        }
        """,
}


@pytest.fixture
def shop(project):
    require("phpunit")
    return project.write(SHOP).commit()


def test_a_whole_run(shop):
    answer = shop.answer("check")
    assert (*counts(answer), answer.parts[0].tool) == ("failed", 5, 2, 1, "phpunit")
    assert failing(shop) == {
        f"{TEST}::CartTest::testTotal::[zero]": (
            "DivisionByZeroError: Division by zero",
            "src/Cart.php:5",
        ),
        f"{TEST}::CartTest::testTotalIsWrong": (
            "Failed asserting that 2 is identical to 1.",
            f"{TEST}:9",
        ),
    }
    assert {f"{TEST}::CartTest::{name}" for name in ("testTotal", "marked")} < listed(shop)
    assert chosen(shop) == ("none", {"[zero]", "testTotalIsWrong"})


def test_chosen_tests(shop):
    assert chosen(shop, targets="total") == ("symbol", {"testTotal"})
    replace(shop, "src/Cart.php", "'cart'", "'bag'")
    answer = shop.answer("check", affected=True, retries=1)
    assert counts(answer) == ("failed", 0, 1, 0)
    assert clusters(answer)[0][:2] == (f"{TEST}::CartTest::testLabel", "tests/Named.php:3")
    assert counts(shop.answer("check", tests="testTotal")) == ("failed", 2, 1, 0)
    assert counts(shop.answer("check", tests=f"{TEST}::CartTest::testTotal::[0]")) == (
        "passed",
        1,
        0,
        0,
    )
    assert counts(shop.answer("check", tests="marked")) == ("passed", 1, 0, 0)


@pytest.mark.parametrize(
    ("path", "old", "new", "test", "lines", "said"),
    [
        (TEST, "final class", "final final class", TEST, [4], "final"),
        (TEST, "\\NamedTestCase", "Nope", TEST, [4], "Nope"),
        (TEST, "return [[1]", "throw new \\Exception('no rows'); return [[1]", f"{TEST}::CartTest::testTotal", [5, 8], "no rows"),
        ("src/Cart.php", "return 'cart';", "return return;", "src/Cart.php", [7], "syntax error"),
    ],
)  # fmt: skip
def test_what_cannot_load(shop, path, old, new, test, lines, said):
    replace(shop, path, old, new)
    answer = shop.answer("check")
    assert answer.status == "could not load"
    found = {name: (place, message) for name, place, message in clusters(answer)}
    assert found[test][0] in [f"{path}:{line}" for line in lines] and said in found[test][1]


def test_a_syntax_error_in_place_of_an_expected_exception_is_not_remembered(shop):
    test = "function testThrows() { $this->expectException(\\DivisionByZeroError::class); (new \\Shop\\Cart())->total(0); }"
    replace(shop, TEST, "function testRisky() {}", test)
    replace(shop.commit(), "src/Cart.php", "return 'cart';", "return return;")
    assert shop.answer("check", tests="testThrows").status == "could not load"
    replace(shop, "src/Cart.php", "return return;", "return 'cart';")
    assert chosen(shop) == ("none", set())


def test_composers_program_and_script(shop):
    (shop.root / "phpunit.xml.dist").unlink()
    script = "@php vendor/bin/phpunit --bootstrap=load.php --coverage-html out 'my tests'"
    manifest = {"require-dev": {"phpunit/phpunit": "*"}, "scripts": {"test": script}}
    own = f"<?php touch('ran'); require '{shutil.which('phpunit')}';"
    shop.write({"composer.json": json.dumps(manifest), "vendor/bin/phpunit": own})
    assert counts(shop.answer("check")) == ("failed", 5, 2, 1)
    assert (shop.root / "ran").exists()
    assert counts(shop.answer("check", tests="marked")) == ("passed", 1, 0, 0)


SUITES = {
    "phpunit.xml.dist": "<phpunit><testsuites>{}</testsuites></phpunit>".format(
        "".join(f'<testsuite name="{n}"><directory>{n}</directory></testsuite>' for n in ("my tests", "api", "slow"))
    ),
    **{
        f"{name.lower()}/{name}Test.php": f"<?php class {name}Test extends PHPUnit\\Framework\\TestCase {{\nfunction test{name}() {{ $this->assertIsInt((new Shop\\Cart())->total(1)); }} }}"
        for name in ("Api", "Slow")
    },
}  # fmt: skip
MAKEFILE = """\
BIN = vendor/bin
RUN := php -d memory_limit=-1 $(BIN)/phpunit --bootstrap load.php # The one for all.
test: install unit ## Not slow.
\t@echo phpunit is next

\t$(MAKE) api
install:
\tcomposer require phpunit/phpunit --dev
unit:
\t@XDEBUG_MODE=off $(RUN) --coverage-php out/main.cov \\
\t\t--testsuite 'my tests' --group $(GROUP)
api: test
\t$(RUN) --testsuite=api
slow:
\t$(RUN) --testsuite slow
"""
SCRIPTS = {
    "test": ["@lint", "@phpunit --testsuite 'my tests'", "@phpunit api"],
    "lint": "phpcs src",
    "phpunit": "phpunit --bootstrap=load.php",
}


@pytest.mark.parametrize(
    "files", [{"Makefile": MAKEFILE}, {"composer.json": json.dumps({"scripts": SCRIPTS})}]
)
def test_each_call_of_the_projects_test_command(shop, files):
    shop.write(SUITES | files).commit()
    assert counts(shop.answer("check")) == ("failed", 6, 2, 1)
    answer = shop.answer("check", affected=True, tests="total")
    assert counts(answer) == ("failed", 3, 1, 0)
    assert "leaves them out: slow/SlowTest.php" in answer.parts[0].notes[0]
    assert counts(shop.answer("check", tests="testSlow")) == ("passed", 1, 0, 0)
    assert counts(shop.answer("check", affected=True, tests="api/ApiTest.php"))[:2] == ("passed", 1)


def test_set_up_of_a_class_and_tests_that_depend_on_others(shop):
    test = "<?php class {} extends PHPUnit\\Framework\\TestCase {{\n{}\nfunction testCafé() {{ $this->assertTrue(true); }} }}"
    before = "static function setUpBeforeClass(): void {{ {}; }}".format
    depending = "/** @depends testCafé */\n#[PHPUnit\\Framework\\Attributes\\Depends('testCafé')]\nfunction testThé() { $this->assertTrue(true); }"
    bodies = {
        "DownTest": before("throw new Exception('no db')"),
        "AbsentTest": before("self::markTestSkipped('no db')"),
        "ChainTest": depending,
    }
    shop.write({f"my tests/more/{n}.php": test.format(n, body) for n, body in bodies.items()})
    answer = shop.answer("check", tests="my tests/more")
    assert counts(answer) == ("failed", 2, 1, 1)
    assert clusters(answer)[0][1:] == ("my tests/more/DownTest.php:2", "Exception: no db")
    assert counts(shop.answer("check", tests="testThé")) == ("passed", 1, 0, 0)
