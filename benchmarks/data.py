"""The rows to benchmark on."""

from hfsum.data import read_documents


def read_rows(path: str | None, demo_split: str) -> list[dict]:
    if path:
        return [
            {"document": each.text, "summary": each.summary, "references": each.references}
            for each in read_documents(path)
        ]
    from examples.demo import papers

    rows = papers(demo_split, ("abstract", "introduction"))
    return [row | {"references": [row["summary"]]} for row in rows]
