"""A learning rate and warm-up of its own for the pretrained part of a model."""

from dataclasses import dataclass
from math import ceil
from typing import Any

from torch import nn
from torch.optim import SGD, Optimizer
from torch.optim.lr_scheduler import LambdaLR
from transformers import TrainingArguments, get_scheduler

from hfsum.errors import UserError

_OWN = "is_encoder"


@dataclass(frozen=True)
class EncoderSchedule:
    """For the parameters under a model's `encoder`. The rest follow the TrainingArguments."""

    learning_rate: float
    warmup_steps: float
    """Below 1, a share of all the steps."""

    def split(self, optimizer: Optimizer, model: nn.Module) -> None:
        """Move the encoder's parameters into groups of their own, before the first step."""
        own = {id(w) for name, w in model.named_parameters() if "encoder" in name.split(".")}
        for group in list(optimizer.param_groups):
            moved = [weight for weight in group["params"] if id(weight) in own]
            group["params"] = [weight for weight in group["params"] if id(weight) not in own]
            optimizer.add_param_group(
                group | {"params": moved, "lr": self.learning_rate, _OWN: True}
            )

    def beside(self, usual: Any, args: TrainingArguments, steps: int) -> LambdaLR:
        """The `usual` scheduler, with the encoder's groups on their own warm-up."""
        if not isinstance(usual, LambdaLR):
            raise UserError("This lr_scheduler_type cannot keep two schedules. Try inverse_sqrt.")
        warmup = ceil(self.warmup_steps * (steps if self.warmup_steps < 1 else 1))
        stand_in = SGD(nn.Linear(1, 1).parameters(), self.learning_rate)
        own = get_scheduler(
            args.lr_scheduler_type, stand_in, warmup, steps, args.lr_scheduler_kwargs
        )
        groups = usual.optimizer.param_groups
        curves = [(own if group.get(_OWN) else usual).lr_lambdas[0] for group in groups]
        return LambdaLR(usual.optimizer, curves)
