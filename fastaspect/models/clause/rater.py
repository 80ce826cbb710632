"""ClauseRater: this library's own model, which reads whole clauses."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any, ClassVar, NamedTuple

import numpy as np
from numpy.typing import NDArray

from fastaspect._utils.arrays import Floats, Floats32, Ids, Ints, group_means, present_mean
from fastaspect._utils.storage import Record
from fastaspect._utils.threads import map_shards
from fastaspect.corpus.content import Content
from fastaspect.corpus.corpus import Corpus
from fastaspect.errors import warn
from fastaspect.models.base.estimator import Estimator
from fastaspect.models.base.rater import Pooled
from fastaspect.models.base.results import Clues, RatedPhrase
from fastaspect.models.base.training import Setting, Training
from fastaspect.models.clause.calibration import Calibration, Terms
from fastaspect.models.clause.clues import find_clues
from fastaspect.models.clause.fitting import train
from fastaspect.models.clause.network import Network, Outputs, run, steps
from fastaspect.models.clause.pooling import Pooling, response_rates
from fastaspect.models.clause.typical import Typical
from fastaspect.models.clause.vocabulary import MAX_FEATURES


class ClauseState(NamedTuple):
    network: Network
    calibration: Calibration
    pooling: Pooling

    @property
    def n_aspects(self) -> int:
        return len(self.pooling.response)


@dataclass(eq=False, repr=False, kw_only=True)
class ClauseRater(Estimator[ClauseState]):
    """Rates aspects from what each clause is about and how favourable it is.

    The most accurate model here. It learns from any number of aspect ratings, or from seeds and
    overall ratings alone, and reads any language that a `Corpus` takes.

    Parameters
    ----------
    seeds : mapping of str to list of str, or str, optional
        Words for each aspect, or the name of a bundled set or of a seeds file. By default the
        aspects are those that the corpus has ratings for, and their names are their seeds.
    bias : mapping of str to float, optional
        The mean overall rating minus the mean rating of an aspect, if it is known. It is a prior:
        aspect ratings in the corpus outweigh it.
    max_features : int
        At most this many words and word pairs get weights, besides seeds and the lexicon's.
    lexicon : bool
        Start a small English corpus from a bundled list of how favourable words are.
    max_iter : int
        The most epochs. Training stops earlier, when held-out reviews no longer gain.
    random_state : int or None
    n_jobs : int, optional
        Threads. None is one, and -1 is one a core. The result does not depend on it.
    progress : bool
        Show a progress bar.
    callback : function, optional
        Gets a `Step` after each epoch.

    Examples
    --------
    >>> import fastaspect as fa
    >>> texts = ["Lovely room. Kind staff.", "Dirty room. Rude staff."] * 50
    >>> corpus = fa.Corpus.from_texts(texts, overall=[5, 1] * 50)
    >>> seeds = {"room": ["room"], "service": ["staff"]}
    >>> model = fa.ClauseRater(seeds, bias={"room": 0, "service": 0}).fit(corpus)
    >>> review = fa.Corpus.from_texts(["Lovely room. Rude staff."], overall=[3])
    >>> [(clause.text, clause.aspect, clause.rating > 3) for clause in model.explain(review)[0]]
    [('Lovely room.', 'room', True), ('Rude staff.', 'service', False)]
    """

    bias: Mapping[str, float] | None = None
    max_features: int = 120_000
    lexicon: bool = True
    max_iter: int = 30

    _method: ClassVar[str] = "clause"

    def predict_overall(self, corpus: Corpus) -> Floats:
        """Each review's overall rating from its text alone, on `scale_`.

        Examples
        --------
        >>> import fastaspect as fa
        >>> corpus = fa.Corpus.from_texts(["A wonderful stay!", "Filthy. Never again."])
        >>> (fa.load_pretrained("hotels").predict_overall(corpus) > 3).tolist()
        [True, False]
        """
        fitted, overall = self._prepare(corpus)
        unknown = np.full_like(overall, np.nan)
        stars, _ = self._read(fitted.state, corpus, unknown, lambda terms: terms.anchor[:, 0])
        return fitted.setting.scale.from_stars(stars)

    def _check_parameters(self) -> None:
        super()._check_parameters()
        self._check_number("max_features", 100, MAX_FEATURES, whole=True)
        self._check_choice("lexicon", (True, False))

    def _fit(self, training: Training) -> ClauseState:
        corpus = training.corpus
        given = [aspect in (self.bias or ()) for aspect in training.setting.aspects]
        # Ratings of every aspect make a bias needless, even with no overall rating beside them.
        needless = self.bias is None and not np.isnan(training.truth).all(axis=0).any()
        bias = np.where(given, training.bias({} if needless else self.bias), np.nan)
        if np.isnan(training.overall).all() and np.isnan(training.truth).all():
            warn(
                "the corpus has no ratings at all; overall ratings would make the model far better"
            )
        groups = None if corpus._entities is None else corpus._groups()[1]
        network, held_out, outputs, labels = train(
            training, groups, self.max_features, self.lexicon, self.n_jobs
        )
        overall, truth = training.overall[held_out], training.truth[held_out]
        centre = _centre(training, groups)
        calibration = Calibration.fit(outputs, overall, truth, centre, bias, labels)
        held_groups = None if groups is None else groups[held_out]
        response = response_rates(training.truth)
        pooling = Pooling.fit(
            calibration, outputs, overall, truth, held_groups, response, bias, labels
        )
        return ClauseState(network, calibration, pooling)

    def _read(
        self, state: ClauseState, corpus: Corpus, overall: Floats, use: Callable[[Terms], Any]
    ) -> tuple[Floats, Ints]:
        """What `use` makes of each review's terms, and the mentions."""
        network = state.network
        reader = network.reader(corpus._content.tokens(self.n_jobs), self.n_jobs)
        lanes = 1 + state.n_aspects

        def read(reviews: Ints) -> tuple[NDArray[Any], NDArray[Any]]:
            outputs = Outputs(*run(reader, network.weights, reviews, overall, lanes))
            terms = state.calibration.terms(outputs, overall[reviews])
            return use(terms), outputs.mentions[:, 1:].astype(np.int64)

        shards = steps(
            np.arange(len(corpus), dtype=np.int64), reader.offsets, network.weights.width
        )
        values, mentions = zip(*map_shards(read, shards, self.n_jobs), strict=True)
        return np.concatenate(values), np.concatenate(mentions)

    def _rate(self, state: ClauseState, corpus: Corpus, overall: Floats) -> tuple[Floats, Ints]:
        return self._read(state, corpus, overall, state.calibration.stars)

    def _entity_terms(
        self, state: ClauseState, corpus: Corpus, overall: Floats
    ) -> tuple[Floats, Ints]:
        def additive(terms: Terms) -> Floats32:
            return state.pooling.terms(state.calibration.stars(terms), terms)

        return self._read(state, corpus, overall, additive)

    def _pool(self, state: ClauseState, sums: Floats, reviews: Floats) -> Pooled:
        return state.pooling.pool(sums, reviews)

    def _clues(self, state: ClauseState, content: Content, overall: Floats) -> Clues:
        centre = state.calibration.centre
        return find_clues(state.network, content.tokens(), state.n_aspects, centre, self.n_jobs)

    def _top_phrases(self, state: ClauseState, aspect: int, n: int) -> list[RatedPhrase]:
        return Typical(state.network, aspect).phrases(n, state.calibration.centre)

    def _top_words(self, state: ClauseState, aspect: int, n: int, role: str) -> list[str]:
        return Typical(state.network, aspect).words(n, role)

    def _pack(self, state: ClauseState) -> dict[str, Any]:
        return state.network.pack() | state.calibration.pack() | state.pooling.pack()

    def _unpack(self, record: Record, setting: Setting) -> ClauseState:
        n_aspects = len(setting.aspects)
        return ClauseState(
            Network.unpack(record, n_aspects),
            Calibration.unpack(record, n_aspects),
            Pooling.unpack(record, n_aspects),
        )


def _centre(training: Training, groups: Ids | None) -> float:
    """The usual overall rating in stars: that of the usual entity, if there are entities."""
    overall = training.overall[:, None]
    if np.isnan(overall).all():
        overall = present_mean(training.truth.T)[:, None]
    if groups is not None:
        overall = group_means(overall, groups, groups.max() + 1)
    return float(np.nan_to_num(present_mean(overall), nan=3.0)[0])
