"""What each word of a corpus can be in a theme, and which words mean the same."""

from dataclasses import dataclass
from enum import IntEnum
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from fastaspect._utils.arrays import Floats, Floats32, Ids, Ints, Mask, divide, offsets_of
from fastaspect.analysis.word_lists import WordLists, word_lists
from fastaspect.text.flat import CAPITALISED, CLAUSE_START, FLAG_BITS, Tokens
from fastaspect.text.spelling import singular
from fastaspect.text.tagger import Tag, bundled_tagger
from fastaspect.text.word_index import Lines
from fastaspect.text.word_table import WordTable, english_table, unit

# Terms that every corpus has. A word that stands for none of the others is SKIPPED.
SKIPPED, NEGATION, VERDICT = 0, 1, 2
_MOST_STEMS = 2500
# Stems whose vectors are closer than this are one term.
_SYNONYM = 0.8
# A noun names what is reviewed if this share of its uses follows "this", or has a capital.
_POINTED, _CAPITALISED = 0.08, 0.5
# A noun names the reviewer's own things, such as a pet, if this share follows "my".
_OWNED = 0.3
# With no list for a language, this many of its commonest words are taken as function words.
_FUNCTION_WORDS = 60
# By Zipf's law, the word of rank r makes up about this much of all text, over r.
_ZIPF, _UNLISTED_RANK = 0.09, 30_000
# A negation reaches this many tokens: "can't get it to open".
_NEGATION_REACH = 4


class Kind(IntEnum):
    NONE = 0
    SUBJECT = 1  # The product's own name.
    VAGUE = 2
    THING = 3
    ACTION = 4
    QUALITY = 5
    FAILURE = 6  # A vague action after a negation.


class Uses(NamedTuple):
    """The terms in some clauses, in order: each one's clause, token and term."""

    clauses: Ints
    places: Ints
    terms: Ids


@dataclass(frozen=True, eq=False)
class Terms:
    """A term stands for the words of one meaning. The arrays have a row for each.

    `negated` is the term that a term becomes after a negation. `uses` counts its tokens, and
    `keyness` is how many times commoner it is here than in ordinary text.
    """

    of_word: dict[str, int]
    subjects: frozenset[str]
    kinds: NDArray[np.int8]
    negated: Ids
    vectors: Floats32
    uses: Floats
    keyness: Floats

    def __len__(self) -> int:
        return len(self.kinds)

    def of_words(self, words: tuple[str, ...]) -> Ids:
        return np.array([self.of_word.get(word, SKIPPED) for word in words], np.int32)

    def find(self, tokens: Tokens, of_words: Ids, first: Ints, after: Ints) -> Uses:
        lengths = after - first
        clauses = np.repeat(np.arange(len(first)), lengths)
        places = np.arange(len(clauses)) + (first - offsets_of(lengths)[:-1])[clauses]
        terms = of_words.take(tokens.codes.take(places) >> FLAG_BITS)
        kept = np.flatnonzero(terms)
        clauses, places, terms = clauses[kept], places[kept], terms[kept]
        turned = 1 + np.flatnonzero(terms[:-1] == NEGATION)
        turned = turned[clauses[turned] == clauses[turned - 1]]
        turned = turned[places[turned] - places[turned - 1] <= _NEGATION_REACH]
        terms[turned] = self.negated[terms[turned]]
        kept = np.flatnonzero(terms != NEGATION)
        return Uses(clauses[kept], places[kept], terms[kept])


class _Stems(NamedTuple):
    """The stems that may be in a theme, the commonest first, and each one's words."""

    names: list[str]
    words: list[list[str]]
    kinds: NDArray[np.int8]
    vectors: Floats32
    uses: Floats
    expected: Floats
    is_quality: Mask


