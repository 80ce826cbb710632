"""The stages of the general model's training. Each is kept, so a build can be resumed."""

import pickle
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import NamedTuple

from fastaspect.models.general.weights import Weights, bundled_weights
from training import labelled, pretrained, reviews
from training.general import (
    accurate,
    calibration,
    claims,
    codebooks,
    descent,
    examples,
    export,
    fast,
    lessons,
    lstm,
    matcher,
    opposites,
    patterns,
    refinement,
    supervision,
    teacher,
    terms,
    transformer,
)
from training.general.examples import Examples
from training.general.lessons import Lesson
from training.general.supervision import Supervision
from training.general.teacher import Teacher
from training.labelled import (
    BATCHES,
    CODEBOOKS,
    DOMAINS,
    Trade,
    first_labels,
    public_trade,
    trades_in,
)
from training.languages import texts
from training.languages.build import untrained
from training.scoring import LEFT_OUT, Labelled, left_out
from training.stages import Stage

ALL_LABELS = tuple(path for path in BATCHES if path != LEFT_OUT)


class Round(NamedTuple):
    """`again` is how often it draws a text that the round before has read."""

    files: tuple[Path, ...]
    plan: teacher.Plan
    again: float = 1


# The teacher learns in rounds, each from where the last ended, so that labels can be added without
# starting again. The last files came after its last round, so only the students read them.
_FIRST_FILES = """apps goods-1 goods-5 clothing-and-accessories education-and-work food-and-drink
health-care leisure-and-culture medicines-and-wellness support-tickets transport""".split()  # noqa: SIM905
_LAST_FILES = """goods-4 goods-6 media mixed-1 finance-and-services
home-sport-and-trade-goods""".split()  # noqa: SIM905
# These came after the students too, so only the refinement reads them.
_NEWEST_FILES = "hard-readings-2", "implied-goods", "implied-services", "wishes", "wishful-apps"
LABELS = tuple(path for path in ALL_LABELS if path.stem not in _NEWEST_FILES)
ROUNDS = (
    Round(tuple(path for path in LABELS if path.stem in _FIRST_FILES), teacher.Plan()),
    Round(
        tuple(path for path in LABELS if path.stem not in _LAST_FILES), teacher.Plan(rate=7e-5), 0.6
    ),
)
# A public domain's texts count as at most this many, so that the large ones do not dominate.
_PUBLIC_TEXTS = 2500
# The students draw people's labels this many times as often as the teacher did.
_PUBLIC_RATE = 2
# The last texts of each public train file are kept back, to calibrate on.
KEPT_BACK = 200
_UNLABELLED_WORDS = 900_000
# How often the refinement draws an older label, against one of the newest.
_OLDER_RATE = 0.6
# An aspect's name gets a row in the table if the labels use it this often.
_COMMON_NAME = 3

_DATA = *reviews.files(), labelled, reviews, pretrained.MODELS
SHARED = *_DATA, KEPT_BACK, _PUBLIC_TEXTS, examples, matcher, supervision, descent


def public_trades() -> list[Trade]:
    return [public_trade(f"opinions/{domain}", "train") for domain in DOMAINS]


@cache
def supervision_of(
    files: tuple[Path, ...], known: tuple[Path, ...] = (), again: float = 1, public: float = 1
) -> Supervision:
    """`known` are the files of the round before."""
    trades = first_labels()
    for trade in public_trades():
        texts = trade.texts[:-KEPT_BACK]
        rate = public * min(1, _PUBLIC_TEXTS / len(texts))
        trades.append(replace(trade, texts=texts, rate=rate))
    trades = [replace(trade, rate=trade.rate * again) for trade in trades]
    for path in files:
        trades += [replace(t, rate=again if path in known else 1) for t in trades_in(path)]
    return Supervision(trades)


def _teacher_round(number: int, before: Stage | None) -> Stage:
    (files, plan, again), known = ROUNDS[number], ROUNDS[number - 1].files if number else ()

    def build(progress: Path) -> object:
        start = before and before.result
        return teacher.train_teacher(supervision_of(files, known, again), plan, progress, start)

    return Stage("teacher", build, [*SHARED, transformer, teacher, *files, plan, again, before])


TEACHERS: list[Stage] = []
for _number in range(len(ROUNDS)):
    TEACHERS.append(_teacher_round(_number, TEACHERS[-1] if TEACHERS else None))
TEACHER = TEACHERS[-1]


@cache
def trained_teacher(stage: Stage = TEACHER) -> Teacher:
    model = Teacher(teacher.Plan())
    model.load_state_dict(stage.result)
    return model.eval()


def _choose_terms(_: Path) -> terms.Terms:
    labels = supervision_of(LABELS)
    names = [name for name, count in labels.names.items() if count >= _COMMON_NAME]
    return terms.choose_terms(names)


