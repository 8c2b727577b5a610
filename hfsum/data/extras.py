"""The libraries of the `documents` extra."""

from importlib import import_module
from pathlib import Path
from types import ModuleType

from hfsum.errors import UserError


def import_extra(module: str, path: Path) -> ModuleType:
    """Import the library that reads `path`, or say how to install it."""
    try:
        return import_module(module)
    except ImportError:
        raise UserError(
            f"Reading {path} needs the 'documents' extra. "
            "In hfsum's checkout, run: pip install '.[documents]'"
        ) from None
