"""Stops a training run at a chosen step, as a kill would."""

import pytest
from transformers import Trainer


class Killed(BaseException):
    pass


def killed(monkeypatch, run, method, step, owner=Trainer, times=1):
    """Stop `run` when it calls the trainer's `method` at `step`, for the `times`-th time."""
    original, calls = getattr(owner, method), []

    def dying(self, *args, **kwargs):
        if self.state.global_step == step and not kwargs.get("_internal_call"):
            calls.append(step)
            if len(calls) == times:
                raise Killed
        return original(self, *args, **kwargs)

    with monkeypatch.context() as patch, pytest.raises(Killed):
        patch.setattr(owner, method, dying)
        run()
