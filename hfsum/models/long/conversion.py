"""Gives a short model's weights to an architecture that reads long documents."""

import math
from typing import Any

import torch
from torch import Tensor
from transformers import AutoConfig, AutoModelForSeq2SeqLM, PreTrainedModel
from transformers.initialization import no_init_weights

from hfsum.errors import UserError

SOURCES = {"led": "bart", "lobart": "bart", "hepos": "bart", "bigbird": "pegasus"}
"""What each method is converted from. BART is post-norm and Pegasus pre-norm, so they never mix."""
MODEL_TYPES = {"led": "led", "lobart": "led", "hepos": "hfsum-hepos", "bigbird": "bigbird_pegasus"}

_KEPT = """vocab_size d_model encoder_layers decoder_layers encoder_ffn_dim decoder_ffn_dim dropout
encoder_attention_heads decoder_attention_heads encoder_layerdrop decoder_layerdrop init_std
activation_function attention_dropout activation_dropout tie_word_embeddings task_specific_params
pad_token_id bos_token_id eos_token_id decoder_start_token_id"""
_PROJECTIONS = {"q_proj": "query", "k_proj": "key", "v_proj": "value"}
_BART_OFFSET = 2


def check_convertible(method: str, config: Any, settings: dict[str, Any]) -> None:
    if config.model_type != SOURCES[method]:
        raise UserError(
            f"{config.name_or_path} is a {config.model_type} model, and {method} is made from a "
            f"{SOURCES[method]} one. For any other generator, use the method hybrid."
        )
    if SOURCES[method] == "bart" and config.scale_embedding:
        raise UserError(f"{config.name_or_path} scales its embeddings, which {method} cannot do.")
    if (window := settings.get("attention_window", 0)) % 2:
        raise UserError(f"attention_window is {window}. Give an even number.")
    if (stride := settings.get("stride", 1)) > (heads := config.decoder_attention_heads):
        raise UserError(f"stride is {stride}, which {heads} heads cannot cover. Lower it.")


def converted(short: Any, method: str, length: int, **settings: Any) -> PreTrainedModel:
    """A model with at least `length` positions. `settings` are values of its config."""
    check_convertible(method, short.config, settings)
    values = {name: getattr(short.config, name, None) for name in _KEPT.split()}
    convert = _bigbird if method == "bigbird" else _led
    own, weights = convert(short, method, length, settings)
    config = AutoConfig.for_model(MODEL_TYPES[method], **values | own)
    with no_init_weights():
        model = AutoModelForSeq2SeqLM.from_config(config)
    model.load_state_dict(weights)
    model.tie_weights()
    model.generation_config = short.generation_config
    return model.eval()


def _led(
    bart: Any, method: str, length: int, settings: dict[str, Any]
) -> tuple[dict[str, Any], dict[str, Tensor]]:
    window, heads = settings.get("attention_window", 1024), bart.config.decoder_attention_heads
    own = settings | {
        "attention_window": window,
        "global_attention": method == "led",
        "max_encoder_position_embeddings": math.ceil(length / window) * window,
        "max_decoder_position_embeddings": bart.config.max_position_embeddings,
    }
    if method == "hepos":
        own.setdefault("stride", min(4, heads))

    weights = {}
    for name, weight in bart.state_dict().items():
        name = name.replace("model.", "led.", 1)
        weight = weight[_BART_OFFSET:] if "embed_positions" in name else weight
        *path, part, kind = f".{name}".split(".")
        if not name.startswith("led.encoder.") or path[-1] != "self_attn":
            weights[name] = weight
        elif part in _PROJECTIONS:
            for each in (_PROJECTIONS[part], f"{_PROJECTIONS[part]}_global"):
                weights[name.replace(part, f"longformer_self_attn.{each}")] = weight
        else:
            weights[name.replace(f"{part}.{kind}", f"output.{kind}")] = weight

    table, count = (
        weights["led.encoder.embed_positions.weight"],
        own["max_encoder_position_embeddings"],
    )
    period = torch.cat([table, table if method == "led" else table.flip(0)])  # mirrored: no jumps
    weights["led.encoder.embed_positions.weight"] = period[torch.arange(count) % len(period)]
    return own, weights


def _bigbird(
    pegasus: Any, method: str, length: int, settings: dict[str, Any]
) -> tuple[dict[str, Any], dict[str, Tensor]]:
    size = settings.get("block_size", 64)
    count = math.ceil(max(length, pegasus.config.max_position_embeddings) / size) * size
    own = settings | {"max_position_embeddings": count, "use_bias": True}
    own["scale_embedding"] = pegasus.config.scale_embedding

    sinusoids = type(pegasus.model.encoder.embed_positions)(count, pegasus.config.d_model)
    weights = {}
    for name, weight in pegasus.state_dict().items():
        if "embed_positions" in name:
            weight = torch.cat([weight, sinusoids.create_weight()[len(weight) :]])
        if name.startswith("model.encoder."):
            for old, new in _PROJECTIONS.items():
                name = name.replace(old, f"self.{new}")
            name = name.replace("out_proj", "output")
        weights[name.replace("coder.layer_norm", "coder.layernorm_embedding")] = weight
    return own, weights
