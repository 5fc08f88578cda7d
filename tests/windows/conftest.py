"""These tests run on Windows. On Linux, `tests/test_wine.py` runs them under Wine."""

import sys

collect_ignore_glob = [] if sys.platform == "win32" else ["test_*.py"]
