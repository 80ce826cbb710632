"""English (head, modifier) pairs from tagged tokens, in one pass over each sentence.

The reader keeps the things that the clause is about (its subjects) and what it expects next.
Opinion words before a noun describe that noun; any others describe the subjects.
"""

cimport cython
from libc.stdint cimport int32_t, int64_t, uint8_t, uint16_t, uint32_t

from fastaspect._kernels.codes cimport FLAG_BITS, SENTENCE_START

cpdef enum Kind:
    NOUN
    OPINION  # clean
    QUALIFIER  # other, second, Italian: an adjective that judges nothing
    ADVERB
    NEGATOR
    DETERMINER
    PARTICIPLE
    VERB
    COPULA  # was, seemed
    AUXILIARY
    LIKING  # loved: judges its object
    FAILING  # crashed: judges its subject
    PERSON  # we
    IT
    RELATIVE  # which
    PREPOSITION
    TO
    AND
    COMMA
    BUT
    SUBORDINATOR
    BREAK
    QUOTE

cpdef enum Trait:
    NEGATIVE = 1  # wasn't
    VAGUE = 2  # thing, lot: a noun that is no head
    JUDGING = 4  # gem, joke: a noun that is an opinion
    FEELING = 8  # happy, impressed: judges what follows "with" or "by"
    MANNER = 16  # poorly: an adverb that judges
    COMPARATIVE = 32
    MODAL = 64  # could
    ATTACHING = 128  # with, by, about
    OF = 256
    KEEPS_NEGATION = 512  # or, think
    CANCELS_NEGATION = 1024  # (not) only
    PREDICATE_ONLY = 2048  # away, okay: never stands before its noun
    DEGREE = 4096  # pretty, super: an adverb before another opinion word
    WORKING = 8192  # work: an opinion only if it is negated

cdef enum:
    MAX_LISTED = 4
    N_TAGS = 16


cdef enum Expecting:
    SUBJECT
    PREDICATE  # after a subject
    COMPLEMENT  # after a copula
    OBJECT  # after any other verb


cdef packed struct Word:
    uint8_t kind
    uint8_t compound_group  # from 1, if the word can open a fixed compound
    uint16_t tags  # a bit for each tag under which the word has that kind
    uint32_t traits
    uint32_t compound_groups  # a bit for each group whose compounds it can close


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


