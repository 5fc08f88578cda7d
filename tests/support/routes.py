"""Ask a project for its routes."""


def routes(project):
    """Each route's title, with its handler's name; empty for one that is written in line."""
    hits = project.answer("search", query="*", kind="route", limit=9999).hits
    return {hit.name: hit.signature for hit in hits}


def possible(project, target):
    found = project.answer("references", target=target, possible=True).possible
    return [f"{use.path}:{use.line}" for use in found]


def defined(project, target):
    return [f"{d.path}:{d.line}" for d in project.answer("definition", target=target).definitions]
