"""ClauseRater: this library's own model, which reads whole clauses."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any, ClassVar

import numpy as np
from numpy.typing import NDArray

from fastaspect._utils.arrays import Floats, Floats32, Ints
from fastaspect._utils.storage import Record
from fastaspect._utils.threads import map_shards
from fastaspect.corpus.access import content_of, entity_groups, has_entities
from fastaspect.corpus.content import Content
from fastaspect.corpus.corpus import Corpus
from fastaspect.errors import InputError, warn
from fastaspect.models.base import constants
from fastaspect.models.base.bias import Estimate, Gaps
from fastaspect.models.base.calibration import Prior, Signals
from fastaspect.models.base.calibrator import Calibrator
from fastaspect.models.base.estimator import Estimator
from fastaspect.models.base.results import EntityStars, EvidenceArrays, RatedPhrase
from fastaspect.models.base.setting import Setting
from fastaspect.models.base.training import Training, given_bias
from fastaspect.models.base.unread import Unread
from fastaspect.models.clause.evidence import find_evidence
from fastaspect.models.clause.fitting import train
from fastaspect.models.clause.network import Network, Outputs, run, steps
from fastaspect.models.clause.readable import LanguageTest
from fastaspect.models.clause.typical import Typical
from fastaspect.models.clause.vocabulary import MAX_FEATURES
from fastaspect.models.general.bias import english_gaps

# With this many ratings of every aspect, the text adds nothing to what they say of the bias.
_RATINGS_FOR_BIAS = 1000


@dataclass(frozen=True, eq=False)
class ClauseState:
    network: Network
    calibrator: Calibrator

    @cached_property
    def language_test(self) -> LanguageTest:
        return LanguageTest.of(self.network.vocabulary)


@dataclass(eq=False, repr=False, kw_only=True)
class ClauseRater(Estimator[ClauseState]):
    """Rates aspects from what each clause is about and how favourable it is.

    The most accurate ratings, given many to learn from. It learns from any number of aspect
    ratings, or from seeds and overall ratings alone, and reads any language that a `Corpus` takes.

    Parameters
    ----------
    seeds : mapping of str to list of str, or str, optional
        Words for each aspect, or the name of a bundled set or of a seeds file. By default the
        aspects are those that the corpus has ratings for, and their names are their seeds.
    bias : mapping of str to float, optional
        The mean overall rating minus the mean rating of an aspect, if it is known. By default it is
        estimated from the text. Either is a prior: aspect ratings in the corpus outweigh it.
    max_features : int
        At most this many words and word pairs get weights, besides seeds and the lexicon's.
    lexicon : bool
        Start a small English corpus from what the general model knows of words.
    max_iter : int
        The most epochs. Training stops earlier, when held-out reviews no longer gain.
    random_state : int or None
    n_jobs : int, optional
        Threads. None is one, and -1 is one a core. The result does not depend on it.
    progress : bool
        Show a progress bar.
    callback : function, optional
        Gets a `Step` after each epoch.

    Attributes
    ----------
    aspects_ : list of str
        The aspects, in the order of the columns of every result.
    language_ : str
    scale_, aspect_scale_ : (lowest, highest)
        The scale of the overall ratings in training, and that of the ratings that it gives.
    n_iter_ : int
    trace_ : float array (n_iter_,)
        Minus the validation error after each epoch.

    Examples
    --------
    >>> import fastaspect as fa
    >>> texts = ["Lovely room. Kind staff.", "Dirty room. Rude staff."] * 50
    >>> corpus = fa.Corpus.from_texts(texts, overall=[5, 1] * 50)
    >>> seeds = {"room": ["room"], "service": ["staff"]}
    >>> model = fa.ClauseRater(seeds).fit(corpus)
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
        stars, _ = self._read(
            fitted.state, corpus, overall, lambda signals, _: signals.overall_from_text
        )
        return fitted.setting.scale.from_stars(np.clip(stars.astype(np.float64), 1, 5))

    def _check_parameters(self) -> None:
        super()._check_parameters()
        self._check_number("max_features", 100, MAX_FEATURES, whole=True)
        self._check_choice("lexicon", (True, False))

    def _fit(self, training: Training) -> ClauseState:
        corpus, given = training.corpus, given_bias(self.bias, training.setting)
        rated = np.sum(~np.isnan(training.truth), axis=0)
        needs_estimate = (np.isnan(given) & (rated < _RATINGS_FOR_BIAS)).any()
        is_unrated = np.isnan(training.overall).all() and not rated.any()
        gaps = english_gaps(training, self.n_jobs) if needs_estimate or is_unrated else None
        if is_unrated:
            self._check_unrated(is_english=gaps is not None)
        training.warn_of_uniform_stars()
        groups = entity_groups(corpus)[1] if has_entities(corpus) else None
        network, held_out, outputs, labels = train(
            training, groups, self.max_features, self.lexicon, self.n_jobs
        )
        signals, tuned = outputs.signals(), constants.current()
        estimate = Estimate.of(gaps or clause_gaps(signals), tuned)
        prior = Prior(tuned, "clause", given, estimate, labels)
        return ClauseState(
            network,
            Calibrator.fit(signals, held_out, training.overall, training.truth, groups, prior),
        )

    def _check_unrated(self, *, is_english: bool) -> None:
        if is_english and self.lexicon:
            warn("the corpus has no ratings at all; overall ratings would make the model better")
            return
        cause = "lexicon=False" if is_english else "its text is not in English"
        raise InputError(
            f"the corpus has no overall or aspect ratings, and {cause}, so nothing shows which "
            "words are favourable; add a column of ratings"
        )

    def _unread(self, state: ClauseState, content: Content) -> Unread:
        return state.language_test.unread(content.tokens(self.n_jobs))

    def _read(
        self,
        state: ClauseState,
        corpus: Corpus,
        overall: Floats,
        use: Callable[[Signals, Ints], Any],
    ) -> tuple[Floats, Ints]:
        """What `use` makes of each shard's signals and rows, and the mentions."""
        network = state.network
        inputs = network.inputs(content_of(corpus).tokens(self.n_jobs), self.n_jobs)
        summed, lanes = network.summed, 1 + state.calibrator.n_aspects

        def read(reviews: Ints) -> tuple[NDArray[Any], NDArray[Any]]:
            outputs = Outputs(*run(inputs, summed, reviews, overall, lanes))
            return use(outputs.signals(), reviews), outputs.mentions[:, 1:].astype(np.int64)

        shards = steps(np.arange(len(corpus), dtype=np.int64), inputs.offsets, summed.width)
        values, mentions = zip(*map_shards(read, shards, self.n_jobs), strict=True)
        return np.concatenate(values), np.concatenate(mentions)

    def _rate(self, state: ClauseState, corpus: Corpus, overall: Floats) -> tuple[Floats, Ints]:
        def stars(signals: Signals, rows: Ints) -> Floats:
            return state.calibrator.review_stars(signals, overall[rows])

        return self._read(state, corpus, overall, stars)

    def _entity_terms(
        self, state: ClauseState, corpus: Corpus, overall: Floats
    ) -> tuple[Floats, Ints]:
        unread = self._unread(state, content_of(corpus)).reviews

        def terms(signals: Signals, rows: Ints) -> Floats32:
            return state.calibrator.entity_terms(signals, overall[rows], unread[rows])

        return self._read(state, corpus, overall, terms)

    def _entity_stars(self, state: ClauseState, sums: Floats, reviews: Floats) -> EntityStars:
        return state.calibrator.entity_stars(sums, reviews)

    def _find_evidence(
        self, state: ClauseState, content: Content, overall: Floats
    ) -> EvidenceArrays:
        centre = state.calibrator.centre
        return find_evidence(
            state.network, content.tokens(), state.calibrator.n_aspects, centre, self.n_jobs
        )

    def _top_phrases(self, state: ClauseState, aspect: int, n: int) -> list[RatedPhrase]:
        return Typical(state.network, aspect).phrases(n, state.calibrator.centre)

    def _top_words(self, state: ClauseState, aspect: int, n: int, role: str) -> list[str]:
        return Typical(state.network, aspect).words(n, role)

    def _pack(self, state: ClauseState) -> dict[str, Any]:
        return state.network.pack() | state.calibrator.pack()

    def _unpack(self, record: Record, setting: Setting) -> ClauseState:
        n_aspects = len(setting.aspects)
        return ClauseState(Network.unpack(record, n_aspects), Calibrator.unpack(record, n_aspects))


def clause_gaps(signals: Signals) -> Gaps:
    """The network's own evidence on the bias, for text that is not English."""
    sums = (part.sum(axis=0, dtype=np.float64) for part in (signals.contrast, signals.attention))
    return Gaps("clause", *sums)
