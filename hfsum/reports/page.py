"""The comparison as one HTML page that needs no other file."""

from collections.abc import Sequence

from jinja2 import Environment, PackageLoader, StrictUndefined

from hfsum.reports.comparison import HEADINGS, Result, notes, rows


def render_page(results: Sequence[Result]) -> str:
    """The page's source, to be saved as UTF-8."""
    environment = Environment(
        loader=PackageLoader("hfsum.reports", "."),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    template = environment.get_template("page.html.jinja")
    return template.render(headings=HEADINGS.values(), rows=rows(results), notes=notes(results))
