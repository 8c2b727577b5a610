"""Fine-tune t5-small to say in one sentence what a paper does; score it; use it.

The papers and their summaries are ACLSum (Takeshita et al. 2024), from the `aclsum` package.
"""

import json
from pathlib import Path

from aclsum import ACLSum
from transformers import pipeline

import hfsum
from hfsum.metrics.comparison import compare
from hfsum.reports.table import print_table

BASE = "google-t5/t5-small"
FOLDER = Path("runs/demo")


def papers(split: str, sections: tuple[str, ...] = ("abstract",)) -> list[dict[str, str]]:
    return [
        {
            "id": paper.id,
            "document": " ".join(paper.get_all_sentences(list(sections))),
            "summary": paper.summaries["approach"],
        }
        for paper in ACLSum(split).documents
    ]


def write(rows: list[dict[str, str]], path: Path) -> Path:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("".join(json.dumps(row) + "\n" for row in rows), encoding="utf-8")
    return path


def main() -> None:
    model = hfsum.train(
        model=BASE,
        train_file=write(papers("train") + papers("val"), FOLDER / "train.jsonl"),
        num_train_epochs=2,
        output_dir=FOLDER / "model",
        overwrite_output_dir=True,
    )

    test = papers("test")
    print(f"\nSummarizing {len(test)} unseen papers, before and after fine-tuning...\n")
    summarize = pipeline("summarization", model=model)
    systems = {
        "lead": hfsum.load("lead")(test, sentences=1),
        "before": hfsum.load(BASE)(test),
        "after": summarize(test),
    }
    print_table(compare(systems, [row["summary"] for row in test]))

    print(f"\nAbstract:  {test[0]['document']}\n\nReference: {test[0]['summary']}")
    print(f"Pipeline:  {summarize(test[0]['document'])[0]['summary_text']}")


if __name__ == "__main__":
    main()
