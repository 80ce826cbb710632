"""The English Web Treebank, cut into the tokens that our tokenizer makes."""

import lzma
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from fastaspect._utils.arrays import offsets_of
from fastaspect.text.characters import fold
from fastaspect.text.flat import ALL_CAPITALS, CAPITALISED, FLAG_BITS, SENTENCE_START, Tokens
from fastaspect.text.tagger import Tag
from training.data import data_dir

Sentence = list[tuple[str, Tag]]

_TAGS = {
    "NOUN": Tag.NOUN,
    "PROPN": Tag.NOUN,
    "ADJ": Tag.ADJECTIVE,
    "ADV": Tag.ADVERB,
    "VERB": Tag.VERB,
    "AUX": Tag.AUXILIARY,
    "DET": Tag.DETERMINER,
    "PRON": Tag.PRONOUN,
    "ADP": Tag.PREPOSITION,
    "CCONJ": Tag.CONJUNCTION,
    "SCONJ": Tag.SUBORDINATOR,
    "NUM": Tag.NUMBER,
    "PART": Tag.PARTICLE,
    "PUNCT": Tag.PUNCTUATION,
}
_VERB_FORMS = {"VBN": Tag.PARTICIPLE, "VBG": Tag.GERUND}


def read_treebank(split: str, *, joined: bool) -> list[Sentence]:
    """The tagged sentences. `joined` makes one word of "was n't" and of "check - in"."""
    sentences: list[Sentence] = [[]]
    with lzma.open(
        data_dir() / f"ud-english-ewt/{split}.conllu.xz", "rt", encoding="utf-8"
    ) as file:
        touching = False
        for line in file:
            if not line.strip():
                sentences.append([])
            elif (fields := line.split("\t"))[0].isdigit():
                _, word, _, universal, fine, *_, notes = fields
                tag = _TAGS.get(universal, Tag.OTHER)
                tag = _VERB_FORMS.get(fine, tag) if tag == Tag.VERB else tag
                sentence = sentences[-1]
                if joined and sentence and fold(word) in ("n't", "nt"):
                    stem, tag = sentence.pop()
                    word = stem + word
                elif joined and touching and len(sentence) > 1 and sentence[-1][0] == "-":
                    word = sentence[-2][0] + "-" + word
                    del sentence[-2:]
                    tag = tag if tag in (Tag.NOUN, Tag.NUMBER) else Tag.ADJECTIVE
                sentence.append((word, tag))
                touching = fine == "HYPH" and "SpaceAfter=No" in notes
    return [sentence for sentence in sentences if sentence]


def as_tokens(sentences: Sequence[Sentence]) -> tuple[Tokens, NDArray[np.uint8]]:
    """The sentences as tokens, and the tag of each."""
    ids: dict[str, int] = {}
    codes = [
        ids.setdefault(fold(word), len(ids)) << FLAG_BITS
        | SENTENCE_START * (place == 0)
        | CAPITALISED * word[0].isupper()
        | ALL_CAPITALS * (word.isupper() and len(word) > 1)
        for sentence in sentences
        for place, (word, _) in enumerate(sentence)
    ]
    offsets = offsets_of([len(sentence) for sentence in sentences])
    tags = np.array([tag for sentence in sentences for _, tag in sentence], np.uint8)
    return Tokens(tuple(ids), np.array(codes, np.uint32), offsets), tags
