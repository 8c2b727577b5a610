"""The `hfsum` command: parse, call, print."""

import logging
import os
import sys
from collections.abc import Sequence
from pathlib import Path

from hfsum import __version__
from hfsum.cli import convert, evaluate, methods, push, summarize, topics, train
from hfsum.cli.flags import Parser, accept_other_flags, with_switches_spelled_out
from hfsum.cli.terminal import PlainFormatter
from hfsum.errors import UserError, log

_COMMANDS = (summarize, train, evaluate, convert, push, methods, topics)


def main(argv: Sequence[str] | None = None) -> int:
    """Run a command. A user's mistake gives status 2 and a message, with no traceback."""
    handler = logging.StreamHandler()
    handler.setFormatter(PlainFormatter())
    log.addHandler(handler)
    level, log.propagate = log.level, False
    log.setLevel(logging.INFO)
    if not sys.stderr.isatty():
        os.environ.setdefault("HF_HUB_DISABLE_PROGRESS_BARS", "1")
    if Path("/sys/kernel/mm/transparent_hugepage").exists():
        os.environ.setdefault("THP_MEM_ALLOC_ENABLE", "1")  # large tensors fault in far fewer pages
    try:
        _run(sys.argv[1:] if argv is None else list(argv))
    except BrokenPipeError:  # the reader, such as `head`, has seen enough
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 141
    except (UserError, OSError) as error:
        log.error(f"hfsum: {error}")
        return 2
    except KeyboardInterrupt:
        return 130
    finally:
        log.removeHandler(handler)
        log.setLevel(level)
        log.propagate = True
    return 0


def _run(argv: list[str]) -> None:
    parser = Parser(prog="hfsum", description="Train, score, push and run summarizers.")
    parser.add_argument("--version", action="version", version=__version__)
    subparsers = parser.add_subparsers(title="commands", metavar="COMMAND", required=True)
    for command in _COMMANDS:
        name = command.__name__.rpartition(".")[2]
        subparser = subparsers.add_parser(name, help=command.__doc__, description=command.__doc__)
        subparser.set_defaults(run=command.run)
        command.add_arguments(subparser)
        if argv[:1] == [name] and command in (summarize, train, evaluate, convert):
            accept_other_flags(subparser, argv)
            argv = with_switches_spelled_out(subparser, argv)
    values = vars(parser.parse_args(argv))
    values.pop("run")(**values)
