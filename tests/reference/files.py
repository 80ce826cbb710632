"""Twins of the kernels that read files."""

import csv
import io
import re
import unicodedata

from tests.reference.review_sums import mix


def split_records(text, separator, strict):
    """Each record's cells, end in the text and number of lines, and whether a fault follows."""
    file, found, lines = io.StringIO(text), [], 0
    reader = csv.reader(file, delimiter=separator, skipinitialspace=True, strict=strict)
    try:
        for cells in reader:
            found.append((cells, file.tell(), reader.line_num - lines))
            lines = reader.line_num
    except csv.Error:
        return found, True
    return found, False


def number_cells(cells):
    distinct = list(dict.fromkeys(cells))
    return distinct, [distinct.index(cell) for cell in cells]


def hash_text(text):
    bits, points = mix(len(text) + 1), [*map(ord, text), 0, 0]
    for place in range(0, len(text), 3):
        bits = mix(bits ^ (points[place] << 42 | points[place + 1] << 21 | points[place + 2]))
    return mix(bits)


def doubtful_rows(firsts, name):
    return [
        row
        for row, cell in enumerate(firsts)
        if cell in (None, name) or (isinstance(cell, str) and not cell[:1].isalnum())
    ]


def plain_words(text, longest):
    parted = unicodedata.normalize("NFKD", text[:longest].casefold())
    return " ".join(re.findall(r"[^\W_]+", re.sub("[\u0300-\u036f]", "", parted)))
