"""Builds the table that tells languages apart, from wordfreq's word lists and from reviews."""

from collections import Counter

import numpy as np
import wordfreq

from fastaspect.text.characters import fold
from fastaspect.text.identification import ENDING, STEP, Identifier, ending_of, script_of
from fastaspect.text.languages import NAMES
from fastaspect.text.vocabulary import Vocabulary
from fastaspect.text.word_index import Lines
from training.languages.typed import review_shares

# Languages that wordfreq lacks, and that have a script to themselves.
_ONLY_A_SCRIPT = {"am": "ሀኀጀ", "hy": "աք", "ka": "ა", "te": "క", "th": "ก"}
# Scripts from here on tell their language by themselves, so their words and endings are not listed.
_FIRST_TELLING_LETTER = "\u0700"
_IN_WORDFREQ = {"no": "nb", "tl": "fil"}
# The languages that the general model reads need more words, and so do their nearest kin.
_N_WORDS = {"en": 12_000, "zh": 300} | dict.fromkeys(["bg", "ca", "hi", "uk"], 3_000)
_N_WORDS |= dict.fromkeys(["de", "es", "fr", "id", "it", "nl", "pt", "ru", "tr"], 7_000)
# People type reviews otherwise than they write elsewhere, so those count for this share.
_REVIEW_SHARE = 0.3
_USUAL_N_WORDS, _N_ENDINGS = 1_000, 250
_RAREST_WORD, _RAREST_ENDING, _RAREST_SCRIPT = 3e-7, 3e-5, 1e-9
# English words turn up in any language, the more so in one with another script.
_LOANS, _LOANS_ACROSS_SCRIPTS = 0.02, 0.2
# In nats. A name or a slip can be any word, so one word says no more than this.
_MOST_OF_WORD, _MOST_OF_ENDING, _MOST_OF_SCRIPT = 8.0, 3.5, 20.0


def _word_shares(language: str) -> Counter[str]:
    if language in _ONLY_A_SCRIPT:
        return Counter(dict.fromkeys(_ONLY_A_SCRIPT[language], 0.3))
    shares: Counter[str] = Counter()
    listed = wordfreq.get_frequency_dict(_IN_WORDFREQ.get(language, language), "small")
    for word, share in listed.items():
        if word[-1].isalpha() and word[0].isalpha():
            shares[fold(word)] += share
    if not (typed := review_shares(language)):
        return shares
    return Counter({w: shares[w] + _REVIEW_SHARE * (typed[w] - shares[w]) for w in shares | typed})


def build_identifier() -> Identifier:
    languages = sorted(NAMES, key=lambda code: (code != "en", code))
    shares = [_word_shares(language) for language in languages]
    words = {
        word
        for language, own in zip(languages, shares, strict=True)
        for word, _ in own.most_common(_N_WORDS.get(language, _USUAL_N_WORDS))
        if word[-1] < _FIRST_TELLING_LETTER
    }
    endings, scripts = [Counter() for _ in shares], [Counter() for _ in shares]
    for own, by_ending, by_script in zip(shares, endings, scripts, strict=True):
        for word, share in own.most_common(_N_WORDS["en"] * 4):
            by_script[script_of(word)] += share
            # Each language is judged by its rare words, however many of its words are listed.
            if share < 2e-5 and len(word) > ENDING and word[-1] < _FIRST_TELLING_LETTER:
                by_ending[ending_of(word)] += share
        total = by_ending.total()
        for ending in by_ending:
            by_ending[ending] /= total
    is_latin = np.array([own[script_of("a")] > 0.5 for own in scripts])
    loans = np.where(is_latin, _LOANS, _LOANS_ACROSS_SCRIPTS)

    def scores(
        keys: list[str], tables: list[Counter[str]], rarest: float, most: float
    ) -> np.ndarray:
        found = np.array([[table[key] for table in tables] for key in keys])
        logs = np.log(np.maximum(found, loans * found[:, :1]) + rarest)
        return np.maximum(logs - logs.max(axis=1, keepdims=True), -most)

    usual_endings = {key for own in endings for key, _ in own.most_common(_N_ENDINGS)}
    usual_scripts = {key for own in scripts for key, share in own.items() if share > 0.01}
    parts = [
        (sorted(words), shares, _RAREST_WORD, _MOST_OF_WORD),
        (sorted(usual_endings), endings, _RAREST_ENDING, _MOST_OF_ENDING),
        (sorted(usual_scripts - {script_of("a")}), scripts, _RAREST_SCRIPT, _MOST_OF_SCRIPT),
    ]
    table = np.vstack([np.zeros(len(languages)), *(scores(*part) for part in parts)])
    keys = Lines.of([key for part in parts for key in part[0]])
    vocabulary = Vocabulary(keys, np.zeros((0, 2), np.int32), {})
    return Identifier(languages, vocabulary, np.rint(table / STEP).astype(np.int8))
