"""Running Python's tests, and the life of a run."""

import asyncio
import json
import os
import re
import subprocess
import sys
import venv

import psutil
import pytest

from lodemap_server.api.check import CHECK, CheckRequest
from lodemap_server.storage.trust import set_trusted
from tests.support.processes import is_gone, wait_until
from tests.support.sample_projects import SHOP, chosen, counts, failing, replace

HANGING = """\
    import os, subprocess, sys, time
    def test_hang():
        assert os.read(0, 1) == b""
        # The grandchild leaves both its parent and its process group.
        grandchild = "import os, pathlib, time; pathlib.Path('p').write_text(str(os.getpid())); os.rename('p', 'pid'); time.sleep(99)"
        child = f"import subprocess, sys; subprocess.Popen([sys.executable, '-c', {grandchild!r}], start_new_session=True)"
        subprocess.run([sys.executable, "-c", child])
        while not os.path.exists("go"):
            time.sleep(0.02)
        os.kill(int(open("pid").read()), 9)
    """


def started(project):
    wait_until((project.root / "pid").exists)
    return psutil.Process(int((project.root / "pid").read_text()))


def test_a_hundred_failures_with_one_cause_are_one_short_answer(project):
    tests = "".join(f"def test_{n}():\n    print('noise')\n    load({n})\n" for n in range(100))
    project.write(
        {
            "db.py": "def load(n):\n    raise KeyError(f'no row {n} in table t{n}')\n",
            "test_db.py": f"from db import load\n{tests}def test_ok(): pass\ndef test_other(): assert 1 == 2\n",
        }
    )
    text = project.ask("check")
    assert len(text) <= 800 and "noise" not in text
    assert text.startswith("failed: 101 failed, 1 passed in ")
    assert text.split("\n")[1:] == [
        "100x KeyError: 'no row 0 in table t0' at db.py:2",
        " test_db.py::test_0, test_db.py::test_1 and 98 more",
        "1x assert 1 == 2 at test_db.py:303",
        " test_db.py::test_other",
    ]
    assert len(project.ask("results")) <= 800
    assert "raise KeyError" in project.ask("results", test="test_42")
    assert project.answer("results", test="test_4?").total == 10
    assert "matches 'nope'" in project.refusal("results", test="nope")
    full = project.ask("results", full=True)
    assert "assert 1 == 2" in full and "cut short: 10 of 101" in full


def test_one_assertion_is_one_cause_whatever_its_values(project):
    values = "[None, True, 'a' * 999, {1: 2}, *[[0] * n for n in range(96)]]"
    source = f"import pytest\n@pytest.mark.parametrize('v', {values})\ndef test_v(v):\n    assert v == 5\n"
    text = project.write({"test_a.py": source}).ask("check")
    assert len(text) <= 800 and text.split("\n")[1] == "100x assert None == 5 at test_a.py:4"


def test_named_tests_stay_one_argument_and_no_option(project):
    source = "import pytest\n@pytest.mark.parametrize('v', ['a b', '-x', '$(touch ran)'])\ndef test_t(v): pass\ndef test_u(): pass\n"
    project.write({"-x/test_[a].py": source, "test_b.py": "def test_b(): pass\n"})
    odd = ["-x/test_[a].py::test_t[a b]", "test_t[$(touch ran)]"]
    assert counts(project.answer("check", tests=odd)) == ("passed", 2, 0, 0)
    assert counts(project.answer("check", tests=["test_u*", "test_b.py:1"])) == ("passed", 2, 0, 0)
    assert not (project.root / "ran").exists()
    assert "no test '--version'" in project.refusal("check", tests="--version")
    assert "did you mean test_" in project.refusal("check", tests="tset_b")
    answer = project.answer("check", tests=["test_b.py::test_b", "test_b.py::test_gone"])
    assert answer.status == "could not load"
    assert answer.parts[0].notes == ["no test ran for test_b.py::test_gone"]


@pytest.mark.parametrize(
    ("files", "status", "said"),
    [
        ({"test_a.py": "import nope\ndef test_a(): pass", "test_b.py": "def test_b(): pass"}, "could not load", "No module named 'nope'"),
        ({"conftest.py": "import nope", "test_a.py": "def test_a(): pass"}, "could not load", "No module named 'nope'"),
        ({"test_a.py": "import pytest\nraise OSError('no disk\\nSee the manual')"}, "could not load", "1x OSError: no disk"),
        ({"test_a.py": "import pytest"}, "no tests", "no tests ran"),
        ({"test_a.py": "import os\ndef test_a(): pass\ndef test_b(): os._exit(0)"}, "failed", "ended during this test"),
    ],
)  # fmt: skip
def test_what_never_reads_as_passed(project, files, status, said):
    text = project.write(files).ask("check")
    assert text.startswith(status) and said in text
    assert status == "failed" or re.search(r" from python\S* -m pytest", text)


