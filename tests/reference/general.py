"""The general model in plain NumPy, from docs/general-model.md."""

from string import ascii_lowercase

import numpy as np

from fastaspect._kernels.general.segments import Role, Section
from fastaspect.text.flat import CLAUSE_START, FLAG_BITS, SENTENCE_START

ATTENTION, POLARITY, OPINION, IMPORTANCE, TARGET, PEAK_GATE, MEAN_GATE = range(7)


def by_ends(word, row_of):
    """The rows of a compound's longest listed start and end, each of four letters or more."""
    stop = max((at for at in range(4, len(word)) if word[:at] in row_of), default=0)
    ends = (word[at:] for at in range(max(stop - 1, 1), len(word) - 3))
    first, last = row_of.get(word[:stop], 0), next((row_of[e] for e in ends if e in row_of), 0)
    return first or last, last or first, 0


def look_up(word, row_of):
    """A word's two rows, and 1 if it is listed. The word is in ASCII."""

    def commonest(spellings):
        return min((r for s in spellings if 0 < (r := row_of.get(s, 0)) < 15_000), default=0)

    if word[:1].isdigit() and (word not in row_of or len(word) > 40):
        return row_of["75"], row_of["75"], 0
    if len(word) > 40:
        return 0, 0, 0
    if word in row_of:
        return row_of[word], row_of[word], 1
    doubles = [at for at in range(1, len(word)) if word[at] == word[at - 1]]
    row = commonest(word[:at] + word[at + 1 :] for at in doubles)
    row = row or commonest(["".join(c for at, c in enumerate(word) if at not in doubles)])
    if not row and len(word) >= 5:
        edits = []
        for start, rest in ((word[:at], word[at:]) for at in range(1, len(word) + 1)):
            edits += [start + letter + rest for letter in ascii_lowercase]
            edits += [start + rest[1:], start + rest[1:2] + rest[:1] + rest[2:]]
            edits += [start + vowel + rest[1:] for vowel in "aeiou" if rest and rest[0] in "aeiou"]
        row = commonest(edits)
    if row:
        return row, row, 0
    if "-" in word[1:]:
        return row_of.get(word[: word.index("-", 1)], 0), row_of.get(word.split("-")[-1], 0), 0
    for at in range(len(word) - 1, 3, -1):
        stem, tail = row_of.get(word[:at], 0), word[at:]
        if stem and len(tail) > 3 and commonest([tail]):
            return stem, row_of[tail], 0
        if stem and len(tail) <= 3 and at > 4:
            return stem, stem, 0
    return 0, 0, 0


def cut(tokens, review, role_of):
    """A review's clauses as (first token, token after, opens a sentence, section)."""
    first, end = tokens.offsets[review : review + 2].tolist()
    roles = [role_of.get(tokens.words[code >> FLAG_BITS], Role.WORD) for code in tokens.codes]
    new_clause, new_sentence = tokens.codes & CLAUSE_START > 0, tokens.codes & SENTENCE_START > 0

    def heading(start, section):
        for at in range(start, min(start + 2, end)):
            if at > start and new_clause[at]:
                break
            if roles[at] == Role.VERDICT:
                section = Section.PROSE
            if roles[at] in (Role.PROS, Role.CONS) and at + 1 < end:
                named = Section.UNDER_PROS if roles[at] == Role.PROS else Section.UNDER_CONS
                if roles[at + 1] == Role.COLON:
                    return at + 2, named
                if at == start and new_sentence[at + 1]:
                    return at + 1, named
        return start, section

    def ends_at(start, stop):
        if stop == end or new_clause[stop] or stop - start == 48:
            return True
        ahead = next((t for t in range(stop, end) if new_clause[t] or roles[t] == Role.COMMA), end)
        has_words = sum(role < Role.PUNCTUATION for role in roles[start:stop]) >= 2
        if roles[stop - 1] == Role.COMMA and has_words and roles[stop:ahead].count(Role.WORD) >= 2:
            return True
        return stop - start >= 24 and roles[stop] == Role.CONJUNCTION

    clauses, start, section, opens = [], first, Section.PROSE, True
    while start < end:
        if opens or new_sentence[start]:
            (after, section), opens = heading(start, section), True
            if after > start:
                start = after
                continue
        stop = next(stop for stop in range(start + 1, end + 1) if ends_at(start, stop))
        opened = max((clause[0] for clause in clauses if clause[2]), default=start)
        clauses.append((start, stop, int(opens or stop - opened > 128), int(section)))
        start, opens = stop, False
    return clauses


def with_pairs(rows, pair_rows):
    """A clause's topic rows: from the left, both words of a listed pair get the pair's row."""
    rows, at = [tuple(own) for own in rows], 0
    while at + 1 < len(rows):
        (a, b), (c, d) = rows[at : at + 2]
        if a == b and c == d and (a, c) in pair_rows:
            rows[at] = rows[at + 1] = (pair_rows[a, c],) * 2
            at += 1
        at += 1
    return np.array(rows)


