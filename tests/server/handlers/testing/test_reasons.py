"""A reason states as a fact only what is one."""

import pytest


def reasons(project, target):
    return {test.id: test.reason for test in project.answer("impact", targets=target).tests}


GUARD = "class Guard:\n    def handle(self): pass\n"


@pytest.mark.parametrize(
    ("call", "naming", "reason"),
    [
        ("Guard().handle()", "import boot", "loads boot.py, whose import-time code uses {}"),
        ("register(lambda it: it.handle())", "import boot", "may reach {} through boot.py"),
        ("Guard().handle()", "route('posts.boot')", "may reach {} through boot.py"),
    ],
)
def test_a_guess_before_or_after_an_import_is_said(project, call, naming, reason):
    project.write(
        {
            "guard.py": GUARD,
            "boot.py": f"from guard import Guard\n{call}\n",
            "test_a.py": f"{naming}\ndef test_a(): pass\n",
        }
    )
    assert reasons(project, "Guard.handle") == {"test_a.py": reason.format("Guard.handle")}


@pytest.mark.parametrize(
    ("receiver", "reason"),
    [
        ("Guard()", "is set up by conftest.py, which reaches Guard.handle"),
        ("config", "may reach Guard.handle through conftest.py"),
    ],
)
def test_a_guess_on_the_way_to_set_up_is_said(project, receiver, reason):
    hook = f"from guard import Guard\ndef pytest_configure(config): {receiver}.handle()\n"
    project.write({"guard.py": GUARD, "conftest.py": hook, "test_a.py": "def test_a(): pass\n"})
    assert reasons(project, "Guard.handle") == {"test_a.py": reason}


def test_a_guess_does_not_hide_that_reach_is_unknown(project):
    test = "<?php class {} {{ function testIndex() {{ {}(route('posts.index')); }} }}\n"
    project.write(
        {
            "app/Guard.php": "<?php class Guard { function handle() {} }\n",
            "public/index.php": "<?php $kernel->handle();\n",
            "tests/PageTest.php": test.format("PageTest", "$this->get"),
            "tests/UrlTest.php": test.format("UrlTest", "strlen"),
        }
    )
    assert reasons(project, "Guard.handle") == {
        "tests/PageTest.php::PageTest::testIndex": "drives the program through an HTTP client",
        "tests/UrlTest.php::UrlTest::testIndex": "may reach Guard.handle through public/index.php",
    }
    assert project.answer("impact", targets="Guard.handle").unknown_reach == 1
