"""Rebuild docs/images/report.png from the bundled sample and model. Needs Chromium and Pillow."""

import csv
import os
import shutil
import subprocess
import sys
import tempfile
from datetime import date
from pathlib import Path

from PIL import Image

import fastaspect as fa

SAMPLE = Path(fa.__file__).parent / "data" / "sample.csv"
PICTURE = Path(__file__).resolve().parent.parent / "docs" / "images" / "report.png"
FLAGS = [
    "--headless",
    "--disable-gpu",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-lcd-text",
    "--hide-scrollbars",
    "--window-size=1200,1204",
]


def quarters() -> list[str]:
    with SAMPLE.open(encoding="utf-8", newline="") as file:
        days = [date.fromisoformat(row["date"]) for row in csv.DictReader(file)]
    return [f"{day.year}-Q{(day.month + 2) // 3}" for day in days]


def main() -> None:
    chromium = shutil.which("chromium") or shutil.which("chromium-browser")
    if chromium is None:
        sys.exit("Chromium is not on PATH.")
    model = fa.load_pretrained("hotels")
    corpus = fa.read_reviews(SAMPLE, entity="hotel", aspects=model.aspects_)
    with tempfile.TemporaryDirectory() as folder:
        page = Path(folder) / "report.html"
        fa.write_report(model, corpus, page, periods=quarters(), title="Six fictional hotels")
        flags = [*FLAGS, f"--user-data-dir={folder}/profile", f"--screenshot={PICTURE}"]
        if hasattr(os, "geteuid") and os.geteuid() == 0:
            flags.append("--no-sandbox")  # Chromium does not start as root without it.
        subprocess.run([chromium, *flags, page.as_uri()], check=True, capture_output=True)
    # A palette makes the file much smaller, with no visible loss.
    Image.open(PICTURE).convert("RGB").quantize(256).save(PICTURE, optimize=True)
    print(f"{PICTURE}: {PICTURE.stat().st_size:,} bytes")


if __name__ == "__main__":
    main()
