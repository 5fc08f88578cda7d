"""What the test explorer lists, to hold against what a runner reports."""

from lodemap_server.api.discovery import DISCOVER, DiscoveredRequest


def listed(project):
    answer = project.client.call(DISCOVER, DiscoveredRequest())
    return {test.id for file in answer.files for test in file.tests}


def errors(project, action="build"):
    answer = project.answer("check", action=action)
    (part,) = answer.parts
    return part.tool, answer.status, [f"{each.path}:{each.line}" for each in part.diagnostics]


def clusters(answer):
    """Each cause of failure, as its first test, its place and its message."""
    return [(c.tests[0], c.place, c.message) for part in answer.parts for c in part.clusters]
