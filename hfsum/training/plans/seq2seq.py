"""Fine-tunes a pretrained encoder-decoder."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import torch
from peft import LoraConfig, get_peft_model

from hfsum.decoding.transformer import MODEL_TYPES
from hfsum.errors import UserError
from hfsum.models.loading import load_model, load_processor
from hfsum.training.job import Job
from hfsum.training.plan import Plan, Stage
from hfsum.training.settings import DEFAULT_BASE, Pretrained

_LORA_RANK = 16


@dataclass(frozen=True)
class Seq2SeqPlan(Pretrained, Plan):
    def __post_init__(self) -> None:
        if self.lora_rank and not self.lora:
            raise UserError("lora_rank applies only to LoRA. Set --lora as well.")

    def stages(self) -> Sequence[Stage]:
        return [Stage("fine-tuning", self.train)]

    def train(self, job: Job, previous: Path | None, folder: Path) -> None:
        name = str(previous or self.model or DEFAULT_BASE)
        config = job.load_config(name)
        if job.objective_settings.get("rollouts") and config.model_type not in MODEL_TYPES:
            raise UserError(f"Rollouts do not run on {config.model_type} models. Leave them out.")
        examples = job.examples(load_processor(name, config), prefix=self.prefix)
        model = load_model(name, config, torch.float32)
        if self.lora:
            rank = self.lora_rank or _LORA_RANK
            adapters = LoraConfig(r=rank, lora_alpha=2 * rank, target_modules="all-linear")
            model = get_peft_model(model, adapters)
        job.fit(
            model,
            examples,
            folder,
            batch_size=8,
            learning_rate=self._learning_rate(config) / (10 if job.refines else 1),
            num_train_epochs=_epochs(len(job.train)),
        )

    def _learning_rate(self, config: Any) -> float:
        """T5's weights are about ten times the size of BART's, and so are its steps."""
        width = getattr(config, "hidden_size", 0)
        if "t5" in config.model_type:
            return 1e-3 if self.lora or width <= 512 else 3e-4
        if self.lora:
            return 3e-4
        return 3e-5 if width >= 1024 else 5e-5


def _epochs(examples: int) -> int:
    return 5 if examples < 500 else 3 if examples < 100_000 else 2
