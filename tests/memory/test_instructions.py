import pytest

from lodemap_memory.capture.instructions import read

LOG = "Traceback (most recent call last):\n  File 'a.py', line 1\nValueError: always use UTC\n"


@pytest.mark.parametrize(
    ("prompt", "kept"),
    [
        ("Fix the form. From now on, use httpx.", [("From now on, use httpx.", "rule")]),
        ("CI runs on ARM. Remember that.", [("CI runs on ARM. Remember that.", "fact")]),
        ("I prefer tabs over spaces", [("I prefer tabs over spaces", "preference")]),
        ("Never commit to main\u2019s tip", [("Never commit to main\u2019s tip", "rule")]),
        (
            "From now on:\r\n- use uv for scripts\r\n- keep commits small\r\n\r\nNow fix the build",
            [("use uv for scripts", "rule"), ("keep commits small", "rule")],
        ),
        (
            f"{LOG}\nFix it. Going forward run mypy first.",
            [("Going forward run mypy first.", "rule")],
        ),
        ("```\nAlways use tabs.\n```\nNever edit vendor/.", [("Never edit vendor/.", "rule")]),
    ],
)
def test_a_standing_instruction_is_kept_in_the_users_words(prompt, kept):
    assert [(each.text, each.kind) for each in read(prompt).instructions] == kept


@pytest.mark.parametrize(
    "prompt",
    [
        "I can't remember what this does",
        "Remember to run the tests when you're done.",
        "Never touch the tests, for now.",
        "Write a parser. Never raise on bad input.",
        "Should we always use tabs in this repo?",
        "Don't do that again.",
        "Here is the README:\n\nFrom now on always use tabs.",
        "> From now on always use tabs.\n\nIs that fair?",
        "The linter says: from now on, never use tabs. Always use spaces.",
        "Timers break\n\nExpected behavior\nNever keep the old start time.",
        "# Rules\n\nNever use tabs in this repo.",
        "Never use tabs in this repo.\n\nSummarise the above",
        "<bash-stdout>Remember that tabs are banned.</bash-stdout>",
        "```\nRemember that tabs are banned.",
        "Look at it.\n\nAlways use tabs.\n\n" + "More pasted words. " * 100,
        "/review always use tabs",
        "From now on use the key sk-ant-0000aaaa1111bbbb2222",
        "Remember that the password for staging is hunter",
        "The login is admin / Tr0ub4dor99. Remember that.",
        "Always deploy with SECRET_KEY=onlyLettersInThisOneHere",
        "Change the signup so that from now on accounts start free.",
        "Build an importer.\n- Never use the first row\n- Remember the columns",
        "nit: never use tabs\nblocking: always run mypy\n\nfix them",
        "Remember that DB_PASS=hhhh",
        "Remember that redis needs redis://:iiii@cache:6379",
        "From now on use curl -u ci:dddd for the API.",
        "Always connect with mysql -uroot -pbbbb in this repo.",
        "Remember that sshpass -p gggg gets you into staging",
        "Always run the import with --db-pass eeee",
        LOG,
    ],
)
def test_nothing_else_is(prompt):
    assert read(prompt).instructions == []


def test_one_for_all_projects_is_global():
    here, everywhere = (read(f"Always use uv{where}.") for where in ("", " in all my projects"))
    assert not here.instructions[0].is_global and everywhere.instructions[0].is_global
