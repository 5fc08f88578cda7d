"""Listing and running tests, as an editor with no plug-in of ours sees them."""

import json
import shutil
import subprocess
from pathlib import Path

import pytest
from lsprotocol import types
from pygls.exceptions import JsonRpcException

from lodemap_server.api.discovery import DISCOVER, DiscoveredRequest
from tests.editors.shop import execute
from tests.support.editor import Editor
from tests.support.processes import require, started_under, wait_until
from tests.support.sample_projects import replace
from tests.support.tested_shop import HANGING, TESTED_SHOP
from tests.verify.conftest import plain_python  # noqa: F401
from tests.verify.test_runners import toolchains  # noqa: F401

SHARE, TAX = "tests/test_share.py", "tests/test_tax.py"
NOBODY = f"{SHARE}::TestShare::test_nobody"


@pytest.fixture
def shop(new_project):
    return new_project("my shöp").write(TESTED_SHOP).commit()


def run(editor, path, **wanted):
    return execute(editor, "lodemap.runTests", {"uri": path.as_uri(), **wanted})


def begin(editor, path, **wanted):
    """The request's id is `run`."""
    params = types.ExecuteCommandParams("lodemap.runTests", [{"uri": path.as_uri(), **wanted}])
    send = editor.client.protocol.send_request
    return editor.portal.call(lambda: send("workspace/executeCommand", params, msg_id="run"))


def followed(editor, path, **wanted):
    """The result, and the events before it."""
    events, features = [], editor.client.protocol.fm.features
    features[types.PROGRESS] = lambda told: told.token == "mine" and events.extend(told.value)
    return run(editor, path, token="mine", quiet=True, **wanted), events


def outcomes(events):
    kinds = "passed", "failed", "skipped", "broken"
    return [(each["ids"][-1], each["kind"]) for each in events if each["kind"] in kinds]


def printed(events):
    return "".join(each["text"] for each in events if each["kind"] == "printed")


def places(failure):
    """Where it is shown, and then its stack."""
    every = failure["place"], *failure["stack"]
    return [f"{place['uri'].rpartition('/')[2]}:{place['line'] + 1}" for place in every]


def marks(editor, path):
    found = editor.client.diagnostics.get(path.as_uri(), [])
    return [each for each in found if each.source == "lodemap tests"]


def wait_for_marks(editor, path, *lines):
    wait_until(lambda: tuple(mark.range.start.line + 1 for mark in marks(editor, path)) == lines)


def listed(answer):
    return {
        file["path"]: [(test["ids"][-1].partition("::")[2], test["line"]) for test in file["tests"]]
        for file in answer["files"]
    }


def test_the_list_follows_buffers_and_files_and_runs_nothing(shop, editor_on):
    shop.write({"tests/conftest.py": "open('has-run', 'w')\n"})
    editor = editor_on(shop.root)
    known = {}

    def news():
        answer = execute(editor, "lodemap.listTests", {"known": known})
        known.update({file["path"]: file["stamp"] for file in answer["files"]})
        return answer

    projects = wait_until(lambda: (answer := news())["isComplete"] and answer["projects"])
    assert projects == [{"label": ".", "folder": "", "runner": "pytest"}]
    assert news()["files"] == []
    known.clear()
    assert listed(news())[SHARE] == [
        ("TestShare", 9),
        ("TestShare::test_two", 10),
        ("TestShare::test_nobody", 13),
        ("test_some", 19),
        ("test_later", 24),
    ]
    editor.open(shop.root / TAX, "class TestBase: ...\ndef test_new(): ...\ndef test_new(): ...\n")
    assert listed(news()) == {TAX: [("test_new", 2)]}
    (shop.root / SHARE).unlink()
    assert news()["gone"] == [SHARE]
    assert not (shop.root / "has-run").exists()


def test_only_tests_that_can_be_run_are_listed(project):
    project.write(
        {
            "web/package.json": '{"devDependencies": {"jest": "*"}}',
            "web/a.test.js": """\
                describe("a", () => {
                  it.each([1])("is %d", () => {});
                  it("b", () => {});
                });
                """,
            "web/b.test.js": 'it.each([1])("is %d", () => {});\n',
            "web/c.spec.js": 'import { test } from "@playwright/test";\ntest("c", () => {});\n',
            "web/e.cy.js": 'it("e", () => { cy.visit("/"); });\n',
            "test/d_test.rb": 'describe "d" do\n  it "e" do\n  end\nend\n',
        }
    )
    answer = project.client.call(DISCOVER, DiscoveredRequest())
    assert [(each.label, each.runner) for each in answer.projects] == [("web", "jest")]
    assert [(test.id, test.line) for file in answer.files for test in file.tests] == [
        ("web/a.test.js::a", 1),
        ("web/a.test.js::a::b", 3),
        ("web/b.test.js", 1),
        ("web/c.spec.js::c", 2),
    ]


