"""Mistakes, closed pipes, Ctrl-C and full disks."""

import errno
import io
import os
import signal
import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace

import pytest

import fastaspect as fa

RATE = "rate sample.csv --model hotels"
posix = pytest.mark.skipif(os.name != "posix", reason="needs signals and resource limits")


@pytest.mark.parametrize(
    ("command", "cause"),
    [
        ("grade", "invalid choice"),
        ("demo --save-sample ten.csv", "exists already"),
        (f"{RATE} --ent hotel", "unrecognized arguments: --ent"),
        ("rate absent.csv --model hotels", "absent.csv: "),
        ("rate . --model hotels", "is a folder"),
        ("rate empty.csv --model hotels", "empty.csv has no reviews"),
        ("rate sample.csv --model motels", "neither a file nor a bundled model (hotels)"),
        ("rate sample.csv --model ten.csv", "not a saved model"),
        ("rate ten.csv --model hotels --scale 1-5", "row 2, column 'overall': '9' is off the"),
        ("rate ten.csv --model hotels --scale 1-5", "--scale 1-10"),
        ("rate latin.csv --model hotels", "--encoding cp1252"),
        ("rate bare.csv --model hotels --by month", "name it with --date"),
        (f"{RATE} --text body", "no column 'body'; its columns are 'hotel', 'date', 'text'"),
        (f"{RATE} --by city", "no column 'city'"),
        (f"{RATE} --by review --by month", "goes with no other"),
        (f"{RATE} --by entity --keep date", "--keep goes with --by review"),
        (f"{RATE} --scale 5", "such as 1-10"),
        (f"{RATE} --scale 1-100000", "past the limit"),
        (f"{RATE} --jobs 0", "number of threads"),
        (f"{RATE} --language English", "language must be a code"),
        (f"{RATE} --encoding klingon", "no encoding 'klingon'"),
        (f"{RATE} -o out.docx", "end its name in .csv"),
        (f"{RATE} -o absent/out.csv", "there is no folder"),
        (f"{RATE} -o sample.csv", "is an input of this command"),
        ("fit sample.csv --seeds m.toml -o m.toml", "is an input of this command"),
        (f"{RATE} --levels Good", "two or more different levels"),
        ("label sample.csv -o ten.csv", "may hold corrections"),
        ("label sample.csv --save-seeds s.csv -o ./s.csv", "give each a file of its own"),
        ("summary sample.csv --save-seeds s.csv -o s.csv", "give each a file of its own"),
        ("fit bare.csv -o m.npz", "--seeds"),
        ("fit sample.csv --seeds motels -o m.npz", "neither a file nor a bundled set"),
        ("fit sample.csv --seeds 4 -o m.npz", "--method rabi"),
        ("fit sample.csv --seeds 9999 --method rabi -o m.npz", "past the limit"),
        ("fit sample.csv --seeds hotels --aspect spa=room -o m.npz", "--aspect names 'spa'"),
        ("fit sample.csv --bias room -o m.npz", "room=-0.1"),
        ("fit sample.csv --bias spa=1 -o m.npz", "bias names 'spa'"),
        ("fit sample.csv --max-iter 0 -o m.npz", "max_iter"),
        ("fit sample.csv -o -", "cannot write to standard output"),
        ("evaluate bare.csv --model hotels", "--aspect NAME=COLUMN"),
        ("mismatches bare.csv --model hotels", "name it with --overall"),
        ("explain fine --model hotels --stars 9", "off the model's scale"),
    ],
)
def test_a_mistake_is_one_line_and_writes_nothing(run, command, cause):
    Path("empty.csv").touch()
    Path("m.toml").write_text('room = ["room"]')
    Path("bare.csv").write_text("text\nFine room\n")
    Path("ten.csv").write_text("text,overall\nFine room,9\n")
    Path("latin.csv").write_bytes("text\nCafé\n".encode("cp1252"))
    before = {path: path.read_bytes() for path in Path().iterdir()}
    status, out, err = run(command)
    assert (status, out) == (2, "")
    assert err.splitlines()[-1].startswith("fastaspect: error: ")
    assert cause in err.splitlines()[-1]
    assert {path: path.read_bytes() for path in Path().iterdir()} == before


def test_control_characters_in_a_header_do_not_reach_the_terminal(run):
    Path("own.csv").write_text("text,a\x1b[2J\nFine,4\n")
    _, out, err = run("fit own.csv --method lookup -o m.npz")
    assert "a�[2J" in err
    assert "\x1b" not in out + err


def as_in_a_shell():
    signal.signal(signal.SIGINT, signal.SIG_DFL)


def start(command, **options):
    source = str(Path(fa.__file__).parent.parent)
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE} | options
    words = [sys.executable, "-m", "fastaspect", *command.split()]
    return subprocess.Popen(words, env=os.environ | {"PYTHONPATH": source}, **pipes)