def logistic(x):
    return 1 / (1 + np.exp(-x))


def squash(x):
    """The Padé approximant of tanh."""
    x = np.clip(x, -3.646, 3.646)
    return x * (945 + 105 * x**2 + x**4) / (945 + 420 * x**2 + 15 * x**4)


def outputs(network, embeddings, section):
    """Each token's logits, from a sentence's embeddings."""
    gates = np.tensordot(embeddings, network.inputs.astype(float), 1) + network.sections[section]
    states = np.zeros((len(gates), 2, gates.shape[-1]))
    for direction, order in enumerate([range(len(gates)), reversed(range(len(gates)))]):
        state = cell = np.zeros(gates.shape[-1])
        for token in order:
            own = gates[token, direction] + np.tensordot(state, network.recurrent[:, direction], 1)
            enter, forget, _, leave = (1 + squash(own / 2)) / 2
            cell = forget * cell + enter * squash(own[2])
            state = states[token, direction] = leave * squash(cell)
    hidden = np.maximum(
        states.reshape(len(gates), -1) @ network.hidden[:-1] + network.hidden[-1], 0
    )
    return hidden @ network.output[:-1] + network.output[-1]


def perceptron(features, layers):
    units = layers[:-1].reshape(-1, len(features) + 2)
    inputs = np.stack(np.broadcast_arrays(*features), axis=-1)
    return np.maximum(inputs @ units[:, :-2].T + units[:, -2], 0) @ units[:, -1] + layers[-1]


def behind(scores):
    return scores - scores.max(axis=-1, keepdims=True)


def unit(vectors):
    return vectors / np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), 1e-9)


def match(matcher, topics, rows, seeds):
    """Each token's match with each aspect, and its cosine to the aspect's centre."""
    vectors = unit(topics[rows].sum(axis=1, dtype=float))
    nearest = np.column_stack([(vectors @ own.T).max(axis=1) for own in seeds])
    central = np.column_stack([vectors @ unit(own.sum(axis=0)) for own in seeds])
    ranks = np.clip(np.where(rows, rows, 10_000), 10, 10_000)
    rarity = (np.log10(ranks).mean(axis=1, keepdims=True) - 4) / 3
    features = nearest, central, behind(nearest), behind(central), rarity, nearest > 0.97
    return 10 * central + perceptron(features, matcher.term_layers), central


def said(matcher, outputs, match, central, peak_before):
    """A clause's logits for each aspect: about, opinion and polarity; and its peak."""
    peak = np.log(np.exp(match.clip(-20, 20) + outputs[:, [PEAK_GATE]]).sum(axis=0))
    gates = logistic(outputs[:, MEAN_GATE])
    mean = gates @ central / (gates.sum() + 1)
    attention = np.exp(outputs[:, [ATTENTION]] + matcher.focus * match.clip(-4, 4))
    opinion, polarity = outputs[:, [OPINION, POLARITY]].T @ (attention / attention.sum(axis=0))
    before = 0 if peak_before is None else logistic(peak_before)
    size = np.log(len(outputs))
    features = peak, mean, behind(peak), behind(mean), logistic(opinion), size, before
    return peak + perceptron(features, matcher.clause_layers), opinion, polarity, peak


def read(weights, aspects, tokens):
    """Each clause's (about, opinion, polarity), outputs' mean under attention, and vector."""
    table, network = weights.table, weights.lstm
    rows = table.vocabulary.find(tokens.words)[tokens.codes >> FLAG_BITS, :2]
    pair_rows = {(first, second): row for first, second, row in aspects.pairs.tolist()}
    sentences = []
    for review in range(len(tokens.offsets) - 1):
        for clause in cut(tokens, review, table.vocabulary.roles):
            sentences += [[]] * clause[2]
            sentences[-1] = [*sentences[-1], clause]
    logits, pooled, vectors = [], [], []
    for clauses in sentences:
        first, peak = clauses[0][0], None
        embeddings = table.embeddings[rows[first : clauses[-1][1]]].mean(axis=1)
        whole = outputs(network, embeddings, clauses[0][3])
        for start, stop, *_ in clauses:
            own, terms = (
                whole[start - first : stop - first],
                with_pairs(rows[start:stop], pair_rows),
            )
            matched = match(network.matcher, aspects.topics, terms, aspects.seeds)
            *three, peak = said(network.matcher, own, *matched, peak)
            logits.append(three)
            pooled.append(np.average(own, axis=0, weights=np.exp(own[:, ATTENTION])))
            directions = unit(aspects.topics[terms].sum(axis=1, dtype=float))
            vectors.append(unit(logistic(own[:, MEAN_GATE]) @ directions))
    return np.array(logits), np.array(pooled), np.array(vectors)
