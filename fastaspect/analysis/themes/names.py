"""Names a theme by the phrase that its reviewers use most."""

from collections.abc import Sequence

import numpy as np

from fastaspect._utils.arrays import Ints, Mask, distinct, runs
from fastaspect.analysis.opinions import COMPLAINT
from fastaspect.analysis.spans import spans_of
from fastaspect.analysis.themes.lexicon import ADJECTIVE, NOUN
from fastaspect.analysis.themes.sample import Sample
from fastaspect.analysis.themes.terms import VERDICT, Kind
from fastaspect.analysis.themes.wordings import LONGEST, Wordings
from fastaspect.text.flat import CLAUSE_START, FLAG_BITS, Tokens

# The leading key names its theme, unless a more telling key has this share of its uses: if it is
# one word with a tone ("slow"), such a noun ("error"), a word with none that stands mostly in
# clauses of this sign ("screenshot"), or any other ("video").
_ONE_WORD, _ONE_NOUN, _BARE_WORD, _MERE_TOPIC = 0.27, 0.19, 0.11, 0.06
# A word stands mostly in clauses of one sign from these odds on.
_TELLING_ODDS = 2
# A thing with a verdict ("poor sound"), or what fails ("can't log in"), is worth this share.
_JUDGED, _FAILED = 0.17, 0.2
# What fails has at least this share of the uses.
_LEAST_FAILED = 0.08
# What a key's share is worth if it has a filler or was never worded the same way twice, if only its
# verb is telling, and if it is two nouns.
_WEAK, _BY_VERB, _COMPOUND = 0.6, 0.7, 0.4
# A noun says by itself what is wrong or right from this tone on.
_NOUN_TONE = 0.8
# A name takes in a neighbouring word that comes with it this often.
_USUAL_NEIGHBOUR = 0.5


