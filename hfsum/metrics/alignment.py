"""Which sentences of a document its summary's sentences restate."""

from collections.abc import Sequence

import numpy as np

from hfsum.metrics.scorer import Scorer
from hfsum.text.document import Document, Sentence
from hfsum.text.sentences import split_sentences


def summary_sentences(document: Document) -> list[str]:
    """Its lines if it has several, as for ROUGE-Lsum."""
    lines = [line.strip() for line in document.summary.splitlines() if line.strip()]
    return lines if len(lines) > 1 else split_sentences(lines[0], document.language)


def recalls(
    document: Document,
    targets: Sequence[str],
    metric: str = "rougeL",
    sentences: Sequence[Sentence] | None = None,
) -> np.ndarray:
    """(targets, sentences): the ROUGE recall of each target by each sentence."""
    texts = [sentence.text for sentence in sentences or document.sentences]
    scorer = Scorer.for_references([[document.summary]], document.declared_language, (metric,))
    references = [[target] for target in targets for _ in texts]
    return scorer.score(texts * len(targets), references).recall.reshape(len(targets), len(texts))


def proxy_pairs(document: Document) -> list[tuple[int, str]]:
    """Each summary sentence in turn takes the unused source sentence of highest ROUGE-L recall."""
    targets = summary_sentences(document)[: len(document.sentences)]
    table, pairs = recalls(document, targets), []
    for row, target in zip(table, targets, strict=True):
        pairs.append((int(row.argmax()), target))
        table[:, pairs[-1][0]] = -1
    return pairs
