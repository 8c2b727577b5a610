import numpy as np
import pytest

from hfsum import UserError
from hfsum.topics.fitting import fit_topics
from hfsum.topics.model import ETA, TopicModel


def planted(count, seed=0):
    """Each document draws from one of four blocks of ten words. Ids below 3 never occur."""
    chance = np.random.default_rng(seed)
    return [3 + 10 * (number % 4) + chance.integers(10, size=60) for number in range(count)]


@pytest.fixture(scope="module")
def fitted():
    return fit_topics(planted(200), 50, candidates=(2, 4, 16))


def test_held_out_perplexity_finds_the_planted_topics(fitted):
    model, curve = fitted
    assert min(curve, key=curve.get) == 4 == model.counts.shape[1]
    blocks = sorted(sorted(row) for row in model.top_words(10).tolist())
    assert blocks == [list(range(start, start + 10)) for start in (3, 13, 23, 33)]


def test_the_counts_are_those_of_the_words_not_held_out(fitted):
    assert fitted[0].counts.sum() == 180 * 60 and fitted[0].counts.min() == 0


def test_a_seed_repeats_the_fit(fitted):
    assert (fit_topics(planted(200), 50, candidates=(4,))[0].counts == fitted[0].counts).all()


def test_a_text_gets_the_same_mixture_in_any_company_and_ignores_unknown_words(fitted):
    model, documents = fitted[0], planted(5, seed=1)
    noisy = np.concatenate([documents[2], [0, 1, 49, 999]])
    assert (model.mixtures(documents)[2] == model.mixtures([noisy])[0]).all()
    assert documents[2][0] in model.top_words(10)[model.mixtures([noisy]).argmax()]
    assert model.mixtures([np.array([0])]).tolist() == [[0.25] * 4]


def test_the_perplexity_of_one_topic_is_that_of_its_word_frequencies():
    model = TopicModel(np.array([[3], [1], [0]]))
    first, second = (3 + ETA) / (4 + 2 * ETA), (1 + ETA) / (4 + 2 * ETA)
    assert model.perplexity([np.array([0, 0, 1, 0, 2])]) == pytest.approx((first * second) ** -0.5)


def test_too_few_documents_are_refused():
    with pytest.raises(UserError, match="at least 2 training documents"):
        fit_topics([np.array([3]), np.array([], dtype=int)], 5)
