"""`hfsum.rouge`: one system's mean ROUGE, with intervals."""

from collections.abc import Iterable
from typing import Any

from hfsum.errors import UserError
from hfsum.metrics.inputs import Prediction, Reference, aligned
from hfsum.metrics.resampling import bootstrap_intervals
from hfsum.metrics.scorer import Scorer, Scores


def rouge(
    predictions: Prediction | Iterable[Prediction],
    references: str | Iterable[Reference],
    *,
    language: str | None = None,
    seed: int = 0,
) -> dict[str, Any]:
    """Mean ROUGE-1, -2, -L and -Lsum of the predictions, from 0 to 100.

    Args:
        predictions: Strings or `{"summary_text": ...}` records, or a single one.
        references: For each prediction a string, or a list of which the best counts per metric.
        language: A code such as "en" or "zh". By default it is detected from the references.
        seed: Fixes the intervals. The means do not depend on it.

    Returns:
        `system`, `count`, `language`, `tokenizer` and `stemming`, and for each metric its F1
        (`rouge1`), `rouge1_precision`, `rouge1_recall` and the F1's 95% `rouge1_interval`.
    """
    texts, groups = aligned(predictions, references)
    scorer = Scorer.for_references(groups, language)
    return system_result("predictions", scorer, scorer.score(texts, groups), seed)


def system_result(system: str, scorer: Scorer, scores: Scores, seed: int) -> dict[str, Any]:
    """What `rouge` returns, from the per-example `scores` that `scorer` gave."""
    if not len(scores.f1):
        raise UserError("There is nothing to score. Give at least one prediction and reference.")
    figures = {
        "": scores.f1.mean(axis=0),
        "_precision": scores.precision.mean(axis=0),
        "_recall": scores.recall.mean(axis=0),
        "_interval": bootstrap_intervals(scores.f1, seed),
    }
    return {
        "system": system,
        "count": len(scores.f1),
        **{
            metric + suffix: (100 * value).tolist()
            for suffix, values in figures.items()
            for metric, value in zip(scorer.metrics, values, strict=True)
        },
        "language": scorer.language,
        "tokenizer": scorer.tokenizer.profile,
        "stemming": scorer.stemming,
    }
