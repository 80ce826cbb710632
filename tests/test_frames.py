"""A frame in and a frame out, and findings in notebooks, files and other libraries."""

import csv
import pickle
import warnings
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import fastaspect as fa
from fastaspect.analysis.themed import Themed
from fastaspect.cli import main
from fastaspect.io import chunks
from tests.report.keyword_model import data_of
from tests.support import SAMPLE, SEEDS, fitted, found_in_sample, sample

pandas, polars, arrow = map(pytest.importorskip, ("pandas", "polars", "pyarrow"))
pytestmark = pytest.mark.filterwarnings("ignore:.*no text:fastaspect.FastaspectWarning")

SAID = {
    "We had a good room there.": "praise",
    "We had a bad room there.": "complaint",
    "First a good room. Then a bad room.": "mixed",
    "My cousin lives in Ohio.": None,
    "": None,
    None: None,
}
INDEXES = {
    "default": lambda ids: ids,
    "long ids": lambda ids: pandas.Index(2**60 + ids, dtype="Int64", name="id"),
    "texts": lambda ids: pandas.Index([f"r{n}" for n in ids], name="review"),
    "floats": lambda ids: ids / -3,
    "times": lambda ids: pandas.to_datetime(ids + 19_000, unit="D", utc=True).tz_convert("+05:30"),
    "categories": lambda ids: pandas.CategoricalIndex([f"c{n}" for n in ids]),
    "two levels": lambda ids: pandas.MultiIndex.from_arrays([ids % 3, ids // 3], names=["a", "b"]),
}


@pytest.fixture(scope="module")
def model():
    return fa.GeneralRater(["room"])


def cells(column):
    return [None if pandas.isna(cell) else cell for cell in column]


def assert_same(one, other):
    one, other = one.to_dict(), other.to_dict()
    assert list(one) == list(other)
    for name, column in one.items():
        np.testing.assert_array_equal(column, other[name], name)


@pytest.mark.parametrize("index", INDEXES)
@settings(max_examples=8)
@given(texts=st.lists(st.sampled_from(list(SAID)), max_size=30), seed=st.integers(0, 99))
def test_tags_and_opinions_join_to_the_right_rows(model, tmp_path_factory, index, texts, seed):
    texts, random = [*list(SAID)[:3], *texts], np.random.default_rng(seed)
    frame = pandas.DataFrame({"comment": texts, "meant": list(map(SAID.get, texts))})
    frame.index = INDEXES[index](np.arange(len(frame)))
    rows = np.flatnonzero((random.random(len(frame)) < 0.7) | (np.arange(len(frame)) < 3))
    frame = frame.iloc[random.permutation(rows)]
    found = fa.analyse(fa.read_reviews(frame, text="comment", entity=""), model=model)
    found.save(path := tmp_path_factory.mktemp("kept") / "findings.npz")
    for findings in found, fa.load(path):
        joined = frame.join(findings.tags().to_pandas())
        assert len(joined) == len(frame)
        assert cells(joined["room"]) == cells(joined["meant"])
        opinions = frame.join(findings.opinions().to_pandas(), how="inner")
        assert len(opinions) == len(findings.opinions()) > 0
        spans = zip(opinions["comment"], opinions["start"], opinions["end"], strict=True)
        assert [text[start:end] for text, start, end in spans] == opinions["text"].tolist()


def test_opinions_have_the_index_in_a_column_and_a_repeated_label_warns(model):
    texts = pandas.Series(["A good room.", "", "A bad room."], [7, 5, 3])
    opinions = fa.analyse(texts, model=model).opinions().to_dict()
    assert (opinions["index"].tolist(), opinions["review"].tolist()) == ([7, 3], [0, 2])
    with pytest.warns(fa.FastaspectWarning, match="more than once"):
        fa.analyse(texts.set_axis([1, 1, 2]), model=model).tags()


@pytest.mark.parametrize(
    "read",
    [
        pandas.read_csv,
        lambda path: pandas.read_csv(path, parse_dates=["date"]).convert_dtypes(),
        lambda path: pandas.read_csv(path, parse_dates=["date"], index_col="date").rename_axis(
            None
        ),
        lambda path: pandas.read_csv(path, dtype_backend="pyarrow", index_col="hotel"),
        lambda path: polars.read_csv(path, try_parse_dates=True),
        lambda path: polars.read_csv(path, try_parse_dates=True).to_arrow(),
    ],
)
def test_a_frame_is_read_as_its_file_is(read, monkeypatch):
    whole = sample()
    monkeypatch.setattr(chunks, "CHUNK_ROWS", 100)
    corpus = fa.read_reviews(read(SAMPLE))
    assert (corpus.texts, corpus.entities) == (whole.texts, whole.entities)
    np.testing.assert_array_equal(corpus.dates, whole.dates)
    np.testing.assert_array_equal(corpus.overall, whole.overall)
    np.testing.assert_equal(corpus.aspect_ratings, whole.aspect_ratings)


def test_a_path_and_a_list_of_texts_and_what_is_refused():
    options = {"seeds": SEEDS, "network": "fast"}
    expected = fa.analyse(sample(), **options).tags()
    for reviews in SAMPLE, str(SAMPLE), [SAMPLE], list(sample().texts):
        assert fa.analyse(reviews, **options).tags().to_dict()["room"].tolist() == cells(
            expected.to_dict()["room"]
        )
    for reviews, message in [
        (polars.scan_csv(SAMPLE), "lazy"),
        (pandas.DataFrame({"text": []}), "no reviews"),
        (pandas.DataFrame({"a": [1, 2], "b": [0.5, 9]}), "which column"),
        ([1, 2], "must be a string"),
        ({"text": ["Fine."]}, "one column"),
    ]:
        with pytest.raises(fa.InputError, match=message):
            fa.analyse(reviews, **options)


def test_python_tells_languages_apart_as_the_commands_do():
    texts = ["The room was really very dirty.", "Das Zimmer war leider sehr schmutzig."]
    for reviews in texts, pandas.DataFrame({"text": texts}), fa.Corpus.from_texts(texts):
        assert (
            fa.analyse(reviews, seeds=["room"]).tags().to_dict()["room"].tolist()
            == ["complaint"] * 2
        )
    joined = fa.Corpus.concat(
        [fa.Corpus.from_texts(texts[:1], language="en"), fa.Corpus.from_texts(texts)]
    )
    assert (joined.language, len(joined)) == ("auto", 3)


def test_foreign_texts_warn_and_do_not_stop_an_english_model():
    texts = ["La chambre était vraiment très sale et le personnel désagréable."] * 4
    with pytest.warns(fa.FastaspectWarning, match="4 of 4 reviews"):
        assert len(fitted("rabi").predict(fa.Corpus.from_texts(texts))) == 4


def test_tags_add_up_to_the_summary_and_have_themes_and_requests():
    found = found_in_sample()
    tags, summary = found.tags().to_pandas(), found.summary().to_pandas()
    for row in summary.itertuples():
        own = tags[row.aspect][tags["left_out"].isna()]
        assert (own.isin(["complaint", "mixed"]).sum(), own.notna().sum()) == (
            row.complaints,
            row.mentions,
        )
    themes = (
        tags["themes"][tags["left_out"].isna()].dropna().str.split("; ").explode().value_counts()
    )
    assert themes.to_dict() == found.themes().to_pandas().set_index("theme")["reviews"].to_dict()
    asking = (
        fa.analyse(["Good app. Please add a dark mode.", ""], seeds=["design"]).tags().to_dict()
    )
    assert asking["requests"].tolist() == ["Please add a dark mode.", None]
    assert asking["left_out"].tolist() == [None, "unreadable"]


def test_the_command_tags_files_that_differ_in_their_columns(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(chunks, "CHUNK_ROWS", 2)
    Path("a.csv").write_text("Ref,Text,themes\n=1,Awful room.,x\n2,Lovely room.,y\n3,,z\n")
    Path("b.csv").write_text("text,shop,ref\nThe staff were rude.,Elm,4\n")
    flags = ["--seeds", "room,staff", "--text", "text", "-o", "tagged.csv"]
    assert main(["tag", "a.csv", "b.csv", *flags]) == 0
    with open("tagged.csv", newline="") as file:
        rows = [row[:6] for row in csv.reader(file)]
    assert rows == [
        ["Ref", "Text", "themes_input", "shop", "room", "staff"],
        ["'=1", "Awful room.", "x", "", "complaint", ""],
        ["2", "Lovely room.", "y", "", "praise", ""],
        ["3", "", "z", "", "", ""],
        ["4", "The staff were rude.", "", "Elm", "", "complaint"],
    ]


@pytest.mark.parametrize("method", [None, "general", "clause"])
def test_saved_findings_answer_alike_without_reading_again(method, tmp_path, monkeypatch):
    options = {"model": fitted(method)} if method else {"seeds": SEEDS}
    found = fa.analyse(sample(), network="fast", **options)
    found.save(tmp_path / "findings.npz")
    assert (tmp_path / "findings.npz").stat().st_size < 1e6
    again = fa.load(tmp_path / "findings.npz")
    assert_same(again.search("noisy"), found.search("noisy"))
    monkeypatch.setattr(Themed, "of", None)
    monkeypatch.setattr(type(again._analysed.model), "_opinions", None)
    for name, *by in (
        ("tags",),
        ("opinions",),
        ("summary", "entity"),
        ("themes",),
        ("changes",),
        ("compare",),
    ):
        assert_same(getattr(again, name)(*by), getattr(found, name)(*by))
    for name, findings in ("a.html", found), ("b.html", again):
        findings.report(tmp_path / name, title="Inns")
    assert data_of(tmp_path / "a.html") == data_of(tmp_path / "b.html")
    assert main(["rate", str(SAMPLE), "--model", str(tmp_path / "findings.npz")]) == 2


def test_a_notebook_shows_tables_with_their_text_escaped(model):
    text = "The room was filthy for $5 <x y> dirty room."
    found = fa.analyse([f"{text}\n{row}" for row in range(30)], model=model)
    for page in found.opinions()._repr_html_(), found._repr_html_():
        assert "<x" not in page
        assert "<span>$</span>5 &lt;x y&gt; dirty" in page
    assert f"And {len(found.opinions()) - 20} more rows" in found.opinions()._repr_html_()


def test_plots_show_the_tables_figures():
    pytest.importorskip("matplotlib")
    found = fa.analyse(sample(), seeds={"$a_b^$": ["staff"], "room": ["room"]}, network="fast")
    summary, [axes] = found.summary().to_dict(), found.plot().axes
    assert [bar.get_width() for bar in axes.patches] == [
        *-summary["complaints"],
        *summary["praise"],
    ]
    [axes] = found.themes().plot().axes
    assert [label.get_text() for label in axes.get_yticklabels()] == [
        *found.themes().to_dict()["theme"][:15]
    ]
    by_quarter = found.summary("quarter")
    lines = [sorted(line.get_ydata()) for line in by_quarter.plot().axes[0].lines]
    assert sorted(by_quarter.to_pandas().query("aspect == 'room'")["complaint_share"]) in lines
    compared = pickle.loads(pickle.dumps(found.compare())).plot()
    assert {text.get_text() for text in compared.legends[0].texts} == set(sample().entities)
    with warnings.catch_warnings(action="error"):
        for figure in (
            compared,
            found.plot(),
            found.themes("year").plot(),
            found.themes("entity").plot(),
        ):
            assert figure._repr_png_().startswith(b"\x89PNG")
    for table in found.opinions(), found.summary(["entity", "year"]):
        with pytest.raises(fa.InputError, match=r"plot|trend"):
            table.plot()


def test_other_libraries_take_a_table_as_it_is():
    themes, tags = found_in_sample().themes(), found_in_sample().tags()
    assert polars.DataFrame(themes).equals(themes.to_polars().fill_nan(None))
    assert arrow.table(tags).schema.field("left_out").type == arrow.string()
    ratings = fitted("overall").rate_entities(fa.Corpus.from_texts(["a", "b"], [1, 5], [1, "x"]))
    assert arrow.table(ratings)["entity"].to_pylist() == ["1", "x"]
    query = "select sum(reviews) from themes"
    [(total,)] = pytest.importorskip("duckdb").sql(query).fetchall()
    assert total == themes.to_dict()["reviews"].sum()


@pytest.mark.parametrize("method", ["general", "clause"])
def test_a_model_takes_a_list_of_texts(method):
    model, texts = fitted(method), list(sample().texts[:5])
    np.testing.assert_array_equal(model.predict(texts), model.predict(fa.Corpus.from_texts(texts)))
    assert model.explain(polars.Series(texts)) == model.explain(fa.Corpus.from_texts(texts))
    with pytest.raises(fa.InputError, match="such as a list"):
        model.predict(texts[0])


def test_features_from_the_general_model_need_no_fit():
    base = pytest.importorskip("sklearn.base")
    from fastaspect.sklearn import AspectFeatures

    features = base.clone(AspectFeatures(fa.GeneralRater(["room"])))
    assert (features.transform(["Awful room.", "Lovely room."]) > 3).tolist() == [[False], [True]]
    assert features.set_params(model__seeds=["a", "b"]).fit_transform(["Fine."]).shape == (1, 2)
