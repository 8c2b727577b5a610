"""`hfsum.convert`: from a short pretrained model to one that reads long documents."""

from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import Any

import torch

from hfsum.checkpoint.saving import save_checkpoint
from hfsum.errors import UserError, log, suggestion
from hfsum.models.loading import load_config, load_model, load_processor, processor_for, provenance
from hfsum.models.long.conversion import SOURCES, check_convertible, converted
from hfsum.models.processor import Processor
from hfsum.options import build, names, reject_unknown, typed
from hfsum.summarize.generation import as_config, checkpoint_settings
from hfsum.training.folder import RunFolder
from hfsum.training.settings import Blocked, Converting, Strided, Windowed

SHAPES = {"led": Windowed, "lobart": Windowed, "hepos": Strided, "bigbird": Blocked}
USUAL_LENGTHS = {"led": 16_384, "lobart": 4096, "hepos": 10_240, "bigbird": 4096}


def convert(**options: str | int | PathLike[str]) -> Path:
    """Convert a model and return its folder. `options` are the flags of `hfsum convert`."""
    settings = build(Converting, options)
    if settings.method not in SOURCES:
        raise UserError(f"Name the --method to convert to. {suggestion(settings.method, SOURCES)}")
    shape = SHAPES[settings.method]
    reject_unknown(options, names(Converting, shape), f"converting to {settings.method}")
    if not (settings.model and settings.output_dir):
        raise UserError("Give the --model to convert, and an --output_dir for the result.")
    folder = RunFolder(Path(settings.output_dir), {}, settings.overwrite_output_dir, False).path

    length = settings.max_source_length or USUAL_LENGTHS[settings.method]
    model, processor = lengthened(settings.model, settings.method, length, **typed(shape, options))
    record = {"method": settings.method, **model.config.hfsum, **processor.record}
    save_checkpoint(folder, model, processor.tokenizer, model.generation_config, record)
    log.info(f"The model is in {folder}. It reads {length:,} tokens at a time.")
    return folder


def lengthened(
    name: str, method: str, length: int, positions: int = 0, **shape: Any
) -> tuple[Any, Processor]:
    """A model that reads `length` tokens, and has room for `positions` if those are more."""
    config = load_config(name)
    check_convertible(method, config, shape)
    short, processor = load_model(name, config, torch.float32), load_processor(name, config)
    model = converted(short, method, max(length, positions), **shape)
    model.generation_config = as_config(checkpoint_settings(short))
    model.config.hfsum, processor.tokenizer.model_max_length = provenance(short), length
    longer = processor_for(model.config, processor.tokenizer)
    return model, replace(longer, **processor.record | {"max_source_length": length})
