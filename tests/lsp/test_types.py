import pytest
from lsprotocol import types

from tests.support.editor import starts

SOURCES = {
    "a.py": "class Top: ...\nclass Mid(Top): ...\nclass Low(Mid): ...\n",
    "a.java": "interface Top {}\nclass Mid implements Top {}\nclass Low extends Mid {}\n",
    "a.rs": "trait Top {}\ntrait Mid: Top {}\nstruct Low; impl Mid for Low {}\n",
    "a.go": "package p; type Top interface{ A() }\ntype  Mid interface{ A(); B() }\ntype Low int\nfunc (Low) A() {}\nfunc (Low) B() {}\n",
}


def test_the_hierarchy_goes_one_step_each_way(project, editor_on):
    editor = editor_on(project.write(SOURCES).root)
    for name in SOURCES:
        (mid,) = editor.at("prepareTypeHierarchy", project.root / name, 1, 7)
        above = editor.request(
            types.TYPE_HIERARCHY_SUPERTYPES, types.TypeHierarchySupertypesParams(item=mid)
        )
        below = editor.request(
            types.TYPE_HIERARCHY_SUBTYPES, types.TypeHierarchySubtypesParams(item=above[0])
        )
        lowest = editor.request(
            types.TYPE_HIERARCHY_SUBTYPES, types.TypeHierarchySubtypesParams(item=mid)
        )
        assert [[item.name for item in each] for each in (above, below, lowest)] == [
            ["Top"],
            ["Mid"],
            ["Low"],
        ], name


@pytest.mark.parametrize("use", ["one", "many", "make"])
def test_the_type_of_a_value_a_container_and_a_result(project, editor_on, use):
    text = f"class Cart: ...\ndef make() -> Cart: ...\none, many = make(), [make()]\n{use}\nlen\n"
    file = project.write({"a.py": text}).root / "a.py"
    editor = editor_on(project.root)
    assert starts(editor.at("typeDefinition", file, 3, 1)) == [(file, 0, 6)]
    ((standard, line, _),) = starts(editor.at("typeDefinition", file, 4, 1))
    assert standard.read_text().split("\n")[line] == "class int:"


def test_a_very_deep_outline_is_still_answered(project, editor_on):
    file = project.write({"a.js": "function f() {\n" * 200 + "}" * 200}).root / "a.js"
    assert editor_on(project.root).outline(file)[0].children


def test_the_call_hierarchy_goes_both_ways_and_reaches_a_files_own_code(project, editor_on):
    files = {
        "a.py": "def low(): ...\ndef mid():\n    low(); low()\n",
        "b.py": "from a import mid\nmid()\n",
    }
    editor = editor_on(project.write(files).root)
    (mid,) = editor.at("prepareCallHierarchy", project.root / "b.py", 1, 0)

    def outgoing(item):
        calls = editor.request(
            types.CALL_HIERARCHY_OUTGOING_CALLS, types.CallHierarchyOutgoingCallsParams(item=item)
        )
        return [(call.to.name, list(map(str, call.from_ranges))) for call in calls]

    assert outgoing(mid) == [("low", ["2:4-2:7", "2:11-2:14"])]
    (call,) = editor.request(
        types.CALL_HIERARCHY_INCOMING_CALLS, types.CallHierarchyIncomingCallsParams(item=mid)
    )
    assert (call.from_.name, list(map(str, call.from_ranges))) == ("b", ["1:0-1:3"])
    assert outgoing(call.from_) == [("mid", ["1:0-1:3"])]
