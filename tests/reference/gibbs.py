"""The joint distributions of ARIM, ARID and SATM, and their sweeps, from the equations."""

from dataclasses import dataclass, replace

import numpy as np
from scipy.special import gammaln


@dataclass
class Problem:
    """`level_prior` is (contexts, levels, topics): β for ARIM, and λ β for the others.

    `given` (ARIM) is (documents, topics) with -1 for missing. `classes` and `polarity_prior`,
    as (classes, levels), make it SATM.
    """

    heads: np.ndarray
    modifiers: np.ndarray
    offsets: np.ndarray
    contexts: np.ndarray
    head_prior: np.ndarray
    n_modifiers: int
    smoothing: float
    alpha: float
    level_prior: np.ndarray
    given: np.ndarray | None = None
    classes: np.ndarray | None = None
    polarity_prior: np.ndarray | None = None

    @property
    def owners(self):
        return np.repeat(np.arange(len(self.contexts)), np.diff(self.offsets))


def tally(shape, *indices):
    table = np.zeros(shape)
    np.add.at(table, indices, 1)
    return table


def tables(problem, topics, levels):
    """Each collapsed multinomial's (counts, prior), with its outcomes on the first axis."""
    p, owners = problem, problem.owners
    n_contexts, n_levels, n_topics = p.level_prior.shape
    found = {
        "topics": (tally((n_topics, len(p.contexts)), topics, owners), p.alpha),
        "heads": (tally(p.head_prior.shape, p.heads, topics), p.head_prior),
    }
    if p.given is None:
        counts = tally((n_levels, n_contexts, n_topics), levels, p.contexts[owners], topics)
        found["sentiments"] = counts, p.level_prior.transpose(1, 0, 2)
    else:
        levels = levels[owners, topics]
    counts = tally((p.n_modifiers, n_levels, n_topics), p.modifiers, levels, topics)
    is_arid = p.given is None and p.classes is None
    found["modifiers"] = counts.sum(axis=2)[:, None] if is_arid else counts, p.smoothing
    if p.classes is not None:
        shape = (len(p.polarity_prior), n_levels, n_topics)
        counts = tally(shape, p.classes[p.modifiers], levels, topics)
        found["polarities"] = counts, p.polarity_prior[..., None]
    return {name: (n, np.broadcast_to(prior, n.shape)) for name, (n, prior) in found.items()}


def log_factors(problem, topics, levels):
    """The factors of the joint, with every multinomial integrated out, less constants."""
    factors = {
        name: gammaln(counts + prior).sum() - gammaln((counts + prior).sum(axis=0)).sum()
        for name, (counts, prior) in tables(problem, topics, levels).items()
    }
    if problem.given is not None:
        beta = problem.level_prior[problem.contexts[:, None], levels, np.arange(levels.shape[1])]
        factors["beta"] = np.log(beta).sum()
    return factors


def uniform(key, place):
    mask = 0xFFFFFFFF
    bits = (int(place) + key) & mask
    bits = (bits ^ bits >> 16) * 0x21F0AAAD & mask ^ key >> 32 & mask
    bits = (bits ^ bits >> 15) * 0x735A2D97 & mask
    bits = (bits ^ bits >> 15) * 0x31848BAB & mask
    return (bits >> 8 | 1) / 2**24


def pick(weights, share):
    return int(np.searchsorted(np.cumsum(weights), share * weights.sum()))


def splitmix(key, place):
    mask = 2**64 - 1
    bits = (key + (int(place) + 1) * 0x9E3779B97F4A7C15) & mask
    bits = (bits ^ bits >> 30) * 0xBF58476D1CE4E5B9 & mask
    bits = (bits ^ bits >> 27) * 0x94D049BB133111EB & mask
    return (bits ^ bits >> 31) / 2**64


def order_of_trial(n_topics, own):
    """The kernels try the phrase's own topic first, and then go down each lane."""
    return sorted(range(n_topics), key=lambda k: (k != own, k % 8))


