"""What Python callers pass, made into Documents."""

from collections.abc import Iterable, Iterator, Mapping
from pathlib import PurePath
from typing import Any

from hfsum.data.cells import cell_text
from hfsum.data.rows import DocumentMaker, Row
from hfsum.errors import UserError
from hfsum.text.document import Document


def as_documents(
    inputs: Any,
    *,
    text_column: str | None = None,
    summary_column: str | None = None,
    language: str | None = None,
) -> Iterator[Document]:
    """One Document for a string, a row dict or a Document, or for each in an iterable of them.

    A string is always the text itself, never a path. A pandas DataFrame gives its rows.
    """
    maker = DocumentMaker(text_column, summary_column, language)
    for number, item in enumerate(_items(inputs), 1):
        origin = f"input {number}"
        if isinstance(item, Document):
            yield maker.finish(item, str(number), origin)
        elif isinstance(item, str):
            yield maker.finish(Document(cell_text(item, "text")), str(number), origin)
        elif isinstance(item, Mapping):
            yield maker.from_row(Row(item, origin), str(number))
        else:
            hint = " To use a file, pass hfsum.data.read_documents(path)."
            raise UserError(
                f"{origin} is of type {type(item).__name__}. Pass a string, a row such as "
                "{'document': text}, or a list of either." + hint * isinstance(item, PurePath)
            )


def _items(inputs: Any) -> Iterable[Any]:
    if isinstance(inputs, Mapping):
        if inputs and all(hasattr(split, "column_names") for split in inputs.values()):
            raise UserError(
                f"The data set holds the splits {', '.join(map(str, inputs))}. "
                f"Pass one of them, such as dataset[{str(next(iter(inputs)))!r}]."
            )
        return [inputs]
    if hasattr(inputs, "itertuples"):  # iterating a DataFrame would give its column names
        return inputs.astype(object).where(inputs.notna(), None).to_dict("records")
    if isinstance(inputs, str | bytes | bytearray) or not _is_iterable(inputs):
        return [inputs]
    return inputs


def _is_iterable(value: Any) -> bool:
    """Map-style data sets, such as transformers' KeyDataset, have no `__iter__`."""
    return isinstance(value, Iterable) or (
        hasattr(value, "__getitem__") and hasattr(value, "__len__")
    )
