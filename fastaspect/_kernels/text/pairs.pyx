"""English (head, modifier) pairs, in one pass over each sentence.

The finder keeps the things that the clause is about (its subjects) and what it expects next.
Opinions before a noun describe that noun; any others describe the subjects. It looks only a few
tokens around, so time is linear.
"""

cimport cython
from libc.stdint cimport int32_t, int64_t, uint8_t, uint32_t

from fastaspect._kernels.common.codes cimport ALL_CAPITALS, CAPITALISED, FLAG_BITS, SENTENCE_START
from fastaspect._kernels.text.kinds cimport Kind, Trait, Word

cdef enum:
    MAX_LISTED = 4
    PRONOUN_REACH = 12  # tokens from a noun to the next sentence, for "it" to stand for it


cdef enum Expecting:
    SUBJECT
    PREDICATE  # after a subject
    COMPLEMENT  # after a copula
    OBJECT  # after any other verb


cdef struct Term:
    int32_t first
    int32_t last
    bint negated


cdef struct Terms:
    int count
    Term items[MAX_LISTED]


cdef inline void append(Terms* terms, Term term) noexcept nogil:
    if terms.count < MAX_LISTED:
        terms.items[terms.count] = term
        terms.count += 1


cdef inline void replace(Terms* terms, Term term) noexcept nogil:
    terms.count, terms.items[0] = 1, term


