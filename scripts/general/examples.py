"""Labelled text in the flat form that the network trains on."""

# ruff: noqa: E501 (a pattern is one line)

import random
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from fastaspect._utils.arrays import Floats32, Ids, Ints, offsets_of
from fastaspect.models.general.clauses import Clauses
from fastaspect.text import tokenize
from fastaspect.text.flat import FLAG_BITS
from fastaspect.text.word_table import WordTable
from fastaspect.text.words import Words
from scripts.general import generated, sources

_SIGNS = {"pos": 1, "neg": -1, "neu": 0, "con": 0}
# Annotators miss opinions, so a clause with none marked is only weak evidence that it has none.
_UNMARKED_WEIGHT = 0.35
# A review this short is one opinion, of the sign of its stars.
_SHORT_REVIEW = 60
_LONGEST_REVIEW = 700
_CANNOT = r"\b(?:can'?t|can ?not|couldn'?t|could not)"
# Each with its sign, and the stars of the reviews in which it has that sign.
_TURNS_OF_PHRASE = [
    (re.compile(pattern), sign, stars)
    for pattern, sign, stars in [
        (rf"{_CANNOT} (?:recommend|thank|praise|say|speak|get|rave)\b[^,]{{0,40}} enough", 1, (4.5, 5)),
        (rf"{_CANNOT} (?:be|have been|ask for|have asked for) (?:any |a )?(?:\w+er|more)\b", 1, (4.5, 5)),
        (rf"{_CANNOT} (?:beat|be beat|complain|fault|go wrong)\b", 1, (4, 5)),
        (r"\b(?:no|never had (?:an?|any)) (?:complaint|problem|issue|regret)s?\b", 1, (4, 5)),
        (r"\b(?:much|way|far|so much) \w+er than (?:my|our|any|other|expected)", 1, (4.5, 5)),
        (r"\b(?:could|should)(?: be| have been|'ve been) (?:a \w+ |much )?(?:\w{3,}er|more|improved)\b", -1, (1, 4)),
        (r"(?<!\bi )(?<!you )(?<!we )\bcould (?:use|do with) (?:some|a|more)\b", -1, (1, 4)),
        (r"\bwish (?:it|they|there|the|this) (?:\w+ )?(?:was|were|had|would|could|came)\b", -1, (1, 5)),
        (r"\bwould(?: be| have been|'ve been) (?:nice|better|helpful|great) (?:if|to)\b", -1, (1, 5)),
        (r"\bwould have (?:liked|preferred|appreciated)\b|room for improvement", -1, (1, 4)),
        (r"\bplease (?:add|fix|bring|make|improve)\b", -1, (1, 4)),
        (r"\bused to (?:be|love|like|work|enjoy)\b", -1, (1, 3)),
        (r"\b(?:old|previous|other)\b[^,]{0,25} (?:was|is|were|are) (?:much |way |far )?better", -1, (1, 3)),
        (r"\bthere are (?:much |far |way )?better\b|\bi(?:'ve| have) (?:had|seen) better", -1, (1, 3)),
    ]
]  # fmt: skip


class Label(NamedTuple):
    """The sign of some characters, toward the target at `focus`. With `by_clause`, the sign holds
    for each clause that they touch, and else for all of them together."""

    sign: int
    span: tuple[int, int] = (0, 1 << 30)
    focus: tuple[int, int] = (0, 0)
    weight: float = 1.0
    by_clause: bool = False


class Text(NamedTuple):
    """With `is_marked`, the labels give every opinion and every target."""

    text: str
    labels: tuple[Label, ...] = ()
    stars: float = np.nan
    is_marked: bool = False


@dataclass
class Examples:
    """`labels` has rows of (first token, token after, the same for the focus, sign)."""

    rows: Ids
    offsets: Ints
    clauses: Clauses
    stars: Floats32
    is_target: Floats32
    labels: Ints
    label_weights: Floats32
    label_offsets: Ints

    def __len__(self) -> int:
        return len(self.stars)

    @classmethod
    def of(cls, given: Iterable[Text], table: WordTable, language: str = "en") -> "Examples":
        texts = list(given)
        words = Words.of(tokenize([text.text for text in texts], language, spans=True), table)
        tokens, clauses = words.tokens, Clauses.of(words.tokens, words.roles, (0, len(texts)))
        starts, ends = tokens.spans.T.copy()
        is_target = np.full(len(starts), np.nan, np.float32)
        labels: list[list[tuple[float, ...]]] = []
        for row, text in enumerate(texts):
            labels.append([])
            if not text.labels:
                continue
            first, after = tokens.offsets[row : row + 2]
            bounds = clauses.table[slice(*clauses.offsets[row : row + 2]), :2].tolist()
            unmarked = set(map(tuple, bounds)) if text.is_marked else set()
            is_target[first:after] = 0 if text.is_marked else np.nan
            for label in text.labels:
                start, focus_start = first + ends[first:after].searchsorted(
                    [label.span[0], label.focus[0]], "right"
                )
                stop, focus_stop = first + starts[first:after].searchsorted(
                    [label.span[1], label.focus[1]]
                )
                is_target[focus_start:focus_stop] += 1
                touched = [(a, b) for a, b in bounds if a < stop and start < b]
                unmarked -= set(touched)
                if touched and not label.by_clause:
                    touched = [(touched[0][0], touched[-1][1])]
                labels[-1] += [
                    (*run, focus_start, focus_stop, label.sign, label.weight) for run in touched
                ]
            labels[-1] += [(*run, 0, 0, 0, _UNMARKED_WEIGHT) for run in sorted(unmarked)]
        flat = np.array([label for found in labels for label in found]).reshape(-1, 6)
        return cls(
            words.embedding_rows[tokens.codes >> FLAG_BITS],
            tokens.offsets,
            clauses,
            np.array([text.stars for text in texts], np.float32),
            np.minimum(is_target, 1),
            flat[:, :5].astype(np.int64),
            flat[:, 5].astype(np.float32),
            offsets_of(list(map(len, labels))),
        )


