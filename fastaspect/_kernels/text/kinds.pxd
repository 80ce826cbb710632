# What the English rules know of a word. text/english.py fills it from data/english.toml.

from libc.stdint cimport uint8_t, uint16_t, uint32_t

cpdef enum Kind:
    NOUN
    OPINION  # clean
    QUALIFIER  # other, second, Italian: an adjective that judges nothing
    OPINION_START  # the first of two words: top (notch), poorly (kept)
    ADVERB
    DETERMINER
    QUOTE
    NEGATOR
    PARTICIPLE
    VERB
    COPULA  # was, seemed
    AUXILIARY
    LIKING  # loved: judges its object
    FAILING  # crashed: judges its subject
    PERSON  # we
    IT
    RELATIVE  # which
    PREPOSITION
    TO
    SUBORDINATOR
    AND
    COMMA
    BUT
    BREAK

cpdef enum Trait:
    NEGATIVE = 1  # wasn't
    VAGUE = 2  # thing, lot: no head
    JUDGING = 4  # gem, joke: a noun that is an opinion
    FEELING = 8  # happy, impressed: judges what follows an ATTACHING word
    ATTACHING = 16  # with, by, about
    MANNER = 32  # poorly: an adverb that judges
    COMPARATIVE = 64
    MODAL = 128  # could: turns a comparative around
    UNREAL = 256  # would (be nice)
    OF = 512
    KEEPS_NEGATION = 1024  # (not clean) or (quiet)
    CANCELS_NEGATION = 2048  # (not) only
    PREDICATE_ONLY = 4096  # worth: never describes the noun after it
    DEGREE = 8192  # pretty, super: an adverb before another opinion
    WORKING = 16384  # work: an opinion if it is negated, and a head if there is no other
    EASE = 32768  # easy (to use): judges the verb after it
    ADVICE = 65536  # try: LIKING only as a command
    STATE = 131072  # kind, cold: an opinion after "was", "very" or "and", whatever its tag


cdef struct Word:
    uint32_t traits
    uint32_t closes_compounds  # a bit for each group
    uint16_t tags  # a bit for each tag under which the word has its own kind
    uint8_t kind
    uint8_t opens_compounds  # its group, or 0

cdef enum:
    FIRST_OPINION_GROUP = 20  # Compounds of lower groups are nouns.
