"""ClauseRater's features, network and loss in plain NumPy, from docs/clause-rater.md."""

from collections import Counter
from itertools import pairwise

import numpy as np

from fastaspect._kernels.clause.clause_constants import COMMA, ENDS_NEGATION, NEGATOR
from fastaspect.models.clause.network import dense_parts
from fastaspect.text.flat import CLAUSE_START, FLAG_BITS

WINDOW = 2048


def spelled(tokens, review):
    """A review as (word, whether the tokenizer starts a clause there)."""
    codes = tokens.codes[tokens.offsets[review] : tokens.offsets[review + 1]].tolist()
    return [(tokens.words[code >> FLAG_BITS], bool(code & CLAUSE_START)) for code in codes]


def count_pairs(tokens):
    reviews = (spelled(tokens, review) for review in range(len(tokens.offsets) - 1))
    return Counter(
        (first, second)
        for review in reviews
        for (first, _), (second, starts) in pairwise(review)
        if not starts
    )


def merged(rows, first, second, shares):
    return rows + shares[:, None] * (first + second - 2 * rows)


def stem_of(word, length):
    start = word[:length]
    return start.removesuffix("s") if len(start) > 3 else start


def cut(window, vocabulary, constants):
    """A window's clauses, each as (words, [(row, sign of its sentiment)])."""
    row_of, spelling = vocabulary.row_of, vocabulary.spelling
    pair_row = {
        tuple(pair): vocabulary.first_pair + index
        for index, pair in enumerate(vocabulary.pairs.tolist())
    }
    clauses, previous, after_comma = [], 0, True
    for word, starts in window:
        if starts or after_comma:
            clauses.append(([], []))
            negated = 0
        words, features = clauses[-1]
        flags, own = spelling.flags.get(word, 0), row_of.get(word, 0)
        stem = row_of.get(stem_of(word, spelling.stem_length), 0)
        after_comma = flags & COMMA and len(words) >= constants.shortest_clause
        words.append(word)
        if flags & ENDS_NEGATION:
            negated = 0
        features += [(row, constants.flip if negated else 1) for row in {own, stem} - {0}]
        if negated and 0 < (stem or own) <= vocabulary.n_negated:
            features.append(((stem or own) + len(vocabulary.words), 1))
        if not starts and (previous, own) in pair_row:
            features.append((pair_row[previous, own], 1))
        negated = constants.negation_scope if flags & NEGATOR else max(negated - 1, 0)
        previous = own
    return clauses


class Reading:
    """One review through the network, in double precision."""

    def __init__(self, review, vocabulary, constants, rows, dense, shifts=None):
        """`shifts` has what a heading adds for each token."""
        shifts = np.zeros(len(review)) if shifts is None else shifts
        width = rows.shape[1] // 2
        self.constants, self.width = constants, width
        topic_bias, direct, self.level_bias, self.first, self.second = dense_parts(dense, width)
        self.direct = direct.reshape(6, 5, width)
        self.clauses, topics, sentiments, bag = [], [], [], np.zeros((2, width))
        for start in range(0, len(review), WINDOW):
            before, end = 0, start
            for words, features in cut(review[start : start + WINDOW], vocabulary, constants):
                total = np.zeros((2, width))
                for row, sign in features:
                    total += rows[row].reshape(2, width) * [[1], [sign]]
                end += len(words)
                total[1, 0] += shifts[end - 1] * np.sqrt(len(words) + constants.clause_padding)
                bag += total
                logits, raw = total / np.sqrt(len(words) + constants.clause_padding)
                odds = np.exp(logits + constants.carry * before + topic_bias[0])
                topics.append(odds / odds.sum())
                sentiments.append(np.tanh(raw[0] + np.append(0, raw[1:])))
                self.clauses.append(words)
                before = logits
        self.topics = q = np.reshape(topics, (-1, width))
        self.sentiments = v = np.reshape(sentiments, (-1, width))
        brevity = np.sqrt(constants.review_padding / (len(review) + constants.review_padding))
        mass = q.sum(0) + constants.damping
        self.opinion, self.attention = (q * v).sum(0) / mass, q.sum(0) / mass
        self.tone = v.sum(0) / (len(v) + constants.damping)
        self.bag = constants.sentiment_bag * brevity * bag[1]
        pools = [
            self.opinion,
            (q * v**2).sum(0) / mass,
            self.attention,
            self.tone,
            v[:1].sum(0) / 2,
        ]
        pools += [constants.topic_bag * brevity * bag[0], self.bag, [brevity]]
        self.pooled = np.concatenate(pools)

    def stars(self, overall):
        level = np.eye(6)[5]
        if not np.isnan(overall):
            level = np.append(np.maximum(1 - np.abs(np.arange(1, 6) - overall), 0), 0)
        hidden = np.maximum(self.pooled @ self.first + level @ self.level_bias, 0)
        terms = np.broadcast_arrays(1, self.opinion, self.bag, self.tone[0], self.bag[0])
        total = (np.tensordot(level, self.direct, 1) * terms).sum(0) + hidden @ self.second
        return 3 + self.constants.reach * np.tanh(total / self.constants.reach)

    def loss(self, overall, truth, seed_runs, weights):
        """What one step of training lowers."""
        lanes = len(truth)
        given = (self.stars(overall)[:lanes] - truth) ** 2 / 2
        from_text = (self.stars(np.nan)[:lanes] - truth) ** 2 / 2
        total = np.nansum(given[1:]) + weights.overall * np.nansum(from_text[0])
        if not np.isnan(overall):
            total += weights.text_only * np.nansum(from_text[1:])
        for words, topics in zip(self.clauses, self.topics, strict=True):
            runs = [(word,) for word in words] + list(pairwise(words))
            seeded = [lane for run in runs for seed, lane in seed_runs if seed == run]
            if seeded:
                total -= weights.seeded * np.log(topics[seeded]).mean()
            else:
                total -= weights.unseeded * np.log(1 - topics[1:lanes].sum())
        return total
