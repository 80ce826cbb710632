"""The English phrase rules on lists, with no bounds on memory to mind."""

from fastaspect._kernels.text.kinds import N_NOUN_GROUPS
from fastaspect._kernels.text.kinds import Kind as K
from fastaspect._kernels.text.kinds import Trait as T
from fastaspect.text.english import KIND_OF_TAG
from fastaspect.text.flat import ALL_CAPITALS, CAPITALISED, CLAUSE_START, SENTENCE_START

VERBS = (K.VERB, K.COPULA, K.AUXILIARY, K.LIKING, K.FAILING)
PREPOSITIONS = (K.PREPOSITION, K.TO)
JOINS = (K.AND, K.COMMA, K.BUT, K.BREAK)
MAX_LISTED = 4


def find_kinds(words, flags, tags):
    """`words` holds each token's row of the lexicon."""
    kinds = []
    for at, (word, tag) in enumerate(zip(words, tags, strict=True)):
        kind = word["kind"] if int(word["tags"]) >> tag & 1 else KIND_OF_TAG[tag]
        if not flags[at] & SENTENCE_START:
            previous, before = words[at - 1], kinds[-1]
            group, traits = int(previous["opens_compounds"]), int(previous["traits"])
            if int(word["closes_compounds"]) >> group & 1:
                nominal = group <= N_NOUN_GROUPS
                kinds[-1], kind = (K.NOUN, K.NOUN) if nominal else (K.OPINION_START, K.OPINION)
            elif traits & T.MANNER and (before, kind) == (K.ADVERB, K.PARTICIPLE):
                kinds[-1], kind = K.OPINION_START, K.OPINION
            elif int(word["traits"]) & T.OF:
                if before in (K.DETERMINER, K.QUALIFIER, K.PERSON) or traits & T.VAGUE:
                    kinds[-1] = kind = K.DETERMINER
            elif int(word["traits"]) & T.STATE and before in (K.COPULA, K.ADVERB, K.AND):
                kind = K.OPINION if kind != K.VERB or before == K.COPULA else kind
            elif traits & T.DEGREE and kind == K.OPINION:
                kinds[-1] = K.ADVERB
            elif (
                flags[at] & CAPITALISED
                and before == K.OPINION
                and not previous["tags"]
                and flags[at - 1] & ~CLAUSE_START == CAPITALISED
                and kinds[-2] in (K.DETERMINER, K.PREPOSITION)
            ):
                kinds[-1] = K.NOUN
        kinds.append(int(kind))
    return kinds


