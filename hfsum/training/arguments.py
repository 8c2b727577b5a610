"""TrainingArguments: the user's, over defaults that follow the data and the hardware."""

import math
import os
from collections.abc import Mapping
from typing import Any

import torch
from transformers import Trainer, TrainingArguments
from transformers.integrations import get_available_reporting_integrations

from hfsum.decoding.linear import has_fast_bf16
from hfsum.errors import UserError, first_line, log, suggestion
from hfsum.metrics.scorer import METRICS
from hfsum.options import names, typed
from hfsum.training.settings import Training

NAMES = names(TrainingArguments)

_POSITIVE = (
    *("per_device_train_batch_size", "per_device_eval_batch_size", "gradient_accumulation_steps"),
    *("num_train_epochs", "eval_steps", "save_steps", "logging_steps"),
)
_RANGES = {
    **dict.fromkeys(("learning_rate", "weight_decay", "adam_epsilon"), (0, math.inf)),
    **dict.fromkeys(("label_smoothing_factor", "adam_beta1", "adam_beta2"), (0, 1)),
    **dict.fromkeys(("seed", "data_seed"), (0, 2**32)),
}
_MOST_VALIDATIONS = 10
_LONGEST_UNSAVED = 500  # steps


def given_arguments(values: Mapping[str, Any]) -> dict[str, Any]:
    """The TrainingArguments among `values`, apart from those that hfsum acts on itself."""
    own = names(Training)
    given = typed(TrainingArguments, {k: v for k, v in values.items() if k not in own})
    for name in given.keys() & _POSITIVE:
        if given[name] <= 0:
            raise UserError(f"{name} is {given[name]}. Give a number above 0.")
    for name in given.keys() & _RANGES:
        if not _RANGES[name][0] <= given[name] < _RANGES[name][1]:
            raise UserError(
                "{} is {}. Give from {} to below {}.".format(name, given[name], *_RANGES[name])
            )
    if given.get("max_steps") == 0:
        raise UserError("max_steps is 0. Give 1 or more.")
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
        "metric_for_best_model": "rougeLsum" if validates else None,
        **defaults,
        **given,
    }
    if not validates and (given.get("eval_strategy", "no") != "no" or "eval_steps" in given):
        raise UserError("Evaluating needs validation data. Give --validation_file.")
    # `schedule` settles these, once the number of steps is known.
    chosen |= {"load_best_model_at_end": False, "eval_strategy": "steps" if validates else "no"}
    try:
        args = TrainingArguments(**chosen)
        if args.optim.startswith(("adam", "paged", "lion", "rmsprop")):
            Trainer.get_optimizer_cls_and_kwargs(args)  # fails now if its library is missing
    except (ValueError, ImportError) as error:
        raise UserError(f"The training arguments cannot work: {first_line(error)}") from error
    if missing := set(args.report_to) - set(get_available_reporting_integrations()):
        raise UserError(f"report_to names {min(missing)}, which is not installed. Install it.")
    if args.mixed_precision == "bf16" and (
        settings.precision == "fp32" or given.get("bf16") is False
    ):
        raise UserError("The accelerate config asks for bf16. Launch with --mixed_precision no.")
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
    if validates and not args.load_best_model_at_end:
        log.warning("With these settings the last weights are kept, and not the best.")


def _wants_bf16(settings: Training, on_cpu: bool) -> bool:
    if settings.precision:
        return settings.precision == "bf16"
    if (launched := os.environ.get("ACCELERATE_MIXED_PRECISION", "no")) != "no":
        return launched == "bf16"
    if on_cpu:
        return has_fast_bf16()
    return torch.cuda.is_available() and torch.cuda.is_bf16_supported(including_emulation=False)
