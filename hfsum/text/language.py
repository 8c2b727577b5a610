def detect_language(text: str) -> str:
    return "zh" if sum("\u4e00" <= c <= "\u9fff" for c in text[:500]) * 4 > len(text[:500]) else "en"
