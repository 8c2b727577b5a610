"""Training-free methods with encoders, and the checkpoints that tuning them leaves."""

import json
import random
import shutil

import numpy as np
import pytest
import torch
from transformers import AutoModel, pipeline

import hfsum
from hfsum.models.encoders import NextSentence, SentenceEncoder
from tests import tiny

STORIES = [tiny.story(random.Random(seed), 8).replace(".", "!") for seed in range(12)]
ROWS = [{"document": story, "summary": story.split("! ")[0]} for story in STORIES]


@pytest.fixture(scope="module")
def rows(tmp_path_factory):
    return tiny.write(tmp_path_factory.mktemp("tuning") / "rows.jsonl", ROWS)


def test_tuning_finds_that_summaries_are_first_sentences(rows, tmp_path):
    folder = hfsum.train(
        method="centroid", validation_file=rows, output_dir=tmp_path, centroid_words=7
    )
    record = json.loads((folder / "config.json").read_text())["hfsum"]
    assert record["options"]["sentences"] == 1 and record["options"]["centroid_words"] == 7
    tuned, usual = hfsum.load(folder), hfsum.load("centroid")
    scores = [hfsum.rouge(each(ROWS), [r["summary"] for r in ROWS]) for each in (tuned, usual)]
    assert scores[0]["rouge1"] == pytest.approx(record["scores"]["rouge1"], abs=0.01)
    assert scores[0]["rouge1"] == 100 > scores[1]["rouge1"]
    assert len(tuned(STORIES[0], words=30)[0]["summary_text"].splitlines()) > 1
    light = f"import sys, hfsum; hfsum.load({str(folder)!r})('Hi.'); print('torch' in sys.modules)"
    assert tiny.python("-c", light) == "False\n"


def test_a_model_of_the_users_own_is_never_replaced_by_a_part(rows, bert, tmp_path):
    encoder = shutil.copytree(bert, tmp_path / "encoder")
    with pytest.raises(hfsum.UserError, match="holds another model"):
        hfsum.train(
            method="lsa",
            encoder=encoder,
            train_file=rows,
            output_dir=tmp_path,
            overwrite_output_dir=True,
        )


def test_a_tuned_checkpoint_carries_its_encoder(rows, bert, tmp_path):
    encoder = shutil.copytree(bert, tmp_path / "encoder")
    folder = hfsum.train(
        method="lexrank", encoder=encoder, train_file=rows, output_dir=tmp_path / "m", sentences=2
    )
    options = json.loads((folder / "config.json").read_text())["hfsum"]["options"]
    expected = hfsum.load("lexrank", encoder=encoder, **options)(STORIES, return_sentences=True)
    shutil.rmtree(encoder)
    pipeline("summarization", model=str(folder)).save_pretrained(tmp_path / "copy")
    summarize = pipeline("summarization", model=str(tmp_path / "copy"), batch_size=4)
    assert summarize(STORIES, return_sentences=True, truncation=True) == expected
    assert hfsum.load("lexrank", **options)(STORIES, return_sentences=True) != expected
    assert str(tmp_path) not in "".join(p.read_text() for p in folder.rglob("*.json"))


@torch.no_grad()
def test_the_scorers_agree_with_one_text_at_a_time(bert, tmp_path):
    texts, tokenizer, cpu = (
        ["ban den.", "kin", "fan fen fin fon."],
        tiny.tokenizer(bert=True),
        "cpu",
    )
    model = AutoModel.from_pretrained(bert)
    means = np.array([model(**tokenizer(t, return_tensors="pt"))[0][0].mean(0) for t in texts])
    found = SentenceEncoder(str(bert), torch.device(cpu), None)(texts)
    np.testing.assert_allclose(found, means / np.linalg.norm(means, axis=1)[:, None], atol=1e-5)

    with pytest.raises(hfsum.UserError, match="lacks weights"):
        NextSentence(str(bert), torch.device(cpu), None)
    judge = tiny.transformers.BertForNextSentencePrediction(model.config).eval()
    judge.save_pretrained(tmp_path)
    tokenizer.save_pretrained(tmp_path)
    logits = torch.cat([judge(**tokenizer("kan", t, return_tensors="pt")).logits for t in texts])
    found = NextSentence(str(tmp_path), torch.device(cpu), None)("kan", texts)
    np.testing.assert_allclose(found, logits.log_softmax(1)[:, 0], atol=1e-5)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda **given: hfsum.train(method="oracle", **given), "nothing to train"),
        (lambda **given: hfsum.train(method="lsa", learning_rate=1, **given), "does not apply"),
        (lambda **_: hfsum.load("sumbasic", encoder="any"), "does not apply"),
        (lambda **_: hfsum.load("lexrank", device="cpu"), "does not apply"),
        (lambda **_: hfsum.load("far", mmr=0.5), "mmr does not apply"),
        (lambda **_: hfsum.load("lexrank", encoder="no/such"), "cannot be loaded"),
    ],
)
def test_mistakes_are_named(call, message, rows, tmp_path):
    with pytest.raises(hfsum.UserError, match=message):
        call(train_file=rows, output_dir=tmp_path)
