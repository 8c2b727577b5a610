"""`hfsum.load`. torch is imported only once a neural model is asked for."""

from os import PathLike, fspath
from typing import Any

from hfsum.errors import UserError
from hfsum.methods import DEFAULT_SUMMARIZER, METHODS, Method
from hfsum.summarize import extractive
from hfsum.summarize.base import Summarizer


def load(model: str | PathLike[str] = DEFAULT_SUMMARIZER, **options: Any) -> Summarizer:
    """A summarizer from a training-free method's name, a checkpoint folder or a Hub id.

    A name wins over a folder: write `./lead` for a folder. `options` are the flags of
    `hfsum summarize`, and serve as the defaults for later calls.
    """
    if method := _training_free(model):
        return extractive.Extractor(method, options)
    from hfsum.summarize.generative import Generator

    return Generator.from_pretrained(fspath(model), options)


def option_names(model: str) -> set[str]:
    """The flags that apply to `model`, without loading it."""
    if method := _training_free(model):
        return extractive.option_names(method)
    from hfsum.summarize.generative import OPTIONS

    return OPTIONS


def check_exists(model: str) -> None:
    """Raise if `model` names nothing that can summarize, without loading its weights."""
    if not _training_free(model):
        from hfsum.models.loading import load_config

        load_config(model)


def _training_free(model: str | PathLike[str]) -> Method | None:
    method = METHODS.get(model) if isinstance(model, str) else None
    if method and method.needs_training:
        raise UserError(
            f"{model} is a method that needs training. Run `hfsum train --method {model}` and "
            f"name its output_dir as the model; for a folder called {model}, write ./{model}."
        )
    return method
