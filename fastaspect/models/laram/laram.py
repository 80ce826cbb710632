"""LARAM (Wang, Lu and Zhai, 2011), reconstructed from a short description."""

from dataclasses import dataclass
from typing import Any, Literal, NamedTuple

import numpy as np

from fastaspect._kernels.layout import padded
from fastaspect._utils.arrays import Floats, Ints, normalised, sum_by_group
from fastaspect._utils.limits import MAX_ASPECTS, MAX_TABLE_CELLS, check_limit
from fastaspect._utils.storage import Record
from fastaspect._utils.threads import Workers
from fastaspect.corpus.access import content_of, entity_groups
from fastaspect.corpus.content import Content
from fastaspect.corpus.corpus import Corpus
from fastaspect.errors import InputError, warn
from fastaspect.models.base.estimator import Estimator
from fastaspect.models.base.results import EvidenceArrays, RatedPhrase
from fastaspect.models.base.setting import Setting
from fastaspect.models.base.training import Training
from fastaspect.models.base.unread import UNKNOWN_WORDS, Unread, sampled_sums
from fastaspect.models.laram.inference import Inference
from fastaspect.models.laram.predictor import Predictor
from fastaspect.models.laram.solver import Solver
from fastaspect.models.laram.tables import WordTables
from fastaspect.models.laram.vocabulary import WordVocabulary
from fastaspect.models.phrase.typical import TypicalPhrases


class WordFit(NamedTuple):
    tables: WordTables
    typical: TypicalPhrases


