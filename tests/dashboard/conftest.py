import contextlib
import os
import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.dashboard.launch import PATIENCE_MS, Tab, launched
from tests.dashboard.shop import SHOP
from tests.support.processes import require


@pytest.fixture(scope="module")
def browser(tmp_path_factory):
    """Not for the whole session, since Playwright holds this thread's event loop while it runs."""
    require("chromium")
    expect.set_options(timeout=PATIENCE_MS)
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(
            executable_path=shutil.which("chromium"),
            args=["--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"],
            env={"PATH": os.environ["PATH"], "HOME": str(tmp_path_factory.mktemp("browser"))},
        )
        with contextlib.closing(browser):
            yield browser


@pytest.fixture
def launch(home):
    with contextlib.ExitStack() as stack:
        yield lambda *arguments, **options: stack.enter_context(launched(*arguments, **options))


@pytest.fixture
def tab_on(browser, launch):
    with contextlib.ExitStack() as stack:
        yield lambda project: stack.enter_context(Tab(browser, launch(project.root)))


@pytest.fixture
def shop(project):
    return project.write(SHOP).use_daemon()
