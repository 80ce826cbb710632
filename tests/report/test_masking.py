"""The personal details that a report hides, and the figures that it leaves."""

import pytest

import fastaspect as fa
from fastaspect.report.masking import MASK, masked
from tests.report.keyword_model import all_text_of, data_of, written


@pytest.mark.parametrize(
    "marked",
    [
        "Write to <jo.o'neil+shop@mail.example.co.uk>.",
        "<jo (at) example (dot) com> or <jo at example dot com>",
        "Call <+44 (0)20 7946 0958> or <(555) 010-0199>, ext. <204>",
        "Tel <06 12 34 56 78>, <06.12.34.56.78>, <555-0100> or <5550100199>",
        "电话<13800138000>，谢谢",
        "Card <4111 1111 1111 1111>, <3782-822463-10005> or the one ending in <4242>",
        "Order <112-1234567-1234567>, order #<4821> and <ZX-100000>",
        "Policy no. <PN/44/B>, booking reference is <X7K9QP>, Bestellnummer <4821>",
        "Parcel <1Z999AA10123456784> and <٠٥٠١٢٣٤٥٦٧>",
        "From 2024-05-31 to 03/06/2024, in 2019-2023, at 10:30-11:45, for 6/26-7/2, in 11/2023",
        "It cost $12500, or 1,299.99, for 10000 steps in room 214 with version 4.12.1.305",
        "I ordered 250 of the RTX3080 @ 20 each, at 100-200 Mbps, in a case 128gb",
    ],
)
def test_what_is_masked(marked):
    parts = marked.replace(">", "<").split("<")
    expected = "".join(MASK * len(part) if i % 2 else part for i, part in enumerate(parts))
    assert masked("".join(parts)) == expected


def test_no_cut_leaves_part_of_a_number_and_a_flag_keeps_them(tmp_path):
    texts = [f"{'Ring 5550 100 199. ' * 400}A bad room, number {n}9876." for n in range(1, 5)]
    corpus = fa.Corpus.from_texts(texts, entities=["jo@example.com", "B07XJ8C8F5"] * 2)
    page = all_text_of(written(tmp_path, corpus))
    assert not any(detail in page for detail in ("5550", "100 199", "9876", "jo@"))
    assert data_of(tmp_path / "report.html")["names"][1] == "B07XJ8C8F5"
    page = all_text_of(written(tmp_path, corpus, keep_details=True))
    assert all(detail in page for detail in ("5550 100 199", "9876", "jo@"))
