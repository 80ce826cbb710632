// What was read, how far to trust it, and the rating bias.

import { chartLegend, gridFor, lineChart } from "./charts.js";
import { ALL, alone, data, hasEvidence, hasOverall, holdsReviews, isSample } from "./data.js";
import { element, note, section } from "./dom.js";
import { counted, listed, outOf, percent, rating, ratingUnit, sum, whole } from "./format.js";
import { colour } from "./pictures.js";
import { aspectName } from "./topics.js";

const inLanguage = ([name, count]) => `${whole(count)} in ${name}`;

// Why reviews were unreadable. A rare language is not named, as short texts are often mistaken.
function unreadableKinds() {
  const { unreadable, empty, set_aside: languages } = data.coverage;
  const named = languages.filter(
    ([, count]) => count >= Math.max(data.few, (unreadable - empty) / 10),
  );
  const rest = unreadable - empty - sum(named.map(([, count]) => count));
  const other = `${whole(rest)} in ${named.length ? "other " : ""}words or languages that it lacks`;
  return listed([
    ...named.map(inLanguage),
    rest > 0 && other,
    empty > 0 && `${whole(empty)} with no text`,
  ]);
}

// Findings may mislead where the model could not read this share of the texts, so that is said first.
const MOST_UNREAD = 0.05;

export function unreadNotice() {
  if (!hasEvidence) return null;
  const { unreadable, empty } = data.coverage;
  const given = data.given.at(ALL);
  if (!data.reviews.at(ALL))
    return element("p.panel.none", `No review could be read by the model: ${unreadableKinds()}.`);
  const text = `${whole(unreadable)} of the ${whole(given)} reviews are set aside, as the model cannot read them: ${unreadableKinds()}.`;
  return (
    unreadable - empty > MOST_UNREAD * (given - empty) &&
    element("p.notice", text, " The findings rest on the others.")
  );
}

function whatWasRead() {
  const [given, read] = [data.given.at(ALL), data.reviews.at(ALL)];
  if (!hasEvidence)
    return [
      `All ${counted(given, "review")} are rated.`,
      "The model found nothing to quote, or was not given the texts, so this page has only ratings.",
    ];
  const { repeated, unreadable, covered, read_in: languages } = data.coverage;
  const main = languages.filter(([, count]) => count >= 0.01 * read);
  const mix = main.length > 1 ? `, among them ${listed(main.map(inLanguage))}` : "";
  return [
    `Of ${counted(given, "review")}, ${whole(read)} were read and counted${mix}.`,
    repeated
      ? `Left out as the same review again: ${whole(repeated)}.`
      : "None is the same review again.",
    unreadable
      ? `Set aside as unreadable by the model: ${unreadableKinds()}.`
      : "None was unreadable.",
    read > 0 &&
      `${percent(covered / read)} of those read have praise or a complaint under an aspect or theme; the rest are too general, or about something else.`,
    hasOverall &&
      `The average rating is of the ${counted(data.rated, "review")} with one, read or not, without the repeats.`,
    holdsReviews
      ? `This file holds ${isSample ? `an even sample of ${whole(data.held.count)} of the reviews` : "the reviews"}, so share it as you would share them.`
      : "This file holds only the findings’ quotations, and not the reviews.",
    isSample && "Counts are exact, but for those marked ≈, which are estimated from the sample.",
    data.masked
      ? "E-mail addresses, phone, card, order and policy numbers, and the name that a column gives for a review’s people, are masked as ••• where they were recognised. Other names, postal addresses and all else that reviewers wrote are not."
      : "Nothing is masked, so it may hold personal details.",
  ];
}

function howFarToTrust() {
  if (!hasEvidence) return ["Aspect ratings are a model’s estimates, and no reviewer gave them."];
  const { checked, agreeing } = data.coverage;
  const shares = checked.map(
    (count, side) => `${percent(agreeing[side] / count)} of the ${whole(count)}`,
  );
  return [
    "A model sorted the sentences, and nobody has checked them. It misses some, misfiles others, and takes irony at face value, so read the quotations before you act.",
    Math.min(...checked) >= data.few &&
      `As a check, it read these reviews without their ratings. Where it found a leaning, that was right for ${shares[0]} with a low rating, and ${shares[1]} with a high one.`,
    "The findings’ quotations are the clearest cases, not a random sample.",
  ];
}

function howToRead() {
  return [
    "Counts are of reviews, however often one repeats itself.",
    "A theme stands under the aspect that it most often goes with, and may count reviews that the aspect does not.",
    hasOverall &&
      `A cost in ${ratingUnit} is how much higher the average would be if the reviews with that complaint rated like similar ones without it${alone ? "" : ", of the same name"}. It is an association, not proof of a cause.`,
    "Changes and differences are stated only where chance is an unlikely cause, allowing for how many were tested. Intervals cover chance, not the model’s mistakes.",
  ];
}

function wordsList() {
  const rows = data.aspects.map(
    ({ words }, aspect) =>
      words.length > 0 &&
      element(
        "div",
        element("dt", element("bdi", aspectName(aspect))),
        element("dd", words.join(", ")),
      ),
  );
  const summary = element("summary", "Words that stand for each aspect");
  return rows.some(Boolean) && element("details.words", summary, element("dl", rows));
}

function biasFigure() {
  const { byEntity, estimated, gaps, overall, aspects } = data.bias;
  const grid = gridFor([...overall, ...aspects.flat()]);
  const pointsOf = (values) =>
    values.flatMap((value, step) => {
      if (value === null) return [];
      const text = `${rating(value)} where the overall rating is ${rating(overall[step])}`;
      return { place: step / (overall.length - 1 || 1), value, text };
    });
  const legend = [
    ["Aspect rating", colour("night"), "none"],
    ["Overall rating", colour("muted"), "4 3"],
  ];
  const figures = aspects.map((values, aspect) => {
    const [name, points] = [aspectName(aspect), pointsOf(values)];
    if (!points.length) return null;
    const gap = rating(Math.abs(gaps[aspect]));
    const remark = Number(gap)
      ? `${gap} ${gaps[aspect] > 0 ? "above" : "below"} overall`
      : "level with overall";
    const ticks = [
      [0, "lowest overall"],
      [1, "highest overall"],
    ];
    const [unit, title] = [
      remark + (estimated[aspect] ? " (estimated)" : ""),
      `${name} against the overall rating`,
    ];
    return lineChart({
      name,
      unit,
      title,
      tone: "rating",
      points,
      reference: pointsOf(overall),
      grid,
      ticks,
      legend,
      notes: [unit],
    });
  });
  return element(
    "details.bias.on-screen",
    element("summary", "What the overall rating hides"),
    note(
      "Reviewers tend to rate some aspects above their overall rating, and others below it.",
      byEntity
        ? "Each chart lines up the table’s rows by overall rating."
        : "Each chart groups the reviews by their overall rating.",
      "The aspect ratings here are the reviewers’ own, unless marked as estimated.",
      outOf(data.scale) !== outOf(data.overallScale) &&
        `Overall ratings are converted to the scale of ${outOf(data.scale)}.`,
    ),
    chartLegend(legend),
    element("div.charts", figures),
  );
}

export function aboutSection() {
  const part = (heading, sentences) => element("div", element("h3", heading), note(...sentences));
  const parts = element(
    "div.about",
    part("What was read", whatWasRead()),
    part("How far to trust it", howFarToTrust()),
    hasEvidence && part("How to read the figures", howToRead()),
  );
  return section(
    ALL,
    "about",
    "About these figures",
    element("div.panel", parts, wordsList(), data.bias && biasFigure()),
  );
}
