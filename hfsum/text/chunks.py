"""Streams of documents, a bounded number at a time."""

from collections.abc import Iterable, Iterator

from hfsum.text.document import Document

_MOST_DOCUMENTS = 512
_MOST_CHARACTERS = 2_000_000


def chunks(documents: Iterable[Document]) -> Iterator[list[Document]]:
    """Lists that are long enough to batch well, and short enough to tokenize in little memory."""
    chunk: list[Document] = []
    characters = 0
    for document in documents:
        chunk.append(document)
        characters += len(document.text)
        if len(chunk) == _MOST_DOCUMENTS or characters >= _MOST_CHARACTERS:
            yield chunk
            chunk, characters = [], 0
    if chunk:
        yield chunk
