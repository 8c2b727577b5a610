"""Several systems on the same documents, each tested against the best."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from hfsum.errors import UserError
from hfsum.metrics.inputs import Prediction, Reference, aligned
from hfsum.metrics.resampling import bootstrap_intervals, paired_p_values
from hfsum.metrics.rouge import system_result
from hfsum.metrics.scorer import Scorer


def compare(
    systems: Mapping[str, Sequence[Prediction]],
    references: Sequence[Reference],
    *,
    language: str | None = None,
    seed: int = 0,
) -> list[dict[str, Any]]:
    """What `hfsum.rouge` returns, for each system in order, with p-values.

    `rouge1_p_value` and its like test a system's F1 against that of the best system on that
    metric, for which they are None. They are not corrected for the number of comparisons.
    `rouge1_gap_interval` and its like are 95% intervals of the paired difference from that system.
    """
    if not systems:
        raise UserError("There are no systems to compare. Give at least one.")
    texts = {}
    for name, predictions in systems.items():
        texts[name], groups = aligned(predictions, references, f"systems[{name!r}]")
    scorer = Scorer.for_references(groups, language)
    scores = {name: scorer.score(texts[name], groups) for name in systems}
    results = [system_result(name, scorer, scores[name], seed) for name in systems]

    f1 = np.stack([score.f1 for score in scores.values()], axis=-1)  # (examples, metrics, systems)
    best = f1.mean(axis=0).argmax(axis=-1)
    gaps = f1 - np.take_along_axis(f1, best[None, :, None], axis=-1)
    p_values = paired_p_values(gaps.reshape(len(f1), -1), seed).reshape(f1.shape[1:])
    intervals = 100 * bootstrap_intervals(gaps.reshape(len(f1), -1), seed).reshape(*f1.shape[1:], 2)
    for metric, winner, row, spans in zip(scorer.metrics, best, p_values, intervals, strict=True):
        for index, result in enumerate(results):
            result[f"{metric}_p_value"] = None if index == winner else float(row[index])
            result[f"{metric}_gap_interval"] = None if index == winner else spans[index].tolist()
    return results