@cython.final
cdef class PairFinder:
    cdef const uint32_t* codes
    cdef const Word* words
    cdef const uint8_t* kinds
    cdef int32_t* pairs
    cdef int64_t n_pairs, capacity
    cdef int32_t start, end

    cdef Terms subjects
    cdef Terms referents  # what "it" stands for
    cdef Terms things  # the last noun, and those listed with it
    cdef Terms shared  # their opinions: "great food and service"
    cdef Terms waiting  # opinions that wait for their object: "loved the ..."
    cdef Expecting expecting
    cdef int32_t things_end, negation_end
    cdef uint32_t verb_traits
    cdef bint negated, subject_is_it, things_are_subjects, things_follow_preposition

    cdef inline int kind(self, int32_t token) noexcept nogil:
        return self.kinds[token] if self.start <= token < self.end else Kind.BREAK

    cdef inline bint has(self, int32_t token, uint32_t traits) noexcept nogil:
        if not self.start <= token < self.end:
            return False
        return self.words[self.codes[token] >> FLAG_BITS].traits & traits != 0

    cdef inline bint is_verb_at(self, int32_t token) noexcept nogil:
        return Kind.VERB <= self.kind(token + (self.kind(token) == Kind.ADVERB)) <= Kind.FAILING

    cdef inline int32_t before_adverbs(self, int32_t token) noexcept nogil:
        token -= 1 + (self.kind(token - 1) == Kind.ADVERB)
        return token - (self.kind(token) == Kind.ADVERB)

    cdef inline Term take_opinion(self, int32_t token) noexcept nogil:
        cdef bint negated = self.negated
        self.negated = False
        return Term(token, token, negated)

    cdef inline void pair(self, Term head, Term opinion) noexcept nogil:
        cdef int32_t* pair
        if head.first == head.last and self.has(head.last, Trait.VAGUE):
            return
        if self.n_pairs < self.capacity:
            pair = self.pairs + 5 * self.n_pairs
            pair[0], pair[1] = head.first, head.last
            pair[2], pair[3], pair[4] = opinion.first, opinion.last, opinion.negated
        self.n_pairs += 1

    cdef void describe(self, Term head, const Terms* opinions) noexcept nogil:
        cdef int index
        for index in range(opinions.count):
            self.pair(head, opinions.items[index])

    cdef void judge(self, const Terms* heads, Term opinion) noexcept nogil:
        cdef int index
        for index in range(heads.count):
            self.pair(heads.items[index], opinion)

    cdef void judge_all(self, const Terms* heads, const Terms* opinions) noexcept nogil:
        cdef int index
        for index in range(opinions.count):
            self.judge(heads, opinions.items[index])

    cdef inline void start_clause(self, Expecting expecting) noexcept nogil:
        self.subjects.count = self.waiting.count = self.verb_traits = 0
        self.expecting = expecting
        self.subject_is_it = self.things_are_subjects = False

    cdef void read_sentence(self) noexcept nogil:
        cdef int32_t token = self.start
        cdef int kind
        self.start_clause(SUBJECT)
        self.negated = False
        self.things.count = 0
        self.things_end = self.negation_end = -9
        while token < self.end:
            kind = self.kinds[token]
            if kind <= Kind.OPINION_START:
                token = self.read_group(token)
                continue
            if kind >= Kind.PREPOSITION:
                self.read_link(token, kind)
            elif kind >= Kind.PERSON:
                self.read_pronoun(token, kind)
            elif kind >= Kind.NEGATOR:
                self.read_verb(token, kind)
            elif self.has(token, Trait.MANNER):
                self.read_manner(token)
            token += 1

    cdef inline void read_verb(self, int32_t token, int kind) noexcept nogil:
        cdef uint32_t traits = self.words[self.codes[token] >> FLAG_BITS].traits
        self.verb_traits |= traits
        if kind == Kind.NEGATOR or traits & Trait.NEGATIVE:
            self.negated = not self.has(token + 1, Trait.CANCELS_NEGATION)
        if kind == Kind.NEGATOR:
            return
        self.waiting.count = 0
        if kind == Kind.FAILING or traits & Trait.WORKING and self.negated:
            self.judge(&self.subjects, self.take_opinion(token))
        elif kind == Kind.LIKING and (self.expecting == SUBJECT or not traits & Trait.ADVICE):
            replace(&self.waiting, self.take_opinion(token))
        if kind != Kind.PARTICIPLE:
            self.things_are_subjects = False
            self.expecting = COMPLEMENT if kind == Kind.COPULA else OBJECT

    cdef inline void read_pronoun(self, int32_t token, int kind) noexcept nogil:
        if kind == Kind.RELATIVE:
            if self.things_end == token - (self.kind(token - 1) >= Kind.COMMA):
                self.start_clause(PREDICATE)
                self.subjects = self.things
            elif self.is_verb_at(token + 1):
                self.start_clause(PREDICATE)
        elif self.is_verb_at(token + 1) or self.expecting == SUBJECT:
            self.start_clause(PREDICATE)
            if kind == Kind.IT:
                self.subjects, self.subject_is_it = self.referents, True
        else:
            if kind == Kind.IT and self.waiting.count:
                self.judge_all(&self.referents, &self.waiting)
            self.waiting.count = 0

    cdef inline void read_link(self, int32_t token, int kind) noexcept nogil:
        if kind <= Kind.TO:
            if self.things_end == token or not self.has(token, Trait.ATTACHING):
                self.waiting.count = 0
        elif kind == Kind.SUBORDINATOR:
            self.start_clause(SUBJECT)
        elif kind >= Kind.BUT:
            self.waiting.count = 0
            self.things_are_subjects = False
        if self.has(token, Trait.KEEPS_NEGATION):
            self.negated |= self.negation_end == token
        else:
            self.negated = False

    cdef void read_manner(self, int32_t token) noexcept nogil:
        """An adverb after its verb: "runs smoothly"."""
        cdef int32_t verb = self.before_adverbs(token)
        if self.kind(token + 1) == Kind.OPINION or self.kind(token + 1) == Kind.ADVERB:
            return
        if self.has(verb, Trait.WORKING) and (self.subject_is_it or not self.subjects.count):
            self.pair(Term(verb, verb, False), self.take_opinion(token))
        elif self.kind(verb) in (Kind.VERB, Kind.PARTICIPLE):
            self.judge(&self.subjects, self.take_opinion(token))

    cdef inline int32_t read_group(self, int32_t start) noexcept nogil:
        """A run of adjectives, of nouns, or of adjectives and their nouns. Returns its end."""
        cdef Terms opinions
        cdef int32_t end = start, nouns
        opinions.count = 0
        if self.kinds[start] != Kind.NOUN:
            end = self.read_adjectives(start, &opinions)
        nouns = end + (self.kind(end) == Kind.QUOTE)
        if self.kind(nouns) != Kind.NOUN or end > start and self.has(end - 1, Trait.PREDICATE_ONLY):
            if opinions.count:
                self.read_predicates(&opinions, start, end)
            return end
        end = nouns + 1
        # A new capital is a name, or the text after a title: "great location Rooms were ..."
        while self.kind(end) == Kind.NOUN and not (
            self.codes[end] & (CAPITALISED | ALL_CAPITALS) == CAPITALISED
            and not self.codes[end - 1] & CAPITALISED
        ):
            end += 1
        if self.has(end - 1, Trait.JUDGING):
            self.read_judging_noun(nouns, end - 1, start)
        else:
            self.read_thing(Term(max(nouns, end - 2), end - 1, False), &opinions, start)
        return end

    cdef int32_t read_adjectives(self, int32_t start, Terms* opinions) noexcept nogil:
        cdef int32_t token = start, end = start + 1, first
        cdef int kind, before = self.kind(self.before_adverbs(start))
        cdef bint negated = self.negated
        # After "was", a list of adjectives is read one by one: "was good and fresh fruit came".
        cdef bint may_list = self.expecting != COMPLEMENT or before in (
            Kind.DETERMINER, Kind.PREPOSITION
        )
        while token - end < 3:
            kind = self.kind(token)
            if kind == Kind.OPINION:
                first = token - (self.kind(token - 1) == Kind.OPINION_START)
                append(opinions, Term(first, token, self.is_complaint(token, negated)))
                end = token + 1
                if self.has(token, Trait.PREDICATE_ONLY):
                    break
            elif kind == Kind.QUALIFIER:
                end = token + 1
            elif kind == Kind.PARTICIPLE and token == end and self.kind(token + 1) == Kind.NOUN:
                return token + 1
            elif Kind.AND <= kind <= Kind.BUT and may_list:
                negated &= self.has(token, Trait.KEEPS_NEGATION)
            elif kind != Kind.ADVERB and kind != Kind.OPINION_START:
                break
            token += 1
        return end

    cdef inline bint is_complaint(self, int32_t token, bint negated) noexcept nogil:
        """Whether to negate: "could be cleaner" is, and "couldn't be cleaner" is not."""
        if self.verb_traits & Trait.MODAL and (
            self.has(token, Trait.COMPARATIVE) or self.has(token - 1, Trait.COMPARATIVE)
        ):
            return not negated
        return negated

    cdef void read_predicates(self, Terms* opinions, int32_t start, int32_t end) noexcept nogil:
        cdef int before = self.kind(self.before_adverbs(start))
        cdef int after = self.kind(end)
        cdef Term last = opinions.items[opinions.count - 1]
        if self.negated:
            self.negation_end = end
        self.negated = False
        if self.has(end - 1, Trait.FEELING) and self.has(end, Trait.ATTACHING):
            replace(&self.waiting, last)
        elif self.has(end - 1, Trait.EASE) and after == Kind.TO and self.is_verb_at(end + 1):
            self.pair(Term(end + 1, end + 1, False), last)
        elif self.verb_traits & Trait.UNREAL and self.expecting == COMPLEMENT:
            pass
        elif self.subject_is_it and after in (Kind.TO, Kind.SUBORDINATOR):
            pass  # "It was nice to be back" is about nothing that came before.
        elif before == Kind.NOUN and not self.things_are_subjects:
            self.judge_all(&self.things, opinions)
        elif before == Kind.PREPOSITION or before == Kind.TO:
            pass
        elif self.expecting != OBJECT or before not in (Kind.DETERMINER, Kind.PERSON):
            self.judge_all(&self.subjects, opinions)
            if self.expecting == PREDICATE:
                self.expecting = COMPLEMENT
            self.things_are_subjects = False

    cdef inline int32_t with_determiners(self, int32_t start) noexcept nogil:
        cdef int32_t opening = start
        while start - opening < 4 and Kind.ADVERB <= self.kind(opening - 1) <= Kind.NEGATOR:
            opening -= 1
        return opening

    cdef void read_judging_noun(self, int32_t first, int32_t noun, int32_t start) noexcept nogil:
        cdef Term opinion = self.take_opinion(noun)
        cdef int before = self.kind(self.with_determiners(start) - 1)
        if first < noun:
            self.pair(Term(max(first, noun - 2), noun - 1, False), opinion)
        elif self.has(noun + 1, Trait.ATTACHING):
            replace(&self.waiting, opinion)
        elif before == Kind.COPULA or before == Kind.VERB:
            self.judge(&self.subjects, opinion)
        elif self.expecting == SUBJECT:
            self.expecting = PREDICATE

    cdef void read_thing(self, Term head, Terms* opinions, int32_t start) noexcept nogil:
        cdef int32_t end = head.last + 1, opening = self.with_determiners(start)
        cdef int before = self.kind(opening - 1), after = self.kind(end)
        cdef bint acts = self.is_verb_at(end)
        cdef bint joined = before == Kind.AND or before == Kind.COMMA
        cdef bint listed = joined and (
            opening - self.things_end == 1 + (self.kind(opening - 2) == Kind.COMMA)
        )
        cdef bint judged_next = self.kind(end + (after == Kind.ADVERB)) == Kind.OPINION
        cdef bint earlier_judged = self.shared.count > 0
        self.negated = False

        self.describe(head, opinions)
        if before == Kind.COPULA and self.has(head.last, Trait.VAGUE):
            self.judge_all(&self.subjects, opinions)
        if self.waiting.count and (listed and not acts or not joined):
            self.describe(head, &self.waiting)
        else:
            self.waiting.count = 0
        if (
            listed
            and opening == head.first
            and not (acts or judged_next)
            and (before == Kind.AND or after >= Kind.AND)
        ):
            self.describe(head, &self.shared)
        else:
            self.shared = opinions[0]

        if not listed:
            self.things.count = 0
            self.things_follow_preposition = before == Kind.PREPOSITION or before == Kind.TO
        append(&self.things, head)
        self.things_end = end

        if listed and self.things_are_subjects:
            if not (earlier_judged or opinions.count or before == Kind.COMMA and acts):
                append(&self.subjects, head)
                append(&self.referents, head)
                return
        elif self.things_follow_preposition:
            # "The view from the room was" is about the view.
            if not acts or self.expecting == PREDICATE and before != Kind.COMMA:
                self.things_are_subjects = False
                return
        elif not acts and self.expecting != SUBJECT:
            if before < Kind.AND or listed and self.expecting == OBJECT and not judged_next:
                if not self.subjects.count:
                    self.referents = self.things
                return
        self.start_clause(PREDICATE)
        replace(&self.subjects, head)
        self.things = self.referents = self.subjects
        self.things_are_subjects, self.things_follow_preposition = True, False


