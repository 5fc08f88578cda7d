"""The agents and editors of a soak. Each knows the right answer to what it asks."""

from __future__ import annotations

import json
import random
import re
from typing import Any

from bench.common import lsp_client, mcp_client
from bench.soak.world import CALLERS, Ledger, World, mark, own_text

TURNS = 8
"""The steps in which an agent does each thing once."""
_IDS_AT_ONCE = 20


class Agent:
    def __init__(
        self, number: int, client: mcp_client.Client, world: World, ledger: Ledger, seed: int
    ) -> None:
        self.number, self._client, self._world, self._ledger = number, client, world, ledger
        self._rng = random.Random(f"{seed} agent {number}")
        self._version = self._edits = self._browsed = 0
        self._notes: dict[str, str] = {}
        self._turns: list[Any] = []
        self.drafts: list[str] = []
        """The files that an editor holds unsaved throughout."""

    def step(self) -> None:
        if not self._turns:
            self._turns = [self._save, self._save, self._clock, self._branch, self._edit]
            self._turns += [self._remember, self._draft, self._browse]
            self._rng.shuffle(self._turns)
        self._turns.pop()()

    def audit(self) -> None:
        """Every edit and note that was acknowledged is there, and once."""
        self._audit_edit()
        saved, found = list(self._notes), {}
        for start in range(0, len(saved), _IDS_AT_ONCE):
            ids = saved[start : start + _IDS_AT_ONCE]
            answer = self._client.data("recall", ids=ids, limit=len(ids), max_chars=100_000)
            found |= {note["id"]: note["text"] for note in answer.get("notes", ())}
        for key in (key for key, text in self._notes.items() if found.get(key) != text):
            self._ledger.fail("notes lost", key)
        tagged = self._client.data("recall", tag=f"agent-{self.number}", state="all", limit=1)
        if tagged.get("total", 0) > len(saved):
            self._ledger.fail("notes doubled", f"{tagged['total']} for {len(saved)} saved")

    def _ask(self, tool: str, **arguments: Any) -> tuple[dict[str, Any], bool]:
        """The answer, empty for a refusal, and whether it says that it is partial."""
        answer = self._client.call(tool, **arguments)
        if answer.refused:
            is_marked = "partial:" in answer.text or "keeps changing" in answer.text
            return {"refusal": answer.text}, is_marked
        data = json.loads(answer.text)
        return data, bool(data.get("not_searched"))

    def _save(self) -> None:
        self._version += 1
        name, version = f"own_{self.number}", self._version
        self._world.write(f"{name}.py", own_text(name, version), self._rng.random() < 0.5)
        if self._rng.random() < 0.5:
            answer, is_marked = self._ask("references", target=name)
            lines = [use["line"] for use in answer.get("references", ())]
            is_right = lines == [version % 7 + 3 + n for n in range(1 + version % 3)]
        else:
            answer, is_marked = self._ask("read", targets=[name])
            texts = [passage.get("text", "").strip() for passage in answer.get("passages", ())]
            is_right = texts == [f"def {name}(x):\n    return {version}"]
        self._ledger.judge(is_right, is_marked, (name, version, answer))

    def _clock(self) -> None:
        finished = self._world.tick
        answer, is_marked = self._ask("outline", path="soak/clock.py")
        ticks = [int(each["name"].removeprefix("tick_")) for each in answer.get("symbols", ())]
        self._ledger.judge(len(ticks) == 1 and ticks[0] >= finished, is_marked, (finished, answer))

    def _branch(self) -> None:
        branch = self._world.branch
        answer, is_marked = self._ask("references", target="soak.branch.base.on_branch")
        if branch is None or branch is not self._world.branch:
            self._ledger.count("asked during a switch")
        else:
            is_right = answer.get("total") == CALLERS[branch[0]]
            self._ledger.judge(is_right, is_marked, (branch, answer))

    def _edit(self) -> None:
        """All agents edit one file. An edit that is applied twice leaves two marks."""
        target = f"soak/shared.py#mark_{self.number}_{self._edits}"
        body = mark(self.number, self._edits + 1)
        answer, is_marked = self._ask("edit", edits=[{"target": target, "body": body}])
        if "refusal" not in answer:
            self._edits += 1
            self._ledger.count("edits")
        elif is_marked or "is still running; ask again" in answer["refusal"]:
            self._ledger.count("edits put off")
        else:
            self._ledger.fail("errors", answer)
        self._audit_edit()

    def _audit_edit(self) -> None:
        text = self._world.path("shared.py").read_text()
        if (found := re.findall(rf"def mark_{self.number}_(\d+)", text)) != [str(self._edits)]:
            self._ledger.fail("edits lost", f"agent {self.number}: {found} for {self._edits}")
            self._edits = int(found[-1]) if found else self._edits

    def _remember(self) -> None:
        text = " ".join(f"w{self._rng.getrandbits(32):x}" for _ in range(8))
        tags, anchors = [f"agent-{self.number}"], [] if self._notes else ["soak/branch/base.py"]
        answer, _ = self._ask("remember", text=text, tags=tags, anchors=anchors)
        if key := answer.get("ids", [None])[0]:
            self._notes[key] = text
            self._ledger.count("notes")
        elif not anchors:  # During a switch the file may be missing.
            self._ledger.fail("errors", answer)

    def _draft(self) -> None:
        for path in self._rng.sample(self.drafts, min(1, len(self.drafts))):
            answer, is_marked = self._ask("read", targets=[path])
            self._ledger.judge(answer.get("unsaved") == [path], is_marked, (path, answer))

    def _browse(self) -> None:
        questions: list[tuple[str, dict[str, Any]]] = [
            ("search", {"query": "return", "mode": "text"}),
            ("context", {"query": "where is the clock advanced"}),
            ("impact", {"targets": ["soak/clock.py"]}),
            ("brief", {}),
            ("status", {}),
        ]
        # In one round the agents ask them all, so all that they load is loaded early.
        self._browsed += 1
        tool, arguments = questions[(self.number + self._browsed) % len(questions)]
        answer, is_marked = self._ask(tool, **arguments)
        self._ledger.count("other answers")
        if "refusal" in answer and not is_marked:
            self._ledger.fail("errors", (tool, answer))


class Editor:
    """Types in a file that it never saves."""

    def __init__(self, number: int, client: lsp_client.Client, world: World, ledger: Ledger):
        self._client, self._world, self._ledger = client, world, ledger
        self._name, self._version = f"draft_{number}", 1
        self.path = f"soak/{self._name}.py"

    def step(self) -> None:
        self._version += 1
        client, version = self._client, self._version
        document = {**client.open(self.path), "version": version}
        changes = [{"text": own_text(self._name, version)}]
        client.notify(
            "textDocument/didChange", {"textDocument": document, "contentChanges": changes}
        )
        found = client.locate("definition", lsp_client.Site(self.path, version % 7 + 2, 0))
        self._ledger.judge(found == [(self.path, version % 7, 4)], False, (version, found))
        finished, clock = self._world.tick, {"uri": self._world.path("clock.py").as_uri()}
        symbols = client.request("textDocument/documentSymbol", {"textDocument": clock}) or ()
        ticks = [int(symbol["name"].removeprefix("tick_")) for symbol in symbols]
        self._ledger.judge(len(ticks) == 1 and ticks[0] >= finished, False, (finished, ticks))
