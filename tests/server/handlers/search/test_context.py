import pytest

FILES = {
    "auth/hashing.py": '''\
        from auth.compare import same

        def verify_password(given, stored):
            """Check a password against its stored hash."""
            if not stored:
                raise ValueError("the stored hash is empty")
            return same(digest(given), stored)

        def digest(text):
            return text[::-1]
        ''',
    "auth/compare.py": "def same(a, b):\n    return a == b\n",
    "auth/login.py": "from auth.hashing import verify_password\ndef log_in(user, given):\n    return verify_password(given, user.hash)\n",
    "mail/sender.py": 'def sendWithRetries(message):\n    """Deliver a message, trying again after a timeout."""\n',
    "queue/sender.py": 'def sendWithRetries(message):\n    """Deliver a message, trying again after a timeout."""\n',
    "tests/test_hashing.py": 'from auth.hashing import verify_password\ndef test_verify_password():\n    """Check a password against its stored hash."""\n    assert verify_password("a", "a")\n',
}


@pytest.fixture
def app(project):
    return project.write(FILES)


def best(project, query, **arguments):
    return [
        hit.name for hit in project.answer("search", query=query, mode="intent", **arguments).hits
    ]


def test_words_find_split_and_stemmed_identifiers_and_tests_come_after(app):
    assert best(app, "retry sending")[0] == "sendWithRetries"
    assert best(app, "verifying passwords")[0] == "verify_password"
    assert best(app, "verifying passwords", path="tests")[0] == "test_verify_password"
    assert best(app, "zebra crossing") == []


def test_the_index_of_words_follows_edits(app):
    assert best(app, "rotate logs") != ["rotate_logs"]
    assert best(app.write({"ops.py": "def rotate_logs(): ..."}), "rotate logs")[0] == "rotate_logs"
    assert "rotate_logs" not in best(app.write({"ops.py": "x = 1"}), "rotate logs")


@pytest.mark.parametrize(
    ("query", "mode"),
    [
        ("digest", "symbol"),
        ("how is a password checked", "intent"),
        ("password hashing", "intent"),
        ("the stored hash is empty", "text"),
        ("verify_password() fails when the hash is []", "intent"),
        ("def digest", "text"),
        ("same(digest(", "text"),
        (r"def \w+_in\(", "regex"),
    ],
)
def test_auto_picks_the_mode(app, query, mode):
    answer = app.answer("search", query=query)
    assert (answer.mode, answer.total > 0) == (mode, True)


@pytest.mark.parametrize(
    "query",
    [
        "a.b",
        "NOT",
        '"',
        "缓存 在哪里",
        "the of",
        "*",
        "x" * 1999,
        "a.py:99999 'b c d e f g h i j'",
        "\\",
    ],
)
def test_odd_questions_get_answers(app, query):
    assert app.ask("search", query=query, mode="intent")
    assert app.ask("context", query=query)


def test_an_empty_question_is_refused_and_an_empty_workspace_answered(project):
    assert "must be a question" in project.refusal("context", query=" ")
    assert project.ask("context", query="anything at all").startswith("nothing in the code fits")


def test_how_it_works_brings_the_body_and_what_it_calls(app):
    answer = app.answer("context", query="how is a password verified")
    assert (answer.purpose, answer.bodies[0].name) == ("flow", "verify_password")
    assert ("verify_password", "digest") in answer.calls
    assert ("auth/hashing.py", "auth/compare.py") in answer.imports


def test_an_import_is_not_shown_beside_a_call_between_the_same_files(app):
    app.write({"auth/rules.py": "from auth.hashing import digest\ndef password_rules(): ...\n"})
    text = app.ask("context", query="how is a password verified by the rules")
    calls, imports = text.partition("calls:")[2].split("imports:")
    assert "same" in calls and "compare.py" not in imports
    assert "auth/rules.py -> auth/hashing.py" in imports


def test_how_it_works_brings_what_leads_from_one_match_to_another(project):
    steps = "".join(f"    step_{n}()\n" for n in range(9))
    project.write(
        {
            "intake.py": f"from relay import hand_on\ndef receive_invoice(it):\n{steps}    hand_on(it)\n"
            + "".join(f"def step_{n}(): ...\n" for n in range(9)),
            "relay.py": "import ledger\ndef hand_on(it):\n    ledger.write(it)\n",
            "ledger.py": 'def write(it):\n    """Book an invoice that was received."""\n',
        }
    )
    question = "how is a received invoice booked"
    answer = project.answer("context", query=question)
    assert {body.name for body in answer.bodies[:3]} == {"receive_invoice", "hand_on", "write"}
    assert "leads from receive_invoice to write" in project.ask("explain", question=question)


