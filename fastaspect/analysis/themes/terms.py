"""Terms: the words and short phrases of one meaning, and what each can be in a theme."""

from collections.abc import Iterable
from dataclasses import dataclass
from enum import IntEnum
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from fastaspect._utils.arrays import Floats, Floats32, Ids, Ints, Mask, divide, offsets_of
from fastaspect.analysis.themes.lexicon import ADJECTIVE, NOUN, OTHER, UNLISTED_SHARE, VERB, Lexicon
from fastaspect.text.flat import ALL_CAPITALS, CAPITALISED, CLAUSE_START, FLAG_BITS, Tokens
from fastaspect.text.word_table import unit

# Terms that every corpus has. A word that stands for none of the others is SKIPPED.
SKIPPED, NEGATION, NAME, VERDICT = range(4)
# The words of a listed phrase lie this close: "set it up". So does a negated word to its
# negation: "can't get it to open".
PHRASE_REACH, NEGATION_REACH = 2, 4
_MOST_STEMS = 2000
# A noun names what is reviewed if this share of its uses follows "this". So does any word with
# this share of capitals.
_POINTED, _CAPITALISED, _NAMED_PAIR = 0.08, 0.35, 0.5
_FEWEST_USES = 10
# A verb that is a noun in this share of its uses names a thing: "covers" and "coverage".
_NOUN_SHARE = 0.3
# A noun names the reviewer's own things, such as a pet, if this share follows "my".
_OWNED = 0.35
# With no list for a language, this many of its commonest words are taken as function words.
_FUNCTION_WORDS = 60
# Past this one, a character can be a word.
_LAST_LETTER = "\u2e7f"


class Kind(IntEnum):
    PART = 0  # A function word, which counts only as part of a listed phrase.
    SUBJECT = 1  # What is reviewed, or any other name.
    VAGUE = 2
    THING = 3
    ACTION = 4
    QUALITY = 5
    FAILURE = 6  # A vague action after a negation.


class Uses(NamedTuple):
    """The terms in some clauses, in order: each one's clause, first and last token, and term."""

    clauses: Ints
    starts: Ints
    ends: Ints
    terms: Ids


@dataclass(frozen=True, eq=False)
class Terms:
    """The arrays have a row for each term. The second half are the first half negated.

    `phrases` has rows of two terms and the term that they form, in order. `negated` is the term
    that a term becomes after a negation. `keyness` is how many times commoner a term is here than
    in ordinary text, and `classes` is its usual part of speech.
    """

    of_word: dict[str, int]
    phrases: Ids
    negated: Ids
    kinds: NDArray[np.int8]
    classes: NDArray[np.int8]
    is_listed: Mask
    vectors: Floats32
    keyness: Floats

    def __len__(self) -> int:
        return len(self.kinds)

    def of_words(self, words: tuple[str, ...]) -> Ids:
        return np.array([self.of_word.get(word, SKIPPED) for word in words], np.int32)

    def phrase_of(self, left: Ids | Ints, right: Ids | Ints) -> Ids:
        """The term that each two form, or SKIPPED."""
        known = self.phrases[:, 0] * np.int64(len(self)) + self.phrases[:, 1]
        keys = left * np.int64(len(self)) + right
        rows = np.searchsorted(known, keys, "right") - 1
        return np.where(known[rows] == keys, self.phrases[rows, 2], SKIPPED)

    def find(self, tokens: Tokens, of_words: Ids, first: Ints, after: Ints) -> Uses:
        lengths = after - first
        clauses = np.repeat(np.arange(len(first)), lengths)
        places = np.arange(len(clauses)) + (first - offsets_of(lengths)[:-1])[clauses]
        terms = of_words.take(tokens.codes.take(places) >> FLAG_BITS)
        kept = np.flatnonzero(terms)
        clauses, starts, terms = clauses[kept], places[kept], terms[kept]
        ends = starts.copy()

        def followed(rows: Ints, reach: int) -> Ints:
            is_near = (clauses[rows + 1] == clauses[rows]) & (starts[rows + 1] - ends[rows] <= reach)
            return np.asarray(rows[is_near])

        opens = np.bincount(self.phrases[:, 0], minlength=len(self)) > 0
        rows = followed(np.flatnonzero(opens[terms[:-1]]), PHRASE_REACH)
        joined = self.phrase_of(terms[rows], terms[rows + 1])
        rows, joined = rows[joined > 0], joined[joined > 0]
        # Of two phrases that share a word, the later one counts: "easy to set up".
        terms[rows + 1], terms[rows] = SKIPPED, joined
        terms[rows[:-1][np.diff(rows) == 1]] = SKIPPED
        ends[rows] = starts[rows + 1]
        kept = np.flatnonzero((self.kinds[terms] > Kind.SUBJECT) | (terms == NEGATION))
        clauses, starts, ends, terms = (part[kept] for part in (clauses, starts, ends, terms))
        rows = followed(np.flatnonzero(terms[:-1] == NEGATION), NEGATION_REACH)
        terms[rows + 1], starts[rows + 1] = self.negated[terms[rows + 1]], starts[rows]
        kept = np.flatnonzero(terms != NEGATION)
        return Uses(clauses[kept], starts[kept], ends[kept], terms[kept])


