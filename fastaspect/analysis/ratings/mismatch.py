"""The reviews whose overall rating disagrees with their text."""

from numbers import Real
from typing import Any, NamedTuple

import numpy as np

from fastaspect._utils.arrays import Floats, Ints
from fastaspect.corpus.access import assemble, content_of
from fastaspect.corpus.corpus import Corpus, require_corpus
from fastaspect.errors import InputError
from fastaspect.models.base.rater import Rater, require_model
from fastaspect.models.base.unread import unwarned

_DEFAULT_GAP_STARS = 1.5
# In stars: how far a text must move the rating from that of no text, to count as saying anything.
_LEAST_EVIDENCE = 0.25


class Mismatches(NamedTuple):
    """Arrays with a value for each review found, the largest gap first.

    `reviews` are rows of the corpus. `gap` is `overall` minus `overall_from_text`, and all three
    are on the corpus's scale.
    """

    reviews: Ints
    overall: Floats
    overall_from_text: Floats
    gap: Floats


def mismatches(model: Rater[Any], corpus: Corpus, gap: float | None = None) -> Mismatches:
    """Find the reviews whose overall rating is far from the one that their text suggests.

    Parameters
    ----------
    model : a fitted model
    corpus : Corpus
        Reviews with overall ratings. One that has none, or whose text says nothing, is not listed.
    gap : float, optional
        The least difference to list, on the corpus's scale: by default 1.5 on a scale of 1 to 5.

    Examples
    --------
    >>> import fastaspect as fa
    >>> corpus = fa.Corpus.from_texts(["A wonderful stay!", "Filthy. Never again."], [5, 5])
    >>> fa.analysis.mismatches(fa.load_pretrained("hotels"), corpus).reviews.tolist()
    [1]
    """
    if gap is not None and not (isinstance(gap, Real) and float(gap) >= 0):
        raise InputError(f"gap must be a number, at least 0; got {gap!r:.40}")
    if len(require_corpus(corpus)) and np.isnan(corpus.overall).all():
        raise InputError("the corpus has no overall ratings to compare with its texts")
    return find_mismatches(require_model(model), corpus, gap)


def find_mismatches(model: Rater[Any], corpus: Corpus, gap: float | None) -> Mismatches:
    """As `mismatches`, for one batch of many, which may well have no overall rating."""
    stars = _stars_from_text(model, corpus)
    with unwarned():
        neutral = _stars_from_text(model, Corpus.from_texts([""], language=model.language_))
    from_text = corpus.scale.from_stars(stars)
    gaps = corpus.overall - from_text
    # A text that says nothing gets the average rating, which does not contradict one star.
    contradicts = np.sign(gaps) * (neutral - stars) >= _LEAST_EVIDENCE
    far = np.abs(gaps) >= (_DEFAULT_GAP_STARS * corpus.scale.star if gap is None else gap)
    rows = np.flatnonzero(contradicts & far)
    rows = rows[np.argsort(-np.abs(gaps[rows]), kind="stable")]
    return Mismatches(rows, corpus.overall[rows], from_text[rows], gaps[rows])


def _stars_from_text(model: Rater[Any], corpus: Corpus) -> Floats:
    texts = assemble(content_of(corpus), None, None, None, model.scale_, None)
    if hasattr(model, "predict_overall"):
        return model.scale_.to_stars(model.predict_overall(texts))
    ratings = model.rate_reviews(texts)
    # An aspect that the text does not mention says little about it.
    weights = ratings.mentions + 0.01
    return model.aspect_scale_.to_stars(np.average(ratings.ratings, axis=1, weights=weights))
