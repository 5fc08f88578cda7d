"""Rename, and read the result."""


def renamed(project, target, new, path):
    project.answer("edit", edits=[{"target": target, "rename": new}], insist=True)
    return (project.root / path).read_text()