TERMS = Stage("terms", _choose_terms, [*_DATA, *LABELS, terms, _COMMON_NAME])
UNLABELLED = Stage(
    "unlabelled",
    lambda _: Examples.of(lessons.unlabelled_texts(_UNLABELLED_WORDS)),
    [*_DATA, examples, lessons, _UNLABELLED_WORDS],
)
ON_LABELLED = Stage(
    "lesson-labelled",
    lambda _: Lesson.of(trained_teacher(), supervision_of(LABELS).examples),
    [TEACHER, lessons],
)
ON_UNLABELLED = Stage(
    "lesson-unlabelled",
    lambda _: Lesson.of(trained_teacher(), UNLABELLED.result),
    [TEACHER, UNLABELLED],
)


def _course() -> accurate.Course:
    labels = supervision_of(LABELS, public=_PUBLIC_RATE)
    words = TERMS.result.words + TERMS.result.pairs
    taught = ON_LABELLED.result, UNLABELLED.result, ON_UNLABELLED.result
    return accurate.Course(trained_teacher(), labels, *taught, words)


def _last_course(before: Stage) -> accurate.Course:
    trades = patterns.pattern_trades([trade for path in LABELS for trade in trades_in(path)])
    return _course()._replace(patterns=Supervision(trades), start=before.result)


def _train_fast(course: accurate.Course, plan: fast.Plan, progress: Path) -> object:
    return fast.train_fast(course, terms.empty_table(TERMS.result), plan, progress)


_COURSE = ON_LABELLED, ON_UNLABELLED, TERMS, _PUBLIC_RATE
ACCURATE_FIRST = Stage(
    "accurate",
    lambda progress: accurate.train_accurate(_course(), accurate.Plan(), progress),
    [*_COURSE, accurate],
)
FAST_FIRST = Stage(
    "fast", lambda progress: _train_fast(_course(), fast.Plan(), progress), [*_COURSE, lstm, fast]
)
# A last round adds the patterns, which would be learnt by heart if they were in both.
_ACCURATE_LAST, _FAST_LAST = accurate.Plan(steps=1300, pace=0.7), fast.Plan(steps=700, pace=0.3)
ACCURATE_STUDENT = Stage(
    "accurate-last",
    lambda progress: accurate.train_accurate(
        _last_course(ACCURATE_FIRST), _ACCURATE_LAST, progress
    ),
    [ACCURATE_FIRST, patterns, *patterns.FILES, _ACCURATE_LAST],
)
FAST_STUDENT = Stage(
    "fast-last",
    lambda progress: _train_fast(_last_course(FAST_FIRST), _FAST_LAST, progress),
    [FAST_FIRST, patterns, *patterns.FILES, _FAST_LAST],
)


def _calibrated(weights: Weights) -> Weights:
    kept_back = [replace(trade, texts=trade.texts[-KEPT_BACK:]) for trade in public_trades()]
    return calibration.calibrated(weights, list(map(Labelled.of, kept_back)), left_out())


@cache
def fast_weights() -> Weights:
    student = fast.Student(trained_teacher(), terms.empty_table(TERMS.result))
    student.load_state_dict(FAST_STUDENT.result)
    return _calibrated(export.fast_weights(student.network, student.matcher))


def accurate_weights() -> Weights:
    """With the bundled fast network."""
    student = accurate.Student()
    student.load_state_dict(ACCURATE_STUDENT.result)
    network = export.accurate_weights(student.network, student.matcher)
    weights = _calibrated(bundled_weights()._replace(transformer=network))
    return refined(weights, refinement.Plan(way=1, starts_claims=True))


def refined(weights: Weights, plan: refinement.Plan) -> Weights:
    foreign = {code: texts.trades_of(code) for code in texts.LANGUAGES}
    stages = {code: untrained(code, weights.table) for code in foreign}

    def build(progress: Path) -> object:
        dictionaries = {code: stage.result.dictionary for code, stage in stages.items()}
        table = replace(weights.table, dictionaries=dictionaries)
        course = refinement_course(texts.glossed(foreign, table))
        return refinement.refine(weights.transformer, course, plan, progress)

    inputs = [*SHARED, *ALL_LABELS, *stages.values(), patterns, *patterns.FILES, refinement, plan]
    inputs += [*CODEBOOKS, labelled.JUDGED_NAMES, claims, codebooks]
    stage = Stage(
        "refined", build, [*inputs, _OLDER_RATE, pickle.dumps(weights.transformer.pack())]
    )
    return _calibrated(weights._replace(transformer=stage.result))


def with_opposites(weights: Weights) -> Weights:
    def build(progress: Path) -> object:
        return opposites.told_apart(weights.transformer, _codebooks(), progress)

    inputs = [*SHARED, *CODEBOOKS, claims, codebooks, opposites, opposites.FILE]
    stage = Stage("opposites", build, [*inputs, pickle.dumps(weights.transformer.pack())])
    return weights._replace(transformer=stage.result)


def _codebooks() -> codebooks.Codebooks:
    return codebooks.Codebooks([trade for path in CODEBOOKS for trade in trades_in(path)])


def refinement_course(glossed: Supervision) -> refinement.Course:
    labels = supervision_of(ALL_LABELS, LABELS, _OLDER_RATE, _PUBLIC_RATE)
    trades = patterns.pattern_trades([trade for path in ALL_LABELS for trade in trades_in(path)])
    return refinement.Course(labels, Supervision(trades), glossed, UNLABELLED.result, _codebooks())
