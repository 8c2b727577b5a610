"""The greedy oracle: the sentences of a document that best match its references."""

import math
from collections.abc import Sequence
from itertools import chain, repeat

import numpy as np

from hfsum.metrics.scorer import Scorer

_TIE = 1e-12


class GreedyOracle:
    """Searches for the extract with the highest mean of ROUGE-1 and ROUGE-2 F1.

    Extracts are scored as `hfsum.rouge` scores them: in source order, against the best reference
    for each metric.
    """

    def __init__(
        self, sentences: Sequence[str], references: Sequence[str], language: str | None = None
    ) -> None:
        tokenize = Scorer.for_references([references], language).tokenizer.tokenize
        self._sentences = list(map(tokenize, sentences))
        self._references = [_Reference(tokenize(text), self._sentences) for text in references]

    def scores(self, chosen: Sequence[int] = ()) -> np.ndarray:
        """The objective, from 0 to 1, of each sentence together with the `chosen` ones."""
        worded = np.array(sorted(index for index in chosen if self._sentences[index]), int)
        return np.max([reference.f1(worded) for reference in self._references], 0).mean(0)

    def search(
        self,
        count: int | None = None,
        *,
        costs: Sequence[int] | None = None,
        budget: float = math.inf,
        stop_at_no_gain: bool = True,
    ) -> list[int]:
        """Up to `count` sentence indices, in the order chosen, whose `costs` fit the `budget`.

        Each step adds the sentence that gives the best extract, the earliest of equals. The result
        is empty if no sentence shares a word with the references, unless told not to stop.
        """
        costs = costs or [0] * len(self._sentences)
        chosen: list[int] = []
        reached = 0.0
        while len(chosen) != count:
            candidates = [i for i, cost in enumerate(costs) if cost <= budget and i not in chosen]
            scores = self.scores(chosen)[candidates]
            if not candidates or (stop_at_no_gain and scores.max() <= reached + _TIE):
                break
            chosen.append(candidates[np.argmax(scores >= scores.max() - _TIE)])
            reached = scores.max()
            budget -= costs[chosen[-1]]
        return chosen


class _Reference:
    """How often each sentence holds each word, and each pair of words, of one reference.

    Whatever the reference lacks has the id 0.
    """

    def __init__(self, tokens: Sequence[str], sentences: Sequence[Sequence[str]]) -> None:
        ids = {word: number for number, word in enumerate(dict.fromkeys(tokens), 1)}
        own = np.array([ids[word] for word in tokens], int)
        self.size, self.base = len(own), len(ids) + 1
        self.wanted_words = np.bincount(own, minlength=self.base)
        self.codes, counts = np.unique(own[:-1] * self.base + own[1:], return_counts=True)
        self.wanted_pairs = np.r_[0, counts]

        self.lengths = np.array(list(map(len, sentences)), int)
        found = np.fromiter(map(ids.get, chain(*sentences, [""]), repeat(0)), int)
        ends, count = np.cumsum(self.lengths), len(sentences)
        self.firsts, self.lasts = found[ends - self.lengths], found[ends - 1]
        owners = np.repeat(np.arange(count + 1), [*self.lengths, 1])
        inside = self._pair(found[:-1], found[1:]) * (owners[:-1] == owners[1:])
        self.words = _table(owners[:-1], found[:-1], (count, self.base))
        self.pairs = _table(owners[:-1], inside, (count, len(self.wanted_pairs)))

    def f1(self, chosen: np.ndarray) -> np.ndarray:
        """ROUGE-1 and -2 of each sentence with the `chosen`, which ascend and all have words."""
        # A pair also forms where sentences meet, and a new one parts the two that it goes between.
        lasts, firsts = np.r_[0, self.lasts[chosen]], np.r_[self.firsts[chosen], 0]
        joints, rows = self._pair(lasts, firsts), np.flatnonzero(self.lengths)
        gaps = np.searchsorted(chosen, rows)
        pairs = self.pairs + self.pairs[chosen].sum(0, dtype=np.int32)
        pairs += np.bincount(joints, minlength=len(self.wanted_pairs))
        pairs[rows, joints[gaps]] -= 1
        pairs[rows, self._pair(lasts[gaps], self.firsts[rows])] += 1
        pairs[rows, self._pair(self.lasts[rows], firsts[gaps])] += 1

        words = self.words + self.words[chosen].sum(0, dtype=np.int32)
        total = self.lengths + self.lengths[chosen].sum() + self.size
        return np.array(
            [
                2 * words.clip(0, self.wanted_words, words).sum(1) / total.clip(1),
                2 * pairs.clip(0, self.wanted_pairs, pairs).sum(1) / (total - 2).clip(1),
            ]
        )

    def _pair(self, first: np.ndarray, second: np.ndarray) -> np.ndarray:
        codes = first * self.base + second
        places = np.searchsorted(self.codes, codes)
        return (places + 1) * (np.append(self.codes, -1)[places] == codes)


def _table(rows: np.ndarray, columns: np.ndarray, shape: tuple[int, int]) -> np.ndarray:
    counts = np.zeros(shape, np.int32)
    np.add.at(counts, (rows, columns), 1)
    return counts