def find_terms(tokens: Tokens, language: str, names: frozenset[str]) -> Terms:
    """`names` are the words of the entities' names."""
    lists = word_lists(language)
    stems, verdicts = _stems(tokens, language, lists, names)
    of_word = dict.fromkeys(verdicts, VERDICT) | dict.fromkeys(lists.negations, NEGATION)
    is_action = np.array([name in lists.actions for name in stems.names], np.bool_)
    leaders = _leaders(stems, is_action)
    own = np.flatnonzero((leaders == np.arange(len(leaders))) & (stems.kinds != Kind.SUBJECT))
    failures = np.flatnonzero(is_action[own])
    fixed, size = VERDICT + 1, VERDICT + 1 + len(own) + len(failures)
    term_of = np.zeros(len(leaders), np.int64)
    term_of[own] = fixed + np.arange(len(own))
    term_of = term_of[leaders]
    for term, words in zip(term_of.tolist(), stems.words, strict=True):
        of_word |= dict.fromkeys(words, term)
    negated = np.arange(size, dtype=np.int32)
    negated[fixed + failures] = fixed + len(own) + np.arange(len(failures))
    kinds = np.r_[
        Kind.NONE, Kind.NONE, Kind.VAGUE, stems.kinds[own], [Kind.FAILURE] * len(failures)
    ]
    vectors = np.zeros((size, stems.vectors.shape[1]), np.float32)
    np.add.at(vectors, term_of, stems.vectors * np.sqrt(stems.uses)[:, None])
    vectors[SKIPPED], vectors[fixed + len(own) :] = 0, vectors[fixed + failures]
    uses, expected = (np.bincount(term_of, part, size) for part in (stems.uses, stems.expected))
    subjects = (words for term, words in zip(term_of, stems.words, strict=True) if not term)
    return Terms(
        of_word,
        frozenset(word for words in subjects for word in words),
        kinds.astype(np.int8),
        negated,
        unit(vectors),
        uses,
        divide(uses, expected, np.inf),
    )


def _leaders(stems: _Stems, is_action: Mask) -> Ints:
    """For each stem, the commonest that means the same, which may be itself."""
    leaders = np.arange(len(stems.names))
    may_join = (stems.kinds != Kind.SUBJECT) & ~is_action
    is_vague = stems.kinds == Kind.VAGUE
    cosines = stems.vectors @ stems.vectors.T
    best = np.full(len(leaders), _SYNONYM, np.float32)
    for stem in range(len(leaders)):
        if leaders[stem] == stem and may_join[stem]:
            near = stem + 1 + np.flatnonzero(cosines[stem, stem + 1 :] > best[stem + 1 :])
            near = near[may_join[near] & (stems.is_quality[near] == stems.is_quality[stem])]
            if not stems.is_quality[stem]:
                near = near[is_vague[near] == is_vague[stem]]
            leaders[near], best[near] = stem, cosines[stem, near]
    return leaders


