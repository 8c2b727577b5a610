"""The search against `generate()`, token for token."""

import copy
import random
import weakref

import pytest
import torch
from peft import LoraConfig, get_peft_model
from transformers import GenerationConfig, LogitsProcessorList

from hfsum.decoding.engine import Engine
from hfsum.decoding.search import Limits, _top
from hfsum.decoding.transformer import MODEL_TYPES, TransformerStepper
from tests import tiny

SETTINGS = {
    "greedy": {},
    "greedy, no repeats": {"no_repeat_ngram_size": 2, "repetition_penalty": 1.3},
    "beams": {"num_beams": 4},
    "news": {
        "num_beams": 4,
        "length_penalty": 2.0,
        "early_stopping": True,
        "no_repeat_ngram_size": 3,
    },
    "never stop early": {"num_beams": 3, "early_stopping": "never", "length_penalty": 0.7},
    "short": {"num_beams": 3, "length_penalty": -0.5},
    "several": {"num_beams": 5, "num_return_sequences": 3, "no_repeat_ngram_size": 1},
    "forced": {"num_beams": 2, "forced_bos_token_id": 3, "forced_eos_token_id": 1},
    "banned": {"num_beams": 2, "bad_words_ids": [[9], [10, 11]], "suppress_tokens": [12, 13]},
    "many ends": {"num_beams": 3, "eos_token_id": [1, *range(20, 26)], "repetition_penalty": 1.2},
}


def sources(count, seed=0, longest=40):
    chance = random.Random(seed)
    return [[*chance.choices(range(4, 57), k=chance.randint(1, longest)), 1] for _ in range(count)]


def configured(model, **settings):
    """Three end tokens, so that a random model's outputs end at many different lengths."""
    return GenerationConfig(
        **model.generation_config.to_diff_dict() | {"eos_token_id": [1, 30, 40]} | settings
    )


def stock(model, source, config, limits, **arguments):
    config = copy.deepcopy(config)
    config.update(min_new_tokens=limits.shortest, max_new_tokens=limits.longest)
    if model.config.model_type == "led":
        arguments["global_attention_mask"] = torch.tensor([[1] + [0] * (len(source) - 1)])
    rows = model.generate(torch.tensor([source]), generation_config=config, **arguments)
    ends = config.eos_token_id
    return [
        row[: next((i + 1 for i, token in enumerate(row) if token in ends), None)]
        for row in rows[:, 1:].tolist()
    ]


def assert_same(model, config, inputs, **arguments):
    limits = [Limits(index % 3 * 2, 9 + index % 4 * 3) for index in range(len(inputs))]
    expected = [stock(model, s, config, limit) for s, limit in zip(inputs, limits, strict=True)]
    assert Engine(model).generate(inputs, config, limits, **arguments) == expected
    assert len({str(output) for output in expected}) > len(inputs) / 2


@pytest.fixture
def steps(monkeypatch):
    """The number of documents at each step of our own search."""
    sizes, step = [], TransformerStepper.step
    monkeypatch.setattr(TransformerStepper, "step", lambda s, t: sizes.append(len(t)) or step(s, t))
    return sizes


@pytest.mark.parametrize("kind", ["t5", "bart"])
@pytest.mark.parametrize("name", SETTINGS)
def test_each_setting_means_what_it_does_in_generate(kind, name, steps):
    model = tiny.model(kind, spread=3)
    assert_same(model, configured(model, **SETTINGS[name]), sources(8))
    assert steps[0] == 8 > steps[-1]


@pytest.mark.parametrize("kind", MODEL_TYPES)
def test_each_architecture_matches_across_batches_and_encoder_groups(kind, steps):
    model = tiny.model(kind, spread=3)
    assert_same(model, configured(model, num_beams=3), sources(9, 1, longest=250), batch_size=7)
    assert steps[0] == 7


@pytest.mark.parametrize(
    "settings",
    [
        {"top_k": 0},
        {"temperature": 0.7, "top_p": 0.9},
        {"top_k": 5, "min_p": 0.1, "num_return_sequences": 4},
    ],
)
def test_sampling_draws_the_tokens_that_generate_draws(settings, steps):
    model = tiny.model("bart", spread=2)
    config, engine = configured(model, do_sample=True, **settings), Engine(model)
    for seed, source in enumerate(sources(4)):
        torch.manual_seed(seed)
        expected = stock(model, source, config, Limits(2, 15))
        torch.manual_seed(seed)
        assert engine.generate([source], config, [Limits(2, 15)]) == [expected]
    assert steps


@pytest.mark.parametrize(
    ("kind", "settings"), [("blenderbot-small", {}), ("bart", {"encoder_no_repeat_ngram_size": 1})]
)
def test_other_architectures_and_rare_settings_go_through_generate(kind, settings, steps):
    model = tiny.model(kind, spread=3)
    model.generation_config.max_new_tokens = 30  # a checkpoint's own, which the limits must beat
    assert_same(model, configured(model, num_beams=2, **settings), sources(5))
    assert not steps


def test_a_scorer_is_applied_as_a_logits_processor_would_be():
    def favour_sevens(tokens, scores):
        return scores + 3.0 * (torch.arange(scores.shape[1]) % 7 == tokens.shape[1] % 7)

    model, (source,) = tiny.model("bart", spread=3), sources(1)
    config, limits = configured(model, num_beams=3), Limits(8, 12)
    processors = LogitsProcessorList([favour_sevens])
    expected = stock(model, source, config, limits, logits_processor=processors)
    assert Engine(model).generate([source], config, [limits], scorers=processors) == [expected]
    assert expected != stock(model, source, config, limits)


def test_a_model_with_unmerged_adapters_matches():
    adapters = LoraConfig(r=2, target_modules="all-linear", init_lora_weights=False)
    model = get_peft_model(tiny.model(spread=3), adapters).get_base_model().eval()
    assert_same(model, configured(model, num_beams=2), sources(5))


def test_an_engine_frees_its_weights_without_the_cycle_collector():
    model = tiny.model()
    engine = Engine(model)
    engine.generate(sources(2), configured(model), [Limits(0, 3)] * 2)
    packed = weakref.ref(engine._stepped.model.lm_head)
    del engine
    assert packed() is None


def test_searching_leaves_the_model_as_it_was():
    model, inputs = tiny.model(spread=3, dropout=0.5), torch.tensor([[5, 6, 7, 1]])
    before, layout = model(inputs, labels=inputs).logits, repr(model)
    Engine(model.train(), "int8").generate(sources(2), configured(model), [Limits(0, 5)] * 2)
    assert model.training and repr(model) == layout
    assert torch.equal(model.eval()(inputs, labels=inputs).logits, before)


@pytest.mark.parametrize("size", [50, 4096, 50_264])
def test_the_top_of_wide_rows_is_torchs(size):
    scores = torch.randn(6, size, generator=torch.Generator().manual_seed(0))
    scores[0, -3:] += 10
    scores[1, 200:208] += 10
    torch.testing.assert_close(_top(scores, 8), tuple(scores.topk(8)))
