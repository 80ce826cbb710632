"""Wrong content in well-formed saved files, for the loader's tests and its fuzzer."""

import numpy as np

import fastaspect as fa
from tests.compatibility import detailed
from tests.support import fitted, sample

ODD_VALUES = [
    None,
    True,
    -1,
    0,
    1,
    12,
    2**40,
    10**400,
    0.5,
    1e300,
    float("nan"),
    "",
    "x",
    [],
    [1],
    [[]],
    {},
    {"a": 1},
]
ODD_NUMBERS = [0, 1, -1, -2, 7, 255, 2**31 - 1, 1e-45, 1e29, -1e29, np.nan, np.inf]


def mutated(header, members, random):
    def choice(options):
        return list(options)[random.integers(len(options))]

    if random.random() < 0.35:
        holder = header
        key = "values" if random.random() < 0.9 else choice(header)
        while isinstance(holder[key], dict | list) and holder[key] and random.random() < 0.9:
            holder = holder[key]
            key = choice(holder if isinstance(holder, dict) else range(len(holder)))
        if random.random() < 0.15:
            del holder[key]
        else:
            holder[key] = choice(ODD_VALUES)
        return header, members

    name = choice(members)
    array = np.atleast_1d(members[name]).copy()
    axis, kind = random.integers(array.ndim), random.integers(7)
    with np.errstate(all="ignore"):
        odd = np.array(choice(ODD_NUMBERS)).astype(array.dtype)
        if kind == 0:
            array = np.take(array, np.arange(random.integers(array.shape[axis] + 1)), axis)
        elif kind == 1:
            array = np.concatenate([array, array], axis)
        elif kind == 2:
            array = array.astype(choice(["f8", "f4", "i8", "i4", "u1", ">f4"]))
        elif kind == 3:
            array = choice([array.ravel(), array.T, array[::-1], array[None]])
        elif kind == 4:
            array[...] = odd
        elif array.size:
            array.flat[random.integers(array.size)] = odd
    return header, members | {name: array}


def exercise(path):
    """Open a file and use it. Anything but our own error or ratings on the scale is a fault."""
    try:
        loaded = fa.load(path)
        if isinstance(loaded, fa.Findings):
            with np.errstate(all="ignore"):
                loaded.tags(), loaded.opinions(), loaded.summary(), loaded.themes()
            return "usable"
        model, corpus = loaded, sample()[:6]
        if isinstance(loaded, fa.Corpus):
            model, corpus = fitted("rabi"), loaded
        with np.errstate(all="ignore"):
            low, high = model.aspect_scale_
            for ratings in model.predict(corpus), model.rate_entities(corpus).ratings:
                assert ((low <= ratings) & (ratings <= high)).all()
            model.top_phrases(model.aspects_[-1])
            model.top_words(model.aspects_[-1])
            model.explain_entities(corpus)
            if isinstance(model, fa.GeneralRater):
                model.predict(detailed())
    except fa.InputError:
        return "refused"
    return "usable"
