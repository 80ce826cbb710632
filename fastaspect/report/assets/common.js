// The data, and helpers for the other scripts. Text enters the page only as text nodes.

const byId = (id) => document.getElementById(id);
const data = JSON.parse(byId("data").textContent);
const alone = data.names.length === 1;
const hasEvidence = data.coverage !== null;

// A subject is an entity's number, or ALL, whose figures are the last of each list.
const ALL = -1;
const profileOf = (subject) => (subject === ALL ? data.all : data.profiles[subject]);

function filled(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  node.append(...children.flat(2).filter(Boolean));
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
const note = (...sentences) => element("p.note", sentences.filter(Boolean).join(" "));

function button(style, action, ...children) {
  const node = withAttributes({ type: "button" }, element(`button.${style}`, ...children));
  node.addEventListener("click", action);
  return node;
}

// The overview's sections have ids to jump to. An entity's are one level down.
function section(subject, id, heading, ...children) {
  const node = element("section", element(subject === ALL ? "h2" : "h3", heading), ...children);
  return withAttributes(subject === ALL ? { id } : {}, node);
}

const sum = (values) => values.reduce((total, value) => total + value, 0);
const whole = new Intl.NumberFormat("en").format;
const counted = (count, noun) => `${whole(count)} ${noun}${count === 1 ? "" : "s"}`;
const rating = (value, scale = data.scale) => value.toFixed(scale.decimals);
const outOf = (scale) => `${scale.low} to ${scale.high}`;
const ratingUnit = data.overallScale.high === 5 ? "stars" : "points";

function percent(share) {
  if (share > 0 && share < 0.0005) return "<0.1%";
  const isFine = (share > 0 && share < 0.0995) || (share >= 0.995 && share < 1);
  return `${(100 * share).toFixed(isFine ? 1 : 0)}%`;
}

const capitalised = (name) =>
  name === name.toLowerCase() ? name.replace(/^./u, (first) => first.toUpperCase()) : name;
const aspectName = (aspect) => capitalised(data.aspects[aspect].name);

// Topics are the complaints on each aspect, then the praise of each, then the themes. Last come
// the other things that can change, which have a kind, such as "rating".
const kindOf = (topic) => data.topics[topic][3];
const isTheme = (topic) => topic >= 2 * data.aspects.length && !kindOf(topic);
const sideOf = (topic) => ["complaint", "neutral", "praise", "request"][data.topics[topic][1] + 1];
const SIDES = { complaint: "Complaints", praise: "Praise", request: "Requests", neutral: "Questions and remarks" };
const topicName = (topic) =>
  isTheme(topic) ? `“${data.topics[topic][0]}”` : capitalised(data.topics[topic][0]);

const addressOf = (entity) => `#name=${encodeURIComponent(data.names[entity])}`;
const linkTo = (entity) =>
  withAttributes({ href: addressOf(entity) }, element("a", element("bdi", data.names[entity])));
