"""The parts that custom models are put together from. They know torch, and not transformers.

Shapes name their axes: `documents`, `width` (a document's hypotheses), `steps` (summary tokens) and
`positions` (source tokens). A document's tensors are never repeated for its hypotheses.
"""