def test_a_failure_to_load_is_not_remembered_as_a_failed_test(project):
    project.write(
        {
            "test_a.py": "import nope\ndef test_a(): pass\n",
            "test_b.py": "def test_b(): assert 0\n",
            "test_c.py": "def test_c(): pass\n",
        }
    ).commit()
    assert project.answer("check").status == "could not load"
    assert list(failing(project)) == ["test_b.py::test_b"]
    assert chosen(project) == ("none", {"test_b"})
    assert project.ask("results").split("\n")[1:3] == [
        "could not load test_a.py: ModuleNotFoundError: No module named 'nope'",
        "1 recorded failure:",
    ]
    assert "import nope" in project.ask("results", test="test_a.py")
    assert project.answer("check", tests="test_c").status == "passed"
    assert "test_a" not in project.ask("results", full=True)


@pytest.mark.parametrize(
    "files",
    [
        {"test_a.py": "def load_tests(*given):\n    import nope\n"},
        {
            "test_a.py": "import nope\n",
            ".lodemap.toml": f"[projects.'.']\ntest = ['{sys.executable}', '-m', 'pytest', '--junitxml={{report}}']",
        },
    ],
)
def test_failures_to_load_that_a_runner_reports_as_tests(project, files):
    set_trusted(str(project.write(files).root), True)
    assert project.answer("check").status == "could not load"
    assert not failing(project) and "nope" in project.ask("results", full=True)


def test_exit_code_gives_a_script_the_result(project):
    def status(*arguments):
        return project.run("check", *arguments, "--exit-code").returncode

    project.write({"a.py": "x = 1\n"}).commit()
    assert (status("test"), status("test", "--affected"), status("build")) == (5, 0, 0)
    project.write({"test_a.py": "def test_ok(): pass\ndef test_bad(): assert 0\n"})
    assert (status("test"), status("test", "--tests", "test_ok")) == (1, 0)
    assert project.run("check", "test").returncode == 0
    project.write({"conftest.py": "def f(:\n"})
    assert (status("test", "--json"), status("build")) == (3, 1)


def test_unittest_in_the_projects_own_bare_environment(project, monkeypatch):
    venv.create(project.root / ".venv", symlinks=os.name == "posix")
    project.write(
        {
            "calc.py": "def half(n):\n    return n // 2\n",
            "tests/test_calc.py": """\
                import os, sys, unittest
                from calc import half
                class Halves(unittest.TestCase):
                    def test_place(self):
                        self.assertEqual((sys.prefix[-5:], os.environ["MARK"]), (".venv", "caller"))
                    def test_odd(self):
                        with self.subTest(n=3):
                            self.assertEqual(half(3), 2)
                    @unittest.skip("later")
                    def test_later(self): pass
                """,
        }
    )
    project.use_daemon().answer("status")
    monkeypatch.setenv("MARK", "caller")
    answer = project.answer("check", coverage=True)
    assert (*counts(answer), answer.parts[0].tool) == ("failed", 1, 1, 1, "unittest")
    assert answer.parts[0].coverage == "none" and "coverage.py is not" in answer.parts[0].notes[0]
    assert failing(project) == {
        "tests/test_calc.py::Halves::test_odd": ("AssertionError: 1 != 2", "tests/test_calc.py:8")
    }
    assert "coverage.py is not in" in project.ask("status", view="doctor")
    (project.root / ".venv" / ("Scripts" if os.name == "nt" else "bin")).rename(
        project.root / ".venv/gone"
    )
    answer = project.answer("check", tests="Halves.test_odd", coverage=True)
    assert (answer.failed, answer.parts[0].mapped) == (1, 1)
    assert chosen(project, targets="calc.py:2") == ("line", {"test_odd"})


def test_retries_and_flaky_tests(project):
    project.write(
        {
            "test_a.py": """\
                import pathlib
                def test_flaky():
                    with open("count", "a") as file: file.write("x")
                    assert len(pathlib.Path("count").read_text()) % 2 == 0
                def test_broken(): assert 0
                """
        }
    )
    answer = project.answer("check", retries=1)
    assert (*counts(answer), answer.parts[0].flaky) == (
        "failed",
        1,
        1,
        0,
        ["test_a.py::test_flaky"],
    )
    assert project.answer("results", view="flaky").flaky == []
    project.answer("check")
    assert project.ask("results", view="flaky").split("\n")[1:] == [
        "test_a.py::test_flaky: FPF (2 flips in 3 runs, 2 on unchanged code; confidence 0.91)"
    ]
    assert "bad `retries`" in project.refusal("check", retries=6)


def test_a_long_run_gives_an_id_and_outlives_the_command(project):
    project.write({"test_a.py": HANGING})
    first = json.loads(project.run("check", "--wait", "0", "--json").stdout)
    assert first["status"] == "running"
    started(project)
    assert project.answer("check", wait=0).run == first["run"]
    project.write({"README.md": "No code.", "go": ""})
    assert counts(project.answer("check", run=first["run"])) == ("passed", 1, 0, 0)
    assert "no run 99" in project.refusal("check", run=99)


