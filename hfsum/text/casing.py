"""How summaries use capitals, so that a model need not spend its vocabulary on that.

A headline's "Bank" is trained as a copy of the source's "bank", and gets its capital back when it
is written out.
"""

from collections.abc import Callable, Sequence

import regex

_MINOR = frozenset("a an and as at but by for from in into nor of on or the to vs via with".split())  # noqa: SIM905
_LOWER_WORD = regex.compile(r"(?<![\w'’.])\p{Ll}+\b")
_USUAL_SHARE = 0.8


def _as_sentence(text: str) -> str:
    first = _LOWER_WORD.match(text)
    return text[0].upper() + text[1:] if first else text


def _as_title(text: str) -> str:
    return _as_sentence(
        _LOWER_WORD.sub(lambda word: word[0] if word[0] in _MINOR else word[0].capitalize(), text)
    )


_CASINGS: dict[str, Callable[[str], str]] = {
    "lower": str.lower,
    "upper": str.upper,
    "title": _as_title,
    "sentence": _as_sentence,
}


def find_casing(summaries: Sequence[str], sources: Sequence[str]) -> str | None:
    """lower, upper, title or sentence, if most of the summaries are written so.

    Where the sources too are all in one case, the summaries show no preference of their own.
    """
    casing = next((name for name in _CASINGS if _mostly_in(name, summaries)), None)
    return None if casing in ("lower", "upper") and _mostly_in(casing, sources) else casing


def _mostly_in(casing: str, texts: Sequence[str]) -> bool:
    cased = (text for text in texts if text.lower() != text.upper())
    return sum(in_casing(text, casing) == text for text in cased) > _USUAL_SHARE * len(texts)


def in_casing(text: str, casing: str | None) -> str:
    return _CASINGS[casing](text) if casing else text


def respelled(summary: Sequence[str], source: Sequence[str], casing: str | None) -> list[str]:
    """The summary's words, in the source's spelling where `casing` makes up the difference."""
    words = list(summary)
    if casing:
        exact, spellings = set(source), {in_casing(word, casing): word for word in reversed(source)}
        for place, word in enumerate(words[:1] if casing == "sentence" else words):
            if word not in exact:
                words[place] = spellings.get(word, word)
    return words
