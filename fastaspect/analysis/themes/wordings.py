"""The terms and pairs that recur in the praise or in the complaints, and how each is worded."""

import numpy as np

from fastaspect._utils.arrays import Floats, Ints, best_of_each, offsets_of, row_of_each
from fastaspect.analysis.opinions import Opinions
from fastaspect.analysis.themes.lexicon import ADJECTIVE, ADVERB, CLASS_OF_TAG, NOUN, OTHER, VERB
from fastaspect.analysis.themes.matching import Hits
from fastaspect.analysis.themes.sample import Sample
from fastaspect.analysis.themes.terms import VERDICT, Kind, Uses
from fastaspect.text.flat import CLAUSE_START, FLAG_BITS
from fastaspect.text.tagger import Tag

LONGEST = 5
_MOST_KEYS = 3000
# A key's wording is judged from this many of its hits. The model reads the commonest few.
_HITS_READ, _WORDINGS_READ = 120, 3
# What a wording's count is worth, by its number of tokens, and if it overstates: "worst seat".
_BY_LENGTH, _EXTREME = np.array([0, 1, 1, 0.9, 0.7, 0.6]), 0.35
# The log of what a wording's count is worth if its tone is 1.
_BY_TONE = 1.5
# A wording is clearly praise, or clearly a complaint, from this tone on. Less will do for an
# adjective that these reviews use one way: "narrow".
_CLEAR_TONE, _FAINT_TONE = 0.5, 0.25
# The model reads a tone into many a bare noun or verb, which these odds must then bear out.
_CLEAR_ODDS = 3.5
# A term's odds are pulled toward 1 as by this many uses.
_PRIOR_USES = 3
_HASH_FACTOR = np.uint64(0x9E3779B97F4A7C15)


