// The panel that lists all the reviews behind a number, and says which they are.

import { chosen, go } from "./address.js";
import { ALL, alone, data, hasOverall, holdsReviews, isSample, profileOf } from "./data.js";
import { button, byId, element, isolated, note, refill, withAttributes } from "./dom.js";
import { themeEditor } from "./editing.js";
import { tableTools } from "./files.js";
import { counted, listed, whole } from "./format.js";
import { NO_PANEL } from "./links.js";
import { placeInFile, quotationBlock, quotationOf, reviewBlock } from "./quotations.js";
import { filterNames, labelMatcher, searchTerms, selected } from "./selection.js";
import { EVERY_REVIEW, FACETS, factsOf, opinionsOn, placeOfOpinion, store } from "./store.js";
import { keyOfTime, spanName, timeOfKey } from "./times.js";
import {
  ANY_COMPLAINT,
  isTheme,
  kindOf,
  SIDES,
  sideOf,
  topicName,
  topicOfKey,
  whatTheySay,
} from "./topics.js";

const REVIEWS_AT_A_TIME = 50;
/** @type {HTMLDialogElement} */
export const dialog = byId("evidence");

/** What the address asks for, or null if this report has no such thing.
 * @returns {(Scope & {subject: Subject, finding?: Finding, isWhole: boolean}) | null} */
function asked() {
  const subject = chosen("of") === null || alone ? ALL : data.names.indexOf(chosen("of"));
  if (!alone && chosen("of") !== null && subject === ALL) return null;
  if (chosen("finding")) {
    const [[kind, place], { findings, changes }] = [
      chosen("finding").split("-"),
      profileOf(subject),
    ];
    const own = kind === "change" ? changes?.map((change) => change[3]) : findings[kind];
    const finding = Array.isArray(own) && own[Number(place) - 1];
    return finding?.[5]
      ? { ...finding[5], subject: alone ? ALL : finding[2], finding, isWhole: true }
      : null;
  }
  const topic = chosen("open") === "reviews" ? undefined : topicOfKey(chosen("open"));
  if (topic === -1 || !holdsReviews) return null;
  const [from, to] = ["from", "to"].map((key) => timeOfKey(chosen(key)));
  /** @type {Span} */
  const span = store.times && from !== null && to !== null ? [from, to + 1] : undefined;
  return {
    subject,
    topic,
    span,
    compared: chosen("shared") !== null,
    isWhole: chosen("whole") !== null,
  };
}

/** The reviews that a count is out of, and the words for them. */
function among({ subject, span, versions, compared, isWhole }, isRest) {
  const ofVersion = FACETS.find(({ kind }) => kind === "version");
  const { times } = store;
  const isWithin =
    (span &&
      ((review) =>
        times[review] !== null && span[0] <= times[review] && times[review] < span[1])) ||
    (versions && ofVersion && labelMatcher(ofVersion, versions));
  const reviews = (isWhole ? EVERY_REVIEW : selected()).filter(
    (review) =>
      store.read[review] &&
      (subject === ALL || store.entities[review] === subject) &&
      (!compared || store.compared[review]) &&
      (!isWithin || isWithin(review) !== isRest),
  );
  const stretch = span ? spanName(span) : versions && `version ${listed(versions, "disjunction")}`;
  const words = [
    subject !== ALL && data.names[subject],
    isWithin && (isRest ? `not ${stretch}` : stretch),
    compared &&
      data.compared?.reviews[subject] < data.reviews[subject] &&
      "dates that another name has too",
    ...(isWhole ? [] : filterNames()),
  ].filter(Boolean);
  return { reviews, words, stretch: isWithin && stretch };
}

/** Each as [review, its opinions on the topic], the clearest or the newest first. */
function entriesOf(reviews, topic, isNewestFirst) {
  const { qualities, times } = store;
  const own = topic === undefined ? () => [] : opinionsOn(topic);
  const entries = reviews
    .map((review) => [review, own(review).sort((one, other) => qualities[other] - qualities[one])])
    .filter(([, opinions]) => topic === undefined || opinions.length);
  const rank = isNewestFirst
    ? ([review]) => times?.[review] ?? -1e9
    : ([, opinions]) => qualities[opinions[0]] ?? 0;
  return entries.sort((one, other) => rank(other) - rank(one));
}

/** @returns {Rows} */
function reviewRows(entries, hasClauses) {
  const facets = FACETS.filter(({ kind }) => kind !== "stars");
  const headings = [
    "Place",
    store.times && "Date",
    hasOverall && "Rating",
    ...facets.map(({ name }) => name),
    hasClauses && "What it says",
    "Review",
  ];
  const rows = entries.map(([review, opinions]) => {
    const [facts, text] = [factsOf(review), store.texts[review]];
    const clauses = new Set(opinions.map((opinion) => text.slice(...placeOfOpinion(opinion))));
    return [
      placeInFile(facts),
      facts.time === null ? null : keyOfTime(facts.time),
      facts.stars,
      ...facets.map(({ labels, values }) => labels[values[review]]),
      [...clauses].join(" … "),
      text,
    ];
  });
  return [headings, ...rows].map((row) => row.filter((_, column) => headings[column]));
}

