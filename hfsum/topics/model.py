"""A fitted topic model: one array of counts, and what follows from it."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.sparse import csr_array

ALPHA_TOTAL = 50.0
"""The Dirichlet prior on a document's topics is this much, shared among the topics."""
ETA = 0.01
"""The Dirichlet prior on a topic's words."""

_ROUNDS = 20


@dataclass(frozen=True, eq=False)
class TopicModel:
    counts: np.ndarray
    """How often Gibbs sampling left each word in each topic: (word ids, topics).

    Words that were never counted, such as stop words, are ignored wherever they occur.
    """
    prior: float = ALPHA_TOTAL

    @cached_property
    def known(self) -> np.ndarray:
        return self.counts.sum(1) > 0

    @cached_property
    def word_probabilities(self) -> np.ndarray:
        """φ: p(word | topic), as (word ids, topics)."""
        smoothed = (self.counts + ETA) * self.known[:, None]
        return smoothed / smoothed.sum(0)

    def top_words(self, count: int) -> np.ndarray:
        """Each topic's likeliest word ids: (topics, count)."""
        return np.argsort(-self.word_probabilities.T, axis=1, kind="stable")[:, :count]

    def word_vectors(self, words: np.ndarray) -> np.ndarray:
        """Each word's share of its count in every topic."""
        counts = self.counts[words]
        return counts / np.maximum(1, counts.sum(-1, keepdims=True))

    def mixtures(self, documents: Sequence[np.ndarray]) -> np.ndarray:
        """θ: (documents, topics).

        Expected counts take the place of sampled ones, so a document always gets the same mixture,
        whatever is inferred beside it.
        """
        bags = self._bags(documents)
        topics = self.counts.shape[1]
        mixtures = np.full((len(documents), topics), 1 / topics)
        for _ in range(_ROUNDS):
            ratios = bags.data / self._likelihoods(bags, mixtures)
            shares = csr_array((ratios, bags.indices, bags.indptr), bags.shape)
            mixtures = self.prior / topics + mixtures * (shares @ self.word_probabilities)
            mixtures /= mixtures.sum(1, keepdims=True)
        return mixtures

    def perplexity(self, documents: Sequence[np.ndarray]) -> float:
        """Of every second word of unseen documents, given the mixture that the others suggest.

        Scoring the very words that chose the mixture would always favour more topics.
        """
        mixtures = self.mixtures([words[1::2] for words in documents])
        bags = self._bags([words[::2] for words in documents])
        total = bags.data @ np.log(self._likelihoods(bags, mixtures))
        return float(np.exp(-total / max(1, bags.data.sum())))

    def _bags(self, documents: Sequence[np.ndarray]) -> csr_array:
        words = np.concatenate(documents)
        rows = np.repeat(np.arange(len(documents)), list(map(len, documents)))
        kept = (words < len(self.known)) & self.known.take(words, mode="clip")
        shape = (len(documents), len(self.known))
        return csr_array((np.ones(kept.sum()), (rows[kept], words[kept])), shape)

    def _likelihoods(self, bags: csr_array, mixtures: np.ndarray) -> np.ndarray:
        each = np.repeat(mixtures, np.diff(bags.indptr), axis=0)
        return (each * self.word_probabilities[bags.indices]).sum(1)
