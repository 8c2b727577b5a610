"""`hfsum.rouge` as a metric of the `evaluate` library."""

from typing import Any

import datasets
import evaluate

from hfsum.metrics.inputs import aligned
from hfsum.metrics.rouge import rouge


class RougeMetric(evaluate.Metric):
    """ROUGE for any script, with nothing to download.

    `compute` takes and returns what `hfsum.rouge` does, so scores run from 0 to 100.
    """

    def _info(self) -> evaluate.MetricInfo:
        text = datasets.Value("string")
        return evaluate.MetricInfo(
            description="Mean ROUGE-1, -2, -L and -Lsum from 0 to 100, with 95% intervals.",
            citation="Lin (2004). ROUGE: A Package for Automatic Evaluation of Summaries.",
            features=datasets.Features({"predictions": text, "references": datasets.List(text)}),
        )

    def add_batch(self, *, predictions: Any = None, references: Any = None) -> None:
        """Add several documents' predictions and references."""
        # evaluate takes a column's type from its first row, and garbles rows of the other type.
        texts, groups = aligned(predictions, references)
        super().add_batch(predictions=texts, references=groups)

    def add(self, *, prediction: Any = None, reference: Any = None) -> None:
        """Add one document's prediction and its reference or references."""
        self.add_batch(predictions=[prediction], references=[reference])

    def _compute(
        self, *, predictions: list[str], references: list[list[str]], **options: Any
    ) -> dict[str, Any]:
        return rouge(predictions, references, **options)
