"""Rows from JSON Lines and JSON."""

import io
import json
import re
from collections.abc import Iterable, Iterator
from itertools import chain
from typing import Any

from hfsum.data.columns import column_key
from hfsum.data.limits import check_record_size
from hfsum.data.rows import Row
from hfsum.errors import UserError

# Numbers stay as they were written: the id 1.50 is not 1.5.
_DECODER = json.JSONDecoder(parse_float=str, parse_int=str)
_GAP = re.compile(r"[\s,\ufeff]*")
_OPENS_A_LONGER_VALUE = re.compile(r"\s*(?:\[|\{(?!.*\}\s*$))")
_ROW_ADVICE = 'Write each row as an object, such as {"document": "...", "summary": "..."}.'


def json_rows(lines: Iterable[str], name: str, header_keys: frozenset[str]) -> Iterator[Row]:
    """The objects in JSON Lines, which are streamed, or in a JSON array or indented JSON."""
    for value, line in _values(iter(lines), name):
        origin = f"{name}, line {line}"
        if not isinstance(value, dict):
            raise UserError(f"{origin}: found {json.dumps(value)[:40]}, not a row. {_ROW_ADVICE}")
        if wrapped := _wrapped_rows(value, header_keys):
            yield from (Row(cells, f"{name}, row {n}") for n, cells in enumerate(wrapped, 1))
        elif value:
            yield Row(value, origin)


def _wrapped_rows(value: dict[str, Any], header_keys: frozenset[str]) -> list[Any] | None:
    """The rows in an envelope such as {"version": 2, "data": [...]}."""
    tables = [
        key
        for key, items in value.items()
        if isinstance(items, list) and items and all(isinstance(item, dict) for item in items)
    ]
    if len(tables) == 1 and header_keys.isdisjoint(map(column_key, value)):
        return value[tables[0]]
    return None


def _values(lines: Iterator[str], name: str) -> Iterator[tuple[Any, int]]:
    is_first = True
    for number, line in enumerate(lines, 1):
        if is_first and _OPENS_A_LONGER_VALUE.match(line):
            yield from _values_in(_whole(chain([line], lines), name), name, number)
            return
        is_first = is_first and line.isspace()
        yield from _values_in(line.rstrip(), name, number)


def _whole(lines: Iterable[str], name: str) -> str:
    text = io.StringIO()
    for line in lines:
        text.write(line)
        check_record_size(text.tell(), name)
    return text.getvalue().strip()


def _values_in(text: str, name: str, first_line: int) -> Iterator[tuple[Any, int]]:
    """Each value in `text`, or in the array that it holds, with the line on which it starts."""
    is_array = text.startswith("[") and text.endswith("]")
    end, stop = (1, len(text) - 1) if is_array else (0, len(text))
    line, counted = first_line, 0
    while (start := _skip_gap(text, end)) < stop:
        line += text.count("\n", counted, start)
        counted = start
        try:
            value, end = _DECODER.raw_decode(text, start)
        except json.JSONDecodeError as error:
            raise UserError(
                f"{name}, line {first_line + error.lineno - 1}: not valid JSON "
                f"({error.msg.removesuffix(' at')} at column {error.colno}). {_ROW_ADVICE}"
            ) from None
        except RecursionError:
            raise UserError(f"{name}, line {line}: nested too deeply. {_ROW_ADVICE}") from None
        yield value, line


def _skip_gap(text: str, position: int) -> int:
    gap = _GAP.match(text, position)
    return gap.end() if gap else position
