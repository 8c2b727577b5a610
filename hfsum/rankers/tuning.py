"""Finds the settings under which a ranker's extracts best match the references."""

from collections.abc import Callable, Mapping, Sequence
from functools import lru_cache
from statistics import mean
from typing import Any

from hfsum.metrics.scorer import Scorer
from hfsum.options import build, names
from hfsum.rankers.base import Ranker
from hfsum.rankers.selection import Selection, join
from hfsum.text.document import Document

_ROUNDS = 2


def tune(
    kind: type[Ranker],
    start: Mapping[str, Any],
    fixed: Mapping[str, Any],
    documents: Sequence[Document],
    most_trials: float,
    progress: Callable[[], object],
) -> dict[str, Any]:
    """The best values of the settings that are not `fixed`, by the mean of ROUGE-1 and -2.

    One setting changes at a time, from `start` or the defaults, and only for a gain.
    """
    references = [document.references for document in documents]
    scorer = Scorer.for_references(references, documents[0].declared_language, ("rouge1", "rouge2"))
    tried: dict[str, float] = {}

    @lru_cache(maxsize=2)
    def scores(ranker: Ranker) -> list[Sequence[float]]:
        return list(ranker.batch_scores(documents))

    def worth(values: Mapping[str, Any]) -> float:
        options = {**values, **fixed}
        ranker, selection = build(kind, options), build(Selection, options)
        if (key := repr((ranker, selection))) not in tried and len(tried) < most_trials:
            pairs = zip(documents, scores(ranker), strict=True)
            texts = [join(ranker.extract(d, selection, own), d.language) for d, own in pairs]
            tried[key] = scorer.score(texts, references).f1.mean()
            progress()
        return tried.get(key, -1)

    grid = {"block_trigrams": (False, True), "fragments": (0, 0.3, 0.6, 0.8), **kind.grid}
    usual = {name: getattr(kind, name) for name in kind.grid}
    best = {"block_trigrams": kind.blocks_trigrams, "fragments": kind.fragments, **usual, **start}
    if not fixed.keys() & {"sentences", "words"}:
        count = _usual_count(documents)
        grid = {
            "sentences": sorted({max(1, round(count * x)) for x in (0.5, 0.75, 1.3, 2)}),
            **grid,
        }
        best |= {"sentences": best.get("sentences") or round(count), "words": None}
    else:
        best |= dict.fromkeys(("sentences", "words"))
    for name in [name for name in grid if name not in fixed] * _ROUNDS:
        best = max([best, *(best | {name: value} for value in grid[name])], key=worth)
    settings = {k: v for k, v in (best | dict(fixed)).items() if v is not None}
    return {name: settings[name] for name in sorted(names(kind, Selection) & settings.keys())}


def _usual_count(documents: Sequence[Document]) -> float:
    """How many of the documents' sentences are as long as a reference."""
    sentence = mean(len(each.text) for document in documents for each in document.sentences)
    return max(1, mean(len(document.references[0]) for document in documents) / sentence)
