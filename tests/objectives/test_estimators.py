"""Policy gradients and rollouts, on models so small that every output can be listed."""

from itertools import product
from types import SimpleNamespace

import pytest
import torch
from transformers import TrainingArguments

from hfsum.decoding.choosers import draw
from hfsum.models.loading import processor_for
from hfsum.models.recurrent import tokenizing
from hfsum.training.batching import Batches
from hfsum.training.corpus import Corpus
from hfsum.training.dropout import without_dropout
from hfsum.training.examples import Examples
from hfsum.training.objectives import Adversarial, Rloo, SelfCritical
from hfsum.training.objectives.base import Run
from hfsum.training.objectives.policy import Policy
from tests import tiny

LONGEST = 3
ALONE = SimpleNamespace(reduce=lambda value, how: value)


def taste(sources, summaries, references):
    return [summary.count("b") + 2 * summary.startswith("a") for summary in summaries]


class World:
    """One document, a model with dropout and misleading decoding rules, and all its outputs."""

    def __init__(self, kind, tmp_path):
        tokenizer = tokenizing.with_words(tokenizing.splitter("words", "en"), ["a", "b"])
        if kind == "pointer":  # "c" can only be copied
            parts = {"copying": True, "selective_read": True, "dropout": 0.5, "word_dropout": 0.5}
            self.model, text = tiny.recurrent(vocab_size=5, output_size=5, **parts), "a c b"
        else:
            settings = {"vocab_size": 5, "eos_token_id": 2, "d_model": 16}
            self.model, text = tiny.model(kind, dropout=0.5, spread=2, **settings), "a b b"
        self.model.generation_config.update(
            eos_token_id=2, no_repeat_ngram_size=1, suppress_tokens=[3], min_length=4
        )
        processor = processor_for(self.model.config, tokenizer)
        processor = type(processor)(**vars(processor) | {"max_target_length": LONGEST})
        self.examples = Examples(Corpus.of([{"document": text, "summary": "b"}], ""), processor)
        self.args = TrainingArguments(tmp_path, use_cpu=True)
        words = [id for id in range(6 if kind == "pointer" else 5) if id != 2]
        outputs = [[*start, 2] for n in range(LONGEST) for start in product(words, repeat=n)]
        outputs += map(list, product(words, repeat=LONGEST))
        self.outputs = torch.tensor([row + [-100] * (LONGEST - len(row)) for row in outputs])

    def started(self, objective):
        objective.start(Run(lambda: self.model, self.examples, self.args, ALONE, False))
        return objective

    def batch(self, copies):
        return Batches(self.examples, self.model, with_texts=True).__getitems__([0] * copies)

    def log_probs(self):
        """Of every output, from the model's plain logits."""
        tokens = self.outputs.clamp_min(0)
        inputs = torch.cat([torch.zeros_like(tokens[:, :1]), tokens[:, :-1]], 1)
        source = self.batch(len(tokens))["input_ids"]
        logits = self.model.eval()(input_ids=source, decoder_input_ids=inputs).logits
        chosen = logits.log_softmax(-1).gather(2, tokens[..., None])[..., 0]
        return (chosen * (self.outputs >= 0)).sum(1)

    def gradient(self, value):
        found = torch.autograd.grad(value, list(self.model.parameters()), allow_unused=True)
        return torch.cat([each.flatten() for each in found if each is not None])