function reviewList(entries, options) {
  const list = element("div.reviews");
  const extend = () => {
    const count = list.children.length;
    for (const [review, opinions] of entries.slice(count, count + REVIEWS_AT_A_TIME))
      list.append(reviewBlock(review, { ...options, opinions }));
    status.textContent = `Showing ${whole(list.children.length)} of ${whole(entries.length)}.`;
    more.hidden = list.children.length === entries.length;
    if (count) withAttributes({ tabindex: -1 }, list.children[count]).focus();
  };
  const [status, more] = [note(), button("outlined.more.on-screen", extend, "Show more")];
  extend();
  return [list, entries.length > REVIEWS_AT_A_TIME && element("div.under-list", status, more)];
}

/** Two views, of which `key` in the address chooses the second. */
function viewChoice(key, first, second) {
  const view = (label, isSecond) => {
    const choose = () => {
      go({ [key]: isSecond && "yes" }, { replace: true, state: history.state });
      dialog.querySelector(`.${key} [aria-pressed=true]`)?.["focus"]();
    };
    const isChosen = (chosen(key) !== null) === isSecond;
    return withAttributes({ "aria-pressed": isChosen }, button("outlined", choose, label));
  };
  return element(`span.choice.on-screen.${key}`, view(first, false), view(second, true));
}

function heldReviews(request, title) {
  // A change in the rating or in who writes is one of all the reviews, whatever they say.
  const isSaid =
    request.topic !== undefined && (!kindOf(request.topic) || request.topic === ANY_COMPLAINT);
  const topic = isSaid ? request.topic : undefined;
  const { reviews, words, stretch } = among(request, chosen("rest") !== null);
  const entries = entriesOf(reviews, topic, !isSaid || chosen("newest") !== null);
  const all = counted(reviews.length, "review");
  const said = isSaid
    ? `${whole(entries.length)} of ${all} ${whatTheySay(topic, entries.length)}`
    : all;
  const options = {
    subject: request.subject,
    side: isSaid ? sideOf(topic) : "neutral",
    terms: request.isWhole ? [] : searchTerms(),
  };
  return [
    element(
      "p.extent",
      element("b", `${isSample ? "In the sample, " : ""}${said}.`),
      " ",
      words.length > 0 && `Only: ${words.join(" · ")}.`,
    ),
    isSample &&
      note(
        `The page holds an even sample of ${whole(data.held.count)} of the ${whole(data.held.total)} reviews.`,
      ),
    request.isWhole &&
      filterNames().length > 0 &&
      note("Findings are of the whole file, so the filters do not apply."),
    element(
      "div.controls",
      request.finding &&
        stretch &&
        viewChoice("rest", request.span ? "In that time" : "In that version", "All the others"),
      isSaid && store.times && viewChoice("newest", "Clearest", "Newest"),
      entries.length > 0 && tableTools(title, () => reviewRows(entries, isSaid)),
    ),
    isSaid && isTheme(topic) && themeEditor(topic),
    reviewList(entries, options),
  ];
}

function quotationsAlone(subject, finding) {
  const [topic, quotations] = [finding[3], finding[6]];
  const why = holdsReviews
    ? "The copies are left out of the reviews."
    : "This page holds only the findings’ quotations.";
  return [
    note(why),
    quotations.map((index) => quotationBlock(quotationOf(index), subject, sideOf(topic))),
  ];
}

function closePanel() {
  dialog.close();
  if (history.state === "panel") history.back();
  else go(NO_PANEL, { replace: true });
}

export function drawPanel() {
  if (chosen("open") === null && chosen("finding") === null) return dialog.close();
  const request = asked();
  const topic = request?.topic;
  const title = topic === undefined ? "Reviews" : topicName(topic);
  const side = topic !== undefined && (!kindOf(topic) || topic === ANY_COMPLAINT) && sideOf(topic);
  const isQuoted = request?.finding && (!holdsReviews || kindOf(topic) === "burst");
  const heading = element(
    "div",
    side && element(`p.eyebrow.${side}`, SIDES[side]),
    withAttributes({ id: "evidence-heading" }, element("h2", isolated(title))),
  );
  const body = request
    ? [
        request.finding && element("p.stated", request.finding[1]),
        isQuoted ? quotationsAlone(request.subject, request.finding) : heldReviews(request, title),
      ]
    : note("This link is to something that this report does not have.");
  refill(
    dialog,
    element("header", heading, button("outlined.on-screen", closePanel, "Close")),
    element("div", body),
  );
  if (!dialog.open) dialog.showModal();
  dialog.scrollTop = 0;
}

dialog.addEventListener("cancel", (event) => {
  event.preventDefault();
  closePanel();
});

// The second click of a double click lands beside the panel that the first opened, and a selection
// may end there. Neither closes it.
let isPressedOutside = false;
dialog.addEventListener("mousedown", ({ target, detail }) => {
  isPressedOutside = target === dialog && detail < 2;
});
dialog.addEventListener("click", ({ target }) => {
  if (target === dialog && isPressedOutside) closePanel();
});