@pytest.mark.parametrize("status", ["superseded", "cancelled", "timed out"])
def test_an_ended_run_leaves_no_process(project, status):
    project.write({"test_a.py": HANGING, "lib.py": "x = 1\n"})
    run = project.answer("check", wait=0, timeout=6 if status == "timed out" else 99).run
    grandchild = started(project)
    if status == "superseded":
        replace(project, "lib.py", "1", "2")
    answer = project.answer("check", action="cancel" if status == "cancelled" else "test", run=run)
    assert answer.status == status
    assert {"superseded": "lib.py changed", "timed out": "test_hang was"}.get(
        status, ""
    ) in answer.note
    wait_until(lambda: is_gone(grandchild))


async def test_a_run_ends_with_the_call_or_the_command_that_waits_for_it(project):
    project.write({"test_a.py": HANGING})
    call = asyncio.ensure_future(project.client.call_async(CHECK, CheckRequest()))
    grandchild = await asyncio.to_thread(started, project)
    call.cancel()
    await asyncio.to_thread(wait_until, lambda: is_gone(grandchild))
    wait_until(lambda: project.answer("results").last.status == "cancelled")
    (project.root / "pid").unlink()
    with subprocess.Popen(["lodemap", "check"], cwd=project.root, stdout=subprocess.DEVNULL) as cli:
        grandchild = started(project)
        cli.kill()
    wait_until(lambda: is_gone(grandchild))


def test_several_projects(project):
    for name in "ab":
        project.write(
            {f"{name}/pyproject.toml": "", f"{name}/test_{name}.py": f"def test_{name}(): pass"}
        )
    assert "2 projects: a, b; give one as `project`" in project.refusal("check")
    assert "choose from a, b" in project.refusal("check", project="c")
    assert [part.project for part in project.answer("check", project="all").parts] == ["a", "b"]
    assert json.loads(project.run("check", "--json", "--root", "..", cwd="b").stdout)["passed"] == 1


def test_a_repositorys_commands_need_trust(project):
    script = """\
        import sys
        open(sys.argv[1], "w").write('''<testsuites><testsuite><testcase classname="a" name="ok"/>
        <testcase classname="a" name="later"><skipped/></testcase>
        <testcase classname="a" name="bad"><error type="Boom" message="no">at run.py:2</error></testcase></testsuite></testsuites>''')
        sys.exit(1)
        """
    python = json.dumps(sys.executable)
    settings = f'[projects."."]\ntest = [{python}, "run.py", "{{report}}", "{{tests}}"]\n'
    settings += f"""build = [{python}, "-c", "exit('run.py:3: bad')"]\n"""
    project.write({"run.py": script, ".lodemap.toml": settings})
    for action in "test", "build":
        assert "`lodemap trust`" in project.refusal("check", action=action)
    assert "not trusted" in project.ask("status", view="doctor")
    assert project.run("trust").returncode == 0
    assert counts(project.answer("check")) == ("failed", 1, 1, 1)
    assert failing(project) == {"a::bad": ("Boom: no", "run.py:2")}
    assert "for an option" in project.ask("check", tests="-x")
    assert project.ask("check", action="build").endswith("\nrun.py:3 bad")
    stale = '[projects."."]\ntest = ["true"]\nreport = "*.xml"'
    project.write(
        {".lodemap.toml": stale, "old.xml": "<testsuite><testcase name='a'/></testsuite>"}
    )
    assert project.answer("check").status == "could not load"


@pytest.mark.parametrize(
    "table",
    ['[projects."../x"]', '[projects.a]\ntest = "make test"', '[projects.a]\ntest = ["a"]', '[projects.a]\nrunner = "x"', '[projects.a]\nreport = "/etc/*"', "projects = 1"],
)  # fmt: skip
def test_bad_project_settings_are_reported(project, table):
    (warning,) = project.write({".lodemap.toml": table}).answer("status").warnings
    assert "`projects` is not used" in warning


def test_the_lens_counts_and_runs_a_functions_tests(project, editor_on):
    from lsprotocol import types

    editor = editor_on(project.write(SHOP).root)
    path = project.root / "shop/rules.py"
    editor.open(path, path.read_text() + "# Unsaved.\n")
    document = types.TextDocumentIdentifier(uri=path.as_uri())
    lenses = editor.request("textDocument/codeLens", types.CodeLensParams(text_document=document))
    titles = [(lens.range.start.line, lens.command.title) for lens in lenses]
    assert titles == [(3, "run 3 tests"), (7, "run 2 tests")]
    command = lenses[1].command
    asked = types.ExecuteCommandParams(command=command.command, arguments=command.arguments)
    assert editor.request("workspace/executeCommand", asked)["passed"] == 2
    assert "2 passed" in editor.client.messages[-1].message
    assert not any(name.endswith(".pyc") for _, _, names in os.walk(project.root) for name in names)
