"""Skip a test, from its body or from a fixture, on a system that lacks what it uses."""

import os
import sys

import pytest


def require_posix(what):
    if os.name != "posix":
        pytest.skip(f"it needs POSIX, for {what}")


def require_linux(what):
    if sys.platform != "linux":
        pytest.skip(f"it needs Linux, for {what}")
