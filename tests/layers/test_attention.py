"""Each attention against its equation, one step at a time."""

import pytest
import torch

from hfsum.layers import additive
from hfsum.layers.attention import DecoderAttention, TemporalAttention, TopicAttention


@pytest.fixture(autouse=True)
def seed():
    torch.manual_seed(0)


def test_additive_attention_has_the_gradients_of_its_equation(monkeypatch):
    monkeypatch.setattr(additive, "_CPU_BLOCK", 2 * 2 * 5 * 6)  # two documents, then one
    layer, mask = additive.AdditiveAttention(4, 6, coverage=True), torch.zeros(3, 5)
    mask[1, 3:] = -1e30
    inputs = [torch.randn(s, requires_grad=True) for s in ((3, 5, 6), (3, 2, 4, 4), (3, 2, 5))]
    keys, queries, covered = inputs
    steps, total = [], covered
    for query in queries.unbind(2):
        inside = keys[:, None] + layer.query(query)[:, :, None] + layer.coverage(total[..., None])
        steps.append((layer.score(inside.tanh())[..., 0] + mask[:, None]).softmax(-1))
        total = total + steps[-1]
    results = layer(keys, queries, mask, covered), torch.stack(steps, 2)
    torch.testing.assert_close(*results)
    outer, leaves = torch.randn(3, 2, 4, 5), [*inputs, *layer.parameters()]
    torch.testing.assert_close(*(torch.autograd.grad(each, leaves, outer) for each in results))


@pytest.mark.parametrize("decay", [1.0, 0.7])
def test_temporal_attention_divides_by_its_fading_past(decay):
    layer, states, queries = TemporalAttention(3, 4, decay), torch.randn(5, 4), torch.randn(6, 3)
    scores = (layer.query(queries) @ states.T).exp()
    expected = torch.stack(
        [
            scores[t] / (sum(decay ** (t - 1 - j) * scores[j] for j in range(t)) if t else 1)
            for t in range(6)
        ]
    )
    weights, _ = layer(states[None], queries[None, None], torch.zeros(1, 5), None)
    torch.testing.assert_close(weights[0, 0], expected / expected.sum(1, keepdim=True))


def test_temporal_attention_survives_scores_that_overflow_exp():
    states, queries = 300 * torch.randn(1, 5, 4), torch.randn(1, 1, 6, 3)
    weights, _ = TemporalAttention(3, 4, 1.0)(states, queries, torch.zeros(1, 5), None)
    torch.testing.assert_close(weights.sum(-1), torch.ones(1, 1, 6))


def test_decoder_attention_reads_earlier_states_alone():
    layer, states = DecoderAttention(3), torch.randn(4, 3)
    later = [(states[:t] @ layer.query(states[t])).softmax(0) @ states[:t] for t in (1, 2, 3)]
    expected = torch.stack([torch.zeros(3), *later])
    torch.testing.assert_close(layer(states[None, None], 4)[0, 0], expected)


def test_topic_attention_mixes_the_topic_words():
    layer = TopicAttention(topics=3, query_size=4, state_size=6)
    words, final, previous = torch.rand(5, 3), torch.randn(6), torch.randn(4)
    inside = layer.word(words) + layer.document(final) + layer.attention.query(previous)
    expected = layer.output(layer.attention.score(inside.tanh())[:, 0].softmax(0) @ words)
    result = layer(words[None], final[None], previous[None, None, None])
    torch.testing.assert_close(result[0, 0, 0], expected)