def test_unsaved_text_is_never_said_to_pass(shop, editor_on):
    editor, prices = editor_on(shop.root), shop.root / "shop/prices.py"
    editor.open(prices)
    editor.change(prices, prices.read_text().replace("1.2", "9") + "def new(): ...\n")
    warning = "unsaved changes were not tested; save shop/prices.py, and run again\n"
    for wanted in {"target": "shop/prices.py#with_tax"}, {"test": TAX}, {"affected": True}:
        result = run(editor, prices, **wanted)
        assert result["unsaved"] == ["shop/prices.py"] and result["summary"].startswith(warning)
        shown = editor.client.messages[-1]
        assert shown.message.startswith(f"lodemap: {warning}")
        assert shown.type == types.MessageType.Warning
    with pytest.raises(JsonRpcException, match=warning):
        run(editor, prices, target="shop/prices.py#new")
    editor.change(prices, prices.read_text())
    assert run(editor, prices, test=TAX)["summary"].startswith("passed: 1 passed")
    assert editor.client.messages[-1].type == types.MessageType.Info


def test_what_a_line_a_file_and_the_changes_stand_for(shop, editor_on):
    editor = editor_on(shop.root)

    def ran(path, **wanted):
        _, events = followed(editor, shop.root / path, **wanted)
        return [test.rpartition("::")[2] for test, _ in outcomes(events)]

    assert ran(SHARE, line=11) == ["test_two"]
    assert ran(SHARE, line=18) == ["test_some[1]", "test_some[4]"]
    assert ran("shop/prices.py", line=5) == ran(TAX, file=True) == ["test_tax"]
    replace(shop, "shop/prices.py", "1.2", "1.20")
    assert ran("", affected=True) == ["test_tax"]
    with pytest.raises(JsonRpcException, match="is a folder; give"):
        run(editor, shop.root)


def test_events_tell_of_each_test_once(shop, editor_on):
    shop.write({"tests/test_broken.py": "import os\nimport nowhere\n"})
    editor = editor_on(shop.root)
    result, events = followed(editor, shop.root, project=".")
    assert outcomes(events) == [
        ("tests/test_broken.py", "broken"),
        (f"{SHARE}::TestShare::test_two", "passed"),
        (NOBODY, "failed"),
        (f"{SHARE}::test_some[1]", "passed"),
        (f"{SHARE}::test_some[4]", "passed"),
        (f"{SHARE}::test_later", "skipped"),
        (f"{TAX}::test_tax", "passed"),
    ]
    (collected,) = [each["tests"] for each in events if each["kind"] == "collected"]
    assert collected[2] == [SHARE, f"{SHARE}::test_some", f"{SHARE}::test_some[1]"]
    assert "dividing by nobody" in printed(events)
    broken, nobody = result["failures"]
    assert places(broken)[0] == "test_broken.py:2" and "nowhere" in broken["message"]
    assert places(nobody) == [
        "test_share.py:16",
        "prices.py:2",
        "test_share.py:7",
        "test_share.py:16",
    ]
    assert not editor.client.messages and not marks(editor, shop.root / SHARE)


def test_a_failure_is_a_diagnostic_that_keeps_to_its_line(shop, editor_on):
    replace(shop, SHARE, "check(0)", 'check(len("😀") - 1)')
    editor, path = editor_on(shop.root), shop.root / SHARE
    text = path.read_text()
    run(editor, path, test=SHARE)
    wait_for_marks(editor, path, 16)
    (mark,) = marks(editor, path)
    assert mark.message.startswith("TestShare::test_nobody failed: ZeroDivisionError")
    assert (mark.range.start.character, mark.range.end.character) == (8, 28)
    assert mark.related_information[0].message == "return cents // people"
    (progress,) = [
        reports
        for reports in editor.client.progress_reports.values()
        if reports and reports[0].title == "lodemap: testing"
    ]
    assert (progress[-2].message, progress[-2].percentage) == ("1 failed, 3 passed, 1 skipped", 100)

    path.write_text(f"# Closed, and changed on the disk.\n{text}")
    wait_for_marks(editor, path, 17)
    editor.open(path, f"\n\n\n{text}")
    wait_for_marks(editor, path, 19)
    editor.change(path, text.replace("- 1", "- 2"))
    wait_for_marks(editor, path)
    editor.change(path, text)
    wait_for_marks(editor, path, 16)
    editor.tell("didClose", path)

    for disabled, lines in ({"testDiagnostics": ["python"]}, []), ({}, [17]):
        settings = types.DidChangeConfigurationParams({"disable": disabled})
        editor.notify(types.WORKSPACE_DID_CHANGE_CONFIGURATION, settings)
        wait_for_marks(editor, path, *lines)

    run(editor, path, test=TAX)
    assert len(marks(editor, path)) == 1
    replace(shop, "shop/prices.py", "// people", "// (people or 1)")
    assert shop.answer("check", tests=[NOBODY]).status == "passed"  # As an agent would.
    wait_for_marks(editor, path)


