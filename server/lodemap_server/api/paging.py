"""Pages. A cursor is `offset/total`, so that a list that changed between pages is noticed."""

import re
from typing import Annotated

from msgspec import Meta

from lodemap_base.errors import Refusal, quoted
from lodemap_server.api.style import Style

Limit = Annotated[int, Meta(ge=1, description="Most results on a page")]
Cursor = Annotated[str, Meta(description="From the previous page")]
Within = Annotated[str, Meta(description="Only in this file, folder or glob")]

_CURSOR = re.compile(r"([0-9]{1,9})(?:/([0-9]{1,9}))?")


class Page:
    def __init__(self, cursor: str, limit: int) -> None:
        found = _CURSOR.fullmatch(cursor.strip() or "0")
        if found is None:
            raise Refusal(
                f"bad cursor {quoted(cursor)}; pass the one from the previous page, or none"
            )
        self.start, self._total = int(found[1]), found[2]
        self.stop = self.start + limit

    def close(self, total: int, warnings: list[str]) -> str:
        """The cursor of the next page, if there is one."""
        if self.start and self.start >= total:
            raise Refusal(
                f"the cursor is past the last of {total} results; start again without one"
            )
        if self._total and int(self._total) != total:
            warnings.append(
                f"there were {self._total} results at the last page; some may be missed or repeated"
            )
        return f"{self.stop}/{total}" if self.stop < total else ""


def continuation(style: Style, shown: int, total: int, cursor: str) -> list[str]:
    return (
        [style.notice(f"cut short: {shown} of {total}; next page: cursor {cursor}")]
        if cursor
        else []
    )
