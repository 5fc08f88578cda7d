"""CMake, ctest and GoogleTest, as the real programs."""

import json
import subprocess

import pytest

from tests.support.processes import require
from tests.support.sample_projects import chosen, counts, failing, replace
from tests.verify.declared import errors, listed

pytestmark = pytest.mark.timeout(600)

PLAIN = {
    "CMakeLists.txt": """\
        cmake_minimum_required(VERSION 3.21)
        project(shop C)
        enable_testing()
        add_executable(sum_test tests/sum_test.c src/sum.c)
        add_test(NAME "sums (a+b)" COMMAND sum_test)
        add_test(NAME later COMMAND ${CMAKE_COMMAND} -E false)
        set_tests_properties(later PROPERTIES SKIP_RETURN_CODE 1)
        """,
    "src/sum.h": "int sum(int a, int b);\n",
    "src/sum.c": '#include "sum.h"\nint sum(int a, int b) { return a + b; }\n',
    "tests/sum_test.c": '#include <assert.h>\n#include "../src/sum.h"\nint main(void) {\n  assert(sum(1, 2) == 3);\n}\n',
}


@pytest.fixture
def shop(project):
    require("ctest")
    return project.write(PLAIN).commit()


def test_it_builds_outside_the_workspace_before_each_run(shop):
    answer = shop.answer("check")
    assert (*counts(answer), answer.parts[0].tool) == ("passed", 1, 0, 1, "ctest")
    assert {path.name for path in shop.root.iterdir()} == {".git", "CMakeLists.txt", "src", "tests"}
    replace(shop, "src/sum.c", "a + b", "a - b")
    assert counts(shop.answer("check", affected=True)) == ("failed", 0, 1, 0)
    ((test, (message, place)),) = failing(shop).items()
    assert (test, place) == ("tests/sum_test.c::sums (a+b)", "tests/sum_test.c:4")
    assert "sum(1, 2) == 3" in message
    replace(shop, "src/sum.c", "a - b", "a - c")
    assert errors(shop) == ("cmake", "failed", ["src/sum.c:2"])
    assert errors(shop, "test") == ("ctest", "build failed", ["src/sum.c:2"])
    shop.write({"src/sum.c": "int other;\n"})
    assert "undefined reference to `sum'" in shop.ask("check", action="build")
    replace(shop, "CMakeLists.txt", "enable_testing()", "enable_testing()\nnope()")
    assert errors(shop) == ("cmake", "could not load", ["CMakeLists.txt:4"])


def test_a_preset_and_its_folder(shop):
    presets = {
        "version": 3,
        "configurePresets": [
            {"name": "base", "hidden": True, "binaryDir": "${sourceDir}/made/by/${presetName}"},
            {"name": "mine", "inherits": "base", "cacheVariables": {"CMAKE_C_FLAGS": "-DNDEBUG"}},
        ],
        "testPresets": [
            {"name": "quick", "configurePreset": "mine", "filter": {"exclude": {"name": "later"}}}
        ],
    }
    replace(shop, "src/sum.c", "a + b", "a - b")
    shop.write({"CMakePresets.json": json.dumps(presets)})
    assert counts(shop.answer("check")) == ("passed", 1, 0, 1)
    assert not (shop.root / "made").exists()
    subprocess.run(["cmake", "--preset=mine"], cwd=shop.root, check=True, capture_output=True)
    assert counts(shop.answer("check")) == ("passed", 1, 0, 0)
    assert (shop.root / "made/by/mine/sum_test").exists()


def test_googletests_discovered_tests(project):
    require("ctest")
    test = "tests/cart test.cc"
    project.write(
        {
            "CMakeLists.txt": f"""\
                cmake_minimum_required(VERSION 3.21)
                project(shop CXX)
                include(CTest)
                find_package(GTest REQUIRED)
                include(GoogleTest)
                add_executable(all_tests "{test}")
                target_link_libraries(all_tests GTest::gtest_main)
                gtest_discover_tests(all_tests)
                add_test(NAME lost COMMAND no-such-program)
                """,
            "src/cart.h": "inline int total(int count) { return 2 * count; }\n",
            test: """\
                #include <gtest/gtest.h>
                #include "../src/cart.h"
                TEST(Cart, Doubles) { EXPECT_EQ(total(1), 2); }
                TEST(Cart, IsWrong) { EXPECT_EQ(1, 2); }
                TEST(Cart, Later) { GTEST_SKIP(); }
                TEST(Cart, DISABLED_Never) {}
                struct Counts : testing::TestWithParam<int> {};
                TEST_P(Counts, AreSmall) { EXPECT_LT(total(GetParam()), 9); }
                INSTANTIATE_TEST_SUITE_P(Some, Counts, testing::Values(1, 2));
                """,
        }
    ).commit()
    assert chosen(project, targets="total") == ("symbol", {"Doubles", "AreSmall"})
    assert counts(project.answer("check", affected=True, tests="total")) == ("passed", 3, 0, 0)
    assert counts(project.answer("check", tests=test)) == ("failed", 3, 1, 2)
    message = "Expected equality of these values: 1 2"
    assert failing(project) == {f"{test}::Cart::IsWrong": (message, f"{test}:4")}
    assert f"{test}::Cart::IsWrong" in listed(project)
    text = project.ask("check")
    assert text.startswith("could not load") and "Unable to find executable" in text


def test_a_test_inside_a_program(shop):
    test = "tests/sum_test.c"
    shop.write(
        {test: "#include <stdio.h>\nvoid test_adds(void) {}\nint main(void) { test_adds(); }\n"}
    )
    answer = shop.answer("check", tests=f"{test}::test_adds")
    assert counts(answer) == ("passed", 1, 0, 0)
    assert "so it ran what may hold it: sums (a+b)" in answer.parts[0].notes[0]
    text = shop.ask("check", tests=f"{test}::test_add")
    assert text.startswith("no tests") and f"no test ran for {test}::test_add" in text
    assert '"version"' not in text
    prints = 'puts("tests/sum_test.c:1: Failure\\nfirst\\ntests/sum_test.c:2: Failure\\nsecond");'
    replace(
        shop,
        test,
        "test_adds(); }",
        f"{prints} return 1; }}".replace("tests/", f"{shop.root.as_posix()}/tests/"),
    )
    assert counts(shop.answer("check")) == ("failed", 0, 1, 1)
    assert failing(shop) == {f"{test}::sums (a+b)": ("first", f"{test}:1")}


def test_testing_that_only_the_tests_folder_enables(shop):
    shop.write(
        {
            "CMakeLists.txt": "cmake_minimum_required(VERSION 3.21)\nproject(shop C)\nadd_subdirectory(tests)\n",
            "tests/CMakeLists.txt": "enable_testing()\nadd_executable(sum_test sum_test.c ../src/sum.c)\nadd_test(sums sum_test)\n",
        }
    )
    assert counts(shop.answer("check")) == ("passed", 1, 0, 0)
    subprocess.run(["cmake", "-B", "build"], cwd=shop.root, check=True, capture_output=True)
    assert counts(shop.answer("check")) == ("passed", 1, 0, 0)
    assert (shop.root / "build/tests/sum_test").exists()


def test_tests_behind_an_option(shop):
    text = "cmake_minimum_required(VERSION 3.21)\nproject(a NONE)\nif(TESTS)\nenable_testing()\nendif()\n"
    said = shop.write({"CMakeLists.txt": text, "CMakePresets.json": "{,}"}).ask("check")
    assert said.startswith("no tests") and "cmake -B build" in said and "is not JSON" in said
