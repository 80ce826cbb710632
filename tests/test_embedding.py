"""What a host program relies on: quiet imports, fork, signals, flat memory and firm limits."""

import json
import os
import sys
import zipfile

import numpy as np
import pytest

import fastaspect as fa
from fastaspect._utils import limits
from fastaspect.corpus.access import content_of
from fastaspect.models.base.training import Aggregates
from fastaspect.models.phrase.em_solver import Triples
from tests.support import run_python, sample

linux_only = pytest.mark.skipif(sys.platform != "linux", reason="needs fork, /proc and rlimits")
unsanitised = pytest.mark.skipif(
    "libasan" in os.environ.get("LD_PRELOAD", ""), reason="AddressSanitizer holds on to memory"
)
# Programs below start with this: one model of each family of kernels.
PRELUDE = """
import hashlib, os, sys
import fastaspect as fa
from tests.support import make, sample
METHODS = ["general", "clause", "rabi", "arid", "arim", "laram", "graos"]
def digest(n_jobs):
    corpus = fa.Corpus.from_texts(
        sample().texts * 8, list(sample().overall) * 8, n_jobs=n_jobs,
        aspect_ratings={"room": list(sample().aspect_ratings["room"]) * 8},
    )
    models = [make(method, n_jobs=n_jobs, max_iter=3).fit(corpus) for method in METHODS]
    return hashlib.sha256(b"".join(m.predict(corpus).tobytes() for m in models)).hexdigest()
"""


def output_of(code, **environment):
    result = run_python(code, **environment)
    assert result.returncode == 0, result.stderr
    return result.stdout


def test_importing_is_silent_and_loads_nothing_beyond_numpy():
    result = run_python("""
        import json, logging, os, signal, sys, threading, warnings
        import numpy

        def state():
            return [
                dict(os.environ), list(warnings.filters), signal.getsignal(signal.SIGINT),
                threading.active_count(), list(logging.root.handlers), numpy.geterr(),
            ]

        before, modules = state(), set(sys.modules)
        import fastaspect
        assert state() == before
        added = {name.partition(".")[0] for name in set(sys.modules) - modules}
        print(json.dumps(sorted(added - sys.stdlib_module_names)))
    """)
    assert result.stderr == ""
    added = {name for name in json.loads(result.stdout) if "cython" not in name}
    assert added <= {"fastaspect", "numpy"}


def test_names_that_are_imported_on_first_use_act_like_the_others():
    output = output_of("""
        import sys
        import fastaspect as fa
        from fastaspect.models.catalogue import METHODS, model_class
        assert not {"fastaspect.report", "fastaspect.models.phrase.rabi"} & set(sys.modules)
        assert set(fa.__all__) <= set(dir(fa)) and not hasattr(fa, "Rabi")
        from fastaspect import *
        print([model_class(method)._method for method in METHODS] == list(METHODS), RABI.__name__)
    """)
    assert output == "True RABI\n"


def test_the_quick_start_opens_no_socket():
    output = output_of("""
        import sys
        events = set()
        sys.addaudithook(lambda event, _: event.startswith("socket.") and events.add(event))
        from fastaspect.cli import main
        main(["demo"])
        print("sockets:", sorted(events))
    """)
    assert output.endswith("sockets: []\n")


def test_a_missing_extra_is_named(monkeypatch):
    monkeypatch.setitem(sys.modules, "pandas", None)
    with pytest.raises(fa.MissingExtraError, match=r"fastaspect\[pandas\]"):
        fa.Lookup().fit(sample()).rate_entities(sample()).to_pandas()


def test_results_are_equal_across_processes_hash_seeds_and_threads():
    runs = [output_of(f"{PRELUDE}print(digest({n}))", PYTHONHASHSEED=str(n)) for n in (1, 2)]
    assert runs[0] == runs[1] != ""


def test_random_state_zero_is_a_seed_and_none_is_not():
    corpus = sample()
    fits = [fa.RABI(3, random_state=state, max_iter=3).fit(corpus) for state in (0, 0, 1, None)]
    assert [(m.predict(corpus) == fits[0].predict(corpus)).all() for m in fits] == [1, 1, 0, 0]


@linux_only
def test_fit_fork_and_fit_again():
    program = """
first = digest(2)
if not (child := os.fork()):
    os._exit(digest(2) != first)
print(os.waitpid(child, 0)[1], digest(2) == first)
"""
    assert output_of(PRELUDE + program).split() == ["0", "True"]