def _stems(
    tokens: Tokens, language: str, lists: WordLists, names: frozenset[str]
) -> tuple[_Stems, list[str]]:
    """The stems, and the words that are only a verdict."""
    ids = tokens.codes >> FLAG_BITS
    counts = np.bincount(ids, minlength=len(tokens.words))
    ranked = sorted(
        (-count, word, index)
        for index, (count, word) in enumerate(zip(counts.tolist(), tokens.words, strict=True))
        if count and word[:1].isalpha()
    )
    ranked = ranked[0 if lists.function else _FUNCTION_WORDS : 4 * _MOST_STEMS]
    words, table = [word for _, word, _ in ranked], english_table() if language == "en" else None
    members: dict[str, list[int]] = {}
    verdicts = []
    stemmed = _stemmed(words, table, lists) if table else words
    for (_, word, index), stem in zip(ranked, stemmed, strict=True):
        if word in lists.function or word in lists.negations or stem in lists.function:
            continue
        if word in lists.verdicts or stem in lists.verdicts:
            verdicts.append(word)
        elif len(word) > 1 or language == "zh":
            members.setdefault(stem, []).append(index)
    order = sorted(members, key=lambda stem: -counts[members[stem]].sum())[:_MOST_STEMS]
    size = len(order)
    stem_of = np.full(len(tokens.words), size)
    for place, stem in enumerate(order):
        stem_of[members[stem]] = place
    stems, inner = stem_of[ids], tokens.codes & CLAUSE_START == 0

    def count(chosen: Mask) -> Floats:
        return np.bincount(stems[chosen], minlength=size + 1)[:size].astype(np.float64)

    def share_after(listed: frozenset[str]) -> Floats:
        is_listed = np.array([word in listed for word in tokens.words], np.bool_)
        return count(inner & np.roll(is_listed[ids], 1)) / uses

    def among(listed: frozenset[str]) -> Mask:
        commonest = (tokens.words[members[stem][0]] for stem in order)
        return np.array(
            [s in listed or w in listed for s, w in zip(order, commonest, strict=True)], np.bool_
        )

    uses = count(stems < size)
    kinds = np.full(size, Kind.THING, np.int8)
    vectors, expected = np.zeros((size, 1), np.float32), np.zeros(size)
    if table:
        tagger = bundled_tagger()
        tags = tagger.tag(tokens.codes, *tagger.describe(Lines.of(tokens.words)))
        classes = [Tag.NOUN], [Tag.VERB, Tag.PARTICIPLE, Tag.GERUND], [Tag.ADJECTIVE, Tag.ADVERB]
        kinds += np.argmax([count(np.isin(tags, each)) for each in classes], axis=0).astype(np.int8)
        found, listed = table.vocabulary.find(tokens.words), np.flatnonzero(stem_of < size)
        vectors = np.zeros((size, table.topics.shape[1]), np.float32)
        np.add.at(vectors, stem_of[listed], table.vectors(found[listed, :2]) * counts[listed, None])
        ranks = np.where(found[:, 2] > 0, found[:, 0], _UNLISTED_RANK)
        expected = np.bincount(stem_of, _ZIPF / ranks * len(ids), size + 1)[:size]
    is_thing, is_quality = kinds == Kind.THING, kinds == Kind.QUALITY
    capitalised = divide(count(inner & (tokens.codes & CAPITALISED > 0)), count(inner), 0)
    is_subject = (share_after(lists.pointers) > _POINTED) & (uses >= 10)
    is_subject |= (capitalised > _CAPITALISED) & (language != "de") & (uses >= 3)
    is_vague = among(lists.vague | lists.actions)
    kinds[is_vague | is_thing & (share_after(lists.owners) > _OWNED)] = Kind.VAGUE
    kinds[is_thing & ~is_vague & (is_subject | among(names)) | among(lists.empty)] = Kind.SUBJECT
    spellings = [[tokens.words[index] for index in members[stem]] for stem in order]
    return _Stems(order, spellings, kinds, unit(vectors), uses, expected, is_quality), verdicts


def _stemmed(words: list[str], table: WordTable, lists: WordLists) -> list[str]:
    """English words without their endings, where that leaves a word of much the same meaning."""
    stems = [lists.irregular.get(word, singular(word)) for word in words]
    guesses = [(place, guess) for place, stem in enumerate(stems) for guess in _bases(stem)]
    found = table.vocabulary.find([guess for _, guess in guesses])
    longer = table.vocabulary.find([words[place] for place, _ in guesses])
    cosines = np.sum(table.vectors(found[:, :2]) * table.vectors(longer[:, :2]), axis=1)
    cosines *= found[:, 2]
    for index in np.argsort(cosines, kind="stable").tolist():
        if cosines[index] > 0.4:
            stems[guesses[index][0]] = guesses[index][1]
    return stems


def _bases(word: str) -> list[str]:
    for ending in "ing", "ed", "ly", "er", "est":
        if word.endswith(ending) and len(base := word.removesuffix(ending)) > 1:
            if ending in ("er", "est"):
                return [base[:-1] + "y"] if base[-1] == "i" else []
            last = [base[:-1] + "y"] if base[-1] == "i" else [base[:-1]] * (base[-1] == base[-2])
            return [guess for guess in (base, base + "e", *last) if len(guess) > 2]
    return []
