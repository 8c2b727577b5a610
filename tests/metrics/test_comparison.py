import json

import pytest

from hfsum.errors import UserError
from hfsum.metrics.comparison import compare
from hfsum.metrics.rouge import rouge

REFERENCES = ["the cat sat on a mat"] * 20


def test_each_system_scores_as_it_does_alone_and_keeps_its_place():
    systems = {"weak": ["the dog"] * 20, "strong": ["the cat sat"] * 10 + ["a mat"] * 10}
    results = json.loads(json.dumps(compare(systems, REFERENCES)))
    for result, (name, predictions) in zip(results, systems.items(), strict=True):
        assert result.items() >= (rouge(predictions, REFERENCES) | {"system": name}).items()


def test_each_metric_tests_against_its_own_best_system():
    systems = {"shuffled": ["mat a on sat cat the"] * 20, "short": ["the cat sat"] * 20}
    shuffled, short = compare(systems, REFERENCES)
    assert shuffled["rouge1_p_value"] is None and short["rouge1_p_value"] < 0.001
    assert short["rouge2_p_value"] is None and shuffled["rouge2_p_value"] < 0.001


def test_a_small_steady_gap_is_significant_though_the_intervals_overlap():
    words = [f"w{i}" for i in range(40)]
    systems = {
        name: [" ".join(words[: length + extra]) for length in range(1, 31)]
        for name, extra in (("best", 1), ("close", 0))
    }
    best, close = compare(systems, [" ".join(words)] * 30, language="en")
    assert close["rouge1_interval"][1] > best["rouge1"]
    assert close["rouge1_p_value"] < 0.001
    low, high = close["rouge1_gap_interval"]
    assert low < close["rouge1"] - best["rouge1"] < high < 0 and best["rouge1_gap_interval"] is None


def test_neither_a_copy_nor_a_single_example_is_significant():
    assert compare({"a": REFERENCES, "b": REFERENCES}, REFERENCES)[1]["rouge1_p_value"] == 1
    assert compare({"a": ["cat"], "b": ["dog"]}, ["cat"])[1]["rouge1_p_value"] == 1


def test_mistakes_name_the_system():
    with pytest.raises(UserError, match=r"1 in systems\['b'\] but 20"):
        compare({"a": REFERENCES, "b": ["cat"]}, REFERENCES)
    with pytest.raises(UserError, match="no systems"):
        compare({}, REFERENCES)
