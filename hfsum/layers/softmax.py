"""The log-probability of one word per row, in the memory of a single table of logits."""

from typing import Any

import torch
from torch import Tensor


def target_log_probs(states: Tensor, weight: Tensor, bias: Tensor, targets: Tensor) -> Tensor:
    """`log_softmax(linear(states, weight, bias))` at `targets`, for states of (rows, size)."""
    with torch.autocast(states.device.type, enabled=False):
        return _TargetLogProbs.apply(states.float(), weight.float(), bias.float(), targets)


class _TargetLogProbs(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, states: Tensor, weight: Tensor, bias: Tensor, targets: Tensor) -> Tensor:
        table = torch.addmm(bias, states, weight.T)
        chosen = torch.softmax(table, -1, out=table).gather(1, targets[:, None])
        # The gradient of each log-probability by its logits, negated: softmax less one-hot.
        table.scatter_(1, targets[:, None], chosen - 1)
        ctx.save_for_backward(states, weight, table)
        return chosen[:, 0].clamp_min(torch.finfo(chosen.dtype).tiny).log()

    @staticmethod
    def backward(ctx: Any, d_chosen: Tensor) -> tuple[Tensor, Tensor, Tensor, None]:
        states, weight, table = ctx.saved_tensors
        scale = -d_chosen[:, None]
        return scale * (table @ weight), table.T @ (scale * states), (scale.T @ table)[0], None
