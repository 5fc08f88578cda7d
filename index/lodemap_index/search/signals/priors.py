"""What speaks for or against a chunk before its words are read."""

import re
from collections.abc import Collection, Sequence

import numpy as np

from lodemap_index.search.chunks import Kind
from lodemap_index.search.corpus import Corpus, Scores
from lodemap_index.search.report import Report
from lodemap_index.search.roles import Role

_ABOUT_TESTS = re.compile(r"(?i)\b(tests|test cases?|specs|fixtures?)\b")
_ABOUT_PROSE = re.compile(
    r"(?i)\b(docs|documentation|documented|readme|guide|tutorial|changelog|release notes)\b"
)
_CHANGED = np.array([{Kind.FUNCTION: 1, Kind.TYPE: 0.3}.get(k, 0) for k in Kind])
"""For each kind of chunk, how likely a task is to change it."""
_VERSION = re.compile(r"(.*/|)v(\d{1,3})/")


def signals(corpus: Corpus, report: Report, active: Collection[str]) -> dict[str, Scores]:
    # A report that speaks of tests or of docs is still about the product.
    asked = "" if report.is_long else report.title
    is_prose, wants_prose = corpus.is_prose, bool(_ABOUT_PROSE.search(asked))
    is_active = np.array([path in active for path in corpus.paths] if active else False)
    is_superseded = np.zeros(len(corpus.paths), np.bool_)
    is_superseded[_superseded(corpus.paths, report.title.split())] = True
    found = {
        # Where a task is about the docs, their sections are what it will change.
        "function": np.where(is_prose, wants_prose, _CHANGED[corpus.kinds]),
        "rest of a file": corpus.kinds == Kind.REST,
        "size": np.log1p(corpus.use_widths) / 3,
        "one of many members": np.log1p(np.bincount(corpus.groups))[corpus.groups] / 4,
        "test": (corpus.roles == Role.TEST) & (not _ABOUT_TESTS.search(asked)),
        "prose": is_prose & (not wants_prose),
        "aside": (corpus.roles == Role.ASIDE) | is_superseded[corpus.files],
        "generated": corpus.roles == Role.GENERATED,
        "active file": np.resize(is_active, len(corpus.paths))[corpus.files],
    }
    return {name: each.astype(np.float32) for name, each in found.items()}


def _superseded(paths: Sequence[str], words: Collection[str]) -> list[int]:
    """For `v1` beside a `v2`, its files, unless it is asked for."""
    versions = {
        n: (found[1], int(found[2])) for n, p in enumerate(paths) if (found := _VERSION.match(p))
    }
    newest = dict(sorted(versions.values()))
    return [
        number
        for number, (folder, version) in versions.items()
        if version < newest[folder] and f"v{version}" not in words
    ]
