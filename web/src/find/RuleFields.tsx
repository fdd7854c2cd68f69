import type { Fit, Options } from "../python/calls";
import { NumberField, Select } from "../ui/fields";
import { BAYES, FIXED, RULES, ruleOf, setRule } from "./rules";

export function RuleFields({ fit, options }: { fit: Fit; options: Options }) {
  const { rule, number } = ruleOf(fit, options);
  const present = fit.handles[0] && Number(fit.handles[0].own.label);
  return (
    <>
      <Select
        label={options.each ? `Cutoff rule for ${fit.columns[0]}` : "Cutoff rule"}
        hint={rule.hint}
        options={RULES.map((one) => [one, one.label])}
        value={rule}
        onChange={(chosen) => setRule(fit, options, chosen, chosen === FIXED ? present : undefined)}
      />
      {rule.number && (
        <NumberField
          label={rule.number.label}
          value={number}
          onChange={(typed) =>
            setRule(fit, options, typed === undefined && rule === FIXED ? BAYES : rule, typed)
          }
        />
      )}
    </>
  );
}