@pytest.mark.parametrize("by", ["request", "progress"])
def test_cancelling_ends_every_process(by, shop, editor_on, home):
    shop.write({"tests/test_hang.py": HANGING})
    editor = editor_on(shop.root)
    result = begin(editor, shop.root, tests=["tests/test_hang.py"])
    wait_until(lambda: started_under(home, "left behind"))
    token = wait_until(
        lambda: [
            token
            for token, reports in list(editor.client.progress_reports.items())
            if any(getattr(report, "message", "") == "1 passed" for report in reports)
        ]
    )[0]
    if by == "request":
        editor.notify(types.CANCEL_REQUEST, types.CancelParams("run"))
    else:
        cancel = types.WorkDoneProgressCancelParams(token)
        editor.notify(types.WINDOW_WORK_DONE_PROGRESS_CANCEL, cancel)
        assert result.result(60)["status"] == "cancelled"
    wait_until(lambda: editor.client.progress_reports[token][-1].kind == "end")
    assert not started_under(home, "left behind") and not started_under(home, "lodemap_pytest")


def test_a_run_ends_with_its_editor(shop, portal, home):
    shop.write({"tests/test_hang.py": HANGING})
    with Editor(portal, shop.root) as editor:
        begin(editor, shop.root, tests=["tests/test_hang.py"])
        wait_until(lambda: started_under(home, "left behind"))
    wait_until(lambda: not started_under(home, "left behind"))


def test_a_run_waits_for_an_agents_that_is_the_same(shop, editor_on, tmp_path):
    waiting = f"while not os.path.exists({str(tmp_path / 'go')!r}): time.sleep(0.01)"
    shop.write({TAX: f"import os, time\ndef test_waits():\n    {waiting}\n"})
    agents = shop.answer("check", tests=[TAX], wait=0)
    editor = editor_on(shop.root)
    result = begin(editor, shop.root, tests=[TAX])
    wait_until(lambda: len(editor.client.progress_reports) == 2)  # Indexing, and then this.
    (tmp_path / "go").touch()
    assert (result.result(60)["status"], result.result()["run"]) == ("passed", agents.run + 1)


def test_unittest_and_a_command_tell_of_their_failures(project, editor_on):
    report = "<a><testcase classname='../A' name='b'><failure message='no'/></testcase></a>"
    project.write(
        {
            "a/pyproject.toml": "",
            "a/test_a.py": """\
                import unittest
                class A(unittest.TestCase):
                    def test_a(self):
                        self.assertEqual(1, 2)
                """,
            "b/run.py": f"import sys\nopen(sys.argv[1], 'w').write({report!r})\n",
            ".lodemap.toml": '[projects.b]\ntest = ["python", "run.py", "{report}"]\n',
        }
    )
    subprocess.run(["lodemap", "trust"], cwd=project.root, check=True)
    result, events = followed(editor_on(project.root), project.root, project="all")
    assert outcomes(events) == [("a/test_a.py::A::test_a", "failed"), ("../A::b", "failed")]
    assert places(result["failures"][0]) == ["test_a.py:4", "test_a.py:4"]
    assert "place" not in result["failures"][1]


def test_go_tells_of_subtests_and_of_errors(project, editor_on, toolchains):  # noqa: F811
    require("go")
    project.write(
        {
            "go.mod": "module example.com/m\n\ngo 1.21\n",
            "a_test.go": """\
                package m
                import "testing"
                func TestA(t *testing.T) {
                    t.Run("one", func(t *testing.T) {})
                    t.Run("two", func(t *testing.T) { t.Error("not two") })
                }
                """,
        }
    )
    editor, path = editor_on(project.root), project.root / "a_test.go"
    result, events = followed(editor, path, file=True)
    assert outcomes(events) == [
        ("a_test.go::TestA::one", "passed"),
        ("a_test.go::TestA::two", "failed"),
    ]
    assert "--- FAIL: TestA/two" in printed(events) and '"Action"' not in printed(events)
    assert places(result["failures"][0])[0] == "a_test.go:5"
    replace(project, "a_test.go", "t.Error", "nope")
    assert run(editor, path, file=True)["status"] == "build failed"
    assert [mark.message for mark in marks(editor, path)] == ["undefined: nope"]


@pytest.mark.parametrize("runner", ["jest", "vitest", "node"])
def test_javascript_tells_of_each_test(runner, project, editor_on):
    require(runner)
    module = {"node": "node:test", "vitest": "vitest"}.get(runner)
    imports = f'import {{ it }} from "{module}";' if module else ""
    manifest = {"type": "module"} if module else {"devDependencies": {"jest": "*"}}
    project.write(
        {
            ".gitignore": "node_modules\n",
            "package.json": json.dumps(manifest),
            "a.test.js": f"""\
                {imports}
                function fail() {{ throw new Error("boom"); }}
                it("passes", () => {{}});
                it("fails", () => {{
                  fail();
                }});
                """,
        }
    )
    if runner != "node":
        (project.root / "node_modules").symlink_to(Path(shutil.which(runner)).parent.parent)
    result, events = followed(editor_on(project.root), project.root, project=".")
    assert outcomes(events) == [("a.test.js::passes", "passed"), ("a.test.js::fails", "failed")]
    assert places(result["failures"][0]) == ["a.test.js:5", "a.test.js:2", "a.test.js:5"]
    assert "boom" in printed(events)
