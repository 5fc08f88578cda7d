"""Make a group of renames in one call."""

from __future__ import annotations

import json
import re
from collections.abc import Sequence

from bench.editing.renames.draw import Rename
from bench.editing.trial.checks import Diagnostic, on_other_lines
from bench.editing.trial.judge import Judge


class RenameJudge(Judge[Rename]):
    """Sabotage changes a rename's last place back."""

    def _apply(self, group: Sequence[Rename]) -> Sequence[Rename]:
        answer = self._client.call("edit", edits=[each.edit for each in group])
        if answer.refused:
            if len(group) == 1:
                raise RuntimeError(f"{group[0]} was refused after its preview: {answer.text}")
            return []  # Two of them may change the same word.
        texts = {p: (self._copy.root / p).read_bytes() for p in json.loads(answer.text)["files"]}
        for each in group:
            new = re.compile(re.escape(each.new.encode()) + rb"(?!\d)")
            if not (holding := [path for path, text in texts.items() if new.search(text)]):
                raise RuntimeError(f"{each} was not written")
            if each is self.sabotaged:
                text = texts[holding[-1]]
                start, end = list(new.finditer(text))[-1].span()
                spoiled = text[:start] + each.name.encode() + text[end:]
                (self._copy.root / holding[-1]).write_bytes(spoiled)
        return group

    def _put_back(self) -> None:
        self._copy.restore()

    def _new_among(self, before: list[Diagnostic], now: list[Diagnostic]) -> list[Diagnostic]:
        return on_other_lines(before, now)
