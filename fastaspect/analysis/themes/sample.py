"""The reviews that themes are looked for in, with what is known of each token."""

import re
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from fastaspect._utils.arrays import Floats, Ids, Ints, Mask, offsets_of
from fastaspect.analysis.themes.lexicon import CLASS_OF_TAG, NOUN, Lexicon
from fastaspect.analysis.themes.stems import find_stems, is_among
from fastaspect.analysis.themes.synonyms import terms_of
from fastaspect.analysis.themes.terms import VERDICT, Kind, Terms, Uses
from fastaspect.corpus.repeats import Hashes
from fastaspect.corpus.sampling import lowest_first, renumbered
from fastaspect.text.flat import ALL_CAPITALS, CAPITALISED, CLAUSE_START, FLAG_BITS, Tokens
from fastaspect.text.tagger import Tag

_SAMPLE_TOKENS = 1_000_000
# A longer text would crowd out the others, so it is sampled only if there are none.
_LONGEST_REVIEW = 20_000
# Their nouns have capitals, so those do not show a name.
_CAPITALISING = ["de"]


def sample_rows(lengths: Ints, repeated: Mask, keys: Hashes) -> Ints:
    """Reviews with few enough tokens to look for themes in, in the order of their `keys`."""
    is_usable = ~repeated & (lengths <= _LONGEST_REVIEW)
    rows = np.flatnonzero(is_usable if lengths[is_usable].any() else ~repeated)
    return lowest_first(rows, keys, lengths, _SAMPLE_TOKENS)


class Sample(NamedTuple):
    """`tokens` are the `native` ones in English. `uses` counts each term.

    The arrays from `of_token` on have a row for each token, and one more. `languages` numbers them
    with English as 0. `breaks` counts the tokens before it that a name cannot hold, and
    `is_joined` says that a wording cannot part it from the one before.
    """

    native: Tokens
    tokens: Tokens
    lexicon: Lexicon
    terms: Terms
    of_words: Ids
    uses: Ints
    shares_of_languages: Floats
    of_token: Ids
    tags: NDArray[np.uint8]
    languages: NDArray[np.uint8]
    breaks: Ints
    is_joined: Mask

    @classmethod
    def of(cls, native: Tokens, lexicon: Lexicon, entities: Iterable[str]) -> "Sample":
        native = renumbered(native)
        tokens, lists, lengths = lexicon.in_english(native), lexicon.lists, np.diff(native.offsets)
        tags, ids = lexicon.tags(tokens), tokens.codes >> FLAG_BITS
        classes = CLASS_OF_TAG[tags]
        capitals = tokens.codes & (CLAUSE_START | CAPITALISED | ALL_CAPITALS) == CAPITALISED
        capitals &= np.repeat(~np.isin(native.codes_of_languages(), _CAPITALISING), lengths)
        stems = find_stems(tokens, classes, capitals, lexicon, _words_of(entities, lexicon))
        terms = terms_of(stems, tokens, capitals, lexicon)
        of_words = terms.of_words(tokens.words)
        everywhere = terms.find(tokens, of_words, tokens.offsets[:-1], tokens.offsets[1:])
        languages = np.zeros(len(lengths), np.uint8)
        for number, (_, rows) in enumerate(native.foreign_rows(), 1):
            languages[rows] = number

        is_break = np.array([not word[:1].isalpha() for word in tokens.words], np.bool_)
        is_break |= is_among(tokens, lists.links) | (terms.kinds[of_words] == Kind.SUBJECT)
        is_break |= (of_words == VERDICT) & ~is_among(tokens, lists.judgements | lists.extremes)
        language_of, is_content = (
            np.repeat(languages, lengths),
            ((of_words > VERDICT) & ~is_break)[ids],
        )
        is_noun, is_negation = (
            is_content & (classes == NOUN),
            is_among(tokens, lists.negations)[ids],
        )
        is_joined = np.roll(is_noun, 1) & (is_noun | is_content & (tags == Tag.GERUND))
        is_joined &= (ids != np.roll(ids, 1)) & (lexicon.state is not None)
        is_joined |= np.roll(is_among(tokens, lists.auxiliaries)[ids], 1) & is_negation
        is_closer = is_among(tokens, lists.closers)[ids] & (language_of > 0)
        is_joined |= is_closer & (np.roll(is_negation, 1) | np.roll(is_negation, 2))
        is_joined &= tokens.codes & CLAUSE_START == 0
        return cls(
            native,
            tokens,
            lexicon,
            terms,
            of_words,
            np.bincount(Uses(*everywhere.T).terms, minlength=len(terms)),
            np.bincount(languages, lengths, 1) / max(len(ids), 1),
            np.append(of_words[ids], np.int32(0)),
            np.append(tags, np.uint8(0)),
            np.append(language_of, np.uint8(0)),
            offsets_of(is_break[ids]),
            np.append(is_joined, False),
        )

    def is_among(self, places: Ints, listed: frozenset[str]) -> Mask:
        """Whether the tokens at some places are listed."""
        ids = self.tokens.codes.take(places, mode="clip") >> FLAG_BITS
        is_listed, words = np.bincount(ids.ravel()) > 0, self.tokens.words
        is_listed[is_listed] = [words[i] in listed for i in np.flatnonzero(is_listed).tolist()]
        return np.asarray(is_listed[ids])


def _words_of(entities: Iterable[str], lexicon: Lexicon) -> frozenset[str]:
    """The words of the entities' names, and their initials."""
    found: set[str] = set()
    for words in (re.findall(r"[^\W_]+", name.casefold()) for name in entities):
        chief = [word for word in words if word not in lexicon.lists.function]
        found.update(words, ("".join(word[0] for word in each) for each in (words, chief)))
    return frozenset(found)
