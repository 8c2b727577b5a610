"""Each ranker against its definition, written out plainly."""

import math
import random
from collections import Counter
from itertools import combinations

import numpy as np
import pytest

from hfsum.data import as_documents
from hfsum.rankers import lsa, pagerank, similarity
from hfsum.rankers.bottleneck import Bottleneck
from hfsum.rankers.centroid import Centroid
from hfsum.rankers.far import Far
from hfsum.rankers.hiporank import HipoRank
from hfsum.rankers.lsa import Lsa
from hfsum.rankers.pacsum import PacSum
from hfsum.rankers.pagerank import LexRank, TextRank
from hfsum.rankers.selection import Selection
from hfsum.rankers.sumbasic import SumBasic
from hfsum.text.document import Document
from hfsum.text.keyphrases import keyphrases
from tests import tiny

PLAIN = {"block_trigrams": False, "fragments": 0}


def lines(seed, count):
    chance = random.Random(seed)
    return [chance.choices(tiny.WORDS[:25], k=chance.randint(1, 9)) for _ in range(count)]


def text(sentences):
    return " ".join(" ".join(words).capitalize() + "!" for words in sentences)


@pytest.fixture(params=range(4))
def case(request, monkeypatch):
    monkeypatch.setattr(similarity, "_BLOCK_PAIRS", 50)
    sentences = [*lines(request.param, 9 + request.param), ["zebra"]]
    return sentences, Document(text(sentences), declared_language="en")


def tfidf(sentences):
    spread = Counter(word for words in sentences for word in set(words))
    idf = {word: math.log((len(sentences) + 1) / count) for word, count in spread.items()}
    return np.array([[math.log(1 + s.count(w)) * idf[w] for w in idf] for s in sentences])


def encoder(texts):
    seeds = [list(each.lower().strip("!").encode()) for each in texts]
    return np.array([np.random.default_rng(seed).normal(0.3, 1, 6) for seed in seeds])


def vectors_of(sentences, model):
    return model([" ".join(words) for words in sentences]) if model else tfidf(sentences)


def units(vectors):
    return vectors / np.linalg.norm(vectors, axis=1)[:, None]


def cosine(a, b):
    return a @ b / np.linalg.norm(a) / np.linalg.norm(b)


def stationary(weights):
    count = len(weights)
    moves = np.array([row / row.sum() if row.sum() else np.ones(count) / count for row in weights])
    return np.linalg.solve(np.eye(count) - 0.85 * moves.T, np.full(count, 0.15))


def chosen(ranker, document, **selection):
    extract = ranker.extract(document, Selection(**PLAIN | selection))
    return [document.sentences.index(sentence) for sentence in extract]


def test_textrank(case):
    sentences, document = case
    weights = np.zeros((len(sentences),) * 2)
    for (i, a), (j, b) in combinations(enumerate(sentences), 2):
        weights[i, j] = weights[j, i] = len({*a} & {*b}) / math.log(max(2, len(a) * len(b)))
    assert TextRank().scores(document) == pytest.approx(stationary(weights), abs=1e-5)


@pytest.mark.parametrize("model", [None, encoder])
@pytest.mark.parametrize("threshold", [0, 0.2])
def test_lexrank(case, threshold, model):
    sentences, document = case
    vectors = vectors_of(sentences, model)
    cosines = np.array([[max(0, cosine(a, b)) for b in vectors] for a in vectors])
    expected = stationary(1.0 * (cosines > threshold) if threshold else cosines)
    found = LexRank(threshold=threshold, encoder=model).scores(document)
    assert found == pytest.approx(expected, abs=1e-5)


def test_a_graph_too_large_to_hold_keeps_each_sentences_strongest_edges(case, monkeypatch):
    sentences, document = case
    monkeypatch.setattr(pagerank, "_MOST_EDGES", 3 * len(sentences))
    sentences = [sentence.text for sentence in document.sentences]
    cosines = np.array(
        [[max(0, cosine(a, b)) for b in encoder(sentences)] for a in encoder(sentences)]
    )
    cosines[cosines < np.sort(cosines)[:, [-3]]] = 0
    assert LexRank(encoder=encoder).scores(document) == pytest.approx(stationary(cosines), abs=1e-5)


@pytest.mark.parametrize("few", [0, 400])
def test_lsa(case, few, monkeypatch):
    monkeypatch.setattr(lsa, "_FEW_SENTENCES", few)
    sentences, document = case
    _, values, topics = np.linalg.svd(units(tfidf(sentences)).T)
    expected = np.sqrt(values[:3] ** 2 @ topics[:3] ** 2)
    assert Lsa(topics=3).scores(document) == pytest.approx(expected, abs=1e-5)


def test_sumbasic(case):
    sentences, document = case
    counts = Counter(word for words in sentences for word in words)
    chances = {word: count / counts.total() for word, count in counts.items()}
    expected = []
    for _ in range(4):
        left = [i for i in range(len(sentences)) if i not in expected]
        likeliest = {word for word in chances if chances[word] == max(chances.values())}
        having = [i for i in left if likeliest & {*sentences[i]}] or left
        expected.append(
            max(having, key=lambda i: round(np.mean([*map(chances.get, sentences[i])]), 12))
        )
        chances |= {word: chances[word] ** 2 for word in sentences[expected[-1]]}
    assert chosen(SumBasic(), document, sentences=4) == sorted(expected)


