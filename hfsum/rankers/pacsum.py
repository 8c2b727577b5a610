"""PacSum (Zheng & Lapata, ACL 2019): centrality in a graph whose edges know their direction."""

from dataclasses import dataclass, field
from numbers import Real
from typing import Any, ClassVar

import numpy as np
from scipy import sparse

from hfsum.errors import UserError
from hfsum.rankers.similarity import Vectors, products, settled
from hfsum.rankers.vectors import VectorRanker
from hfsum.text.document import Document


@dataclass(frozen=True)
class PacSum(VectorRanker):
    """Favours sentences that later ones take up, over those that take up earlier ones.

    With E the dot products of the sentences' tf-idf vectors and e = max(0, E - beta * max E),

        score_i = (1 - lambda1) * sum_{j > i} e_ij - lambda1 * sum_{j < i} e_ij

    With an encoder, E is measured from its minimum, as in the paper. For tf-idf that is taken to
    be 0, and idf comes from the document's own sentences, not from a corpus.
    """

    beta: float = field(
        default=0.0,
        metadata={"help": "Share of the highest similarity that is taken off every edge, 0 to 1."},
    )
    lambda1: float = field(
        default=0.65,
        metadata={"help": "Penalty for resembling earlier sentences, 0 to 1; more favours leads."},
    )
    fragments: ClassVar[float] = 0
    grid: ClassVar[dict[str, Any]] = {
        "lambda1": (0, 0.2, 0.35, 0.5, 0.65, 0.8, 1),
        "beta": (0, 0.1, 0.2, 0.4, 0.6),
    }

    def __post_init__(self) -> None:
        for name, value in (("beta", self.beta), ("lambda1", self.lambda1)):
            if isinstance(value, bool) or not isinstance(value, Real) or not 0 <= value <= 1:
                raise UserError(f"{name} is {value!r}. Give a number from 0 to 1.")

    def scores(self, document: Document) -> list[float]:
        vectors = self.vectors(document)
        prunes = self.beta or self.encoder is not None
        backward, forward = _pruned_degrees(vectors, self.beta) if prunes else degrees(vectors)
        return settled((1 - self.lambda1) * forward - self.lambda1 * backward)


def degrees(vectors: sparse.csr_array) -> tuple[np.ndarray, np.ndarray]:
    """Each sentence's summed similarity to the earlier sentences, and to the later ones.

    sum_{j < i} v_i . v_j = v_i . sum_{j < i} v_j, so running totals per term take linear time.
    """
    by_term = vectors.tocsc()
    weights, sentences, bounds = by_term.data, by_term.indices, by_term.indptr
    running = np.concatenate([[0], np.cumsum(weights)])
    before = running[:-1] - np.repeat(running[bounds[:-1]], np.diff(bounds))
    after = np.repeat(running[bounds[1:]], np.diff(bounds)) - running[1:]
    count = vectors.shape[0]
    return (
        np.bincount(sentences, weights * before, count),
        np.bincount(sentences, weights * after, count),
    )


def _pruned_degrees(vectors: Vectors, beta: float) -> tuple[np.ndarray, np.ndarray]:
    """As `degrees`, with the threshold taken off each edge, for which each has to be visited."""
    places = np.arange(vectors.shape[0])
    lowest, highest = 0.0 if sparse.issparse(vectors) else np.inf, 0.0
    for rows, block in products(vectors):
        others = rows[:, None] != places
        lowest = block.min(where=others, initial=lowest)
        highest = block.max(where=others, initial=highest)
    lowest = min(lowest, highest)
    backward, forward = np.zeros((2, len(places)))
    for rows, block in products(vectors):
        excess = (block - lowest - beta * (highest - lowest)).clip(0)
        backward[rows] = excess.sum(1, where=places < rows[:, None])
        forward[rows] = excess.sum(1, where=places > rows[:, None])
    return backward, forward
