"""Collapsed Gibbs sampling, and the choice of how many topics to have."""

import os
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import tomotopy

from hfsum.errors import UserError
from hfsum.topics.model import ALPHA_TOTAL, ETA, TopicModel

CANDIDATES = range(10, 51, 5)

_SWEEPS = 200
_HELD_OUT_EVERY = 10
_MOST_HELD_OUT_WORDS = 200_000


def fit_topics(
    documents: Sequence[np.ndarray],
    vocabulary_size: int,
    candidates: Sequence[int] = CANDIDATES,
    seed: int = 0,
) -> tuple[TopicModel, dict[int, float]]:
    """The candidate number of topics with the lowest held-out perplexity, and each one's figure.

    `documents` hold the ids of content words. Up to a tenth of them are held out.
    """
    filled = [words for words in documents if len(words)]
    if len(filled) < 2:
        raise UserError(
            f"Topics need at least 2 training documents with content words, and there are "
            f"{len(filled)}. Give more data, or use a method without topics."
        )
    filled = [filled[index] for index in np.random.default_rng(seed).permutation(len(filled))]
    affordable = np.searchsorted(np.cumsum(list(map(len, filled))), _MOST_HELD_OUT_WORDS)
    held = max(1, min(len(filled) // _HELD_OUT_EVERY, int(affordable)))

    def fit(topics: int) -> tuple[float, TopicModel]:
        model = sample_topics(filled[held:], vocabulary_size, topics, seed)
        return model.perplexity(filled[:held]), model

    with ThreadPoolExecutor(os.cpu_count()) as pool:
        fits = dict(zip(candidates, pool.map(fit, candidates), strict=True))
    curve = {topics: perplexity for topics, (perplexity, _) in fits.items()}
    return fits[min(curve, key=curve.__getitem__)][1], curve


def sample_topics(
    documents: Sequence[np.ndarray],
    vocabulary_size: int,
    topics: int,
    seed: int = 0,
    prior: float = ALPHA_TOTAL,
) -> TopicModel:
    """Fit this many topics to documents of word ids, none of them empty."""
    lda = tomotopy.LDAModel(k=topics, alpha=prior / topics, eta=ETA, seed=seed)
    lda.optim_interval = 0  # the priors stay as given
    for words in documents:
        lda.add_doc(list(map(str, words.tolist())))
    lda.train(_SWEEPS, workers=1)  # more workers would not repeat from the seed
    counts = np.zeros((vocabulary_size, topics), dtype=np.int32)
    smoothed = np.array([lda.get_topic_word_dist(k, normalize=False) for k in range(topics)])
    counts[list(map(int, lda.used_vocabs))] = np.rint(smoothed.T - ETA)
    return TopicModel(counts, prior)
