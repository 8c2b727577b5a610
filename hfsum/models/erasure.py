"""Refuses text that a tokenizer would turn into nothing."""

from collections.abc import Sequence

from transformers import PreTrainedTokenizerBase

from hfsum.errors import UserError
from hfsum.text.document import Document

_MOST_ERASED = 0.3


def refuse_erased(
    tokenizer: PreTrainedTokenizerBase,
    document: Document,
    text: str,
    tokens: Sequence[int],
    better: str,
) -> None:
    """`text` is of `document` and became `tokens`; `better` names what to use instead."""
    if text.isascii() or tokenizer.unk_token_id not in tokens:
        return
    bare = tokenizer(text, add_special_tokens=False, verbose=False).input_ids
    letters = sum(map(str.isalpha, text))
    lost = letters - sum(map(str.isalpha, tokenizer.decode(bare, skip_special_tokens=True)))
    if lost > _MOST_ERASED * letters:
        raise UserError(
            f"{document.origin or 'The text'}: this model's tokenizer would erase "
            f"{lost / letters:.0%} of the letters. Use a model that knows the script, "
            f"such as {better}."
        )
