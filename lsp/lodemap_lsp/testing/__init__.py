"""Tests in an editor: lenses, a list for a test explorer, runs, and failures as diagnostics.

`running.py` has the command that runs tests, and `reporting.py` puts its events into LSP's terms.
"""

from collections.abc import Callable

from lodemap_lsp.testing import discovery, running
from lodemap_lsp.testing.failure_marks import follow
from lodemap_lsp.testing.lens import lenses

__all__ = ["COMMANDS", "follow", "lenses"]

COMMANDS: dict[str, Callable[..., object]] = {
    running.RUN_TESTS: running.run_tests,
    "lodemap.listTests": discovery.list_tests,
}
