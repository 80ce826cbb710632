"""The terms and pairs that recur in the praise or in the complaints, and how each is worded."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from fastaspect._utils.arrays import Floats, Ids, Ints, Mask, best_of_each, offsets_of, row_of_each
from fastaspect.analysis.opinions import Opinions
from fastaspect.analysis.themes.lexicon import ADJECTIVE, ADVERB, NOUN, VERB, Lexicon
from fastaspect.analysis.themes.matching import Hits
from fastaspect.analysis.themes.terms import VERDICT, Kind, Terms, find_terms
from fastaspect.text.flat import CLAUSE_START, FLAG_BITS, Tokens

LONGEST = 5
_MOST_KEYS = 3000
# A key's wording is judged from this many of its hits. The model reads the commonest few.
_HITS_READ, _WORDINGS_READ = 120, 3
# What a wording's count is worth, by its number of tokens.
_BY_LENGTH = np.array([0, 1, 1, 0.9, 0.7, 0.6])
# A wording is clearly praise, or clearly a complaint, from this tone on.
_CLEAR_TONE = 0.5
# The model reads a tone into many a bare noun or verb, which these odds must then bear out.
_CLEAR_ODDS = 3.5


class Sample(NamedTuple):
    """The reviews that themes are looked for in. `uses` counts each term.

    The other arrays have a row for each token, and one more. `breaks` counts the tokens before it
    that a name cannot hold, and `is_joined` says that a wording cannot part it from the one before.
    """

    native: Tokens
    tokens: Tokens
    lexicon: Lexicon
    terms: Terms
    of_words: Ids
    uses: Ints
    of_token: Ids
    classes: NDArray[np.uint8]
    breaks: Ints
    is_joined: Mask

    @classmethod
    def of(cls, native: Tokens, lexicon: Lexicon, names: frozenset[str]) -> "Sample":
        """`names` are the words of the entities' names."""
        tokens = lexicon.in_english(native)
        classes, lists, ids = lexicon.classes(tokens), lexicon.lists, tokens.codes >> FLAG_BITS
        terms = find_terms(tokens, classes, lexicon, names)
        of_words = terms.of_words(tokens.words)
        everywhere = terms.find(tokens, of_words, tokens.offsets[:-1], tokens.offsets[1:])

        def among(listed: frozenset[str]) -> Mask:
            return np.array([word in listed for word in tokens.words], np.bool_)

        is_break = np.array([not word[:1].isalpha() for word in tokens.words], np.bool_)
        is_break |= among(lists.links) | (terms.kinds[of_words] == Kind.SUBJECT)
        is_break |= (of_words == VERDICT) & ~among(lists.judgements)
        is_noun = (classes == NOUN) & ((of_words > VERDICT) & ~is_break)[ids] & lexicon.has_tagger
        is_joined = is_noun[:-1] & is_noun[1:]
        is_joined |= among(lists.auxiliaries)[ids[:-1]] & among(lists.negations)[ids[1:]]
        is_joined &= tokens.codes[1:] & CLAUSE_START == 0
        return cls(
            native,
            tokens,
            lexicon,
            terms,
            of_words,
            np.bincount(everywhere.terms, minlength=len(terms)),
            np.append(of_words[ids], np.int32(0)),
            np.append(classes, np.uint8(NOUN)),
            offsets_of(is_break[ids]),
            np.r_[False, is_joined, False],
        )