def test_centroid_counts_position_and_first_sentence_within_each_source():
    sources = [lines(1, 4), lines(2, 3)]
    (document,) = as_documents({"documents": list(map(text, sources))}, language="en")
    vectors = tfidf(sources[0] + sources[1])
    central = (vectors > 0) @ vectors.mean(0)
    first = np.r_[vectors[:4] @ vectors[0], vectors[4:] @ vectors[4]]
    position = np.array([1, 3 / 4, 2 / 4, 1 / 4, 1, 2 / 3, 1 / 3])
    expected = (central - central.min()) / np.ptp(central) + 2 * position
    expected += 3 * (first - first.min()) / np.ptp(first)
    ranker = Centroid(centroid_words=99, position_weight=2, first_weight=3)
    assert ranker.scores(document) == pytest.approx(expected, abs=1e-5)


def test_centroid_passes_over_a_near_copy():
    document = Document("Floods closed roads. Roads closed, floods. Owls hoot at night.")
    assert chosen(Centroid(), document, sentences=2) == [0, 2]


def test_pacsum_measures_an_encoders_products_from_their_minimum(case):
    sentences, document = case
    products = (vectors := vectors_of(sentences, encoder)) @ vectors.T
    pairs = products[np.triu_indices(len(sentences), 1)]
    edges = np.triu((products - pairs.min() - 0.3 * np.ptp(pairs)).clip(0), 1)
    found = PacSum(0.3, 0.4, encoder=encoder).scores(document)
    assert found == pytest.approx(0.6 * edges.sum(1) - 0.4 * edges.sum(0), abs=1e-5)


@pytest.mark.parametrize("model", [None, encoder])
def test_far_takes_the_best_set_and_builds_a_long_one_greedily(case, model):
    sentences, document = case
    vectors, scores = units(vectors_of(sentences, model)), Far(encoder=model).scores(document)
    centrality = ((scores - np.min(scores)) / np.ptp(scores)) ** Far.alpha
    pool = np.argsort(-centrality, kind="stable")[:10].tolist()

    def worth(indices):
        return cosine(vectors.max(0), vectors[[*indices]].mean(0)) * centrality[[*indices]].sum()

    best = max(combinations(pool, 3), key=worth)
    assert chosen(Far(encoder=model), document, sentences=3) == sorted(best)
    taken = []
    for _ in range(3):
        taken.append(max((i for i in pool if i not in taken), key=lambda i: worth([*taken, i])))
    assert chosen(Far(encoder=model), document, sentences=3, words=999) == sorted(taken)


def test_hiporank():
    sections = [lines(seed, count) for seed, count in enumerate((4, 1, 5, 3))]
    (document,) = as_documents({"sections": [{"text": text(s)} for s in sections]}, language="en")
    rows = iter(tfidf([words for section in sections for words in section]))
    vectors = [[(v := next(rows)) / np.linalg.norm(v) for _ in section] for section in sections]

    def credit(i, j, count):
        return 1 if min(i, 2 * (count - 1 - i)) <= min(j, 2 * (count - 1 - j)) else -0.3

    expected = []
    for s, section in enumerate(vectors):
        for i, v in enumerate(section):
            local = [credit(i, j, len(section)) * (v @ u) for j, u in enumerate(section) if j != i]
            across = [credit(s, t, 4) * cosine(v, np.mean(u, 0)) for t, u in enumerate(vectors)]
            expected.append(np.mean(local or [0]) + 0.5 * np.mean(across))
    found = HipoRank(lambda1=-0.3, alpha=2, mu=0.5).scores(document)
    assert found == pytest.approx(expected, abs=1e-5)


def test_rake_prefers_phrases_of_words_that_keep_company():
    # Degrees: linear 5, constraints 5, diophantine 3, systems 1.
    document = Document("Systems of linear constraints, and linear diophantine constraints.")
    assert keyphrases(document, 2) == ["linear diophantine constraints", "linear constraints"]


def test_bottleneck_follows_its_category_and_its_fluency_model():
    document = Document("Owls hoot loudly. Rain fell hard. Cats purr softly. Dogs bark daily.")
    assert chosen(Bottleneck(category="rain"), document, sentences=1) == [1]

    def fluency(first, texts):
        return np.array([0 if (first[0], each[0]) == ("R", "D") else -9 for each in texts])

    assert chosen(Bottleneck(fluency_model=fluency), document, sentences=2) == [1, 3]


@pytest.mark.parametrize("weight", [0.3, 0.8])
def test_mmr(case, weight):
    sentences, document = case
    scores, vectors, taken = np.array(LexRank().scores(document)), tfidf(sentences), []
    relevance = (scores - scores.min()) / np.ptp(scores)

    def gain(i):
        nearest = max((cosine(vectors[i], vectors[j]) for j in taken), default=0)
        return weight * relevance[i] - (1 - weight) * nearest

    for _ in range(4):
        taken.append(max((i for i in range(len(sentences)) if i not in taken), key=gain))
    assert chosen(LexRank(), document, sentences=4, mmr=weight) == sorted(taken)


def test_fragments_come_last():
    document = Document("Roads. Floods closed many roads today. Roads! Owls hoot at night, mostly.")
    assert chosen(LexRank(), document, sentences=2) == [0, 2]
    assert chosen(LexRank(), document, sentences=2, fragments=None) == [1, 3]
    assert chosen(LexRank(), document, words=2, fragments=None) == [0, 2]
    assert chosen(LexRank(), document, sentences=3, fragments=None) == [0, 1, 3]
