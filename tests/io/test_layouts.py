"""Exports are read with no flags. The headers are real ones, and the cells are model-written."""

# ruff: noqa: E501

import csv
import json
from datetime import UTC, datetime, timedelta
from random import Random
from typing import NamedTuple

import numpy as np
import pytest

import fastaspect as fa

pytestmark = pytest.mark.filterwarnings("ignore::fastaspect.FastaspectWarning")

GOOD = ["The staff were kind", "It arrived a day early", "Setting it up was easy", "Good value"]
BAD = ["It broke within a week", "Nobody answered my calls", "The price is too high", "Too slow"]
ENDS = [".", " this time.", ", as I had heard.", ", to be honest.", " for us.", ", sadly or not."]
THINGS = ["Alder Works", "Birch House", "Cedar Point"]


class Review(NamedTuple):
    n: int
    stars: int
    text: str
    title: str
    good: str
    bad: str
    day: datetime
    thing: str
    person: str
    count: int

    def on(self, form, later=0):
        return (self.day + timedelta(later)).strftime(form)

    @property
    def iso(self):
        return self.on("%Y-%m-%dT%H:%M:%SZ")

    @property
    def unix(self):
        return int(self.day.timestamp())

    @property
    def code(self):
        return f"{self.n * 2654435761 % 2**32:08x}"

    @property
    def reply(self):
        return f"Dear {self.person}, thank you for your review." * (self.n % 3 == 0)


def reviews(count=60):
    pick = Random(0).choice
    for n in range(count):
        stars = pick([1, 1, 2, 3, 4, 4, 5, 5, 5])
        good, bad = pick(GOOD) + pick(ENDS), pick(BAD) + pick(ENDS)
        text = f"{good if stars > 2 else bad} {pick(GOOD + BAD)}{pick(ENDS)}"
        title = pick(
            ["Happy with it", "Great", "Five stars"] if stars > 2 else ["Avoid", "A let-down"]
        )
        day = datetime(2023, 1, 5, 9, 30, tzinfo=UTC) + timedelta(7 * n)
        person = f"{pick(['Anna', 'Tom', 'Wei', 'Ines', 'Kofi'])} {pick('BCDFGHKLM')}."
        yield Review(
            n,
            stars,
            text,
            title,
            good,
            bad,
            day,
            pick(THINGS),
            person,
            pick([0, 0, 0, 1, 1, 2, 3, 17]),
        )


def layout(row, text="{text}", stars=lambda r: r.stars, entity=lambda r: r.thing, day="%Y-%m-%d"):
    """A row's cells, and the text, overall rating, entity and day that it should give."""
    return row, text, stars, entity, day


def cells(header, *values):
    return dict(zip(header.split(","), values, strict=True))


