"""How fast a report of 20,000 hotel reviews opens, and answers a filter or a search.

    python -m bench.page

It needs Chromium or Firefox. A time runs from the reader's action to the page being laid out.
"""

import tempfile
import time
import warnings
from contextlib import closing
from pathlib import Path

import numpy as np

import fastaspect as fa
from bench.common import print_table
from tests.report.browsers import Browser, Chromium, Firefox
from training.data import data_dir

_REVIEWS = 20_000
_TYPE = "words.value = {!r}, words.dispatchEvent(new Event('input'))"
_TICK = "document.querySelectorAll('.menu[data-name={}] [type=checkbox]')[{}].click()"
_FROM = "since.value = {!r}, since.dispatchEvent(new Event('input'))"
ACTIONS = {
    "Search": [_TYPE.format(q) for q in ("t", "the", "noisy", "bed bugs", "rude staff", "pool")],
    "Stars": [_TICK.format("stars", place) for place in range(5)],
    "Name": [_TICK.format("name", place) for place in range(5)],
    "Dates": [_FROM.format(f"{year}-06-01") for year in range(2004, 2009)],
    "A bar's reviews": ["document.querySelector('.bar.praise').click()"],
}


def _milliseconds(browser: Browser, action: str) -> float:
    timed = f"(start => ({action}, document.body.offsetHeight, performance.now() - start))"
    browser.settle()
    return browser.run(f"{timed}(performance.now())")


def _row(browser: Browser, path: Path) -> list[object]:
    cells: list[object] = []
    for actions in ACTIONS.values():
        browser.open(path)
        opened = browser.run("performance.now()")
        browser.run("document.querySelectorAll('.menu summary').forEach(menu => menu.click())")
        # As long as a reader takes to reach the search.
        time.sleep(1)
        times = [_milliseconds(browser, action) for action in actions]
        cells.append(f"{np.median(times):.0f} ({max(times):.0f})")
    return [f"{opened:.0f}", *cells]


def main() -> None:
    warnings.simplefilter("ignore", fa.FastaspectWarning)
    hotels = fa.read_reviews(data_dir() / "tripadvisor" / "train.csv.xz", n_jobs=-1)[:_REVIEWS]
    dates = np.datetime64("2004-01-01") + np.random.default_rng(0).integers(2000, size=_REVIEWS)
    corpus = fa.Corpus.from_texts(
        hotels.texts, hotels.overall, entities=hotels.entities, dates=dates
    )
    with tempfile.TemporaryDirectory() as folder:
        path, rows = Path(folder, "report.html"), []
        fa.write_report(fa.GeneralRater("hotels", n_jobs=-1), corpus, path)
        for kind in filter(lambda kind: kind.program(), (Chromium, Firefox)):
            with closing(kind(tempfile.mkdtemp(dir=folder))) as browser:
                rows.append([kind.__name__, *_row(browser, path)])
                print(*browser.texts("#found"))
        size = path.stat().st_size / 1e6
    title = f"Milliseconds on a page of {size:.1f} MB: the median, and the slowest"
    print_table(title, ["", "Opening", *ACTIONS], rows)


if __name__ == "__main__":
    main()
