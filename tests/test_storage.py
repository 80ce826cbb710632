import io
import os
import pickle
import sys
import zipfile

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import fastaspect as fa
from tests.damage import exercise, mutated
from tests.support import ALL_METHODS, fitted, read_members, run_python, sample, write_members

posix_only = pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX resource limits")


@pytest.fixture
def saved(tmp_path):
    fitted("rabi").save(tmp_path / "model.npz")
    return tmp_path / "model.npz"


def test_truncated_files_are_refused(saved):
    whole = saved.read_bytes()
    for size in range(0, len(whole), len(whole) // 40):
        saved.write_bytes(whole[:size])
        with pytest.raises(fa.FileFormatError, match=r"model\.npz"):
            fa.load(saved)


def test_an_altered_byte_is_refused_or_changes_nothing(saved):
    whole, expected = saved.read_bytes(), fitted("rabi").predict(sample())
    refused = 0
    places = [*range(0, len(whole), len(whole) // 150), *range(len(whole) - 1200, len(whole), 7)]
    for place in places:
        saved.write_bytes(whole[:place] + bytes([whole[place] ^ 0x41]) + whole[place + 1 :])
        try:
            np.testing.assert_array_equal(fa.load(saved).predict(sample()), expected)
        except fa.InputError:
            refused += 1
    assert refused > len(places) / 2


def test_a_newer_file_asks_for_an_upgrade(saved):
    header, members = read_members(saved)
    write_members(saved, header | {"version": 3}, members)
    with pytest.raises(fa.FileFormatError, match=r"version 3.*upgrade"):
        fa.load(saved)


def test_a_header_that_promises_more_than_it_holds_is_refused(saved):
    header, members = read_members(saved)
    promise = {"descr": "<f4", "fortran_order": False, "shape": (2**40, 8)}
    np.lib.format.write_array_header_1_0(buffer := io.BytesIO(), promise)
    write_members(saved, header, members | {"head_table": buffer.getvalue()})
    with pytest.raises(fa.FileFormatError, match="promises"):
        fa.load(saved)


def test_ids_that_disagree_with_the_vocabulary_are_refused(saved):
    header, members = read_members(saved)
    members["bound_heads"][0] = len(members["head_table"])
    write_members(saved, header, members)
    with pytest.raises(fa.FileFormatError, match="bound_heads"):
        fa.load(saved)


class MakesFolder:
    def __init__(self, path):
        self.path = str(path)

    def __reduce__(self):
        return os.mkdir, (self.path,)


def test_loading_never_runs_code(saved, tmp_path):
    header, members = read_members(saved)
    payload = MakesFolder(tmp_path / "ran")
    write_members(saved, header, members | {"trace": np.array([payload])})
    (tmp_path / "pickle.npz").write_bytes(pickle.dumps(payload))
    for path in saved, tmp_path / "pickle.npz":
        with pytest.raises(fa.FileFormatError):
            fa.load(path)
    assert not (tmp_path / "ran").exists()


def test_other_archives_are_refused(tmp_path):
    np.savez(tmp_path / "other.npz", x=np.ones(3))
    with zipfile.ZipFile(tmp_path / "empty.npz", "w"):
        pass
    for name in "other.npz", "empty.npz":
        with pytest.raises(fa.FileFormatError, match="not a saved model"):
            fa.load(tmp_path / name)


@pytest.mark.filterwarnings("ignore::fastaspect.FastaspectWarning")
@pytest.mark.parametrize("kind", [*ALL_METHODS, "texts", "tokens", "phrases"])
@given(st.integers(0, 2**32))
def test_a_well_formed_file_with_wrong_content_is_refused_or_usable(tmp_path_factory, kind, seed):
    path = tmp_path_factory.getbasetemp() / f"damaged-{kind}.npz"
    texts = sample().texts[:5]
    if kind == "phrases":
        fa.Corpus.from_phrases(fa.extract_phrases(texts), [1] * 5, list("aabbc")).save(path)
    elif kind in ("texts", "tokens"):
        fa.Corpus.from_texts(texts, [1] * 5, list("aabbc"), keep_text=kind == "texts").save(path)
    else:
        fitted(kind).save(path)
    write_members(path, *mutated(*read_members(path), np.random.default_rng(seed)))
    assert exercise(path) in ("refused", "usable")


def test_equal_models_give_equal_files(saved, tmp_path):
    fa.load(saved).save(tmp_path / "again.npz")
    assert (tmp_path / "again.npz").read_bytes() == saved.read_bytes()


@posix_only
@pytest.mark.parametrize("killed", [False, True], ids=["full disk", "killed"])
def test_a_save_that_fails_halfway_leaves_the_old_file_whole(saved, killed):
    before = saved.read_bytes()
    result = run_python(f"""
        import resource, signal
        from tests.support import sample
        corpus = sample()
        signal.signal(signal.SIGXFSZ, signal.SIG_DFL if {killed} else signal.SIG_IGN)
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        resource.setrlimit(resource.RLIMIT_FSIZE, (5000, 5000))
        corpus.save({str(saved)!r})
    """)
    assert result.returncode < 0 if killed else "File too large" in result.stderr
    assert saved.read_bytes() == before
    assert killed or list(saved.parent.iterdir()) == [saved]


def test_a_missing_folder_is_reported_under_the_given_name(tmp_path):
    with pytest.raises(FileNotFoundError, match=r"model\.npz"):
        fitted("rabi").save(tmp_path / "absent" / "model.npz")
