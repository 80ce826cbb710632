import pytest
from hypothesis import given
from hypothesis import strategies as st

import fastaspect as fa
from fastaspect.text import tokenize
from fastaspect.text.flat import CLAUSE_START, FLAG_BITS

pytest.importorskip("jieba")


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("服务很好，但是环境不太干净。", [("服务", "好", False), ("环境", "干净", True)]),
        ("我们点了新鲜的龙虾", [("龙虾", "新鲜", False)]),
        ("面条不好吃，也不便宜", [("面条", "好吃", True), ("面条", "便宜", True)]),
        ("推荐这里的烤鸭", [("烤鸭", "推荐", False)]),
        ("味道不好吃，价格合理", [("味道", "好吃", True), ("价格", "合理", False)]),
        ("味道特别香", [("味道", "香", False)]),
        ("我们点了饺子。很好", []),
    ],
)
def test_examples(text, expected):
    [], phrases = fa.extract_phrases(["", text], "zh")
    assert [phrase[:3] for phrase in phrases] == expected


def test_commas_start_clauses():
    tokens = tokenize(["服务好，环境差"], "zh")
    starts = tokens.codes[tokens.codes & CLAUSE_START > 0] >> FLAG_BITS
    assert [tokens.words[word] for word in starts] == ["服务", "环境"]


@given(
    st.lists(st.sampled_from([*"，。 \x1f\0\ud800😀a的不很", "服务", "好吃", "推荐"])).map("".join)
)
def test_spans_are_characters_of_the_text_as_given(text):
    for phrase in fa.extract_phrases([text + "。环境干净"], "zh")[0]:
        for word, span in (
            (phrase.head, phrase.head_span),
            (phrase.modifier, phrase.modifier_span),
        ):
            assert (text + "。环境干净")[slice(*span)] == word


def test_a_long_text_without_punctuation():
    assert len(fa.extract_phrases(["服务" + "不" * 100_000 + "好"], "zh")[0]) == 1


def test_accuracy(data_dir):
    bench = pytest.importorskip("bench.phrases")
    sentences = bench.read_sighan("trainingset2")
    assert bench.pair_scores(sentences, "zh", bench.nearly_within)[2] > 0.69
