"""LED's decoder attention has BART's weights, but no attention interface."""

from typing import Any

from transformers.models.bart.modeling_bart import BartAttention


class BartAttentionForLed(BartAttention):
    """With the third result that LED's layer expects."""

    def forward(self, *arguments: Any, output_attentions: bool = False, **settings: Any) -> Any:
        return *super().forward(*arguments, **settings), None
