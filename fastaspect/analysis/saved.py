"""An analysed corpus as the fields of a saved file: its texts, and all that was read in them."""

from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from fastaspect._utils.arrays import Ints, offsets_of
from fastaspect._utils.storage import Record, prefixed
from fastaspect.analysis.analysed import Analysed
from fastaspect.analysis.repeats.bursts import Burst
from fastaspect.analysis.repeats.screening import Screening
from fastaspect.analysis.spans import tokens_of_spans
from fastaspect.analysis.themed import Themed
from fastaspect.corpus.access import content_of, pack_corpus, unpack_corpus
from fastaspect.corpus.corpus import Corpus
from fastaspect.errors import InputError
from fastaspect.models import catalogue
from fastaspect.models.base.opinions import NO_ASPECT, EntityTerms, Opinions, Read, TextEncoder
from fastaspect.models.base.unread import unwarned
from fastaspect.models.base.word_encoder import WordEncoder
from fastaspect.models.general.encoder import BundledEncoder
from fastaspect.models.general.weights import check_network
from fastaspect.topics.saved import SavedThemes, parse_themes
from fastaspect.topics.themes import NO_THEME, Themes


def pack_analysed(analysed: Analysed) -> dict[str, Any]:
    opinions, screening, themes = analysed.opinions, analysed.screening, analysed.themes
    bursts = [burst.reviews for burst in screening.bursts]
    return {
        **prefixed("corpus_", pack_corpus(analysed.corpus)),
        **prefixed("model_", analysed.model._saved_fields(reads=False)),
        "method": analysed.model._method,
        "network": analysed.encoder.network,
        "is_reversed": analysed.is_reversed,
        # Places in the texts, and not among their tokens, which another release may cut otherwise.
        "spans": analysed.spans(np.arange(len(opinions.first))),
        "reviews": opinions.reviews.astype(np.int64),
        "aspects": opinions.aspects.astype(np.int32),
        **{name: getattr(opinions, name) for name in ("scores", "signs", "weights")},
        "readable": analysed.read.readable,
        "entity_terms": analysed.entity_terms[:],
        "repeated": screening.repeated,
        "keys": screening.keys,
        "burst_reviews": np.concatenate([np.zeros(0, np.int64), *bursts]),
        "burst_offsets": offsets_of(list(map(len, bursts))),
        "burst_p_values": np.array([burst.p_value for burst in screening.bursts], np.float64),
        "themes": SavedThemes.of(themes, {}).text(),
        "new_themes": np.array([theme.is_new for theme in themes.themes], np.bool_),
        "theme_of": analysed.themed.themes.astype(np.int32),
        "requests": analysed.themed.requests,
    }


def unpack_analysed(record: Record) -> Analysed:
    corpus = unpack_corpus(record.part("corpus_"))
    model = catalogue.restore(record.value("method", str), record.part("model_"), reads=False)
    if corpus.texts is None:
        raise InputError("it has no texts")
    size, network = len(corpus), record.value("network", str)
    check_network(network)
    reviews = record.array("reviews", np.int64, None, within=(0, size - 1))

    def column(name: str, kind: type[np.generic], low: float, high: float) -> Any:
        return record.array(name, kind, len(reviews), within=(low, high))

    def flags(name: str, count: int) -> Any:
        return record.array(name, np.bool_, count).view(np.uint8) > 0

    if np.any(np.diff(reviews) < 0):
        raise InputError("its opinions are out of order")
    spans = record.array("spans", np.int32, len(reviews), 2, within=(0, 2**31))
    first, after = tokens_of_spans(corpus.texts, content_of(corpus).tokens(), reviews, spans)
    if np.any(np.diff(first) < 0) or np.any(after <= first):
        raise InputError("its opinions do not fit its texts")
    opinions = Opinions(
        reviews,
        first,
        after,
        column("aspects", np.int32, NO_ASPECT, len(model.aspects_) - 1),
        column("scores", np.float32, -1.001, 1.001),
        column("signs", np.int8, -1, 1),
        column("weights", np.float32, 0, 1.001),
    )
    with unwarned():
        blank = model._opinions(corpus[:0]).entity_terms(corpus[:0])[:]
    terms = record.array("entity_terms", blank.dtype.type, size, *blank.shape[1:], within=None)
    read = Read(opinions, flags("readable", size), partial(_as_saved, terms))
    keys = record.array("keys", np.uint64, size, within=None)
    screening = Screening(flags("repeated", size), keys, _bursts(record, size))
    if screening.bursts and corpus.dates is None:
        raise InputError("it has bursts and no dates")
    encoder = BundledEncoder(network)  # type: ignore[arg-type]
    found = Analysed(
        model, corpus, read, screening, encoder, is_reversed=record.value("is_reversed", bool)
    )

    saved = parse_themes(record.value("themes", str))
    are_new = zip(saved.themes, flags("new_themes", len(saved.themes)).tolist(), strict=True)
    own: TextEncoder = encoder if saved.network else WordEncoder(found.tokens, opinions)
    themes = Themes.of([theme._replace(is_new=new) for theme, new in are_new], own, saved.language)
    theme_of = column("theme_of", np.int32, NO_THEME, len(saved.themes) - 1)
    return replace(
        found, known_themes=themes, known_themed=Themed(theme_of, flags("requests", len(reviews)))
    )


def _as_saved(terms: EntityTerms, corpus: Corpus) -> EntityTerms:
    return terms


def _bursts(record: Record, size: int) -> list[Burst]:
    reviews: Ints = record.array("burst_reviews", np.int64, None, within=(0, size - 1))
    offsets = record.offsets("burst_offsets", len(reviews))
    p_values = record.array("burst_p_values", np.float64, len(offsets) - 1, within=(0, np.inf))
    if np.any(np.diff(offsets) == 0):
        raise InputError("a burst has no reviews")
    return list(map(Burst, np.split(reviews, offsets[1:])[:-1], p_values.tolist()))