@cython.final
cdef class Reader:
    cdef const uint32_t* codes
    cdef const Word* words
    cdef uint8_t* kinds
    cdef int32_t* pairs
    cdef int64_t n_pairs, capacity
    cdef int32_t start, end

    cdef Terms subjects
    cdef Terms earlier_subjects  # what "it" stands for
    cdef Terms things  # the last noun, and any joined to it by "and"
    cdef Terms waiting  # opinions that wait for their object: "loved the ..."
    cdef Expecting expecting
    cdef int32_t things_end
    cdef bint negated, modal, after_preposition, things_are_subjects

    cdef inline int kind(self, int32_t token) noexcept nogil:
        return self.kinds[token] if self.start <= token < self.end else BREAK

    cdef inline const Word* word(self, int32_t token) noexcept nogil:
        return self.words + (self.codes[token] >> FLAG_BITS)

    cdef inline bint has(self, int32_t token, uint32_t traits) noexcept nogil:
        return self.start <= token < self.end and self.word(token).traits & traits != 0

    cdef void pair(self, Term head, const Terms* opinions) noexcept nogil:
        cdef int index
        cdef int32_t* pair
        cdef Term opinion
        if head.first == head.last and self.word(head.last).traits & VAGUE:
            return
        for index in range(opinions.count):
            if self.n_pairs < self.capacity:
                opinion = opinions.items[index]
                pair = self.pairs + 5 * self.n_pairs
                pair[0], pair[1] = head.first, head.last
                pair[2], pair[3], pair[4] = opinion.first, opinion.last, opinion.negated
            self.n_pairs += 1

    cdef void judge_subjects(self, Term opinion) noexcept nogil:
        cdef int index
        cdef Terms opinions
        opinions.count, opinions.items[0] = 1, opinion
        for index in range(self.subjects.count):
            self.pair(self.subjects.items[index], &opinions)

    cdef inline void start_clause(self) noexcept nogil:
        if self.subjects.count:
            self.earlier_subjects = self.subjects
        self.subjects.count = self.waiting.count = 0
        self.expecting = SUBJECT
        self.modal = self.after_preposition = self.things_are_subjects = False

    cdef void read_sentence(self) noexcept nogil:
        cdef int32_t token = self.start
        cdef int kind
        self.start_clause()
        self.negated = False
        self.things.count, self.things_end = 0, -9
        while token < self.end:
            kind = self.kinds[token]
            if kind <= QUALIFIER:
                token = self.read_group(token)
                continue
            if kind == DETERMINER or kind == QUOTE:
                pass
            elif kind == ADVERB:
                if self.has(token, MANNER):
                    token = self.read_manner(token)
                    continue
            elif kind == NEGATOR:
                self.negated = not self.has(token + 1, CANCELS_NEGATION)
            elif kind <= FAILING:
                self.read_verb(token, kind)
            else:
                self.read_link(token, kind)
            token += 1

    cdef void read_verb(self, int32_t token, int kind) noexcept nogil:
        cdef uint32_t traits = self.word(token).traits
        if traits & NEGATIVE:
            self.negated = not self.has(token + 1, CANCELS_NEGATION)
        self.modal |= traits & MODAL != 0
        self.waiting.count = 0
        self.after_preposition = False
        if kind == PARTICIPLE and self.expecting != OBJECT:
            return
        self.things_are_subjects = False
        self.expecting = COMPLEMENT if kind == COPULA else OBJECT
        if kind == LIKING:
            append(&self.waiting, Term(token, token, self.negated))
            self.negated = False
        elif kind == FAILING or traits & WORKING and self.negated:
            self.judge_subjects(Term(token, token, self.negated))
            self.negated = False

    cdef void read_link(self, int32_t token, int kind) noexcept nogil:
        cdef bint keeps_negation = self.has(token, KEEPS_NEGATION)
        if kind == PERSON or kind == IT:
            self.waiting.count = 0
            if self.starts_predicate(token + 1) or self.expecting == SUBJECT:
                self.start_clause()
                self.expecting = PREDICATE
                if kind == IT:
                    self.subjects = self.earlier_subjects
            return
        if kind == RELATIVE:
            if self.things_end == token - (self.kind(token - 1) in (COMMA, BREAK)):
                self.start_clause()
                self.subjects = self.things
                self.expecting = PREDICATE
            elif self.starts_predicate(token + 1):
                self.start_clause()
            return
        if kind == PREPOSITION or kind == TO:
            if not self.has(token, ATTACHING | OF) or (
                self.things_end == token and not self.has(token - 1, VAGUE | JUDGING)
            ):
                self.waiting.count = 0
            self.after_preposition = True
        elif kind == SUBORDINATOR:
            self.start_clause()
        elif kind != AND and kind != COMMA:
            self.waiting.count = 0
            self.after_preposition = self.things_are_subjects = False
        if keeps_negation:
            self.negated |= kind == AND and self.n_pairs > 0 and self.last_was_negated(token)
        else:
            self.negated = False

    cdef inline bint last_was_negated(self, int32_t token) noexcept nogil:
        return self.negated_until == token

    cdef int32_t negated_until

    cdef inline bint starts_predicate(self, int32_t token) noexcept nogil:
        token += self.kind(token) == ADVERB
        return VERB <= self.kind(token) <= FAILING

    cdef int32_t read_manner(self, int32_t token) noexcept nogil:
        """An adverb that judges: "poorly maintained", "runs smoothly"."""
        cdef int following = self.kind(token + 1)
        if following == PARTICIPLE:
            return self.read_group(token)
        if following != OPINION and self.kind(self.skip_back(token)) in (VERB, PARTICIPLE):
            self.judge_subjects(Term(token, token, self.negated))
            self.negated = False
        return token + 1

    cdef inline int32_t skip_back(self, int32_t token) noexcept nogil:
        token -= 1
        token -= self.kind(token) == ADVERB
        return token - (self.kind(token) == ADVERB)

    cdef int32_t read_group(self, int32_t start) noexcept nogil:
        """A run of adjectives, of nouns, or of adjectives and their nouns. Returns its end."""
        cdef Terms opinions
        cdef int32_t token = start, end = start, nouns
        cdef int kind, index
        cdef bint negated = self.negated, joined = False
        opinions.count = 0
        while True:
            kind = self.kind(token)
            if kind == ADVERB and self.has(token, MANNER) and self.kind(token + 1) == PARTICIPLE:
                append(&opinions, Term(token, token + 1, negated))
                token += 1
            elif kind == OPINION:
                if not (self.has(token, DEGREE) and self.kind(token + 1) == OPINION):
                    append(&opinions, Term(token, token, self.polarity(token, negated)))
            elif kind == QUALIFIER or kind == PARTICIPLE and self.kind(token + 1) == NOUN:
                pass
            elif kind in (AND, COMMA, BUT) and not (self.expecting == COMPLEMENT and self.is_predicate(start)):
                if token - end > 1:
                    break
                negated &= self.has(token, KEEPS_NEGATION)
                token += 1
                continue
            elif (kind == ADVERB or kind == QUOTE) and token - end < 3:
                token += 1
                continue
            else:
                break
            token += 1
            end = token
        if kind != NOUN or token > end and self.kind(token - 1) != QUOTE:
            self.read_predicates(&opinions, start, end)
            return end
        nouns = token
        while self.kind(token) == NOUN:
            token += 1
        self.read_thing(Term(max(nouns, token - 2), token - 1, False), &opinions, start)
        return token

    cdef inline bint is_predicate(self, int32_t start) noexcept nogil:
        return self.kind(self.skip_back(start)) not in (DETERMINER, PREPOSITION)

    cdef inline bint polarity(self, int32_t token, bint negated) noexcept nogil:
        """"Could be cleaner" is a complaint, and "couldn't be cleaner" is praise."""
        if self.has(token, COMPARATIVE) or self.has(token - 1, COMPARATIVE):
            return self.modal != negated if self.modal else False
        return negated

    cdef void read_predicates(self, const Terms* opinions, int32_t start, int32_t end) noexcept nogil:
        cdef int index
        cdef int before = self.kind(self.skip_back(start))
        if opinions.count == 0:
            return
        if self.negated:
            self.negated_until = end
        self.negated = False
        if self.has(end - 1, FEELING) and self.has(end, ATTACHING):
            self.waiting.count = 1
            self.waiting.items[0] = opinions.items[opinions.count - 1]
            return
        if self.expecting == OBJECT and before not in (VERB, PARTICIPLE, NOUN, AND, COMMA, BUT):
            return
        if before == NOUN and not self.things_are_subjects:
            for index in range(self.things.count):
                self.pair(self.things.items[index], opinions)
            return
        if before == PREPOSITION:
            return
        for index in range(opinions.count):
            self.judge_subjects(opinions.items[index])
        if self.expecting == PREDICATE:
            self.expecting = COMPLEMENT
        self.things_are_subjects = self.after_preposition = False

    cdef void read_thing(self, Term head, Terms* opinions, int32_t start) noexcept nogil:
        cdef int index
        cdef int32_t end = head.last + 1, opening = start
        cdef int before
        cdef bint listed, acts = self.starts_predicate(end)
        cdef bint negated = self.negated
        while start - opening < 3 and self.kind(opening - 1) in (ADVERB, DETERMINER, NEGATOR, QUOTE):
            opening -= 1
        before = self.kind(opening - 1)
        listed = before in (AND, COMMA) and opening - self.things_end <= 1 + (self.kind(opening - 2) == COMMA)
        self.negated = False

        if self.has(head.last, JUDGING):
            append(opinions, Term(head.last, head.last, negated))
            if self.has(end, ATTACHING):
                self.waiting.count = 0
                append(&self.waiting, Term(head.last, head.last, negated))
            elif self.expecting == COMPLEMENT and before == COPULA:
                self.judge_subjects(Term(head.last, head.last, negated))
            self.things_end = end
            self.things.count = 0
            return

        if self.has(head.last, VAGUE) and before == COPULA:
            for index in range(opinions.count):
                self.judge_subjects(opinions.items[index])
        self.pair(head, opinions)

        if self.waiting.count and (listed and not acts or not listed and before not in (AND, COMMA)):
            self.pair(head, &self.waiting)
        elif listed and not acts and before == AND and opening == head.first and self.shared.count:
            self.pair(head, &self.shared)
        else:
            self.waiting.count = 0
        self.shared = opinions[0]

        if not listed:
            self.things.count = 0
        append(&self.things, head)
        self.things_end = end

        if before == PREPOSITION or before == TO:
            if self.subjects.count == 1 and self.things_are_subjects and self.has(opening - 1, OF) and self.has(opening - 2, VAGUE):
                self.subjects = self.things
            else:
                self.things_are_subjects = False
        elif listed and self.things_are_subjects and opinions.count == 0:
            append(&self.subjects, head)
        elif listed and self.after_preposition and (self.expecting == PREDICATE and before == AND or not acts):
            pass
        elif acts or self.expecting == SUBJECT or before in (AND, COMMA, BUT, BREAK) and not (listed and self.expecting == OBJECT and self.kind(end) > ADVERB):
            self.start_clause()
            append(&self.subjects, head)
            self.things.count = 0
            append(&self.things, head)
            self.expecting = PREDICATE
            self.things_are_subjects = True

    cdef Terms shared


