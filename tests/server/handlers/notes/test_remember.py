import shutil

import pytest

from lodemap_memory.secrets import secret_in
from lodemap_memory.similarity import fingerprint
from lodemap_server.api.notes import CHANGE, ChangeRequest
from tests.support.notes import found, opened, save


def test_a_note_keeps_what_it_was_given_and_where_it_came_from(shop, agent_in):
    agent = agent_in(shop.root, "--format", "json")
    agent.data("read", targets=["checkout"])
    given = {"kind": "decision", "title": "Cents", "confidence": 0.5, "pinned": True}
    (key,) = agent.data(
        "remember", text="Use cents", tags=["#Money"], occurred_at="2026-03-01", **given
    )["ids"]
    (note,) = agent.data("recall", ids=[key])["notes"]
    assert (
        note.items() >= {**given, "tags": ["money"], "occurred_at": "2026-03-01T00:00:00Z"}.items()
    )
    assert note["record"]["looking_at"] == ["shop/cart.py#checkout"]
    assert shop.git("rev-parse", "HEAD").startswith(note["record"]["commit"])
    assert note["record"]["client"] == "mcp"


def test_each_item_of_a_batch_succeeds_or_fails_alone(project):
    answer = project.answer("remember", texts=["one", " ", "x" * 20_001, "two", "One."])
    first, empty, long, second, again = answer.ids
    assert (empty, long, again) == (None, None, first)
    assert ["empty" in answer.items[1].error, "limit" in answer.items[2].error] == [True, True]
    assert found(project) == [second, first]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ({}, "give `text`"),
        ({"text": "a", "confidence": 2}, "between 0 and 1"),
        ({"text": "a", "occurred_at": "soon"}, "'soon' is no date"),
        ({"text": "a", "anchors": ["Nope"]}, "no symbol 'Nope'"),
        ({"text": "a", "anchors": ["../outside"]}, "not a path inside the root"),
        ({"text": "a", "supersedes": "nnnnnnn"}, "no note 'nnnnnnn'"),
        ({"text": "a", "task_id": "t0"}, "no task 't0'"),
        ({"text": "a", "scope": "global", "anchors": ["Cart"]}, "a global note cannot"),
    ],
)
def test_bad_input_names_its_cause_and_saves_nothing(shop, arguments, cause):
    assert cause in shop.refusal("remember", **arguments)
    assert found(shop) == []


@pytest.mark.parametrize(
    ("one", "other", "same"),
    [
        ("Run the tests first.", "run  tests\nfirst", True),
        ("Don't retry", "do not retry!", True),
        ("Call `flush` last", "call flush last", True),
        ("Retry 3 times", "Retry 4 times", False),
        ("The limit is 1.5", "The limit is 15", False),
        ("The offset is -1", "The offset is 1", False),
        ("Retry on errors", "Never retry on errors", False),
        ("It is cached", "It isn't cached", False),
        ("Use userId", "Use UserId", False),
        ("Read the user table", "Read the users table", False),
        ("Use plan A here", "Use plan here", False),
        ("x < limit", "x > limit", False),
        ("x == y", "x != y", False),
        ("Alpha calls beta", "Beta calls alpha", False),
        ("Use C++", "Use C#", False),
        ("...", "!!!", False),
        ("Pass -v to it", "Pass -V to it", False),
        ("Run ls -a", "Run ls -A", False),
        ("Wait 5m", "Wait 5M", False),
        ('The separator is ";"', 'The separator is ","', False),
        ("Split at `;`", "Split at `,`", False),
        ("Read ../config", "Read ./config", False),
        ("A well-known bug", "a Well-Known bug.", True),
    ],
)
def test_what_is_a_repeat(one, other, same):
    assert (fingerprint(one) == fingerprint(other)) is same


def test_a_near_repeat_is_kept_and_can_supersede_the_other(project):
    old = save(project, "The mailer retries a failed delivery 3 times before it gives up")
    text = "The mailer retries a failed delivery 5 times before it gives up"
    assert project.answer("remember", text=text).items[0].similar == old
    new = save(project, text, supersedes=old)
    assert found(project, "mailer") == [new]
    assert (opened(project, old).state, opened(project, old).why) == ("superseded", f"by {new}")


def test_one_title_twice_and_one_text_on_two_symbols_are_two_notes(shop):
    assert save(shop, "first", title="Plan") != save(shop, "second", title="Plan")
    keys = [save(shop, "Not thread-safe", anchors=[name]) for name in ("total", "clear", "total")]
    assert keys[0] == keys[2] != keys[1]


@pytest.mark.parametrize(
    ("text", "is_secret"),
    [
        ("key " + "AKIA" + "ABCDEFGH12345678", True),
        ("use " + "ghp_" + "a1B2" * 9, True),
        ("postgres://app:" + "hunter22@db/x", True),
        ("the password is " + "hunter2hunter2", True),
        ("the token is refreshed hourly; password = os.environ['P']", False),
        ("fixed in 3f2a9c1d8e7b6a5f4e3d2c1b0a9f8e7d6c5b4a39, see task-runner-configuration", False),
    ],
)
def test_what_looks_like_a_secret(text, is_secret):
    assert bool(secret_in(text)) is is_secret


