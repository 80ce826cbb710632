import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from fastaspect.text import tokenize
from tests.reference import tokenizer as reference
from tests.text.test_tokenizer import marked, rows

PIECES = [
    *"    \n\0.,:;-/<>()@&#='’*_?atTnD3é好😀\u0301",
    *["<br", "<B", "</p", "<a", "href=", "/>", "&lt;", "&gt;"],
    *["&amp;", "amp;", "#39;", "&#x27;", "&#146;", "&eacute;", "&#x1F600;"],
    *["http://", "HTTPS://", "www.", "x.com", "wasn", "Don", "was", "n't"],
    *["ooo", "aaa", "2", "4.5", "05", "11", "/5", "/10", ":-", ":)"],
    *["Pros", "cons", "Pro", "and", " t ", " n't", "<br>", "<i>", " ' t"],
]
TEXTS = st.lists(st.sampled_from(PIECES), max_size=20).map("".join)


def sources(text, language="en"):
    [row] = rows(tokenize([text], language, spans=True))
    return [text[start:end] for *_, start, end in row]


@settings(max_examples=300)
@given(st.lists(TEXTS, max_size=3), st.sampled_from(["en", "de"]))
def test_matches_the_reference(texts, language):
    expected = [reference.tokenize(text, language) for text in texts]
    assert rows(tokenize(texts, language, spans=True)) == expected


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ('good<BR />bad</p><div class="x">ok&lt;br&gt;so', "# good # bad # ok # so"),
        ("a <b> <i> <a href='http://x.com/é'>good</a>bed", "# a good bed"),
        ("a < b and c > d <50 <a bit> <sigh>", "# a < b and c > d < 50 < a bit > < sigh >"),
        ("wasn&#39;t isn&amp;#x27;t it&#146;s caf&eacute;&nbsp;x", "# wasn't isn't it 's café x"),
        ("B&B AT&T &nope; &#0;", "# b & b at & t & nope ; | & # 0 ;"),
        ("wasn t, didn ' t, was n't, ca n’t, WON T", "# wasn't , didn't , wasn't , can't , won't"),
        ("Model T can t-shirts Don T in t", "# model t can t-shirts don t in t"),
        ("goooood BAAAD niiice sooo", "# good bad nice soo"),
        ("www iii viii XXXL 1000 a111 aaa-rated", "# www iii viii xxxl 1000 a111 aaa-rated"),
        ("see https://a.com/bad?x=1. (www.b.org), ok", "# see . # ( ) , ok"),
        ("@united a.b@c.com @ 5pm @5pm sh@t #fail", "# @ 5pm @ 5pm sh @ t # fail"),
        ("2/10 4.5/5, 10/10 85/100.", "# 2/10 4.5/5 , 10/10 85/100 ."),
        ("2/10/2024 1/2/10 24/7 1/2 25/10", "# 2 / 10 / 2024 1 / 2 / 10 24 / 7 1 / 2 25 / 10"),
        ("ok. :-) :((( :D ;) :/ <3 so", "# ok . :) :( :d ;) :/ <3 # so"),
        ("not bad :) good, we <3 it", "# not bad :) | good , we <3 it"),
        ("(as below:) a:Door <30", "# ( as below : ) a : door < 30"),
        ("ok Pros: a, CONS - b Pro: c con: d", "# ok # pros : a , # cons - b # pro : c # con : d"),
        ("pros and cons: MacBook Pro: a pro - b", "# pros and cons : macbook pro : a pro - b"),
        ("good for\n- price and\n* size", "# good for # - price and # * size"),
    ],
)
def test_tokens(text, expected):
    assert marked(text) == expected


def test_other_languages_keep_their_spelling():
    assert marked("Schifffahrt suuuper don t", "de") == "# schifffahrt suuper don t"


def test_spans_point_into_the_text_as_given():
    text = "é<p title='é'>caf&eacute; @joe wasn &#39; t<b>baaad</b> :-)) www.x.com 2/10"
    assert sources(text) == ["é", "caf&eacute;", "wasn &#39; t", "baaad", ":-))", "2/10"]


def test_chinese():
    pytest.importorskip("jieba")
    text = "不错<br>哈哈哈&amp;http://t.cn/a<a title='房间'>干净</a>:) 2/10"
    assert marked(text, "zh") == "# 不错 # 哈哈哈 & 干净 :) | 2/10"
    assert sources(text, "zh") == ["不错", "哈哈哈", "&amp;", "干净", ":)", "2/10"]
    escaped = "房间很干净".encode("ascii", "xmlcharrefreplace").decode()
    assert marked(escaped, "zh") == "# 房间 很 干净"


@pytest.mark.parametrize(
    "unit", ["<a b=", "<a ", "&amp;", "amp;", "a@", "a.", "www.", "http://", "n t ", ":)", "1/"]
)
def test_long_runs_of_unfinished_markup(unit):
    text = "&" + unit * (2_000_000 // len(unit)) + " end"
    tokens = tokenize([text], "en", spans=True)
    assert tokens.spans[-1].tolist() == [len(text) - 3, len(text)]
