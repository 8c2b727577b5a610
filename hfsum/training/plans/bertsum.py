"""Trains BERTSum's extractor and generator from a pretrained encoder."""

import math
from dataclasses import dataclass, fields, replace
from pathlib import Path
from statistics import mode
from typing import Any, ClassVar

import torch
from torch import nn

from hfsum.errors import UserError, log
from hfsum.models.bertsum.encoder import described, heads_for
from hfsum.models.bertsum.extractor import BertSumExt, BertSumExtConfig
from hfsum.models.bertsum.generator import BertSumAbs, BertSumAbsConfig
from hfsum.models.encoders import MULTILINGUAL, load_encoder, positions
from hfsum.models.loading import (
    load_any_config,
    load_model,
    load_processor,
    method_of,
    processor_for,
    provenance,
    token_ids,
)
from hfsum.options import names
from hfsum.rankers.features import SURFACE_FEATURES
from hfsum.rankers.selection import Selection
from hfsum.training.job import Job
from hfsum.training.labelled import Labelled
from hfsum.training.plan import Plan
from hfsum.training.schedules import EncoderSchedule
from hfsum.training.settings import Decoder, InterSentence, TwoRates

_CPU_TOKENS = 1_000_000
_PRIOR_STEPS = 2000


@dataclass(frozen=True)
class _BertSumPlan(TwoRates, Plan):
    def opened(self, job: Job, previous: Path | None) -> tuple[Any, Any, bool]:
        """The model to train, its processor, and whether it is new."""
        name = str(previous or self.model or _usual_encoder(job))
        config = load_any_config(name)
        if method_of(config) == job.method:
            own = (item.name for item in fields(self) if item.name not in names(_BertSumPlan))
            shaping = [key for key in own if getattr(self, key) is not None]
            if shaping and not previous:
                raise UserError(f"{shaping[0]} shapes a new model, and {name} is already built.")
            return load_model(name, config, torch.float32), load_processor(name, config), False

        if isinstance(config, BertSumExtConfig | BertSumAbsConfig):
            trained = load_model(name, config, torch.float32)
            bert, tokenizer = trained.encoder.bert, load_processor(name, config).tokenizer
            model = self.built(bert, tokenizer)
            model.encoder.load_state_dict(trained.encoder.state_dict())
        else:
            trained, tokenizer = load_encoder(name)
            model = self.built(trained, tokenizer)
            model.encoder.start_from(trained)
        model.config.hfsum = provenance(trained)
        return model, processor_for(model.config, tokenizer), True

    def built(self, bert: Any, tokenizer: Any) -> Any:
        """A model of the right shape for this encoder."""
        raise NotImplementedError

    def schedule(self, model: Any, share: float = 1) -> EncoderSchedule:
        """Narrow encoders take larger steps. `share` slows one that is already trained."""
        usual = share * (1e-4 if model.encoder.bert.config.hidden_size <= 512 else 3e-5)
        rate = usual if self.encoder_learning_rate is None else self.encoder_learning_rate
        warmup = self.encoder_warmup_steps
        return EncoderSchedule(rate, 0.1 if warmup is None else warmup)


@dataclass(frozen=True)
class BertSumExtPlan(InterSentence, _BertSumPlan):
    objectives: ClassVar = ("likelihood",)
    summarizing: ClassVar = (Selection,)
    unused: ClassVar = (
        "max_target_length",
        "long_input",
        "section_markers",
        "label_smoothing_factor",
    )
    reads_labels = True

    def built(self, bert: Any, tokenizer: Any) -> BertSumExt:
        bert.config.attention_probs_dropout_prob = 0.0  # it would rule out fused attention on a CPU
        config = BertSumExtConfig(
            encoder_config=described(bert),
            **token_ids(tokenizer),
            cls_token_id=tokenizer.cls_token_id,
            feed_forward_size=min(2048, 4 * bert.config.hidden_size),
            sentence_layers=2 if self.sentence_layers is None else self.sentence_layers,
            surface_features=0 if self.surface_features is False else SURFACE_FEATURES,
        )
        return BertSumExt(config)

    def train(self, job: Job, previous: Path | None, folder: Path) -> None:
        model, processor, new = self.opened(job, previous)
        if window := job.settings.max_source_length:
            processor = replace(processor, max_source_length=window)
        examples = job.labelled(processor)
        _report_unlabelled(examples)
        if new and model.prior is not None:
            _fit_prior(model.prior, examples)
        job.fit(
            model,
            examples,
            folder,
            batch_size=8,
            encoder_schedule=self.schedule(model),
            learning_rate=1e-4,
            num_train_epochs=_extractor_epochs(job, examples),
            eval_on_start=not new,
        )


