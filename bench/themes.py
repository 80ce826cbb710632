"""Purity and coverage of the 20 largest complaint themes. `--peers` needs PyTorch."""

import argparse
from collections import defaultdict
from collections.abc import Iterable
from typing import Any

import fastaspect as fa
from bench import theme_peers
from bench.common import print_table
from bench.opinions import labelled
from fastaspect._utils.arrays import Mask

DOMAINS = "laptops", "shops", "hotels", "courses", "groceries", "restaurants"
LARGEST = 20


def purity_and_coverage(
    reviews: Iterable[int], groups: Iterable[Any], negative: Mask
) -> tuple[float, float]:
    """Each complaint has a review and a group, or None. `negative` is (reviews, labels)."""
    members = defaultdict(set)
    for review, group in zip(reviews, groups, strict=True):
        if group is not None:
            members[group].add(review)
    largest = [negative[sorted(own)] for own in sorted(members.values(), key=len, reverse=True)]
    commonest = sum(labels.sum(axis=0).max() for labels in largest[:LARGEST])
    judged = sum(labels.any(axis=1).sum() for labels in largest[:LARGEST])
    covered = set().union(*sorted(members.values(), key=len, reverse=True)[:LARGEST])
    is_negative = negative.any(axis=1)
    return commonest / judged, is_negative[sorted(covered)].sum() / is_negative.sum()


def scores(domain: str, *, peers: bool = False) -> dict[str, tuple[float, float]]:
    data = labelled(domain, "train")
    found = fa.analyse(fa.Corpus.from_texts(data.texts)).opinions().to_dict()
    complains, negative = found["sentiment"] == "complaint", data.signs == -1
    reviews = found["review"][complains].tolist()
    rows = {"fastaspect": purity_and_coverage(reviews, found["theme"][complains], negative)}
    rows["One theme for all"] = purity_and_coverage(reviews, [0] * len(reviews), negative)
    if peers:
        # The peers find no complaints, so they get ours.
        reviews, clauses = zip(
            *sorted({*zip(reviews, found["text"][complains], strict=True)}), strict=True
        )
        for name, peer in (
            ("TF-IDF and NMF", theme_peers.nmf),
            ("MiniLM and k-means", theme_peers.k_means),
        ):
            for count in LARGEST, 3 * LARGEST:
                groups = [None if group < 0 else group for group in peer(clauses, count).tolist()]
                rows[f"{name}, {count} groups"] = purity_and_coverage(reviews, groups, negative)
    return rows


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--peers", action="store_true")
    peers = parser.parse_args().peers
    found = [scores(domain, peers=peers) for domain in DOMAINS]
    rows = [[name, *("{:.2f}, {:.2f}".format(*each[name]) for each in found)] for name in found[0]]
    print_table("Themes: purity, coverage", ["", *DOMAINS], rows)


if __name__ == "__main__":
    main()
