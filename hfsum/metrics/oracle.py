"""The greedy oracle: the sentences of a document that best match its references."""

import math
from collections.abc import Sequence

import numpy as np

from hfsum.metrics.scorer import Scorer


class GreedyOracle:
    """Searches for the extract with the highest mean of ROUGE-1 and ROUGE-2 F1.

    Extracts are scored as `hfsum.rouge` scores them: in source order, against the best reference
    for each metric.
    """

    def __init__(
        self, sentences: Sequence[str], references: Sequence[str], language: str | None = None
    ) -> None:
        self._sentences = sentences
        self._references = references
        self._scorer = Scorer.for_references([references], language, ("rouge1", "rouge2"))

    def scores(self, extracts: Sequence[Sequence[int]]) -> np.ndarray:
        """The objective, from 0 to 1, of each list of sentence indices."""
        texts = ["\n".join(self._sentences[i] for i in sorted(extract)) for extract in extracts]
        return self._scorer.score(texts, [self._references] * len(texts)).f1.mean(axis=1)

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
            scores = self.scores([[*chosen, candidate] for candidate in candidates])
            if not candidates or (stop_at_no_gain and scores.max() <= reached):
                break
            chosen.append(candidates[scores.argmax()])
            reached = scores.max()
            budget -= costs[chosen[-1]]
        return chosen
