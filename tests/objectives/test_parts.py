"""The objectives' parts, against derivations by hand."""

import math
from types import SimpleNamespace

import pytest
import torch

from hfsum import UserError
from hfsum.decoding.choosers import Diverse
from hfsum.decoding.view import inference_view
from hfsum.models.discriminator import Discriminator, DiscriminatorConfig
from hfsum.training.objectives import rewards
from hfsum.training.objectives.adversarial import squared_mmd
from hfsum.training.objectives.judge import human_logits
from hfsum.training.objectives.negatives import Bigrams, Contrasts
from hfsum.training.objectives.policy import Policy, score
from hfsum.training.objectives.ranking import ranking_loss
from tests import tiny


def test_the_ranking_loss_is_brios():
    scores, worth = torch.tensor([[-1.0, -2.0, -1.5]]), torch.tensor([[0.1, 0.9, 0.5]])
    # Best first, the scores are -2, -1.5 and -1: two pairs one rank apart, and one pair two apart.
    assert ranking_loss(scores, worth, 0.1).item() == pytest.approx((0.6 + 0.6) / 2 + 1.2)
    assert ranking_loss(scores, -worth, 0.1).item() == 0
    assert ranking_loss(scores, torch.ones(1, 3), 0.1).item() == 0


def test_diverse_hypotheses_pay_for_each_earlier_use_of_a_token():
    logits = torch.tensor([0.0, 1.5, 3.0, -9.0]).repeat(1, 4, 1)
    assert Diverse(1.0)(logits).tolist() == [[2, 2, 1, 2]]


def test_the_feature_distance_of_two_points():
    real, written = torch.zeros(1, 2), torch.tensor([[3.0, 4.0]])
    kernel = sum(math.exp(-2 / width) for width in (0.5, 1, 2)) / 3  # the mean distance is half
    assert squared_mmd(real, written).item() == pytest.approx(2 - 2 * kernel)
    assert squared_mmd(written, written).item() == 0


def test_bigram_probabilities():
    model = Bigrams([[1, 2], [1, 3]])
    first, second = (2 + 1 * 3 / 8) / (2 + 1), (1 + 2 * 2 / 8) / (2 + 2)
    assert model([1, 2]) == pytest.approx(math.log(first * second))
    assert sum(math.exp(model([word])) for word in (1, 2, 3, 99)) == pytest.approx(1)


@pytest.mark.parametrize("both", [False, True])
def test_the_discriminator_ignores_padding_and_neighbours(both):
    model = Discriminator(DiscriminatorConfig(vocab_size=9, reads_document=both)).eval()
    rows = torch.tensor([[3, 4, 12, 5, 6, 2], [7, 2, -100, -100, -100, -100]])
    sources = torch.tensor([[5, 2, 0, 0], [8, 7, 6, 2]])
    batch = {"input_ids": sources, "attention_mask": sources.sign()}
    together = human_logits(model, batch, rows, torch.tensor([1, 0]))
    torch.testing.assert_close(
        together[1:], model(rows[1:, :2], model.code(sources[:1, :2])).logits
    )
    swapped = human_logits(model, batch, rows, torch.tensor([0, 1]))
    assert swapped.allclose(together) != both
    certain = torch.eye(13)[rows[rows >= 0]]
    torch.testing.assert_close(model.soft_code(certain, rows), model.code(rows))


