"""Takes Python's overhead out of a view. With few rows, it costs as much as the arithmetic."""

import math
from collections.abc import Hashable
from functools import cache
from typing import Any, cast

import torch
from torch import Tensor, nn


def make_lean(view: nn.Module) -> None:
    """Make the calls between a view's modules direct. Its structure must not change afterwards."""
    for module in list(view.modules()):
        for name, child in module.named_children():
            vars(module)[name] = _simpler(child)
        vars(module).update(module._parameters | module._buffers)
        if not (module._forward_hooks or module._forward_pre_hooks):
            module.__class__ = _called_directly(cast(Hashable, type(module)))


def _simpler(module: nn.Module) -> Any:
    if isinstance(module, nn.Dropout | nn.Identity):
        return _same
    if isinstance(module, nn.ReLU):
        return torch.relu_
    if type(module).__name__.endswith("T5LayerNorm"):
        return _root_mean_square_norm(module)
    return module


def _same(inputs: Tensor) -> Tensor:
    return inputs


def _root_mean_square_norm(module: Any) -> Any:
    """x / sqrt(mean(x²) + eps) is sqrt(n) x / hypot(|x|, sqrt(n eps)), in half the operators."""
    if module.weight.dtype != torch.float32:
        return module
    size = len(module.weight)
    weight = module.weight.detach() * math.sqrt(size)
    floor = weight.new_full((1,), math.sqrt(size * module.variance_epsilon))
    return lambda x: (x / torch.linalg.vector_norm(x, dim=-1, keepdim=True).hypot_(floor)).mul_(
        weight
    )


@cache
def _called_directly(kind: Any) -> Any:
    if not kind.__module__.startswith(("hfsum.", "transformers.")) or hasattr(kind, "config_class"):
        return kind
    return type(kind.__name__, (kind,), {"__call__": kind.forward})
