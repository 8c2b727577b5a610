"""Where a model runs, and the copy of it that is made ready to."""

from collections.abc import Callable
from typing import Generic, TypeVar

import torch
from transformers import PreTrainedModel

from hfsum.decoding.linear import Precision
from hfsum.errors import UserError

T = TypeVar("T")


def find_device(name: str | None) -> torch.device:
    if name is None:
        return torch.device("cuda" if torch.cuda.is_available() else "cpu")
    try:
        return torch.empty(0, device=name).device
    except (RuntimeError, AssertionError, ImportError) as error:
        raise UserError(f"The device {name!r} is not available here. Use cpu.") from error


class Prepared(Generic[T]):
    """What `prepare` last made of the model, unless its weights have since moved or changed."""

    def __init__(
        self, model: PreTrainedModel, prepare: Callable[[PreTrainedModel, Precision | None], T]
    ) -> None:
        self.model, self.prepare = model, prepare
        self._last: tuple[object, T] | None = None

    def __call__(self, precision: Precision | None) -> T:
        weights = [(weight.data_ptr(), _fingerprint(weight)) for weight in self.model.parameters()]
        if self._last is None or self._last[0] != (precision, weights):
            self._last = (precision, weights), self.prepare(self.model, precision)
        return self._last[1]


def _fingerprint(weight: torch.Tensor) -> bytes:
    """A few of a tensor's values, since fused optimizers do not count its version up."""
    if weight.is_meta:  # offloaded, and so never copied
        return b""
    flat = weight.detach().flatten()
    return flat[:: len(flat) // 16 + 1].float().cpu().numpy().tobytes()
