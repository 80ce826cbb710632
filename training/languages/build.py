"""Builds every further language, and the fast network that they share."""

import hashlib
import pickle
from collections.abc import Collection
from dataclasses import replace
from itertools import chain
from pathlib import Path

import numpy as np
import torch
from torch import Tensor

from fastaspect._utils.arrays import Ids
from fastaspect.models.general.lstm import Lstm
from fastaspect.models.general.weights import Weights
from fastaspect.text.dictionary import Dictionary
from fastaspect.text.word_table import EMBEDDING_SPREAD, WordTable, unit
from fastaspect.topics.names import translated_names
from training import labelled, pretrained, reviews
from training.general import calibration, export
from training.general.lessons import Lesson
from training.general.lstm import EMBEDDING
from training.general.matcher import PEAK_GATE
from training.labelled import Trade
from training.languages import dictionary, forms, meanings, network, odds, texts, typed
from training.languages.dictionary import Untrained
from training.languages.lessons import lesson
from training.scoring import Labelled
from training.stages import Stage

# One translated trade in so many is kept back, to calibrate on.
_KEPT_BACK = 25
# An entry needs no second meaning if its topic is this near that of its first.
_SAME_TOPIC = 0.96
# A second meaning is one of so many commonest words.
_SECOND_MEANINGS = 22_000


def untrained(language: str, table: WordTable) -> Stage[Untrained]:
    files = [path for path in texts.FILES if path.parent.name == language]
    files += [dictionary.LISTS / f"{language}.toml", *reviews.files()]
    code = dictionary, forms, meanings, odds, texts, typed, labelled, pretrained.MODELS
    english = hashlib.sha256(table.embeddings.tobytes()).hexdigest()
    return Stage(
        f"dictionary-{language}",
        lambda _: dictionary.untrained_dictionary(language, table),
        [*files, *code, english, translated_names(language)],
    )


def with_languages(weights: Weights, only: Collection[str] = ()) -> Weights:
    """The English fast network, with dictionaries and `Weights.foreign` that are made for it.

    The accurate network of `weights` teaches them. With `only`, the result has just those
    languages' dictionaries. They are made for `weights.foreign`, so the others still suit it.
    """
    stages = {code: _stages(weights, code) for code in sorted(only or texts.LANGUAGES)}
    plan = network.Plan(keeps_lstm=bool(only))

    def build(progress: Path) -> tuple[Lstm, dict[str, Dictionary]]:
        courses = {
            code: network.Course(start.result, _split(code)[0], taught.result)
            for code, (start, taught) in stages.items()
        }
        return _exported(weights, network.train(weights, courses, plan, progress), courses)

    inputs = [*chain(*stages.values()), *sorted(labelled.FOLDER.glob("written/*.txt"))]
    inputs += [pickle.dumps((weights.foreign if only else weights.lstm).pack())]
    inputs += [network, plan, _SAME_TOPIC, _SECOND_MEANINGS]
    foreign, dictionaries = Stage("languages", build, inputs).result
    table = replace(weights.table, dictionaries=dictionaries)
    if only:
        return Weights(table, weights.lstm, foreign=weights.foreign)
    return _calibrated(Weights(table, weights.lstm, foreign=foreign))


def _stages(weights: Weights, language: str) -> tuple[Stage[Untrained], Stage[Lesson]]:
    start = untrained(language, weights.table)
    return start, lesson(weights, language, start, _split(language)[0])


def _split(language: str) -> tuple[list[Trade], list[tuple[Trade, Trade]]]:
    """The trades to train on, and those that are kept back, each after its English original."""
    pairs = list(texts.translated_trades(language))
    trained = [own for number, (_, own) in enumerate(pairs) if number % _KEPT_BACK]
    return texts.own_trades(language) + trained, pairs[::_KEPT_BACK]


@torch.no_grad()
def _second_meanings(topics: Tensor, firsts: Ids, table: WordTable) -> Ids:
    """The rows that, added to the first meanings, come nearest to these topic vectors."""
    english, found = torch.from_numpy(unit(table.topics)), firsts.copy()
    offered, near = english[:_SECOND_MEANINGS], (topics * english[firsts]).sum(1)
    for rows in torch.where((near < _SAME_TOPIC) & topics.any(1))[0].split(200):
        # The cosine to a sum of two unit vectors is the sum of the cosines, over the sum's length.
        lengths = (2 + 2 * english[firsts[rows.numpy()]] @ offered.T).clamp_(min=0.1).sqrt_()
        found[rows.numpy()] = ((near[rows, None] + topics[rows] @ offered.T) / lengths).argmax(1)
    return found


def _exported(
    weights: Weights, student: network.Student, courses: dict[str, network.Course]
) -> tuple[Lstm, dict[str, Dictionary]]:
    dictionaries, first = {}, len(weights.table.embeddings)
    for language, course in courses.items():
        own = course.untrained.dictionary
        entries = student.entries(first + torch.arange(len(own.meanings))).detach()
        heads, first = own.meanings[:, 0], first + len(entries)
        seconds = _second_meanings(entries[:, EMBEDDING:], heads, weights.table)
        embeddings = export.whole(EMBEDDING_SPREAD * entries[:, :EMBEDDING].numpy())
        rows = np.column_stack([heads, seconds])
        dictionaries[language] = replace(own, meanings=rows, embeddings=embeddings)
    steps = np.full(EMBEDDING, 1 / EMBEDDING_SPREAD, np.float32)
    return export.lstm_of(student.sentences, 0 * steps, steps, weights.lstm.matcher), dictionaries


def _calibrated(weights: Weights) -> Weights:
    """Shifted so that it finds as many mentions in translations as the English network does in
    their originals."""

    def shifted(shift: float) -> Weights:
        output = weights.foreign.output.copy()
        output[-1, PEAK_GATE] += shift
        return weights._replace(foreign=replace(weights.foreign, output=output))

    def mentions(own: Weights, trade: Trade, language: str) -> int:
        shards = calibration.logits_of(own, Labelled.of(trade), language)
        return sum(int(np.sum(shard.about > 0)) for shard in shards)

    kept = [(language, *pair) for language in texts.LANGUAGES for pair in _split(language)[1]]
    wanted = sum(mentions(weights, english, "en") for _, english, _ in kept)
    counts = [
        sum(mentions(own, trade, language) for language, _, trade in kept)
        for own in map(shifted, calibration.SHIFTS)
    ]
    shift = float(np.interp(wanted, counts, calibration.SHIFTS))
    print(f"shift {shift:.2f}", flush=True)
    return shifted(shift)
