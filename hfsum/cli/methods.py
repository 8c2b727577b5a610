"""List the summarization methods."""

from argparse import ArgumentParser

from hfsum.cli.terminal import as_json
from hfsum.methods import METHODS

_KEYS = ("name", "family", "needs_training", "description", "paper")


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("--json", action="store_true", help="Print JSON instead of a table.")


def run(json: bool = False) -> None:
    if json:
        rows = [{key: getattr(method, key) for key in _KEYS} for method in METHODS.values()]
        print(as_json(rows, indent=2))
        return
    width = max(map(len, METHODS))
    for method in METHODS.values():
        print(f"{method.name:{width}}  {method.family:13}  {method.description}")