def find_pairs(
    const uint32_t[::1] codes,
    const int64_t[::1] offsets,
    const Word[::1] words,
    const uint8_t[::1] kind_of_tag,
    uint8_t[::1] tags,
    int32_t[:, ::1] pairs,
    int64_t[::1] counts,
):
    """Write each pair's tokens (head first, last; modifier first, last) and its negation.

    `codes` holds whole reviews, and `offsets` starts at 0. `tags` is overwritten. `counts` gets
    each review's number of pairs, even where `pairs` (at least one row) has no room for them all.
    """
    cdef Reader reader = Reader.__new__(Reader)
    cdef int64_t row, before
    cdef int32_t token, end
    cdef const Word* word
    cdef uint8_t group
    if codes.shape[0] == 0:
        counts[:] = 0
        return
    reader.codes, reader.words, reader.kinds = &codes[0], &words[0], &tags[0]
    reader.pairs, reader.capacity = &pairs[0, 0], pairs.shape[0]
    with nogil:
        for row in range(counts.shape[0]):
            before, end = reader.n_pairs, offsets[row + 1]
            reader.subjects.count = reader.earlier_subjects.count = 0
            token = offsets[row]
            while token < end:
                reader.start, group = token, 0
                while True:
                    word = &words[codes[token] >> FLAG_BITS]
                    tags[token] = word.kind if word.tags >> tags[token] & 1 else kind_of_tag[tags[token]]
                    if word.compound_groups >> group & 1:
                        tags[token - 1] = tags[token] = NOUN
                    group = word.compound_group
                    token += 1
                    if token == end or codes[token] & SENTENCE_START:
                        break
                reader.end = token
                reader.read_sentence()
            counts[row] = reader.n_pairs - before
