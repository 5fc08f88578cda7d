"""Compare the characters that lodemap and `rg` with ranged reads cost.

    python -m bench.answer_size.score

Tasks are drawn with a fixed seed from the gold sets, which also check lodemap's answers; Python's
`ast` checks outlines, and the questions are model-labelled. The baseline is given what a sensible
agent would run, and is taken to be right. Exit status 1 means a wrong answer.
"""

from __future__ import annotations

import ast
import json
import random
import re
import subprocess
import sys
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

from bench.common.mcp_client import Client
from bench.common.scratch import scratch
from bench.navigation import GOLD_SETS

SETS = {
    "python-rich": "py",
    "python-flask": "py",
    "typescript-rxjs": "ts",
    "go-goldmark": "go",
    "rust-regex-syntax": "rust",
    "java-jpype": "java",
}
# A question, the words that one would grep for, and the file and symbol that answer it.
QUESTIONS = {
    "python-rich": [
        ("how is a line wrapped to a width", "wrap", "rich/_wrap.py", "divide_line"),
        (
            "how is the remaining time of a task estimated",
            "remaining",
            "rich/progress.py",
            "time_remaining",
        ),
        (
            "how is a colour downgraded for a limited terminal",
            "downgrade",
            "rich/color.py",
            "downgrade",
        ),
    ],
    "python-flask": [
        ("how is the session cookie saved", "cookie", "flask/sessions.py", "save_session"),
        (
            "how is a view's return value turned into a response",
            "return value",
            "flask/app.py",
            "make_response",
        ),
        (
            "how is configuration loaded from environment variables",
            "environ",
            "flask/config.py",
            "from_prefixed_env",
        ),
    ],
}
WINDOW = 60
"""The lines of one ranged read."""
AROUND = 10
DECLARING = (
    r"^\s*(?:(?:export|pub\S*|public|private|protected|static|async|abstract) +)*"
    r"(?:def|class|function|interface|fn|func|impl|struct|enum|trait|type)\b"
    r"|^\s*(?:public|private|protected) .*\("
)


class Task(NamedTuple):
    kind: str
    what: str
    ours: int
    theirs: int
    right: bool


