"""RAKE (Rose et al. 2010): keyphrases from how content words run together."""

from collections import Counter
from itertools import groupby

import regex

from hfsum.text.document import Document
from hfsum.text.stopwords import STOP_WORDS
from hfsum.text.words import words

_PUNCTUATION = regex.compile(r"[^\w\s'’-]")
_LONGEST = 3


def keyphrases(document: Document, count: int) -> list[str]:
    """The best runs of up to three content words, each word worth its degree.

    A word's degree is the summed length of the runs that hold it.
    """
    phrases: Counter[tuple[str, ...]] = Counter()
    for sentence in document.sentences:
        for clause in _PUNCTUATION.split(sentence.text):
            for breaks, run in groupby(words(clause, document.language), _is_break):
                if not breaks and len(phrase := tuple(run)) <= _LONGEST:
                    phrases[phrase] += 1
    degrees: Counter[str] = Counter()
    for phrase, occurrences in phrases.items():
        degrees.update(dict.fromkeys(phrase, occurrences * len(phrase)))
    best = sorted(phrases, key=lambda phrase: -sum(degrees[word] for word in phrase))
    return [" ".join(phrase) for phrase in best[:count]]


def _is_break(word: str) -> bool:
    return word in STOP_WORDS or word.isdigit()
