"""Says what a search that found nothing had tested, and how large a change it could have seen."""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from fastaspect.analysis.analysed import Topic
from fastaspect.analysis.findings.change_search import step_tests
from fastaspect.analysis.findings.following import RATING, Follower
from fastaspect.analysis.findings.phrasing import counted, listed, percent
from fastaspect.analysis.findings.shares import FALSE_ALARMS, Contrast, is_large_gap

# A change counts as one that can be seen if it would be found this often.
_POWER = 0.8
_SHARES_TRIED = 200


def what_was_tested(
    follower: Follower, topics: Sequence[Topic], tests: dict[str, float], *, is_largest: bool
) -> str:
    """`is_largest` says that the follower's is the largest of several groups."""
    is_read, axis = follower.analysed.counted[follower.reviews], follower.axis
    unit = axis.name if axis.is_time else f"“{axis.name}” value"
    count = len(np.unique(follower.steps[is_read]))
    if count < 2:
        return f"No change could be looked for: the readable reviews have {counted(count, unit)}."
    kinds = Counter(topic.kind for topic in topics)
    named = listed([counted(kinds[kind], kind) for kind in ("aspect", "theme") if kinds[kind]])
    followed = [f"complaints on {named}"] * bool(named) + ["all complaints together"]
    followed += ["the overall rating"] * any(topic is RATING for topic in topics)
    over = f"{counted(int(is_read.sum()), 'review')} over {counted(count, unit)}"
    over += ", in the largest group" * is_largest
    aspects = [topic for topic in topics if topic.kind == "aspect"]
    commonest = max(aspects, key=lambda t: len(follower.places(t.reviews)), default=None)
    examples = []
    for topic in [follower.analysed.complaints, *([] if commonest is None else [commonest])]:
        share = len(follower.places(topic.reviews)) / is_read.sum()
        if least := _least_share(follower, share, tests[topic.kind]):
            what = "all complaints" if topic.kind == "all" else f"those on {topic.name}"
            examples.append(f"in {what} from {percent(share)} to {percent(least)} of reviews")
    if not examples:
        return f"Too little to tell whether anything changed: {over} could show no rise."
    rise = "lasting rise from the middle on" if axis.ordered else "rise at a typical value"
    return (
        f"No change is more than chance in {listed(followed)} ({over}). The least {rise} that "
        f"would show at least 4 times in 5 is one {', or '.join(examples)}."
    )


def _least_share(follower: Follower, share: float, tests: float) -> float | None:
    """The least share that the later half would need, beside `share` in the earlier half."""
    from scipy.special import ndtri

    is_read = follower.analysed.counted[follower.reviews]
    steps, strata = follower.steps[is_read], follower.strata[is_read]
    present, sizes = np.unique(steps, return_counts=True)
    if follower.axis.ordered:
        middle = int(np.abs(np.cumsum(sizes)[:-1] - len(steps) / 2).argmin())
        is_inside = steps > present[middle]
    else:
        is_inside = steps == present[np.argsort(sizes, kind="stable")[len(sizes) // 2]]
    totals = np.bincount(strata)
    inside = np.bincount(strata[is_inside], minlength=len(totals))
    split = Contrast.of(0 * inside, inside, 0 * totals, totals)
    if not split.weight:
        return None
    part = float(np.clip(split.reviews / totals[(inside > 0) & (inside < totals)].sum(), 0, 1))
    raised = np.linspace(share, 1, _SHARES_TRIED + 1)[1:]
    pooled = part * raised + (1 - part) * share
    by_chance = np.sqrt(pooled * (1 - pooled) / split.weight)
    spread = np.sqrt(
        ((1 - part) * raised * (1 - raised) + part * share * (1 - share)) / split.weight
    )
    height = -ndtri(FALSE_ALARMS / (2 * tests * step_tests(len(present))))
    is_seen = raised - share > height * by_chance + ndtri(_POWER) * spread
    is_seen &= is_large_gap(share, raised)
    return float(raised[is_seen.argmax()]) if is_seen.any() else None
