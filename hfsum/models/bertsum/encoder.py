"""A pretrained encoder that reads [CLS] sentence [SEP] over and over, in alternating segments."""

from typing import Any

import torch
from torch import Tensor, nn
from transformers import AutoConfig, AutoModel
from transformers.modeling_outputs import BaseModelOutput


def described(encoder: Any) -> dict[str, Any]:
    """An encoder's config as plain values, to keep in another config."""
    values = encoder.config.to_diff_dict()
    return {k: v for k, v in values.items() if k not in ("_name_or_path", "dtype", "architectures")}


class IntervalEncoder(nn.Module):
    """Every second sentence has a learned vector added to its tokens.

    For BERT that is the same as alternating its own two segments. Other encoders have no second.
    """

    main_input_name = "input_ids"

    def __init__(self, encoder_config: dict[str, Any], cls_token_id: int) -> None:
        super().__init__()
        self.cls_token_id = cls_token_id
        self.bert = AutoModel.from_config(AutoConfig.for_model(**encoder_config))
        if hasattr(self.bert, "pooler"):
            self.bert.pooler = None
        self.interval = nn.Linear(1, self.bert.get_input_embeddings().embedding_dim, bias=False)

    @torch.no_grad()
    def start_from(self, pretrained: nn.Module) -> None:
        weights = pretrained.state_dict()
        self.bert.load_state_dict({name: weights[name] for name in self.bert.state_dict()})
        segments = weights.get("embeddings.token_type_embeddings.weight", ())
        self.interval.weight[:, 0] = segments[1] - segments[0] if len(segments) > 1 else 0

    def forward(self, input_ids: Tensor, attention_mask: Tensor | None = None, **_: Any) -> Any:
        vectors = self.bert.get_input_embeddings()(input_ids)
        second = (input_ids == self.cls_token_id).cumsum(1) % 2 == 0
        vectors = vectors + second[..., None] * self.interval.weight[:, 0]
        states = self.bert(inputs_embeds=vectors, attention_mask=attention_mask)[0]
        return BaseModelOutput(last_hidden_state=states)


def heads_for(encoder_config: Any) -> int:
    """The paper's 8, where they divide the width."""
    return 8 if encoder_config.hidden_size % 8 == 0 else encoder_config.num_attention_heads
