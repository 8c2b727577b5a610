"""Cheap gradients for an embedding table that is also the output layer."""

from collections.abc import Iterator
from contextlib import contextmanager

from torch import nn
from transformers import PreTrainedModel


@contextmanager
def sparse_lookups(model: PreTrainedModel) -> Iterator[None]:
    """Each lookup adds only its own rows to the output layer's gradient, which stays dense.

    Otherwise the encoder and the decoder each fill and add a whole table of zeros per batch.
    """
    shared = getattr(model.get_output_embeddings(), "weight", None)
    tables = [m for m in model.modules() if isinstance(m, nn.Embedding) and m.weight is shared]
    for table in tables:
        table.sparse = True
    try:
        yield
    finally:
        for table in tables:
            table.sparse = False
