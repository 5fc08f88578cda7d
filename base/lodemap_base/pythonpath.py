"""A user's PYTHONPATH is for their project, whose packages must not stand in for lodemap's.

The command imports this before it has put those folders last, so it imports only what Python has
loaded already.
"""

import os
import sys


def foreign_folders() -> list[str]:
    """Those of PYTHONPATH, unless lodemap is itself found through it."""
    given = os.environ.get("PYTHONPATH")
    folders = [os.path.abspath(folder) for folder in given.split(os.pathsep)] if given else []
    return [] if os.path.dirname(os.path.dirname(__file__)) in folders else folders


def put_pythonpath_last() -> None:
    foreign = foreign_folders()
    sys.path.sort(key=lambda folder: folder in foreign)
