"""SATM (Wang and Ester, 2014), reconstructed from the RABI paper's description."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from fastaspect._kernels.layout import padded
from fastaspect._utils.arrays import Floats, normalised, sum_by_group
from fastaspect._utils.limits import MAX_TABLE_CELLS, check_limit
from fastaspect.corpus.access import entity_groups
from fastaspect.models.base.priors import level_frequencies, near_diagonal
from fastaspect.models.base.training import Training
from fastaspect.models.phrase.data import PhraseData
from fastaspect.models.phrase.gibbs.base import GibbsModel, first_levels, first_topics, joint_of
from fastaspect.models.phrase.gibbs.chain import Documents, by_length
from fastaspect.models.phrase.gibbs.phrase_levels import PhraseLevelChain
from fastaspect.models.phrase.gibbs.polarity import check_lexicon, polarities_of
from fastaspect.models.phrase.joint import Joint


@dataclass(eq=False, repr=False, kw_only=True)
class SATM(GibbsModel):
    """The sentiment-aligned topic model: a comparison model that needs only overall ratings.

    An entity is the document. Each phrase has an aspect, which gives its head, and a rating. Both
    give its modifier and that modifier's polarity, which keeps the ratings in order. It also takes
    the parameters of `ARIM` from `seed_weight` on.

    Parameters
    ----------
    lexicon : mapping of str to float, optional
        Modifiers with a positive or a negative score; any other is neutral. By default the
        polarities are induced from the overall ratings.
    rating_weight : float
        The pull of an entity's aspect ratings toward the distribution of its overall ratings, as a
        share of its phrases.

    Attributes
    ----------
    aspects_ : list of str
        The aspects, in the order of the columns of every result.
    language_ : str
    scale_, aspect_scale_ : (lowest, highest)
        The scale of the overall ratings in training, and that of the ratings that it gives.
    n_iter_ : int
    trace_ : float array (n_iter_,)
        The objective after each sweep.

    Examples
    --------
    >>> import fastaspect as fa
    >>> planted = fa.sample_corpus(500)
    >>> fa.SATM(planted.seeds).fit(planted.corpus).rate_entities(planted.corpus).ratings.shape
    (20, 3)
    """

    seed_weight: float = 1.0
    lexicon: Mapping[str, float] | None = None
    rating_weight: float = 1.0

    _method = "satm"
    _reads_text_only = True

    @property
    def _averages_phrases(self) -> bool:
        return True

    def _check_parameters(self) -> None:
        super()._check_parameters()
        self._check_number("rating_weight", 0, 1e6)
        check_lexicon(self.lexicon)

    def _learn(self, training: Training, data: PhraseData) -> Joint:
        training.require_overall("SATM")
        levels, n_topics, random = data.overall_levels, data.n_topics, training.generator()
        frequencies = level_frequencies(data.overall_level, levels)
        # Given a review's own overall rating, and then without it.
        nearby = np.vstack([near_diagonal(levels, levels), np.ones(levels.count)])
        has_entities = training.corpus.entities is not None
        if has_entities:
            documents, shares = _by_entity(training, data, frequencies)
        else:
            reviews = by_length(np.diff(data.phrases.offsets))
            documents = Documents.of(data.phrases, data.overall_level[reviews], reviews)
            shares = normalised(nearby * frequencies)

        sizes = np.bincount(documents.contexts, np.diff(documents.offsets), len(shares))
        weights = 1 + self.rating_weight * sizes / n_topics
        prior = np.repeat((weights[:, None] * shares)[..., None], n_topics, axis=2)
        topics = first_topics(documents, data, random)
        chain = PhraseLevelChain(
            documents,
            self._sampling(data),
            topics,
            first_levels(documents, topics, prior, random),
            prior,
            polarities_of(self.lexicon, training, data),
        )
        self._run_chain(chain, training)

        counts = chain.sentiments.mean_counts.transpose(1, 0, 2) + prior
        places = counts.sum(axis=0, keepdims=True)
        if has_entities:
            places = np.concatenate([places, counts])
        priors = normalised(places[:, None] * nearby[..., None], axis=2)
        tables = chain.heads.estimate(), chain.modifiers.estimate()
        return joint_of(data, levels, *tables, priors.reshape(-1, levels.count, n_topics))


def _by_entity(
    training: Training, data: PhraseData, frequencies: Floats
) -> tuple[Documents, Floats]:
    """The entities as documents, and each one's distribution of overall ratings."""
    entities, groups = entity_groups(training.corpus)
    n_levels, lengths = len(frequencies), np.diff(data.phrases.offsets)
    cells = (len(entities) + 1) * (n_levels + 1) * n_levels * padded(data.n_topics)
    check_limit("the size of SATM's tables for these entities", cells, MAX_TABLE_CELLS)
    sizes = np.bincount(groups, lengths, len(entities)).astype(np.int64)
    order = by_length(sizes)
    reviews = np.lexsort((groups, sizes[groups]))
    documents = Documents.of(data.phrases, order.astype(np.int32), reviews, sizes[order])
    ratings = sum_by_group(np.eye(n_levels + 1)[data.overall_level, :-1], groups, len(entities))
    return documents, normalised(ratings + frequencies)
