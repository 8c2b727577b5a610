"""How hfsum tells users that something is wrong, or worth knowing."""

import logging
from collections.abc import Iterable
from difflib import get_close_matches

log = logging.getLogger("hfsum")
"""Notices go to `log.warning` and progress to `log.info`; the CLI prints both on stderr."""


class UserError(ValueError):
    """A mistake in the input or settings. The message says what was found, where, and the fix."""


def suggestion(word: str, valid: Iterable[str]) -> str:
    """A sentence naming the valid word nearest to `word`, or all of them if none is near."""
    choices = sorted(valid)
    if near := get_close_matches(word, choices, n=1):
        return f"Did you mean {near[0]!r}?"
    if len(choices) <= 16:
        return f"Choose from: {', '.join(choices)}."
    return f"The nearest valid name is {get_close_matches(word, choices, n=1, cutoff=0)[0]!r}."


def first_line(error: BaseException) -> str:
    """A library's error as one sentence, to quote in a message."""
    lines = str(error).strip().splitlines() or [type(error).__name__]
    return lines[0].rstrip(". ") + "."
