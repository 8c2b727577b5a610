"""Text that a length limit cut off."""

import re

from hfsum.text.document import Document

_CLOSED = re.compile(r"""[.!?。！？…؟।]["'”’»)\]）」』]*$""")


def without_unfinished_sentence(text: str) -> str:
    """The text up to its last complete sentence; all of it if it has no other."""
    sentences = Document(text).sentences
    if len(sentences) < 2 or _CLOSED.search(text):
        return text
    return text[: sentences[-2].end]
