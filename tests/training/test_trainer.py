import copy

import datasets
import pytest
import torch
from peft import LoraConfig, get_peft_model
from transformers import AutoModelForSeq2SeqLM, Seq2SeqTrainingArguments, TrainingArguments

import hfsum
from hfsum import UserError
from hfsum.training import examples
from hfsum.training.snapshot import snapshot
from tests import tiny

ROWS = tiny.rows(8, ragged=True)


def trainer_for(model, folder, rows=ROWS, **arguments):
    usual = {"max_steps": 1, "use_cpu": True, "save_strategy": "no", "disable_tqdm": True}
    args = TrainingArguments(folder, **usual | arguments)
    return hfsum.SummarizationTrainer(
        model=model, args=args, train_dataset=rows, processing_class=tiny.tokenizer()
    )


@pytest.mark.parametrize("kind", ["t5", "bart", "pegasus"])
@pytest.mark.parametrize(
    ("size", "accumulation", "smoothing"), [(8, 1, 0), (2, 4, 0.1), (1, 12, 0)]
)
def test_the_gradient_is_that_of_the_mean_token_loss(tmp_path, kind, size, accumulation, smoothing):
    model, tokenizer = tiny.model(kind), tiny.tokenizer()
    plain, prefix = copy.deepcopy(model), "summarize: " * (kind == "t5")
    logits, labels = [], []
    for row in ROWS:
        inputs = tokenizer(
            prefix + row["document"], text_target=row["summary"], return_tensors="pt"
        )
        logits.append(plain(inputs.input_ids, labels=inputs.labels).logits[0])
        labels.append(inputs.labels[0])
    loss = torch.nn.functional.cross_entropy(
        torch.cat(logits), torch.cat(labels), label_smoothing=smoothing
    )
    loss.backward()

    result = trainer_for(
        model,
        tmp_path,
        optim="sgd",
        learning_rate=1,
        max_grad_norm=0,
        per_device_train_batch_size=size,
        gradient_accumulation_steps=accumulation,
        label_smoothing_factor=smoothing,
    ).train()
    assert result.training_loss == pytest.approx(loss.item(), rel=1e-5)
    for before, after in zip(plain.parameters(), model.parameters(), strict=True):
        if before.requires_grad:
            torch.testing.assert_close(before - after, before.grad, atol=2e-5, rtol=1e-3)


def test_padding_gets_no_logits(tmp_path):
    model, shapes = tiny.model(), []
    model.lm_head.register_forward_hook(lambda _, inputs, logits: shapes.append(logits.shape))
    trainer_for(model, tmp_path).train()
    assert shapes == [(sum(len(row["summary"].split()) + 1 for row in ROWS), len(tiny.VOCABULARY))]


def test_activation_checkpointing_with_dropout_gives_the_true_gradient(tmp_path):
    trainer = trainer_for(tiny.model(dropout=0.3), tmp_path)
    batch, plain = next(iter(trainer.get_train_dataloader())), tiny.model(dropout=0.3).train()
    trainer.model.gradient_checkpointing_enable()
    torch.manual_seed(1)
    trainer.compute_loss(trainer.model.train(), batch).backward()
    torch.manual_seed(1)
    plain(**batch).loss.backward()
    torch.testing.assert_close(trainer.model.shared.weight.grad, plain.shared.weight.grad)


def test_it_trains_a_dataset_with_the_models_own_tokenizer_and_saves_a_summarizer(base, tmp_path):
    rows = datasets.Dataset.from_list(ROWS).rename_columns(
        {"document": "article", "summary": "highlights"}
    )
    trainer = hfsum.SummarizationTrainer(
        model=AutoModelForSeq2SeqLM.from_pretrained(base),
        args=TrainingArguments(tmp_path, max_steps=2, use_cpu=True),
        train_dataset=rows,
        eval_dataset=rows,
        objective="likelihood",
    )
    trainer.train()
    metrics = trainer.evaluate()
    trainer.save_model(tmp_path / "final")
    for folder in ("final", "checkpoint-2"):
        after = hfsum.rouge(hfsum.load(tmp_path / folder)(rows), rows["highlights"])
        assert metrics["eval_rouge1"] == after["rouge1"]


def test_a_snapshot_merges_lora_and_leaves_the_adapters_alone():
    adapters = LoraConfig(r=2, target_modules="all-linear", init_lora_weights=False)
    model, inputs = get_peft_model(tiny.model(), adapters).eval(), torch.tensor([[9, 8, 7, 1]])
    expected = model(inputs, labels=inputs).logits
    merged = snapshot(model, model, sharded=False)
    assert not any("lora" in name for name in merged.state_dict())
    torch.testing.assert_close(merged(inputs, labels=inputs).logits, expected, atol=1e-4, rtol=1e-4)
    assert torch.equal(model(inputs, labels=inputs).logits, expected)


def test_a_snapshot_gathers_fsdp_shards(tmp_path):
    from torch.distributed.fsdp import fully_shard

    model, inputs = tiny.model(), torch.tensor([[9, 8, 7, 1]])
    expected = model(inputs, labels=inputs).logits
    torch.distributed.init_process_group("gloo", f"file://{tmp_path}/group", world_size=1, rank=0)
    try:
        fully_shard(model, mesh=torch.distributed.init_device_mesh("cpu", (1,)))
        gathered = snapshot(model, model, sharded=True)
    finally:
        torch.distributed.destroy_process_group()
    assert type(gathered).__name__ == "T5ForConditionalGeneration"
    assert torch.equal(gathered(inputs, labels=inputs).logits, expected)


def test_a_large_set_is_tokenized_once(tmp_path, monkeypatch):
    calls, tokenize = [], examples.Table._batches
    monkeypatch.setattr(examples.Examples, "worth_caching", 1)
    monkeypatch.setattr(examples.Table, "_batches", lambda *a: calls.append(1) or tokenize(*a))
    first, again, other = (
        trainer_for(tiny.model(), tmp_path, rows).train_dataset for rows in (ROWS, ROWS, ROWS[::-1])
    )
    assert len(calls) == 2
    assert first.table == again.table != other.table


def test_led_trains_its_global_attention(tmp_path):
    model = tiny.model("led")
    weight = model.get_encoder().layers[0].self_attn.longformer_self_attn.value_global.weight
    before = weight.detach().clone()
    trainer_for(model, tmp_path).train()
    assert not torch.equal(weight, before)


def test_the_generation_settings_of_seq2seq_arguments_are_honoured(tmp_path):
    args = Seq2SeqTrainingArguments(tmp_path, generation_num_beams=2, generation_max_length=50)
    trainer = hfsum.SummarizationTrainer(tiny.model(), args, ROWS, None, tiny.tokenizer())
    config = trainer.snapshot().generation_config
    assert (config.num_beams, config.max_length, config.max_new_tokens) == (2, 50, None)


def test_t5_in_fp16_is_warned_against(tmp_path, caplog):
    trainer_for(tiny.model(), tmp_path, fp16=True)
    assert "Use bf16" in caplog.text


def test_tokenized_rows_are_refused_with_the_fix(tmp_path):
    with pytest.raises(UserError, match="Give its rows as text"):
        trainer_for(tiny.model(), tmp_path, [{"input_ids": [5, 1], "labels": [5, 1]}])
