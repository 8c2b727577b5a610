"""PacSum (Zheng & Lapata, ACL 2019): centrality in a graph whose edges know their direction."""

from dataclasses import dataclass, field
from numbers import Real

import numpy as np

from hfsum.errors import UserError
from hfsum.rankers.base import Ranker
from hfsum.rankers.similarity import edges, tfidf
from hfsum.text.document import Document


@dataclass(frozen=True)
class PacSum(Ranker):
    """Favours sentences that later ones take up, over those that take up earlier ones."""

    beta: float = field(
        default=0.0,
        metadata={"help": "Share of the highest similarity that is taken off every edge, 0 to 1."},
    )
    lambda1: float = field(
        default=0.3,
        metadata={"help": "Penalty for resembling earlier sentences, 0 to 1."},
    )

    def __post_init__(self) -> None:
        for name, value in (("beta", self.beta), ("lambda1", self.lambda1)):
            if isinstance(value, bool) or not isinstance(value, Real) or not 0 <= value <= 1:
                raise UserError(f"{name} is {value!r}. Give a number from 0 to 1.")

    def scores(self, document: Document) -> list[float]:
        vectors = tfidf(document)
        count = vectors.shape[0]
        highest = max((weights.max(initial=0) for *_, weights in edges(vectors)), default=0)
        scores = np.zeros(count)
        for earlier, later, weights in edges(vectors):
            weights = np.maximum(weights - self.beta * highest, 0)
            scores += (1 - self.lambda1) * np.bincount(earlier, weights, count)
            scores -= self.lambda1 * np.bincount(later, weights, count)
        return scores.tolist()
