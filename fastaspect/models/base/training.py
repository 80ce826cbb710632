"""What a model is given to learn from in one call of `fit`."""

from collections.abc import Callable, Container, Mapping
from dataclasses import dataclass, field
from numbers import Integral, Real
from typing import NamedTuple

import numpy as np

from fastaspect._utils.arrays import Floats, Ints
from fastaspect.corpus.access import content_of, ratings_table
from fastaspect.corpus.corpus import Corpus
from fastaspect.corpus.labels import Labels
from fastaspect.errors import InputError, warn
from fastaspect.models.base.priors import paired_bias, seen_range
from fastaspect.models.base.results import Step
from fastaspect.models.base.setting import Setting
from fastaspect.seeds.sets import SeedsLike
from fastaspect.text.flat import Tokens

# Enough to estimate the bias of an aspect that one review in 20 mentions to a tenth of a star.
_SAMPLE_TOKENS = 400_000


class Aggregates(NamedTuple):
    """What a corpus of distinct phrases needs beside it to stand for a larger one."""

    # How often each of its phrases occurs in the larger corpus.
    phrase_weights: Ints
    # The larger corpus's rating bias in stars, by aspect.
    bias: Mapping[str, float]
    # Some of its reviews, as `sampled` gives them.
    sample: Tokens


@dataclass(eq=False)
class Training:
    """One call of `fit`. `overall` and `truth` are in stars, with NaN for missing."""

    corpus: Corpus
    setting: Setting
    given_seeds: SeedsLike
    entropy: "np.random.SeedSequence"
    max_iter: int
    listeners: list[Callable[[Step], object]]
    aggregates: Aggregates | None = None
    labels: Labels | None = None
    trace: list[float] = field(default_factory=list)

    def __post_init__(self) -> None:
        self.overall = self.corpus.scale.to_stars(self.corpus.overall)
        self.truth = self.corpus.aspect_scale.to_stars(
            ratings_table(self.corpus, self.setting.aspects)
        )

    @property
    def phrase_weights(self) -> Ints | None:
        """How often each phrase counts, or None if each counts once."""
        return None if self.aggregates is None else self.aggregates.phrase_weights

    @property
    def observed_bias(self) -> Floats:
        """Each aspect's bias in stars, NaN where no review has both ratings."""
        if self.aggregates is None:
            return paired_bias(self.overall, self.truth)
        return np.array([self.aggregates.bias.get(name, np.nan) for name in self.setting.aspects])

    @property
    def unaided(self) -> bool:
        """Whether only the number of aspects was given."""
        return isinstance(self.given_seeds, Integral)

    @property
    def stars_vary(self) -> bool:
        """Whether the overall ratings, if any, span more than one star."""
        seen = seen_range(self.overall)
        return seen is None or bool(np.ptp(seen) > 1)

    def sample(self, n_jobs: int | None) -> Tokens:
        if self.aggregates is not None:
            return self.aggregates.sample
        return sampled(content_of(self.corpus).tokens(n_jobs))

    def generator(self) -> "np.random.Generator":
        """A new random stream."""
        return np.random.default_rng(self.entropy.spawn(1)[0])

    def step(self, objective: float) -> None:
        """Record that an EM iteration, sweep or epoch has ended. Higher objectives are better."""
        self.trace.append(float(objective))
        for listener in self.listeners:
            listener(Step(len(self.trace), self.max_iter, float(objective)))

    def require_overall(self, model: str) -> None:
        if np.isnan(self.overall).all():
            raise InputError(f"{model} learns from overall ratings, and this corpus has none")

    def warn_of_uniform_stars(self) -> None:
        if not self.stars_vary:
            warn(
                "the overall ratings hardly vary, so the model cannot learn from them what tells a "
                "good review from a bad one; fit it on reviews with low and high ratings"
            )

    def report_seeds(
        self, found: Container[str], *, learns_from_labels: bool, among: str = "words"
    ) -> None:
        """Warn of seeds that are not in `found`, and refuse an aspect with nothing to go on."""
        if self.unaided:
            return
        seeds, labelled = self.setting.seeds, np.sum(~np.isnan(self.truth), axis=0)
        for (aspect, words), has_labels in zip(seeds.items(), labelled, strict=True):
            if not any(word in found for word in words) and not (learns_from_labels and has_labels):
                raise InputError(
                    f"no seed of the aspect {aspect!r} is among the corpus's {among} "
                    f"({', '.join(words)}); give words that the reviews use, or drop the aspect"
                )
        missing = dict.fromkeys(w for words in seeds.values() for w in words if w not in found)
        if missing and self.given_seeds is not None:
            warn(f"these seeds are not among the corpus's {among}: {', '.join(missing)}")

    def known_bias(self, given: Mapping[str, float] | None) -> Floats:
        """Each aspect's bias in stars: as given, else from the aspect ratings, else NaN."""
        bias = given_bias(given, self.setting)
        return np.where(np.isnan(bias), self.observed_bias, bias)

    def bias(self, given: Mapping[str, float] | None) -> Floats:
        """For a model that estimates none from the text: `known_bias`, or else 0."""
        aspects, bias = self.setting.aspects, self.known_bias(given)
        unknown = [aspect for aspect, value in zip(aspects, bias, strict=True) if np.isnan(value)]
        if unknown and given is None and not self.unaided:
            warn(
                f"no review has both an overall and an aspect rating for {', '.join(unknown)}, so "
                "this model takes their bias as 0; ClauseRater, GeneralRater and RABI estimate it "
                "from the text"
            )
        return np.nan_to_num(bias)


def sampled(tokens: Tokens) -> Tokens:
    """All reviews of a small corpus, and a fixed draw from a large one."""
    if len(tokens.codes) <= _SAMPLE_TOKENS:
        return tokens
    order = np.random.default_rng(0).permutation(len(tokens.offsets) - 1)
    count = np.searchsorted(np.cumsum(np.diff(tokens.offsets)[order]), _SAMPLE_TOKENS) + 1
    return tokens.take(np.sort(order[:count]))


def given_bias(given: Mapping[str, float] | None, setting: Setting) -> Floats:
    """A `bias` parameter in stars, with NaN for an aspect that it lacks."""
    aspects, star = setting.aspects, setting.aspect_scale.star
    if given is not None and not isinstance(given, Mapping):
        raise InputError(f"bias must map aspects to numbers; got {given!r:.60}")
    bias = np.full(len(aspects), np.nan)
    for aspect, value in (given or {}).items():
        if aspect not in aspects:
            raise InputError(f"bias names {aspect!r}; the aspects are {', '.join(aspects)}")
        if not isinstance(value, Real) or not abs(value) <= 4 * star:
            raise InputError(
                f"the bias of {aspect!r} must be a number within ±{4 * star:g}; got {value!r}"
            )
        bias[aspects.index(aspect)] = value / star
    return bias
