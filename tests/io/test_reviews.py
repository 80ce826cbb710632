"""Which columns `read_reviews` takes, and what it makes of their cells."""

import numpy as np
import pytest

import fastaspect as fa
from fastaspect.corpus.access import content_of
from fastaspect.io import chunks, reviews

NAN = np.nan


@pytest.fixture
def read(tmp_path):
    def read(*contents, **options):
        paths = [tmp_path / f"{number}.csv" for number in range(len(contents))]
        for path, content in zip(paths, contents, strict=True):
            path.write_text(content, encoding="utf-8")
        return fa.read_reviews(paths, **options)

    return read


@pytest.mark.parametrize(
    "header",
    [
        "hotel,text,overall",
        "Restaurant Name,Review,Stars",
        "asin,reviewText,overall",
        "airline_name,content,overall_rating",
        "company,comments,employer_rating",
        "product_id,Customer feedback,Score (1-5)",
    ],
)
def test_obvious_columns(read, header):
    corpus = read(f"{header}\nA1,Clean room,4\n")
    assert (corpus.entities, corpus.texts, corpus.overall[0]) == (["A1"], ("Clean room",), 4)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("text,stars,rating\nGood,4,3\n", "may be the overall: 'stars', 'rating'; choose with"),
        ("a,b\nGood,Bad\n", "name it with text=: its columns are 'a', 'b'"),
    ],
)
def test_ambiguous_columns_are_listed(read, content, message):
    with pytest.raises(fa.InputError, match=message):
        read(content)


def test_named_columns_win_and_an_empty_name_means_none(read):
    content = "Title,text,Body Text,stars,hotel,Bed\nHi,x,Nice bed,4,A,5\n,y,Loud,2,B,\n"
    corpus = read(content, text=["title", "body_text"], overall="", entity="", aspects={"r": "bed"})
    assert corpus.texts == ("Hi\n\nNice bed", "Loud")
    assert corpus.entities is None
    assert np.isnan(corpus.overall).all()
    assert list(corpus.aspect_ratings) == ["r"]
    with pytest.raises(fa.InputError, match="no column 'note'; its columns are 'Title', 'text'"):
        read(content, text="note")


@pytest.mark.parametrize(
    ("header", "options", "text"),
    [
        ("title,Cons,Pros", {}, "Fine\n\nPros: Pay\n\nCons: Hours"),
        ("review,dislikedText,likedText", {}, "Fine\n\nPros: Pay\n\nCons: Hours"),
        ("a,What did you dislike?,What did you like?", {}, "Pros: Pay\n\nCons: Hours"),
        ("a,b,c", {"text": "a", "cons": "b", "pros": "c"}, "Fine\n\nPros: Pay\n\nCons: Hours"),
        ("a,cons,pros", {"text": ["cons", "a"]}, "Fine\n\nCons: Hours"),
        ("text,cons,pros", {"pros": "", "cons": ""}, "Fine"),
        ("text,icons,b", {}, "Fine"),
    ],
)
def test_pros_and_cons_go_under_headings(read, header, options, text):
    assert read(f"{header}\nFine,Hours,Pay\n", **options).texts == (text,)


def test_a_denial_is_no_opinion(read):
    none = ["Nothing!", "No Negative", "N/A", "-", "None so far", "I can't think of any", "No cons"]
    some = ["No parking", "Nothing worked", "Not bad", "Everything", "Not clean at all"]
    corpus = read("pros,cons\n" + "".join(f"Pay,{cell}\n" for cell in none + some))
    assert [text.partition("Cons: ")[2] for text in corpus.texts] == [""] * len(none) + some


@pytest.mark.parametrize(
    ("cells", "scale", "overall"),
    [
        ("20|100|60", (20, 100), [20, 100, 60]),
        ("87|93|61", (0, 100), [87, 93, 61]),
        ("0|9|10", (0, 10), [0, 9, 10]),
        ("3|9", (1, 10), [3, 9]),
        ("2/10|4/10", (1, 10), [2, 4]),
        ("0.5|4|5", (0.5, 5), [0.5, 4, 5]),
        ("★★½|★", (1, 5), [2.5, 1]),
        ("-1|1|1", (-1, 1), [-1, 1, 1]),
        ("Recommended|Not recommended", (0, 1), [1, 0]),
        ("Good|Poor|Excellent", (1, 5), [3, 1, 5]),
        ("Sehr zufrieden|Unzufrieden", (1, 5), [5, 2]),
        ("Rated 4 out of 5 stars|1 star", (1, 5), [4, 1]),
    ],
)
def test_the_scale_is_the_one_that_the_values_show(read, cells, scale, overall):
    corpus = read("text,rating\n" + "".join(f"a,{cell}\n" for cell in cells.split("|")))
    assert (corpus.scale, corpus.overall.tolist()) == (scale, overall)