@posix
@pytest.mark.parametrize("command", ["demo", f"{RATE} --by review"])
def test_a_closed_pipe_ends_quietly(command):
    reading, writing = os.pipe()
    os.close(reading)
    with start(command, stdout=writing) as process:
        os.close(writing)
        err = process.communicate(timeout=120)[1].decode()
    assert process.returncode == 0
    assert [
        line for line in err.splitlines() if not line.startswith(("sample.csv:", "Read "))
    ] == []


@posix
@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM])
def test_rate_streams_and_a_signal_leaves_nothing(stop):
    command = "rate - --model hotels -o out.csv"
    with start(command, stdin=subprocess.PIPE, preexec_fn=as_in_a_shell) as process:
        process.stdin.write(b"text\n" + b"The room was clean and the staff were kind.\n" * 50_000)
        process.stdin.flush()
        # Rows are on disk while the input is still open.
        assert any(path.stat().st_size for path in Path().glob(".*.tmp"))
        process.send_signal(stop)
        assert process.wait(timeout=120) == 128 + stop
        assert len(process.stderr.readlines()) == 1
    assert os.listdir() == ["sample.csv"]


@posix
@pytest.mark.parametrize(
    ("command", "name", "needs"),
    [
        (f"{RATE} --by review", "out.csv", "csv"),
        (f"{RATE} --by review", "out.parquet", "pyarrow"),
        (f"{RATE} --by review", "out.xlsx", "openpyxl"),
        ("fit sample.csv --method rabi", "model.npz", "csv"),
    ],
)
def test_a_full_disk_leaves_the_old_file_whole(command, name, needs):
    pytest.importorskip(needs)
    resource = pytest.importorskip("resource")

    def cap_files():
        resource.setrlimit(resource.RLIMIT_FSIZE, (2000, 2000))

    Path(name).write_text("old")
    with start(f"{command} -o {name}", preexec_fn=cap_files) as process:
        err = process.communicate(timeout=120)[1].decode()
    assert process.returncode == 2
    assert err.splitlines()[-1].startswith("fastaspect: error: ")
    assert "Traceback" not in err
    assert Path(name).read_text() == "old"
    assert sorted(os.listdir()) == sorted([name, "sample.csv"])


@posix
def test_ctrl_c_during_the_imports_prints_nothing():
    # The working folder comes first on the path, so this stands in for a slow import of NumPy.
    Path("numpy.py").write_text("import time\nprint(flush=True)\ntime.sleep(120)\n")
    with start("demo", preexec_fn=as_in_a_shell) as process:
        process.stdout.readline()
        process.send_signal(signal.SIGINT)
        assert process.communicate(timeout=120) == (b"", b"")
    assert process.returncode == -signal.SIGINT


@pytest.mark.parametrize(
    ("command", "stream", "mode"),
    [("rate - --model hotels -o sample.csv", "stdin", "r"), (RATE, "stdout", "a")],
)
def test_an_input_is_not_written_through_a_redirection(
    run, sample, monkeypatch, command, stream, mode
):
    before = sample.read_bytes()
    with sample.open(mode) as file, monkeypatch.context() as patch:
        patch.setattr(sys, stream, file)
        status, _, err = run(command)
    assert (status, sample.read_bytes()) == (2, before)
    assert "an input of this command" in err


@posix
def test_a_log_behind_dev_stdout_is_appended_to(run):
    Path("log").write_text("earlier\n")
    with open("log", "ab") as log, start(f"{RATE} -o /dev/stdout", stdout=log) as process:
        process.communicate(timeout=120)
    assert Path("log").read_text() == "earlier\n" + run(RATE).out


@posix
def test_closed_standard_error_leaves_the_output(run):
    with start(RATE, stderr=None, preexec_fn=lambda: os.close(2)) as process:
        assert process.communicate(timeout=120)[0].decode() == run(RATE).out
    assert process.returncode == 0


@pytest.mark.parametrize("stream", ["input", "output"])
def test_a_closed_stream_that_is_needed_is_named(run, monkeypatch, stream):
    with monkeypatch.context() as patch:
        patch.setattr(sys, "std" + stream.removesuffix("put"), None)
        status, _, err = run("rate - --model hotels")
    assert (status, err) == (2, f"fastaspect: error: standard {stream} is closed\n")


@pytest.mark.parametrize(("platform", "expected"), [("win32", 0), ("linux", 2)])
def test_a_closed_pipe_as_windows_reports_it(run, monkeypatch, platform, expected):
    class ClosedPipe(io.BytesIO):
        def write(self, _):
            raise OSError(errno.EINVAL, "Invalid argument")

    with monkeypatch.context() as patch:
        patch.setattr(sys, "stdout", io.TextIOWrapper(ClosedPipe()))
        patch.setattr("fastaspect.cli.output.sys", SimpleNamespace(**vars(sys)))
        patch.setattr("fastaspect.cli.output.sys.platform", platform)
        assert run(RATE).status == expected