class PairFinder:
    """Reads one review. A head is (first, last), and an opinion (first, last, negated)."""

    def __init__(self, words, flags, kinds):
        self.traits = [int(word["traits"]) for word in words]
        self.flags, self.kinds = flags, kinds
        self.pairs, self.referents, self.shared = [], [], []
        self.after_preposition = False
        self.start = 0
        starts = [at for at, flag in enumerate(flags) if flag & SENTENCE_START]
        for start, end in zip(starts, [*starts[1:], len(flags)], strict=False):
            if self.referents and self.referents[0][0] < max(self.start, start - 12):
                self.referents = []
            self.start, self.end = start, end
            self.read_sentence()

    def kind(self, at):
        return self.kinds[at] if self.start <= at < self.end else K.BREAK

    def has(self, at, trait):
        return self.start <= at < self.end and bool(self.traits[at] & trait)

    def is_verb_at(self, at):
        return self.kind(at + (self.kind(at) == K.ADVERB)) in VERBS

    def before(self, at, skipped, most):
        return next(
            a for a in range(at - 1, -9, -1) if self.kind(a) not in skipped or a < at - most
        )

    def before_adverbs(self, at):
        return self.before(at, [K.ADVERB], 2)

    def before_determiners(self, at):
        return self.before(at, [K.ADVERB, K.DETERMINER, K.QUOTE, K.NEGATOR], 4)

    def opinion(self, at):
        negated, self.negated = self.negated, False
        return [(at, at, negated)]

    def judge(self, heads, opinions):
        heads = [head for head in heads if head[0] < head[1] or not self.has(head[1], T.VAGUE)]
        self.pairs += [(*head, *opinion) for opinion in opinions for head in heads]

    def start_clause(self, expecting, subjects=(), it=False):
        self.expecting, self.subjects, self.it = expecting, list(subjects), it
        self.waiting, self.verb_traits, self.things_are_subjects = [], 0, False

    def read_sentence(self):
        self.start_clause("subject")
        self.negated, self.things, self.things_end, self.negation_end = False, [], -9, -9
        at = self.start
        while at < self.end:
            kind = self.kinds[at]
            if kind in (K.NOUN, K.OPINION, K.QUALIFIER, K.OPINION_START):
                at = self.read_group(at)
                continue
            if kind in (*PREPOSITIONS, K.SUBORDINATOR, *JOINS):
                self.read_link(at, kind)
            elif kind in (K.PERSON, K.IT, K.RELATIVE):
                self.read_pronoun(at, kind)
            elif kind in (K.NEGATOR, K.PARTICIPLE, *VERBS):
                self.read_verb(at, kind)
            elif self.has(at, T.MANNER) and self.kind(at + 1) not in (K.OPINION, K.ADVERB):
                verb = self.before_adverbs(at)
                if self.has(verb, T.WORKING) and (self.it or not self.subjects):
                    self.judge([(verb, verb)], self.opinion(at))
                elif self.kind(verb) in (K.VERB, K.PARTICIPLE):
                    self.judge(self.subjects, self.opinion(at))
            at += 1

    def read_verb(self, at, kind):
        self.verb_traits |= self.traits[at]
        if kind == K.NEGATOR or self.has(at, T.NEGATIVE):
            self.negated = not self.has(at + 1, T.CANCELS_NEGATION)
        if kind == K.NEGATOR:
            return
        self.waiting = []
        if kind == K.FAILING or (self.has(at, T.WORKING) and self.negated):
            self.judge(self.subjects, self.opinion(at))
        elif kind == K.LIKING and (self.expecting == "subject" or not self.has(at, T.ADVICE)):
            self.waiting = self.opinion(at)
        if kind != K.PARTICIPLE:
            self.things_are_subjects = False
            self.expecting = "complement" if kind == K.COPULA else "object"

    def read_pronoun(self, at, kind):
        if kind == K.RELATIVE:
            if self.things_end == at - (self.kind(at - 1) in (K.COMMA, K.BUT, K.BREAK)):
                self.start_clause("predicate", self.things)
            elif self.is_verb_at(at + 1):
                self.start_clause("predicate")
        elif self.is_verb_at(at + 1) or self.expecting == "subject":
            self.start_clause("predicate", self.referents * (kind == K.IT), kind == K.IT)
        else:
            self.judge(self.referents * (kind == K.IT), self.waiting)
            self.waiting = []

    def read_link(self, at, kind):
        if kind in PREPOSITIONS and (self.things_end == at or not self.has(at, T.ATTACHING)):
            self.waiting = []
        elif kind == K.SUBORDINATOR:
            self.start_clause("subject")
        elif kind in (K.BUT, K.BREAK):
            self.waiting, self.things_are_subjects = [], False
        self.negated = self.has(at, T.KEEPS_NEGATION) and (self.negated or self.negation_end == at)

    def read_group(self, start):
        end, opinions = (start, []) if self.kinds[start] == K.NOUN else self.read_adjectives(start)
        nouns = end + (self.kind(end) == K.QUOTE)
        if self.kind(nouns) != K.NOUN or (end > start and self.has(end - 1, T.PREDICATE_ONLY)):
            if opinions:
                self.read_predicates(opinions, start, end)
            return end
        last = nouns
        while self.kind(last + 1) == K.NOUN and (
            self.flags[last + 1] & (CAPITALISED | ALL_CAPITALS) != CAPITALISED
            or self.flags[last] & CAPITALISED
        ):
            last += 1
        if not self.has(last, T.JUDGING):
            self.read_thing((max(nouns, last - 1), last), opinions, start)
            return last + 1
        opinion = self.opinion(last)
        if nouns < last:
            self.judge([(max(nouns, last - 2), last - 1)], opinion)
        elif self.has(last + 1, T.ATTACHING):
            self.waiting = opinion
        elif self.kind(self.before_determiners(start)) in (K.COPULA, K.VERB):
            self.judge(self.subjects, opinion)
        elif self.expecting == "subject":
            self.expecting = "predicate"
        return last + 1

    def read_adjectives(self, start):
        before = self.kind(self.before_adverbs(start))
        may_list = self.expecting != "complement" or before in (K.DETERMINER, K.PREPOSITION)
        at, end, negated, opinions = start, start + 1, self.negated, []
        while at - end < 3:
            kind = self.kind(at)
            if kind == K.OPINION:
                compared = self.has(at, T.COMPARATIVE) or self.has(at - 1, T.COMPARATIVE)
                turned = compared and bool(self.verb_traits & T.MODAL)
                first = at - (self.kind(at - 1) == K.OPINION_START)
                opinions.append((first, at, negated != turned))
                end = at + 1
                if self.has(at, T.PREDICATE_ONLY):
                    break
            elif kind == K.QUALIFIER:
                end = at + 1
            elif kind == K.PARTICIPLE and at == end and self.kind(at + 1) == K.NOUN:
                end = at + 1
                break
            elif kind in (K.AND, K.COMMA, K.BUT) and may_list:
                negated = negated and self.has(at, T.KEEPS_NEGATION)
            elif kind not in (K.ADVERB, K.OPINION_START):
                break
            at += 1
        return end, opinions[:MAX_LISTED]

    def read_predicates(self, opinions, start, end):
        before, after = self.kind(self.before_adverbs(start)), self.kind(end)
        self.negation_end = end if self.negated else self.negation_end
        self.negated = False
        unreal = self.verb_traits & T.UNREAL and self.expecting == "complement"
        if self.has(end - 1, T.FEELING) and self.has(end, T.ATTACHING):
            self.waiting = opinions[-1:]
        elif self.has(end - 1, T.EASE) and after == K.TO and self.is_verb_at(end + 1):
            self.judge([(end + 1, end + 1)], opinions[-1:])
        elif unreal or (self.it and after in (K.TO, K.SUBORDINATOR)) or before in PREPOSITIONS:
            pass
        elif before == K.NOUN and not self.things_are_subjects:
            self.judge(self.things, opinions)
        elif self.expecting != "object" or before not in (K.DETERMINER, K.PERSON):
            self.judge(self.subjects, opinions)
            self.expecting = "complement" if self.expecting == "predicate" else self.expecting
            self.things_are_subjects = False

    def read_thing(self, head, opinions, start):
        end, link = head[1] + 1, self.before_determiners(start)
        before, after, acts = self.kind(link), self.kind(end), self.is_verb_at(end)
        joined = before in (K.AND, K.COMMA)
        listed = joined and link - self.things_end == (self.kind(link - 1) == K.COMMA)
        judged_next = self.kind(end + (after == K.ADVERB)) == K.OPINION
        earlier_judged, self.negated = bool(self.shared), False

        self.judge([head], opinions)
        if before == K.COPULA and self.has(head[1], T.VAGUE):
            self.judge(self.subjects, opinions)
        if joined and (acts or not listed):
            self.waiting = []
        self.judge([head], self.waiting)
        bare = link + 1 == head[0] and not acts and not judged_next
        if listed and bare and (before == K.AND or after in JOINS):
            self.judge([head], self.shared)
        else:
            self.shared = opinions
        if not listed:
            self.things, self.after_preposition = [], before in PREPOSITIONS
        self.things, self.things_end = [*self.things, head][:MAX_LISTED], end

        if listed and self.things_are_subjects:
            if not (earlier_judged or opinions or (before == K.COMMA and acts)):
                self.subjects = [*self.subjects, head][:MAX_LISTED]
                self.referents = [*self.referents, head][:MAX_LISTED]
                return
        elif self.after_preposition:
            if not acts or (self.expecting == "predicate" and before != K.COMMA):
                self.things_are_subjects = False
                return
        elif (not acts and self.expecting != "subject") and (
            before not in JOINS or (listed and self.expecting == "object" and not judged_next)
        ):
            self.referents = self.referents if self.subjects else self.things
            return
        self.start_clause("predicate", [head])
        self.things = self.referents = [head]
        self.things_are_subjects, self.after_preposition = True, False
