import pytest

from lodemap_server.client.hooks import shell


@pytest.mark.parametrize(
    ("line", "output", "succeeded", "expected"),
    [
        ("pytest -k 'a or b'", "", True, "pytest -k 'a or b'"),
        ("ruff check && .venv/bin/python -m pytest", "", True, ".venv/bin/python -m pytest"),
        (
            "CI=1 npm run test:unit 2>&1 | tail -5",
            "Tests: 9 passed",
            True,
            "CI=1 npm run test:unit",
        ),
        ("python manage.py test core", "Ran 4 tests\n\nOK\n", False, "python manage.py test core"),
        ("go test ./...", "ok  \tshop/cart\t0.01s\n", False, "go test ./..."),
        ("./gradlew :app:test", "BUILD SUCCESSFUL in 2s", False, "./gradlew :app:test"),
        ("bundle exec rspec", "5 examples, 0 failures", False, "bundle exec rspec"),
        ("pytest | tail -1", "1 failed, 8 passed", True, ""),
        ("pytest; echo done", "done", True, ""),
        ("pytest || true", "", True, ""),
        ("pytest &", "", True, ""),
        ("go test ./...", "ok  \ta\t0.1s\nFAIL\tb\t0.1s\n", False, ""),
        ("cargo test", "test result: FAILED. 3 passed; 1 failed", False, ""),
        ("pytest --cov", "9 passed\nExit Code: 1", False, ""),
        ("pytest --collect-only", "", True, ""),
        ("git stash && pytest && git stash pop", "9 passed", True, ""),
        ("go test -run Nope ./...", "ok  \ta\t0.1s [no tests to run]\n", True, ""),
        ("python -m unittest", "Ran 0 tests in 0.0s\n\nOK\n", True, ""),
        ("pip install pytest", "", True, ""),
        ("git commit -m 'make pytest pass'", "", True, ""),
        ("cat > run.sh <<EOF\npytest\nEOF", "", True, ""),
        ("a=python " * 40 + "x", "", True, ""),
        ("npm " + "-a " * 90 + "x", "", True, ""),
        ("pytest 'unclosed", "", True, ""),
    ],
)
def test_a_test_command_counts_only_if_it_is_known_to_have_passed(
    line, output, succeeded, expected
):
    run = shell.tested_by(shell.commands_in(line), output, succeeded)
    assert (run.command if run and run.has_passed else "") == expected


@pytest.mark.parametrize(
    ("line", "lines"),
    [
        ("cat a.py", (1, 0)),
        ("sed -n '10,20p' a.py", (10, 20)),
        ("git status && head -n 30 a.py", (1, 30)),
        ("cat a.py | head", (1, 10)),
        ("cat a.py | grep x", None),
        ("cat a.py > b.py", None),
        ("sed -i s/a/b/ a.py", None),
    ],
)
def test_the_lines_that_a_command_prints(line, lines):
    printed = shell.printed_by(shell.commands_in(line))
    assert {each.path: (each.first, each.last) for each in printed}.get("a.py") == lines