class Wordings:
    """The keys that at least two reviews share in clauses of one sign. Most arrays have a row a key.

    `a` and `b` are a key's terms, and `reviews` counts its reviews. Its best wording runs from
    token `first` to before `after`, was seen `repeats` times, and is the `usual` share of its
    hits. `tone` is how far that wording alone has the sign. A term's `odds` say how much likelier
    it is to stand in a clause of this sign than other terms are.
    """

    def __init__(self, sample: Sample, clauses: Opinions, sign: int) -> None:
        self.sample, self.sign, self.review_of = sample, sign, clauses.reviews
        terms, size = sample.terms, len(sample.terms)
        self.n_reviews = np.count_nonzero(np.diff(clauses.reviews, prepend=-1))
        self.uses = terms.find(sample.tokens, sample.of_words, clauses.first, clauses.after)
        hits = Hits.of(self.uses, size)
        # The place makes each key of the sort distinct, so that any method gives one order.
        hits = hits.take(np.argsort((hits.keys << 32 | hits.starts) * 8 + hits.ends % 8))
        is_new = np.diff(hits.keys, prepend=-1) != 0
        is_counted = is_new | (np.diff(clauses.reviews[hits.clauses], prepend=-1) != 0)
        key_of = np.cumsum(is_new) - 1
        reviews = np.bincount(key_of, is_counted)
        kept = np.argsort(-reviews, kind="stable")[: min(int(np.sum(reviews > 1)), _MOST_KEYS)]
        is_kept = np.bincount(kept, minlength=len(reviews)) > 0
        self.keys, self.reviews = hits.keys[is_new][is_kept], reviews[is_kept]
        self.hits = hits.take(np.flatnonzero(is_kept[key_of]))
        self.offsets = offsets_of(np.bincount(key_of)[is_kept])
        self.a, self.b = a, b = np.divmod(self.keys, size)

        self.term_uses = own = np.bincount(self.uses.terms, minlength=size)
        base = (own.sum() + 1) / (max(own.sum(), sample.uses.sum()) + 2)
        share = (own + 3 * base) / (np.maximum(sample.uses, own) + 3)
        self.odds = share / (1 - share) / (base / (1 - base))
        phrases = self._phrases()
        self.first, self.after, self.repeats, self.tone = self._best_wordings(*phrases)
        read = np.minimum(np.diff(self.offsets), _HITS_READ)
        self.phrased = np.bincount(phrases[0], minlength=len(self)) / read
        self.is_worded = self.after > self.first
        self.usual = self.repeats / read
        judges = (terms.classes == ADJECTIVE) | (np.arange(size) >= size // 2)
        judges |= self.odds > _CLEAR_ODDS
        self.is_clear = (self.tone > _CLEAR_TONE) & (judges[a] | judges[b])

    def __len__(self) -> int:
        return len(self.keys)

    def hits_of(self, key: int) -> Hits:
        return Hits._make(column[self.offsets[key] : self.offsets[key + 1]] for column in self.hits)

    def some_hits(self, keys: Ints) -> tuple[Ints, Ints]:
        """Evenly spaced hits of each key: its place in `keys`, and the row in `hits`."""
        totals = np.diff(self.offsets)[keys]
        counts = np.minimum(totals, _HITS_READ)
        owners = row_of_each(offsets := offsets_of(counts))
        places = np.arange(len(owners)) - offsets[owners]
        return owners, self.offsets[keys][owners] + places * totals[owners] // counts[owners]

    def _best_wordings(self, keys: Ints, first: Ints, after: Ints) -> tuple[Ints, Ints, Floats, Floats]:
        tokens = self.sample.tokens
        hashes = keys.astype(np.uint64)
        for step in range(LONGEST):
            ids = tokens.codes.take(first + step, mode="clip") >> FLAG_BITS
            hashes = hashes * np.uint64(0x9E3779B97F4A7C15) + (ids + 1) * (first + step < after)
        _, rows, repeats = np.unique(hashes, return_index=True, return_counts=True)
        # The earlier wording wins a tie, as the words' ids differ from corpus to corpus.
        rows, repeats = np.sort(rows), repeats[np.argsort(rows)]
        merits = repeats * _BY_LENGTH[(after - first)[rows]]
        common = best_of_each(keys[rows], merits, _WORDINGS_READ)
        rows, repeats = rows[common], repeats[common]
        tones = self.sign * self.sample.lexicon.tones(self.sample.native, first[rows], after[rows])
        best = best_of_each(keys[rows], merits[common] * np.exp(1.5 * tones), 1)
        rows, found = rows[best], np.zeros((4, len(self)))
        found[:, keys[rows]] = first[rows], after[rows], repeats[best], tones[best]
        return found[0].astype(np.int64), found[1].astype(np.int64), found[2], found[3]

    def _phrases(self) -> tuple[Ints, Ints, Ints]:
        """The hits that read as a phrase: each one's key, first token and the token after it."""
        sample, classes = self.sample, self.sample.classes
        keys, rows = self.some_hits(np.arange(len(self)))
        first, after = self.hits.starts[rows], self.hits.ends[rows] + 1
        first -= sample.is_joined[first]
        for _ in range(2):
            after += sample.is_joined[after]
        is_phrase = (sample.breaks[after] == sample.breaks[first]) & (after - first <= LONGEST)
        places = np.minimum(first[:, None] + np.arange(LONGEST), after[:, None] - 1)
        has_verb = np.any(classes[places] == VERB, axis=1)
        # Not "claims quickly", "great for recipes" or "history shows terrible".
        is_phrase &= has_verb | (classes[first] != NOUN) | (classes[after - 1] != ADVERB)
        is_verb = (sample.of_token > VERDICT) & (classes == VERB)
        is_phrase &= ~((classes[first] == ADJECTIVE) & (classes[after - 1] == NOUN) & is_verb[after])
        is_thing = (classes == NOUN) & (sample.terms.kinds[sample.of_token] > Kind.VAGUE)
        is_phrase &= (sample.of_token[first] != VERDICT) | is_thing[first + 1]
        is_content = (sample.of_token[places] > VERDICT) & (classes[places] != NOUN)
        is_phrase &= (self.a[keys] != VERDICT) | ~is_content.any(axis=1)
        return keys[is_phrase], first[is_phrase], after[is_phrase]