def serial_sweep(problem, topics, levels, key):
    """ARIM's next state, and the trace. Each conditional comes from the joint, by trying all."""
    topics, levels, trace = topics.copy(), levels.copy(), 0
    _, n_levels, n_topics = problem.level_prior.shape
    width = -(-n_topics // 8) * 8

    def draw(state, place, values, share):
        logs = []
        for state[place] in values:
            logs.append(sum(log_factors(problem, topics, levels).values()))
        weights = np.exp(logs - np.max(logs))
        state[place] = values[pick(weights, share)]
        return np.max(logs) + np.log(weights.sum())

    for review in range(len(problem.contexts)):
        phrases = np.arange(*problem.offsets[review : review + 2])
        for topic in np.flatnonzero(problem.given[review] < 0):
            source = splitmix if topic in topics[phrases] else uniform
            draw(levels, (review, topic), range(n_levels), source(~key, review * width + topic))
        for phrase in phrases:
            order = order_of_trial(n_topics, topics[phrase])
            trace += draw(topics, phrase, order, splitmix(key, phrase))
            rest = without(problem, phrase)
            trace -= sum(log_factors(rest, np.delete(topics, phrase), levels).values())
    return topics, levels, trace


def serial_phrase_sweep(problem, topics, levels, key):
    """The same for ARID and SATM, which draw a phrase's topic and level together."""
    topics, levels, trace = topics.copy(), levels.copy(), 0
    _, n_levels, n_topics = problem.level_prior.shape
    for phrase in range(len(topics)):
        order, logs = order_of_trial(n_topics, topics[phrase]), np.zeros((n_topics, n_levels))
        for cell in np.ndindex(logs.shape):
            topics[phrase], levels[phrase] = cell
            logs[cell] = sum(log_factors(problem, topics, levels).values())
        rest = without(problem, phrase), np.delete(topics, phrase), np.delete(levels, phrase)
        weights = np.exp(logs - sum(log_factors(*rest).values()))
        trace += np.log(weights.sum())
        topics[phrase] = order[pick(weights.sum(axis=1)[order], splitmix(key, phrase))]
        levels[phrase] = pick(weights[topics[phrase]], uniform(~key, phrase))
    return topics, levels, trace


def without(problem, phrase):
    return replace(
        problem,
        heads=np.delete(problem.heads, phrase),
        modifiers=np.delete(problem.modifiers, phrase),
        offsets=problem.offsets - (problem.offsets > phrase),
    )


def frozen(table, row, own=None):
    """A row of a table's estimate, with one count taken out of the row but not out of the sums."""
    counts, prior = table
    weights = counts[row] + prior[row]
    if own is not None:
        weights[own] -= 1
    return weights / (counts + prior).sum(axis=0)


def bfloat16(values):
    mantissas, exponents = np.frexp(values)
    return np.ldexp(np.floor(mantissas * 256 + 0.5) / 256, exponents)


def frozen_modifier(start, modifier, own, rounding):
    """ARIM's ψ, which the kernel rounds after dividing it by the sums of the heads' weights."""
    counts, prior = start["modifiers"]
    head_sums = np.add(*start["heads"]).sum(axis=0)
    scales = 1 / (counts + prior).sum(axis=0) / head_sums
    weights = rounding((counts + prior)[modifier] * scales)
    weights[own] -= (rounding((1 + prior[0]) * scales) - prior[0] * scales)[own]
    return weights * head_sums


def sharded_sweep(problem, topics, levels, key, rounding=bfloat16):
    """The next state, and the trace. Only a document's own topic counts move during the sweep."""
    p, start = problem, tables(problem, topics, levels)
    _, _, n_topics = p.level_prior.shape
    width = -(-n_topics // 8) * 8
    new_topics, new_levels, trace = topics.copy(), levels.copy(), 0
    for document, context in enumerate(p.contexts):
        phrases = np.arange(*p.offsets[document : document + 2])
        for topic in [] if p.given is None else np.flatnonzero(p.given[document] < 0):
            log_weights = np.log(p.level_prior[context, :, topic])
            own = levels[document, topic], topic
            for modifier in p.modifiers[phrases[topics[phrases] == topic]]:
                log_weights += np.log(frozen_modifier(start, modifier, own, rounding)[:, topic])
            share = uniform(~key, document * width + topic)
            new_levels[document, topic] = pick(np.exp(log_weights - log_weights.max()), share)

        for phrase in phrases:
            old, modifier = topics[phrase], p.modifiers[phrase]
            others = np.bincount(new_topics[phrases[phrases != phrase]], minlength=n_topics)
            weights = (others + p.alpha) / (others + p.alpha).sum()
            weights *= frozen(start["heads"], p.heads[phrase], old)
            if p.given is not None:
                psi = frozen_modifier(start, modifier, (levels[document, old], old), rounding)
                weights *= psi[new_levels[document], np.arange(n_topics)]
                trace += np.log(weights.sum())
                new_topics[phrase] = pick(weights, uniform(key, phrase))
                continue
            weights = weights * frozen(start["sentiments"], slice(None))[:, context]
            if p.classes is None:
                weights *= frozen(start["modifiers"], modifier, (0, levels[phrase])).T
            else:
                weights *= frozen(start["modifiers"], modifier, (levels[phrase], old))
                weights *= frozen(start["polarities"], p.classes[modifier])
            trace += np.log(weights.sum())
            new_topics[phrase] = pick(weights.sum(axis=0), uniform(key, phrase))
            new_levels[phrase] = pick(weights[:, new_topics[phrase]], uniform(~key, phrase))
    return new_topics, new_levels, trace
