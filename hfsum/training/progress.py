"""The trainer's progress and validation scores, on stderr."""

import sys
from statistics import fmean
from typing import Any

from tqdm import tqdm
from transformers import TrainerCallback

from hfsum.errors import log
from hfsum.metrics.scorer import METRICS
from hfsum.summarize.progress import progress_bar
from hfsum.training.objectives import Objective

_REPORTS = 10
_TRAINERS_OWN = ("loss", "grad_norm", "learning_rate", "epoch")


class Progress(TrainerCallback):
    def __init__(self, objective: Objective) -> None:
        self.objective = objective
        self.bar: tqdm | None = None
        self.unreported: list[dict] = []

    def on_train_begin(self, args: Any, state: Any, control: Any, **_: Any) -> None:
        quiet = args.disable_tqdm or not state.is_world_process_zero
        self.bar = progress_bar(
            "Training", state.max_steps, initial=state.global_step, unit="step", disable=quiet
        )

    def on_step_end(self, args: Any, state: Any, control: Any, **_: Any) -> None:
        if self.bar is not None:
            self.bar.update()

    def on_log(self, args: Any, state: Any, control: Any, logs: dict, **_: Any) -> None:
        if "loss" in logs and self.bar is not None:
            self.bar.set_postfix(loss=logs["loss"], refresh=False)
        if "reward" in logs and state.is_world_process_zero:
            self.unreported.append(logs)
            if len(self.unreported) * state.logging_steps * _REPORTS >= state.max_steps:
                self._report(state.global_step)
        if "eval_rouge1" in logs and state.is_world_process_zero:
            scores = ", ".join(f"{name} {logs[f'eval_{name}']:.2f}" for name in ("loss", *METRICS))
            tqdm.write(f"Validation at step {state.global_step:,}: {scores}", file=sys.stderr)

    def on_train_end(self, args: Any, state: Any, control: Any, **_: Any) -> None:
        if self.bar is not None:
            self.bar.close()

    def _report(self, step: int) -> None:
        """The objective's means since the last report, and its latest samples."""
        names = [name for name in self.unreported[0] if name not in _TRAINERS_OWN]
        means = (f"{name} {fmean(logs[name] for logs in self.unreported):.3f}" for name in names)
        with tqdm.external_write_mode(sys.stderr):
            log.info("\n  ".join([f"Step {step:,}: {', '.join(means)}", *self.objective.shown()]))
        self.unreported.clear()
