"""Trains the extractors that learn their words from nothing."""

from dataclasses import dataclass
from pathlib import Path
from statistics import mode, quantiles
from typing import Any, ClassVar

import torch

from hfsum.models.extractors.mcs import Mcs, McsConfig
from hfsum.models.loading import load_model, load_processor, processor_for, token_ids
from hfsum.models.recurrent.tokenizing import UNSPACED_LANGUAGES
from hfsum.models.recurrent.vocabulary import build_vocabulary
from hfsum.rankers.features import SURFACE_FEATURES
from hfsum.rankers.selection import Selection
from hfsum.training.corpus import Corpus
from hfsum.training.job import Job
from hfsum.training.plan import Plan

MANY_DOCUMENTS = 50_000
"""From which on a model gets its paper's sizes."""


@dataclass(frozen=True)
class McsPlan(Plan):
    objectives: ClassVar = ("likelihood",)
    summarizing: ClassVar = (Selection,)
    unused: ClassVar = (
        *("max_source_length", "max_target_length", "long_input", "section_markers"),
        *("label_smoothing_factor", "gradient_checkpointing", "activation_checkpointing"),
    )
    reads_labels = True

    def train(self, job: Job, previous: Path | None, folder: Path) -> None:
        count = len(job.train)
        if self.model:
            config = job.load_config(self.model)
            model = load_model(self.model, config, torch.float32)
            processor = load_processor(self.model, config)
        else:
            tokenizer = word_tokenizer(job.train, 30_000 if count >= MANY_DOCUMENTS else 8000)
            lengths = [len(tokenizer(each.summary).input_ids) for each in job.train.sample[:300]]
            sizes = {"embedding_size": 64, "hidden_size": 128} if count < MANY_DOCUMENTS else {}
            longest = min(200, round(quantiles(2 * lengths)[-1]))
            config = McsConfig(
                surface_features=SURFACE_FEATURES,
                # A summarizer that has seen few documents attends little better than by chance.
                attention_weight=round(0.5 * min(1, count / MANY_DOCUMENTS), 2),
                vocab_size=len(tokenizer),
                summary_length=longest,
                **sizes,
                **token_ids(tokenizer),
            )
            model, processor = Mcs(config), processor_for(config, tokenizer)
        job.fit(
            model,
            job.labelled(processor),
            folder,
            batch_size=16,
            learning_rate=5e-4 if self.model else 2e-3,
            num_train_epochs=4,
            eval_on_start=bool(self.model),
        )


def word_tokenizer(corpus: Corpus, size: int) -> Any:
    """Of the commonest words, or characters where the language has no spaces."""
    language = mode(document.language for document in corpus.sample[:200])
    return build_vocabulary(
        corpus.sample,
        "characters" if language in UNSPACED_LANGUAGES else "words",
        language,
        size,
        copying=True,
        casing=None,
        min_count=max(1, min(5, len(corpus) // 100)),
    ).tokenizer
