"""Files, Hub data sets and Python values, read as Documents."""

from hfsum.data.hub import dataset_splits, read_dataset
from hfsum.data.predictions import read_predictions
from hfsum.data.sources import is_single_document, read_documents
from hfsum.data.values import as_documents

__all__ = [
    "as_documents",
    "dataset_splits",
    "is_single_document",
    "read_dataset",
    "read_documents",
    "read_predictions",
]