@pytest.mark.parametrize("place", [0, 100, 199])
def test_a_long_body_is_cut_to_the_stretch_that_fits_and_cannot_be_overwritten(app, place):
    lines = [f"    value_{n} = compute({n})" for n in range(200)]
    lines[place] = "    refund = round(surcharge)"
    app.write({"billing.py": "\n".join(["def settle():", *lines, ""])})
    answer = app.answer("context", query="the refund of a surcharge is wrong", max_chars=1500)
    body, source = answer.bodies[0], (app.root / "billing.py").read_text().split("\n")
    assert "round(surcharge)" in body.text
    assert body.text == "\n".join(source[body.line - 1 : body.end_line])
    assert (body.cut_line, body.cut_end_line) == (1 if place else 0, 201)
    edit = {"target": "settle", "place": "delete"}
    assert "cut short" in app.refusal("edit", edits=[edit])


def test_it_says_when_it_is_unsure(app):
    assert not app.answer("context", query="how is a password verified").unsure
    assert app.ask("context", query="paint the zebra crossing near a user").startswith("unsure:")
    app.write({f"shop{n}/api.py": "def add_item(item): ...\n" for n in range(6)})
    assert app.answer("context", query="how is an item added").unsure


def test_a_bug_hunt_starts_at_the_innermost_frame_or_the_message(app):
    trace = 'Traceback (most recent call last):\n  File "/srv/auth/login.py", line 3\n  File "/srv/auth/compare.py", line 2'
    answer = app.answer("context", query=trace)
    assert (answer.purpose, [body.name for body in answer.bodies[:2]]) == (
        "bug",
        ["same", "log_in"],
    )
    assert (
        app.answer("context", query='why "the stored hash is empty"').bodies[0].name
        == "verify_password"
    )


def test_a_planned_change_lists_users_and_tests(app):
    text = app.ask("context", query="add a pepper to verify_password")
    assert (
        "users of verify_password: 2\nauth/login.py:2 log_in\ntests/test_hashing.py:2 test_verify_password"
        in text
    )


def test_a_lookup_is_brief(app):
    answer = app.answer("context", query="where is digest")
    assert (answer.purpose, answer.bodies[0].name, answer.users_of) == ("lookup", "digest", "")


def test_active_files_and_open_files_are_favoured(app, editor_on):
    app.use_daemon()
    question = "deliver a message"
    for path in "mail/sender.py", "queue/sender.py":
        assert app.answer("context", query=question, active_files=[path]).bodies[0].path == path
    editor = editor_on(app.root)
    editor.open(app.root / "queue/sender.py")
    editor.symbols("x")
    assert app.answer("context", query=question).bodies[0].path == "queue/sender.py"


def test_the_budget_is_never_exceeded_and_the_rest_is_counted(app):
    body = "    password = hash(password)\n" * 40
    app.write({f"more/m{n}.py": f"def hash_password_{n}(password):\n{body}" for n in range(30)})
    app.write({".lodemap.toml": "x = 1"})
    for budget in range(200, 7000, 370):
        text = app.ask("context", query="how are passwords hashed", max_chars=budget)
        assert len(text) <= budget and "left out: " in text
        assert budget < 1500 or len(text) > budget / 2


def test_usage_is_counted_kept_and_reset(app):
    sizes = [len(app.ask("definition", target="digest")) for _ in range(3)]
    for path, target in ("auth/hashing.py", "digest"), ("auth/login.py", "auth/login.py"):
        app.answer("outline", path=path)
        app.answer("read", targets=[target])
    app.close()
    whole = app.answer("status", view="usage").usage.all_time
    (counted,) = [each for each in whole.tools if each.tool == "definition"]
    assert (counted.calls, counted.chars) == (
        3,
        sum(sizes),
    ) and 0 < counted.p50_ms <= counted.p95_ms
    assert (whole.followed_by_narrow_read, whole.file_outlines) == (1, 2)
    app.answer("maintain", action="reset_usage")
    app.answer("definition", target="digest")
    report = app.answer("status", view="usage").usage
    calls = [
        {each.tool: each.calls for each in p.tools}["definition"]
        for p in (report.all_time, report.since_checkpoint)
    ]
    assert calls == [4, 1]


def test_a_damaged_usage_file_is_kept_and_stops_nothing_else(app, home):
    app.write({home / "data/usage.sqlite": "garbage" * 99})
    assert app.ask("definition", target="digest")
    assert "move it away" in app.refusal("status", view="usage")
    assert (home / "data/usage.sqlite").read_text().startswith("garbage")


def test_conventions(app):
    app.write({"more.py": "def one_a(): ...\ndef two_b(): ...\n"})
    assert app.answer("status", view="usage").usage.conventions == [
        "python: functions snake_case (67%)",
        "tests: in tests/ (100%), named test_*.py (100%)",
    ]
