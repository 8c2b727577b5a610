import random
import time
from itertools import combinations

import numpy as np
import pytest

from hfsum.rankers.selection import Selection
from hfsum.rankers.topical import Lda, TopicalIlp
from hfsum.text.document import Document
from tests import tiny


def story(seed, count):
    text = tiny.story(random.Random(seed), count)
    return Document(text.replace(". ", ".\n"), labels=(0,) * count, declared_language="en")


@pytest.mark.parametrize(
    "budgets", [{"sentences": 3}, {"words": 14}, {"sentences": 2, "words": 11}]
)
@pytest.mark.parametrize("seed", range(4))
def test_the_program_finds_what_brute_force_does(seed, budgets):
    document, ranker = story(seed, 9), TopicalIlp(topics=8, coherence_weight=0.5, coverage_weight=5)
    scores, graph = np.array(ranker.scores(document)), ranker.graph(document)

    def worth(indices):
        return scores[[*indices]].sum() + 5 * graph[[*indices]].any(0).mean()

    def fits(indices):
        words = sum(len(document.sentences[index].text.split()) for index in indices)
        return len(indices) <= budgets.get("sentences", 9) and words <= budgets.get("words", 99)

    sets = (indices for size in range(1, 5) for indices in combinations(range(9), size))
    extract = ranker.extract(document, Selection(**budgets, fragments=0))
    found = [document.sentences.index(sentence) for sentence in extract]
    assert fits(found) and worth(found) == pytest.approx(max(map(worth, filter(fits, sets))))


def test_importance_is_the_leading_singular_vector_and_coherence_counts_later_links():
    document = story(0, 9)
    graph = TopicalIlp(topics=5).graph(document)
    assert ((graph > 0).sum(1) == 3).all()
    ranks = np.abs(np.linalg.svd(graph)[0][:, 0])
    links = np.triu(1 * (graph > 0) @ (graph > 0).T, 1).sum(1) / np.arange(1, 10)
    expected = (ranks - ranks.min()) / np.ptp(ranks) + 2 * links / links.max()
    assert TopicalIlp(5, 2).scores(document) == pytest.approx(expected, abs=1e-3)


def test_a_hard_program_stops_at_its_time_limit_with_a_full_extract():
    document = story(0, 1000)
    ranker = TopicalIlp(topics=300, coherence_weight=0, coverage_weight=1e4, time_limit=0.05)
    ranker.scores(document)
    start = time.process_time()
    extract = ranker.extract(document, Selection(words=350))
    assert time.process_time() - start < 5  # left alone, it takes minutes
    assert 340 < sum(len(sentence.text.split()) for sentence in extract) <= 350


def test_lda_prefers_the_main_topic():
    chance = random.Random(0)
    parts = [tiny.story(chance, 4, tiny.WORDS[10:20]), tiny.story(chance, 16, tiny.WORDS[:10])]
    document = Document(" ".join(parts).replace(". ", ".\n"), labels=(0,) * 20)
    scores = Lda(topics=2).scores(document)
    assert max(scores[:4]) < min(scores[4:])
