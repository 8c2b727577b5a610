"""Progress bars with the time left, on stderr."""

import sys
from typing import Any

from tqdm import tqdm

_SECONDS_BETWEEN_LINES = 20  # in a log file


def progress_bar(description: str, total: int | None, **settings: Any) -> tqdm:
    interval = 0.2 if sys.stderr.isatty() else _SECONDS_BETWEEN_LINES
    return tqdm(
        desc=description, total=total, mininterval=interval, miniters=1, smoothing=0.02, **settings
    )
