// Times are days from 1970, or else places in the periods that the report was given.

import { data } from "./data.js";

const DAY = 86400000;
const MONTHS = "Jan Feb Mar Apr May Jun Jul Aug Sep Oct Nov Dec".split(" ");
const MONTHS_IN = { month: 1, quarter: 3, year: 12 };
export const PERIODS = ["day", "week", "month", "quarter", "year"];

const dateOf = (day) => new Date(day * DAY);

/** A time as an address and a spreadsheet have it. */
export const keyOfTime = (time) => data.periods?.[time] ?? dateOf(time).toISOString().slice(0, 10);

/** @param {string | null} key */
export function timeOfKey(key) {
  if (data.periods) return data.periods.includes(key) ? data.periods.indexOf(key) : null;
  const day = /^\d{4}-\d\d-\d\d$/.test(key) ? Date.parse(key) / DAY : NaN;
  return Number.isNaN(day) ? null : day;
}

/** Such as "3 May 2024", "May 2024" or "Q2 2024". */
export function timeName(time, period = "day") {
  if (data.periods) return data.periods[time];
  const date = dateOf(time);
  const [month, year] = [date.getUTCMonth(), date.getUTCFullYear()];
  const names = {
    year: `${year}`,
    quarter: `Q${Math.floor(month / 3) + 1} ${year}`,
    month: `${MONTHS[month]} ${year}`,
  };
  return names[period] ?? `${date.getUTCDate()} ${names.month}`;
}

/** @param {Span} span */
export const spanName = ([start, stop], period = "day") =>
  [...new Set([timeName(start, period), timeName(stop - 1, period)])].join(" to ");

/** The first day of the period that is `ahead` periods after that of `day`. Weeks start on Monday. */
export function periodStart(day, period, ahead = 0) {
  if (period === "week") return day - ((dateOf(day).getUTCDay() + 6) % 7) + 7 * ahead;
  const [date, months] = [dateOf(day), MONTHS_IN[period]];
  if (!months) return day + ahead;
  return date.setUTCMonth(months * (Math.floor(date.getUTCMonth() / months) + ahead), 1) / DAY;
}

/** The starts of the periods that cover a span, or null if they are more than `most`.
 * @param {Span} span */
export function periodsIn([start, stop], period, most = Infinity) {
  const starts = [];
  for (let at = periodStart(start, period); at < stop; at = periodStart(at, period, 1))
    if (starts.push(at) > most) return null;
  return starts;
}

/** Up to `most` times to label an axis at, each with its name.
 * @param {Span} span
 * @returns {[number, string][]} */
export function timeTicks(span, most) {
  const every = (times) => times.filter((_, at) => at % Math.ceil(times.length / most) === 0);
  if (data.periods) return every(periodsIn(span, "day")).map((at) => [at + 0.5, timeName(at)]);
  const within = (period) => periodsIn(span, period, 10000)?.filter((at) => at >= span[0]) ?? [];
  const period = ["year", "month"].find((each) => within(each).length > 2) ?? "day";
  const middle = period === "day" ? 0.5 : 0;
  return every(within(period)).map((at) => [at + middle, timeName(at, period)]);
}