class _Stems(NamedTuple):
    """The stems that may be in a theme, the commonest first, and each one's words."""

    names: list[str]
    words: list[list[str]]
    kinds: NDArray[np.int8]
    classes: NDArray[np.int8]
    vectors: Floats32
    uses: Floats
    expected: Floats


def find_terms(tokens: Tokens, tags: NDArray[np.uint8], lexicon: Lexicon, names: frozenset[str]) -> Terms:
    """`names` are the words of the entities' names."""
    lists = lexicon.lists
    stems, verdicts = _stems(tokens, tags, lexicon, names)
    listed = sorted({word for each in lists.synonyms for e in each for word in (e[0], e[-1])})
    stem_of = dict(zip(listed, lexicon.stems(listed), strict=True))
    # The lists of synonyms take the first terms, and the stems that they lack take the rest.
    fixed, heads = VERDICT + 1, [each[0] for each in lists.synonyms]
    family = {
        stem_of[entry[0]]: term
        for term, each in enumerate(lists.synonyms, fixed)
        for entry in each
        if len(entry) == 1
    }
    term_of = np.array([family.get(name, SKIPPED) for name in stems.names], np.int64)
    own = np.flatnonzero(term_of == SKIPPED)
    term_of[own] = fixed + len(heads) + np.arange(len(own))
    size = fixed + len(heads) + len(own)
    of_word = dict.fromkeys(verdicts, VERDICT) | dict.fromkeys(lists.negations, NEGATION)
    for term, words in zip(term_of.tolist(), stems.words, strict=True):
        of_word |= dict.fromkeys(words, term)
    parts = [word for word in listed if word in lists.function and word not in of_word]
    of_word |= {word: term for term, word in enumerate(parts, size)}
    size += len(parts)

    def by_term(values: NDArray[np.generic]) -> Floats:
        return np.bincount(term_of, values.astype(np.float64), size)

    kinds, classes = np.zeros((2, size), np.int8)
    kinds[term_of[own]], classes[term_of[own]] = stems.kinds[own], stems.classes[own]
    kinds[VERDICT], classes[VERDICT] = Kind.VAGUE, ADJECTIVE
    is_listed = (np.arange(size) >= fixed) & (np.arange(size) < fixed + len(heads))
    classes[is_listed] = lists.classes_of_synonyms
    is_vague = [len(head) == 1 and head[0] in lists.vague | lists.actions for head in heads]
    kinds[is_listed] = np.where(is_vague, Kind.VAGUE, Kind.THING + classes[is_listed])
    vectors = np.zeros((size, stems.vectors.shape[1]), np.float32)
    np.add.at(vectors, term_of, stems.vectors * np.sqrt(stems.uses)[:, None])
    vectors = unit(vectors)
    vectors[is_listed] += lexicon.meanings([head[0] for head in heads])[0]
    keyness = divide(by_term(stems.uses), by_term(stems.expected), np.inf)

    of_stem = dict(zip(stems.names, term_of.tolist(), strict=True)) | family
    known = {word: of_stem.get(stem_of[word]) or of_word.get(word, SKIPPED) for word in listed}
    negated = np.r_[:fixed, size + np.arange(fixed, size)].astype(np.int32)
    for prefix in sorted(lists.negating_prefixes):
        for word in (word for word in of_word if word.startswith(prefix)):
            base = of_word.get(word.removeprefix(prefix), SKIPPED)
            if min(base, of_word[word]) > VERDICT and classes[of_word[word]] == ADJECTIVE:
                negated[base] = of_word[word]
    of_words = np.array([of_word.get(word, SKIPPED) for word in tokens.words], np.int32)
    phrases = {(SKIPPED, SKIPPED): SKIPPED} | dict.fromkeys(_names(tokens, of_words), NAME)
    for term, each in enumerate(lists.synonyms, fixed):
        for left, right in ((known[e[0]], known[e[-1]]) for e in each if len(e) > 1):
            if left == NEGATION and right > VERDICT:
                negated[right] = term
            elif left > VERDICT and right > VERDICT:
                phrases[left, right] = term
    failures = kinds.copy()
    failures[term_of[_among(stems.names, stems.words, lists.actions)]] = Kind.FAILURE
    return Terms(
        of_word,
        np.array(sorted((*pair, term) for pair, term in phrases.items()), np.int32),
        negated,
        np.r_[kinds, np.where(kinds == Kind.VAGUE, failures, kinds)],
        np.tile(classes, 2),
        np.tile(is_listed, 2),
        np.tile(unit(vectors), (2, 1)),
        np.tile(keyness, 2),
    )


