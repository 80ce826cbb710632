"""Protocol T, and the sheets on which a judge rates aspects and themes.

    python -m bench.themes [--peers]
    python -m bench.themes --sheets FOLDER [FILE...]

The peers need `pip install --group peers`. themes-rubric.md says how the sheets are judged.
"""

import argparse
import random
import tempfile
import warnings
from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

import fastaspect as fa
from bench.common import print_table
from fastaspect.corpus.access import content_of
from training.data import data_dir
from training.general.topics import LARGEST, purity_and_placed, theme_groups

TOPIC_FILES = "bags", "banking77", "boots", "televisions"
JUDGED = {
    "bank-apps": "exports/bank-apps.csv.xz",
    "smart-speaker": "exports/smart-speaker.tsv",
    "airline-seats": "exports/airline-seats.csv",
    "employers": "exports/employers.csv.xz",
    "professors": "general/reviews/professors.csv.xz",
    "food-delivery": "general/reviews/food-delivery.csv.xz",
    "clothing": "general/reviews/clothing.csv.xz",
    "firms": "general/reviews/firms.csv.xz",
    "broker": "exports/broker-three-languages.csv.xz",
}
_TOPIC_TEXTS, _JUDGED_WORDS = 1500, 40_000


def topic_file(name: str) -> tuple[list[str], list[str]]:
    frame = pd.read_csv(data_dir() / "topics" / f"{name}.csv.xz", keep_default_na=False)
    frame = frame.sample(min(len(frame), _TOPIC_TEXTS), random_state=0)
    return frame["text"].tolist(), frame["label"].tolist()


def _grouped(numbers: Sequence[int]) -> list[set[int]]:
    return [set(np.flatnonzero(np.equal(numbers, n)).tolist()) for n in set(numbers) - {-1}]


def bertopic(texts: list[str], **options: Any) -> list[set[int]]:
    from bertopic import BERTopic
    from umap import UMAP

    # BERTopic's own settings for UMAP, with a fixed seed.
    umap = UMAP(15, 5, "cosine", min_dist=0.0, random_state=0)
    return _grouped(BERTopic(umap_model=umap, **options).fit_transform(texts)[0])


def k_means(texts: list[str]) -> list[set[int]]:
    from sklearn.cluster import KMeans

    from bench.opinion_peers import MINILM, in_batches

    vectors = in_batches(MINILM, texts)
    vectors /= np.linalg.norm(vectors, axis=1, keepdims=True)
    return _grouped(KMeans(LARGEST, n_init=5, random_state=0).fit_predict(vectors).tolist())


def protocol_t(*, peers: bool) -> None:
    methods = {"fastaspect": theme_groups, "  fast network": partial(theme_groups, network="fast")}
    if peers:
        methods |= {"BERTopic": bertopic, "MiniLM and k-means": k_means}
    files, rows = list(map(topic_file, TOPIC_FILES)), []
    for name, method in methods.items():
        scores = [purity_and_placed(method(texts), labels) for texts, labels in files]
        rows.append(
            [name, *np.mean(scores, axis=0), *("{:.2f}, {:.2f}".format(*s) for s in scores)]
        )
    print_table("Protocol T", ["", "Purity", "Placed", *TOPIC_FILES], rows)


def judged_corpus(name: str) -> fa.Corpus:
    """The file's reviews in a random order, as many as have 40,000 words."""
    if (path := data_dir() / JUDGED[name]).parent.name == "exports":
        corpus = fa.read_reviews(path)
    else:
        # Some of these texts hold a carriage return with no quotation marks around it.
        corpus = fa.Corpus.from_texts(pd.read_csv(path, lineterminator="\n")["text"])
    corpus = corpus[np.random.default_rng(0).permutation(len(corpus))]
    return corpus[: int(np.searchsorted(content_of(corpus).tokens().offsets, _JUDGED_WORDS))]


