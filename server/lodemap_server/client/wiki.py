"""The client's half of `wiki`: the daemon makes the pages' text, and this writes it."""

import os

from lodemap_base.errors import Refusal
from lodemap_base.filesystem import real_path
from lodemap_server.api.operation import Answer
from lodemap_server.api.wiki import PAGES, Pages, PagesRequest, Wiki, WikiRequest
from lodemap_server.client.connection import ClientContext
from lodemap_server.storage import wiki_folder
from lodemap_server.storage.trust import is_trusted


def run_in_client(context: ClientContext, request: WikiRequest) -> Wiki:
    out = request.out and real_path(os.path.expanduser(request.out))
    return _applied(context.ask(PAGES, PagesRequest(folder=out)), writes=not request.check)


def refresh(context: ClientContext, answer: Answer) -> None:
    """After a reindex, where a trusted repository's settings ask for it."""
    try:
        if is_trusted(context.connection.root):
            made = context.ask(PAGES, PagesRequest(if_enabled=True))
            if made.folder:
                _applied(made, writes=True)
    except Refusal as refusal:
        answer.warnings.append(f"the wiki is not refreshed: {refusal}")


def _applied(made: Pages, writes: bool) -> Wiki:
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