class Repository:
    def __init__(self, root: Path, file_type: str, agent: Client, checker: Client) -> None:
        self.root, self.file_type, self.agent, self.checker = root, file_type, agent, checker

    def rg(self, *arguments: str, paths: tuple[str, ...] = (".",)) -> str:
        command = ["rg", "-n", "--heading", "--sort=path", "-t", self.file_type, *arguments, *paths]
        return subprocess.run(command, cwd=self.root, capture_output=True, text=True).stdout

    def lines(self, path: str, first: int, count: int) -> str:
        rows = (self.root / path).read_text().split("\n")
        return "\n".join(rows[max(0, first - 1) : first - 1 + count])

    def windows(self, path: str, first: int, last: int) -> str:
        """Not knowing where a symbol ends, one reads until it has."""
        return self.lines(path, first, WINDOW * ((last - first) // WINDOW + 1))

    def uses(self, row: dict[str, Any], by_symbol: bool) -> Task:
        """To say which functions use it, rg also lists the declarations of those files."""
        path, line, column = row["at"]
        question = {"target": f"{path}:{line + 1}:{column + 1}", "limit": 999}
        found = {
            (u["path"], u["line"] - 1)
            for u in self.checker.data("references", **question)["references"]
        }
        wanted, *neutral = (
            {(p, spot[0]) for p, spots in row[key].items() for spot in spots}
            for key in ("uses", "optional", "undecided")
        )
        mentions = self.rg("-w", row["name"])
        holders = self.rg(DECLARING, paths=tuple(row["uses"])) if by_symbol else ""
        ours = len(self.agent.call("references", **question).text)
        right = wanted <= found <= wanted.union(*neutral)
        kind = "which functions use it" if by_symbol else "which lines use it"
        return Task(kind, row["name"], ours, len(mentions + holders), right)

    def follow(self, row: dict[str, Any]) -> Task | None:
        """What does a call run? With rg: the declarations so named, its context, the body."""
        path, line, column = row["at"]
        target = f"{path}:{line + 1}:{column + 1}"
        found = self.checker.data("definition", target=target)["definitions"]
        if found and found[0]["kind"] not in ("function", "method"):
            return None
        ours = self.agent.call("definition", target=target).text
        if not found:
            return Task("follow a call", row["name"], len(ours), len(ours), False)
        place = found[0]["path"], found[0]["line"]
        ours += self.agent.call("read", targets=["{}:{}".format(*place)]).text
        named = [
            hit
            for hit in self.rg("-w", "--no-heading", row["name"]).split("\n")
            if re.search(DECLARING, hit.split(":", 2)[-1])
        ]
        context = self.lines(path, line - AROUND, 2 * AROUND) if len(named) != 1 else ""
        theirs = "\n".join(named) + context + self.windows(*place, found[0]["end_line"])
        return Task(
            "follow a call",
            row["name"],
            len(ours),
            len(theirs),
            [place[0], place[1] - 1] in row["accept"],
        )

    def outline(self, path: str) -> Task:
        kinds = ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef
        tree = ast.parse((self.root / path).read_text())
        wanted = {(node.name, node.lineno) for node in ast.walk(tree) if isinstance(node, kinds)}
        found = {(s["name"], s["line"]) for s in self.checker.data("outline", path=path)["symbols"]}
        ours = self.agent.call("outline", path=path).text
        return Task(
            "outline a file",
            path,
            len(ours),
            len(self.rg(DECLARING, paths=(path,))),
            wanted <= found,
        )

    def question(self, text: str, words: str, path: str, name: str) -> Task:
        """With rg: one well-chosen search, and then straight to the right body."""
        bundle = self.checker.data("context", query=text)
        ours = self.agent.call("context", query=text).text

        def among(key: str) -> list[dict[str, Any]]:
            return [e for e in bundle[key] if e["path"] == path and e["name"].endswith(name)]

        if not among("bodies") and (listed := among("signatures")):
            ours += self.agent.call("read", targets=[f"{path}:{listed[0]['line']}"]).text
        place = self.checker.data("definition", target=f"{path}#{name}")["definitions"][-1]
        theirs = self.rg("-i", words) + self.windows(path, place["line"], place["end_line"])
        return Task(
            "ask in words",
            text,
            len(ours),
            len(theirs),
            bool(among("bodies") + among("signatures")),
        )


def tasks(name: str, file_type: str) -> Iterator[Task]:
    gold = json.loads(GOLD_SETS.joinpath(f"{name}.json").read_text())
    rng = random.Random(1)
    with scratch(gold["corpus"], gold["root"]) as space:
        space.index("--embeddings" if name in QUESTIONS else "--json")
        with space.mcp() as agent, space.mcp("--format", "json") as checker:
            repository = Repository(space.root, file_type, agent, checker)
            for number, row in enumerate(rng.sample(gold["references"], 4)):
                yield repository.uses(row, by_symbol=number < 2)
            calls = [row for row in gold["definitions"] if row["tag"] == "member"]
            followed = filter(None, map(repository.follow, rng.sample(calls, len(calls))))
            yield from (task for task, _ in zip(followed, range(3), strict=False))
            if file_type == "py":
                paths = sorted({row["at"][0] for row in gold["references"]})
                yield from map(repository.outline, rng.sample(paths, 2))
            yield from (repository.question(*each) for each in QUESTIONS.get(name, ()))


def main() -> int:
    done = [task for name, file_type in SETS.items() for task in tasks(name, file_type)]
    groups = defaultdict(list)
    for task in done:
        groups[task.kind].append(task)
    print("| Task | Count | lodemap | rg and reads | Ratio | Wrong |\n|---|---|---|---|---|---|")
    for kind, group in [*groups.items(), ("all", done)]:
        ours, theirs = sum(task.ours for task in group), sum(task.theirs for task in group)
        wrong = sum(not task.right for task in group)
        print(f"| {kind} | {len(group)} | {ours} | {theirs} | {theirs / ours:.1f} | {wrong} |")
    for task in done:
        if task.ours > task.theirs or not task.right:
            verdict = "lost" if task.right else "wrong"
            print(f"{verdict}: {task.kind}, {task.what}: {task.ours} against {task.theirs}")
    return int(not all(task.right for task in done))


if __name__ == "__main__":
    sys.exit(main())
