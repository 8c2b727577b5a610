"""A checkpoint made of settings and of other checkpoints, each in a subfolder."""

from pathlib import Path
from typing import Any, Self

import torch
from huggingface_hub import snapshot_download
from torch import nn
from transformers import PreTrainedConfig, PreTrainedModel

from hfsum.checkpoint.format import PARTS
from hfsum.models.auto import registered

_HUB_ARGUMENTS = ("revision", "token", "cache_dir", "local_files_only")


class AssemblyConfig(PreTrainedConfig):
    model_type = "hfsum-assembly"

    parts: list[str] | None = None


@registered
class Assembly(PreTrainedModel):
    """What transformers loads of such a checkpoint. Its summarizer opens the parts."""

    config: AssemblyConfig

    def __init__(self, config: AssemblyConfig) -> None:
        super().__init__(config)
        self.anchor = nn.Parameter(torch.zeros(1), requires_grad=False)  # it gives a device
        self.parts: dict[str, Path] = {}
        self.post_init()

    @classmethod
    def of(cls, parts: dict[str, Path]) -> Self:
        model = cls(AssemblyConfig(parts=list(parts)))
        model.parts = parts
        return model

    @classmethod
    def from_pretrained(cls, name: Any, *arguments: Any, **settings: Any) -> Any:
        hub = {key: settings[key] for key in _HUB_ARGUMENTS if key in settings}
        loaded = super().from_pretrained(name, *arguments, **settings)
        model, folder = loaded[0] if isinstance(loaded, tuple) else loaded, Path(name)
        parts = [part for part in PARTS if part in (model.config.parts or ())]
        if parts and not folder.is_dir():
            patterns = [f"{part}/*" for part in parts]
            folder = Path(snapshot_download(str(name), allow_patterns=patterns, **hub))
        model.parts = {part: folder / settings.get("subfolder", "") / part for part in parts}
        return loaded
