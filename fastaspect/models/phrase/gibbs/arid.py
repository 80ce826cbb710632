"""ARID, from Xue, Li and Rishe, "Aspect and Ratings Inference with Aspect Ratings"."""

from dataclasses import dataclass

import numpy as np

from fastaspect._utils.arrays import present_mean
from fastaspect.corpus.scale import Levels
from fastaspect.models.base.training import Training
from fastaspect.models.phrase.data import PhraseData
from fastaspect.models.phrase.gibbs.base import first_levels, first_topics, joint_of
from fastaspect.models.phrase.gibbs.chain import Documents, by_length
from fastaspect.models.phrase.gibbs.labelled import LabelledModel, beta_of
from fastaspect.models.phrase.gibbs.phrase_levels import PhraseLevelChain
from fastaspect.models.phrase.joint import Joint


@dataclass(eq=False, repr=False, kw_only=True)
class ARID(LabelledModel):
    """ARIM's sibling, in which each phrase has a rating of its own.

    A phrase's head comes from its aspect, and its modifier from its rating. The aspect ratings in
    training give the prior of that rating for each aspect and overall rating. It takes the
    parameters of `ARIM`, with `rating_weight` in place of `pooling`.

    Parameters
    ----------
    rating_weight : float
        The weight of that prior (the paper's λ̃) as a multiple of the number of phrases. Much below
        0.1, the phrases' ratings drift away from the stars.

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
    >>> planted = fa.sample_corpus(500, rated=0.4)
    >>> fa.ARID(planted.seeds).fit(planted.corpus).impute(planted.corpus).shape
    (500, 3)
    """

    rating_weight: float = 1.0

    _method = "arid"

    def _check_parameters(self) -> None:
        super()._check_parameters()
        self._check_number("rating_weight", 0, 1e6)

    def _sample(self, training: Training, data: PhraseData, levels: Levels) -> Joint:
        random, truth = training.generator(), training.truth
        # Only the overall rating ties a phrase's level to the stars, so it needs a stand-in.
        overall = np.where(np.isnan(training.overall), present_mean(truth.T), training.overall)
        beta = beta_of(overall, truth, data, levels)
        reviews = by_length(np.diff(data.phrases.offsets))
        documents = Documents.of(data.phrases, data.overall_levels.index(overall[reviews]), reviews)
        topics = first_topics(documents, data, random)
        chain = PhraseLevelChain(
            documents,
            self._sampling(data),
            topics,
            first_levels(documents, topics, beta, random),
            (1 + self.rating_weight * len(topics)) * beta,
        )
        self._run_chain(chain, training)
        modifiers = chain.modifiers.estimate().transpose(0, 2, 1)
        beta = beta_of(training.overall, truth, data, levels)
        return joint_of(data, levels, chain.heads.estimate(), modifiers, beta)
