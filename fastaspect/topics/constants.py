"""The tuned numbers of aspects, themes and search.

training.general.topics derives those of themes. Those of aspects were set by reading proposals.
"""

from typing import NamedTuple


class ThemeLimits(NamedTuple):
    # From this fit on, a clause says what a theme's example says.
    member: float
    # How much more a clause needs if it seems to be a mere verdict, or background.
    vague: float
    # From this fit on, one phrase says another. Opposites, such as "too big" and "too small", must
    # stay below it.
    says: float
    # Two phrases are of one theme from this `discovery.likeness` on.
    same: float
    # The fit from which a search lists a clause.
    search: float
    # The least fit of a clause that ends in a phrase's own words, if context can lower it.
    verbatim: float = 0
    # A name is passed over if more than this share of the clauses that fit it are vague.
    verdicts: float = 0.15


class AspectLimits(NamedTuple):
    # The cosine from which a heading counts as covering a clause.
    floor: float = 0.3
    # The cosine from which two headings are one.
    same: float = 0.62
    # The cosine from which a word is a seed of a heading.
    seed: float = 0.5
    # The least share of what a heading covers that no earlier one does.
    new: float = 0.3
    # The least that a heading adds, as a share of what those before it cover.
    least: float = 0.012
    # The same among few clauses, where two or three would make a heading.
    least_of_few: float = 0.022
    # The share of a word's uses in mere verdicts from which it names the thing under review.
    in_verdicts: float = 0.2
    # A heading's worth is the number of training trades that have it, to this power,
    usual: float = 0.2
    # times its count in the reviews to this one.
    own: float = 0.07
    # A complaint counts as so many other clauses.
    complaints: int = 3
    # A word is said in passing if more than this share of the clauses hold it,
    frequent: float = 0.03
    # and its mean cosine to them is lower than this.
    passing: float = 0.4


ASPECTS = AspectLimits()
THEMES = {
    "accurate": ThemeLimits(0.68, 0.08, 0.75, 0.73, 0.68, verbatim=0.8),
    "fast": ThemeLimits(0.64, 1, 0.74, 0.8, 0.48),
    "words": ThemeLimits(0.45, 1, 0.7, 0.76, 0.31),
}