@pytest.mark.parametrize(
    ("kind", "make", "options"),
    [
        ("pointer", SelfCritical, {"rewards": taste}),
        ("pointer", Rloo, {"rewards": taste}),
        ("pointer", Rloo, {"rewards": taste, "kl_weight": 1.0}),
        ("pointer", Adversarial, {}),
        ("pointer", Adversarial, {"rollouts": 2, "samples": 2, "discriminator_reads": "both"}),
        ("pointer", Adversarial, {"rollouts": 2, "samples": 3, "rollout_stride": 2}),
        ("bart", SelfCritical, {"rewards": taste}),
    ],
    ids=["self-critical", "rloo", "kl", "adversarial", "rollouts", "stride", "bart"],
)
def test_the_mean_gradient_is_the_exact_one(kind, make, options, tmp_path):
    world = World(kind, tmp_path)
    untrained = {"discriminator_steps": 0} if make is Adversarial else {}
    objective = world.started(make(likelihood_weight=0, **options, **untrained))
    start = world.log_probs().detach()
    if "kl_weight" in options:
        world.model.output.bias.data += torch.tensor([1.0, -1, 0, 1, -1])
    if make is Adversarial:  # so that its rewards differ much
        objective.adversary.model.head[-1].weight.data *= 30
        objective.adversary.learn = lambda *_: None

    log_probs = world.log_probs()
    assert log_probs.exp().sum().item() == pytest.approx(1)
    rewards = objective.judge(world.batch(1), world.outputs[None])[0]
    gains = rewards - options.get("kl_weight", 0) * (log_probs - start)
    exact = world.gradient(-(log_probs.exp() * gains).sum())

    copies = 1500
    with without_dropout(world.model.train()):
        estimate = world.gradient(objective.loss(world.model, world.batch(copies)).total / copies)
    assert (estimate - exact).norm() < 0.1 * exact.norm()


@pytest.mark.parametrize("kind", ["pointer", "t5", "bart"])
@pytest.mark.parametrize("stride", [1, 2])
def test_rollouts_converge_to_the_exact_values(kind, stride, tmp_path):
    world = World(kind, tmp_path)
    rewards = {taste: 1, "discriminator": 1}
    objective = world.started(
        Adversarial(rewards=rewards, rollouts=600, rollout_stride=stride, discriminator_steps=0)
    )
    batch, chances = world.batch(1), world.log_probs().detach().exp()
    worth = objective.judge(batch, world.outputs[None])[0]
    samples = torch.tensor([[[3, 4, 4], [4, 2, -100], [4, 3, 2]]])
    own = objective.judge(batch, samples)
    values = objective.values(Policy(world.model, LONGEST), batch, samples, own)[0]
    for sample, estimates in zip(samples[0], values, strict=True):
        for number, estimate in enumerate(estimates):
            length = number * stride
            weights = chances * (world.outputs[:, :length] == sample[:length]).all(1)
            assert abs(estimate - weights @ worth / weights.sum()) < 0.15
    assert values.std() > 0.5


@pytest.mark.parametrize("kind", ["t5", "bart"])
def test_forked_branches_go_on_as_their_own_documents_would(kind, monkeypatch):
    """With the likeliest token for a sample, each rollout is one that `generate()` can check."""
    monkeypatch.setattr("hfsum.decoding.rollouts.draw", lambda logits: logits.argmax(-1))
    model, sources = tiny.model(kind, spread=3), [[9, 8, 7, 1], [20, 21, 22, 23, 24, 1], [30, 1]]
    model.generation_config.eos_token_id = list(range(10, 57, 3))
    samples = torch.tensor([[[8, 9, 11, 12, 14]], [[30, 32, -100, -100, -100]], [[5, 6, 5, 6, 5]]])
    texts = SimpleNamespace(sources=[SimpleNamespace(tokens=tokens) for tokens in sources])
    rollouts = Policy(model, 8).complete({"texts": texts}, samples, 2, 1)
    assert len({rollout[:2] for rollout in rollouts}) == 12
    for document, prefix, tokens in rollouts:
        given = torch.tensor([[0, *samples[document, 0, :prefix]]])
        stock = model.generate(
            torch.tensor([sources[document]]), decoder_input_ids=given, max_length=9
        )
        assert tokens.tolist() == stock[:, 1:].tolist() * 2


@pytest.mark.parametrize("size", [5, 256, 300])
def test_draws_follow_the_distribution(size):
    torch.manual_seed(0)
    logits = 2 * torch.randn(size)
    logits[1], logits[-1] = -torch.inf, 5
    counts = draw(logits.repeat(5000, 4, 1)).flatten().bincount(minlength=size)
    torch.testing.assert_close(counts / 20_000, logits.softmax(0), atol=0.012, rtol=0)
    assert counts[1] == 0