class Wordings:
    """The keys that two or more reviews share in clauses of one sign. Most arrays have a row a key.

    `a` and `b` are a key's terms, and `reviews` counts its reviews. Its best wording runs from
    token `first` to before `after`, was seen `repeats` times, and is the `usual` share of its
    hits. `tone` is how far that wording alone has the sign. A term's `odds` say how much likelier
    it is to stand in a clause of this sign than other terms are.
    """

    def __init__(self, sample: Sample, clauses: Opinions, sign: int) -> None:
        self.sample, self.sign, self.review_of = sample, sign, clauses.reviews
        terms, size = sample.terms, len(sample.terms)
        self.n_reviews = int(np.count_nonzero(np.diff(clauses.reviews, prepend=-1)))
        found = terms.find(sample.tokens, sample.of_words, clauses.first, clauses.after)
        self.uses = Uses(*found.T.copy())
        self.first_words = sample.tokens.codes[self.uses.starts] >> FLAG_BITS
        hits = Hits.of(self.uses, size)
        # The place makes each key of the sort distinct, so that any method gives one order.
        hits = hits.take(np.argsort((hits.keys << 32 | hits.starts) * 16 + hits.ends % 16))
        is_new = np.diff(hits.keys, prepend=-1) != 0
        is_counted = is_new | (np.diff(clauses.reviews[hits.clauses], prepend=-1) != 0)
        key_of = np.cumsum(is_new) - 1
        reviews = np.bincount(key_of, is_counted)
        kept = np.argsort(-reviews, kind="stable")[: min(int(np.sum(reviews > 1)), _MOST_KEYS)]
        is_kept = np.bincount(kept, minlength=len(reviews)) > 0
        self.keys, self.reviews = hits.keys[is_new][is_kept], reviews[is_kept]
        self.hits = hits.take(np.flatnonzero(is_kept[key_of]))
        self.offsets = offsets_of(np.bincount(key_of)[is_kept])
        self.a, self.b = np.divmod(self.keys, size)

        self.term_uses = own = np.bincount(self.uses.terms, minlength=size)
        base = (own.sum() + 1) / (max(own.sum(), sample.uses.sum()) + 2)
        share = (own + _PRIOR_USES * base) / (np.maximum(sample.uses, own) + _PRIOR_USES)
        self.odds = share / (1 - share) / (base / (1 - base))
        phrases = self._phrases()
        self.first, self.after, self.repeats, self.tone = self._best_wordings(*phrases)
        read = np.minimum(np.diff(self.offsets), _HITS_READ)
        self.phrased = np.bincount(phrases[0], minlength=len(self)) / read
        self.is_worded = self.after > self.first
        self.usual = self.repeats / read
        judges = (terms.classes == ADJECTIVE) | (np.arange(size) >= size // 2)
        judges |= self.odds > _CLEAR_ODDS
        leans = (self.odds > _CLEAR_ODDS) & (terms.classes == ADJECTIVE)
        least = np.where(leans[self.a] | leans[self.b], _FAINT_TONE, _CLEAR_TONE)
        self.is_clear = (self.tone > least) & (judges[self.a] | judges[self.b])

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

    def _phrases(self) -> tuple[Ints, Ints, Ints]:
        """The hits that read as a phrase: each one's key, first token and the token after it."""
        sample, lists = self.sample, self.sample.lexicon.lists
        keys, rows = self.some_hits(np.arange(len(self)))
        first, after = self.hits.starts[rows], self.hits.ends[rows] + 1
        first -= sample.is_joined[first]
        for _ in range(2):
            after += sample.is_joined[after]
        places = _places(first, after)
        terms, tags = sample.of_token[places], sample.tags[places]
        classes = CLASS_OF_TAG[tags]
        is_content, kinds = terms > VERDICT, sample.terms.kinds[terms]
        judges = (classes == ADJECTIVE) | (classes == ADVERB) & is_content | (terms == VERDICT)
        has_verb = np.any((classes == VERB) | sample.is_among(places, lists.copulas), axis=1)
        goes_on = sample.tokens.codes.take(after, mode="clip") & CLAUSE_START == 0
        goes_on &= sample.of_token[after] > VERDICT
        following = np.where(goes_on, CLASS_OF_TAG[sample.tags[after]], OTHER)
        opens = sample.tokens.codes[first] & CLAUSE_START > 0
        is_english = sample.languages[first] == 0
        is_unfinished = (tags[:, 1] == Tag.VERB) | (classes[:, 1] == OTHER)
        is_thing = (classes == NOUN) & (kinds > Kind.VAGUE)
        faults = [
            (sample.breaks[after] > sample.breaks[first]) | (after - first > LONGEST),
            # "Claims quickly", "food terrible". Other languages do put the adjective last.
            is_english & ~has_verb & (classes[:, 0] == NOUN) & ~judges[:, 0] & judges.any(axis=1),
            # "Street is a great", and then "place".
            (after - first > 2) & judges[:, -1] & (following != OTHER),
            # "Poor signal", and then "drops".
            is_english
            & (classes[:, 0] == ADJECTIVE)
            & (classes[:, -1] == NOUN)
            & (following == VERB),
            # "Great for recipes", "history shows terrible".
            (terms[:, 0] == VERDICT) & ~is_thing[:, 1],
            (self.a[keys] == VERDICT) & np.any(is_content & (classes != NOUN), axis=1),
            # "Not pay", "not to pay", "not any branch".
            sample.is_among(first, lists.particles) & is_english & is_unfinished,
            # "Don't book" warns the reader, and does not say what went wrong.
            sample.is_among(first, lists.imperatives) & (opens | (kinds[:, -1] > Kind.VAGUE)),
        ]
        is_phrase = ~np.any(faults, axis=0)
        return keys[is_phrase], first[is_phrase], after[is_phrase]

    def _best_wordings(
        self, keys: Ints, first: Ints, after: Ints
    ) -> tuple[Ints, Ints, Floats, Floats]:
        sample, places = self.sample, _places(first, after)
        hashes = keys.astype(np.uint64)
        for ids in (sample.tokens.codes[places] >> FLAG_BITS).T:
            hashes = hashes * _HASH_FACTOR + ids
        _, rows, repeats = np.unique(hashes, return_index=True, return_counts=True)
        # The earlier wording wins a tie.
        rows, repeats = np.sort(rows), repeats[np.argsort(rows)]
        merits = repeats * _BY_LENGTH[(after - first)[rows]]
        merits[sample.is_among(places[rows], sample.lexicon.lists.extremes).any(axis=1)] *= _EXTREME
        merits *= sample.shares_of_languages[sample.languages[first[rows]]]
        common = best_of_each(keys[rows], merits, _WORDINGS_READ)
        rows, repeats = rows[common], repeats[common]
        tones = self.sign * sample.lexicon.tones(sample.native, first[rows], after[rows])
        best = best_of_each(keys[rows], merits[common] * np.exp(_BY_TONE * tones), 1)
        rows, found = rows[best], np.zeros((4, len(self)))
        found[:, keys[rows]] = first[rows], after[rows], repeats[best], tones[best]
        return found[0].astype(np.int64), found[1].astype(np.int64), found[2], found[3]


def _places(first: Ints, after: Ints) -> Ints:
    """A row of tokens for each wording, filled up with its last."""
    return np.asarray(np.minimum(first[:, None] + np.arange(LONGEST), after[:, None] - 1))
