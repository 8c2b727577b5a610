"""Cheap dropout on a CPU, where drawing masks can take a sixth of a step; and no dropout at all."""

import math
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import lru_cache
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional
from torch.overrides import TorchFunctionMode

_POOL = 1 << 24


class PooledDropout(TorchFunctionMode):
    """Within this context, a mask is a slice at a random place in one long, fixed mask.

    The elements of a mask are still independent, with the asked probability. The place comes from
    torch's generator, so a resumed run draws the same masks. Activation checkpointing would repeat
    a forward pass outside the context, with other masks: do not combine the two.
    """

    def __torch_function__(
        self, func: Callable[..., Any], types: Any, args: Any = (), kwargs: Any = None
    ) -> Any:
        if func is functional.dropout:
            func = _dropout
        elif func is functional.scaled_dot_product_attention and (kwargs or {}).get("dropout_p"):
            func = func if kwargs.get("enable_gqa") else _attention
        return func(*args, **kwargs or {})


@contextmanager
def without_dropout(model: nn.Module) -> Iterator[None]:
    """Every rate is 0. Eval mode would also stop activation checkpointing and cuDNN's LSTM."""
    rates = [
        (module, name, rate)
        for module in model.modules()
        for name, rate in vars(module).items()
        if isinstance(rate, float)
        and (name.endswith(("dropout", "layerdrop")) or isinstance(module, nn.Dropout))
    ]
    for module, name, _ in rates:
        setattr(module, name, 0.0)
    try:
        yield
    finally:
        for module, name, rate in rates:
            setattr(module, name, rate)


@lru_cache(maxsize=8)
def _pool(probability: float, dtype: torch.dtype) -> Tensor:
    kept = torch.rand(_POOL, generator=torch.Generator().manual_seed(0)) >= probability
    return kept.to(dtype).div_(1 - probability)


def _dropout(input: Tensor, p: float = 0.5, training: bool = True, inplace: bool = False) -> Tensor:
    if not training or not 0 < p < 1 or inplace or not input.numel():
        return functional.dropout(input, p, training, inplace)
    pool, size = _pool(p, input.dtype), input.numel()
    lengths = [min(_POOL // 2, size - done) for done in range(0, size, _POOL // 2)]
    slices = [pool.narrow(0, int(torch.randint(_POOL - n, ())), n) for n in lengths]
    return input * (slices[0] if len(slices) == 1 else torch.cat(slices)).view(input.shape)


def _attention(
    query: Tensor,
    key: Tensor,
    value: Tensor,
    attn_mask: Tensor | None = None,
    dropout_p: float = 0.0,
    is_causal: bool = False,
    scale: float | None = None,
    enable_gqa: bool = False,
) -> Tensor:
    """Plain attention, which is what torch falls back to on a CPU when there is dropout."""
    scale = 1 / math.sqrt(query.shape[-1]) if scale is None else scale
    scores = (query if scale == 1 else query * scale) @ key.mT
    if is_causal:
        attn_mask = scores.new_ones(scores.shape[-2:], dtype=torch.bool).tril()
    if attn_mask is not None and attn_mask.dtype == torch.bool:
        attn_mask = torch.where(attn_mask, 0.0, torch.finfo(scores.dtype).min)
    if attn_mask is not None:
        scores += attn_mask
    return _dropout(scores.softmax(-1), dropout_p) @ value