def naming_key(wordings: Wordings, group: list[int], is_inside: Mask) -> int:
    """The key to name a theme by. The first of `group` leads it; `is_inside` marks its clauses."""
    sample, terms, leader = wordings.sample, wordings.sample.terms, group[0]
    core = terms.plain(np.array([wordings.a[leader], wordings.b[leader]]))
    core = core[core != VERDICT]
    is_core = np.tile(np.bincount(core, minlength=len(terms) // 2) > 0, 2)
    is_member = np.bincount(group, minlength=len(wordings)) > 0
    keys = np.flatnonzero(
        (is_core[wordings.a] | is_core[wordings.b] | is_member) & wordings.is_worded
    )
    rows, owners = runs(wordings.offsets[keys], wordings.offsets[keys + 1])
    counts = np.bincount(owners, is_inside[wordings.hits.clauses[rows]], len(keys))
    a, b, tone, is_leader = wordings.a[keys], wordings.b[keys], wordings.tone[keys], keys == leader
    shares = (counts - 1.0 * ~is_leader) / counts[is_leader]
    is_single, is_verdict, recurs = a == b, a == VERDICT, wordings.repeats[keys] > 1
    is_adjective, is_noun = terms.classes == ADJECTIVE, terms.classes == NOUN
    is_filler = (terms.kinds == Kind.VAGUE) & ~is_adjective
    has_filler = is_filler[a] | is_filler[b]
    is_clear = wordings.is_clear[keys] & ~(is_single & is_noun[a] & (tone < _NOUN_TONE))
    is_specific = is_clear & ~is_verdict & (is_single | ~(is_adjective[a] & is_adjective[b]))
    is_judged = is_clear & is_verdict & is_core[b] & ~is_adjective[b] & (counts > 1)
    is_failure = is_single & (a == terms.negated[core[0]]) & (wordings.sign == COMPLAINT)
    is_failure &= (counts > 1) & (shares > _LEAST_FAILED) & (~is_noun[a] | terms.is_listed[a])
    is_failure[is_failure] = ~sample.is_among(
        wordings.first[keys[is_failure]], sample.lexicon.lists.absences
    )
    is_telling = (terms.kinds == Kind.ACTION) & (wordings.odds > _TELLING_ODDS)
    one_word = shares * (_ONE_WORD if is_specific[is_leader].all() else 1 - _FAILED)
    is_long = (wordings.after - wordings.first)[keys] > 3
    cases = [
        (
            is_leader & is_specific,
            np.where(is_single, np.where(is_noun[a], _ONE_NOUN, _ONE_WORD), 1),
        ),
        (is_judged, _JUDGED * np.where(recurs, 1, np.where(is_long, _COMPOUND, _BY_VERB))),
        (
            is_leader,
            np.where(is_single & (wordings.odds[a] < _TELLING_ODDS), _MERE_TOPIC, _BARE_WORD),
        ),
        (is_failure, np.maximum(one_word, _FAILED)),
        (is_single, one_word * (is_specific & is_member[keys])),
        (is_specific, shares * np.where(has_filler, _WEAK, 1) * np.where(recurs, 1, _WEAK)),
        ((is_telling[a] | is_telling[b]) & ~is_verdict & ~has_filler, shares * _BY_VERB),
        (is_noun[a] & is_noun[b] & (tone > -0.2), shares * _COMPOUND),
    ]
    scores = np.select([case for case, _ in cases], [score for _, score in cases])
    # Of a file in several languages, the commonest names what it can.
    scores *= np.sqrt(sample.shares_of_languages[sample.languages[wordings.first[keys]]])
    return int(keys[scores.argmax()])


def extended(wordings: Wordings, key: int) -> tuple[int, int]:
    """A key's wording with the words that mostly go with it, or with the word at its edge.

    "Great customer" becomes "great customer service", and "desk was rude" "front desk was rude".
    """
    sample, uses = wordings.sample, wordings.uses
    codes, first = sample.tokens.codes, wordings.first[key]
    starts = distinct(np.append(wordings.hits_of(key).starts, first), None)[0]
    length = int(wordings.after[key] - first)
    starts = starts[starts + length <= len(codes)]
    for step in range(length):
        starts = starts[codes[starts + step] >> FLAG_BITS == codes[first + step] >> FLAG_BITS]
    least = max(_USUAL_NEIGHBOUR * len(starts), 2)
    for side, count in (1, 1), (-1, 1), (1, 2), (-1, 1), (-1, 2):
        if length + count > LONGEST:
            continue
        edges = starts + (length - 1) * (side > 0)
        own = _neighbours(sample, edges, side, count)
        if not own.any():
            continue
        usual, repeats = _commonest(own)
        if repeats <= least:
            others = uses.starts[wordings.first_words == codes[edges[0]] >> FLAG_BITS]
            repeats = int(np.sum(_neighbours(sample, others, side, count) == usual))
            if repeats <= max(_USUAL_NEIGHBOUR * len(others), 2):
                continue
        starts, length = starts[own == usual] - count * (side < 0), length + count
    return int(starts[0]), int(starts[0]) + length


def _neighbours(sample: Sample, places: Ints, side: int, count: int) -> Ints:
    """A number for the one or two words on one side of each place; 0 if no name could end so."""
    codes, outer = sample.tokens.codes, places + side * count
    low, high = np.maximum(np.minimum(places, outer), 0), np.maximum(places, outer)
    high = np.minimum(high, len(codes) - 1)
    terms = sample.of_token[low if side < 0 else high]
    is_whole = (high - low == count) & (sample.breaks[high + 1] == sample.breaks[low])
    is_whole &= (codes[np.minimum(low + 1, high)] | codes[high]) & CLAUSE_START == 0
    is_whole &= (sample.terms.kinds[terms] >= Kind.VAGUE) & (terms > VERDICT)
    is_whole &= terms != sample.of_token[places]
    ids = (codes.take([places + side, outer], mode="clip") >> FLAG_BITS).astype(np.int64)
    return np.asarray(((ids[0] << 32 | ids[1]) + 1) * is_whole)


def _commonest(numbers: Ints) -> tuple[int, int]:
    """Of the numbers but 0, and its count."""
    found, counts = np.unique(numbers[numbers > 0], return_counts=True)
    return int(found[counts.argmax()]), int(counts.max())


def spelled(texts: Sequence[str], tokens: Tokens, names: list[tuple[int, int]]) -> list[str]:
    """Runs of tokens as their reviews spell them, in lower case."""
    first, after = np.array(names, np.int64).reshape(-1, 2).T
    reviews, order = np.searchsorted(tokens.offsets, first, "right") - 1, np.argsort(first)
    spans = spans_of(texts, tokens, first[order], after[order])[np.argsort(order)]
    places = zip(reviews.tolist(), spans.tolist(), strict=True)
    found = (" ".join(texts[review][start:end].lower().split()) for review, (start, end) in places)
    return [name.replace("’", "'") for name in found]
