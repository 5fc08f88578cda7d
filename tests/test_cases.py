"""One fixture format, checked through both protocols."""

from pathlib import Path

import pytest

from tests.conftest import scratch_homes
from tests.support import fixtures, processes
from tests.support.agent import Agent
from tests.support.editor import Editor
from tests.support.project import Project

CASES = fixtures.load(Path(__file__).with_name("cases"))


@pytest.fixture(scope="module")
def clients(portal, tmp_path_factory):
    with (
        scratch_homes(tmp_path_factory.mktemp("cases")) as home,
        Editor(portal, encoding="utf-32") as editor,
        Agent(portal, "/", "--format", "json") as agent,
    ):
        yield editor, agent, home


def is_settled(case, mark):
    return any(other.place == mark.place and other.kind != "maybe" for other in case.marks)


def shown(path, root):
    return (path.relative_to(root) if path.is_relative_to(root) else path).as_posix()


def places(entries):
    return sorted((entry["path"], entry["line"], entry["column"]) for entry in entries)


@pytest.mark.parametrize("case", CASES, ids=lambda case: case.name)
def test_editor_and_agent_agree_with_the_markers(case, clients, tmp_path):
    editor, agent, home = clients
    root = Project(tmp_path / "root").write({p: t.encode() for p, t in case.files.items()}).root
    editor.change_folders(added=[root])

    def by_editor(ask, path, line, column):
        found = ask(root / path, line - 1, column - 1)
        return sorted((shown(p, root), row + 1, col + 1) for p, row, col in found)

    try:
        assert case.marks
        for mark in case.marks:
            question = {"target": "{}:{}:{}".format(*mark.place), "root": str(root)}
            label = mark.labels[0]
            if mark.kind == "def":
                answer = agent.data("references", possible=True, **question)
                assert places(answer["references"]) == case.places("ref", label), mark
                possible = answer.get("possible", [])
                unsure = [use for use in possible if use["reason"] in fixtures.OF_A_SITE]
                assert places(unsure) == case.places("maybe", label), mark
                assert by_editor(editor.references, *mark.place) == case.places("ref", label), mark
            elif mark.kind == "maybe" and is_settled(case, mark):
                continue  # Its target's references check it.
            elif mark.kind == "text":
                assert "no name is at" in agent.refusal("definition", **question), mark
                assert by_editor(editor.definition, *mark.place) == [], mark
            else:
                answer = agent.data("definition", **question)
                expected = case.places("def", label) if mark.kind == "ref" else []
                theirs = places(answer["definitions"]) if "library" in answer else []
                assert places(answer["definitions"]) == (theirs or expected), mark
                assert not (theirs and expected), mark
                assert answer.get("external", False) == (mark.kind == "external"), mark
                imports = places(answer.get("imports", []))
                found = by_editor(editor.definition, *mark.place)
                assert found == (theirs or expected + imports), mark
                if mark.kind == "maybe":
                    assert set(case.places("def", label)) <= set(places(answer["possible"])), mark
        assert len(processes.daemons(home)) == 1
    finally:
        editor.change_folders(removed=[root])
        editor.symbols("")
        Project(root).run("daemon", "stop")
        processes.wait_until(lambda: not processes.daemons(home))
