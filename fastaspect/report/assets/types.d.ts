// What report/contents.py and report/store.py write into the page.

/** An entity's number, or -1 for all of them. A list by subject has that one last. */
type Subject = number;
/** A day from 1970, or a place in `Data.periods`. A span stops before its second time. */
type Span = [number, number];

/** Some of the reviews. With `compared`, only those in dates that their entity shares. */
interface Scope {
  topic?: number;
  span?: Span;
  versions?: string[];
  compared?: boolean;
}

type Finding = [
  figure: string,
  sentence: string,
  subject: Subject,
  topic: number,
  themes: number[],
  scope: Scope | null,
  quotations: number[],
];
type Change = [topic: number, isBad: boolean | null, mark: [...Span, string] | null, Finding];
/** A topic's share of the reviews in thousandths, or the mean that is named, with its interval. */
type Line = [key: number | string, values: number[], lowers: number[], uppers: number[]];

interface Trend {
  period: string | null;
  starts: number[];
  stops: number[];
  labels: string[];
  reviews: number[];
  lines: Line[];
}

interface Profile {
  findings: Record<string, Finding[]>;
  said: [topic: number, reviews: number, starsLost?: number][];
  changes?: Change[];
  trend?: Trend;
  level?: boolean;
  tested?: string;
  mix?: string;
  remainder?: string;
}

interface Scale {
  low: number;
  high: number;
  decimals: number;
}

interface Data {
  names: string[];
  remarks: string[];
  masked: boolean;
  files: [name: string, firstReview: number][];
  selection: string[];
  span: string | null;
  periods: string[] | null;
  scale: Scale;
  overallScale: Scale;
  few: number;
  aspects: { name: string; words: string[] }[];
  /** The complaints on each aspect, the praise of each, the themes, and then those with a kind. */
  topics: [name: string, sign: number, aspect: number | null, kind?: string][];
  given: number[];
  reviews: number[];
  overall: (number | null)[];
  variance: number;
  rated: number;
  thin: number[];
  averages: (number | null)[];
  ratings: (number | null)[][];
  lower: number[][] | null;
  upper: number[][] | null;
  levels: number[][];
  complaintLevels: number[][];
  compared: { reviews: number[]; complaints: number[][]; others: number[][] } | null;
  readsText: boolean;
  bias: {
    byEntity: boolean;
    estimated: boolean[];
    gaps: number[];
    overall: number[];
    aspects: number[][];
  } | null;
  coverage: {
    repeated: number;
    unreadable: number;
    empty: number;
    read_in: [string, number][];
    set_aside: [string, number][];
    covered: number;
    checked: number[];
    agreeing: number[];
  } | null;
  all: Profile;
  profiles: Profile[];
  quotations: [
    doubtful: number,
    review: number,
    row: number,
    entity: number,
    stars: number | null,
    language: string,
    time: number | null,
    before: string,
    quoted: string,
    after: string,
    cuts: number,
  ][];
  /** The page has `count` of the `total` reviews that are no repeats. */
  held?: { count: number; total: number };
  themesFile?: { opening: string; themes: [topic: number | null, name: string, lines: string][] };
}

/** `values` has each review's place in `labels`. */
interface Facet {
  name: string;
  kind: "stars" | "entity" | "language" | "version" | "column";
  labels: string[];
  values: number[];
}

interface Store {
  // For each review. One that was not read has no text, and counts only toward the average rating.
  texts: string[];
  numberSteps: number[];
  rowSteps: number[];
  entities: number[];
  stars: (number | null)[];
  times: (number | null)[] | null;
  read: number[];
  compared: number[];
  languages: string[];
  facets: Facet[];
  counts: number[];
  // For each opinion, `counts` of them to a review. An aspect or a theme is -1 if it has none.
  starts: number[];
  lengths: number[];
  signs: number[];
  aspects: number[];
  themes: number[];
  qualities: number[];
}

/** A table as plain values. The first row has the headings. */
type Rows = (string | number | null | undefined)[][];

/** `ranks` gives each entity's value to sort by, and `figures` its plain values under `headings`. */
interface Column {
  label: string;
  ranks: (() => (number | null)[]) | null;
  headings(): string[];
  figures(entity: number): Rows[number];
  cell(entity: number): HTMLElement;
  footer(): HTMLElement;
}