TITLED = "{title}\n\n{text}"
LAYOUTS = {
    "steam.csv": layout(
        lambda r: cells(
            ",app_id,app_name,review_id,language,review,timestamp_created,timestamp_updated,recommended,"
            "votes_helpful,votes_funny,weighted_vote_score,comment_count,steam_purchase,author.steamid,"
            "author.num_games_owned,author.num_reviews,author.playtime_forever,author.last_played",
            r.n, 2900 + THINGS.index(r.thing), r.thing, 85180000 + r.n, "english", r.text, r.unix,
            r.unix + 90000 * (r.n % 2), r.stars > 2, r.count, r.count // 2, r.count / 40, r.count % 3, r.n % 4 > 0,
            76561198000000000 + r.n, 3 * r.n, 1 + r.n % 5, 37.0 * r.n, r.unix + 900000,
        ),
        stars=lambda r: r.stars > 2,
    ),
    "amazon_fine_food.csv": layout(
        lambda r: cells(
            "Id,ProductId,UserId,ProfileName,HelpfulnessNumerator,HelpfulnessDenominator,Score,Time,Summary,Text",
            r.n + 1, f"B00{r.thing[0]}4KFG0", f"A{r.code}", r.person, r.count % 5, r.count % 6, r.stars, r.unix, r.title, r.text,
        ),
        TITLED, entity=lambda r: f"B00{r.thing[0]}4KFG0",
    ),
    "amazon_scraper.json": layout(
        lambda r: cells(
            "product,helpful_count,total_comments,url,review_country,reviewed_at,review_text,review_rating,"
            "product_company,profile_name,review_title",
            r.thing, f"{r.count} people found this helpful", r.count % 3, f"https://example.com/{r.code}", "India",
            r.on("%d %B %Y"), r.text, f"{r.stars}.0 out of 5 stars", "Acme", r.person, r.title,
        ),
        TITLED,
    ),
    "airline_tweets.csv": layout(
        lambda r: cells(
            "tweet_id,airline_sentiment,airline_sentiment_confidence,negativereason,negativereason_confidence,"
            "airline,name,retweet_count,text,tweet_coord,tweet_created,tweet_location,user_timezone",
            570306133677760513 + r.n, "positive" if r.stars > 2 else "negative", 1.0 - r.n % 3 / 7,
            ["Late Flight", "Customer Service Issue", "Can't Tell"][r.n % 3] * (r.stars < 3), 0.7, r.thing, f"user{r.n}",
            r.count, r.text, "", r.on("%Y-%m-%d %H:%M:%S -0800"), f"somewhere over the rainbow {r.n}", "Eastern Time (US & Canada)",
        ),
        stars=None,
    ),
    "datafiniti_hotels.csv": layout(
        lambda r: cells(
            "address,categories,city,country,latitude,name,postalCode,reviews.date,reviews.dateAdded,"
            "reviews.doRecommend,reviews.id,reviews.rating,reviews.text,reviews.title,reviews.userCity,reviews.username",
            f"1 {r.thing[:5]} Road", "Hotels", "Mableton", "US", 45.42, f"{r.thing} Hotel", 30126, r.iso, r.on("%Y-%m-%dT00:00:00Z", 90),
            "", "", r.stars, r.text, r.title, "", r.person,
        ),
        TITLED, entity=lambda r: f"{r.thing} Hotel",
    ),
    "clothing.csv": layout(
        lambda r: cells(
            ",Clothing ID,Age,Title,Review Text,Rating,Recommended IND,Positive Feedback Count,Division Name,Department Name,Class Name",
            r.n, 760 + THINGS.index(r.thing), 20 + r.n % 40, r.title, r.text, r.stars, int(r.stars > 2), r.count,
            ["General", "General Petite"][r.n % 2], ["Tops", "Dresses"][r.n % 2], ["Blouses", "Knits", "Pants"][r.n % 3],
        ),
        TITLED, entity=lambda r: str(760 + THINGS.index(r.thing)), day=None,
    ),
    "olist.csv": layout(
        lambda r: cells(
            "review_id,order_id,review_score,review_comment_title,review_comment_message,review_creation_date,review_answer_timestamp",
            r.code, r.code[::-1], r.stars, r.title, r.text, r.on("%Y-%m-%d 00:00:00"), r.on("%Y-%m-%d %H:%M:%S", 2),
        ),
        TITLED, entity=None,
    ),
    "shopify.csv": layout(
        lambda r: cells(
            "product_handle,state,rating,title,author,email,location,body,reply,created_at,replied_at",
            r.thing.lower().replace(" ", "-"), "published", r.stars, r.title, r.person, f"u{r.n}@example.com",
            ["Leeds", "Perth"][r.n % 2], r.text, r.reply, r.on("%Y-%m-%d %H:%M:%S UTC"), r.reply and r.on("%Y-%m-%d %H:%M:%S UTC", 1),
        ),
        TITLED, entity=lambda r: r.thing.lower().replace(" ", "-"),
    ),
    "app_store_connect.json": layout(
        lambda r: {
            "type": "customerReviews", "id": r.code,
            "attributes": cells("rating,title,body,reviewerNickname,createdDate,territory", r.stars, r.title, r.text, r.person, r.iso, "USA"),
        },
        TITLED, entity=None,
    ),
    "theme_parks.csv": layout(
        lambda r: cells(
            "Review_ID,Rating,Year_Month,Reviewer_Location,Review_Text,Branch",
            670772142 - r.n, r.stars, f"{r.day.year}-{r.day.month}", ["Australia", "Canada"][r.n % 2], r.text, r.thing,
        ),
        day="%Y-%m-01",
    ),
}  # fmt: skip


def write(path, rows):
    with path.open("w", encoding="utf-8", newline="") as file:
        if path.suffix == ".json":
            json.dump({"data": rows}, file)
        else:
            separator = "\t" if path.suffix == ".tsv" else ","
            csv.writer(file, delimiter=separator).writerows([rows[0], *map(dict.values, rows)])
    return path


@pytest.mark.parametrize("name", LAYOUTS)
def test_an_export_is_read_with_no_flags(tmp_path, name):
    row, text, stars, entity, day = LAYOUTS[name]
    given = list(reviews())
    corpus = fa.read_reviews(write(tmp_path / name, list(map(row, given))))
    found = {
        "texts": list(corpus.texts),
        "overall": None if np.isnan(corpus.overall).all() else corpus.overall.tolist(),
        "entities": corpus.entities,
        "days": None if corpus.dates is None else list(map(str, corpus.dates)),
    }
    expected = {
        "texts": [text.format(**review._asdict()) for review in given],
        "overall": stars and list(map(stars, given)),
        "entities": entity and list(map(entity, given)),
        "days": day and [review.on(day) for review in given],
    }
    assert [role for role in found if found[role] != expected[role]] == []
