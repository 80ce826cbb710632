// The data, and helpers for the other scripts. Text enters the page only as text nodes.

const byId = (id) => document.getElementById(id);
const data = JSON.parse(byId("data").textContent);
const alone = data.names.length === 1;

function filled(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  node.append(...children.flat().filter(Boolean));
  return node;
}

// A tag may carry classes, as in "p.note". Children that are false, null or empty are skipped.
function element(tag, ...children) {
  const [name, ...classes] = tag.split(".");
  const attributes = classes.length ? { class: classes.join(" ") } : {};
  return filled(document.createElement(name), attributes, children);
}

const withAttributes = (attributes, node) => filled(node, attributes, []);
const forScreenReaders = (text) => element("span.unseen", text);
const aspectName = (aspect) => element("bdi", data.aspects[aspect].name);
const note = (...sentences) => element("p.note", sentences.filter(Boolean).join(" "));

const sum = (values) => values.reduce((total, value) => total + value, 0);
const whole = new Intl.NumberFormat("en").format;
const counted = (count, noun) => `${whole(count)} ${noun}${count === 1 ? "" : "s"}`;
const rating = (value, scale = data.scale) => value.toFixed(scale.decimals);
const outOf = (scale) => `${scale.low} to ${scale.high}`;

const LEVELS = new Map([
  [2, { style: "well-above", sign: "▲▲", words: "well above average" }],
  [1, { style: "above", sign: "▲", words: "above average" }],
  [0, { style: "near", sign: "", words: "near average" }],
  [-1, { style: "below", sign: "▼", words: "below average" }],
  [-2, { style: "well-below", sign: "▼▼", words: "well below average" }],
]);
const UNMENTIONED = { style: "unmentioned", sign: "", words: "a guess" };

const isMentioned = (entity, aspect) => !data.mentions || data.mentions[entity][aspect] > 0;

function levelOf(entity, aspect) {
  return isMentioned(entity, aspect) ? LEVELS.get(data.levels[entity][aspect]) : UNMENTIONED;
}

function signOf(level) {
  return level.sign && withAttributes({ "aria-hidden": true }, element("span.sign", level.sign));
}

function score(entity, aspect) {
  const level = levelOf(entity, aspect);
  const value = rating(data.ratings[entity][aspect]);
  return element("span.score", value, signOf(level), forScreenReaders(` ${level.words} `));
}

function rangeOf(entity, aspect) {
  if (!data.lower) return null;
  const dash = data.scale.low < 0 ? " to " : "–";
  return rating(data.lower[entity][aspect]) + dash + rating(data.upper[entity][aspect]);
}

function mentionsOf(entity, aspect) {
  if (!data.mentions) return null;
  const count = data.mentions[entity][aspect];
  return count ? counted(count, "mention") : "not mentioned";
}
