// The cutoff rules, between the page's controls and the text that xlgmm takes.
import type { Fit, Options } from "../python/calls";
import { change } from "./state";

interface Rule {
  label: string;
  hint: string;
  /** The rule's text, with # for its number. */
  form: string;
  number?: { label: string; usual: number };
}

export const BAYES: Rule = {
  label: "Bayes' rule",
  hint: "The fewest wrong calls.",
  form: "bayes",
};
export const FIXED: Rule = {
  label: "A number that I choose",
  hint: "Type it, or drag the line on the chart.",
  form: "fixed:#",
  number: { label: "Cutoff", usual: 1 },
};
export const RULES: Rule[] = [
  BAYES,
  { label: "Equal density", hint: "As if both classes were as common.", form: "equal-density" },
  {
    label: "Mean + deviations",
    hint: "So many deviations above the lower class.",
    form: "mean+#sd",
    number: { label: "Deviations", usual: 3 },
  },
  {
    label: "A set specificity",
    hint: "This share of the lower class lies below.",
    form: "specificity:#",
    number: { label: "Specificity", usual: 0.99 },
  },
  {
    label: "A set probability",
    hint: "Where the upper class is this probable.",
    form: "posterior:#",
    number: { label: "Probability", usual: 0.9 },
  },
  FIXED,
];

/** Columns that are fitted each on its own have a rule each. */
function rulesOf({ cutoff = BAYES.form, column = [] }: Options): string[] {
  return Array.isArray(cutoff) ? cutoff : column.map(() => cutoff);
}

const placeOf = (fit: Fit, { column = [] }: Options) => column.indexOf(fit.columns[0] ?? "");

export function ruleOf(fit: Fit, options: Options): { rule: Rule; number?: number } {
  const text = rulesOf(options)[placeOf(fit, options)] ?? BAYES.form;
  for (const rule of RULES) {
    const [before = "", after = ""] = rule.form.split("#");
    if (!text.startsWith(before)) continue;
    return { rule, number: Number(text.slice(before.length, text.length - after.length)) };
  }
  return { rule: BAYES };
}

export function setRule(fit: Fit, options: Options, rule: Rule, number?: number): void {
  const text = rule.form.replace("#", String(number ?? rule.number?.usual));
  change({ cutoff: options.each ? rulesOf(options).with(placeOf(fit, options), text) : text });
}