def test_a_model_and_a_corpus_cross_to_a_spawned_process():
    output = output_of("""
        import multiprocessing
        import fastaspect as fa
        from tests.support import sample
        model = fa.load_pretrained("hotels")
        with multiprocessing.get_context("spawn").Pool(1) as pool:
            print((pool.apply(model.predict, [sample()]) == model.predict(sample())).all())
    """)
    assert output == "True\n"


@linux_only
def test_ctrl_c_ends_a_fit_that_would_never_end():
    program = """
import signal, threading
for method in METHODS[2:]:
    model = make(method, n_jobs=2).fit(sample())
    before = model.predict(sample())
    timer = threading.Timer(0.05, os.kill, [os.getpid(), signal.SIGINT])
    endless = {"tol": 0} if "tol" in model.get_params() else {}
    model.set_params(max_iter=10**9, **endless)
    model.set_params(callback=lambda step: step.number == 1 and timer.start())
    signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        model.fit(sample())
    except KeyboardInterrupt:
        timer.join()
        print((model.predict(sample()) == before).all() and threading.active_count() == 1)
"""
    assert output_of(PRELUDE + program).split() == ["True"] * 5


@linux_only
@unsanitised
def test_ten_thousand_calls_do_not_grow_memory():
    program = """
models = [make(method).fit(sample()) for method in METHODS]
def resident_after(calls):
    for call in calls:
        corpus = fa.Corpus.from_texts([f"The room{call} was clean and the staff friendly."])
        model = models[call % len(models)]
        model.explain(corpus) if call % 5 == 0 else model.predict(corpus)
    with open("/proc/self/statm") as file:
        return int(file.read().split()[1]) * os.sysconf("SC_PAGESIZE")
print(resident_after(range(500)), resident_after(range(500, 10_500)))
"""
    before, after = map(int, output_of(PRELUDE + program).split())
    assert after - before < 2 << 20


@linux_only
@unsanitised
def test_input_past_a_limit_is_refused_under_a_cap_on_memory_and_time(tmp_path):
    with zipfile.ZipFile(tmp_path / "bomb.npz", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("header.npy", b"0" * 1000)
        archive.infolist()[0].file_size = 2 * limits.MAX_UNPACKED_BYTES
    output = output_of(f"""
        import os, resource
        import fastaspect as fa
        from fastaspect._utils import limits
        from tests.support import sample
        corpus, many = sample(), range(limits.MAX_ASPECTS + 1)
        with open("/proc/self/statm") as file:
            cap = int(file.read().split()[0]) * os.sysconf("SC_PAGESIZE") + (100 << 20)
        resource.setrlimit(resource.RLIMIT_AS, (cap, cap))
        resource.setrlimit(resource.RLIMIT_CPU, (60, 60))
        for attempt in (
            lambda: fa.Corpus.from_texts(["x" * (limits.MAX_TEXT_CHARACTERS + 1)] * 1000),
            lambda: fa.extract_phrases(["x" * (limits.MAX_TEXT_CHARACTERS + 1)] * 1000),
            lambda: fa.Corpus.from_texts([""], scale=(1, 10**12)),
            lambda: fa.Corpus.from_texts([""], aspect_ratings={{str(n): [1] for n in many}}),
            lambda: fa.RABI(10**12).fit(corpus),
            lambda: fa.ClauseRater({{str(n): ["room"] for n in many}}).fit(corpus),
            lambda: fa.load({str(tmp_path / "bomb.npz")!r}),
        ):
            try:
                attempt()
            except fa.LimitError as error:
                print("past the limit" in str(error))
    """)
    assert output.split() == ["True"] * 7


def test_counts_stay_exact_past_float32_and_int32():
    corpus = fa.Corpus.from_phrases([[("room", "fine")] * 3], [4])
    aggregates = Aggregates(np.array([2**31, 2**31, 1], np.int64), {}, content_of(corpus).tokens())
    training = fa.RABI({"room": ["room"]})._training(corpus, aggregates)
    data = fa.RABI()._data(training)
    assert data.head_counts.tolist() == [2**32 + 1]
    assert Triples.of(data, data.overall_level, 6).counts.sum() == np.float32(2**32)
