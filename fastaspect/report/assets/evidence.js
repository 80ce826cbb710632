// Quotations marked in their reviews, and the panel that lists those behind a figure.

const NEAR_CHARACTERS = 70;
const PREVIEW_CHARACTERS = 160;

function quotationOf(number) {
  const [doubtful, review, row, entity, stars, language, date, before, quoted, after, cuts] =
    data.quotations[number];
  return { doubtful, review, row, entity, stars, language, date, before, quoted, after, cuts };
}

// The text next to a quotation, cut between words where there are any.
function tail(text, length) {
  const characters = [...text];
  if (characters.length <= 1.3 * length) return text;
  return characters
    .slice(-length)
    .join("")
    .replace(/^\S{0,20}\s+/, "");
}

function head(text, length) {
  const characters = [...text];
  if (characters.length <= 1.3 * length) return text;
  return characters
    .slice(0, length)
    .join("")
    .replace(/\s\S{0,20}$/, "");
}

const SENTENCE_END = /[.!?]+(?=\s|\p{Lu}\p{Ll}|$)|[。！？\n]/gu;

// The rest of a quotation's own sentence, which may answer it.
function sentenceAround({ before, quoted, after }) {
  const last = [...before.matchAll(SENTENCE_END)].at(-1);
  const lead = last ? before.slice(last.index + last[0].length).trimStart() : before;
  const next = /[.!?。！？]$/.test(quoted) ? { index: 0, 0: "" } : after.matchAll(SENTENCE_END).next().value;
  const rest = next ? after.slice(0, next.index + next[0].length).trimEnd() : after;
  return { lead, rest, opens: Boolean(last), closes: Boolean(next) };
}

function placeOf({ review, row }) {
  if (!row) return `Review ${whole(review + 1)}`;
  const file = data.files.length > 1 && data.files.findLast(([, first]) => first <= review)[0];
  return file ? `Row ${row} of ${file}` : `Row ${row}`;
}

function sourceOf(found, subject) {
  const facts = [
    subject === ALL && !alone && data.names[found.entity],
    found.stars !== null && `${found.stars} out of ${data.overallScale.high}`,
    found.date,
    placeOf(found),
    found.doubtful && "the model is unsure of this one",
  ];
  return element(
    "footer",
    facts.filter(Boolean).map((fact) => element("bdi", fact)),
  );
}

const marked = (isCutBefore, lead, quoted, rest, isCutAfter) => [
  isCutBefore ? "… " : "",
  lead,
  element("mark", quoted),
  rest,
  isCutAfter ? "\u00a0…" : "",
];
const paragraph = ({ language }, ...children) =>
  withAttributes({ dir: "auto", lang: language || "en" }, element("p", ...children));

function featuredQuotation(found, subject, side) {
  const { lead, rest, opens, closes } = sentenceAround(found);
  const [before, after] = [tail(lead, NEAR_CHARACTERS), head(rest, NEAR_CHARACTERS)];
  const isCutBefore = before !== lead || (!opens && found.cuts & 1);
  const isCutAfter = after !== rest || (!closes && found.cuts & 2);
  const text = paragraph(found, marked(isCutBefore, before, found.quoted, after, isCutAfter));
  return element(`blockquote.${side}`, text, sourceOf(found, subject));
}

function reviewQuotation(found, subject, side) {
  const { before, quoted, after, cuts } = found;
  const [text, footer] = [paragraph(found), sourceOf(found, subject)];
  const write = (lead, rest) =>
    text.replaceChildren(
      ...marked(cuts & 1 || lead !== before, lead, quoted, rest, cuts & 2 || rest !== after),
    );
  const preview = [tail(before, PREVIEW_CHARACTERS), head(after, PREVIEW_CHARACTERS)];
  write(...preview);
  if (cuts) footer.append(element("bdi", "review shortened"));
  if (preview[0] !== before || preview[1] !== after) {
    const more = cuts ? "Show more" : "Show whole review";
    const toggle = ({ currentTarget }) => {
      const opening = currentTarget.textContent === more;
      write(...(opening ? [before, after] : preview));
      currentTarget.textContent = opening ? "Show less" : more;
    };
    footer.append(button("link", toggle, more));
  }
  return element(`blockquote.${side}`, text, footer);
}

// `reviews` is how many say it, and `quotations` are the numbers of those that the page holds.
function showEvidence({ subject, topic, reviews, quotations, sentence }) {
  const dialog = byId("evidence");
  const side = sideOf(topic);
  const kind = kindOf(topic) === "burst" ? "Counted once" : SIDES[side];
  const shown = quotations.length;
  const extent =
    shown === reviews
      ? `${counted(reviews, "review")}.`
      : `${shown ? `The clearest ${shown > 1 ? `${shown} ` : ""}of ` : ""}${counted(reviews, "review")}.`;
  const heading = element(
    "div",
    element(`p.eyebrow.${side}`, kind, subject !== ALL && [" · ", element("bdi", data.names[subject])]),
    withAttributes({ id: "evidence-heading" }, element("h2", element("bdi", topicName(topic)))),
  );
  dialog.replaceChildren(
    element("header", heading, button("outlined", () => dialog.close(), "Close")),
    element(
      "div",
      sentence && element("p.stated", sentence),
      note(extent, !shown && "This file had no room to quote them; a report on fewer names has."),
      quotations.map((number) => reviewQuotation(quotationOf(number), subject, side)),
    ),
  );
  dialog.showModal();
  dialog.scrollTop = 0;
}

// By topic, all that is counted for a subject, the costliest complaints first.
function saidOf(subject) {
  const entries = profileOf(subject).said.map(([topic, reviews, quotations, lost]) => [
    topic,
    { subject, topic, reviews, quotations, lost },
  ]);
  return new Map(entries);
}

function themeChip(said) {
  const name = element("bdi", data.topics[said.topic][0]);
  const count = element("span", whole(said.reviews), forScreenReaders(" reviews"));
  return element("li", button(`chip.${sideOf(said.topic)}`, () => showEvidence(said), name, "\u00a0", count));
}

byId("evidence").addEventListener("click", ({ target, currentTarget }) => {
  if (target === currentTarget) target.close();
});
