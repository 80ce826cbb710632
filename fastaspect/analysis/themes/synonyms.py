"""Makes terms of a sample's stems: the listed synonyms share one, and the others have their own."""

import numpy as np
from numpy.typing import NDArray

from fastaspect._utils.arrays import Ids, Mask, divide, sum_by_group
from fastaspect.analysis.themes.lexicon import ADJECTIVE, Lexicon
from fastaspect.analysis.themes.stems import FEWEST_USES, Stems
from fastaspect.analysis.themes.terms import NAME, NEGATION, SKIPPED, VERDICT, Kind, Terms
from fastaspect.text.flat import CAPITALISED, CLAUSE_START, FLAG_BITS, Tokens
from fastaspect.text.word_table import unit

# Two words are a name if they have capitals in this share of their uses.
_NAMED_PAIR = 0.5
_FIRST_LISTED = VERDICT + 1
_PARTICIPLES = "ing", "ed"


def terms_of(stems: Stems, tokens: Tokens, capitals: Mask, lexicon: Lexicon) -> Terms:
    """The lines of synonyms take the first terms, then come other stems, then parts of phrases."""
    lists = lexicon.lists
    lines, listed = list(enumerate(lists.synonyms, _FIRST_LISTED)), lists.synonym_words
    stem_of, heads = dict(zip(listed, lexicon.stems(listed), strict=True)), lists.heads
    of_stem = {stem_of[entry[0]]: term for term, line in lines for entry in line if len(entry) == 1}
    term_of = np.array([of_stem.get(name, SKIPPED) for name in stems.names], np.int64)
    own, first_own = np.flatnonzero(term_of == SKIPPED), _FIRST_LISTED + len(lines)
    term_of[own] = first_own + np.arange(len(own))
    of_stem |= dict(zip(stems.names, term_of.tolist(), strict=True))
    of_word = dict.fromkeys(stems.verdicts, VERDICT) | dict.fromkeys(lists.negations, NEGATION)
    for term, words in zip(term_of.tolist(), stems.words, strict=True):
        of_word |= dict.fromkeys(words, term)
    parts = [word for word in listed if word in lists.function and word not in of_word]
    of_word |= {word: term for term, word in enumerate(parts, first_own + len(own))}
    size = first_own + len(own) + len(parts)

    kinds, classes = np.zeros((2, size), np.int8)
    kinds[term_of[own]], classes[term_of[own]] = stems.kinds[own], stems.classes[own]
    kinds[VERDICT], classes[VERDICT] = Kind.VAGUE, ADJECTIVE
    is_listed = (np.arange(size) >= _FIRST_LISTED) & (np.arange(size) < first_own)
    classes[is_listed] = lists.classes_of_synonyms
    is_vague = [head in lists.vague or head in lists.actions for head in heads]
    kinds[is_listed] = np.where(is_vague, Kind.VAGUE, Kind.THING + classes[is_listed])
    failures = kinds.copy()
    failures[term_of[stems.among(lists.actions)]] = Kind.FAILURE
    vectors = unit(sum_by_group(stems.vectors * np.sqrt(stems.uses)[:, None], term_of, size))
    skipped = lists.function | lists.negations
    meant = [(term, word) for term, line in lines for word in line[0] if word not in skipped]
    meanings = lexicon.meanings([word for _, word in meant])[0]
    vectors += unit(sum_by_group(meanings, np.array([term for term, _ in meant], np.int64), size))

    uses, expected = (sum_by_group(part, term_of, size) for part in (stems.uses, stems.expected))
    negated = _negated(of_word, classes, lists.negating_prefixes)
    of_words = np.array([of_word.get(word, SKIPPED) for word in tokens.words], np.int32)
    phrases = {(SKIPPED, SKIPPED): SKIPPED} | dict.fromkeys(
        _names(tokens, capitals, of_words), NAME
    )
    known = {word: of_stem.get(stem_of[word]) or of_word.get(word, SKIPPED) for word in listed}
    for term, line in lines:
        for left, right in ((known[e[0]], known[e[-1]]) for e in line if len(e) > 1):
            if left == NEGATION and right > VERDICT:
                negated[right] = term
            elif left > VERDICT and right > VERDICT:
                phrases[left, right] = term
    return Terms(
        of_word,
        np.array(sorted((*pair, term) for pair, term in phrases.items()), np.int32),
        negated,
        np.r_[kinds, np.where(kinds == Kind.VAGUE, failures, kinds)],
        np.tile(classes, 2),
        np.tile(is_listed, 2),
        np.tile(unit(vectors), (2, 1)),
        np.tile(divide(uses, expected, np.inf), 2),
    )


def _negated(of_word: dict[str, int], classes: NDArray[np.int8], prefixes: frozenset[str]) -> Ids:
    """What each term becomes after a negation. "Not flattering" is "unflattering"."""
    negated = np.arange(len(classes), dtype=np.int32)
    negated[_FIRST_LISTED:] += len(classes)
    for prefix in sorted(prefixes):
        for word in (word for word in of_word if word.startswith(prefix)):
            term, base = of_word[word], of_word.get(word.removeprefix(prefix), SKIPPED)
            # "Uninstalled" undoes, and has a verb without the ending.
            is_quality = word.endswith(_PARTICIPLES) and not any(
                word.removesuffix(ending) + rest in of_word
                for ending in _PARTICIPLES
                for rest in ("", "e")
                if word.endswith(ending)
            )
            if min(base, term) > VERDICT and (classes[term] == ADJECTIVE or is_quality):
                negated[base] = term
    return negated


def _names(tokens: Tokens, capitals: Mask, of_words: Ids) -> list[tuple[int, int]]:
    """Pairs of terms that mostly come with capitals, as in "Best Buy"."""
    terms = of_words[tokens.codes >> FLAG_BITS].astype(np.int64)
    pairs, is_inner = terms[:-1] << 32 | terms[1:], tokens.codes[1:] & CLAUSE_START == 0
    is_pair = (terms[:-1] >= VERDICT) & (terms[1:] >= VERDICT) & is_inner
    is_named = is_pair & capitals[1:] & (tokens.codes[:-1] & CAPITALISED > 0)
    found, counts = np.unique(pairs[is_named], return_counts=True)
    found, counts = found[counts >= FEWEST_USES], counts[counts >= FEWEST_USES]
    uses = pairs[is_pair]
    totals = np.unique(uses[np.isin(uses, found)], return_counts=True)[1]
    return [divmod(pair, 1 << 32) for pair in found[counts > _NAMED_PAIR * totals].tolist()]
