"""LSTMs that neither padding nor mixed precision can reach."""

from typing import Any

import torch
from torch import Tensor, nn


class LSTM(nn.LSTM):
    """Runs in its weights' own type: rounding builds up over a recurrence."""

    def __init__(self, input_size: int, hidden_size: int) -> None:
        super().__init__(input_size, hidden_size, batch_first=True)

    def forward(self, inputs: Any, state: Any = None) -> Any:
        dtype = self.weight_hh_l0.dtype
        with torch.autocast(inputs.device.type, enabled=False):
            return super().forward(inputs.to(dtype), state and tuple(x.to(dtype) for x in state))


class GRU(nn.GRU):
    """As `LSTM`."""

    def __init__(self, input_size: int, hidden_size: int) -> None:
        super().__init__(input_size, hidden_size, batch_first=True)

    def forward(self, inputs: Any, state: Any = None) -> Any:
        dtype = self.weight_hh_l0.dtype
        with torch.autocast(inputs.device.type, enabled=False):
            return super().forward(inputs.to(dtype), None if state is None else state.to(dtype))


class BiLSTM(nn.Module):
    """Two one-way LSTMs, since packed sequences lose the fused kernel on a CPU."""

    cell: Any = LSTM

    def __init__(self, input_size: int, hidden_size: int) -> None:
        super().__init__()
        self.forwards = self.cell(input_size, hidden_size)
        self.backwards = self.cell(input_size, hidden_size)

    def forward(self, inputs: Tensor, present: Tensor) -> tuple[Tensor, Tensor]:
        """Each position's states, and each direction's final state, side by side.

        `inputs` (documents, positions, size) are padded on the right, where `present` is false.
        """
        count, length = present.shape
        starts = torch.arange(count, device=inputs.device) * length
        last = (present.sum(1) - 1).clamp_min(0)
        places = torch.arange(length, device=inputs.device)
        mirror = (starts[:, None] + torch.where(present, last[:, None] - places, places)).flatten()

        def mirrored(rows: Tensor) -> Tensor:
            return rows.flatten(0, 1).index_select(0, mirror).view_as(rows)

        ahead, behind = self.forwards(inputs)[0], mirrored(self.backwards(mirrored(inputs))[0])
        final = torch.cat([ahead.flatten(0, 1)[starts + last], behind[:, 0]], -1)
        return torch.cat([ahead, behind], -1), final


class BiGRU(BiLSTM):
    cell = GRU