@pytest.mark.parametrize(
    ("cells", "advice"),
    [
        ("4 99 5", "'99' is off the scale of 1 to 5.*missing="),
        ("-2 0 2", r"'-2' is off the scale of 1 to 5; give the right scale \(scale="),
        ("Meh Wow Ugh", "'Meh' is not a rating.*from worst to best with levels="),
    ],
)
def test_cells_that_show_no_scale_get_advice(read, cells, advice):
    with pytest.raises(fa.InputError, match=advice):
        read("text,n\n" + "".join(f"a,{cell}\n" for cell in cells.split()), overall="n")


def test_levels_lie_evenly_over_each_scale(read):
    content = "text,rating,room\na,GOOD,bad\nb,fair,N/A\nc,Bad,4\n"
    corpus = read(content, levels=["Bad", "Fair", "Good"], scale=(0, 10), aspect_scale=(1, 5))
    assert corpus.overall.tolist() == [10, 5, 0]
    np.testing.assert_array_equal(corpus.aspect_ratings["room"], [1, NAN, 4])
    with pytest.raises(fa.InputError, match=r"row 3.*'fair' is not a rating;.*levels="):
        read(content, levels=["Bad", "Good"])
    with pytest.raises(fa.InputError, match="two or more different levels"):
        read(content, levels=["Bad", "bad"])


def test_a_weak_name_needs_cells_that_fit(read):
    corpus = read("text,rate,user_name,dealer_name\n" + "a,120,Ann,North\nb,95,Ann,North\n")
    assert np.isnan(corpus.overall).all()
    assert corpus.entities == ["North", "North"]


@pytest.mark.parametrize(("second", "entities"), [("Brio", ["Alba", "Brio"]), ("Alba", ["1", "2"])])
def test_names_are_the_entities_unless_two_share_one(read, second, entities):
    corpus = read(f"hotel_id,hotel_name,text\n1,Alba,Good\n2,{second},Bad\n")
    assert (corpus.entities, corpus.aspect_ratings) == (entities, {})


def test_only_plain_ratings_are_guessed_to_be_aspects(read):
    corpus = read(
        "id,text,overall,nights,recommended,price,city,Seat Width Rating,business,blank\n"
        "1,Good,4,2,1,80,Oslo,4,5,\n2,Bad,2,3,0,4,Rome,NA,2,\n"
    )
    assert list(corpus.aspect_ratings) == ["seat_width", "business"]
    assert corpus.entities is None


def test_guesses_follow_later_rows(read, monkeypatch):
    monkeypatch.setattr(chunks, "CHUNK_ROWS", 2)
    content = "text,fee,room,cost\na,2,,70\nb,3,,80\nc,40,4,3\nd,2,5,2\n"
    with pytest.warns(fa.FastaspectWarning, match="'fee' is not taken as an aspect.*row 4"):
        corpus = read(content)
    assert list(corpus.aspect_ratings) == ["room"]
    np.testing.assert_array_equal(corpus.aspect_ratings["room"], [NAN, NAN, 4, 5])


@pytest.mark.parametrize(
    "cell",
    [
        "4",
        "4.0",
        '"4,0"',
        "4/5",
        "4 / 5",
        "4.0 out of 5 stars",
        "4 - Good",
        "４",
        "4星",
        "⭐⭐⭐⭐",
    ],
)
def test_spellings_of_a_rating(read, cell):
    assert read(f"text,overall\nGood,{cell}\n").overall.tolist() == [4]


