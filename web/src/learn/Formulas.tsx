import type { SheetWindow, Stage, Step } from "../python/calls";
import { SheetGrid } from "../ui/SheetGrid";
import { Tabs } from "../ui/Tabs";
import { stage, stepNumber } from "./state";

const STAGES: Record<Stage, { label: string; about: string }> = {
  curves: {
    label: "Curves (M step)",
    about: "Each curve is refitted to the points, weighted by their shares in the row above.",
  },
  shares: {
    label: "Shares (E step)",
    about: "Each point is shared between the clusters, by how high their curves are there.",
  },
  likelihood: {
    label: "Log-likelihood",
    about: "It says how well the curves explain the points. It never falls from row to row.",
  },
};
const AT_THE_START =
  "The weights start equal, the means evenly spaced, and each deviation as the data's.";

/** The workbook's cells that do this step. */
export function Formulas({ sheet, step }: { sheet: SheetWindow; step: Step }) {
  const { mark, cells } = step.stages[stage.value];
  const { label, about } = STAGES[stage.value];
  const row = step.row - sheet.first_row;
  const column = sheet.rows[row]?.findIndex(({ marks }) => marks.includes(mark)) ?? 0;
  return (
    <section class="card beside-sheet">
      <div class="stack">
        <h3>The cells that do it, in row {step.row}</h3>
        <Tabs
          label="Part of the row"
          panel="formulas"
          labels={Object.entries(STAGES).map(([name, one]) => [name as Stage, one.label])}
          current={stage.value}
          onChoose={(name) => {
            stage.value = name;
          }}
        />
        <div id="formulas" role="tabpanel" aria-label={label} class="stack">
          <p>{stage.value === "curves" && !stepNumber.value ? AT_THE_START : about}</p>
          {cells.map(({ address, meaning, formula, text }) => (
            <p key={meaning} class="cell-formula">
              <span>
                <b>{address}</b> {meaning}: {text}
              </span>
              <code>{formula}</code>
            </p>
          ))}
        </div>
      </div>
      <SheetGrid
        sheet={sheet}
        focus={[row, column]}
        markOf={({ marks }) =>
          marks.includes(mark) ? { look: "in-step", words: label } : undefined
        }
      />
    </section>
  );
}
