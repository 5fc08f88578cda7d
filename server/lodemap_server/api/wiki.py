"""`wiki`: pages on the architecture. The daemon makes their text, and the front end writes it."""

from typing import Annotated

from msgspec import Meta

from lodemap_base.wording import counted
from lodemap_server.api.operation import NO_TIMEOUT, Answer, Operation, Request, Tool
from lodemap_server.api.style import Style


class WikiRequest(Request):
    check: Annotated[bool, Meta(description="Write nothing, and fail if a page is stale")] = False
    out: Annotated[str, Meta(description="The folder; default: the setting, or .lodemap/wiki")] = ""


class Wiki(Answer):
    folder: str
    pages: int
    written: bool
    differences: dict[str, str]


class PagesRequest(Request):
    folder: str = ""
    if_enabled: bool = False


class Pages(Answer):
    folder: str
    pages: dict[str, str]
    has_own_notes: bool = False


PAGES = Operation(
    "wiki.pages",
    PagesRequest,
    Pages,
    NO_TIMEOUT,
)


def render(answer: Wiki, style: Style) -> list[str]:
    whole = f"{counted(answer.pages, 'page')} in {style.path(answer.folder)}"
    if not answer.differences:
        return [f"{whole}, all current"]
    if not answer.written:
        wrong = [f"{state}: {style.path(name)}" for name, state in answer.differences.items()]
        return [*wrong, style.notice("run `lodemap wiki` to refresh them")]
    removed = list(answer.differences.values()).count("obsolete")
    written = len(answer.differences) - removed
    return [f"{whole}: {written} written" + (f", {removed} removed" if removed else "")]


WIKI = Tool(
    "wiki",
    WikiRequest,
    Wiki,
    runs_in_client=True,
    summary="Write a Markdown page for each area and community, or check that they are current.",
    render=render,
    examples=("", "--out docs/architecture", "--check"),
    read_only=False,
    has_failed=lambda answer: not answer.written and bool(answer.differences),
)