@pytest.mark.parametrize(
    ("cell", "cause"),
    [
        ("7", r"'7' is off the scale of 1 to 5.*scale=\(1, 10\)"),
        ("4/10", r"'4/10' is off the scale of 1 to 5.*scale=\(1, 10\)"),
        ("0.5", "'0.5' is off the scale"),
        ("-2", "'-2' is off the scale.*missing="),
        ("4-5", "'4-5' is not a rating"),
        ("inf", "'inf' is not a rating"),
        ("04-May", "'04-May' is not a rating"),
    ],
)
def test_a_wrong_rating_has_its_row_and_column(read, cell, cause):
    with pytest.raises(fa.InputError, match=f"row 5, column 'Stars': {cause}"):
        read(f"Title\n\ntext,Stars\nGood,4\nBad,{cell}\n", scale=(1, 5))


def test_zero_is_not_rated_only_where_the_scale_lacks_it(read):
    content = "text,overall,room\na,0,-1\nb,8,0\nc,3,4\n"
    with pytest.warns(fa.FastaspectWarning, match="not rated\": 2 in 'room'"):
        corpus = read(content, scale=(0, 10), aspect_scale=(1, 5))
    assert corpus.overall.tolist() == [0, 8, 3]
    np.testing.assert_array_equal(corpus.aspect_ratings["room"], [NAN, NAN, 4])


def test_further_marks_of_a_missing_rating(read):
    corpus = read("text,overall\na,99.0\nb,No idea\nc,2\n", missing=[99, "no idea"])
    np.testing.assert_array_equal(corpus.overall, [NAN, NAN, 2])


@pytest.mark.parametrize(
    ("content", "options", "doubt"),
    [
        ("text,overall,room\n" + "a,9,5\n" * 60, {"scale": (1, 10)}, r"aspect_scale=\(1, 5\)"),
        ("text,hotel,company\na,Alba,Brio\n", {}, "'hotel', 'company'; choose with entity="),
        ("text,hotel\na,Alba\nb,\n", {}, "no entity"),
        ("text,stars\na,04-May\n", {}, "'stars' is not read as the overall rating"),
        ("text,overall\n,4\n,5\n", {}, "2 of 2 reviews have no text"),
    ],
    ids=["scale", "tie", "entity", "dates", "text"],
)
def test_doubtful_files_get_a_warning(read, content, options, doubt):
    with pytest.warns(fa.FastaspectWarning, match=doubt):
        read(content, **options)


def test_several_files_may_differ_in_order_and_names(read):
    files = "hotel,text,overall,room\nA,Good,4,5\n", "text\n", "Stars,Review,Hotel\n2,Bad,B\n"
    with pytest.warns(fa.FastaspectWarning, match="have no reviews"):
        corpus = read(*files)
    assert (corpus.entities, corpus.texts) == (["A", "B"], ("Good", "Bad"))
    assert corpus.overall.tolist() == [4, 2]
    np.testing.assert_array_equal(corpus.aspect_ratings["room"], [5, NAN])


def test_texts_that_are_let_go_give_the_same_tokens(read, monkeypatch, capsys):
    monkeypatch.setattr(chunks, "CHUNK_ROWS", 3)
    monkeypatch.setattr(reviews, "_HELD_CHARACTERS", 50)
    content = "text\n" + "".join(f"The room {n} was clean.\n" for n in range(20))
    kept, dropped = read(content), read(content, keep_text=False)
    assert dropped.texts is None
    assert content_of(dropped).tokens().words == content_of(kept).tokens().words
    np.testing.assert_array_equal(
        content_of(dropped).tokens().codes, content_of(kept).tokens().codes
    )
    assert capsys.readouterr() == ("", "")


@pytest.mark.parametrize(
    "options",
    [{"text": 3}, {"overall": ["a"]}, {"aspects": {"a": 1}}, {"encoding": "hex"}, {"scale": 5}],
)
def test_wrong_arguments(read, options):
    with pytest.raises(fa.InputError):
        read("text\nGood\n", **options)


@pytest.mark.filterwarnings("ignore::fastaspect.FastaspectWarning")
def test_real_exports(data_dir):
    seats = fa.read_reviews(
        data_dir / "exports/airline-seats.csv", scale=(1, 10), aspect_scale=(1, 5)
    )
    employers = fa.read_reviews(data_dir / "exports/employers.csv.xz")
    hotels = fa.read_reviews(sorted((data_dir / "tripadvisor/raw").iterdir()))
    found = [
        (len(c), len(set(c.entities)), len(c.aspect_ratings)) for c in (seats, employers, hotels)
    ]
    assert found == [(1258, 97, 7), (7782, 5, 6), (144, 3, 7)]
