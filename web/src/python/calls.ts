// The functions of xlgmm.browser, and what they return.
import type { TopLevelSpec } from "vega-lite";
import type { Upload } from "../upload";

/** The keywords of xlgmm's functions. One that is left out keeps its default. */
export interface Options {
  column?: string[];
  sheet?: string;
  header?: number;
  data_rows?: string;
  delimiter?: string;
  decimal?: string;
  encoding?: string;
  missing?: string[];
  keep?: string[];
  k?: number;
  log?: boolean;
  covariance?: string;
  plain?: boolean;
  below?: number;
  above?: number;
  bins?: string;
  counts?: string;
  by?: string;
  shared?: boolean;
  known?: string;
  names?: string;
  each?: boolean;
  test_k?: boolean;
  seed?: number;
  /** With `each`, there may be one for each column. */
  cutoff?: string | string[];
  grey?: number;
  data?: string;
  weights?: string;
  means?: string;
  sds?: string;
  variances?: string;
}

/** Null puts an option back to its default. */
export type Changes = { [Name in keyof Options]?: Options[Name] | null };

export interface Message {
  text: string;
  choices: { label: string; options: Changes }[];
  rows: { number: number; cells: string[]; in_question: boolean }[];
}

export interface Table {
  title: string;
  remarks: string[];
  headers: string[];
  rows: (string | Message)[][];
}

export type Figure = TopLevelSpec & { description: string };

export interface Column {
  name: string;
  is_numeric: boolean;
  bars: number[];
  summary: string;
}

export interface Overview {
  size: string;
  columns: Column[];
  sheets: string[];
  notes: Message[];
  first_rows: Table;
}

/** A value that a cutoff might have, and what it would give. */
export interface Stop {
  value: number;
  label: string;
  sensitivity: string;
  specificity: string;
  below: string | null;
  above: string | null;
}

export interface Handle {
  below: string;
  above: string;
  own: Stop;
  stops: Stop[];
}

export interface Fit {
  comparison: Table | null;
  parts: string[];
  part: number;
  finding: string;
  warnings: Message[];
  /** Of the groups or columns that are not shown in full. */
  other_warnings: Message[];
  notes: Message[];
  figures: { clusters: Figure; groups?: Figure; counts?: Figure; quantiles?: Figure };
  handles: Handle[];
  tables: Table[];
  goodness: string | null;
  methods: string;
  columns: string[];
  k: number;
  log: boolean;
}

export interface Exploration {
  overview: Overview;
  options: Options;
  with_intervals: boolean;
  fit: Fit | null;
}

export interface Download {
  name: string;
  content: Blob;
  remarks: Message[];
}

/** A saved model or workbook; or with `options`, data to fit. */
export interface ModelSource {
  file: Upload;
  options?: Options;
}

export interface Reading {
  name: string;
  text: string;
}

export interface Scores {
  needed: string[];
  offered: string[];
  chosen: string[];
  about_model: string;
  size: string;
  sheets: string[];
  result: {
    tallies: { title: string; readings: Reading[] }[];
    notes: Message[];
    rows: Table;
  } | null;
}

export interface Finding {
  severity: "error" | "warning";
  kind: string;
  cells: string[];
  message: string;
  details: { label: string; text: string }[];
}

export interface Verdict {
  verdict: "pass" | "fail" | "inconclusive" | "unreadable";
  headline: string;
  findings: Finding[];
  checked: string[];
  fit: Table | null;
}

export interface Cell {
  text: string;
  formula: string;
  is_number: boolean;
  marks: number[];
}

export interface SheetWindow {
  sheet: string;
  sheets: string[];
  first_row: number;
  letters: string[];
  rows: Cell[][];
  focus: [row: number, column: number];
  further: { label: string; place: string }[];
}

export type Stage = "curves" | "shares" | "likelihood";

export interface Step {
  row: number;
  figure: Figure;
  /** For each point, its share in each cluster. */
  shares: { share: number; text: string }[][];
  readings: Reading[];
  stages: Record<
    Stage,
    { mark: number; cells: { address: string; meaning: string; formula: string; text: string }[] }
  >;
}

export interface Lesson {
  points: number[];
  is_original: boolean;
  warnings: Message[];
  sheet: SheetWindow;
  steps: Step[];
}

export interface Data {
  file: Upload;
  options: Options;
}

export interface Marking {
  expect: Upload | null;
  options: Options;
}

export type FitFile = "workbook" | "report" | "calls" | "model";
export type CheckFile = "checked" | "repaired" | "marks";

export interface Calls {
  explore(given: Data & { part: number; with_intervals: boolean }): Exploration;
  fit_figures(given: Data & { kind: "figure" | "report" }): Figure[];
  fit_file(given: Data & { kind: FitFile; drawings?: string[] }): Download;
  score(given: { model: ModelSource | null; file: Upload | null; options: Options }): Scores;
  score_file(given: Data & { model: ModelSource; suffix: string }): Download;
  check(given: Marking & { file: Upload }): Verdict;
  check_files(given: Marking & { files: Upload[]; kind: CheckFile }): Download;
  cells(given: { file: Upload; place: string; marked: string[][] }): SheetWindow;
  lesson(given: { points: number[] | null }): Lesson;
  lesson_file(given: { points: number[] }): Download;
}
