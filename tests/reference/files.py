"""Twins of the kernels that read files."""

import csv
import io
import re
import unicodedata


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


def with_line_feeds(text):
    return text.replace(b"\r\n", b"\n").replace(b"\r", b"\n")


def plain_words(text, longest):
    parted = unicodedata.normalize("NFKD", text[:longest].casefold())
    return " ".join(re.findall(r"[^\W_]+", re.sub("[\u0300-\u036f]", "", parted)))