@pytest.mark.parametrize("kind", ["t5", "bart", "led"])
def test_one_encoding_scores_every_summary_as_the_stock_loss_does(kind):
    model, sources = tiny.model(kind, spread=2), torch.tensor([[9, 8, 7, 1], [20, 1, 0, 0]])
    summaries = torch.tensor([[[5, 6, 1], [7, 1, -100]], [[8, 1, -100], [9, 9, 9]]])
    batch = {"input_ids": sources, "attention_mask": sources.sign()}
    scored = score(inference_view(model, None), batch, summaries, smoothing=0.1)
    for document, row in [(0, 1), (1, 1)]:
        source, labels = (x[x > 0][None] for x in (sources[document], summaries[document, row]))
        first = {"global_attention_mask": (source == source[0, 0]).long()} if kind == "led" else {}
        stock = model(input_ids=source, labels=labels, **first)
        smooth = torch.nn.CrossEntropyLoss(label_smoothing=0.1)(stock.logits[0], labels[0])
        log_probs, penalties = (x[document, row].sum() / labels.numel() for x in scored[1:3])
        torch.testing.assert_close((-log_probs, penalties - log_probs), (stock.loss, smooth))


def contrasted(kinds, targets):
    examples = [SimpleNamespace(target=torch.tensor(each).numpy()) for each in targets]
    model, source = tiny.recurrent(copying=True, output_size=8), [9, 20, 2]
    texts = SimpleNamespace(indices=[0], sources=[SimpleNamespace(tokens=source)])
    batch = {"input_ids": torch.tensor([source]), "labels": torch.tensor(targets[:1])}
    batch |= {"texts": texts, "attention_mask": torch.ones(1, 3)}
    policy = Policy(model, 4)
    return Contrasts(kinds, examples)(policy, batch)[0].tolist(), policy, batch


def test_peoples_summaries_hold_only_words_that_the_generator_could_write():
    (own, other), *_ = contrasted(["mismatched"], [[9, 10, 20, 5], [21, 9, 2]])
    assert (own, other) == ([9, 1, 20, 5], [1, 9, 2, -100])


def test_mmi_passes_over_a_beam_that_is_likely_without_the_document():
    _, policy, batch = contrasted(["mmi"], [[5, 2]])
    best = [token for token in policy.beams(batch, 4)[0, 0].tolist() if token >= 0]
    (_, negative), *_ = contrasted(["mmi"], [[5, 2], *[best] * 1000])
    beams = [[t for t in beam if t >= 0] for beam in policy.beams(batch, 4)[0].tolist()]
    assert [token for token in negative if token >= 0] in beams[1:]


def test_built_in_rewards():
    pair = ["source"] * 2, ["the cat cat sat the cat", "猫在睡觉"], ["the cat sat", "猫在吃饭"]
    assert rewards.length(*pair) == [0.5, 1]
    assert rewards.repetition(*pair) == [4 / 6, 1]
    assert rewards.text_reward("rouge1", "zh")(*pair) == pytest.approx([2 / 3, 0.5])


def test_rewards_can_be_given_in_any_of_the_usual_ways(tmp_path):
    (tmp_path / "mine.py").write_text("def short(sources, summaries, references): return [7]")
    assert rewards.weighted_rewards("ROUGE2=2, length") == {"rouge2": 2, "length": 1}
    assert rewards.weighted_rewards(["rougel", len]) == {"rougeL": 1, len: 1}
    assert rewards.weighted_rewards({"math:floor": "-1e-1"}) == {math.floor: -0.1}
    (own,) = rewards.weighted_rewards(f"{tmp_path}/mine.py:short")
    assert rewards.text_reward(own, "en")([""], [""], [""]) == [7]


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ("rouge3", "Did you mean 'rouge"),
        ("nowhere.py:f", "cannot be found"),
        ("math:pi", "not a function"),
        ("length=much", "Give a number"),
        ({"length": 0}, "gives nothing a weight"),
    ],
    ids=str,
)
def test_a_wrong_reward_is_named(given, message):
    with pytest.raises(UserError, match=message):
        rewards.weighted_rewards(given)


@pytest.mark.parametrize("result", [[1.0], [1.0, math.nan], None, 3], ids=str)
def test_a_reward_must_give_a_finite_number_for_each_summary(result):
    with pytest.raises(UserError, match="one finite number for each"):
        rewards.text_reward(lambda *_: result, "en")(*[["a", "b"]] * 3)
