"""A project with a test of each outcome, for editors to list and run."""

TESTED_SHOP = {
    "pyproject.toml": '[project]\nname = "shop"\n',
    ".gitignore": "__pycache__\n.pytest_cache\n.venv\n",
    "shop/__init__.py": "",
    "shop/prices.py": """\
        def share(cents, people):
            return cents // people


        def with_tax(cents):
            return round(cents * 1.2)
        """,
    "tests/__init__.py": "",
    "tests/test_share.py": """\
        import pytest

        from shop.prices import share


        def check(people):
            assert share(100, people) > 0


        class TestShare:
            def test_two(self):
                check(2)

            def test_nobody(self):
                print("dividing by nobody")
                check(0)


        @pytest.mark.parametrize("people", [1, 4])
        def test_some(people):
            check(people)


        @pytest.mark.skip
        def test_later():
            pass
        """,
    "tests/test_tax.py": """\
        from shop.prices import with_tax


        def test_tax():
            assert with_tax(100) == 120
        """,
}

HANGING = """\
    import subprocess, sys, time


    def test_quick():
        pass


    def test_hangs():
        code = "import time; time.sleep(600)  # left behind"
        subprocess.Popen([sys.executable, "-c", code], start_new_session=True)
        time.sleep(600)
    """
"""Its grandchild leaves the process group, and has `left behind` on its command line."""
