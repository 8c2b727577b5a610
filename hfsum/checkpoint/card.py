"""The model card. It is made from settings and scores alone, never from the user's data."""

import re
from collections.abc import Mapping
from functools import cache
from pathlib import Path
from typing import Any

import yaml
from jinja2 import Environment, PackageLoader, Template

from hfsum.methods import METHODS

UNPUSHED = "path/to/this/model"
"""What the usage example calls the model until a push gives it a name."""


def render_card(record: Mapping[str, Any]) -> str:
    """The README for a checkpoint whose config holds `record` under `hfsum`."""
    metadata = {
        "library_name": "transformers",
        "pipeline_tag": "summarization",
        "tags": ["summarization", "hfsum"],
        "base_model": record.get("base_model"),
        "datasets": record.get("dataset") and [record["dataset"]],
        "language": record.get("language") if record.get("language") != "und" else None,
        "metrics": record.get("scores") and ["rouge"],
    }
    header = yaml.safe_dump({key: value for key, value in metadata.items() if value})
    method = METHODS.get(record.get("method", ""))
    extracts = method and method.family in ("training-free", "extractor")
    return _template().render(record, header=header, name=UNPUSHED, extracts=extracts)


def is_our_card(path: Path) -> bool:
    """Whether a README carries the tag that `render_card` gives, and is not the user's own."""
    return b"- hfsum" in path.read_bytes().splitlines()


@cache
def _template() -> Template:
    loader = PackageLoader("hfsum.checkpoint", ".")
    templates = Environment(loader=loader, trim_blocks=True, keep_trailing_newline=True)
    templates.filters["text"] = _as_text
    return templates.get_template("card.md.jinja")


def _as_text(value: object) -> str:
    """The value on one line, with whatever Markdown or HTML would act on escaped."""
    return re.sub(r"[\\`*_\[\]<>|#&!~$]", r"\\\g<0>", " ".join(str(value).split()))
