"""Send a commit as one `edit` call, and fall back on plainer calls until the tree is right.

The first call has the shortest form of each hunk, and a `move` for each file or whole folder that
git takes for renamed. It leaves out the hunks that the moves alone are seen to make. No rename or
move of a symbol is looked for. If the call is refused, or gives other bytes, it is undone, and
these are tried in turn:

1. the same without the forms that are wrong when sent alone;
2. only old and new text in files, or whole files, with every hunk spelled out;
3. the same, with a delete and a create in place of each move.

A call that is refused for its syntax is sent again with `insist`, and that counts as another call.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from difflib import SequenceMatcher

from bench.common.mcp_client import Client
from bench.editing.replay import symbol_forms
from bench.editing.replay.history import Change, Clone, Hunk, LeftOut, lines_of, moves_of, text_of
from bench.editing.replay.text_forms import Form, Item, in_file, joined, plain_calls, shortest, size
from bench.editing.trial.drawn import all_symbols

_MOST_EDITS = 200

Plan = list[tuple[Change, Form]]


@dataclass
class Replayed:
    commit: str
    plain: int
    """The characters that the plain tool sends."""
    plain_calls: int
    sent: int = 0
    """Those of the last call."""
    wasted: int = 0
    """Those of the calls before it."""
    is_exact: bool = False
    insisted: bool = False
    forms: dict[str, int] = field(default_factory=dict)
    """How often the last call has each."""
    failures: list[str] = field(default_factory=list)
    """What came of each call that was not right."""
    wrong_forms: list[tuple[str, str, list[Item]]] = field(default_factory=list)
    """The kind, what came of it alone, and its edits."""


class Sender:
    """For one commit, whose parent is checked out."""

    def __init__(
        self, client: Client, clone: Clone, commit: str, changes: Sequence[Change]
    ) -> None:
        self._client, self._clone, self._changes = client, clone, changes
        self._files = clone.files(f"{commit}^")
        plain = plain_calls(changes, moves_of(changes, self._files))
        self._result = Replayed(commit, size(plain), len(plain))
        self._symbols = symbol_forms.outlines(all_symbols(client)[0], (c.path for c in changes))

    def replay(self) -> Replayed:
        tried = list[list[Item]]()
        for plan in self._plans():
            if (edits := _edits(plan)) not in tried:
                tried.append(edits)
                self._result.forms = dict(Counter(form.kind for _, form in plan))
                if self._send(edits):
                    break
        return self._result

    def _plans(self) -> Iterator[Plan]:
        changes, wrong = self._without_mends(), list[Form]()
        yield (plan := self._plan(changes, wrong))
        while found := [form for change, form in plan if self._is_wrong(change, form)]:
            wrong += found
            plan = self._plan(changes, wrong)
        yield plan
        yield self._plan(self._changes, None)
        yield self._plan([part for c in self._changes for part in self._without_move(c)], None)

    def _plan(self, changes: Sequence[Change], wrong: Collection[Form] | None) -> Plan:
        """With no list of wrong forms, no symbol and no `imports` is used."""
        gap, moves = 0, [Form("move", 0, 0, [item]) for item in self._moves(changes)]
        while True:
            plan = [(c, form) for c in _coarser(changes, gap) for form in self._forms(c, wrong)]
            plan += [(Change("", ""), form) for form in moves]
            if len(_edits(plan)) <= _MOST_EDITS or gap > max(len(c.old) for c in changes):
                return plan
            gap = gap * 2 + 1

    def _forms(self, change: Change, wrong: Collection[Form] | None) -> Iterator[Form]:
        if not change.path:
            yield Form("file created", 0, 0, [_creation(change)])
        elif not change.new_path:
            yield Form("file deleted", 0, 0, [{"target": change.path, "place": "delete"}])
        forms = list(in_file("target", change))
        if wrong is not None:
            own = symbol_forms.forms_of(change, self._symbols[change.path])
            forms += [form for form in own if form not in wrong]
        if change.hunks and not change.is_move:
            items = [{"target": change.path, "place": "delete"}, _creation(change)]
            forms.append(Form("file rewritten", 0, len(change.hunks), items))
        yield from shortest(forms, len(change.hunks))

    def _moves(self, changes: Sequence[Change]) -> list[Item]:
        return [{"target": old, "move": new} for old, new in moves_of(changes, self._files).items()]

    def _send(self, edits: list[Item], insists: bool = False) -> bool:
        result = self._result
        result.wasted, result.sent = result.wasted + result.sent, size(edits)
        with self._written(edits, insists) as refusal:
            differing = [] if refusal else self._clone.differences(result.commit)
        result.is_exact, result.insisted = not refusal and not differing, insists
        if not result.is_exact:
            result.failures.append(refusal or f"other bytes in {', '.join(differing[:5])}")
        if "insist" in refusal and not insists:
            return self._send(edits, insists=True)
        return result.is_exact

    @contextmanager
    def _written(self, edits: list[Item], insists: bool) -> Iterator[str]:
        """Gives the refusal, if there is one, and puts the tree back afterwards."""
        answer = self._client.call("edit", edits=edits, insist=insists)
        yield f"refused: {answer.text}" if answer.refused else ""
        parent = f"{self._result.commit}^"
        if self._clone.differences(parent):
            self._client.data("maintain", action="undo")
            if left := self._clone.differences(parent):
                raise RuntimeError(f"{self._result.commit}: undo left {', '.join(left)}")

    def _is_wrong(self, change: Change, form: Form) -> bool:
        if form.first == form.stop or form.kind == "text in a file":
            return False
        lines = lines_of(change.old)
        hunk = joined(lines, change.hunks[form.first : form.stop])
        expected = "".join([*lines[: hunk.start], *hunk.lines, *lines[hunk.end :]])
        # One hunk without the others need not parse.
        with self._written(form.items, insists=True) as refusal:
            if not refusal and self._text(change.path) == expected:
                return False
        self._result.wrong_forms.append((form.kind, refusal or "other bytes", form.items))
        return True

    def _without_mends(self) -> Sequence[Change]:
        if not (moves := self._moves(self._changes)):
            return self._changes
        with self._written(moves, insists=False) as refusal:
            return self._changes if refusal else list(map(self._unmended, self._changes))

    def _unmended(self, change: Change) -> Change:
        if not change.hunks:
            return change
        mended = lines_of(self._text(change.new_path))
        opcodes = SequenceMatcher(None, lines_of(change.old), mended).get_opcodes()
        made = {Hunk(start, end, tuple(mended[i:j])) for _, start, end, i, j in opcodes}
        return change._replace(hunks=tuple(hunk for hunk in change.hunks if hunk not in made))

    def _without_move(self, change: Change) -> list[Change]:
        if not change.is_move:
            return [change]
        try:
            new = change.new if change.hunks else self._text(change.path)
        except LeftOut:
            return [change]
        return [Change(change.path, ""), Change("", change.new_path, new=new)]

    def _text(self, path: str) -> str:
        file = self._clone.root / path
        return text_of(file.read_bytes()) if file.exists() else ""


def _creation(change: Change) -> Item:
    return {"target": change.new_path, "place": "create", "body": change.new}


def _edits(plan: Plan) -> list[Item]:
    return [item for _, form in plan for item in form.items]


def _coarser(changes: Sequence[Change], gap: int) -> Iterator[Change]:
    """With hunks joined across up to `gap` lines, so that a large commit fits in one call."""
    for change in changes:
        lines, hunks = lines_of(change.old), list[Hunk]()
        for hunk in change.hunks:
            if hunks and hunk.start - hunks[-1].end <= gap:
                hunks[-1] = joined(lines, [hunks[-1], hunk])
            else:
                hunks.append(hunk)
        yield change._replace(hunks=tuple(hunks))
