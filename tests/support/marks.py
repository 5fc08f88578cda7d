"""Check uses against the marks in a project's own text."""

import re

from tests.support.routes import possible


def marked(files, mark):
    """The lines that end in a comment with the mark among its words."""
    return [
        f"{path}:{number}"
        for path, text in sorted(files.items())
        for number, line in enumerate(text.split("\n"), 1)
        if mark in re.split(r"\s+", line.partition("  # ")[2])
    ]


def check_uses(project, files, target, mark=None):
    """The certain uses are on the lines marked `target`, and the possible ones on `target?`."""
    mark = mark or target
    assert marked(files, mark)
    for found, each in (
        (project.uses(target, limit=999), mark),
        (possible(project, target), f"{mark}?"),
    ):
        differing = set(found) ^ set(marked(files, each))
        assert not differing, (each, sorted(differing))


def renamed(project, target, new):
    """The answer's text, and each line that the rename changed."""
    paths = sorted(path for path in project.root.rglob("*.*") if path.is_file())
    before = [line for path in paths for line in path.read_text().split("\n")]
    answer = project.ask("edit", edits=[{"target": target, "rename": new}], insist=True)
    after = [line for path in paths for line in path.read_text().split("\n")]
    changed = [b for a, b in zip(before, after, strict=True) if a != b]
    return answer, [line.partition("  # ")[0].strip() for line in changed]
