"""Aspects for the general model, proposed from the reviews that it can read."""

from fastaspect.corpus.access import content_of
from fastaspect.corpus.corpus import Corpus
from fastaspect.errors import InputError
from fastaspect.models.general.unread import nothing_to_read
from fastaspect.seeds.propose import propose_aspects
from fastaspect.seeds.sets import Seeds
from fastaspect.text.word_table import english_table
from fastaspect.text.words import Words


def proposed_seeds(corpus: Corpus, count: int | None, how_to_name: str) -> Seeds:
    """`how_to_name` ends the advice to name the aspects, if none can be proposed."""
    tokens, table = content_of(corpus).tokens(), english_table()
    readable = Words.of(tokens, table).readable
    if len(tokens.codes) and not readable.any():
        raise nothing_to_read(tokens, corpus.language, table)
    # `propose_aspects` would take a mostly unreadable corpus in its own language.
    if 0 < readable.sum() < len(readable) / 2:
        corpus = corpus[readable]
    try:
        return propose_aspects(corpus, *([] if count is None else [count]))
    except InputError as error:
        raise InputError(f"{error}; name the aspects{how_to_name}") from None
