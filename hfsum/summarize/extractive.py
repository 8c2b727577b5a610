"""Summaries made of the source's own sentences."""

from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from hfsum.methods import Method
from hfsum.options import build, names, reject_unknown
from hfsum.rankers.base import Ranker
from hfsum.rankers.selection import Selection, join
from hfsum.summarize.base import Progress, Summarizer, Summary
from hfsum.summarize.settings import Reading
from hfsum.text.document import Document


def option_names(method: Method) -> set[str]:
    return names(Reading, Selection, method.implementation)


class Extractor(Summarizer):
    def __init__(self, method: Method, options: Mapping[str, Any]) -> None:
        super().__init__(options)
        self.method = method
        self._settings({})

    def _settings(self, options: Mapping[str, Any]) -> tuple[Ranker, Selection]:
        options = {**self.options, **options}
        reject_unknown(options, option_names(self.method), self.method.name)
        return build(self.method.implementation, options), build(Selection, options)

    def _summarize(
        self, documents: Iterable[Document], options: Mapping[str, Any], progress: Progress
    ) -> Iterator[tuple[Document, list[Summary]]]:
        ranker, selection = self._settings(options)
        for document in documents:
            extract = ranker.extract(document, selection)
            progress(1)
            yield document, [Summary(join(extract, document.language))]