def find_pairs(
    const uint32_t[::1] codes,
    const int64_t[::1] offsets,
    const Word[::1] words,
    const uint8_t[::1] kinds,
    int32_t[:, ::1] pairs,
    int64_t[::1] counts,
):
    """Write each pair's tokens (head first, last; modifier first, last) and its negation.

    `codes` holds whole reviews, and `offsets` starts at 0. `counts` gets each review's number of
    pairs, even where `pairs` (at least one row) has no room for them all.
    """
    cdef PairFinder finder = PairFinder.__new__(PairFinder)
    cdef int64_t row, earlier_pairs
    cdef int32_t token, end
    if codes.shape[0]:
        finder.codes, finder.words, finder.kinds = &codes[0], &words[0], &kinds[0]
    finder.pairs, finder.capacity = &pairs[0, 0], pairs.shape[0]
    with nogil:
        for row in range(counts.shape[0]):
            earlier_pairs, token, end = finder.n_pairs, offsets[row], offsets[row + 1]
            finder.referents.count = 0
            while token < end:
                if finder.referents.items[0].first < max(finder.start, token - PRONOUN_REACH):
                    finder.referents.count = 0
                finder.start = token
                token += 1
                while token < end and not codes[token] & SENTENCE_START:
                    token += 1
                finder.end = token
                finder.read_sentence()
            counts[row] = finder.n_pairs - earlier_pairs
