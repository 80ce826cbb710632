"""Each review's sum and hash, a token at a time."""

from itertools import pairwise

from fastaspect.text.flat import FLAG_BITS


def reviews(tokens):
    ids = (tokens.codes >> FLAG_BITS).tolist()
    return [ids[start:stop] for start, stop in pairwise(tokens.offsets.tolist())]


def sums(tokens, values, most):
    return [values[ids[:: max(len(ids) // most, 1)][:most]].sum() for ids in reviews(tokens)]


def row_sums(tokens, table):
    return [table[ids].sum(axis=0).tolist() for ids in reviews(tokens)]


def mix(bits):
    bits = bits * 0x9E3779B97F4A7C15 % 2**64
    return bits ^ bits >> 32


def hash_word(word):
    bits = 1
    for byte in word.encode():
        bits = mix(mix(bits) + byte)
    return bits


def hashes(tokens):
    words = list(map(hash_word, tokens.words))
    return [
        sum(mix(words[word] * (2 * place + 1)) for place, word in enumerate(ids)) % 2**64
        for ids in reviews(tokens)
    ]
