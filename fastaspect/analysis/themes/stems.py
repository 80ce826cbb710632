"""The stems of a sample's words, and what each can be in a theme."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from fastaspect._utils.arrays import Floats, Floats32, Mask, divide, sum_by_group
from fastaspect.analysis.themes.lexicon import (
    ADJECTIVE,
    ADVERB,
    NOUN,
    OTHER,
    UNLISTED_SHARE,
    VERB,
    Lexicon,
)
from fastaspect.analysis.themes.terms import Kind
from fastaspect.text.flat import CLAUSE_START, FLAG_BITS, Tokens
from fastaspect.text.word_table import unit

_MOST_STEMS, _MOST_WORDS = 2000, 6000
# A noun names what is reviewed if this share of its uses follows "this", or follows a name as in
# "Fire Stick". So does any word with this share of capitals.
_POINTED, _AFTER_NAME, _CAPITALISED = 0.08, 0.5, 0.35
FEWEST_USES = 10
# A verb that is a noun in this share of its uses names a thing: "covers" and "coverage".
_NOUN_SHARE = 0.3
# A noun names the reviewer's own things, such as a pet, if this share follows "my".
_OWNED = 0.35
# An adjective or verb is vague if its cosine to a listed verdict is this high: "sensational".
# A noun must be closer, since "design" is near to "beautiful".
_LIKE_A_VERDICT, _IS_A_VERDICT = 0.68, 0.8
# With no list for a language, this many of its commonest words are taken as function words.
_FUNCTION_WORDS = 60
# Past this one, a character can be a word.
_LAST_LETTER = "\u2e7f"


class Stems(NamedTuple):
    """The stems that may be in a theme, the commonest first, and each one's words.

    `expected` is the number of uses that ordinary text would have. `verdicts` are the words that
    only praise or blame, and have no stem here.
    """

    names: list[str]
    words: list[list[str]]
    kinds: NDArray[np.int8]
    classes: NDArray[np.int8]
    vectors: Floats32
    uses: Floats
    expected: Floats
    verdicts: list[str]

    def among(self, listed: frozenset[str]) -> Mask:
        """Whether each stem, or its commonest word, is listed."""
        pairs = zip(self.names, self.words, strict=True)
        return np.array([name in listed or own[0] in listed for name, own in pairs], np.bool_)


def find_stems(
    tokens: Tokens, tags: NDArray[np.uint8], capitals: Mask, lexicon: Lexicon, names: frozenset[str]
) -> Stems:
    """`capitals` marks the tokens that are spelled as names. `names` are the entities' words."""
    lists, ids = lexicon.lists, tokens.codes >> FLAG_BITS
    counts = np.bincount(ids, minlength=len(tokens.words))
    members, verdicts = _members(tokens.words, counts.tolist(), lexicon)
    size, words = len(members), [[tokens.words[i] for i in own] for own in members.values()]
    listed = np.array([index for own in members.values() for index in own], np.int64)
    stem_of = np.full(len(tokens.words), size, np.int32)
    stem_of[listed] = np.repeat(np.arange(size), list(map(len, words)))
    of_token, is_inner = stem_of[ids], tokens.codes & CLAUSE_START == 0

    def count(chosen: Mask) -> Floats:
        return np.bincount(of_token[chosen], minlength=size + 1)[:size].astype(np.float64)

    def share_after(chosen: Mask) -> Floats:
        return divide(count(is_inner & np.roll(chosen, 1)), uses, 0)

    tagged = np.bincount(8 * of_token + tags, minlength=8 * size + 8).reshape(-1, 8)[:size]
    uses = tagged.sum(axis=1, dtype=np.float64)
    classes = np.minimum(tagged[:, :OTHER].argmax(axis=1), ADJECTIVE).astype(np.int8)
    classes[(classes == VERB) & (tagged[:, NOUN] > _NOUN_SHARE * uses)] = NOUN
    meanings, shares = lexicon.meanings([word for own in words for word in own])
    vectors = sum_by_group(meanings * counts[listed, None], stem_of[listed], size)
    expected = sum_by_group(shares * len(ids), stem_of[listed], size)
    kinds = (Kind.THING + classes).astype(np.int8)
    stems = Stems([*members], words, kinds, classes, unit(vectors), uses, expected, verdicts)

    is_thing, is_common = kinds == Kind.THING, uses >= FEWEST_USES
    is_unknown = np.bincount(stem_of[listed], shares > UNLISTED_SHARE, size) == 0
    is_unknown &= lexicon.state is not None
    is_vague = stems.among(lists.vague | lists.actions) | (tagged.argmax(axis=1) >= ADVERB)
    cosines = stems.vectors @ lexicon.meanings(sorted(lists.verdicts))[0].T
    is_vague |= cosines.max(axis=1, initial=0) > np.where(is_thing, _IS_A_VERDICT, _LIKE_A_VERDICT)
    is_subject = count(capitals) > _CAPITALISED * count(is_inner)
    is_subject |= is_thing & stems.among(names)
    follows = share_after(np.append(is_subject, False)[of_token]) > _AFTER_NAME
    is_pointed = share_after(is_among(tokens, lists.pointers)[ids]) > _POINTED
    is_subject |= is_thing & is_common & (is_pointed | follows)
    is_own = is_thing & (share_after(is_among(tokens, lists.owners)[ids]) > _OWNED)
    kinds[is_vague | is_unknown | is_own] = Kind.VAGUE
    kinds[is_subject & ~is_vague | stems.among(lists.empty)] = Kind.SUBJECT
    return stems


def is_among(tokens: Tokens, listed: frozenset[str]) -> Mask:
    """For each of the tokens' words."""
    return np.fromiter(map(listed.__contains__, tokens.words), np.bool_, len(tokens.words))


def _members(
    words: tuple[str, ...], counts: list[int], lexicon: Lexicon
) -> tuple[dict[str, list[int]], list[str]]:
    """The ids of each stem's words, and the words that are only a verdict."""
    lists = lexicon.lists
    ids = [
        index
        for index in np.argsort(np.negative(counts), kind="stable").tolist()
        if counts[index]
        and words[index][:1].isalpha()
        and (len(words[index]) > 1 or words[index] > _LAST_LETTER)
    ]
    ids = ids[0 if lists.function else _FUNCTION_WORDS : _MOST_WORDS]
    own, skipped = [words[index] for index in ids], lists.function | lists.negations
    members: dict[str, list[int]] = {}
    verdicts = []
    for index, word, stem in zip(ids, own, lexicon.stems(own), strict=True):
        if word in skipped and word not in lists.verdicts:
            continue
        if not lists.verdicts.isdisjoint((word, stem)):
            verdicts.append(word)
        elif stem not in skipped:
            members.setdefault(stem, []).append(index)
    order = sorted(members, key=lambda stem: -sum(counts[index] for index in members[stem]))
    return {stem: members[stem] for stem in order[:_MOST_STEMS]}, verdicts
