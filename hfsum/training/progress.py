"""The trainer's progress and validation scores, on stderr."""

import sys
from typing import Any

from tqdm import tqdm
from transformers import TrainerCallback

from hfsum.metrics.scorer import METRICS
from hfsum.summarize.progress import progress_bar


class Progress(TrainerCallback):
    def __init__(self) -> None:
        self.bar: tqdm | None = None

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
        if "eval_rouge1" in logs and state.is_world_process_zero:
            scores = ", ".join(f"{name} {logs[f'eval_{name}']:.2f}" for name in ("loss", *METRICS))
            tqdm.write(f"Validation at step {state.global_step:,}: {scores}", file=sys.stderr)

    def on_train_end(self, args: Any, state: Any, control: Any, **_: Any) -> None:
        if self.bar is not None:
            self.bar.close()
