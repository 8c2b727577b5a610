"""Fine-tunes a pretrained encoder-decoder."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import torch
from peft import LoraConfig, get_peft_model

from hfsum.models.loading import load_config, load_model, load_processor
from hfsum.training.job import Job
from hfsum.training.lengths import fitted
from hfsum.training.plan import Plan, Stage
from hfsum.training.settings import Pretrained


@dataclass(frozen=True)
class Seq2SeqPlan(Pretrained, Plan):
    def stages(self) -> Sequence[Stage]:
        return [Stage("fine-tuning", self._fine_tune)]

    def _fine_tune(self, job: Job, previous: Path | None, folder: Path) -> None:
        config = load_config(self.model)
        processor = fitted(
            load_processor(self.model, config),
            job.train.sample,
            prefix=self.prefix,
            max_source_length=job.settings.max_source_length,
            max_target_length=job.settings.max_target_length,
            long_input=job.settings.long_input,
        )
        model = load_model(self.model, config, torch.float32)
        if self.lora:
            adapters = LoraConfig(
                r=self.lora_rank, lora_alpha=2 * self.lora_rank, target_modules="all-linear"
            )
            model = get_peft_model(model, adapters)
        job.fit(
            model,
            processor,
            folder,
            batch_size=8,
            learning_rate=self._learning_rate(config),
            num_train_epochs=_epochs(len(job.train)),
        )

    def _learning_rate(self, config: Any) -> float:
        """T5's weights are about ten times the size of BART's, and so are its steps."""
        if "t5" in config.model_type:
            return 1e-3 if self.lora else 3e-4
        if self.lora:
            return 3e-4
        return 3e-5 if getattr(config, "hidden_size", 0) >= 1024 else 5e-5


def _epochs(examples: int) -> int:
    return 5 if examples < 500 else 3 if examples < 100_000 else 2
