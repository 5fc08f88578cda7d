"""From an empty cache, or with no daemon, to the first answers, beside Universal Ctags."""

from __future__ import annotations

import json
import time
from dataclasses import replace
from random import Random
from statistics import median

from bench.common.lsp_client import Site
from bench.common.scratch import Scratch
from bench.common.timing import Row, complete, seconds, start_afresh
from bench.speed import editor, processes, questions
from bench.speed.findings import Findings
from bench.speed.questions import CTAGS, TARGETS, word_of

RUNS = 3


def ctags(space: Scratch) -> float:
    return processes.undisturbed(space, "ctags", "-R", "-f", str(space.root.parent / "tags"), ".")


def first_search(space: Scratch, question: str) -> tuple[float, int]:
    """Its time, as a command, and how many files it says that it has not searched."""
    start = time.perf_counter()
    answer = json.loads(space.output("search", question, "--mode", "intent", "--json"))
    if not answer["hits"]:
        raise RuntimeError(f"the first search found nothing for {question!r}: {answer}")
    return time.perf_counter() - start, answer.get("not_searched", 0)


def first_answer(space: Scratch, tool: str, target: str) -> float:
    """From starting `lodemap mcp`, with no daemon, to a complete answer."""
    start = time.perf_counter()
    with space.mcp() as agent:
        complete(agent, tool, target=target)
        return time.perf_counter() - start


def first_in_an_editor(space: Scratch, site: Site) -> float:
    """From starting `lodemap lsp`, with no daemon, to a definition and the file's outline."""
    start = time.perf_counter()
    with editor.connect(space, "lodemap", "lsp") as server:
        server.locate("definition", site)
        document = {"textDocument": server.open(site.path)}
        server.request("textDocument/documentSymbol", document)
        return time.perf_counter() - start


def new_worktree(space: Scratch, number: int) -> float:
    other = replace(space, root=space.root.with_name(f"worktree-{number}"))
    space.git("worktree", "add", "--detach", str(other.root))
    try:
        return seconds(other.index)
    finally:
        other.run("daemon", "stop")


def measure(space: Scratch, random: Random) -> Findings:
    sentences = questions.sentences(space.root, random, RUNS)
    symbols = questions.symbols(space.root, random, RUNS)
    files = questions.call_sites(space.root, random, RUNS, editor.SITES_IN_EACH)
    theirs, opened, parsed, searches, again, worktrees, references = [], [], [], [], [], [], {}
    for number, target in enumerate((TARGETS[0], TARGETS[1], TARGETS[3])):
        start_afresh(space)
        theirs.append(ctags(space))
        references[word_of(target)] = first_answer(space, "references", target)
        start_afresh(space)
        theirs.append(ctags(space))
        opened.append(first_in_an_editor(space, files[number][0]))
        start_afresh(space)
        theirs.append(ctags(space))
        parsed.append(seconds(space.index))
        searches.append(first_search(space, sentences[number]))
        space.run("daemon", "stop")
        again.append(first_answer(space, "definition", symbols[number]))
        space.run("daemon", "stop")
        worktrees.append(new_worktree(space, number))
    tags, whole = median(theirs), median(parsed)
    times, left_out = zip(*searches, strict=True)
    rows = [
        Row("Empty cache to every file parsed", whole, CTAGS, tags, 5),
        Row("The first search by intent after that", median(times), CTAGS, tags, 1),
    ]
    further = [
        *(
            Row(f"Empty cache to references to `{name}`", took, CTAGS, tags, 6)
            for name, took in references.items()
        ),
        Row("Empty cache to an editor's definition and outline", median(opened), CTAGS, tags, 2),
        Row("Full cache, no daemon, to an MCP answer", median(again), CTAGS, tags, 2),
        Row("Indexing a new worktree", median(worktrees), "a cold index", whole, 0.3),
    ]
    counts = ", ".join(map(str, left_out))
    return Findings(
        rows, further, [f"The first searches said that they had not searched {counts} files."]
    )
