// Finds what the reader typed, in names and in reviews, whatever its case and accents.

import { store } from "./store.js";

// Letters that Unicode does not take apart, as they are typed on a keyboard that lacks them.
const PLAIN = {
  ł: "l",
  ø: "o",
  đ: "d",
  ð: "d",
  ħ: "h",
  ı: "i",
  ŧ: "t",
  ς: "σ",
  "’": "'",
  "‘": "'",
  ʼ: "'",
};
const SPELLED_OUT = { ß: "ss", æ: "ae", œ: "oe", þ: "th", "&": " and ", "+": " and " };
// Scripts from this code on set no spaces between words.
const UNSPACED = 0x2e80;
const LETTER = /[\p{L}\p{N}]/u;
const plainLetters = new Map(Object.entries(PLAIN));

function plainLetter(letter) {
  if (!plainLetters.has(letter)) {
    const bare = letter
      .toLowerCase()
      .normalize("NFD")
      .replace(/[\u0300-\u036f]/g, "");
    plainLetters.set(letter, PLAIN[bare] ?? (bare.length === 1 ? bare : letter));
  }
  return plainLetters.get(letter);
}

/** The text at the same length, so that places in it still hold.
 * @param {string} text */
const folded = (text) => text.replace(/[\u0080-\u2e7f]/g, plainLetter).toLowerCase();

const wordsOfName = (name) =>
  folded(name.normalize("NFKC"))
    .replace(/[ßæœþ&+]/g, (letter) => SPELLED_OUT[letter])
    .replace(/['`´]/g, "")
    .split(/[\p{P}\s]+/u)
    .filter(Boolean);
export const nameKey = (name) => wordsOfName(name).join("");

/** A test of a `nameKey`: whether it has each typed word. Spaces and signs make no difference. */
export function nameMatcher(typed) {
  const words = wordsOfName(typed).filter(
    (word, at, all) => word !== "and" || all.length === at + 1,
  );
  return (key) => words.every((word) => key.includes(word));
}

/** @type {string[]} */
let searchable;

/** Takes a while, so it can be done before the reader types. */
export function searchableTexts() {
  searchable ??= store.texts.map(folded);
  return searchable;
}

/** Words, and phrases in quotation marks.
 * @param {string} query */
export const termsOf = (query) =>
  [...folded(query.normalize()).matchAll(/["“]([^"“”]+)["”]?|[^\s"“”]+/g)]
    .map(([word, phrase]) => (phrase ?? word).trim())
    .filter(Boolean);

/** Where a term next starts a word, so "crash" finds "crashes" and "ad" does not find "bad". */
function nextMatch(text, term, from) {
  const startsWord = term.charCodeAt(0) < UNSPACED && LETTER.test(term[0]);
  let at = text.indexOf(term, from);
  while (at > 0 && startsWord && text.charCodeAt(at - 1) < UNSPACED && LETTER.test(text[at - 1]))
    at = text.indexOf(term, at + 1);
  return at;
}

export const hasTerms = (review, terms) =>
  terms.every((term) => nextMatch(searchableTexts()[review], term, 0) >= 0);

/** Whether a stretch of a review has every term. */
export function hasTermsWithin(review, terms, [start, end]) {
  const part = searchableTexts()[review].slice(start, end);
  return terms.every((term) => nextMatch(part, term, 0) >= 0);
}

/** @returns {[number, number][]} */
export function matchesIn(review, terms) {
  return terms.flatMap((term) => {
    const [text, found] = [searchableTexts()[review], []];
    for (let at = nextMatch(text, term, 0); at >= 0; at = nextMatch(text, term, at + term.length))
      found.push([at, at + term.length]);
    return found;
  });
}
