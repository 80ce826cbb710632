"""The base of the models that read (head, modifier) phrases."""

from abc import abstractmethod
from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np

from fastaspect._utils.arrays import Floats, Ids, Ints, divide, normalised, row_of_each
from fastaspect._utils.columns import Entity, as_entities
from fastaspect._utils.limits import MAX_ASPECTS
from fastaspect._utils.storage import Record
from fastaspect.corpus.access import content_of, entity_groups
from fastaspect.corpus.content import Content
from fastaspect.corpus.corpus import Corpus
from fastaspect.errors import InputError
from fastaspect.models.base.estimator import Estimator
from fastaspect.models.base.results import EntityStars, EvidenceArrays, Posterior, RatedPhrase
from fastaspect.models.base.setting import Setting
from fastaspect.models.base.training import Training
from fastaspect.models.base.unread import NO_PHRASES, Unread, unwarned
from fastaspect.models.phrase.data import PhraseData, phrase_data
from fastaspect.models.phrase.joint import Joint, Reading
from fastaspect.models.phrase.typical import TypicalPhrases

# In a review's rating, the prior weighs as much as this many phrases.
_PRIOR_PHRASES = 1.0
# Many short reviews have no phrase, in any language, so it takes this share of them to warn.
_MOST_WITHOUT_PHRASES = 0.5


@dataclass(frozen=True, eq=False)
class PhraseFit:
    """`entities` are those with priors of their own in the joint, in the order of those."""

    joint: Joint
    typical: TypicalPhrases
    entities: list[Entity]


