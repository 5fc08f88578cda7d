"""Ask for completion and signature help at a `§` in a text."""

import textwrap

from lodemap_server.api.completion import (
    COMPLETE,
    DETAILS,
    SIGNATURES,
    CompletionRequest,
    CursorRequest,
    DetailsRequest,
)


def typed(project, path, text):
    before, after = textwrap.dedent(text).split("§")
    project.write({path: (before + after).encode()})
    return {"path": path, "cursor": (before.count("\n") + 1, len(before.split("\n")[-1]) + 1)}


def completions(project, path, text, **options):
    return project.client.call(COMPLETE, CompletionRequest(**typed(project, path, text), **options))


def offered(project, path, text, **options):
    """A guess has a `~` before it, and an import its module in brackets."""
    return [
        "~" * each.is_guess + each.name + each.suffix + (f"({each.needs[2]})" if each.needs else "")
        for each in completions(project, path, text, **options).found
    ]


def check(project, path, text, expected):
    """The names that are expected come in that order. One after a `-` is not offered."""
    found, words = offered(project, path, text), [w.replace("␣", " ") for w in expected.split()]
    present = [word for word in words if word[0] != "-"]
    assert [name for name in found if name in present] == present, found
    assert [word for word in words if word[0] == "-" and word[1:] in found] == []
    assert words or not found


def details(project, path, text, name):
    answer = completions(project, path, text, with_imports=True)
    chosen = next(each for each in answer.found if each.name == name)
    request = DetailsRequest(
        path=path, start=answer.start, declared=chosen.declared, needs=chosen.needs
    )
    return project.client.call(DETAILS, request)


def signature(project, path, text):
    """The one that fits best, with the parameter that is due between `«` and `»`."""
    answer = project.client.call(SIGNATURES, CursorRequest(**typed(project, path, text)))
    if not answer.signatures:
        return ""
    best = answer.signatures[answer.best]
    pieces = [f"«{text}»" if n == best.active else text for n, text in enumerate(best.pieces)]
    return f"{best.head}({', '.join(pieces)}){best.tail}"
