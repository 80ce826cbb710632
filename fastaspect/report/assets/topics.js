// Topics are the complaints on each aspect, the praise of each, the themes, and a few other kinds.

import { allChosen, keyOf } from "./address.js";
import { data, remembered } from "./data.js";
import { capitalised } from "./format.js";

export const ASPECTS = data.aspects.length;
export const ANY_COMPLAINT = data.topics.findIndex((topic) => topic[3] === "all");
export const SIDES = {
  complaint: "Complaints",
  praise: "Praise",
  request: "Requests",
  neutral: "Questions and remarks",
};
export const EDITS = ["rename", "hide"];

export const kindOf = (topic) => data.topics[topic][3];
export const isTheme = (topic) => topic >= 2 * ASPECTS && !kindOf(topic);
export const sideOf = (topic) =>
  ["complaint", "neutral", "praise", "request"][data.topics[topic][1] + 1];
export const aspectName = (aspect) => capitalised(data.aspects[aspect].name);
export const THEMES = [...data.topics.keys()].filter(isTheme);

/** The reader's edits. As in a themes file, themes of one name are one, and the largest leads. */
export const edited = remembered(
  () => keyOf(...EDITS),
  () => {
    const renamed = new Map(
      allChosen("rename").map((pair) => [pair.split("\n")[0], pair.split("\n")[1]]),
    );
    const names = data.topics.map(([name], topic) => (isTheme(topic) && renamed.get(name)) || name);
    const nameKey = (topic) => `${sideOf(topic)} ${names[topic].toLowerCase()}`;
    const leading = new Map(THEMES.toReversed().map((topic) => [nameKey(topic), topic]));
    const leaders = names.map((_, topic) => (isTheme(topic) ? leading.get(nameKey(topic)) : topic));
    const merged = new Set(leaders.filter((leader, topic) => leader !== topic));
    const hidden = new Set(
      THEMES.filter((topic) => allChosen("hide").includes(names[leaders[topic]])),
    );
    return { names, leaders, merged, hidden };
  },
);

export const plainName = (topic) => edited().names[edited().leaders[topic]];
export const topicName = (topic) =>
  isTheme(topic) ? `“${plainName(topic)}”` : capitalised(plainName(topic));

/** A topic in an address, which outlasts a rebuilt report. */
export const keyOfTopic = (topic) =>
  `${isTheme(topic) ? "theme" : sideOf(topic)}:${data.topics[topic][0]}`;
export const topicOfKey = (key) => data.topics.findIndex((_, topic) => keyOfTopic(topic) === key);

/** What the reviews behind a topic do, such as "complain about room". */
export function whatTheySay(topic, count) {
  const verb = (stem) => stem + (count === 1 ? "s" : "");
  if (topic === ANY_COMPLAINT) return `${verb("complain")} about anything`;
  if (isTheme(topic)) return `${verb("fall")} under ${topicName(topic)}`;
  return `${topic < ASPECTS ? `${verb("complain")} about` : verb("praise")} ${plainName(topic)}`;
}