def _listed(found: fa.Findings, count: int) -> Iterator[str]:
    for number, row in enumerate(found.themes().to_pandas().head(count).itertuples(), 1):
        yield f"{number}. {row.theme} ({row.sentiment}, {row.reviews} reviews)"


def _specific_complaints(found: fa.Findings) -> pd.DataFrame:
    """A row for each complaining clause that is no mere verdict, with its aspects."""
    analysed, opinions = found._analysed, found._analysed.opinions
    clauses = analysed.encoder.clauses(analysed.tokens)
    rows = analysed.complaints.opinions
    rows = rows[~np.isin(opinions.first[rows], clauses.first[clauses.vague])]
    spans, names = analysed.spans(rows), [*found.aspects, ""]
    texts = [
        analysed.texts[r][a:b] for r, (a, b) in zip(opinions.reviews[rows], spans, strict=True)
    ]
    aspects = [names[aspect] for aspect in opinions.aspects[rows]]
    frame = pd.DataFrame({"clause": opinions.first[rows], "text": texts, "aspect": aspects})
    return frame.groupby("clause").agg(text=("text", "first"), aspects=("aspect", list))


def write_sheet(name: str, folder: Path) -> list[object]:
    """Returns the two figures that need no judge."""
    corpus, draw = judged_corpus(name), random.Random(0)
    found = fa.analyse(corpus, n_jobs=-1)
    opinions, lines = found.opinions().to_pandas(), [f"# {name}", "## A", *found.aspects, "## B"]
    opinions = opinions.drop_duplicates(["review", "start", "theme"])
    for heading, theme in zip(_listed(found, 15), found.themes().to_dict()["theme"], strict=False):
        own = opinions["text"][opinions["theme"] == theme].tolist()
        lines += [
            heading,
            *(f"   - {' '.join(t.split())}" for t in draw.sample(own, min(len(own), 20))),
        ]
    complaints = _specific_complaints(found)
    placed = complaints[complaints["aspects"].map(any)]
    chosen = placed.sample(min(len(placed), 40), random_state=0).itertuples()
    lines += ["## C", *(f"- [{draw.choice(r.aspects)}] {' '.join(r.text.split())}" for r in chosen)]
    first, second = (fa.analyse(corpus[start::2], n_jobs=-1) for start in (0, 1))
    lines += ["## D", "First half:", *_listed(first, 15), "Second half:", *_listed(second, 25)]
    (folder / f"{name}.md").write_text("\n".join(lines) + "\n", encoding="utf-8")

    with tempfile.TemporaryDirectory() as temporary:
        first.save_themes(path := Path(temporary, "themes.toml"))
        later = fa.analyse(corpus, themes=path, n_jobs=-1).opinions().to_pandas()
    before = first.opinions().to_pandas().dropna(subset="theme").groupby("review")["theme"].agg(set)
    after = later.groupby("review")["theme"].agg(set)
    kept = np.mean([themes <= after.get(2 * review, set()) for review, themes in before.items()])
    table = found.themes().to_pandas()
    print(name, found.aspects, table["theme"][table["sentiment"] == "complaint"][:10].tolist())
    return [name, len(corpus), len(placed) / len(complaints), float(kept)]


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("--peers", action="store_true")
    parser.add_argument("--sheets", metavar="FOLDER", type=Path)
    parser.add_argument("files", nargs="*", default=list(JUDGED))
    arguments = parser.parse_args()
    warnings.simplefilter("ignore", fa.FastaspectWarning)
    if arguments.sheets is None:
        protocol_t(peers=arguments.peers)
        return
    arguments.sheets.mkdir(parents=True, exist_ok=True)
    rows = [write_sheet(name, arguments.sheets) for name in arguments.files]
    header = ["", "Reviews", "Complaints with an aspect", "Reviews that keep their saved themes"]
    print_table("Without a judge", header, rows)


if __name__ == "__main__":
    main()
