"""Rows under headings: what every supported file becomes, whatever its form."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cached_property
from itertools import chain
from pathlib import Path
from typing import Any

from vidlex.core.errors import VidlexError
from vidlex.data.values import is_blank

type Cells = dict[str, Any]

type Row = tuple[str, Cells]
"""Its place in the file, such as "line 7" or "item 3", and its values by heading."""


@dataclass
class Sheet:
    path: Path
    rows: list[Row]
    section: str = ""  # the JSON key under which the rows stood, such as "annotations"

    @cached_property
    def headings(self) -> list[str]:
        return list(dict.fromkeys(chain.from_iterable(self.cells)))

    @cached_property
    def cells(self) -> list[Cells]:
        return [cells for _, cells in self.rows]

    def column(self, heading: str) -> list[Any]:
        """A value for each row, and None where a row lacks this heading."""
        return [cells.get(heading) for cells in self.cells]

    def filled(self, heading: str) -> list[Any]:
        return [value for value in self.column(heading) if not is_blank(value)]

    def parse[T](self, parser: Callable[[Any], T], values: Iterable[Any]) -> list[T]:
        """Parse one value for each row. An error names the row."""
        parsed = []
        try:
            for value in values:
                parsed.append(parser(value))
        except (TypeError, ValueError) as error:
            where, _ = self.rows[len(parsed)]
            raise VidlexError(f"{self.path}, {where}: {error}") from None
        return parsed

    def share_a_row(self, headings: list[str]) -> bool:
        """Whether two of them stand in one row. If not, they are spellings of one column."""
        return len(headings) > 1 and any(
            sum(heading in cells for heading in headings) > 1 for cells in self.cells
        )


def quoted(headings: list[str]) -> str:
    """Headings as a message lists them."""
    *others, last = map(repr, headings)
    return f"{', '.join(others)} and {last}" if others else last
