"""GeneralRater: any domain and any named aspect, with no fitting."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from numbers import Integral
from typing import Any, ClassVar, Self

import numpy as np

from fastaspect._utils.arrays import Floats, Ints
from fastaspect._utils.storage import Record
from fastaspect.corpus.access import content_of
from fastaspect.corpus.content import Content
from fastaspect.corpus.corpus import Corpus
from fastaspect.corpus.labels import Labels, Opinions
from fastaspect.corpus.scale import Scale
from fastaspect.errors import NotFittedError
from fastaspect.models.base.calibrator import Calibrator
from fastaspect.models.base.estimator import Estimator
from fastaspect.models.base.opinions import Read, TextEncoder
from fastaspect.models.base.rater import Fitted
from fastaspect.models.base.results import EntityStars, EvidenceArrays, RatedPhrase
from fastaspect.models.base.setting import Setting
from fastaspect.models.base.training import Training, given_bias
from fastaspect.models.base.unread import Unread
from fastaspect.models.general.encoder import Encoder
from fastaspect.models.general.fitting import TYPICAL_WORDS, adapted, starting_state
from fastaspect.models.general.learning import learn, most_informative, uncertainty
from fastaspect.models.general.opinions import read_opinions
from fastaspect.models.general.proposal import proposed_seeds
from fastaspect.models.general.reading import Reading
from fastaspect.models.general.signals import Mentions, overall_from_text
from fastaspect.models.general.state import GeneralState
from fastaspect.models.general.typical import Typical
from fastaspect.models.general.unread import nothing_to_read, unread_of
from fastaspect.models.general.weights import NetworkName, Weights, bundled_weights, check_network
from fastaspect.seeds.sets import SeedsLike, check_seeds
from fastaspect.text import tokenize
from fastaspect.text.languages import AUTO

_STARS = Scale(1, 5)
_TO_END = np.array([0, 1])


@dataclass(eq=False, repr=False, kw_only=True)
class GeneralRater(Estimator[GeneralState]):
    """Finds praise and complaints on any aspect that you name, and needs no fitting or stars.

    It reads English, Chinese, Dutch, French, German, Indonesian, Italian, Portuguese, Russian,
    Spanish and Turkish, with networks that come with the library. Seeds may be in any of them.
    `fit` is optional: it adapts the model to a corpus, and learns from corrections.

    Parameters
    ----------
    seeds : list of str, mapping of str to list of str, str or int, optional
        The aspects' names, or words for each, or the name of a bundled set or of a seeds file.
        Given a number or nothing, the model must be fitted: it then takes the aspects that the
        corpus has labels or ratings for, or else proposes some. A name may be a description, such
        as "whether it is a fake".
    network : "fast" or "accurate"
        The accurate network is a small transformer, which understands more and is far slower.
    bias : mapping of str to float, optional
        The mean overall rating minus the mean rating of an aspect, if it is known. By default
        `fit` estimates it from the text.
    max_iter : int
        The most iterations in learning from corrections.
    random_state : int or None
        Unused, as nothing is random.
    n_jobs : int, optional
        Threads. None is one, and -1 is one a core. The result does not depend on it.
    progress : bool
        Show a progress bar in fitting, and while the accurate network reads.
    callback : function, optional
        Gets a `Step` after each iteration.

    Attributes
    ----------
    aspects_ : list of str
        The aspects, in the order of the columns of every result.
    language_ : str
        "auto", or after `fit` the corpus's. It reads any corpus in that corpus's own language.
    scale_, aspect_scale_ : (lowest, highest)
        1 to 5, or after `fit` the corpus's scales.
    n_iter_ : int
    trace_ : float array (n_iter_,)
        Minus the loss on the corrections after each iteration; a single 0 if there were none.

    Examples
    --------
    >>> import fastaspect as fa
    >>> model = fa.GeneralRater(["battery", "screen"])
    >>> review = fa.Corpus.from_texts(["Gorgeous display, but it never holds a charge."])
    >>> [(clause.aspect, clause.rating > 3) for clause in model.explain(review)[0]]
    [('screen', True), ('battery', False)]
    """

    network: NetworkName = "fast"
    bias: Mapping[str, float] | None = None

    _method: ClassVar[str] = "general"
    _learns_unaided: ClassVar[bool] = True
    _ignores_stars: ClassVar[bool] = True

    def _check_parameters(self) -> None:
        super()._check_parameters()
        check_network(self.network)

    def _weights(self) -> Weights:
        check_network(self.network)
        return bundled_weights(self.network)

    def _encoder(self, state: GeneralState) -> Encoder:
        return Encoder(state.weights, self.n_jobs, progress=self.progress)

    @property
    def _network(self) -> NetworkName:
        return self._fitted.state.weights.network

    @property
    def _reading_language(self) -> str:
        return AUTO

    @property
    def _fitted(self) -> Fitted[GeneralState]:
        if "_result" in vars(self):
            return self._result
        if self.seeds is None or isinstance(self.seeds, Integral):
            raise NotFittedError(
                "this GeneralRater has no aspects yet: name them, as in "
                "GeneralRater(['battery', 'screen']), or call fit to have some proposed"
            )
        # Kept until the parameters change, as a seeds file is read here.
        key, start = vars(self).get("_start", (None, None))
        if key != (parameters := repr((self.seeds, self.bias, self.network))):
            setting = Setting(check_seeds(self.seeds), AUTO, _STARS, _STARS)
            bias = given_bias(self.bias, setting)
            start = Fitted(setting, [], starting_state(self._weights(), setting.seeds, bias))
            self._start = parameters, start
        assert isinstance(start, Fitted)
        return start

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name != "_start"}

    def fit(self, corpus: Corpus, opinions: Opinions | None = None) -> Self:
        """Adapt to a corpus's words, stars and aspect ratings, and return the model.

        Parameters
        ----------
        corpus : Corpus
        opinions : mapping of str to column, optional
            Corrections to learn from. For some of the aspects, a cell for each review:
            "positive", "negative", "neutral", "" for not mentioned, or None for not labelled.
        """
        seeds = self.seeds
        if seeds is None and opinions is not None and hasattr(opinions, "keys"):
            seeds = list(opinions)
        training = self._training(corpus, seeds=seeds)
        if opinions is not None:
            training.labels = Labels.of(opinions, training.setting.aspects, len(corpus))
        return self._run(training)

    def _setting(self, seeds: SeedsLike, corpus: Corpus) -> Setting:
        if isinstance(seeds, Integral):
            seeds = proposed_seeds(corpus, int(seeds), " in seeds", self.network)
        elif seeds is None:
            seeds = list(corpus.aspect_ratings) or proposed_seeds(
                corpus, None, " in seeds", self.network
            )
        return replace(Setting.of(seeds, corpus), language=corpus.language)

    def _fit(self, training: Training) -> GeneralState:
        bias = given_bias(self.bias, training.setting)
        state = starting_state(self._weights(), training.setting.seeds, bias)
        encoder = Encoder(state.weights, self.n_jobs, progress=self.progress, remember=True)
        if labels := training.labels:
            rows = np.flatnonzero(labels.labelled.any(axis=1))
            corrections = learn(
                encoder,
                state.aspects,
                content_of(training.corpus).tokens(self.n_jobs).take(rows),
                Labels(labels.labelled[rows], labels.signs[rows]),
                max_iter=self.max_iter,
                step=training.step,
            )
            state = state._replace(corrections=corrections)
        if not training.trace:
            training.step(0.0)
        return adapted(state, training, bias, encoder)

    def predict_overall(self, corpus: Corpus) -> Floats:
        """Each review's overall rating from its text alone, on `scale_`.

        Examples
        --------
        >>> import fastaspect as fa
        >>> corpus = fa.Corpus.from_texts(["Works like a charm!", "It broke in a week."])
        >>> (fa.GeneralRater(["price"]).predict_overall(corpus) > 3).tolist()
        [True, False]
        """
        fitted, _ = self._prepare(corpus)
        state = fitted.state
        reading = self._read(state, content_of(corpus))
        stars = overall_from_text(reading, state.to_stars, state.calibrator.centre)
        return fitted.setting.scale.from_stars(stars)

    def _most_informative(self, corpus: Corpus, n: int) -> Ints:
        """The rows of the reviews whose labels would teach the most."""
        state, tokens = self._prepare(corpus)[0].state, content_of(corpus).tokens(self.n_jobs)
        parts = self._encoder(state).map_logits(
            lambda logits: uncertainty(state.corrected(logits)), state.aspects, tokens
        )
        rows = most_informative(np.concatenate(parts), corpus.texts or (), n)
        if not len(rows):
            raise nothing_to_read(tokens, corpus.language, state.weights.table)
        return rows

    def _check_language(self, setting: Setting, corpus: Corpus) -> None:
        """The texts themselves show whether they can be read."""

    def _unread(self, state: GeneralState, content: Content) -> Unread:
        tokens = content.tokens(self.n_jobs)
        return unread_of(tokens, content.language, state.weights.table)

    def _read(self, state: GeneralState, content: Content) -> Reading:
        return state.read(content.tokens(self.n_jobs), self._encoder(state))

    def _opinions(self, corpus: Corpus, encoder: TextEncoder | None = None) -> Read:
        state = self._prepare(corpus)[0].state
        if not isinstance(encoder, Encoder) or encoder.weights is not state.weights:
            encoder = self._encoder(state)
        return read_opinions(state, content_of(corpus).tokens(), encoder)

    def _rate(self, state: GeneralState, corpus: Corpus, overall: Floats) -> tuple[Floats, Ints]:
        said = Mentions.of(self._read(state, content_of(corpus)))
        signals, mentions = state.signals(said, overall)
        return state.calibrator.review_stars(signals, overall), mentions

    def _entity_terms(
        self, state: GeneralState, corpus: Corpus, overall: Floats
    ) -> tuple[Floats, Ints]:
        said = Mentions.of(self._read(state, content_of(corpus)))
        terms, mentions = state.entity_terms(said, overall)
        return terms.astype(np.float64), mentions

    def _entity_stars(self, state: GeneralState, sums: Floats, reviews: Floats) -> EntityStars:
        return state.calibrator.entity_stars(sums, reviews)

    def _find_evidence(
        self, state: GeneralState, content: Content, overall: Floats
    ) -> EvidenceArrays:
        reading, spans = self._read(state, content), content.tokens().spans
        assert spans is not None
        found = reading.evidence()
        # The start of the first token, and the end of the last.
        return found._replace(spans=spans.take(2 * found.spans - _TO_END))

    def _evidence_anywhere(self, corpus: Corpus) -> Iterator[tuple[int, EvidenceArrays]]:
        """Finding the spans would take a second pass over the texts."""
        state, content = self._prepare(corpus)[0].state, content_of(corpus)
        for first, block in content.tokens(self.n_jobs).blocks():
            yield first, state.read(block, self._encoder(state)).evidence()

    def _typical(self, state: GeneralState, aspect: int) -> Typical:
        def read(texts: Sequence[str]) -> Reading:
            return state.read(tokenize(texts, "en"), Encoder(state.weights, self.n_jobs))

        words = state.words or state.weights.table.vocabulary.words[:TYPICAL_WORDS]
        return Typical(read, [word for word in words if word[:2].isalpha()], aspect)

    def _top_phrases(self, state: GeneralState, aspect: int, n: int) -> list[RatedPhrase]:
        return self._typical(state, aspect).phrases(n)

    def _top_words(self, state: GeneralState, aspect: int, n: int, role: str) -> list[str]:
        return self._typical(state, aspect).words(n, role)

    def _pack(self, state: GeneralState) -> dict[str, Any]:
        return state.pack()

    def _unpack(self, record: Record, setting: Setting) -> GeneralState:
        return GeneralState.unpack(record, setting.seeds)

    def _pack_for_entities(self, state: GeneralState) -> dict[str, Any]:
        return state.calibrator.pack()

    def _unpack_for_entities(self, record: Record, setting: Setting) -> GeneralState:
        state = starting_state(self._weights(), setting.seeds, given_bias(None, setting))
        return state._replace(calibrator=Calibrator.unpack(record, len(setting.seeds)))
