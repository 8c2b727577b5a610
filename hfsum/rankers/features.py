"""What can be told about a sentence without understanding it."""

import re

import numpy as np

from hfsum.rankers.pacsum import degrees
from hfsum.rankers.similarity import dense, terms, tfidf, unit
from hfsum.text.document import Document

SURFACE_FEATURES = 20

_QUOTATION = re.compile(r"""["“”„«»「」`]|''""")


def surface_features(document: Document) -> np.ndarray:
    """(sentences, SURFACE_FEATURES): position, length, centrality and novelty, each near 1 in size.

    Checkpoints rely on these columns: a change needs a new checkpoint format.
    """
    count, counts, vectors = len(document.sentences), terms(document).counts, tfidf(document)
    units, places = unit(vectors), np.arange(count)
    in_source = np.concatenate([np.arange(len(source)) for source in document.sources])
    in_section = np.concatenate([np.arange(len(section)) for section in document.section_ranges])
    characters = np.array([len(sentence.text) for sentence in document.sentences])
    centre = units.sum(0)

    spread = np.log(np.bincount(counts.indices))
    introducers = np.full(len(spread), count)
    np.minimum.at(introducers, counts.indices, np.repeat(places, np.diff(counts.indptr)))
    columns = [
        *(in_source == place for place in range(3)),
        np.log1p(in_source) / 2,
        np.log1p(in_section) / 2,
        places / count,
        places == count - 1,
        np.log(characters / 100),
        np.log1p(counts.sum(1)) - 2,
        10 * counts.sum(1) / characters,
        *(_standard(np.sqrt(each.round(9).clip(0))) for each in degrees(vectors)),
        *map(_standard, degrees(units)),
        units @ centre / (np.linalg.norm(centre) or 1),
        _standard(np.bincount(introducers, spread, count)),
        _standard((counts > 0) @ spread),
        units @ dense(units[[0]])[0] * (places > 0),
        units @ dense(unit(tfidf(document, [document.title])))[0],
        [bool(_QUOTATION.search(sentence.text)) for sentence in document.sentences],
    ]
    return np.array(columns, np.float32).T


def _standard(values: np.ndarray) -> np.ndarray:
    return (values - values.mean()) / (values.std() + 1e-3)
