"""What an import is taken for, as `references` shows it."""


def verdict(project, target, importer):
    """`certain`, `possible` or `none`, for all of a file's uses of a symbol."""
    answer = project.answer("references", target=target, possible=True, limit=999)
    found = [
        kind
        for kind, uses in (("certain", answer.references), ("possible", answer.possible))
        if any(use.path == importer for use in uses)
    ]
    return " and ".join(found) or "none"
