import { useState } from "preact/hooks";
import type { Fit, Options } from "../python/calls";
import { Chart } from "../ui/Chart";
import { DataTable } from "../ui/DataTable";
import { Select } from "../ui/fields";
import { Notices } from "../ui/Notice";
import { CutoffChart } from "./CutoffChart";
import { amend, choose } from "./state";

export function Answer({ fit, options }: { fit: Fit; options: Options }) {
  return (
    <>
      {fit.comparison && (
        <section class="card stack inline-fields">
          <DataTable table={fit.comparison} />
          <Select
            label="Show in full"
            options={fit.parts.map((label, at) => [at, label])}
            value={fit.part}
            onChange={(part) => amend({ part })}
          />
        </section>
      )}
      <section class="card stack">
        <h3 class="finding">
          {fit.parts.length > 0 && <span class="kicker">{fit.parts[fit.part]} </span>}
          {fit.finding}
        </h3>
        <Notices kind="warning" messages={fit.warnings} choose={choose} />
        <CutoffChart fit={fit} options={options} />
      </section>
      <Notices kind="warning" messages={fit.other_warnings} choose={choose} />
      <Notices kind="note" messages={fit.notes} choose={choose} />
      <section class="card stack roomy">
        {fit.figures.groups && <Chart figure={fit.figures.groups} />}
        {fit.tables.map((table) => (
          <DataTable key={table.title} table={table} choose={choose} />
        ))}
      </section>
      <Evidence fit={fit} />
    </>
  );
}

function Evidence({ fit }: { fit: Fit }) {
  const [isOpen, setOpen] = useState(false);
  const { counts, quantiles } = fit.figures;
  return (
    <section class="card">
      {fit.goodness && (
        <details onToggle={({ currentTarget }) => setOpen(currentTarget.open)}>
          <summary>Does the model fit?</summary>
          <p>{fit.goodness}</p>
          <div class="halves">
            {[counts, quantiles].map(
              (figure) =>
                isOpen &&
                figure && (
                  <figure key={figure.description}>
                    <Chart figure={figure} />
                    <figcaption class="muted">{figure.description}</figcaption>
                  </figure>
                ),
            )}
          </div>
        </details>
      )}
      <details>
        <summary>Methods, for a paper</summary>
        <p class="prose">{fit.methods}</p>
      </details>
    </section>
  );
}
