import evaluate
import pytest

from hfsum.errors import UserError
from hfsum.metrics.adapter import RougeMetric
from hfsum.metrics.rouge import rouge


@pytest.fixture
def metric(tmp_path):
    return RougeMetric(cache_dir=str(tmp_path))


@pytest.mark.parametrize(
    "references", [["the cat", ["no", "a dog"]], [["no", "the cat"], "a dog"]], ids=str
)
def test_single_and_several_references_mix_in_either_order(metric, references):
    assert isinstance(metric, evaluate.Metric)
    assert metric.compute(predictions=["the cat", "a dog"], references=references)["rouge2"] == 100


def test_rows_added_in_steps_score_as_one_call_does(metric):
    metric.add(prediction="股市大涨", reference=["股市大跌", "地震"])
    metric.add_batch(predictions=[{"summary_text": "今天下雨"}], references=["明天下雨"])
    expected = rouge(["股市大涨", "今天下雨"], [["股市大跌", "地震"], "明天下雨"])
    assert metric.compute() == expected


def test_compute_takes_the_options_of_rouge(metric):
    assert metric.compute(predictions=["cats"], references=["cat"], language="de")["rouge1"] == 0


def test_mistakes_are_reported_when_rows_are_added(metric):
    with pytest.raises(UserError, match="is empty"):
        metric.add(prediction="a", reference="")
