"""What a checkpoint folder holds."""

from pathlib import Path

FORMAT = 1
"""Recorded in each config as `hfsum_format`."""

CONFIG = "config.json"
CARD = "README.md"
SHIM = "hfsum_pipeline.py"
DISCRIMINATOR_FOLDER = "discriminator"

_MODEL_FILES = (
    *(CONFIG, "generation_config.json", SHIM),
    *("model.safetensors", "model-*-of-*.safetensors", "model.safetensors.index.json"),
    *("tokenizer.json", "tokenizer_config.json", "special_tokens_map.json", "added_tokens.json"),
    *("vocab.json", "target_vocab.json", "vocab.txt", "merges.txt", "chat_template.jinja"),
    *("spiece.model", "sentencepiece.bpe.model", "tokenizer.model", "source.spm", "target.spm"),
)


def model_files(folder: Path) -> list[Path]:
    """The files in `folder` that loading its model needs, and no others."""
    return sorted(path for pattern in _MODEL_FILES for path in folder.glob(pattern))
