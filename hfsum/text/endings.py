"""Text that a length limit cut off."""

import re

from hfsum.text.document import Document

_CLOSED = re.compile(r"""[.!?。！？…؟।]["'”’»)\]）」』]*$""")


def finished_sentences(text: str) -> str:
    """The text up to the end of its last complete sentence; empty if it has none."""
    if _CLOSED.search(text):
        return text
    sentences = Document(text).sentences
    return text[: sentences[-2].end] if len(sentences) > 1 else ""
