import pytest
import torch
from transformers import AutoModelForSeq2SeqLM

import hfsum
from hfsum.models.long.conversion import converted
from hfsum.text.document import Document
from tests import tiny


@pytest.fixture(scope="module")
def shorts(tmp_path_factory):
    kinds = {"bart": {}, "pegasus": {"scale_embedding": True}}
    models = {k: tiny.model(k, spread=2, max_position_embeddings=32, **v) for k, v in kinds.items()}
    return {kind: tiny.save(tmp_path_factory.mktemp(kind), model) for kind, model in models.items()}


@pytest.mark.parametrize(
    ("method", "kind", "shape"),
    [
        ("led", "bart", ["--attention_window", 24]),
        ("lobart", "bart", ["--attention_window", 24]),
        ("hepos", "bart", ["--attention_window", 24, "--stride", 1]),
        ("bigbird", "pegasus", ["--block_size", 2, "--num_random_blocks", 1]),
    ],
)
@torch.no_grad()
def test_it_is_its_source_on_short_input_and_reads_long(method, kind, shape, shorts, cli, tmp_path):
    flags = ("--method", method, "--model", shorts[kind], "--max_source_length", 100)
    assert cli("convert", *flags, *shape, "--output_dir", tmp_path)[0] == 0
    short, long = map(AutoModelForSeq2SeqLM.from_pretrained, (shorts[kind], tmp_path))
    assert type(long).__module__.startswith("hfsum" if method == "hepos" else "transformers")
    torch.manual_seed(0)
    inputs = {
        "input_ids": torch.randint(4, 50, (2, 13)),
        "decoder_input_ids": torch.randint(4, 50, (2, 5)),
    }
    torch.testing.assert_close(long(**inputs).logits, short(**inputs).logits, atol=1e-4, rtol=1e-4)

    summarize = hfsum.load(tmp_path)
    (source,) = summarize.processor.encode([Document("ban " * 99)])
    assert len(source.tokens) == 100 and summarize("ban " * 99, min_new_tokens=2, max_new_tokens=3)
    assert cli("convert", *flags, "--output_dir", tmp_path)[0] == 2


def test_led_repeats_its_positions_and_lobart_mirrors_them():
    bart = tiny.model("bart", max_position_embeddings=4)
    table = bart.model.encoder.embed_positions.weight[2:]
    for method, order in (
        ("led", [0, 1, 2, 3] * 3),
        ("lobart", [0, 1, 2, 3, 3, 2, 1, 0, 0, 1, 2, 3]),
    ):
        model = converted(bart, method, 10, attention_window=4)
        assert model.led.encoder.embed_positions.weight.equal(table[order])


@pytest.mark.parametrize(("method", "kind"), [("led", "bart"), ("bigbird", "pegasus")])
def test_lora_reaches_the_encoder_and_checkpointing_changes_nothing(
    method, kind, shorts, data, tmp_path
):
    shape = (
        {"attention_window": 4} if method == "led" else {"block_size": 1, "num_random_blocks": 1}
    )
    start = hfsum.convert(
        method=method, model=shorts[kind], max_source_length=32, output_dir=tmp_path / "0", **shape
    )
    usual = {"model": start, "train_file": data / "small.jsonl", "lora": True, "max_steps": 3}
    plain, recomputed = (
        tiny.weights(
            hfsum.train(**usual, gradient_checkpointing=each, output_dir=tmp_path / str(each))
        )
        for each in (False, True)
    )
    torch.testing.assert_close(recomputed, plain)
    names = [name for name in plain if "encoder.layers.0" in name and name.endswith("query.weight")]
    assert names and not any(plain[name].equal(tiny.weights(start)[name]) for name in names)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"method": "bigbird"}, "made from a pegasus"),
        ({"method": "pgn"}, "Name the --method"),
        ({"method": "led", "stride": 2}, "does not apply"),
        ({"method": "led", "attention_window": 5}, "even number"),
        ({"method": "hepos", "stride": 5}, "4 heads cannot cover"),
    ],
)
def test_mistakes_are_named(options, message, shorts, tmp_path):
    with pytest.raises(hfsum.UserError, match=message):
        hfsum.convert(model=shorts["bart"], output_dir=tmp_path, **options)
