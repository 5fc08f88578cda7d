"""Write templates whose lines are marked as `marks.py` describes."""

import re


def unmarked(files):
    """A mark is no comment in a template, and would be a mention of what it names."""
    return {path: re.sub(r"  # .*", "", text) for path, text in files.items()}
