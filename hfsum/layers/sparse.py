"""Block-sparse attention on SDPA, linear in length for the forward and the backward pass.

A layout says, for a run of query blocks at a time, which keys each block reads. The keys are
gathered, and one SDPA call does the run. The backward pass gathers them again, so all that is kept
is the queries, keys and values themselves.
"""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any, NamedTuple

import torch
from torch import Tensor

_WINDOW_BLOCK = 128
_CPU_KEYS, _GPU_KEYS = 2048, 65_536  # gathered at once


class Run(NamedTuple):
    queries: slice
    """Tokens that divide evenly among the blocks."""
    keys: Tensor
    """Token indices: (heads or 1, blocks, keys)."""
    allowed: Tensor
    """(documents, heads or 1, blocks, queries of a block or 1, keys)"""


Layout = Sequence[Run]


def window_layout(present: Tensor, radius: int, is_global: Tensor | None = None) -> Layout:
    """Longformer's: each token reads those within `radius` of it, and the global ones.

    `present` and `is_global` are (documents, tokens). What global tokens read is up to the caller.
    """
    length, device = present.shape[1], present.device
    is_global = torch.zeros_like(present) if is_global is None else is_global
    extra, local = is_global.any(0).nonzero()[:, 0], present & ~is_global
    span = min(length, _WINDOW_BLOCK + 2 * radius)
    layout = []
    for start, stop, size in _runs(0, length, _WINDOW_BLOCK, span, device):
        queries = torch.arange(start, stop, device=device).view(-1, size)
        keys = (queries[:, :1] - radius).clamp(0, length - span) + torch.arange(span, device=device)
        near = ((queries[..., None] - keys[:, None]).abs() <= radius) & local[:, keys][:, :, None]
        far = is_global[:, None, None, extra].expand(*near.shape[:3], -1)
        keys = torch.cat([keys, extra.expand(len(keys), -1)], 1)
        layout.append(Run(slice(start, stop), keys[None], torch.cat([near, far], -1)[:, None]))
    return layout


