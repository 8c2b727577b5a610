"""TrainingArguments: the user's, over defaults that follow the data and the hardware."""

import math
import os
from collections.abc import Mapping
from typing import Any

import torch
from transformers import TrainingArguments

from hfsum.decoding.linear import has_fast_bf16
from hfsum.errors import UserError, first_line, suggestion
from hfsum.metrics.scorer import METRICS
from hfsum.options import names, typed
from hfsum.training.settings import Training

NAMES = names(TrainingArguments)

_POSITIVE = (
    *("per_device_train_batch_size", "per_device_eval_batch_size", "gradient_accumulation_steps"),
    *("num_train_epochs", "eval_steps", "save_steps", "logging_steps"),
)
_MOST_VALIDATIONS = 10
_LONGEST_UNSAVED = 500  # steps


def given_arguments(values: Mapping[str, Any]) -> dict[str, Any]:
    """The TrainingArguments among `values`, apart from those that hfsum acts on itself."""
    own = names(Training)
    given = typed(TrainingArguments, {k: v for k, v in values.items() if k not in own})
    for name in given.keys() & _POSITIVE:
        if given[name] <= 0:
            raise UserError(f"{name} is {given[name]}. Give a number above 0.")
    if given.get("max_steps") == 0 or given.get("learning_rate", 0) < 0:
        raise UserError("max_steps cannot be 0, nor learning_rate below 0.")
    metric = given.get("metric_for_best_model", "loss").removeprefix("eval_")
    if metric not in (known := ("loss", *METRICS)):
        raise UserError(f"metric_for_best_model is {metric!r}. {suggestion(metric, known)}")
    return given


def training_arguments(
    given: Mapping[str, Any], settings: Training, validates: bool, **defaults: Any
) -> TrainingArguments:
    on_cpu = given.get("use_cpu", not torch.accelerator.is_available())
    chosen = {
        "use_cpu": on_cpu,  # without it, processes launched on a CPU would not join
        "bf16": not given.get("fp16") and _wants_bf16(settings, on_cpu),
        "warmup_steps": 0.05,
        "logging_steps": 10,
        "disable_tqdm": False,
        "ddp_find_unused_parameters": False,
        "save_total_limit": None if keeps_checkpoints(given) else 1,
        "metric_for_best_model": "rougeLsum" if validates else None,
        **defaults,
        **given,
    }
    if not validates and (given.get("eval_strategy", "no") != "no" or "eval_steps" in given):
        raise UserError("Evaluating needs validation data. Give --validation_file.")
    # `schedule` sets these, once the number of steps is known.
    chosen |= {"load_best_model_at_end": False, "eval_strategy": "no"}
    try:
        args = TrainingArguments(**chosen)
    except (ValueError, ImportError) as error:
        raise UserError(f"The training arguments conflict: {first_line(error)}") from error
    if args.world_size != int(os.environ.get("WORLD_SIZE", 1)):
        raise UserError("The launched processes did not join. Use a config in recipes/accelerate.")
    return args


def schedule(
    args: TrainingArguments, given: Mapping[str, Any], steps_per_epoch: int, validates: bool
) -> None:
    """Validate every epoch or so, and save often enough that a kill costs little.

    Epochs are turned into steps, so that a validation always comes before its checkpoint.
    """
    total = args.max_steps if args.max_steps > 0 else args.num_train_epochs * steps_per_epoch
    epochs_apart = math.ceil(total / steps_per_epoch / _MOST_VALIDATIONS)
    usual = {
        "eval": steps_per_epoch * epochs_apart,
        "save": min(_LONGEST_UNSAVED, max(50, math.ceil(total / 5))),
    }
    for kind, steps in usual.items():
        strategy = given.get(f"{kind}_strategy", "steps" if validates or kind == "save" else "no")
        steps = steps_per_epoch if strategy == "epoch" else given.get(f"{kind}_steps", steps)
        setattr(args, f"{kind}_steps", steps if steps < 1 else int(steps))
        kinds = type(getattr(args, f"{kind}_strategy"))
        setattr(args, f"{kind}_strategy", kinds("steps" if strategy == "epoch" else strategy))
    can_choose = args.eval_strategy != "no" and args.save_strategy != "no"
    args.load_best_model_at_end = can_choose and given.get("load_best_model_at_end", True)


def keeps_checkpoints(given: Mapping[str, Any]) -> bool:
    """Checkpoints outlast the run only if the user asked for them."""
    return not given.keys().isdisjoint({"save_steps", "save_strategy", "save_total_limit"})


def _wants_bf16(settings: Training, on_cpu: bool) -> bool:
    if settings.precision:
        return settings.precision == "bf16"
    if (launched := os.environ.get("ACCELERATE_MIXED_PRECISION", "no")) != "no":
        return launched == "bf16"
    if on_cpu:
        return has_fast_bf16()
    return torch.cuda.is_available() and torch.cuda.is_bf16_supported(including_emulation=False)
