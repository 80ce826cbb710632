"""The tagger, a sentence and a feature at a time."""

import numpy as np

from fastaspect.text.flat import CLAUSE_START
from fastaspect.text.tagger import NO_TAG

MASK = 0xFFFFFFFF


def row_of(feature, first, second=0):
    mixed = (first * 0x9E3779B1 + second * 0x85EBCA77 + feature * 0x27D4EB2F) & MASK
    return ((mixed ^ mixed >> 15) * 0xC2B2AE3D & MASK) >> 16


def spelling(word):
    hashed = 0x811C9DC5
    for byte in word.encode():
        hashed = (hashed ^ byte) * 0x01000193 & MASK
    return 0 if word == " " else hashed


def ending(word, size):
    return int.from_bytes(word.encode()[-size:])


def shape(word):
    tests = (any("0" <= c <= "9" for c in word), "-" in word, not word.isascii())
    return sum(
        bit << place for place, bit in enumerate((*tests, any("a" <= c <= "z" for c in word)))
    )


def tag_sentence(tagger, words, flags):
    def classes(word):
        return MASK if word == " " else int(tagger.classes[tagger.entries.get(word, 0)])

    padded, tags = [" ", *words, " ", " "], [NO_TAG, NO_TAG]
    for place, word in enumerate(words):
        before, _, after, after_next = padded[place : place + 4]
        own, following, last = classes(word), classes(after), tags[-1]
        features = [
            (spelling(word),),
            *((ending(word, size),) for size in (2, 3, 4)),
            (shape(word), flags[place] & ~CLAUSE_START | (own == 0) << 4),
            (own & 0xFFFF,),
            (own >> 16, own & 0xFFFF == 0),
            (spelling(before),),
            (spelling(after),),
            (following & 0xFFFF,),
            (following >> 16,),
            (classes(after_next) & 31, following & 31),
            (spelling(word), following & 31),
            (spelling(word), spelling(after)),
            (ending(word, 2), spelling(before)),
            (last, tags[-2]),
            (last, spelling(word)),
            (last, own & 1023),
            (last, following & 31),
            (own & 1023, following & 31),
        ]
        rows = [row_of(index, *values) for index, values in enumerate(features)]
        scores = tagger.weights[rows].sum(0, dtype=np.int64)
        usual = int(tagger.usual_tags[tagger.entries.get(word, 0)])
        tags.append(usual if usual != NO_TAG else int(np.flatnonzero(scores == scores.max())[-1]))
    return tags[2:]
