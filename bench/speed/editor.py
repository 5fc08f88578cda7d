"""The part of `bench/speed/peers.py` that an editor sees, beside ty's language server."""

from __future__ import annotations

import itertools
import threading
import time
from collections.abc import Callable
from statistics import median, quantiles
from typing import Any

from bench.common import lsp_client
from bench.common.lsp_client import Site
from bench.common.scratch import Scratch
from bench.common.timing import (
    Row,
    complete,
    daemon_of,
    peak_megabytes,
    seconds,
    start_afresh,
    wait_until_idle,
)

# The first use of each is where the cursor is.
CURSORS = (
    ("django/contrib/admin/options.py", "reverse("),
    ("django/template/defaultfilters.py", "mark_safe("),
    ("django/db/models/manager.py", "QuerySet"),
    ("django/forms/fields.py", "ValidationError("),
)
SYMBOLS = "QuerySet", "reverse", "ModelAdm", "slugify"
HEAVY = (
    ("references", {"target": "django/db/models/query.py#QuerySet.filter"}),
    ("search", {"query": r"def \w+\(self, \w+=None", "mode": "regex"}),
    ("references", {"target": "django/db/models/base.py#Model.save"}),
    ("context", {"query": "how are migrations ordered by their dependencies"}),
    ("graph", {"target": "django/urls/base.py#reverse", "relation": "callers", "depth": 2}),
)


def connect(space: Scratch, *command: str) -> lsp_client.Client:
    return lsp_client.Client(command, space.root, "python", 120, space.env)


def sites(space: Scratch) -> list[Site]:
    found = []
    for path, word in CURSORS:
        before = (space.root / path).read_text("utf-8").partition(word)[0]
        found.append(Site(path, before.count("\n"), len(before.rpartition("\n")[2])))
    return found


def answered(ask: Callable[..., Any], *arguments: Any) -> None:
    if not ask(*arguments):
        raise RuntimeError(f"no answer for {arguments}")


def first_answers(space: Scratch) -> float:
    """From starting `lodemap lsp` with no daemon and no cache."""
    start_afresh(space)
    site, start = sites(space)[0], time.perf_counter()
    with connect(space, "lodemap", "lsp") as editor:
        answered(editor.locate, "definition", site)
        document = {"textDocument": editor.open(site.path)}
        answered(editor.request, "textDocument/documentSymbol", document)
        return time.perf_counter() - start


def warm(space: Scratch, runs: int) -> list[Row]:
    """The two servers are asked by turns, so that both meet the same load."""
    start_afresh(space)
    space.index()
    cursors = sites(space)
    questions: dict[str, tuple[float, list[Any], Callable[..., Any]]] = {
        "definition": (3, cursors, lambda editor, site: editor.locate("definition", site)),
        "references to `reverse`": (1, cursors[:1], lambda editor, site: editor.references(site)),
        "workspace symbols": (
            2,
            list(SYMBOLS),
            lambda editor, name: editor.request("workspace/symbol", {"query": name}),
        ),
    }
    rows = []
    with connect(space, "lodemap", "lsp") as ours, connect(space, "ty", "server") as theirs:
        wait_until_idle(daemon := daemon_of(space))
        for what, (target, cases, ask) in questions.items():
            turns = [
                [seconds(answered, ask, editor, case) for editor in (ours, theirs)]
                for case in cases * 10 * runs
            ]
            mine, tys = (median(times) for times in zip(*turns, strict=True))
            rows.append(Row(f"Warm LSP {what}", mine, "ty", tys, target))
        memory = peak_megabytes(daemon), "ty", peak_megabytes(theirs.pid)
        rows.append(Row("Daemon's peak memory, after those", *memory, 1.2, "MB"))
        idle = slow_definition(ours, cursors)
        rows.append(
            Row("Editor's p95 beside a busy agent", beside_an_agent(space, ours), "idle", idle, 5)
        )
    return rows


def slow_definition(editor: lsp_client.Client, cursors: list[Site]) -> float:
    times = []
    for site in cursors * 75:
        time.sleep(0.02)
        times.append(seconds(answered, editor.locate, "definition", site))
    return quantiles(times, n=20)[-1]


def beside_an_agent(space: Scratch, editor: lsp_client.Client) -> float:
    finished = threading.Event()

    def keep_busy() -> None:
        for tool, arguments in itertools.cycle(HEAVY):
            if finished.is_set():
                return
            complete(agent, tool, **arguments)

    with space.mcp() as agent:
        thread = threading.Thread(target=keep_busy)
        thread.start()
        slow = slow_definition(editor, sites(space))
        if not thread.is_alive():
            raise RuntimeError("the agent failed")
        finished.set()
        thread.join()
    return slow
