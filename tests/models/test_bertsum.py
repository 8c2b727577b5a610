import random

import pytest
import torch
from transformers import TrainingArguments, get_scheduler

import hfsum
from hfsum.layers.transformer import TransformerLayer
from hfsum.models.bertsum.encoder import IntervalEncoder, described
from hfsum.models.bertsum.extractor import BertSumExt, BertSumExtConfig
from hfsum.models.loading import processor_for
from hfsum.text.document import Document
from hfsum.training.schedules import EncoderSchedule
from tests import tiny

CLS, SEP = 3, 1
TOKENS = torch.tensor([[CLS, 7, 8, SEP, CLS, 9, SEP, CLS, 10, SEP]])


@pytest.mark.parametrize("kind", ["bert", "electra", "roberta", "distilbert", "mpnet"])
@torch.no_grad()
def test_it_starts_as_its_encoder_with_alternating_segments_if_that_has_them(kind):
    stock = tiny.encoder(kind)
    ours = IntervalEncoder(described(stock), CLS).eval()
    ours.start_from(stock)
    segments = {"token_type_ids": torch.tensor([[0, 0, 0, 0, 1, 1, 1, 0, 0, 0]])}
    tokens = TOKENS.where(TOKENS != SEP, 4)  # MPNet takes 1 for padding
    expected = stock(tokens, **segments if kind in ("bert", "electra") else {})[0]
    torch.testing.assert_close(ours(tokens)[0], expected)


def test_the_layer_between_sentences_is_torchs_own():
    ours, stock = (
        TransformerLayer(8, 2, 12, 0),
        torch.nn.TransformerEncoderLayer(8, 2, 12, 0, "gelu", batch_first=True),
    )
    for own, theirs in zip(ours.parameters(), stock.parameters(), strict=True):
        own.data = theirs.data.normal_()
    states, present = torch.randn(2, 5, 8), torch.arange(5) < torch.tensor([[5], [3]])
    torch.testing.assert_close(ours(states, present), stock(states, src_key_padding_mask=~present))


@pytest.fixture(scope="module")
def extractor():
    config = BertSumExtConfig(encoder_config=described(tiny.encoder()), cls_token_id=CLS)
    config.hfsum = {"max_source_length": 24}
    return BertSumExt(config).eval(), processor_for(config, tiny.tokenizer(bert=True))


def test_windows_hold_every_sentence_once_and_whole(extractor):
    _, processor = extractor
    document = Document(tiny.story(random.Random(0), 30).replace(" ", "  <s> ", 1) + " ban" * 99)
    (encoded,) = processor.encode([document])
    windows, _ = processor.rows([encoded])
    assert all(len(window) <= 24 and window[0] == CLS and window[-1] == SEP for window in windows)
    tokens = [token for window in windows for token in window]
    assert tokens.count(CLS) == len(document.sentences)
    assert [t for t in tokens if t not in (CLS, SEP)] == [t for s in encoded.tokens for t in s[:22]]


def test_only_some_windows_of_a_long_document_are_trained_but_all_are_scored(extractor):
    model, processor = extractor
    inputs = processor.collate(
        processor.encode([Document(tiny.story(random.Random(0), 60).replace(".", "!"))])
    )
    trained = []
    with model.encoder.register_forward_hook(lambda *call: trained.append(call[2][0])):
        logits = model.train()(**inputs).logits
    model.eval()
    assert sum(len(states) for states in trained if states.requires_grad) == 8
    assert sum(map(len, trained)) == len(inputs["owners"]) > 8 and logits.shape == (1, 60)


def test_the_two_schedules_are_the_papers():
    model = torch.nn.ModuleDict({"encoder": torch.nn.Linear(1, 1), "head": torch.nn.Linear(1, 1)})
    optimizer = torch.optim.Adam(model.parameters(), 0.2 / 10**0.5)
    schedule = EncoderSchedule(2e-3 / 20**0.5, 20)
    schedule.split(optimizer, model)
    args = TrainingArguments(lr_scheduler_type="inverse_sqrt", use_cpu=True)
    scheduler = schedule.beside(get_scheduler("inverse_sqrt", optimizer, 10, 99), args, 99)
    assert optimizer.param_groups[1]["params"][0] is model["encoder"].weight
    for step in range(1, 40):
        optimizer.step()
        scheduler.step()
        expected = [c * min(step**-0.5, step * w**-1.5) for c, w in ((0.2, 10), (2e-3, 20))]
        assert scheduler.get_last_lr() == pytest.approx(expected)


def test_a_generator_can_start_from_an_extractor_and_take_any_objective(bert, data, tmp_path):
    usual = {"train_file": data / "small.jsonl", "max_steps": 2}
    first = hfsum.train(method="bertsum-ext", model=bert, output_dir=tmp_path / "ext", **usual)
    usual |= {"encoder_learning_rate": 0}
    second = hfsum.train(
        method="bertsum-abs", model=first, output_dir=tmp_path / "abs", decoder_layers=1, **usual
    )
    kept = {k: v for k, v in tiny.weights(first).items() if k.startswith("encoder.")}
    assert kept and all(tiny.weights(second)[f"model.{k}"].equal(v) for k, v in kept.items())

    for objective, own in (
        ("rloo", {}),
        ("adversarial", {"rollouts": 1, "discriminator_steps": 2}),
    ):
        third = tmp_path / objective
        hfsum.train(model=second, objective=objective, output_dir=third, **usual, **own)
        name = "model.decoder.layers.0.fc1.weight"
        assert not tiny.weights(third)[name].equal(tiny.weights(second)[name])


def test_the_files_labels_beat_the_oracle_and_need_no_summary(bert, tmp_path, cli):
    stories = [tiny.story(random.Random(seed), 3).replace(". ", ".\n") for seed in range(40)]
    rows = [{"document": text, "labels": [0, 1, 1]} for text in stories]
    rows = [row | {"summary": row["document"].split("\n")[0]} for row in rows[:30]] + rows[30:]
    status, _, errors = cli(
        *("train", "--method", "bertsum-ext", "--model", bert, "--output_dir", tmp_path / "m"),
        *("--train_file", tiny.write(tmp_path / "rows.jsonl", rows), "--learning_rate", 0.01),
    )
    assert status == 0 and "Skipped" not in errors
    summary = hfsum.load(tmp_path / "m")(stories[0])[0]["summary_text"]
    assert summary == stories[0].split("\n", 1)[1]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"objective": "rloo"}, "cannot be trained by rloo"),
        ({"num_beams": 2}, "does not apply"),
        ({"max_source_length": 600}, "reads windows of 3 to"),
        ({"model": "base"}, "not a BERT-like encoder"),
    ],
)
def test_mistakes_are_named(options, message, bert, base, data, tmp_path):
    options = options | {"model": base if "model" in options else bert, "output_dir": tmp_path}
    with pytest.raises(hfsum.UserError, match=message):
        hfsum.train(method="bertsum-ext", train_file=data / "small.jsonl", **options)
