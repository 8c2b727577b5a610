"""Prompts for decoder-only models."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import accumulate, takewhile
from typing import Any, ClassVar, Self

from transformers import PreTrainedTokenizerBase
from transformers.models.auto import modeling_auto

from hfsum.errors import UserError
from hfsum.models.processor import Processor, Source
from hfsum.rankers.window import fitting
from hfsum.text.document import Document

SLOT = "{document}"

_CHAT_PROMPT = f"{SLOT}\n\nSummarize the text above."
_PLAIN_PROMPT = f"{SLOT}\nTL;DR:"
_SUMMARY_ROOM = 256
_EXTRACTS = "\n\nKey sentences:\n"


def is_causal(config: Any) -> bool:
    """BERT has a class with a causal head too, but was not trained to write."""
    kind, masked = config.model_type, modeling_auto.MODEL_FOR_MASKED_LM_MAPPING_NAMES
    writes = kind in modeling_auto.MODEL_FOR_CAUSAL_LM_MAPPING_NAMES and kind not in masked
    attends = hasattr(config.get_text_config(), "num_attention_heads")
    return writes and attends and not config.is_encoder_decoder


@dataclass(frozen=True)
class CausalProcessor(Processor):
    """A source is the whole prompt but for its last token, which is `start_token`."""

    usual_window: ClassVar = 2048
    usual_min_length: ClassVar = 2

    prompt: str | None = None
    introduction: bool = False
    """Whether half the window is the document's opening, and the selected sentences follow it."""
    shots: Sequence[Document] = field(default=(), metadata={"saved": False})
    """Examples to show before each document."""

    @classmethod
    def of(cls, config: Any, tokenizer: PreTrainedTokenizerBase) -> Self:
        if getattr(config, "pad_token_id", None) is None:
            config.pad_token_id = tokenizer.pad_token_id or tokenizer.eos_token_id
        return super().of(config, tokenizer)

    @classmethod
    def usual_source_length(cls, config: Any, tokenizer: PreTrainedTokenizerBase) -> int:
        positions = _positions(config)
        return min(cls.usual_window, positions - min(_SUMMARY_ROOM, positions // 4))

    def __post_init__(self) -> None:
        if self.prompt is not None and self.prompt.count(SLOT) != 1:
            raise UserError(f"The prompt must hold {SLOT} once, where the text is to go.")
        if not self._frame[1]:
            raise UserError(f"The prompt must go on after {SLOT}, as in {_PLAIN_PROMPT!r}.")
        super().__post_init__()

    @property
    def source_limit(self) -> int:
        return _positions(self.config) - 2

    @property
    def target_limit(self) -> int:
        return _positions(self.config) - self.max_source_length

    @property
    def start_token(self) -> int:
        return self._frame[1][-1]

    def encode_summaries(self, documents: Sequence[Document]) -> list[list[int]]:
        texts = [self._space + document.summary.strip() for document in documents]
        rows = self._plain(texts)
        self._refuse_erased(documents, texts, rows)
        return [[*row, self.tokenizer.eos_token_id] for row in rows]

    def fitted_text(self, document: Document, order: Sequence[int] | None) -> str:
        if not self.introduction or order is None:
            return super().fitted_text(document, order)
        costs = self.sentence_costs(document)
        extracts = fitting(document, costs, self.window // 2, order)
        room = self.window - sum(costs[i] for i in extracts) - len(self._plain([_EXTRACTS])[0])
        opening = range(len(list(takewhile(room.__ge__, accumulate(costs)))))
        if not extracts:
            return super().fitted_text(document, order)
        return self.text_of(document, opening) + _EXTRACTS + self.text_of(document, extracts)

    def text_read(self, source: Source) -> str:
        """What its tokens hold of the document."""
        head, tail = self._frame
        return self.decode(source.tokens[len(head) : len(source.tokens) - len(tail) + 1], source)

    @property
    def _space(self) -> str:
        return "" if self.tokenizer.chat_template else " "

    @cached_property
    def _frame(self) -> tuple[list[int], list[int]]:
        """The tokens before and after the document."""
        chats = self.tokenizer.chat_template
        prompt = self.prompt or (_CHAT_PROMPT if chats else _PLAIN_PROMPT)
        if chats:
            turns = [{"role": "user", "content": prompt}, {"role": "assistant", "content": SLOT}]
            text = self.tokenizer.apply_chat_template(
                turns * len(self.shots) + turns[:1], tokenize=False, add_generation_prompt=True
            )
        else:
            text = f"{prompt} {SLOT}{self.tokenizer.eos_token}" * len(self.shots) + prompt
        first, *others = text.split(SLOT)
        pieces = [self.tokenizer(each, add_special_tokens=False).input_ids for each in others]
        head = self.tokenizer(first, add_special_tokens=not chats).input_ids
        shown = [each.strip() for shot in self.shots for each in (shot.text, shot.summary)]
        for tokens, piece in zip(self._plain(shown), pieces, strict=False):
            head += tokens + piece
        if not head and self.tokenizer.bos_token_id is not None:
            head = [self.tokenizer.bos_token_id]
        return head, pieces[-1]

    def _plain(self, texts: list[str]) -> list[list[int]]:
        """A chat template's markers in a user's text are text."""
        return super()._tokenize(texts, add_special_tokens=False, split_special_tokens=True)

    def _tokenize(self, texts: list[str], add_special_tokens: bool = True, **_: bool) -> Any:
        head, tail = self._frame if add_special_tokens else ([], [])
        return [[*head, *row, *tail[:-1]] for row in self._plain(texts)]

    def _closing_length(self) -> int:
        return len(self._frame[1]) - 1


def _positions(config: Any) -> int:
    return getattr(config.get_text_config(), "max_position_embeddings", None) or 2**20
