"""PacSum (Zheng & Lapata, ACL 2019): centrality in a graph whose edges know their direction."""

from dataclasses import dataclass, field
from numbers import Real

import numpy as np
from scipy import sparse

from hfsum.errors import UserError
from hfsum.rankers.base import Ranker
from hfsum.rankers.similarity import edges, tfidf
from hfsum.text.document import Document


@dataclass(frozen=True)
class PacSum(Ranker):
    """Favours sentences that later ones take up, over those that take up earlier ones.

    With E the dot products of the sentences' tf-idf vectors and e = max(0, E - beta * max E),

        score_i = (1 - lambda1) * sum_{j > i} e_ij - lambda1 * sum_{j < i} e_ij

    The paper measures the threshold from min E; here that is taken to be 0, as it is once any two
    sentences share no word. Idf comes from the document's own sentences, not from a corpus.
    """

    beta: float = field(
        default=0.0,
        metadata={"help": "Share of the highest similarity that is taken off every edge, 0 to 1."},
    )
    lambda1: float = field(
        default=0.65,
        metadata={"help": "Penalty for resembling earlier sentences, 0 to 1; more favours leads."},
    )

    def __post_init__(self) -> None:
        for name, value in (("beta", self.beta), ("lambda1", self.lambda1)):
            if isinstance(value, bool) or not isinstance(value, Real) or not 0 <= value <= 1:
                raise UserError(f"{name} is {value!r}. Give a number from 0 to 1.")

    def scores(self, document: Document) -> list[float]:
        vectors = tfidf(document)
        backward, forward = _pruned_degrees(vectors, self.beta) if self.beta else _degrees(vectors)
        scores = (1 - self.lambda1) * forward - self.lambda1 * backward
        return scores.round(6).tolist()  # so that position settles ties, not rounding error


def _degrees(vectors: sparse.csr_array) -> tuple[np.ndarray, np.ndarray]:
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


def _pruned_degrees(vectors: sparse.csr_array, beta: float) -> tuple[np.ndarray, np.ndarray]:
    """As `_degrees`, with the threshold taken off each edge, for which each has to be visited."""
    count = vectors.shape[0]
    threshold = beta * max((weights.max(initial=0) for *_, weights in edges(vectors)), default=0)
    backward, forward = np.zeros(count), np.zeros(count)
    for earlier, later, weights in edges(vectors):
        excess = np.maximum(weights - threshold, 0)
        backward += np.bincount(later, excess, count)
        forward += np.bincount(earlier, excess, count)
    return backward, forward
