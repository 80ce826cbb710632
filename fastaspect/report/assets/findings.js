// The findings that lead the page and each entity's details. They are always of the whole file.

import { ALL, alone, data, hasEvidence, holdsReviews, profileOf } from "./data.js";
import { button, element, isolated, note, withAttributes } from "./dom.js";
import { ratingUnit, whole } from "./format.js";
import { linkTo, openFinding, themeChip } from "./links.js";
import { quotationBlock, quotationOf } from "./quotations.js";
import { isFiltered } from "./selection.js";
import { aspectName, edited, isTheme, SIDES, sideOf, topicName } from "./topics.js";

/** `key` is the finding's place in the profile of `shownFor`, such as "fix-1".
 * @param {Finding} finding */
export function evidenceButton(finding, shownFor, key) {
  const hasAny = finding[5] && (holdsReviews || finding[6].length > 0);
  const label = holdsReviews ? "Read the reviews" : "Read the quotations";
  return hasAny && button("link.on-screen", () => openFinding(shownFor, key), label);
}

/** A finding counted its theme before any merge, so only a theme that is alone takes a new name. */
const keepsItsName = (topic) => edited().merged.has(edited().leaders[topic]);
const nameInFinding = (topic) =>
  keepsItsName(topic) ? `“${data.topics[topic][0]}”` : topicName(topic);

/** @param {Finding} finding */
export function sentenceOf([, sentence, , topic]) {
  const name = data.topics[topic][0];
  const spellings = isTheme(topic) ? [`“${name}”`, `“\u2068${name}\u2069”`] : [];
  return spellings.reduce(
    (text, old) => text.replaceAll(old, () => nameInFinding(topic)),
    sentence,
  );
}

/** `quoted` holds the reviews that other findings on show have used.
 * @param {Finding} finding */
function findingCard(finding, { shownFor, key, side, quoted }) {
  const [figure, , subject, topic, themes, , quotations] = finding;
  const sure = quotations.map(quotationOf).filter(({ doubtful }) => !doubtful);
  const featured =
    sure.find(({ number }) => !quoted.has(number)) ?? sure[0] ?? quotations.map(quotationOf)[0];
  quoted.add(featured?.number);
  const chips = profileOf(subject)
    .said.filter(
      ([theme]) => themes.includes(theme) && !edited().hidden.has(theme) && !keepsItsName(theme),
    )
    .sort((one, other) => other[1] - one[1])
    .map(([theme, reviews]) => themeChip(subject, { topic: theme, reviews }, true));
  const aspect = isTheme(topic) ? data.topics[topic][2] : -1;
  return element(
    `article.finding.${side}`,
    subject !== shownFor && element("p.whose", linkTo(subject)),
    element(
      "header",
      element(shownFor === ALL ? "h3" : "h4", isolated(nameInFinding(topic))),
      element("b.figure", figure),
    ),
    aspect >= 0 && element("p.eyebrow", isolated(aspectName(aspect))),
    element("p.sentence", sentenceOf(finding)),
    chips.length > 0 && element("ul.chips", chips),
    featured && quotationBlock(featured, subject, sideOf(topic)),
    evidenceButton(finding, shownFor, key),
  );
}

export function changesOf(subject) {
  return (profileOf(subject).changes ?? []).map(([topic, isBad, mark, finding], index) => {
    const side = isBad === null ? "neutral" : isBad ? "complaint" : "praise";
    return { topic, side, mark, finding, key: `change-${index + 1}` };
  });
}

function whyNotCompared(entity) {
  if (data.thin[entity]) return "It has too few reviews to compare.";
  return hasEvidence && !data.compared?.reviews[entity]
    ? "It shares no dates with the others, so its complaints are not compared."
    : null;
}

function noDifferenceAtAll() {
  if (data.names.every((_, entity) => whyNotCompared(entity)))
    return "None has enough reviews, in dates that it shares with the others, to compare.";
  const mixed = data.profiles.findIndex(({ mix }) => mix);
  const mix = mixed >= 0 ? ` ${data.names[mixed]}: ${data.profiles[mixed].mix}` : "";
  return `No difference in opinion on any aspect is more than chance.${mix}`;
}

// For each kind: its heading, how it is ranked, and what to say if there is none.
function kindsFor(subject) {
  const profile = profileOf(subject);
  const isCosted = profile.said.some(([, , lost]) => lost > 0);
  const across = subject === ALL && !alone ? `Across all ${whole(data.names.length)}, by` : "By";
  const ranking = isCosted
    ? `${across} the ${ratingUnit} that they cost.`
    : `${across} how many complain.`;
  const kinds = {
    fix: [
      "Fix first",
      ranking + (profile.level ? " The first two are too close to rank." : ""),
      hasEvidence && "No complaint is clear and common enough to single out.",
    ],
    request: ["What people ask for", `${across} how many ask.`, false],
    love: [
      "What people love",
      `${across} praise less complaints.`,
      hasEvidence && "No praise is clear and common enough to single out.",
    ],
    ask: [SIDES.neutral, `${across} how many bring it up.`, false],
    change: [
      "What changed",
      "Changes in complaints, the rating or who writes that are more than chance.",
      profile.tested,
    ],
  };
  if (alone) return kinds;
  if (subject === ALL) {
    const { worse, better } = profile.findings;
    kinds.worse = ["Where one falls behind", "Against the others.", false];
    kinds.better = ["Where one is ahead", "Against the others.", false];
    if (hasEvidence && !worse && !better)
      kinds.same = ["Where they differ", "", noDifferenceAtAll()];
  } else {
    const ranking = ["Compared with the other names, not with its own other aspects.", profile.mix]
      .filter(Boolean)
      .join(" ");
    const none = (side) =>
      whyNotCompared(subject) ??
      [`On no aspect is it ${side} the others by more than chance.`, profile.mix]
        .filter(Boolean)
        .join(" ");
    kinds.worse = ["Behind the others", ranking, none("behind")];
    kinds.better = ["Ahead of the others", ranking, none("ahead of")];
  }
  return kinds;
}

export function findingsSection(subject) {
  const { findings } = profileOf(subject);
  const quoted = new Set();
  const rows = Object.entries(kindsFor(subject)).map(([kind, [heading, ranking, none]]) => {
    const cards = (findings[kind] ?? []).flatMap((finding, index) => {
      // The changes that lead are the first of all the changes. A fall in complaints is good news.
      const side = kind === "change" ? changesOf(subject)[index].side : sideOf(finding[3]);
      const options = { shownFor: subject, key: `${kind}-${index + 1}`, side, quoted };
      return edited().hidden.has(finding[3]) ? [] : findingCard(finding, options);
    });
    if (!cards.length && (!none || findings[kind])) return null;
    return element(
      `section.kind.${kind}`,
      element(
        "header",
        element(subject === ALL ? "h2" : "h3", heading),
        cards.length > 0 && note(ranking),
      ),
      cards.length ? element("div.cards", cards) : element("p.none", none),
    );
  });
  const unfiltered =
    "These findings rest on statistical tests of the whole file. The search and the filters do not change them.";
  const notice = element("p.notice.unfiltered", unfiltered);
  notice.hidden = !isFiltered();
  const node = rows.some(Boolean) && element("div.findings", notice, rows);
  return node && withAttributes(subject === ALL ? { id: "findings" } : {}, node);
}
