from dataclasses import replace

import pytest
import torch
from transformers import GenerationConfig, pipeline

import hfsum
from hfsum.decoding.engine import Engine
from hfsum.decoding.search import Limits
from hfsum.models.loading import processor_for
from hfsum.text.document import Document
from hfsum.training.batching import Batches
from hfsum.training.corpus import Corpus
from hfsum.training.examples import Examples
from hfsum.training.objectives.likelihood import Likelihood, WholeText
from tests import tiny

CHAT = (
    "{% for turn in messages %}{{ 'ran' if turn.role == 'user' else 'run' }} "
    "{{ turn.content }} </s> {% endfor %}: run"
)


@pytest.fixture(params=["gpt2", "llama"])
def model(request):
    return tiny.causal(request.param, initializer_range=0.3)


@pytest.mark.parametrize("beams", [1, 3])
def test_our_search_writes_what_stock_generate_does(model, beams):
    sources, limits = [[7, 8, 9, 10, 11], [12], [13, 14, 15]], [Limits(0, n) for n in (4, 8, 6)]
    config = GenerationConfig(
        num_beams=beams, decoder_start_token_id=6, eos_token_id=1, pad_token_id=0
    )
    ours = Engine(model).generate(sources, config, limits)
    for source, limit, (tokens,) in zip(sources, limits, ours, strict=True):
        stock = model.generate(torch.tensor([[*source, 6]]), config, max_new_tokens=limit.longest)
        assert stock[0, len(source) + 1 :].tolist() == tokens


@torch.no_grad()
def test_the_losses_are_the_stock_one_on_the_summary_or_on_everything(model):
    processor = processor_for(model.config, tiny.tokenizer())
    model.generation_config.decoder_start_token_id = processor.start_token
    examples = Examples(Corpus.of(tiny.rows(3, ragged=True), "rows"), processor)
    batch = Batches(examples, model).__getitems__([0, 1, 2])
    for objective in (Likelihood(), WholeText()):
        total, units = 0, 0
        for source, target in map(examples.__getitem__, range(3)):
            tokens = torch.tensor([[*source, processor.start_token, *target]])
            count = tokens.shape[1] - 1 if isinstance(objective, WholeText) else len(target)
            labels = tokens.where(torch.arange(tokens.shape[1]) >= tokens.shape[1] - count, -100)
            total, units = total + model(tokens, labels=labels).loss * count, units + count
        torch.testing.assert_close(objective.loss(model, batch).total, total)
        assert objective.units(batch) == units


def test_a_few_shot_prompt_is_what_the_chat_template_makes(tmp_path):
    tokenizer = tiny.tokenizer()
    tokenizer.chat_template = CHAT
    tiny.causal().save_pretrained(tmp_path)
    tokenizer.save_pretrained(tmp_path)
    rows = tiny.write(tmp_path / "rows.jsonl", [{"document": "ban ben.", "summary": "bin"}] * 3)
    options = {"prompt": "summarize: {document}", "examples_file": rows, "max_new_tokens": 3}
    processor = hfsum.load(tmp_path)._job(options).processor
    turns = [
        {"role": "user", "content": "summarize: ban ben."},
        {"role": "assistant", "content": "bin"},
    ]
    last = {"role": "user", "content": "summarize: dan den."}
    (tokens,) = processor.read([Document("dan den.")])
    assert [*tokens, processor.start_token] == tokenizer.apply_chat_template(
        [*turns, *turns, last]
    )["input_ids"]
    assert pipeline("summarization", str(tmp_path))("dan den.", **options) == hfsum.load(
        tmp_path, **options
    )("dan den.")

    (cut,) = replace(processor, max_source_length=len(tokens) + 2, long_input="truncate").encode(
        [Document("dan " * 50)]
    )
    assert cut.tokens[-2:] == tokens[-2:] == [1, 6]
    assert processor.read([Document("dan </s>")])[0].count(1) == tokens.count(1)


def test_tlm_reads_the_opening_and_then_the_extracts():
    usual = processor_for(tiny.causal().config, tiny.tokenizer())
    processor = replace(
        usual,
        introduction=True,
        prompt="{document} :",
        selector=lambda *_: [[7, 5, 6]],
        max_source_length=17,
    )
    (source,) = processor.encode([Document(" ".join(f"{word} {word}!" for word in tiny.WORDS[:9]))])
    assert source.text == "ban ban! ben ben!\n\nKey sentences:\ndan dan! din din!"


def test_it_takes_the_other_objectives(data, tmp_path):
    start = tiny.save(tmp_path / "start", tiny.causal())
    options = {
        "objective": "adversarial",
        "pretrain_steps": 0,
        "rollouts": 1,
        "discriminator_steps": 2,
    }
    folder = hfsum.train(
        model=start,
        train_file=data / "small.jsonl",
        output_dir=tmp_path / "m",
        max_steps=2,
        **options,
    )
    assert any(not w.equal(tiny.weights(start)[name]) for name, w in tiny.weights(folder).items())


def test_mistakes_are_named(base, bert, tmp_path):
    causal = tiny.save(tmp_path, tiny.causal())
    for name, options, message in (
        (causal, {"prompt": "Summarize."}, "must hold {document} once"),
        (causal, {"prompt": "{document}"}, "must go on after"),
        (causal, {"max_new_tokens": 100}, "leaves room in the model's context for 64"),
        (causal, {"encoder_no_repeat_ngram_size": 1}, "encoder_no_repeat_ngram_size does not"),
        (causal, {"shots": 2}, "needs an examples_file"),
        (base, {"prompt": "{document}:"}, "only to a causal model"),
        (bert, {}, "no decoder"),
    ):
        with pytest.raises(hfsum.UserError, match=message):
            hfsum.load(name, **options)("ban ben.")
    with pytest.raises(hfsum.UserError, match="no decoder"):
        pipeline("summarization", str(bert))
