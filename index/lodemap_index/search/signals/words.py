"""The words that a report shares with a chunk, with its file, and with its path."""

import re
from collections import Counter, defaultdict
from collections.abc import Mapping

import numpy as np

from lodemap_index.search.corpus import Corpus, Scores, rarity, relative
from lodemap_index.search.report import Report
from lodemap_index.search.roles import Role
from lodemap_index.search.terms import FILLER, terms_in, terms_of

_MOST_TERMS, _MOST_OF_TITLE = 400, 32
_IN_TITLE, _IN_CODE, _JOINED, _TALKED = 3, 0.5, 0.5, 0.3
"""What a word counts, where one of the prose counts 1."""
_REPEATS = 3
_SATURATION, _LENGTH_SHARE = 1.2, 0.6
_FILE_SATURATION, _FILE_LENGTH_SHARE = 3, 0.75
_NEIGHBOURS = re.compile(r"\b([A-Za-z]{2,40})[ -](?=([A-Za-z]{2,40})\b)")
_TALK = frozenset(
    terms_in(
        """about above actually again already also although always am another any anything anyone
        appear approach apparently aren around because before behave behavior behaviour being
        believe below best better both bug but case cause certain consider correct correctly couldn
        current currently describe description did didn different doesn doing don done due each
        either eg etc even ever every example expect expected fail fine fix following found get
        give go going good got great had happen having help here however idea incorrect incorrectly
        instead intended isn issue just know later let like likely little ll look lot made make
        many may maybe me mean might minimal more most much must my need never nice no not note
        nothing notice now obvious ok once one only other out output over perhaps please possible
        pr probably problem proper properly propose provide quite rather really reason regression
        related report reproduce result right same say see seem seen should shouldn similar simple
        simply since solution some something sorry step still suggest support sure take thank thing
        think those though through ticket too try unexpected unfortunately up us use useful ve
        version very want wasn way well whether without won workaround wrong yes yet"""
    )
)
"""What any report says. Code seldom does, so their rarity would make these words count most."""


class Words:
    """A report's terms, each with a weight, and the chunks that have them."""

    def __init__(self, corpus: Corpus, report: Report) -> None:
        self._corpus = corpus
        title, prose, code = _counted(report.title), _counted(report.prose), _counted(report.code)
        self._terms = terms = list(title | prose | code)[:_MOST_TERMS]
        of_title = terms[: min(len(title), _MOST_OF_TITLE)]
        (self._chunks, self._sought), self._counts = corpus.holding(terms)
        holders = np.bincount(self._sought, minlength=len(terms))
        rarities = rarity(holders, len(corpus))
        self._rarities = rarities * [_TALKED if term in _TALK else 1 for term in terms]
        # Two words are seldom one, so such a term counts only if the code has it.
        spoken = set(terms_in(f"{report.title} {report.prose} {report.code}"))
        self._rarities *= (holders > 0) | np.isin(terms, list(spoken))
        said = np.array([_IN_TITLE * title[t] + prose[t] + _IN_CODE * code[t] for t in terms])
        self._weights = self._rarities * said / (said + _REPEATS)
        self._of_title = len(of_title)
        self._spoken = set(terms_in(report.title))
        self.weights = dict(zip(terms, self._weights.tolist(), strict=True))
        self.of_title = {t: w for t, w in self.weights.items() if t in of_title}

    def signals(self) -> dict[str, Scores]:
        corpus = self._corpus
        of_files = {
            "file words": self._by_file(),
            "file name": self._in_paths(corpus.in_names),
            "folder": self._in_paths(corpus.in_folders),
        }
        is_product = corpus.file_roles == Role.PRODUCT
        return {
            "words": relative(self._by_chunk(), corpus.is_product),
            "whole name": self._whole_names()[corpus.files],
            **{name: relative(each, is_product)[corpus.files] for name, each in of_files.items()},
        }

    def sharing(self, text: str) -> Scores:
        """How much each chunk has of a part of the report."""
        rarities = self._rarities * np.isin(self._terms, terms_in(text))
        return np.bincount(self._chunks, rarities[self._sought], len(self._corpus)).astype(float)

    def share_of_title(self, file: int) -> float:
        """How much of the title a file has at all. A word that no file has counts against it."""
        held = np.zeros(len(self._terms), np.bool_)
        held[self._sought[self._corpus.files[self._chunks] == file]] = True
        rarities = self._rarities * np.isin(self._terms, list(self._spoken))
        return float(rarities[held].sum() / (rarities.sum() or 1))

    def _by_chunk(self) -> Scores:
        """BM25."""
        widths, counts = self._corpus.widths, self._counts
        lengths = widths[self._chunks] / max(1.0, widths.mean())
        saturated = counts / (counts + _SATURATION * (1 - _LENGTH_SHARE + _LENGTH_SHARE * lengths))
        gains = self._weights[self._sought] * saturated
        return np.bincount(self._chunks, gains, len(widths)).astype(float)

    def _by_file(self) -> Scores:
        """BM25 for the title alone, as a long file has most words of a long report."""
        corpus, count = self._corpus, self._of_title
        kept, files = self._sought < count, len(corpus.paths)
        cells = corpus.files[self._chunks[kept]] * count + self._sought[kept]
        counts = np.bincount(cells, self._counts[kept], files * count).reshape(files, count)
        lengths = np.bincount(corpus.files, corpus.widths)
        norms = 1 - _FILE_LENGTH_SHARE + _FILE_LENGTH_SHARE * lengths / max(1.0, lengths.mean())
        saturated = counts / (counts + _FILE_SATURATION * norms[:, None])
        return np.asarray(saturated @ self._weights[:count])

    def _in_paths(self, table: Mapping[int, list[int]]) -> Scores:
        """A word in many paths counts for less."""
        found = np.zeros(len(self._corpus.paths))
        for term, weight in zip(self._terms, self._weights, strict=True):
            if holders := table.get(term):
                found[holders] += weight / (1 + 0.3 * np.log(len(holders)))
        return found

    def _whole_names(self) -> Scores:
        """The share of each file's name that the title spells."""
        in_names, paths = self._corpus.in_names, self._corpus.paths
        holders = [
            file for term in self._terms[: self._of_title] for file in in_names.get(term, ())
        ]
        found = np.zeros(len(paths))
        for file, count in Counter(holders).items():
            found[file] = count / len(
                set(terms_in(paths[file].rpartition("/")[2].rpartition(".")[0]))
            )
        return found


def _counted(text: str) -> defaultdict[int, float]:
    """With each two words as one, since "time zone" is `timezone`, and `--dry-run` is `dry_run`."""
    found = defaultdict[int, float](float, Counter(terms_in(text)))
    for first, second in _NEIGHBOURS.findall(text.lower()):
        if FILLER.isdisjoint([first, second]):
            found[terms_of(f"{first}_{second}")[-1]] += _JOINED
    return found
