"""Rebuild docs/images/report.png from the demo. Needs Chromium and Pillow.

Run it as `python -m scripts.screenshot_report`.
"""

import io
import sys
import tempfile
from contextlib import closing
from pathlib import Path

from PIL import Image

from fastaspect import cli
from tests.report.browsers import Chromium

PICTURE = Path(__file__).resolve().parent.parent / "docs" / "images" / "report.png"
WIDTH = 1240


def main() -> None:
    if Chromium.program() is None:
        sys.exit("Chromium is not on PATH.")
    with tempfile.TemporaryDirectory() as folder, closing(Chromium(folder)) as browser:
        page = Path(folder) / "demo.html"
        cli.main(["demo", "-o", str(page)])
        browser.open(page, WIDTH, height=2000)
        height = int(browser.box("#aspects .aspect:nth-child(5)")["bottom"])
        picture = Image.open(io.BytesIO(browser.screenshot())).crop((0, 0, WIDTH, height))
    # A palette makes the file much smaller, with no visible loss.
    picture.convert("RGB").quantize(256).save(PICTURE, optimize=True)
    print(f"{PICTURE}: {PICTURE.stat().st_size:,} bytes")


if __name__ == "__main__":
    main()