def test_a_secret_is_saved_with_a_warning(project):
    text = project.ask("remember", text="api_key=" + "abc123def456")
    assert "saved" in text and "seems to hold a password or key; `lodemap notes erase" in text


def test_scopes(shop, new_project):
    everywhere, here = save(shop, "Be terse", scope="global"), save(shop, "Use cents")
    shop.git("checkout", "-q", "-b", "feature")
    branch = save(shop, "Half migrated", scope="branch")
    assert found(shop) == [branch, here, everywhere]
    assert found(shop, scope="global") == [everywhere]
    shop.git("checkout", "-q", "main")
    assert found(shop) == [here, everywhere]
    other = new_project("other")
    assert found(other) == [everywhere]
    assert "no git branch" in other.refusal("remember", text="a", scope="branch")
    assert "no note" in other.refusal("recall", ids=[here])


def test_worktrees_and_clones_share_notes_but_namesakes_and_siblings_do_not(shop, new_project):
    key, top = save(shop, "Use cents"), shop.root.parent
    shop.git("worktree", "add", "-q", str(top / "tree"))
    shop.git("clone", "-q", ".", str(top / "clone"))
    shop.git("clone", "-q", ".", str(top / "from-template"))
    sibling = new_project("from-template")
    sibling.git("remote", "set-url", "origin", "git@example.invalid:other/app.git")
    namesake = new_project("elsewhere/project").write({"a.py": ""}).commit()
    assert [found(new_project(name)) for name in ("tree", "clone")] == [[key], [key]]
    assert found(sibling) == found(namesake) == []


@pytest.mark.parametrize("how", ["with git", "without git", "to another disk"])
def test_notes_follow_a_folder_that_moves(project, new_project, how):
    project.write({"a.py": "x = 1\n"})
    if how != "without git":
        project.commit()
    key = save(project, "Use cents")
    project.close()
    if how == "to another disk":
        shutil.copytree(project.root, project.root.with_name("moved"))
        shutil.rmtree(project.root)
    else:
        project.root.rename(project.root.with_name("moved"))
    assert found(new_project("moved")) == [key]


def test_notes_outlast_a_first_commit_but_not_another_repository_in_their_place(project):
    key = save(project.write({"a.py": ""}), "Use cents")
    project.commit().close()
    assert found(project) == [key]
    save(project, "Round once")
    project.close()
    shutil.rmtree(project.root)
    assert found(project.write({"b.py": ""}).commit()) == []


def test_a_server_on_a_subfolder_shares_the_notes_and_their_anchors(shop, new_project):
    inner = new_project("project/shop")
    key = save(inner, "Rounds", anchors=["total"])
    assert [opened(each, key).anchors[0].path for each in (shop, inner)] == [
        "shop/cart.py",
        "cart.py",
    ]
    outer = save(shop.write({"run.py": "def go(): ...\n"}), "Starts it", anchors=["go"])
    assert "not checked: it is outside this root" in inner.ask("recall", ids=[outer])


@pytest.mark.parametrize("has_git", [True, False])
def test_a_new_folder_in_its_place_does_not_cost_a_moved_one_its_notes(
    project, new_project, has_git
):
    project.write({"a.py": "x = 1\n"})
    key = save(project.commit() if has_git else project, "Use cents")
    project.close()
    project.root.rename(project.root.with_name("old"))
    successor = new_project("project").write({"b.py": ""})
    save(successor, "Start again")
    assert key in found(new_project("old"))
    assert not has_git or key not in found(successor)


def test_tags_in_one_string_and_a_terminals_colours(project):
    note = opened(project, save(project, "It prints \x1b[1;31mFAILED\x1b[0m", tags="ci, #Flaky"))
    assert (note.text, note.tags) == ("It prints FAILED", ["ci", "flaky"])


def test_an_instruction_is_stored_as_a_rule(project):
    key = save(project, "Never log tokens", kind="instruction")
    save(project, "CI is slow")
    assert opened(project, key).kind == "rule"
    assert found(project, kind="instruction") == [key]
    other = save(project, "Keep commits small")
    project.client.call(CHANGE, ChangeRequest(id=other, kind="instruction"))
    assert opened(project, other).kind == "rule"


def test_each_note_of_a_batch_may_have_its_own_kind(project):
    texts, kinds = ["Ann", "Bea", "Cy", "Di"], ["instruction", "", "whim", "gotcha"]
    answer = project.answer("remember", texts=texts, kinds=kinds, kind="decision")
    assert [key and opened(project, key).kind for key in answer.ids] == [
        *("rule", "decision", None, "gotcha")
    ]
    assert answer.items[2].error.startswith("bad kind 'whim'; choose from fact,")
    assert "for each text: 4, not 1" in project.refusal("remember", texts=texts, kinds=["rule"])
