"""Time and peak memory of `fastaspect fit` on a file, and on one ten times as long.

    python -m bench.scaling [METHOD...]

The long file repeats the hotels under new names, with some long words respelled in each
copy, so that the vocabulary grows too.
"""

import csv
import os
import re
import subprocess
import sys
import tempfile
import time
import zlib
from pathlib import Path

import numpy as np

from bench.common import print_table
from training.rated import hotels

METHODS = ["clause", "rabi", "ra", "arid", "arim", "qplsa", "satm", "graos", "laram"]


def write_copies(path: Path, copies: int) -> None:
    corpus = hotels("all")
    table = np.column_stack([corpus.overall, *corpus.aspect_ratings.values()])
    ratings = np.where(np.isnan(table), "", np.nan_to_num(table).astype(int).astype(str)).tolist()
    long_word = re.compile(r"[a-z]{9,}")
    with open(path, "w", encoding="utf-8", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(["hotel", "text", "overall", *corpus.aspect_ratings])
        for copy in range(copies):
            for hotel, text, stars in zip(corpus.entities, corpus.texts, ratings, strict=True):
                if copy and zlib.crc32(text[:40].encode()) % 2:
                    text = long_word.sub(rf"{'bcdfghjklm'[copy % 10]}\g<0>", text, count=4)
                writer.writerow([f"{hotel}-{copy}", text, *stars])


def fit(path: Path, method: str) -> tuple[float, float]:
    """Seconds and peak gigabytes, on one thread."""
    command = [sys.executable, "-m", "fastaspect", "fit", path, "--method", method, "--jobs", "1"]
    command += ["--seeds", "hotels", "-o", path.with_suffix(".npz")]
    start = time.perf_counter()
    child = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    _, status, usage = os.wait4(child.pid, 0)
    child.returncode = status
    if status:
        sys.exit(f"fitting {method} on {path.name} failed")
    return time.perf_counter() - start, usage.ru_maxrss / 2**20


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        files = {copies: Path(folder, f"copies-{copies}.csv") for copies in (1, 10)}
        # In a child, or the fits would start from this process's peak memory.
        code = "import sys; from bench.scaling import *; write_copies(Path(sys.argv[1]), {})"
        for copies, path in files.items():
            subprocess.run([sys.executable, "-c", code.format(copies), path], check=True)
        rows = []
        for method in sys.argv[1:] or METHODS:
            # One short run may fall in a slow or a quick spell, so there are two on either side.
            runs = [fit(files[copies], method) for copies in (1, 1, 10, 1, 1)]
            time_10, peak_10 = runs.pop(2)
            time_1, peak_1 = np.mean(runs, axis=0)
            times = f"{time_1:.1f}", f"{time_10:.0f}", f"{time_10 / time_1:.1f}"
            rows.append(
                (method, *times, f"{peak_1:.2f}", f"{peak_10:.2f}", f"{peak_10 / peak_1:.1f}")
            )
            print(*rows[-1], file=sys.stderr)
    header = ["Method", "Seconds, 1×", "10×", "Growth", "GB, 1×", "10×", "Growth"]
    print_table("Fitting from a CSV file", header, rows)


if __name__ == "__main__":
    main()
