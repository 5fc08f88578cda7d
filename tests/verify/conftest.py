import sys

import pytest

from lodemap_server.client.check import check


@pytest.fixture(autouse=True)
def plain_python(monkeypatch):
    """The sample projects run in this environment, without its plugins."""
    monkeypatch.setenv("PYTEST_DISABLE_PLUGIN_AUTOLOAD", "1")
    monkeypatch.setattr(check, "_WAIT", 500)  # A busy machine must not turn a result into an id.
    monkeypatch.setenv("VIRTUAL_ENV", sys.prefix)
    for name in "PYTEST_ADDOPTS", "PYTEST_XDIST_WORKER", "PYTHONPATH", "NODE_TEST_CONTEXT":
        monkeypatch.delenv(name, raising=False)
