"""Score and compare models or saved predictions by ROUGE."""

from argparse import ArgumentParser
from collections import Counter
from collections.abc import Sequence
from contextlib import nullcontext
from typing import Any

from hfsum.cli.inputs import Inputs, refuse_overwriting_input
from hfsum.cli.summarize import add_summarizing_flags, refuse_several_summaries
from hfsum.cli.terminal import as_json
from hfsum.data import read_predictions
from hfsum.errors import UserError, log
from hfsum.files import atomic_text
from hfsum.options import build, names, reject_unknown
from hfsum.summarize.loading import load, option_names
from hfsum.summarize.settings import Reading, Running


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("data", metavar="DATA", nargs="?", help="Documents with their references.")
    parser.add_argument(
        "--model", metavar="M", action="append", help="A model or method to run; may be repeated."
    )
    parser.add_argument(
        "--predictions", metavar="F", action="append", help="What summarize wrote; may be repeated."
    )
    parser.add_argument("--json", action="store_true", help="Print JSON instead of a table.")
    parser.add_argument("--report", metavar="F.html", help="Also write the table as a web page.")
    add_summarizing_flags(parser)


def run(
    data: str | None = None,
    model: Sequence[str] = (),
    predictions: Sequence[str] = (),
    json: bool = False,
    report: str | None = None,
    **options: Any,
) -> None:
    from hfsum.metrics.comparison import compare
    from hfsum.reports.page import render_page
    from hfsum.reports.table import print_table

    systems = [*model, *predictions]
    if not systems:
        raise UserError("There is nothing to score. Give --model or --predictions.")
    if len(set(systems)) < len(systems):
        raise UserError(f"{Counter(systems).most_common(1)[0][0]} is named twice. Name it once.")
    applicable = {name: option_names(name, options) for name in model}
    own = {"model", "predictions", "json", "report", "seed", "dataset", "dataset_config", "split"}
    reject_unknown(options, own.union(names(Reading), *applicable.values()), " or ".join(systems))
    refuse_several_summaries(options)
    seed = options["seed"] = build(Running, options).seed or 0  # for the intervals too
    sources = [data] if data else []
    refuse_overwriting_input(report, [*sources, *predictions])

    inputs = Inputs(sources, options)
    ids, references = zip(*((document.id, document.references) for document in inputs), strict=True)
    scored = _rows_to_score(references)
    saved = {path: _joined(path, ids) for path in predictions}
    with atomic_text(report) if report else nullcontext() as page:
        texts = {}
        for name, valid in applicable.items():
            summarizer = load(name, **{key: options[key] for key in valid & options.keys()})
            summarizer.check(document for document in inputs if document.references)
            with inputs.progress("Summarizing") as progress:
                stream = summarizer.stream((d for d in inputs if d.references), progress=progress)
                texts[name] = [summary.text for _, (summary,) in stream]
            del summarizer, stream
        texts |= {path: [rows[index] for index in scored] for path, rows in saved.items()}
        targets = [references[index] for index in scored]
        results = compare(texts, targets, language=options.get("language"), seed=seed)
        if page:
            page.write(render_page(results))
    if json:
        print(as_json(results, indent=2))
    else:
        print_table(results)


def _rows_to_score(references: Sequence[Sequence[str]]) -> list[int]:
    scored = [index for index, group in enumerate(references) if group]
    if not scored:
        raise UserError("No row has a reference summary. Name its column with --summary_column.")
    if skipped := len(references) - len(scored):
        log.warning(
            f"{skipped:,} of {len(references):,} rows have no reference and are not scored."
        )
    return scored


def _joined(path: str, ids: Sequence[str]) -> list[str]:
    """The file's summaries in the order of `ids`."""
    summaries, wanted = read_predictions(path), Counter(ids)
    if len(wanted) < len(ids):
        raise UserError(
            f"The id {wanted.most_common(1)[0][0]!r} occurs more than once in the data, so "
            "predictions cannot be joined to it. Give each row its own id."
        )
    for problem, keys in (
        ("lacks", [key for key in ids if key not in summaries]),
        ("has extra", [key for key in summaries if key not in wanted]),
    ):
        if keys:
            raise UserError(
                f"{path} {problem} predictions for {len(keys):,} id(s), such as {keys[0]!r}. "
                "It needs exactly one for each row of the data."
            )
    return [summaries[key] for key in ids]
