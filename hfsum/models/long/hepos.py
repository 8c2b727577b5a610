"""Hepos (Huang et al. 2021): each head of cross-attention reads its own share of the source."""

from typing import Any

import torch
from torch import Tensor
from torch.nn.functional import scaled_dot_product_attention
from transformers import AttentionInterface, LEDConfig, LEDForConditionalGeneration

from hfsum.decoding.led import BartAttentionForLed
from hfsum.layers.sparse import strided
from hfsum.models.auto import registered

_ATTENTION = "hfsum_hepos"


class HeposConfig(LEDConfig):
    model_type = "hfsum-hepos"

    stride: int = 4
    global_attention: bool = False


@registered
class Hepos(LEDForConditionalGeneration):
    """An LED with no global token, whose head h attends to the positions i ≡ h (mod stride)."""

    config: HeposConfig

    def __init__(self, config: HeposConfig) -> None:
        super().__init__(config)
        own = HeposConfig(stride=config.stride)
        own._attn_implementation = _ATTENTION
        for number, layer in enumerate(self.led.decoder.layers):
            sizes = (config.d_model, config.decoder_attention_heads, config.attention_dropout)
            layer.encoder_attn = BartAttentionForLed(*sizes, True, config=own, layer_idx=number)
        self.post_init()


def _attend(
    module: Any, query: Tensor, key: Tensor, value: Tensor, mask: Tensor | None, **settings: Any
) -> tuple[Tensor, None]:
    """The keys are gathered, since masking them would save no memory."""
    present = (
        torch.ones_like(key[:, 0, :, 0], dtype=torch.bool) if mask is None else mask[:, 0, 0] == 0
    )
    (key, real), (value, _) = (
        strided(each, present, module.config.stride) for each in (key, value)
    )
    output = scaled_dot_product_attention(query, key, value, real[:, :, None], settings["dropout"])
    return output.transpose(1, 2), None


AttentionInterface.register(_ATTENTION, _attend)