@dataclass(eq=False, repr=False, kw_only=True)
class PhraseModel(Estimator[PhraseFit]):
    """A subclass learns a `Joint`; reading, explaining and saving it are done here."""

    min_count: int = 5
    n_background: int = 1
    seed_weight: float = 2.0

    _learns_from_labels: ClassVar[bool] = False
    # Set where a phrase's level is its review's overall rating. Given that rating, the words would
    # change nothing, so such a model reads phrases as if it were missing.
    _reads_text_only: ClassVar[bool] = False

    @property
    def _averages_phrases(self) -> bool:
        """Whether an entity's rating is over its phrases (RABI's Eq. 21) or over its reviews."""
        return False

    @abstractmethod
    def _learn(self, training: Training, data: PhraseData) -> Joint: ...

    def _check_parameters(self) -> None:
        super()._check_parameters()
        self._check_number("min_count", 1, whole=True)
        self._check_number("n_background", 0, MAX_ASPECTS, whole=True)
        self._check_number("seed_weight", 0, 1e6)

    def _fit(self, training: Training) -> PhraseFit:
        data = self._data(training)
        joint = self._learn(training, data)
        training.warn_of_uniform_stars()
        has_own_priors = len(joint.priors) > joint.overall_levels.count + 1
        entities = entity_groups(training.corpus)[0] if has_own_priors else []
        phrases = content_of(training.corpus).phrases()
        typical = TypicalPhrases.of(joint, phrases, training.phrase_weights, data.n_aspects)
        return PhraseFit(joint, typical, entities)

    def _data(self, training: Training) -> PhraseData:
        phrases = content_of(training.corpus).phrases(self.n_jobs)
        settings = self.min_count, self.n_background, self.seed_weight
        return phrase_data(
            training, phrases, *settings, learns_from_labels=self._learns_from_labels
        )

    def _unread(self, state: PhraseFit, content: Content) -> Unread:
        indexed = state.joint.vocabulary.index(content.phrases(self.n_jobs), unknown_modifiers=True)
        unread = np.diff(indexed.offsets) == 0
        if content.source == "phrases":
            return Unread(unread, int(unread.sum()), NO_PHRASES, _MOST_WITHOUT_PHRASES)
        return Unread.of(unread, content.tokens(), NO_PHRASES, _MOST_WITHOUT_PHRASES)

    def _contexts(self, state: PhraseFit, overall: Floats, entities: list[Entity] | None) -> Ids:
        """Each review's row of the joint's priors. An unseen entity takes the shared rows."""
        levels = state.joint.overall_levels
        contexts = levels.index(overall)
        if state.entities and entities:
            place = {entity: index + 1 for index, entity in enumerate(state.entities)}
            places = np.array([place.get(entity, 0) for entity in entities], np.int32)
            contexts += places * (levels.count + 1)
        return contexts

    def _read(
        self, state: PhraseFit, corpus: Corpus, overall: Floats, *, hard: bool = False
    ) -> tuple[Reading, Floats]:
        """The aspects' part of each review's reading, and its ratings before any text is read."""
        joint, aspects = state.joint, slice(len(self.aspects_))
        phrases = content_of(corpus).phrases(self.n_jobs)
        indexed = joint.vocabulary.index(phrases, unknown_modifiers=True)
        contexts = self._contexts(state, self._visible_overall(overall), corpus.entities)
        *sums, log_likelihood = joint.read(indexed, contexts, hard=hard, n_jobs=self.n_jobs)
        mass, weighted_stars, mentions = (table[:, aspects] for table in sums)
        reading = Reading(mass, weighted_stars, mentions, log_likelihood)  # type: ignore[arg-type]
        prior_contexts = self._contexts(state, overall, corpus.entities)
        return reading, joint.expected_stars[prior_contexts, aspects]

    def _visible_overall(self, overall: Floats) -> Floats:
        return np.full_like(overall, np.nan) if self._reads_text_only else overall

    def _rate(self, state: PhraseFit, corpus: Corpus, overall: Floats) -> tuple[Floats, Ints]:
        reading, expected = self._read(state, corpus, overall)
        stars = (reading.weighted_stars + _PRIOR_PHRASES * expected) / (
            reading.mass + _PRIOR_PHRASES
        )
        return stars, reading.mentions.astype(np.int64)

    def _entity_terms(
        self, state: PhraseFit, corpus: Corpus, overall: Floats
    ) -> tuple[Floats, Ints]:
        if not self._averages_phrases:
            return super()._entity_terms(state, corpus, overall)
        reading, expected = self._read(state, corpus, overall)
        terms = np.stack([reading.weighted_stars, reading.mass, expected], axis=1)
        return terms, reading.mentions.astype(np.int64)

    def _entity_stars(self, state: PhraseFit, sums: Floats, reviews: Floats) -> EntityStars:
        if not self._averages_phrases:
            return super()._entity_stars(state, sums, reviews)
        weighted_stars, mass, expected = sums.transpose(1, 0, 2)
        return EntityStars(divide(weighted_stars, mass, expected / reviews[:, None]))

    def _find_evidence(self, state: PhraseFit, content: Content, overall: Floats) -> EvidenceArrays:
        joint, phrases = state.joint, content.phrases(self.n_jobs)
        assert phrases.spans is not None
        indexed = joint.vocabulary.index(phrases, unknown_modifiers=True)
        reviews = row_of_each(indexed.offsets)
        contexts = self._contexts(state, self._visible_overall(overall), None)[reviews]
        topics, weights, stars = joint.read_each(*indexed[:2], contexts, self.n_jobs).best()
        # What the words say counts in a highlight, whatever stars the reviewer gave.
        no_overall = np.full_like(contexts, joint.overall_levels.count)
        alone = joint.read_each(*indexed[:2], no_overall, self.n_jobs)
        rows = np.arange(len(topics))
        usual = joint.expected_stars[no_overall, topics]
        said = divide(alone.weighted_stars[rows, topics], alone.mass[rows, topics], usual)
        clear = (said > usual + 0.1) | (said < usual - 0.4)
        spans = phrases.spans[indexed.origins]
        spans = np.stack([spans.min(axis=1), spans.max(axis=1)], axis=1)
        evidence = EvidenceArrays(
            reviews, spans, topics, stars, weights, clear * weights * (said - usual)
        )
        return EvidenceArrays(*(column[topics < len(self.aspects_)] for column in evidence))  # type: ignore[arg-type]

    def _top_phrases(self, state: PhraseFit, aspect: int, n: int) -> list[RatedPhrase]:
        return state.typical.of_aspect(aspect)[:n]

    def _top_words(self, state: PhraseFit, aspect: int, n: int, role: str) -> list[str]:
        joint = state.joint
        prior = joint.unrated_prior
        if role == "head":
            words, weights = joint.vocabulary.heads, joint.heads * prior.sum(axis=0)
        else:
            words, weights = joint.vocabulary.modifiers, (joint.modifiers * prior).sum(axis=1)
        # Frequent in the aspect, and more so than elsewhere: "good" is typical of nothing.
        shares = normalised(weights)[:, aspect]
        order = np.argsort(-weights[:, aspect] * shares, kind="stable")
        if role == "head":
            order = order[weights[order].argmax(axis=1) == aspect]
        return [words[index] for index in order[:n].tolist()]

    def posterior(self, head: str, modifier: str, overall: float | None = None) -> Posterior:
        """The aspect and rating of one pair: Eqs. 19 and 20 of the RABI paper.

        With `overall`, on the training scale, the posterior is conditioned on that rating.
        """
        pair = Corpus.from_phrases(
            [[(head, modifier)]], [overall], language=self.language_, scale=self.scale_
        )
        with unwarned():
            fitted, stars = self._prepare(pair)
        joint, n_aspects = fitted.state.joint, len(self.aspects_)
        indexed = joint.vocabulary.index(content_of(pair).phrases(), unknown_modifiers=True)
        weights = joint.priors[joint.overall_levels.index(stars)[0]].astype(np.float64)
        if len(indexed.heads):
            weights *= joint.heads[indexed.heads[-1]]
            weights *= joint.tables.modifiers[indexed.modifiers[-1], :, : weights.shape[1]]
        shares = normalised(weights.ravel()).reshape(weights.shape).T
        ratings = self.aspect_scale_.from_stars(joint.stars.T[:n_aspects])
        best = int(shares[:n_aspects].sum(axis=1).argmax())
        rating = float(
            self.aspect_scale_.from_stars(normalised(shares[best]) @ joint.stars[:, best])
        )
        background = float(shares[n_aspects:].sum())
        return Posterior(self.aspects_[best], rating, shares[:n_aspects], ratings, background)

    def log_likelihood(self, corpus: Corpus) -> float:
        """The mean of log p(head, modifier | overall rating) over the phrases of known words."""
        fitted, overall = self._prepare(corpus)
        joint = fitted.state.joint
        indexed = joint.vocabulary.index(content_of(corpus).phrases(self.n_jobs))
        if not len(indexed.heads):
            raise InputError("the corpus has no phrase whose words the model knows")
        contexts = joint.overall_levels.index(overall)
        reading = joint.read(indexed, contexts, hard=False, n_jobs=self.n_jobs)
        return float(reading.log_likelihood.sum(dtype=np.float64) / len(indexed.heads))

    def _pack(self, state: PhraseFit) -> dict[str, Any]:
        return {**state.joint.pack(), **state.typical.pack(), "entities": state.entities}

    def _unpack(self, record: Record, setting: Setting) -> PhraseFit:
        joint = Joint.unpack(record, len(setting.aspects))
        entities = as_entities(record.value("entities", list))
        if len(joint.priors) != (joint.overall_levels.count + 1) * (len(entities) + 1):
            raise InputError("its priors do not match its entities")
        return PhraseFit(joint, TypicalPhrases.unpack(record, len(setting.aspects)), entities)
