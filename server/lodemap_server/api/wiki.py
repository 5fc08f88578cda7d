"""`wiki`: pages on the architecture. The daemon makes their text, and the front end writes it."""

import os
from dataclasses import replace
from typing import TYPE_CHECKING, Annotated, Any

from msgspec import Meta

from lodemap_base.errors import Refusal
from lodemap_server.api.lens import UNHURRIED
from lodemap_server.api.operation import A, Answer, Operation, Q, Request, Tool, lazily
from lodemap_server.api.style import Style
from lodemap_server.storage.trust import is_trusted

if TYPE_CHECKING:
    from lodemap_server.client.connection import Errand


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
    lazily("lodemap_server.handlers.architecture.wiki", "pages"),
    UNHURRIED,
)


def lead(errand: "Errand", request: WikiRequest) -> Wiki:
    out = request.out and os.path.realpath(os.path.expanduser(request.out))
    return _applied(errand.ask(PAGES, PagesRequest(folder=out)), writes=not request.check)


def _applied(made: Pages, writes: bool) -> Wiki:
    from lodemap_server.storage import wiki_folder

    try:
        # A machine with no notes of its own, such as CI's, cannot tell whether those are right.
        wrong = wiki_folder.differences(made.folder, made.pages, writes or made.has_own_notes)
        if writes:
            wiki_folder.mend(made.folder, made.pages, wrong)
    except OSError as error:
        raise Refusal(f"{error.filename}: {error.strerror}; choose another folder") from None
    return Wiki(
        folder=made.folder,
        pages=len(made.pages),
        written=writes,
        differences=wrong,
        warnings=made.warnings,
    )


def refreshing(tool: Tool[Q, A]) -> Tool[Q, A]:
    """The tool, and after a reindex the pages, where a trusted repository's settings ask for it."""

    def lead_both(errand: "Errand", request: Q) -> A:
        answer = tool.lead(errand, request) if tool.lead else errand.ask(tool, request)
        if getattr(request, "action", "reindex") == "reindex" and is_trusted(errand.client.root):
            try:
                if (made := errand.ask(PAGES, PagesRequest(if_enabled=True))).folder:
                    _applied(made, writes=True)
            except Refusal as refusal:
                answer.warnings.append(f"the wiki is not refreshed: {refusal}")
        return answer

    return replace(tool, lead=lead_both)


def render(answer: Wiki, style: Style) -> list[str]:
    whole = f"{style.count(answer.pages, 'page')} in {style.path(answer.folder)}"
    if not answer.differences:
        return [f"{whole}, all current"]
    if not answer.written:
        wrong = [f"{state}: {style.path(name)}" for name, state in answer.differences.items()]
        return [*wrong, style.notice("run `lodemap wiki` to refresh them")]
    removed = list(answer.differences.values()).count("obsolete")
    written = len(answer.differences) - removed
    return [f"{whole}: {written} written" + f", {removed} removed" * bool(removed)]


def _never(call: Any, request: WikiRequest) -> Wiki:
    raise Refusal("the server writes no file; run `lodemap wiki`")


WIKI = Tool(
    "wiki",
    WikiRequest,
    Wiki,
    _never,
    lead=lead,
    summary="Write a Markdown page for each area and community, or check that they are current.",
    render=render,
    examples=("", "--out docs/architecture", "--check"),
    read_only=False,
    has_failed=lambda answer: not answer.written and bool(answer.differences),
)
