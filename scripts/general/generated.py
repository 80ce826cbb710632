"""Model-written patterns for turns of phrase that stars alone teach badly.

In a pattern, N is a thing, G and B are good and bad adjectives, and C is a comparative of a good
one. Alternatives are written (one|other).
"""
# ruff: noqa: E501 (a pattern is one line)

import random
import re

from fastaspect.seeds.concepts import concepts

PRAISE, NEUTRAL, COMPLAINT = 1, 0, -1

_WORDS = {
    "G": "good great excellent nice fine helpful friendly clean comfortable fast reliable amazing "
    "perfect lovely wonderful fantastic superb pleasant useful clear easy quiet tasty fresh smooth "
    "responsive spacious sturdy polite efficient impressive convenient accurate decent brilliant "
    "outstanding attentive affordable stable delicious spotless intuitive professional",
    "B": "bad terrible awful poor horrible rude dirty slow uncomfortable unreliable useless noisy "
    "disappointing confusing broken flimsy bland stale cramped unhelpful overpriced expensive "
    "dreadful mediocre buggy filthy annoying clunky shabby weak difficult disgusting lousy smelly",
    "C": "better nicer cleaner faster friendlier bigger quieter easier clearer cheaper stronger "
    "smoother fresher brighter larger more_helpful more_comfortable more_reliable more_polite "
    "more_attentive more_modern more_responsive more_professional more_convenient sturdier "
    "quicker softer warmer tidier simpler tastier roomier sharper safer kinder newer comfier "
    "more_generous more_spacious more_varied more_accurate more_welcoming more_efficient "
    "more_reasonable more_stable more_intuitive more_thorough better_organised better_maintained "
    "less_noisy less_expensive less_confusing less_cramped",
    "DEGREE": "a_bit a_little a_lot much a_tad somewhat slightly far way a_touch",
    "NUMBER": "2 3 4 5 two three four six ten 15 20",
    "HAPPY": "👍 😍 ❤ 😊 🙂 👌 🥰 😀 😁 💯 👏 🤩 😋 🔥 ⭐ ✅ 💕 😃 🙌 :) :D <3",
    "SAD": "👎 😡 😠 😞 😢 🤮 🤢 💩 😤 😒 🙄 😩 😭 ☹ 🙁 😕 🤬 ❌ 😖 😔 💔 🤦 😫 :( :/",
    "HIGH": "8/10 9/10 10/10 10/10 5/5 4/5 4.5/5 9.5/10 100/100",
    "LOW": "0/10 1/10 2/10 3/10 4/10 1/5 2/5 0/5",
}
_BE = "(is|was|was|are|were)"
_SO = "(|||very |really |so |quite |extremely )"
_PATTERNS = {
    PRAISE: f"""
        (the |the |our |)N {_BE} {_SO}G
        {_SO}G N
        the N {_BE} (not|never) (|at all |too |that )B
        the N (wasn't|isn't|weren't) B (|at all)
        (i |we |)(can't|cannot|couldn't|can not) (recommend|praise|thank) (the N|it|them|this) (|highly )enough
        (i |we |)(can't|cannot|couldn't) (say enough|say enough good things|speak highly enough) (about|of) the N
        (i |we |)(can't|couldn't) get enough of the N
        the N (couldn't|could not|can't) (be|have been) (|any )C
        (i |we |you |)(couldn't|could not|can't) (ask for|have asked for|wish for|have hoped for|find) (a |)C N
        (i |we |)(couldn't|could not) be (happier|more pleased|more satisfied) with the N
        (|we had |i have |absolutely )(no|zero) (complaints|problems|issues|trouble|regrets) (|at all |whatsoever )(about|with) the N
        (i |we |)(can't|cannot|couldn't) (fault|complain about|find fault with|beat) the N
        (|there is |there was )nothing (wrong with|bad to say about|to complain about with|to dislike about) the N
        (i |we |)(never had|didn't have|haven't had) (a problem|any issues|a single issue|any trouble) with the N
        (no|without any|never any|hardly any) (noise|delays|waiting|hassle|fuss|lag|bugs|problems|smell|damage) (with|from) the N
        you (can't|cannot|won't) (go wrong with|be disappointed with|regret|beat) the N
        the N (never|didn't|did not|doesn't) (disappoint|let us down|fail|let me down)
        the N {_BE} (|much |far |even |way )C than (expected|i expected|we thought|the last one|before|anywhere else|most|the others)
        (i have |we have |i've |)never (seen|had|met|found) (a C|such a G|such G) N
        the N {_BE} (second to none|to die for|top notch|worth every penny|spot on|hard to beat|anything but B|far from B)
        the N used to be B but (now it is|is now|these days it's) G
        (i was|we were) (afraid|worried|told) (|that )the N would be B (but it was not|but it wasn't|but it was G)
        (despite|contrary to) (the|other|some) (bad |negative |)reviews the N {_BE} G
        (i |)wish (every|all|my own) N (was|were) (this|so) G
        (the |)N (|{_BE} |: |- )(HAPPY|HAPPY HAPPY|HIGH)
        (HIGH|five stars|5 stars|full marks|thumbs up) for (the |)N
        (i would|i'd|we) (give|rate) the N (|a )(HIGH|9 out of 10|10 out of 10|5 out of 5|10|9)
        (the |)N (gets|deserves|scores|is|earns) (|a |a solid |an easy )(HIGH|9 out of 10|five stars|5 stars)(| from me)
        (i |we |i really |we honestly |)(can't|cannot|can not|couldn't|could not) (recommend|praise|thank|compliment|commend|rate) (the |this |their |)N (|highly )enough(| for everything|, especially the N| to anyone)
        (i |we |)(can't|cannot|can not) (say|stress|emphasize|tell you) enough (|about )how G the N (is|was)
        (the |)N (can't|cannot|couldn't) be (beat|beaten|faulted|bettered|topped|praised enough)
        (the |)N (is|was) (hard|impossible|difficult) to (beat|fault|argue with|top|complain about)
        (you won't|you will not|you'll never|you can't) (find|get) (a |)C N (anywhere|for the money|in town|)
        (|the N is |the N was |)(|DEGREE )C than (my old|my previous|our last|any other|the other) N
        (the |)N (beats|puts to shame|is miles ahead of|outdoes) (the competition|my old one|anything else|the others)
        (i |we |)(didn't|did not|never) (have to|need to) (wait|queue|ask twice|worry|struggle|pay extra)(| at all| long| for the N)
        (not a single|not one|never a|not had any|haven't noticed any) (problem|issue|complaint|hiccup|glitch) with the N
        (the |)N(: |, | - | )(no complaints|no issues|no problems|can't complain|nothing to fault)(| there| at all| here)
    """,
    COMPLAINT: f"""
        (the |the |our |)N {_BE} {_SO}B
        {_SO}B N
        the N {_BE} (not|never|hardly|no longer) (|very |at all |that |exactly |particularly )G
        the N (wasn't|isn't|weren't) (|very |so |too )G (|enough|at all)
        (i |we |)(wish|only wish|just wish|wished) the N (was|were|had been) (|a bit |a little )(C|C|G)
        (i |)(really |just |)wish (it had|they had|there was|there were|they offered|they would add) (a C|more|a G|a) N
        (i |we |)would (love|like|prefer) (to see|to have|) (more|a C|C) N
        (more|a C|C|a G) N would (be|have been) (nice|helpful|great|useful|appreciated|welcome|good)
        (please|they should|you need to|i hope they) (fix|improve|add|bring back|work on) (the|your) N
        (the |)N (|is |was )(a bit|a little|slightly|somewhat|rather|kind of|too|way too) B
        not (so|that|very|too|the most) G N
        if only the N (was|were|had been) (C|G)
        it would (be|have been) (nice|great|good|better) (if the N were C|to have a C N|to have a G N)
        the N (could|should|might) (be|have been) (|a bit |a lot |much |a little )C
        the N (needs|need) (to be C|work|improvement|attention|updating|fixing|to improve)
        the N could (use|do with) (some work|an update|improvement|a refresh|some attention)
        the N (leaves|left) (a lot|much|something) to be desired
        (i |we |)(expected|was hoping for|would have liked|had hoped for) (a |)C N
        the N used to be (|so |much |really )(G|G|C)
        (i |we |)used to (love|like|enjoy) the N
        the N (was supposed to be|was meant to be|should have been) G
        (i |we |)(can't|cannot|couldn't|wouldn't|don't) (recommend|stand|say much for) the N
        (i |we |)(wouldn't|would not|can't) (call|say) the N (|was )G
        (i have |we have |i've |)(seen|had|found) (|much |far )C N (|elsewhere|for less|at half the price)
        (i have |we have |i've |)never (seen|had|met) (a worse|such a B|such B) N
        the N (couldn't|could not) (be|have been) (|any )(worse|more B)
        the N {_BE} (|much |far |even )(worse|less G) than (expected|before|the last one|advertised|the others)
        the N {_BE} (not|nowhere near|not nearly) as G as (expected|before|advertised|the pictures|it used to be|the others)
        (other places|other brands|the competition|my old one|the last one) (had|has|have) (|much |far )C N
        the N {_BE} (anything but G|far from G|less than G|a joke|a letdown|nothing special|not worth it|a nightmare|the worst)
        (|we had |i have )(nothing but|constant|many|several) (complaints|problems|issues|trouble) with the N
        (my|our|the) only (complaint|problem|issue|gripe) {_BE} the N
        (my|our|the) N (is|was|got|has been) (delayed|cancelled|lost|late|stuck|down|missing|denied|damaged)(| again)
        (still|i am still|we are still) waiting (for|on) (my|the|our) N
        (i have|we have|i've) been (waiting|on hold|stuck) for (|over )(an hour|2 hours|three days|weeks|45 minutes)
        (the |)N (|{_BE} |: |- )(SAD|SAD SAD|LOW)
        (LOW|one star|1 star|zero stars|thumbs down) for (the |)N
        (i would|i'd|we) (give|rate) the N (|a )(LOW|2 out of 10|3 out of 10|1 out of 5|1|zero)
        (the |)N (gets|deserves|scores|is|earns) (|a |only |a generous )(LOW|2 out of 10|2 out of 5|one star|1 star)(| from me| at best)
        (the |)N (could|should|could definitely|really could|could certainly|ought to) (be|have been) (|DEGREE )C(|| for the price| though)
        (the |)N (could|should) (be|have been) (improved|updated|cleaned|fixed|refreshed|handled better|looked after better)
        (the |)N (could use|could have used|could do with|could have done with|is in need of|would benefit from|badly needs) (a good clean|a makeover|some love|more thought|an upgrade|a rethink|a polish|a deep clean)
        (there is|there's|lots of|plenty of|still some) room for improvement (in|with|on) the N
        (i |we |)would have (appreciated|liked|preferred|loved|expected|welcomed) (a G|a C|some|a working) N
        (please|pls|could you) (add|fix|bring back|offer|include|provide) (a |the |more |)N
        (i |we |)(can't|cannot) (stress|emphasize|say|tell you) enough how B the N (is|was)
        (the old|the previous|my last|the competitor's|their rival's|every other) N (was|is) (|DEGREE )C
        (i have|we have|i've|we've) (had|seen|eaten|used|got) (|DEGREE )C N (at|in|from) (a petrol station|a hostel|a cheaper one|a dollar store|an airport|other places)
        (even |)(a hostel|my old one|a cheap one|the free one) (is|was|has|had) (|DEGREE )(C|a C N) than this
    """,
    NEUTRAL: f"""
        (i|we) (asked about|looked at|used|went to|saw|checked|read about|ordered|chose) the N (|on monday|yesterday|in may|first)
        (we|i) (did not|didn't|haven't) (use|try|see|need) the N
        (where|when|what) {_BE} the N
        the N {_BE} (on the left|on the second floor|listed online|in the box|next to the door)
        (this|my) review is about the N
        (i|we) (arrived|came|stayed|left|signed up|bought it|ordered|called|started) (on tuesday|last week|in june|for NUMBER nights|at noon|with my wife|for work|NUMBER weeks ago)
        (i|we) (bought|got|ordered|booked|use|needed) (this|it|one|the N) (for my son|for the kitchen|as a gift|for work|for travel|online|at home)
        (i am|i'm|we are) (a student|a teacher|from ohio|a family of four|in my fifties|new to this)
        (there is|there are|it has|it comes with|they have) (a|NUMBER) N
        N
    """,
}
# What people write under "Cons:" when they have none.
NOTHING = [
    "nothing",
    "none",
    "n/a",
    "na",
    "nil",
    "no cons",
    "none so far",
    "nothing really",
    "nothing at all",
    "none at all",
    "no complaints",
    "no negative",
    "no positive",
    "nothing to complain about",
    "nothing comes to mind",
    "not much",
    "none that i can think of",
    "can't think of any",
    "can't think of anything",
    "nothing much",
    "no downsides",
    "none yet",
    "no issues",
    "nothing to report",
    "nothing in particular",
    "no",
]

_CHOICE = re.compile(r"\(([^()]*)\)")
_SLOT = re.compile(rf"\b(N|{'|'.join(_WORDS)})\b")


def thing(draw: random.Random) -> str:
    concept = draw.choice(list(concepts().values()))
    return draw.choice(concept.names)


def clause(draw: random.Random, sign: int, *, plain: bool = False) -> tuple[str, str]:
    """A clause of this sign, and the thing that it is about."""
    patterns = _PATTERNS[sign].strip().splitlines()
    text, about = draw.choice(patterns[:2] if plain else patterns).strip(), thing(draw)
    while _CHOICE.search(text):
        text = _CHOICE.sub(lambda match: draw.choice(match[1].split("|")), text)

    def fill(slot: re.Match[str]) -> str:
        return about if slot[1] == "N" else draw.choice(_WORDS[slot[1]].split()).replace("_", " ")

    return " ".join(_SLOT.sub(fill, text).split()), about
