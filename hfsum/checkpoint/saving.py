"""Writes a checkpoint that appears whole or not at all."""

import copy
import shutil
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from transformers import GenerationConfig, PreTrainedModel, PreTrainedTokenizerBase

from hfsum.checkpoint.card import is_our_card, render_card
from hfsum.checkpoint.format import (
    CARD,
    CONFIG,
    DISCRIMINATOR_FOLDER,
    FORMAT,
    SHIM,
    model_files,
)

STAGING = ".hfsum-saving"

_MODULE = Path(SHIM).stem
_SHIM_TEXT = '''"""Lets `pipeline(model=..., trust_remote_code=True)` find the installed hfsum."""

from hfsum.summarize.pipeline import SummarizationPipeline
'''
# Under the key "summarization", users who did import hfsum would be asked for trust as well.
_PIPELINES = {
    "hfsum-summarization": {
        "impl": f"{_MODULE}.SummarizationPipeline",
        "pt": ["AutoModelForSeq2SeqLM", "AutoModelForCausalLM"],
    }
}


def save_checkpoint(
    folder: Path,
    model: PreTrainedModel,
    tokenizer: PreTrainedTokenizerBase | None,
    generation: GenerationConfig | None,
    record: dict[str, Any],
    companions: Mapping[str, PreTrainedModel] | None = None,
) -> None:
    """Save everything that summarizing needs; `record` goes into the config under `hfsum`.

    `companions` go into subfolders. If given, they replace a discriminator that was there.
    """
    described = copy.copy(model)
    described.generation_config = generation
    config = described.config = copy.deepcopy(model.config)
    config.hfsum_format, config.hfsum, config.custom_pipelines = FORMAT, record, _PIPELINES
    shim = _SHIM_TEXT
    if type(model).__module__.startswith("hfsum."):  # transformers alone does not know the class
        classes = {"AutoConfig": type(config), "AutoModelForSeq2SeqLM": type(model)}
        config.auto_map = {auto: f"{_MODULE}.{kind.__name__}" for auto, kind in classes.items()}
        shim += "".join(f"from {k.__module__} import {k.__name__}\n" for k in classes.values())
    if generation is not None:
        config.use_cache = True
        # The base model's presets would override the generation config; only the prefix holds.
        config.task_specific_params = {"summarization": {"prefix": record["prefix"]}}

    staging = folder / STAGING
    shutil.rmtree(staging, ignore_errors=True)
    described.save_pretrained(staging)
    if tokenizer is not None:
        tokenizer.save_pretrained(staging)
    for name, part in getattr(model, "parts", {}).items():
        for path in model_files(part):
            place = staging / name / path.relative_to(part)
            place.parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(path, place)
    for name, companion in (companions or {}).items():
        companion.save_pretrained(staging / name)
    (staging / SHIM).write_text(shim, encoding="utf-8")
    if not (folder / CARD).exists() or is_our_card(folder / CARD):
        (staging / CARD).write_text(render_card(record), encoding="utf-8")

    # Nothing loads without the config, so it is the first to go and the last to arrive.
    replaced = [] if companions is None else [DISCRIMINATOR_FOLDER, *companions]
    stale = [path for name in (".", *replaced) for path in model_files(folder / name)]
    for path in (folder / CONFIG, *stale):
        path.unlink(missing_ok=True)
    files = (path.relative_to(staging) for path in staging.rglob("*") if path.is_file())
    for path in sorted(files, key=lambda path: path == Path(CONFIG)):
        (folder / path).parent.mkdir(parents=True, exist_ok=True)
        (staging / path).replace(folder / path)
    shutil.rmtree(staging)
