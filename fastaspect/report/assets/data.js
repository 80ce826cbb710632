// What Python computed for the whole file.

/** The value that an element holds as JSON, then gzip, then base64. */
export async function unpacked(id) {
  const letters = atob(document.getElementById(id).textContent);
  const bytes = new Uint8Array(letters.length);
  for (let at = 0; at < bytes.length; at++) bytes[at] = letters.charCodeAt(at);
  const stream = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"));
  return new Response(stream).json();
}

/** @type {Data} */
export const data = await unpacked("data");
export const ALL = -1;
export const alone = data.names.length === 1;
export const hasEvidence = data.coverage !== null;
export const hasOverall = data.overall.at(ALL) !== null;
export const holdsReviews = Boolean(data.held);
export const isSample = holdsReviews && data.held.count < data.held.total;

/** @param {Subject} subject */
export const profileOf = (subject) => (subject === ALL ? data.all : data.profiles[subject]);

/** A function that computes its value again only when `keyOf` gives another key.
 * @template T
 * @param {() => string} keyOf
 * @param {() => T} compute */
export function remembered(keyOf, compute) {
  /** @type {{key: string, value: T}} */
  let last;
  return () => {
    const key = keyOf();
    if (last?.key !== key) last = { key, value: compute() };
    return last.value;
  };
}
