import math
import random

import pytest
from rouge_score.rouge_scorer import RougeScorer

from hfsum.metrics.oracle import GreedyOracle

PEER = RougeScorer(["rouge1", "rouge2"], use_stemmer=True)
WORDS = ["the", "cat", "cats", "runs", "running", "dog", "far", "home", "a", "red", "..."]


def plain_oracle(sentences, references, count, budget, stop):
    chosen, reached = [], 0
    while count is None or len(chosen) < count:
        best = None
        for index in range(len(sentences)):
            text = " ".join(sentences[i] for i in sorted([*chosen, index]))
            if index not in chosen and len(text.split()) <= budget:
                scores = PEER.score_multi(references, text)
                score = (scores["rouge1"].fmeasure + scores["rouge2"].fmeasure) / 2
                if best is None or score > best[0]:
                    best = score, index
        if best is None or (stop and best[0] <= reached):
            break
        reached = best[0]
        chosen.append(best[1])
    return chosen


@pytest.mark.parametrize("stop", [True, False])
@pytest.mark.parametrize(("count", "budget"), [(None, math.inf), (3, math.inf), (None, 9), (2, 6)])
def test_search_equals_a_plain_loop_over_rouge_score(count, budget, stop):
    generator = random.Random(0)

    def texts(most, length):
        lengths = (generator.randint(1, length) for _ in range(generator.randint(1, most)))
        return [" ".join(generator.choices(WORDS, k=k)) for k in lengths]

    for _ in range(15):
        sentences, references = texts(8, 6), texts(3, 15)
        costs = [len(sentence.split()) for sentence in sentences]
        oracle = GreedyOracle(sentences, references, "en")
        found = oracle.search(count, costs=costs, budget=budget, stop_at_no_gain=stop)
        assert found == plain_oracle(sentences, references, count, budget, stop)


@pytest.mark.parametrize(
    "sentences",
    [
        ["今天下雨。", "股市大涨。", "他在读书。", "油价回落。"],
        ["Идёт дождь.", "Рынок вырос.", "Он читает.", "Нефть дешевеет."],
        ["ฝนตก", "หุ้นขึ้น", "เขาอ่าน", "น้ำมันลด"],
    ],
)
def test_labels_are_found_in_any_script(sentences):
    assert sorted(GreedyOracle(sentences, [f"{sentences[1]} {sentences[3]}"]).search()) == [1, 3]


def test_nothing_is_chosen_without_overlap_or_sentences():
    assert GreedyOracle(["A dog ran."], ["The cat sat."]).search() == []
    assert GreedyOracle([], ["The cat sat."]).search() == []
