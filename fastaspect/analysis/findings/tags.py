"""A row for each review: what it says of each aspect, its themes and its requests."""

import numpy as np
from numpy.typing import NDArray

from fastaspect._utils.arrays import Ints
from fastaspect.analysis.analysed import Analysed
from fastaspect.analysis.findings.listings import clause_texts, indexed
from fastaspect.analysis.table import Table, objects, with_labels
from fastaspect.models.base.opinions import COMPLAINT, NO_ASPECT
from fastaspect.topics.themes import NO_THEME

# By the sum of 1 for a complaint, 2 for a mention with no opinion, and 4 for praise.
_TAGS = objects([None, "complaint", "neutral", "complaint", "praise", "mixed", "praise", "mixed"])
_LEFT_OUT = objects([None, "repeated", "unreadable", "unreadable"])


def tags_table(analysed: Analysed, start: int = 0, stop: int | None = None) -> Table:
    """Those of the reviews from `start` to before `stop`."""
    reviews = np.arange(start, len(analysed.corpus) if stop is None else stop)
    rows = np.arange(*analysed.opinions.before([start, start + len(reviews)]))
    opinions, (theme_of, requests) = analysed.opinions.take(rows), analysed.themed
    owners, aspects = opinions.reviews - start, analysed.model.aspects_
    said, on = np.zeros((len(aspects), len(reviews)), np.uint8), opinions.aspects != NO_ASPECT
    bits = np.uint8(1) << (opinions.signs[on] - COMPLAINT).astype(np.uint8)
    np.bitwise_or.at(said, (opinions.aspects[on], owners[on]), bits)
    names = objects([theme.name for theme in analysed.themes.themes])
    themed, asking = theme_of[rows] != NO_THEME, requests[rows]
    asked = clause_texts(analysed.texts, opinions.reviews[asking], analysed.spans(rows[asking]))
    columns = {
        "themes": _joined(owners[themed], names[theme_of[rows[themed]]], len(reviews), "; "),
        "requests": _joined(owners[asking], asked, len(reviews), " … "),
        "left_out": _LEFT_OUT[analysed.repeated[reviews] + 2 * ~analysed.read.readable[reviews]],
    }
    tags = with_labels(dict(zip(aspects, _TAGS[said], strict=True)), columns)
    return indexed(analysed, Table(tags), reviews, as_columns=False)


def _joined(
    owners: Ints, texts: NDArray[np.object_], size: int, separator: str
) -> NDArray[np.object_]:
    """Each review's distinct texts as one, or None."""
    own: dict[int, dict[str, None]] = {}
    for owner, text in zip(owners.tolist(), texts.tolist(), strict=True):
        own.setdefault(owner, {})[text] = None
    found = np.full(size, None, object)
    found[list(own)] = [separator.join(each) for each in own.values()]
    return found
