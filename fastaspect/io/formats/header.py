"""Which of a table's first rows names its columns, and which rows a survey tool adds to it."""

from collections.abc import Sequence
from itertools import zip_longest

from fastaspect.corpus.dates import readings
from fastaspect.io import names
from fastaspect.io.cells import as_text, is_number
from fastaspect.io.chunks import Row
from fastaspect.io.options import Options

# A title, or a line such as "Exported, 5 May", fills no more cells than this.
_TITLE_CELLS = 2
_QUALTRICS_NAMES = {"startdate", "enddate", "recordeddate", "responseid"}
_SURVEYMONKEY_FILLERS = {"response", "openendedresponse"}


class Header:
    """A row that may be the header: its place among the top rows, and what speaks for it."""

    def __init__(self, top: Sequence[Row], position: int, options: Options) -> None:
        self.position, self.cells = position, _texts(top[position])
        filled = list(filter(None, self.cells))
        self.filled, distinct = len(filled), list(dict.fromkeys(filled))
        self.known = names.count_known(distinct, options.named_columns)
        self.names_text = names.has_text(distinct, options.text_columns)
        # A data frame without names numbers its columns.
        is_numbered = len(filled) > 1 and filled == list(map(str, range(len(filled))))
        self.has_numbers = not is_numbered and any(map(is_number, distinct))
        self.has_values = self.has_numbers or any(map(readings, distinct))


def find_header(top: Sequence[Row], options: Options) -> Header:
    """The first row that can be a header, unless it is a doubtful one above a certain one."""
    widest = max(sum(bool(as_text(cell).strip()) for cell in cells) for _, cells in top)
    longest = max(len(cells) for _, cells in top)
    rows: list[Header] = []
    first = None
    for position in range(len(top)):
        row = Header(top, position, options)
        below = _texts(top[position + 1]) if position + 1 < len(top) else []
        # pandas leaves its index unnamed.
        is_full = row.filled == widest or (len(row.cells) == longest and all(row.cells[1:] or [0]))
        if _is_certain(row, below, rows):
            return row
        if not first and _can_be_header(row, is_full, widest):
            heads_values = any(is_number(cell) or readings(cell) for cell in below)
            if all(_is_title(other, row, heads_values) for other in rows):
                if is_full and row.names_text:
                    return row
                first = row
        rows.append(row)
        # No header comes after a row of reviews.
        may_be_title = not first and row.has_values and row.filled <= _TITLE_CELLS
        if is_full and row is not first and not may_be_title:
            break
    named = [row for row in rows[:1] if row.names_text]
    return first or (named or [row for row in rows if row.filled > 1] or rows)[0]


def _is_certain(row: Header, below: list[str], above: list[Header]) -> bool:
    """Whether a row names a text, and either a rating that has a number below it, or more columns
    than any row above."""
    if row.has_values or not row.names_text or row.known < 2:
        return False
    pairs = zip(row.cells, below, strict=False)
    is_widest = all(other.filled < row.filled and not other.names_text for other in above)
    return is_widest or any(names.is_rating(name) and is_number(cell) for name, cell in pairs)


def _can_be_header(row: Header, is_full: bool, widest: int) -> bool:
    if row.has_values:
        return is_full and row.filled > _TITLE_CELLS and (row.names_text or row.known > 1)
    is_mostly_full = 2 * row.filled > widest and (row.filled > _TITLE_CELLS or row.names_text)
    return is_full or is_mostly_full or row.known > 1


def _is_title(row: Header, header: Header, heads_values: bool) -> bool:
    if row.filled >= header.filled:
        return header.known > 1 and row.has_values and not row.names_text
    if row.names_text:
        # "Reviews" may be a title, or the header of one column whose texts hold separators.
        is_known = header.names_text and header.known > 1
        return is_known or (heads_values and header.filled > _TITLE_CELLS)
    return header.names_text or header.known > 1 or heads_values or row.filled == 1


def _texts(row: Row) -> list[str]:
    return [as_text(cell).strip() for cell in row[1]]


def survey_header(header: Header, below: Sequence[Row]) -> tuple[list[str], int]:
    """The names of the columns, and how many rows below the header also belong to it."""
    rows = [_texts(row) for row in below[:2]]
    for count, cells in enumerate(rows, 1):
        if all(cell.startswith('{"ImportId"') for cell in cells if cell):
            return header.cells, count
    if not rows:
        return header.cells, 0
    keys, second = ([names.key(cell) for cell in cells] for cells in (header.cells, rows[0]))
    # Qualtrics writes the questions below the names, and "Start Date" below "StartDate".
    repeated = {key for key, other in zip(keys, second, strict=False) if key == other}
    if len(repeated & _QUALTRICS_NAMES) > 1:
        return header.cells, 1
    if second[0] or not (keys[0] == "respondentid" or "openendedresponse" in second):
        return header.cells, 0
    # SurveyMonkey names a question once, and each of its parts in the row below.
    columns = []
    for place, (name, part) in enumerate(zip_longest(header.cells, rows[0], fillvalue="")):
        has_parts = not name or header.cells[place + 1 : place + 2] == [""]
        is_part = has_parts and part and names.key(part) not in _SURVEYMONKEY_FILLERS
        columns.append(part if is_part else name)
    return columns, 1
