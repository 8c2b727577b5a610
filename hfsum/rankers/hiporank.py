"""HipoRank (Dong, Mircea & Cheung 2021): centrality that leans to where sections begin and end."""

from dataclasses import dataclass
from typing import ClassVar

import numpy as np
from scipy import sparse

from hfsum.options import option
from hfsum.rankers.similarity import Vectors, products, settled, unit
from hfsum.rankers.vectors import VectorRanker
from hfsum.text.document import Document


@dataclass(frozen=True)
class HipoRank(VectorRanker):
    """A sentence's mean credit from its own section, plus `mu` times that from all the sections.

    An edge credits its cosine to the end that is no further from a boundary, and `lambda1` times
    its cosine to the other. Of n sentences or sections, the i-th is min(i, alpha·(n − 1 − i)) away.
    """

    lambda1: float = option(
        -0.5, "The credit from what is nearer a boundary.", minimum=-10, maximum=1
    )
    alpha: float = option(0.5, "Above 1, beginnings count for more than ends.", minimum=0)
    mu: float = option(5.0, "The weight of likeness to whole sections.", minimum=0)
    grid: ClassVar = {
        "lambda1": (-1, -0.5, -0.2, 0, 0.5),
        "alpha": (0.5, 1, 2, 5, 100),
        "mu": (0, 0.5, 1, 2, 5, 10),
    }

    def scores(self, document: Document) -> list[float]:
        if not document.sentences:
            return []
        vectors, sections = unit(self.vectors(document)), document.section_ranges
        owners = np.repeat(np.arange(len(sections)), list(map(len, sections)))
        members = sparse.csr_array((np.ones(len(owners)), (owners, np.arange(len(owners)))))
        means = unit(members @ vectors)
        distances = self._distances(len(sections))
        if len(document.sources) == len(sections):  # separate texts have no middle
            distances[:] = 0

        local = np.concatenate([self._within(vectors[s.start : s.stop]) for s in sections])
        across = np.zeros(len(owners))
        for rows, cosines in products(vectors, means):
            across[rows] = self._credits(cosines, distances[owners[rows]], distances).mean(1)
        return settled(local + self.mu * across)

    def _within(self, vectors: Vectors) -> np.ndarray:
        distances = self._distances(vectors.shape[0])
        totals = np.zeros(len(distances))
        for rows, cosines in products(vectors):
            cosines[np.arange(len(rows)), rows] = 0
            totals[rows] = self._credits(cosines, distances[rows], distances).sum(1)
        return totals / max(1, len(totals) - 1)

    def _distances(self, count: int) -> np.ndarray:
        places = np.arange(count)
        return np.minimum(places, self.alpha * places[::-1])

    def _credits(self, cosines: np.ndarray, own: np.ndarray, others: np.ndarray) -> np.ndarray:
        return np.where(own[:, None] <= others, cosines, self.lambda1 * cosines)
