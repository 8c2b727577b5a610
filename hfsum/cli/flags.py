"""Flags made from the settings' dataclasses. Values stay text until `hfsum.options` checks them."""

import argparse
import re
from collections.abc import Iterable, Sequence
from dataclasses import fields
from itertools import pairwise
from typing import Any, NoReturn

from hfsum.errors import UserError
from hfsum.options import TRUTH

_SWITCH = "true|false"


class Parser(argparse.ArgumentParser):
    def __init__(self, **settings: Any) -> None:
        super().__init__(allow_abbrev=False, argument_default=argparse.SUPPRESS, **settings)

    def error(self, message: str) -> NoReturn:
        raise UserError(f"{message}. See `{self.prog} --help`.")


def add_flags(parser: argparse.ArgumentParser, title: str, *groups: type) -> None:
    section = parser.add_argument_group(title)
    for item in {item.name: item for group in groups for item in fields(group)}.values():
        bare: dict[str, Any] = {"nargs": "?", "const": True} if "bool" in str(item.type) else {}
        usual = f" Default: {item.default}." if item.default not in (None, False, "") else ""
        section.add_argument(
            f"--{item.name}",
            metavar=_SWITCH if item.type in (bool, bool | None) else "X",
            help=item.metadata["help"] + usual,
            **bare,
        )


def add_dataset_flags(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--dataset", metavar="NAME", help="A Hub data set, in place of files.")
    parser.add_argument("--dataset_config", metavar="C", help="The data set's configuration.")
    parser.add_argument("--split", metavar="S", help="The split to read. Default: test.")


def accept_other_flags(parser: argparse.ArgumentParser, argv: Iterable[str]) -> None:
    """Let through the flags that only the chosen method or transformers can judge.

    Listing them all would import torch just to print the help.
    """
    for word in argv:
        flag = word.partition("=")[0]
        if re.fullmatch(r"--\w[\w-]*", flag) and flag not in parser._option_string_actions:
            parser.add_argument(flag, dest=flag[2:], nargs="?", const=True, help=argparse.SUPPRESS)


def with_switches_spelled_out(parser: argparse.ArgumentParser, argv: Sequence[str]) -> list[str]:
    """So that a switch such as --lora takes a following true or false, but never a file's name."""
    words = list(argv)
    for place, (word, following) in enumerate(pairwise(argv)):
        action = parser._option_string_actions.get(word)
        if action is None or action.const is not True or action.nargs != "?":
            continue
        is_switch = action.metavar == _SWITCH and following.lower() not in TRUTH
        if is_switch or following.endswith((".yaml", ".yml")):
            words[place] = f"{word}=true"
    return words
