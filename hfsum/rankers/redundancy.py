"""Rules that hold a sentence's likeness to the chosen ones against it."""

from collections.abc import Callable, Sequence

import numpy as np

from hfsum.rankers.selection import Gains
from hfsum.rankers.similarity import Vectors, dense, scaled, unit


def marginal_relevance(scores: Sequence[float], vectors: Vectors, weight: float) -> Gains:
    """MMR (Carbonell & Goldstein 1998), on scores that are scaled to run from 0 to 1."""
    relevance, nearest = scaled(scores), _nearest(vectors)
    return lambda chosen: weight * relevance - (1 - weight) * nearest(chosen)


def unless_similar(scores: Sequence[float], vectors: Vectors, limit: float) -> Gains:
    """Sentences above the limit come after all others."""
    relevance, nearest = scaled(scores), _nearest(vectors)
    return lambda chosen: relevance - 2 * (nearest(chosen) > limit)


def _nearest(vectors: Vectors) -> Callable[[Sequence[int]], np.ndarray]:
    """Each sentence's highest cosine with a chosen one, for a list that only ever grows."""
    vectors, highest, seen = unit(vectors), np.zeros(vectors.shape[0]), set[int]()

    def nearest(chosen: Sequence[int]) -> np.ndarray:
        for index in set(chosen) - seen:
            np.maximum(highest, vectors @ dense(vectors[[index]])[0], out=highest)
            seen.add(index)
        return highest

    return nearest