def rated_reviews(reviews: Iterable[tuple[str, float]]) -> Iterator[Text]:
    for text, stars in reviews:
        if len(text) <= _LONGEST_REVIEW:
            is_one_opinion = len(text) <= _SHORT_REVIEW and not 2.5 < stars < 4.5
            label = Label(1 if stars > 3 else -1, weight=0.4)
            yield Text(text, (label,) * is_one_opinion, stars)


def mined_sentences() -> Iterator[Text]:
    """Real sentences with a turn of phrase whose sign is sure, given their review's stars."""
    for text, stars, _ in sources.reviews():
        for sentence in re.split(r"(?<=[.!?])\s+|\n+", text.replace("’", "'")):
            for pattern, sign, (least, most) in _TURNS_OF_PHRASE if len(sentence) < 200 else ():
                if least <= stars <= most and (match := pattern.search(sentence.lower())):
                    yield Text(sentence, (Label(sign, match.span()),))
                    break


def marked_opinions(domain: str | None) -> Iterator[Text]:
    for text, opinions in sources.opinion_spans(domain):
        labels = []
        for target, opinion, polarity in opinions:
            said, named = (_places(text, part) for part in (opinion, target))
            if not said and len(named) != 1:
                continue
            span, focus = min(
                ((a, b) for a in said or named for b in named or [(0, 0)]),
                key=lambda pair: abs(pair[0][0] - pair[1][0]),
            )
            labels.append(Label(_SIGNS[polarity], span, focus))
        yield Text(text, tuple(labels), is_marked=True)


def _places(text: str, part: str) -> list[tuple[int, int]]:
    found = re.finditer(rf"(?<!\w){re.escape(part)}(?!\w)", text) if part else ()
    return [match.span() for match in found]


def labelled_sentences() -> Iterator[Text]:
    for row in sources.rows("general/sentences/hard"):
        yield Text(row["text"], (Label(int(row["sentiment"]), weight=1.5),))
    for row in sources.rows("general/sentences/rated"):
        value = float(row["sentiment"])
        weight = 1.0 if row["source"] in ("tweets", "amazonReviewSnippets") else 0.4
        if not 0.08 < abs(value) < 0.22:
            yield Text(
                row["text"], (Label(int(np.sign(value) * (abs(value) > 0.1)), weight=weight),)
            )


def pros_and_cons() -> Iterator[Text]:
    draw = random.Random(0)
    for row in sources.rows("general/reviews/pros-and-cons"):
        sign = 2 * int(row["liked"]) - 1
        says_none = re.match(
            r"\W*(no\b|none|nothing|n/?a\b|can.?t think|not much)", row["text"], re.I
        )
        if not says_none:
            has_heading = draw.random() < 0.4
            text = ("Pros: " if sign > 0 else "Cons: ") * has_heading + row["text"]
            yield Text(text, (Label(sign, weight=0.5, by_clause=has_heading),))


def generated_texts(count: int, real: list[tuple[str, int]]) -> Iterator[Text]:
    """Patterns alone, in lists and joined to other clauses. `real` has short labelled sentences."""
    draw = random.Random(0)
    for _ in range(count):
        kind, sign = draw.random(), draw.choice([1, 1, 1, -1, -1, -1, 0])
        if kind < 0.15:
            yield _list_item(draw, real)
            continue
        parts = [(*generated.clause(draw, sign), sign)]
        if kind > 0.5:
            other = draw.choice([1, -1])
            text, label = draw.choice(real)
            mine = (*generated.clause(draw, other, plain=draw.random() < 0.7), other)
            parts.append(mine if kind > 0.7 else (text.rstrip(".!"), "", label))
            draw.shuffle(parts)
        differ = parts[0][2] * parts[-1][2] < 0
        joints = [", ", ", ", " and ", " - ", " ", *[" but ", ", but ", " though "] * differ]
        text, labels = "", []
        for words, about, label in parts:
            text += draw.choice(joints) * bool(text)
            at = len(text) + words.find(about)
            focus = (at, at + len(about)) if about and about in words else (0, 0)
            if focus[1] or len(parts) == 1 or text.endswith(", "):
                labels.append(Label(label, (len(text), len(text) + len(words)), focus))
            text += words
        yield Text(text + draw.choice([".", ".", "!", ""]), tuple(labels))


def _list_item(draw: random.Random, real: list[tuple[str, int]]) -> Text:
    sign, kind = draw.choice([1, -1]), draw.random()
    heading = ("Pros:" if sign > 0 else "Cons:") + draw.choice([" ", "\n", "\n- ", "\n* "])
    if kind < 0.2:
        item, sign = draw.choice(generated.NOTHING), 0
    elif kind < 0.6:
        item = draw.choice(["", "the "]) + generated.thing(draw)
        item += draw.choice(["", "", f", {generated.thing(draw)}", f" and {generated.thing(draw)}"])
    elif kind < 0.7:
        # What a clause plainly says outweighs its heading.
        sign = -sign
        item = generated.clause(draw, sign, plain=True)[0]
    else:
        item, label = draw.choice(real)
        sign = label or sign
    return Text(heading + item + draw.choice(["", "."]), (Label(sign, by_clause=True),))


def short_sentences(texts: Iterable[Text]) -> list[tuple[str, int]]:
    return [
        (text.text, text.labels[0].sign)
        for text in texts
        if len(text.labels) == 1
        and 15 < len(text.text) < 60
        and not re.search(r"[.!?,\n] ?\w", text.text)
    ]
