"""What some stock architectures need from their caller, and go quietly wrong without."""

from typing import Any

import torch
from torch import Tensor


def prepare_call(model: Any, input_ids: Tensor) -> dict[str, Tensor]:
    """Ready `model` for these sources, and return the inputs to add to them."""
    if model.config.model_type == "bigbird_pegasus":  # one short batch turns sparsity off for good
        model.get_encoder().set_attention_type(model.config.attention_type)
    if model.config.model_type != "led":
        return {}
    first = torch.zeros_like(input_ids)
    first[:, 0] = 1
    return {"global_attention_mask": first}
