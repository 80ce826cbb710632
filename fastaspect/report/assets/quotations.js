// A finding's quotation in its sentence, and a whole review with its marks.

import { ALL, alone, data } from "./data.js";
import { button, element, isolated, refill, withAttributes } from "./dom.js";
import { whole } from "./format.js";
import { matchesIn } from "./matching.js";
import { factsOf, placeOfOpinion, store } from "./store.js";
import { timeName } from "./times.js";

const PREVIEW_CHARACTERS = 160;

export function quotationOf(index) {
  const [doubtful, number, row, entity, stars, language, time, before, quoted, after, cuts] =
    data.quotations[index];
  return { doubtful, number, row, entity, stars, language, time, before, quoted, after, cuts };
}

export function placeInFile({ number, row }) {
  if (!row) return `Review ${whole(number + 1)}`;
  const file = data.files.length > 1 && data.files.findLast(([, first]) => first <= number)[0];
  return file ? `Row ${row} of ${file}` : `Row ${row}`;
}

function sourceOf(found, subject) {
  const facts = [
    subject === ALL && !alone && data.names[found.entity],
    found.stars !== null && `${found.stars} out of ${data.overallScale.high}`,
    found.time !== null && timeName(found.time),
    placeInFile(found),
    found.doubtful && "the model is unsure of this one",
  ];
  return element("footer", facts.filter(Boolean).map(isolated));
}

const paragraph = ({ language }, ...children) =>
  withAttributes({ dir: "auto", lang: language }, element("p", ...children));

export function quotationBlock(found, subject, side) {
  const { before, quoted, after, cuts } = found;
  const parts = [cuts & 1 && "… ", before, element("mark", quoted), after, cuts & 2 && "\u00a0…"];
  return element(`blockquote.${side}`, paragraph(found, parts), sourceOf(found, subject));
}

/** The text from `start` to `end`, with the clauses and the matches marked. */
function marked(text, [start, end], clauses, matches) {
  const inner = [...clauses, ...matches].flat().filter((at) => start < at && at < end);
  const cuts = [...new Set([start, end, ...inner])].sort((one, other) => one - other);
  const covers = (spans, at) => spans.some(([from, to]) => from <= at && at < to);
  const pieces = cuts.slice(1).map((to, index) => {
    const [from, piece] = [cuts[index], text.slice(cuts[index], to)];
    if (covers(matches, from)) return element("mark.match", piece);
    return covers(clauses, from) ? element("mark", piece) : piece;
  });
  return [start > 0 && "… ", pieces, end < text.length && "\u00a0…"];
}

/** The text around a span, cut between words where there are any, and never within an emoji. */
function previewOf(text, [from, to]) {
  const cut = (at) => {
    const space = text.slice(at, at + 20).search(/\s/);
    return at + (space >= 0 ? space : Number(/[\udc00-\udfff]/.test(text[at])));
  };
  const [start, end] = [
    from - PREVIEW_CHARACTERS,
    Math.max(to, from + PREVIEW_CHARACTERS) + PREVIEW_CHARACTERS,
  ];
  return [start > 50 ? cut(start) : 0, end < text.length - 50 ? cut(end) : text.length];
}

/** A review of the store, with some of its opinions marked, the clearest first, and search terms. */
export function reviewBlock(
  review,
  { subject = ALL, side = "neutral", opinions = [], terms = [] },
) {
  const [facts, text] = [factsOf(review), store.texts[review]];
  const [clauses, matches] = [opinions.map(placeOfOpinion), matchesIn(review, terms)];
  const [body, footer] = [paragraph(facts), sourceOf(facts, subject)];
  const preview = previewOf(text, clauses[0] ?? matches[0] ?? [0, 0]);
  const write = (span) => refill(body, marked(text, span, clauses, matches));
  write(preview);
  if (preview[1] - preview[0] < text.length) {
    const more = "Show whole review";
    const toggle = ({ currentTarget }) => {
      const opening = currentTarget.textContent === more;
      write(opening ? [0, text.length] : preview);
      currentTarget.textContent = opening ? "Show less" : more;
    };
    footer.append(button("link.on-screen", toggle, more));
  }
  return element(`blockquote.${side}`, body, footer);
}
