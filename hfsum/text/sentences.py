import sentencex


def sentence_spans(text: str, language: str) -> list[tuple[int, int]]:
    spans, at = [], 0
    for s in sentencex.segment(language, text):
        if s := s.strip():
            at = text.index(s, at)
            spans.append((at, at + len(s)))
            at += len(s)
    return spans


def split_sentences(text: str, language: str) -> list[str]:
    return [text[a:b] for a, b in sentence_spans(text, language)]