def _names(tokens: Tokens, of_words: Ids) -> list[tuple[int, int]]:
    """Pairs of terms that mostly come with capitals, as in "Best Buy"."""
    terms, is_name = of_words[tokens.codes >> FLAG_BITS].astype(np.int64), _is_name(tokens)
    pairs, is_inner = terms[:-1] << 32 | terms[1:], tokens.codes[1:] & CLAUSE_START == 0
    is_pair = (terms[:-1] >= VERDICT) & (terms[1:] >= VERDICT) & is_inner
    is_named = is_pair & is_name[1:] & (tokens.codes[:-1] & CAPITALISED > 0)
    found, counts = np.unique(pairs[is_named], return_counts=True)
    found, counts = found[counts >= _FEWEST_USES], counts[counts >= _FEWEST_USES]
    uses = pairs[is_pair]
    totals = np.unique(uses[np.isin(uses, found)], return_counts=True)[1]
    return [divmod(pair, 1 << 32) for pair in found[counts > _NAMED_PAIR * totals].tolist()]


def _is_name(tokens: Tokens) -> Mask:
    return np.asarray(tokens.codes & (CLAUSE_START | CAPITALISED | ALL_CAPITALS) == CAPITALISED)


def _among(names: list[str], words: list[list[str]], listed: Iterable[str]) -> Mask:
    """Whether each stem, or its commonest word, is listed."""
    pairs = zip(names, words, strict=True)
    return np.array([name in listed or own[0] in listed for name, own in pairs], np.bool_)


def _stems(tokens: Tokens, tags: NDArray[np.uint8], lexicon: Lexicon, names: frozenset[str]) -> tuple[_Stems, list[str]]:
    """The stems, and the words that are only a verdict."""
    lists, ids = lexicon.lists, tokens.codes >> FLAG_BITS
    counts = np.bincount(ids, minlength=len(tokens.words))
    ranked = sorted(
        (-count, word, index)
        for index, (count, word) in enumerate(zip(counts.tolist(), tokens.words, strict=True))
        if count and word[:1].isalpha() and (len(word) > 1 or word > _LAST_LETTER)
    )
    ranked = ranked[0 if lists.function else _FUNCTION_WORDS : 3 * _MOST_STEMS]
    members: dict[str, list[int]] = {}
    verdicts, skipped = [], lists.function | lists.negations
    for (_, word, index), stem in zip(ranked, lexicon.stems([w for _, w, _ in ranked]), strict=True):
        if word in lists.verdicts or (stem in lists.verdicts and word not in skipped):
            verdicts.append(word)
        elif word not in skipped and stem not in skipped:
            members.setdefault(stem, []).append(index)
    totals = counts.tolist()
    order = sorted(members, key=lambda stem: -sum(totals[i] for i in members[stem]))[:_MOST_STEMS]
    size, spellings = len(order), [[tokens.words[i] for i in members[stem]] for stem in order]
    listed = np.array([index for stem in order for index in members[stem]], np.int64)
    stem_of = np.full(len(tokens.words), size, np.int32)
    stem_of[listed] = np.repeat(np.arange(size), list(map(len, spellings)))
    stems, inner = stem_of[ids], tokens.codes & CLAUSE_START == 0

    def count(chosen: Mask) -> Floats:
        return np.bincount(stems[chosen], minlength=size + 1)[:size].astype(np.float64)

    def share_after(words: frozenset[str]) -> Floats:
        is_listed = np.array([word in words for word in tokens.words], np.bool_)
        return count(inner & np.roll(is_listed[ids], 1)) / uses

    tagged = np.bincount(8 * stems + tags, minlength=8 * size + 8).reshape(-1, 8)[:size]
    uses, classes = tagged.sum(axis=1, dtype=np.float64), tagged[:, :OTHER].argmax(axis=1)
    classes = np.minimum(classes, ADJECTIVE)
    classes[(classes == VERB) & (tagged[:, NOUN] > _NOUN_SHARE * uses)] = NOUN
    meanings, shares = lexicon.meanings([word for words in spellings for word in words])
    vectors = np.zeros((size, meanings.shape[1]), np.float32)
    np.add.at(vectors, stem_of[listed], meanings * counts[listed, None])
    expected = np.bincount(stem_of[listed], shares * len(ids), size)
    is_unknown = np.bincount(stem_of[listed], shares > UNLISTED_SHARE, size) == 0
    is_unknown &= lexicon.state is not None

    kinds = (Kind.THING + classes).astype(np.int8)
    is_thing, is_vague = kinds == Kind.THING, _among(order, spellings, lists.vague | lists.actions)
    is_name = _is_name(tokens)
    is_subject = count(is_name) > _CAPITALISED * count(inner)
    is_subject |= is_thing & (share_after(lists.pointers) > _POINTED) & (uses >= _FEWEST_USES)
    is_subject |= is_thing & _among(order, spellings, names)
    is_vague |= is_unknown
    kinds[is_vague | is_thing & (share_after(lists.owners) > _OWNED)] = Kind.VAGUE
    kinds[is_subject & (~is_vague | is_unknown) | _among(order, spellings, lists.empty)] = Kind.SUBJECT
    found = _Stems(order, spellings, kinds, classes.astype(np.int8), unit(vectors), uses, expected)
    return found, verdicts
