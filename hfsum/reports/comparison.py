"""What a comparison of systems says, whether it is printed or rendered as a page."""

import unicodedata
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

Result = Mapping[str, Any]
"""One system's entry from `compare`, or what `hfsum.rouge` returns."""

HEADINGS = {
    "rouge1": "ROUGE-1",
    "rouge2": "ROUGE-2",
    "rougeL": "ROUGE-L",
    "rougeLsum": "ROUGE-Lsum",
}

_SIGNIFICANCE_LEVEL = 0.05
_MARK = "*"


@dataclass(frozen=True)
class Cell:
    """One system's figures for one metric, as text."""

    score: str
    interval: str
    mark: str
    best: bool


def rows(results: Sequence[Result]) -> list[tuple[str, list[Cell]]]:
    """Each system's name and its cells, in the order of `HEADINGS`."""
    return [
        (_visible(result["system"]), [_cell(result, metric, results) for metric in HEADINGS])
        for result in results
    ]


def notes(results: Sequence[Result]) -> list[str]:
    """The lines under the table: what was measured, and how."""
    first = results[0]
    documents = f"{first['count']:,} document{'' if first['count'] == 1 else 's'}"
    lines = [
        f"Mean F1 over {documents}, with 95% intervals.",
        f"Language: {_visible(first['language'])}. Tokenizer: {first['tokenizer']}. "
        f"Stemming: {'on' if first['stemming'] else 'off'}.",
    ]
    if any(result.get("rouge1_p_value") is not None for result in results):
        lines.append(f"{_MARK} Below the column's best (paired test, p < {_SIGNIFICANCE_LEVEL}).")
    return lines


def _cell(result: Result, metric: str, results: Sequence[Result]) -> Cell:
    low, high = result[f"{metric}_interval"]
    p_value = result.get(f"{metric}_p_value")
    return Cell(
        score=f"{result[metric]:.2f}",
        interval=f"{low:.2f}-{high:.2f}",
        mark=_MARK if p_value is not None and p_value < _SIGNIFICANCE_LEVEL else "",
        best=len(results) > 1 and result[metric] == max(other[metric] for other in results),
    )


def _visible(text: str) -> str:
    """`text` with control and format characters spelled out, so that they do nothing."""
    return "".join(
        ascii(character)[1:-1] if unicodedata.category(character)[0] == "C" else character
        for character in text
    )
