"""What each model reads in the domains' training files, kept so that constants are quick to try."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import partial
from itertools import chain
from typing import Any, NamedTuple

import numpy as np

import fastaspect as fa
from bench.domains import domain, with_texts
from fastaspect._utils.arrays import Floats, Ids, Ints, Mask, group_means, sum_by_group
from fastaspect.corpus.access import assemble, content_of, entity_groups, ratings_table
from fastaspect.models.base.bias import Estimate, Gaps
from fastaspect.models.base.calibration import Prior, Signals
from fastaspect.models.base.calibrator import Calibrator
from fastaspect.models.base.constants import Constants
from fastaspect.models.base.priors import paired_bias
from fastaspect.models.base.results import EntityStars
from fastaspect.models.clause.fitting import train
from fastaspect.models.clause.network import Network, Outputs, run_in_steps
from fastaspect.models.clause.rater import clause_gaps
from fastaspect.models.general.bias import english_gaps
from fastaspect.models.general.encoder import Encoder
from fastaspect.models.general.fitting import stars_link
from fastaspect.models.general.signals import Mentions, gaps_of
from fastaspect.models.general.state import GeneralState
from fastaspect.models.phrase.bias import phrase_gaps
from training.rated import without_ratings

# The hotels are dealt into this many parts, as a few of those are enough.
_HOTEL_PARTS = 8
_SAMPLE_SIZES, _DRAWS = (30, 300), 4
_LABEL_COUNTS = 30, 300, 3000
# In a store's short reviews, about this share as many mention an aspect as in these domains.
_SHORT_SHARE = 0.15


@dataclass(frozen=True)
class Scored:
    """Reviews to score on, with their real ratings in stars."""

    signals: Signals
    overall: Floats
    unread: Mask
    truth: Floats
    groups: Ids

    def entity_truth(self) -> Floats:
        return group_means(self.truth, self.groups, self.groups.max() + 1)

    def entity_stars(self, calibrator: Calibrator) -> EntityStars:
        terms = calibrator.entity_terms(self.signals, self.overall, self.unread)
        sums = sum_by_group(terms, self.groups, self.groups.max() + 1)
        return calibrator.entity_stars(sums, np.bincount(self.groups) * 1.0)


class Case(NamedTuple):
    """One model on one domain. `seen` holds the arguments of `Calibrator.fit`, unless unfitted.

    `scored` has the reviews under each condition: "stars", "text", "blank" or "short".
    """

    domain: str
    reader: str
    seen: tuple[Signals, Ints, Floats, Floats, Ids] | None
    gaps: Gaps
    labels: Floats
    scored: dict[str, Scored]

    @property
    def n_rated(self) -> int:
        return int(np.sum(~np.isnan(self.seen[3]).all(axis=1))) if self.seen else 0

    def calibrator(self, constants: Constants) -> Calibrator:
        given, estimate = np.full(len(self.labels), np.nan), Estimate.of(self.gaps, constants)
        prior = Prior(constants, self.reader, given, estimate, self.labels)
        return Calibrator.fit(*self.seen, prior) if self.seen else Calibrator.unfitted(prior)


class BiasCase(NamedTuple):
    domain: str
    gaps: Gaps
    bias: Floats


class Cases(NamedTuple):
    """By what the model was fitted on."""

    stars: list[Case]
    nothing: list[Case]
    texts: list[Case]
    labels: list[Case]
    # Aspect ratings, and no stars beside them.
    unpaired: list[Case]
    biases: list[BiasCase]

    @classmethod
    def joined(cls, parts: Iterable["Cases"]) -> "Cases":
        return cls(*(list(chain(*kind)) for kind in zip(*parts, strict=True)))


def tuning_corpus(name: str) -> fa.Corpus:
    return _hotels(0) if name == "hotels" else domain(name).train


def _hotels(*parts: int) -> fa.Corpus:
    corpus = domain("hotels").train
    return corpus[np.isin(entity_groups(corpus)[1] % _HOTEL_PARTS, parts)]


def read_cases(name: str) -> Cases:
    """Fits every model that the constants are tuned on."""
    corpus, conditions = tuning_corpus(name), ("stars", "text", "blank")
    readers, hidden = (_clause_case, _general_case), without_ratings(corpus)
    # The other domains have too few entities to spare some.
    test = _hotels(1, 2) if name == "hotels" else corpus
    fitted = [read(name, hidden, test, conditions) for read in readers]
    texts = without_ratings(corpus, overall=True)
    starless = [read(name, texts, test, ("text",)) for read in readers]
    state, zeros = fa.GeneralRater(domain(name).seeds)._fitted.state, fitted[0].labels
    scored = _scored(partial(_general_signals, state), name, test, conditions)
    scored["short"] = _shortened(scored["stars"])
    unfitted = Case(name, "general", None, Gaps("general", zeros, zeros), zeros, scored)
    return Cases(fitted, [unfitted], starless, *_labelled_cases(name), _bias_cases(name, fitted[0]))


def _labelled_cases(name: str) -> tuple[list[Case], list[Case]]:
    """Fits on more and more aspect ratings, and one on all of them that sees no stars."""
    whole = domain(name).train
    if name == "hotels":
        few, most, test = _hotels(0), _hotels(0, *range(3, _HOTEL_PARTS)), _hotels(1, 2)
    else:
        is_test = entity_groups(whole)[1] % 3 == 0
        few, most, test = whole[~is_test], whole[~is_test], whole[is_test]
    corpora = [_labelled(few, count) for count in _LABEL_COUNTS if count < len(few) / 2]
    cases = [_clause_case(name, corpus, test, ("stars", "text")) for corpus in [*corpora, most]]
    cases.append(_general_case(name, corpora[1], test, ("stars", "text")))
    starless = assemble(
        content_of(few), None, few.entities, few.aspect_ratings, few.scale, few.aspect_scale
    )
    return cases, [read(name, starless, test, ("stars",)) for read in (_clause_case, _general_case)]


def _bias_cases(name: str, clause: Case) -> list[BiasCase]:
    """Each reader's gaps on the whole corpus, and the general model's on small samples of it."""
    corpus, scored = tuning_corpus(name), clause.scored["stars"]
    rabi = fa.RABI(domain(name).seeds)
    training = rabi._training(corpus)
    found = [clause.gaps, clause_gaps(clause.seen[0])] * _DRAWS
    found += [phrase_gaps(rabi._data(training), training.overall)] * _DRAWS
    random = np.random.default_rng(0)
    for size in _SAMPLE_SIZES * _DRAWS:
        sample = corpus[random.choice(len(corpus), size, replace=False)]
        found.append(english_gaps(rabi._training(sample), None))
    return [BiasCase(name, gaps, paired_bias(scored.overall, scored.truth)) for gaps in found]


def _clause_case(name: str, corpus: fa.Corpus, test: fa.Corpus, conditions: Any) -> Case:
    model = fa.ClauseRater(domain(name).seeds)
    training, groups = model._training(corpus), entity_groups(corpus)[1]
    network, held_out, outputs, labels = train(training, groups, model.max_features, True, None)
    seen = outputs.signals(), held_out, training.overall, training.truth, groups
    scored = _scored(partial(_clause_signals, network, len(labels)), name, test, conditions)
    return Case(name, "clause", seen, english_gaps(training, None), labels, scored)


def _general_case(name: str, corpus: fa.Corpus, test: fa.Corpus, conditions: Any) -> Case:
    model = fa.GeneralRater(domain(name).seeds)
    training, state = model._training(corpus), model._fitted.state
    reading = state.read(content_of(corpus).tokens(), Encoder(state.weights))
    state = state._replace(to_stars=stars_link(reading, training.overall, state.to_stars))
    signals, _ = state.signals(Mentions.of(reading), training.overall)
    rows, groups = np.arange(len(corpus)), entity_groups(corpus)[1]
    seen = signals, rows, training.overall, training.truth, groups
    scored = _scored(partial(_general_signals, state), name, test, conditions)
    n_aspects = len(state.aspects)
    return Case(name, "general", seen, gaps_of(reading, n_aspects), np.zeros(n_aspects), scored)


def _clause_signals(network: Network, n_aspects: int, corpus: fa.Corpus, overalls: Any) -> Any:
    inputs, rows = network.inputs(content_of(corpus).tokens()), np.arange(len(corpus))
    outputs = (run_in_steps(inputs, network.summed, rows, o, 1 + n_aspects) for o in overalls)
    return [Outputs(*output).signals() for output in outputs]


def _general_signals(state: GeneralState, corpus: fa.Corpus, overalls: Any) -> Any:
    reading = state.read(content_of(corpus).tokens(), Encoder(state.weights))
    return [state.signals(Mentions.of(reading), overall)[0] for overall in overalls]


def _scored(read: Any, name: str, corpus: fa.Corpus, conditions: Any) -> dict[str, Scored]:
    aspects = fa.GeneralRater(domain(name).seeds).aspects_
    overall, none = corpus.scale.to_stars(corpus.overall), np.full(len(corpus), np.nan)
    truth = corpus.aspect_scale.to_stars(ratings_table(corpus, aspects))
    with_stars, alone = read(corpus, [overall, none])
    stars = Scored(
        with_stars, overall, np.zeros(len(corpus), bool), truth, entity_groups(corpus)[1]
    )
    blank = read(with_texts(corpus, [""]), [overall])[0]
    scored = {
        "stars": stars,
        "text": replace(stars, signals=alone, overall=none),
        "blank": replace(stars, signals=blank, unread=~stars.unread),
    }
    return {condition: scored[condition] for condition in conditions}


def _shortened(scored: Scored) -> Scored:
    """As if most mentions had been left unwritten."""
    signals = scored.signals
    kept = np.random.default_rng(0).random(signals.contrast.shape) < _SHORT_SHARE
    fewer = signals._replace(contrast=signals.contrast * kept, attention=signals.attention * kept)
    return replace(scored, signals=fewer)


def _labelled(corpus: fa.Corpus, count: int) -> fa.Corpus:
    kept = np.random.default_rng(count).permutation(len(corpus)) < count
    ratings = {name: np.where(kept, stars, np.nan) for name, stars in corpus.aspect_ratings.items()}
    columns = corpus.overall, corpus.entities, ratings
    return assemble(content_of(corpus), *columns, corpus.scale, corpus.aspect_scale)
