"""Put the guide for agents into a file such as AGENTS.md, in a marked block, and take it out."""

import re
from importlib.resources import files

from lodemap_server.client.setup.documents import Unusable

_BEGIN, _END = "<!-- lodemap:begin -->", "<!-- lodemap:end -->"
_MARK = re.compile(rf"^({_BEGIN}|{_END})[ \t]*(?=\r?$)", re.MULTILINE)
_GAP_BEFORE = re.compile(r"(\r?\n){1,2}\Z")


def text() -> str:
    """The one source of the block, of the plug-ins' skill and of the manual's page."""
    return files(__package__).joinpath("guide.md").read_text("utf-8")


def is_in(page: str) -> bool:
    return bool(_MARK.search(page))


def added_to(page: str) -> str:
    """It goes before the last line break, so that a page with none gets none."""
    if re.fullmatch(r"[\w./-]+\.md", page):
        raise Unusable(f"it is how git keeps a link to {page} where there are no links")
    newline = "\r\n" if page.count("\r") * 2 > page.count("\n") else "\n"
    block = f"{_BEGIN}\n{text()}{_END}".replace("\n", newline)
    if is_in(page):
        before, after = _around_block(page)
        return before + block + after
    if not page:
        return block + newline
    body = re.sub(r"\r?\n\Z", "", page)
    return body + newline * 2 + block + page[len(body) :]


def removed_from(page: str) -> str:
    if not is_in(page):
        return page
    before, after = _around_block(page)
    return _GAP_BEFORE.sub("", before) + after if before else re.sub(r"\A\r?\n", "", after)


def _around_block(page: str) -> tuple[str, str]:
    marks = list(_MARK.finditer(page))
    if [mark[1] for mark in marks] != [_BEGIN, _END]:
        raise Unusable(f"it does not have one line {_BEGIN} and then one line {_END}")
    return page[: marks[0].start()], page[marks[1].end() :]
