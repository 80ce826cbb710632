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
    "trustpilot.csv": layout(
        lambda r: cells(
            "Review ID,Review Created (UTC),Review Consumer User ID,Review Username,Review Title,Review Content,Review Stars,"
            "Source Of Review,Review Language,Domain URL,Business Reply Date (UTC),Location Name,Location ID",
            r.code, r.on("%Y-%m-%d %H:%M"), r.code[::-1], r.person, r.title, r.text, r.stars, ["Organic", "AFSv2"][r.n % 2], "en",
            "http://www.example.com", r.reply and r.on("%Y-%m-%d %H:%M", 1), r.thing, f"7b03ccad-{r.thing[0]}",
        ),
        TITLED,
    ),
    "amazon_us.tsv": layout(
        lambda r: cells(
            "marketplace,customer_id,review_id,product_id,product_parent,product_title,product_category,star_rating,"
            "helpful_votes,total_votes,vine,verified_purchase,review_headline,review_body,review_date",
            "US", 18778586 + r.n, f"R{r.code}", f"B00{r.thing[0]}BY7X8", 122952789 + ord(r.thing[0]), f"{r.thing} board game for two players",
            "Toys", r.stars, r.count, r.count + 1, "N", "YN"[r.n % 2], r.title, r.text, r.on("%Y-%m-%d"),
        ),
        TITLED, entity=lambda r: f"{r.thing} board game for two players",
    ),
    "support_tickets.csv": layout(
        lambda r: cells(
            "Ticket ID,Customer Name,Customer Email,Customer Age,Customer Gender,Product Purchased,Date of Purchase,Ticket Type,"
            "Ticket Subject,Ticket Description,Ticket Status,Resolution,Ticket Priority,Ticket Channel,First Response Time,"
            "Time to Resolution,Customer Satisfaction Rating",
            r.n + 1, r.person, f"u{r.n}@example.com", 20 + r.n % 40, ["Male", "Female"][r.n % 2], r.thing, r.on("%Y-%m-%d"),
            "Technical issue", r.title, r.text, "Closed", f"Replaced the {['unit', 'cable', 'lid'][r.n % 3]} and closed ticket {r.n}.",
            ["Low", "High"][r.n % 2], "Email", r.on("%Y-%m-%d 12:15:36"), r.on("%Y-%m-%d 18:05:38", 1), r.stars,
        ),
        TITLED,
    ),
    "typeform.csv": layout(
        lambda r: cells(
            "#,What's your name?,How likely are you to recommend us?,What do you love about us?,What could we improve?,"
            "Response Type,Start Date (UTC),Stage Date (UTC),Submit Date (UTC),Network ID",
            r.code * 4, r.person, 2 * r.stars - r.n % 3, r.good, r.bad, "completed", r.on("%Y-%m-%d 02:39:31"), "", r.on("%Y-%m-%d 02:41:38"), r.code,
        ),
        "Pros: {good}\n\nCons: {bad}", lambda r: 2 * r.stars - r.n % 3, None,
    ),
    "booking.csv": layout(
        lambda r: cells(
            "Review date,Guest name,Reservation number,Review title,Positive review,Negative review,Review score,Staff,"
            "Cleanliness,Location,Facilities,Comfort,Value for money,Property reply",
            r.on("%Y-%m-%d %H:%M:%S"), r.person, 4123456789 + r.n, r.title, r.good, r.bad, 2 * r.stars,
            *([2.5, 5, 7.5, 10][(r.n + n) % 4] for n in range(6)), r.reply,
        ),
        "{title}\n\nPros: {good}\n\nCons: {bad}", lambda r: 2 * r.stars, None,
    ),
    "complaints.csv": layout(
        lambda r: cells(
            "Date received,Product,Sub-product,Issue,Sub-issue,Consumer complaint narrative,Company public response,Company,"
            "State,ZIP code,Submitted via,Date sent to company,Company response to consumer,Timely response?,Complaint ID",
            r.on("%Y-%m-%d"), ["Credit card", "Mortgage", "Debt collection"][r.n % 3], "General-purpose card",
            ["Trouble during payment process", "Attempts to collect debt not owed", "Fees or interest"][r.n % 3],
            ["Debt is not yours", "Problem with fees", ""][r.n % 3], r.text, "Company chooses not to provide a public response",
            r.thing.upper() + ", INC.", "FL", 33000 + r.n, "Web", r.on("%Y-%m-%d", 2), "Closed with explanation", "Yes", 3384392 + r.n,
        ),
        stars=None, entity=lambda r: r.thing.upper() + ", INC.",
    ),
    "goodreads.csv": layout(
        lambda r: cells(
            "Book Id,Title,Author,ISBN13,My Rating,Average Rating,Publisher,Binding,Number of Pages,Year Published,Date Read,"
            "Date Added,Exclusive Shelf,My Review,Private Notes,Read Count,Owned Copies",
            2767052 + r.n, f"The {r.thing} of Winter (Seasons, #{r.n})", r.person, f'="97804390{r.n:05}"', r.stars, 3.5 + r.n % 9 / 10,
            "Ace", "Paperback", 200 + r.n, 1990 + r.n % 30, r.on("%Y/%m/%d"), r.on("%Y/%m/%d", -40), "read", r.text, "", 1, 0,
        ),
        entity=lambda r: str(2767052 + r.n),
    ),
    "beer.csv": layout(
        lambda r: cells(
            "beer_ABV,beer_beerId,beer_brewerId,beer_name,beer_style,review_appearance,review_palette,review_overall,"
            "review_taste,review_profileName,review_aroma,review_text,review_time",
            5.0 + len(r.thing) / 10, 47900 + ord(r.thing[0]), 10325, r.thing, "Hefeweizen", 1 + r.n % 9 / 2, 1 + r.n % 5, r.stars,
            5 - r.n % 5, f"user{r.n % 20}", 1 + r.n % 4, r.text, r.unix,
        ),
    ),
    "amazon_books.csv": layout(
        lambda r: cells(
            "Id,Title,Price,User_id,profileName,review/helpfulness,review/score,review/time,review/summary,review/text",
            f"08264{ord(r.thing[0])}346", f"The Story of {r.thing}", "", f"A{r.code}", r.person, f"{r.count}/{r.count + r.n % 3}",
            float(r.stars), r.unix, r.title, r.text,
        ),
        TITLED, entity=lambda r: f"The Story of {r.thing}",
    ),
    "douban.csv": layout(
        lambda r: cells(
            "ID,Movie_Name_EN,Movie_Name_CN,Crawl_Date,Number,Username,Date,Star,Comment,Like",
            r.n, r.thing, "复仇者" + r.thing[0], "2017-01-22", r.n + 1, f"用户{r.n}", r.on("%Y-%m-%d"), r.stars, r.text, r.count,
        ),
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
