"""Time and peak memory of `hfsum summarize` on a file, and on one ten times as long."""

import json
import tempfile
from collections.abc import Sequence
from functools import partial
from itertools import cycle, islice
from pathlib import Path

from benchmarks.harness import Contender, Job, print_table, race


def run(model: str, texts: Sequence[str], count: int) -> None:
    with tempfile.TemporaryDirectory() as folder:
        contenders = []
        for rows in (count, 10 * count):
            path = Path(folder, f"{rows}.jsonl")
            with path.open("w", encoding="utf-8") as file:
                file.writelines(json.dumps({"text": t}) + "\n" for t in islice(cycle(texts), rows))
            contenders.append(Contender(f"{rows:,}", partial(_command, model, path)))
        race(contenders, rounds=1)
    print(f"\nhfsum summarize --model {model}\n")
    print_table(
        ["rows", "seconds", "peak GB"],
        ([each.name, f"{each.seconds:.1f}", f"{each.peak_gb:.2f}"] for each in contenders),
    )


def _command(model: str, path: Path) -> Job:
    from hfsum.cli import main
    from hfsum.summarize.loading import option_names

    option_names(model)  # imports what the model needs, which takes the same time for any file
    output = str(path.with_suffix(".out"))
    return partial(main, ["summarize", str(path), "--model", model, "--output_file", output])
