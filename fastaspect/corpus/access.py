"""What the rest of the package may know of a Corpus beyond its public members.

Only this module touches a Corpus's private parts, so they can change without the models changing.
"""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from fastaspect._utils.arrays import Floats, Ids
from fastaspect._utils.columns import Column, Entity
from fastaspect._utils.storage import Record
from fastaspect.corpus.content import Content
from fastaspect.corpus.corpus import Corpus
from fastaspect.corpus.details import Details


def content_of(corpus: Corpus) -> Content:
    """The reviews' texts, tokens and phrases."""
    return corpus._content


def details_of(corpus: Corpus) -> Details:
    """The reviews' dates, further columns and rows in their files. It copies nothing."""
    return corpus._details


def ratings_table(corpus: Corpus, aspects: Sequence[str]) -> Floats:
    """The given ratings as (reviews, aspects), NaN for an aspect that the corpus lacks."""
    return corpus._ratings_of(aspects)


def has_entities(corpus: Corpus) -> bool:
    """Whether entities were given. Unlike `corpus.entities`, it copies nothing."""
    return corpus._entities is not None


def entity_groups(corpus: Corpus) -> tuple[list[Entity], Ids]:
    """The distinct entities in order of appearance, and each review's index among them."""
    return corpus._groups()


def entities_or_whole(corpus: Corpus) -> tuple[list[Entity], Ids]:
    """As `entity_groups`, but a corpus without entities is a single one, named None."""
    if has_entities(corpus):
        return entity_groups(corpus)
    return [None] if len(corpus) else [], np.zeros(len(corpus), np.int32)


def with_entities(corpus: Corpus, entities: Column | None) -> Corpus:
    """The same reviews under other entities."""
    scales = corpus.scale, corpus.aspect_scale
    parts = corpus._content, corpus._overall, entities, corpus._aspect_ratings
    return assemble(*parts, *scales, corpus._details)


def with_further_texts(corpus: Corpus, texts: Sequence[str]) -> Corpus:
    """The same reviews, followed by some that have only a text."""
    scales = corpus.scale, corpus.aspect_scale
    keep_text = corpus._content.source == "texts"
    further = Corpus.from_texts(
        texts, None, None, None, corpus.language, *scales, keep_text=keep_text
    )
    return Corpus.concat([corpus, further])


def assemble(
    content: Content,
    overall: Column | None,
    entities: Column | None,
    aspect_ratings: Mapping[str, Column] | None,
    scale: tuple[float, float],
    aspect_scale: tuple[float, float] | None,
    details: Details | None = None,
) -> Corpus:
    """A corpus around content that is already read. The rest is checked as by `from_texts`."""
    parts = content, overall, entities, aspect_ratings
    return Corpus._checked(*parts, scale, aspect_scale, details or Details())


def pack_corpus(corpus: Corpus) -> dict[str, Any]:
    """The fields that `Corpus.save` writes."""
    return corpus._pack()


def unpack_corpus(record: Record) -> Corpus:
    """The corpus that `Corpus.save` wrote."""
    return Corpus._unpack(record)