@dataclass(frozen=True)
class BertSumAbsPlan(Decoder, _BertSumPlan):
    def built(self, bert: Any, tokenizer: Any) -> BertSumAbs:
        tokenizer.eos_token, tokenizer.bos_token = tokenizer.sep_token, tokenizer.cls_token
        table, size = bert.get_input_embeddings().weight, bert.config.hidden_size
        config = BertSumAbsConfig(
            encoder_config=described(bert),
            max_encoder_position_embeddings=positions(bert.config),
            vocab_size=len(table),
            d_model=size,
            decoder_layers=self.decoder_layers or 6,
            decoder_attention_heads=heads_for(bert.config),
            decoder_ffn_dim=min(2048, 4 * size),
            dropout=0.2,
            scale_embedding=True,
            **token_ids(tokenizer),
            decoder_start_token_id=tokenizer.cls_token_id,
            forced_eos_token_id=None,
        )
        model = BertSumAbs(config)
        if table.shape[1] == size:
            model.get_input_embeddings().weight.data.copy_(table)
        model.generation_config.suppress_tokens = sorted(
            set(tokenizer.all_special_ids) - {tokenizer.sep_token_id}
        )
        return model

    def train(self, job: Job, previous: Path | None, folder: Path) -> None:
        model, processor, new = self.opened(job, previous)
        count, share = len(job.train), 1 if new else 0.05 if job.refines else 0.3
        job.fit(
            model,
            job.examples(processor),
            folder,
            batch_size=32,
            encoder_schedule=self.schedule(model, share),
            learning_rate=share * 5e-4 * min(1, 512 / model.config.d_model),
            num_train_epochs=10 if count < 5000 else 5,
            label_smoothing_factor=0.1,
            eval_on_start=not new,
        )


def _usual_encoder(job: Job) -> str:
    language = mode(document.language for document in job.train.sample[:200])
    if language != "en":
        return "google-bert/bert-base-chinese" if language == "zh" else MULTILINGUAL
    return (
        "sentence-transformers/all-MiniLM-L6-v2" if job.on_cpu else "google-bert/bert-base-uncased"
    )


def _extractor_epochs(job: Job, examples: Labelled) -> float:
    """Three, or on a CPU as many of them as make a million tokens."""
    epochs = _CPU_TOKENS / examples.lengths("source").sum() if job.on_cpu else 3
    if epochs >= 1:
        return min(3, math.floor(epochs))
    if not job.arguments.keys() & {"num_train_epochs", "max_steps"}:
        log.warning(
            f"On a CPU the encoder learns from {_CPU_TOKENS:,} tokens, which is {epochs:.1%} of "
            "this data. For all of it, set --num_train_epochs 1 or more."
        )
    return float(epochs)


def _report_unlabelled(examples: Labelled) -> None:
    count = sum(not any(labels) for labels in examples.table["target"].to_pylist())
    if count == len(examples):
        raise UserError(
            "No training sentence is labelled 1, or shares a word with its summary, so there is "
            "nothing to learn. Check the columns."
        )
    if count:
        log.warning(f"{count:,} of {len(examples):,} training documents have no sentence to pick.")


def _fit_prior(prior: nn.Module, examples: Labelled) -> None:
    """The surface features learn first, from all the data, which takes them seconds."""
    features = torch.tensor(examples.flat("features")).view(-1, SURFACE_FEATURES)
    labels = torch.tensor(examples.flat("target")).float()
    steps = min(_PRIOR_STEPS, math.ceil(len(labels) / 40))
    optimizer = torch.optim.AdamW(prior.parameters(), 1e-2)
    slowing = torch.optim.lr_scheduler.LinearLR(optimizer, 1, 0, steps)
    for _ in range(steps):
        rows = torch.randint(len(labels), (1024,))
        logits = prior(features[rows])[:, 0]
        nn.functional.binary_cross_entropy_with_logits(logits, labels[rows]).backward()
        optimizer.step()
        optimizer.zero_grad()
        slowing.step()
