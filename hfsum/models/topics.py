"""A checkpoint's topics, in words."""

from typing import NamedTuple

from hfsum.errors import UserError
from hfsum.models.loading import load_config, load_model, load_processor
from hfsum.topics.model import TopicModel


class Topics(NamedTuple):
    words: list[list[str]]
    """Each topic's likeliest words, which the decoder attends to."""
    perplexity: dict[int, float]
    """The held-out perplexity of each number of topics that was tried."""


def load_topics(name: str) -> Topics:
    config = load_config(name)
    if not getattr(config, "topics", 0):
        raise UserError(f"{name} has no topics. Train a model with --method topic-pgn.")
    spell = load_processor(name, config).tokenizer.convert_ids_to_tokens
    model = TopicModel(load_model(name, config).encoder.topics.counts.numpy())
    rows = model.top_words(config.topic_words).tolist()
    curve = {int(count): value for count, value in config.topic_perplexity.items()}
    return Topics([list(map(str.strip, spell(row))) for row in rows], dict(sorted(curve.items())))