@dataclass(eq=False, repr=False, kw_only=True)
class LARAM(Estimator[WordFit]):
    """Latent aspect rating analysis: a comparison model that also weighs the aspects.

    It is an LDA over words. An aspect's rating sums that aspect's sentiment weights over the words
    assigned to it, and the overall rating is Gaussian around the aspects' ratings, weighted for
    each review. It learns from overall ratings alone, and needs no tagger.

    Parameters
    ----------
    seeds, max_iter, random_state, n_jobs, progress, callback
        As for every model.
    tol : float
        Stop once the bound gains less than this share of itself; 0 runs all `max_iter` iterations.
    unit : {"clause", "word"}
        The words of a clause share one topic, or each word has its own, as in the paper.
    use_overall : bool
        Centre a review's ratings on its overall rating, or on the one that its text predicts.
    spread : float
        How much of the differences between a review's aspects is kept; the paper keeps 1.
    n_background : int
        Topics with no seeds, which are left out of the results.
    min_count : int
        Rarer words are ignored; small corpora use less.
    alpha : float
        The Dirichlet prior on a review's topics.
    smoothing : float
        Each topic is drawn to the corpus's word frequencies by this many times its usual size.
    ridge : float
        The precision of the Gaussian prior on the sentiment weights.
    weight_variance : float
        The variance of a review's weights, each as a multiple of the aspect's usual weight.

    Attributes
    ----------
    aspects_ : list of str
        The aspects, in the order of the columns of every result.
    language_ : str
    scale_, aspect_scale_ : (lowest, highest)
        The scale of the overall ratings in training, and that of the ratings that it gives.
    n_iter_ : int
    trace_ : float array (n_iter_,)
        The objective after each EM iteration.

    Examples
    --------
    >>> import fastaspect as fa
    >>> planted = fa.sample_corpus(500)
    >>> model = fa.LARAM(planted.seeds).fit(planted.corpus)
    >>> model.aspect_weights(planted.corpus, by="entity").shape
    (20, 3)
    """

    max_iter: int = 30
    tol: float = 1e-6
    unit: Literal["clause", "word"] = "clause"
    use_overall: bool = True
    spread: float = 0.4
    n_background: int = 1
    min_count: int = 10
    alpha: float = 1.0
    smoothing: float = 3.0
    ridge: float = 3.0
    weight_variance: float = 0.25

    _method = "laram"

    def _check_parameters(self) -> None:
        super()._check_parameters()
        self._check_number("tol", 0)
        self._check_choice("unit", ("clause", "word"))
        self._check_choice("use_overall", (True, False))
        self._check_number("spread", 0, 100)
        self._check_number("n_background", 0, MAX_ASPECTS, whole=True)
        self._check_number("min_count", 1, whole=True)
        self._check_number("alpha", 1e-3, 1e6)
        self._check_number("smoothing", 0, 1e6)
        self._check_number("ridge", 1e-3, 1e6)
        self._check_number("weight_variance", 1e-6, 100)

    def _fit(self, training: Training) -> WordFit:
        training.require_overall("LARAM")
        training.warn_of_uniform_stars()
        content, n_aspects = content_of(training.corpus), len(training.setting.aspects)
        counted = WordVocabulary.count(
            content.tokens(self.n_jobs), training.setting, self.min_count
        )
        vocabulary, n_topics = counted.vocabulary, n_aspects + self.n_background
        if vocabulary.words:
            training.report_seeds(counted.found, learns_from_labels=False)
        else:
            warn("the corpus has no words, so the model rates from overall ratings alone")
        cells = 8 * len(vocabulary.words) * padded(n_topics)
        check_limit("the size of the model's tables (raise min_count)", cells, MAX_TABLE_CELLS)
        mean = float(np.nanmean(training.overall))
        inference = self._inference(vocabulary, n_topics, content, training.overall - mean)
        solver = Solver(inference, counted, self.smoothing, self.ridge, training.generator())
        with Workers(self.n_jobs) as workers:
            solver.warm_up(workers)
            for _ in range(self.max_iter):
                training.step(solver.iterate(workers))
                # The sentiments first move in the second iteration.
                recent = training.trace[2:][-2:]
                if len(recent) == 2 and np.ptp(recent) < self.tol * abs(recent[1]):
                    break
        tables = solver.tables(mean)
        predictor = Predictor(tables, inference, self.spread, self.n_jobs)
        return WordFit(tables, predictor.typical_phrases())

    def _inference(
        self, vocabulary: WordVocabulary, n_topics: int, content: Content, ratings: Floats
    ) -> Inference:
        tokens = content.tokens(self.n_jobs)
        return Inference(
            tokens,
            vocabulary.index(tokens),
            ratings.astype(np.float32),
            vocabulary.n_common,
            n_topics,
            self.unit == "word",
            self.alpha,
            self.weight_variance,
        )

    def _predictor(self, state: WordFit, content: Content, overall: Floats) -> Predictor:
        tables, n_topics = state.tables, state.tables.counts.shape[1]
        inference = self._inference(tables.vocabulary, n_topics, content, overall - tables.mean)
        return Predictor(tables, inference, self.spread, self.n_jobs)

    def _visible_overall(self, overall: Floats) -> Floats:
        return overall if self.use_overall else np.full_like(overall, np.nan)

    def _unread(self, state: WordFit, content: Content) -> Unread:
        """Reviews with no more known words than unknown ones."""
        tokens = content.tokens(self.n_jobs)
        is_word = np.array([word[:1].isalpha() for word in tokens.words], np.float32)
        votes = np.where(state.tables.vocabulary.index(tokens) >= 0, is_word, -is_word)
        unread = sampled_sums(tokens, votes) <= 0
        return Unread.of(unread, tokens, UNKNOWN_WORDS)

    def _rate(self, state: WordFit, corpus: Corpus, overall: Floats) -> tuple[Floats, Ints]:
        shown = self._visible_overall(overall)
        reviews = self._predictor(state, content_of(corpus), shown).reviews()
        centre = np.where(np.isnan(shown), reviews.overall, shown)
        return centre[:, None] + reviews.particular, reviews.mentions

    def aspect_weights(self, corpus: Corpus, by: Literal["review", "entity"] = "review") -> Floats:
        """How much each review, or each entity's guests, weigh each aspect. Rows sum to 1.

        An aspect gains weight in a review whose overall rating sides with what it says of that
        aspect. A review with no overall rating, or no evidence, gets the corpus's usual weights.

        Parameters
        ----------
        corpus : Corpus
        by : {"review", "entity"}
            An entity's row is the mean over its reviews, in the order of `rate_entities`.
        """
        if by not in ("review", "entity"):
            raise InputError(f"by must be 'review' or 'entity'; got {by!r:.40}")
        fitted, overall = self._prepare(corpus)
        if by == "review":
            return self._predictor(fitted.state, content_of(corpus), overall).reviews().weights
        entities, groups = entity_groups(corpus)
        return normalised(sum_by_group(self.aspect_weights(corpus), groups, len(entities)))

    def _find_evidence(self, state: WordFit, content: Content, overall: Floats) -> EvidenceArrays:
        return self._predictor(state, content, self._visible_overall(overall)).evidence()

    def _top_phrases(self, state: WordFit, aspect: int, n: int) -> list[RatedPhrase]:
        return state.typical.of_aspect(aspect)[:n]

    def _top_words(self, state: WordFit, aspect: int, n: int, role: str) -> list[str]:
        tables = state.tables
        scores = (tables.head_scores() if role == "head" else tables.modifier_scores())[:, aspect]
        best = np.argsort(-scores, kind="stable")[:n].tolist()
        return [tables.vocabulary.words[word] for word in best if scores[word] > 0]

    def _pack(self, state: WordFit) -> dict[str, Any]:
        return state.tables.pack() | state.typical.pack()

    def _unpack(self, record: Record, setting: Setting) -> WordFit:
        n_aspects = len(setting.aspects)
        tables = WordTables.unpack(record, setting.language, n_aspects)
        return WordFit(tables, TypicalPhrases.unpack(record, n_aspects))
