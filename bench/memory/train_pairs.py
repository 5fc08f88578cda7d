"""Fit the trees that weigh the evidence for a contradiction, and write `weights.json`.

    python -m bench.memory.train_pairs

First it prints how trees do on each of the four independent sets when fitted without it.
"""

from __future__ import annotations

import json
from pathlib import Path
from typing import NamedTuple

import numpy as np

from bench.memory.score_pairs import indexed
from lodemap_memory.agreement.claims import claim_of
from lodemap_memory.agreement.comparison import LEAST_WEIGHT
from lodemap_memory.agreement.evidence import evidence
from lodemap_memory.agreement.weighing import WEIGHTS, Tree, weigh

PAIRS = Path(__file__).parent / "pairs"
INDEPENDENT = "backend", "frontend", "operations", "mixed"
SHARES = dict.fromkeys(INDEPENDENT, 1.0) | {"contrasts": 0.6, "development": 0.6, "more": 0.6}
"""What a pair counts for. The rules were tuned on the last two, which flatter them."""
BYSTANDER_SHARE = 0.2
TREES, DEPTH, STEP, DAMPING, QUESTIONS_TRIED = 250, 4, 0.12, 5.0, 0.07


class Example(NamedTuple):
    source: str
    evidence: dict[str, float] | None
    contradicts: bool


def examples() -> list[Example]:
    def example(source: str, older: str, newer: str, label: str) -> Example:
        return Example(source, evidence(claim_of(older), claim_of(newer)), label == "contradicts")

    sets = {name: json.loads((PAIRS / f"{name}.json").read_text())["pairs"] for name in SHARES}
    found = [example(name, **pair) for name, pairs in sets.items() for pair in pairs]
    # Nearly all notes that are compared in a real store have just some words in common.
    sentences = [n["text"] for n in json.loads((PAIRS / "docstrings.json").read_text())["notes"]]
    agreeing = [pair for pair in sets["contrasts"] if pair["label"] == "related"]
    for texts in sentences, [pair[which] for pair in agreeing for which in ("older", "newer")]:
        notes, peers = indexed(texts)
        near = {tuple(sorted([a.text, b.text])) for a in notes for b in peers.closest(a)}
        found += [example("bystanders", one, other, "related") for one, other in sorted(near)]
    return found


def fit(given: list[Example], seed: int = 1) -> list[Tree]:
    """Gradient boosting. Each level of a tree takes the best of a few questions drawn by lot."""
    rows = [each.evidence for each in given if each.evidence]
    truth = np.array([each.contradicts for each in given if each.evidence])
    shares = np.array([SHARES.get(each.source, BYSTANDER_SHARE) for each in given if each.evidence])
    columns = {name: np.array([row[name] for row in rows], float) for name in rows[0]}
    questions = [
        (name, float(bound))
        for name, column in columns.items()
        for bound in np.unique(np.quantile(column, np.linspace(0, 1, 21), method="lower").round(2))
        if bound < column.max()
    ]
    answers = np.array([columns[name] > bound for name, bound in questions], np.float32)
    chance, odds, trees = np.random.default_rng(seed), np.zeros(len(rows)), []
    for _ in range(TREES):
        likely = 1 / (1 + np.exp(-odds))
        slope, curve = shares * (truth - likely), shares * likely * (1 - likely)
        leaves, asked = np.zeros(len(rows), int), []
        for level in range(DEPTH):
            tried = np.flatnonzero(chance.random(len(questions)) < QUESTIONS_TRIED)
            member = leaves[:, None] == np.arange(2**level)
            slopes, curves = (np.float32(member * each[:, None]) for each in (slope, curve))
            yes = answers[tried] @ slopes, answers[tried] @ curves
            no = slopes.sum(0) - yes[0], curves.sum(0) - yes[1]
            gains = np.sum([s**2 / (c + DAMPING) for s, c in (yes, no)], axis=(0, 2))
            best = tried[gains.argmax()]
            asked.append(questions[best])
            leaves = 2 * leaves + answers[best].astype(int)
        pull, mass = (np.bincount(leaves, each, 2**DEPTH) for each in (slope, curve))
        weights = (STEP * pull / (mass + DAMPING)).round(3)
        odds += weights[leaves]
        trees.append(Tree(asked, weights.tolist()))
    return trees


def cross_validate(given: list[Example]) -> None:
    weighed: list[tuple[float, bool]] = []
    for name in INDEPENDENT:
        trees = fit([each for each in given if each.source != name])
        weighed += [
            (weigh(each.evidence, trees) if each.evidence else -np.inf, each.contradicts)
            for each in given
            if each.source == name
        ]
    odds, truth = map(np.array, zip(*weighed, strict=True))
    print("| Least weight | Recall | Precision |\n|---|---|---|")
    for least in LEAST_WEIGHT + np.arange(-4, 3) / 4:
        marked = odds >= least
        print(f"| {least:.2f} | {marked[truth].mean():.2f} | {truth[marked].mean():.2f} |")


def main() -> None:
    given = examples()
    cross_validate(given)
    lines = ",\n".join(json.dumps(tree, separators=(",", ":")) for tree in fit(given))
    WEIGHTS.write_text(f"[\n{lines}\n]\n", encoding="utf-8")


if __name__ == "__main__":
    main()
