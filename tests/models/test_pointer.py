"""The pointer-generator against a plain reference, and at its edges."""

import pytest
import torch
from transformers import GenerationConfig

from benchmarks.pointer_reference import ReferencePointer, hfsum_name
from hfsum.decoding.engine import Engine
from hfsum.decoding.search import Limits
from tests import tiny

# The vocabulary has 20 ids. Sources repeat words, and have words outside it.
SOURCES = torch.tensor([[5, 20, 7, 5, 21, 20, 2], [9, 9, 20, 2, 0, 0, 0], [4, 2, 0, 0, 0, 0, 0]])
LABELS = torch.tensor([[20, 5, 11, 21, 2], [9, 20, 2, -100, -100], [1, 4, 4, 13, 2]])


def pointer(**parts):
    return tiny.recurrent(**{"copying": True, "coverage": True} | parts)


def test_loss_and_gradients_equal_the_reference():
    model = pointer()
    reference = ReferencePointer(model.state_dict())
    ours, theirs = model(SOURCES, labels=LABELS).loss, reference.loss(SOURCES, LABELS)
    torch.testing.assert_close(ours, theirs)
    (ours + theirs).backward()
    gradients = {hfsum_name(name): weight.grad for name, weight in reference.named_parameters()}
    assert all(gradient.abs().max() > 1e-4 for gradient in gradients.values())
    torch.testing.assert_close({n: w.grad for n, w in model.named_parameters()}, gradients)


def test_beams_equal_the_reference():
    model = pointer()
    reference, sources = ReferencePointer(model.state_dict()), [s[s > 0] for s in SOURCES]
    config = GenerationConfig(
        num_beams=3, early_stopping=True, decoder_start_token_id=0, eos_token_id=2
    )
    ours = Engine(model).generate([s.tolist() for s in sources], config, [Limits(3, 8)] * 3)
    assert ours == [[reference.beam_search(source, 3, 3, 8)] for source in sources]
    assert max(ours[0][0]) >= 20


@pytest.mark.parametrize(
    "parts",
    [
        {"output_size": 8},
        {"selective_read": True},
        {"attention": "temporal", "decoder_attention": True, "shared_output": True},
        {"copying": False},
    ],
    ids=str,
)
def test_the_training_shortcut_equals_the_whole_distribution(parts):
    model = pointer(**parts)
    inputs = model.prepare_decoder_input_ids_from_labels(LABELS)
    logits = model(SOURCES, decoder_input_ids=inputs).logits
    torch.testing.assert_close(logits.exp().sum(-1), torch.ones(3, 5))

    copyable = (SOURCES[:, None] == LABELS[..., None]).any(-1) & model.config.copying
    labels = LABELS.where(copyable | (model.config.output_size > LABELS), 1)
    whole = logits.gather(2, labels.clamp_min(0)[..., None])[..., 0] * (LABELS >= 0)
    short = model(SOURCES, labels=LABELS).log_likelihoods
    torch.testing.assert_close(short, whole)
    weights = list(model.parameters())
    torch.testing.assert_close(*(torch.autograd.grad(x.sum(), weights) for x in (short, whole)))


def test_several_summaries_can_share_one_reading_of_their_source():
    model, labels = pointer(selective_read=True), torch.cat([LABELS, LABELS.flip(0)])
    shared = model(SOURCES, labels=labels).loss
    repeated = model(SOURCES.repeat_interleave(2, 0), labels=labels).loss
    weights = list(model.parameters())
    torch.testing.assert_close(*(torch.autograd.grad(x, weights) for x in (shared, repeated)))


@pytest.mark.parametrize("bias", [-200.0, 200.0])
def test_a_saturated_gate_leaves_loss_and_gradients_finite(bias):
    model = pointer()
    model.decoder.gate.bias.data.fill_(bias)
    model.decoder.additive.score.weight.data *= 1000
    loss = model(SOURCES, labels=LABELS).loss
    loss.backward()
    assert loss.isfinite() and all(weight.grad.isfinite().all() for weight in model.parameters())


def test_padding_on_the_left_changes_nothing():
    model = pointer()
    left = torch.stack([row.roll(int((row == 0).sum())) for row in SOURCES])
    torch.testing.assert_close(model(left, labels=LABELS).loss, model(SOURCES, labels=LABELS).loss)


def test_mixed_precision_gives_nearly_the_same_loss():
    for model in (pointer(selective_read=True), pointer(attention="temporal", text_gate=True)):
        with torch.autocast("cpu", torch.bfloat16):
            mixed = model(SOURCES, labels=LABELS).loss
        mixed.backward()
        torch.testing.assert_close(mixed, model(SOURCES, labels=LABELS).loss, atol=0, rtol=0.05)


def test_own_tokens_are_fed_in_training_alone():
    model, plain = pointer(own_tokens=1.0), pointer()
    gold = plain.prepare_decoder_input_ids_from_labels(LABELS)
    guesses = plain(SOURCES, decoder_input_ids=gold).logits.argmax(-1)
    inputs = torch.cat([gold[:, :1], guesses[:, :-1]], 1)
    assert model(SOURCES, labels=LABELS).loss == plain(SOURCES, labels=LABELS).loss
    expected = plain(SOURCES, decoder_input_ids=inputs, labels=LABELS).loss
    torch.testing.assert_close(model.train()(SOURCES, labels=LABELS).loss, expected)


def test_the_text_gate_scales_each_word_before_a_second_reading():
    encoder, source = tiny.recurrent(text_gate=True).encoder, SOURCES[:1]
    words, present = encoder.embed(source), source > 0
    mean = encoder.lstm(words, present)[0][0].mean(0)
    gates = torch.stack([torch.sigmoid(mean @ encoder.gate.weight.T @ x) for x in words[0]])
    expected = encoder.lstm(words * gates[:, None], present)[0]
    torch.testing.assert_close(encoder(source).last_hidden_state, expected)


def test_topics_change_what_is_generated_and_not_where_the_model_looks():
    model = pointer(topics=2, topic_words=3)
    model.encoder.topics.counts[4:8, 0] = model.encoder.topics.counts[9:12, 1] = 50
    assert model.encoder(SOURCES).topic_words[..., 0].tolist() == [[1] * 3, [0] * 3, [1] * 3]
    before = model(SOURCES, labels=LABELS)
    model.encoder.topics.counts.copy_(model.encoder.topics.counts.flip(1))
    after = model(SOURCES, labels=LABELS)
    assert before.penalties.equal(after.penalties)
    assert not before.log_likelihoods.allclose(after.log_likelihoods)
