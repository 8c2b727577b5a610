"""Opens a checkpoint folder or Hub id as a generator and its processor."""

from pathlib import Path
from typing import Any

import torch
from transformers import (
    AutoConfig,
    AutoModelForSeq2SeqLM,
    AutoTokenizer,
    PreTrainedModel,
    PreTrainedTokenizerBase,
)

from hfsum.checkpoint.format import CONFIG
from hfsum.errors import UserError, first_line, suggestion
from hfsum.methods import DEFAULT_METHOD, METHODS
from hfsum.models.processor import Processor, check_generator
from hfsum.models.recurrent.config import RecurrentConfig
from hfsum.models.recurrent.processor import RecurrentProcessor

_PROCESSORS: dict[type, type[Processor]] = {RecurrentConfig: RecurrentProcessor}


def load_config(name: str) -> Any:
    path = Path(name)
    if path.exists() and not (path / CONFIG).is_file():
        raise UserError(
            f"{name} holds no finished model: it has no {CONFIG}. Name a checkpoint folder. "
            "If a training run was stopped there, run its command again to finish it."
        )
    try:
        config = AutoConfig.from_pretrained(name, trust_remote_code=False)
    except (OSError, ValueError) as error:
        if path.exists():
            raise UserError(f"The config in {name} cannot be read: {first_line(error)}") from error
        hint = "Check the name, your login and the connection."
        raise UserError(
            f"The model {name!r} is not a method, a folder or a Hub model within reach. "
            f"{hint if '/' in name else suggestion(name, METHODS)}"
        ) from error
    check_generator(config)
    return config


def method_of(config: Any) -> str:
    """The method that made a checkpoint. Other people's encoder-decoders are seq2seq."""
    return getattr(config, "hfsum", {}).get("method", DEFAULT_METHOD)


def load_processor(name: str, config: Any) -> Processor:
    try:
        tokenizer = AutoTokenizer.from_pretrained(name, trust_remote_code=False)
    except (OSError, ValueError, TypeError) as error:
        raise UserError(f"The tokenizer of {name} cannot be loaded: {first_line(error)}") from error
    return processor_for(config, tokenizer)


def processor_for(config: Any, tokenizer: PreTrainedTokenizerBase) -> Processor:
    return _PROCESSORS.get(type(config), Processor).of(config, tokenizer)


def load_model(name: str, config: Any, dtype: torch.dtype | str = "auto") -> PreTrainedModel:
    try:
        model, report = AutoModelForSeq2SeqLM.from_pretrained(
            name,
            dtype=dtype,
            use_safetensors=True if hasattr(config, "hfsum_format") else None,
            trust_remote_code=False,
            output_loading_info=True,
        )
    except Exception as error:  # safetensors and torch raise their own types for a damaged file
        raise UserError(f"The weights of {name} cannot be loaded: {first_line(error)}") from error
    if missing := sorted(report["missing_keys"]):
        raise UserError(
            f"{name} lacks {len(missing)} of its model's weights, such as {missing[0]}, so it "
            "would write nonsense. Use a complete checkpoint."
        )
    return model
