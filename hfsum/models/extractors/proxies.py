"""The pointer's labels: for each sentence of the summary, the source sentence that it restates."""

from dataclasses import dataclass

from hfsum.metrics.scorer import Scorer
from hfsum.models.extractors.pointer import STOP
from hfsum.models.extractors.processor import SentenceProcessor
from hfsum.text.document import Document
from hfsum.text.sentences import split_sentences


@dataclass(frozen=True)
class PointerProcessor(SentenceProcessor):
    def labels(self, document: Document) -> list[int]:
        return [*(1 + index for index, _ in proxy_pairs(document)), STOP]


def summary_sentences(document: Document) -> list[str]:
    """Its lines if it has several, as for ROUGE-Lsum."""
    lines = [line.strip() for line in document.summary.splitlines() if line.strip()]
    return lines if len(lines) > 1 else split_sentences(lines[0], document.language)


def proxy_pairs(document: Document) -> list[tuple[int, str]]:
    """Each summary sentence in turn takes the unused source sentence of highest ROUGE-L recall."""
    scorer = Scorer.for_references([[document.summary]], document.declared_language, ("rougeL",))
    unused = dict(enumerate(sentence.text for sentence in document.sentences))
    pairs = []
    for target in summary_sentences(document)[: len(unused)]:
        recalls = scorer.score(list(unused.values()), [[target]] * len(unused)).recall[:, 0]
        pairs.append((list(unused)[recalls.argmax()], target))
        del unused[pairs[-1][0]]
    return pairs
