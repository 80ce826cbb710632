"""Turns English tags into the kinds of word that the phrase rules tell apart."""

from libc.stdint cimport int64_t, uint8_t, uint32_t

from fastaspect._kernels.common.codes cimport ALL_CAPITALS, CAPITALISED, FLAG_BITS, SENTENCE_START

N_NOUN_GROUPS = FIRST_OPINION_GROUP - 1


def find_kinds(
    const uint32_t[::1] codes,
    const Word[::1] words,
    const uint8_t[::1] kind_of_tag,
    uint8_t[::1] tags,
):
    """Replace each tag with a Kind. `codes` holds whole reviews."""
    cdef int64_t token
    cdef uint32_t code
    cdef const Word* word
    cdef const Word* previous = NULL
    cdef uint8_t kind, before = BREAK
    cdef uint8_t choices[2]
    with nogil:
        for token in range(codes.shape[0]):
            code = codes[token]
            word = &words[code >> FLAG_BITS]
            choices[0], choices[1] = kind_of_tag[tags[token]], word.kind
            kind = choices[word.tags >> tags[token] & 1]
            if token == 0 or code & SENTENCE_START:
                pass
            elif word.closes_compounds >> previous.opens_compounds & 1:
                if previous.opens_compounds < FIRST_OPINION_GROUP:
                    tags[token - 1] = kind = NOUN
                else:
                    tags[token - 1], kind = OPINION_START, OPINION
            elif previous.traits & MANNER and before == ADVERB and kind == PARTICIPLE:
                tags[token - 1], kind = OPINION_START, OPINION
            elif word.traits & OF:
                # "All of the rooms" and "lots of towels" are about rooms and towels.
                if before in (DETERMINER, QUALIFIER, PERSON) or previous.traits & VAGUE:
                    tags[token - 1] = kind = DETERMINER
            elif word.traits & STATE and (before == COPULA or before == ADVERB or before == AND):
                if kind != VERB or before == COPULA:
                    kind = OPINION
            elif previous.traits & DEGREE and kind == OPINION:
                tags[token - 1] = ADVERB
            elif code & CAPITALISED and before == OPINION and token > 1:
                # An unlisted adjective in a name: "at the Grand Plaza".
                if (
                    not previous.tags
                    and codes[token - 1] & (SENTENCE_START | CAPITALISED | ALL_CAPITALS)
                    == CAPITALISED
                    and tags[token - 2] in (DETERMINER, PREPOSITION)
                ):
                    tags[token - 1] = NOUN
            tags[token] = before = kind
            previous = word
