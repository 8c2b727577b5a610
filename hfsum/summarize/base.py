"""What every summarizer can do."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from hfsum.data import as_documents
from hfsum.errors import log
from hfsum.options import typed
from hfsum.summarize.settings import Reading
from hfsum.text.document import Document

Progress = Callable[[int], object]
"""Told how many more documents are done."""


class Summary(NamedTuple):
    text: str
    tokens: Sequence[int] = ()
    """A generator's output, from its start token on."""


class Summarizer(ABC):
    """Call it on text, as you would the pipeline. Options given in a call beat those given here."""

    def __init__(self, options: Mapping[str, Any]) -> None:
        self.options = dict(options)

    def __call__(self, inputs: Any, **options: Any) -> list[Any]:
        """A `{"summary_text": ...}` record for a string or row, or for each one of many.

        With `num_return_sequences` above 1, each of many inputs gets a list of records.
        """
        return self.records(inputs, options, lambda summary: {"summary_text": summary.text})

    def records(
        self, inputs: Any, options: Mapping[str, Any], record: Callable[[Summary], dict[str, Any]]
    ) -> list[Any]:
        documents = as_documents(inputs, **typed(Reading, {**self.options, **options}))
        groups = [list(map(record, group)) for _, group in self.stream(documents, options)]
        if isinstance(inputs, str | Mapping | Document) or all(len(g) == 1 for g in groups):
            return [item for group in groups for item in group]
        return groups

    def stream(
        self,
        documents: Iterable[Document],
        options: Mapping[str, Any] | None = None,
        progress: Progress = lambda count: None,
    ) -> Iterator[tuple[Document, list[Summary]]]:
        """Each document with its summaries, in order, holding few documents in memory at a time."""
        for document, summaries in self._summarize(documents, options or {}, progress):
            if not document.text.strip():
                log.warning(f"{document.origin or 'The text'} is empty, and so is its summary.")
            yield document, summaries

    def check(self, documents: Iterable[Document]) -> None:  # noqa: B027
        """Raise now for a document that would be refused after hours of work on the others."""

    @abstractmethod
    def _summarize(
        self, documents: Iterable[Document], options: Mapping[str, Any], progress: Progress
    ) -> Iterator[tuple[Document, list[Summary]]]: ...
