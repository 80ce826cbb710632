"""Slow, plain twins of the kernels that find terms and give clauses their themes."""

from itertools import pairwise

from fastaspect._kernels.text.theme_terms import Reach, Trait
from fastaspect.analysis.themes.terms import NEGATION, SKIPPED


def joined(terms, phrases):
    """`terms` has one run's (place, term), and the result its [start, end, term]."""
    terms = [(place, term) for place, term in terms if term != SKIPPED]
    pairs = [
        phrases.get((left, right)) if after - place <= Reach.PHRASE else None
        for (place, left), (after, right) in pairwise(terms)
    ] + [None, None]
    is_taken = [bool(pair and not later) for pair, later in pairwise(pairs)]
    return [
        [place, terms[i + 1][0], pairs[i]] if is_taken[i] else [place, place, term]
        for i, (place, term) in enumerate(terms)
        if not is_taken[i - 1]
    ]


def negated(uses, ids, traits, negations):
    kept, waiting, is_negated = [], None, False
    uses = [use for use in uses if use[2] == NEGATION or traits[use[2]] & Trait.COUNTS]
    for start, end, term in [*uses, [10**9, 10**9, None]]:
        is_near = bool(waiting) and start - waiting[1] <= Reach.EARLY_NEGATION
        is_late = waiting and not is_near and kept and not is_negated
        if is_late and traits[kept[-1][2]] & Trait.IS_VERB:  # noqa: SIM102
            if waiting[0] - kept[-1][1] <= Reach.LATE_NEGATION:
                kept[-1][1:], is_negated = (waiting[1], negations[kept[-1][2]]), True
        if term is None:
            break
        closes = is_negated and not waiting and start == kept[-1][1] + 1
        if term != NEGATION:
            kept.append([waiting[0], end, negations[term]] if is_near else [start, end, term])
            waiting, is_negated = None, is_near
        elif closes and ids[start] != ids[kept[-1][0]]:
            kept[-1][1] = end
        else:
            waiting = waiting[0] if is_near else start, end
    return kept


def find_uses(ids, first, after, of_words, traits, phrases, negations):
    phrases = {(left, right): term for left, right, term in phrases}
    found = []
    for run, places in enumerate(map(range, first, after)):
        uses = joined([(place, of_words[ids[place]]) for place in places], phrases)
        found += [[run, *use] for use in negated(uses, ids, traits, negations)]
    return found


def best_ranks(uses, ranks, aspect_of_rank, aspects):
    best = [0] * len(aspects)
    for index, (run, _, end, term) in enumerate(uses):
        for other_run, start, _, other in uses[index : index + Reach.PAIR_TERMS + 1]:
            rank = int(ranks[min(term, other), max(term, other)])
            if rank and other_run == run and start - end <= Reach.PAIR:
                fits = aspect_of_rank[rank] == aspects[run]
                best[run] = max(best[run], rank + fits * len(aspect_of_rank))
    return best