def bigbird_layout(present: Tensor, size: int, random: Tensor) -> Layout:
    """BigBird's: a block reads its neighbours, the first and last blocks, and its `random` ones.

    `random` is (heads, blocks - 2, any). The first and last blocks read everything.
    """
    length, device = present.shape[1], present.device
    last = length // size - 1
    own = torch.arange(1, last, device=device)[:, None]
    fixed = torch.cat([own - 1, own, own + 1, own * 0, own * 0 + last], 1)
    blocks = torch.cat([fixed.expand(len(random), -1, -1), random], 2)
    counted = torch.ones_like(blocks, dtype=torch.bool)
    counted[:, 0, 0] = counted[:, -1, 2] = False  # neighbours that are global blocks as well

    layout = [*full_layout(present, slice(0, size))]
    for start, stop, _ in _runs(size, length - size, size, blocks.shape[2] * size, device):
        rows = slice(start // size - 1, stop // size - 1)
        keys = (blocks[:, rows, :, None] * size + torch.arange(size, device=device)).flatten(2)
        allowed = present[:, keys] & counted[:, rows].repeat_interleave(size, 2)
        layout.append(Run(slice(start, stop), keys, allowed[:, :, :, None]))
    return [*layout, *full_layout(present, slice(length - size, length))]


def full_layout(present: Tensor, queries: slice) -> Layout:
    keys = torch.arange(present.shape[1], device=present.device)
    return [Run(queries, keys[None, None], present[:, None, None, None])]


def sparse_attention(
    query: Tensor, key: Tensor, value: Tensor, layout: Layout, dropout: float = 0.0
) -> Tensor:
    """All are (documents, tokens, heads, head size). A query that may read nothing gives zeros."""
    seed = int(torch.randint(2**62, ())) if dropout else None
    return _SparseAttention.apply(query, key, value, layout, dropout, seed)


class _SparseAttention(torch.autograd.Function):
    @staticmethod
    def forward(context: Any, *arguments: Any) -> Tensor:
        query, key, value, *context.settings = arguments
        layout, dropout, seed = context.settings
        context.save_for_backward(query, key, value)
        output = torch.empty_like(query)
        with _repeatable(seed, query.device):
            for run in layout:
                gathered = _gathered(run, key, value)[1:]
                output[:, run.queries] = _attend(run, query[:, run.queries], *gathered, dropout)
        return output

    @staticmethod
    def backward(context: Any, *incoming: Tensor) -> Any:
        query, key, value = context.saved_tensors
        layout, dropout, seed = context.settings
        gradients = [
            each.new_zeros(each.shape, dtype=torch.float32) for each in (query, key, value)
        ]
        with _repeatable(seed, query.device):
            for run in layout:
                rows, *gathered = _gathered(run, key, value)
                parts = [
                    each.detach().requires_grad_() for each in (query[:, run.queries], *gathered)
                ]
                with torch.enable_grad():
                    output = _attend(run, parts[0], parts[1], parts[2], dropout)
                found = torch.autograd.grad(output, parts, incoming[0][:, run.queries])
                gradients[0][:, run.queries] = found[0]
                for total, part in zip(gradients[1:], found[1:], strict=True):
                    total.flatten(1, 2).index_add_(1, rows, part.float())
        return *(each.to(query.dtype) for each in gradients), None, None, None


def _gathered(run: Run, key: Tensor, value: Tensor) -> tuple[Tensor, Tensor, Tensor]:
    """The run's rows among all tokens' heads, and those rows of the keys and of the values."""
    heads = key.shape[2]
    rows = (run.keys * heads + torch.arange(heads, device=key.device)[:, None, None]).flatten()
    return rows, key.flatten(1, 2).index_select(1, rows), value.flatten(1, 2).index_select(1, rows)


def _attend(run: Run, query: Tensor, keys: Tensor, values: Tensor, dropout: float) -> Tensor:
    """Each block of each head is a head of its own to SDPA."""
    documents, _, heads, size = query.shape
    shape = (documents, heads * run.keys.shape[1], -1, size)
    shared = run.allowed.shape[1:3] == (1, 1)
    allowed = (run.allowed if shared else run.allowed.expand(-1, heads, -1, -1, -1)).flatten(1, 2)
    # The bare operator, so that no override of dropout can act in only one of the two passes.
    output = torch.ops.aten.scaled_dot_product_attention(
        query.transpose(1, 2).reshape(shape), keys.view(shape), values.view(shape), allowed, dropout
    )
    return output.reshape(documents, heads, -1, size).transpose(1, 2)


def _runs(
    start: int, stop: int, size: int, keys: int, device: torch.device
) -> Iterator[tuple[int, int, int]]:
    """Each run's start, stop and block size. Tokens left over are a smaller block."""
    step = size * max(1, (_CPU_KEYS if device.type == "cpu" else _GPU_KEYS) // keys)
    even = stop - (stop - start) % size
    yield from ((first, min(first + step, even), size) for first in range(start, even, step))
    if even < stop:
        yield even, stop, stop - even


@contextmanager
def _repeatable(seed: int | None, device: torch.device) -> Iterator[None]:
    """Both passes draw the same dropout masks, and compute in the same type."""
    devices = [] if device.type == "cpu" else [device]
    with (
        torch.random.fork_rng(devices, seed is not None, device_type=device.type),
        torch.autocast(device.type, enabled=False),
    ):
        if seed is not None:
            torch.manual_seed(seed)
        yield


def strided(states: Tensor, present: Tensor, stride: int) -> tuple[Tensor, Tensor]:
    """Hepos: of (documents, heads, tokens, size), head h keeps every `stride`-th token from h on.

    Also returns which of those are real: (documents, heads, tokens kept).
    """
    heads, length = states.shape[1:3]
    owners = torch.arange(heads, device=states.device)[:, None]
    places = owners % stride + torch.arange(0, length, stride, device=states.device)
    inside = places.clamp_max(length - 1)
    real = present[:, inside] & (places < length)
    return states[:, owners, inside] * real[..., None], real
