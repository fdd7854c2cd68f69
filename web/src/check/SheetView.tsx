import { useLayoutEffect, useState } from "preact/hooks";
import type { Cell, Finding, SheetWindow } from "../python/calls";
import { call } from "../python/client";
import { Task } from "../task";
import { Select } from "../ui/fields";
import { SheetGrid } from "../ui/SheetGrid";
import { Busy, Failure } from "../ui/Status";
import type { Upload } from "../upload";

interface Props {
  file: Upload;
  findings: Finding[];
  place: string;
  onPlace: (place: string) => void;
}

/** The part of the workbook around a place, with the cells of every finding marked. */
export function SheetView({ file, findings, place, onPlace }: Props) {
  const [task] = useState(() => new Task());
  const [sheet, setSheet] = useState<SheetWindow>();
  useLayoutEffect(() => {
    const marked = findings.map(({ cells }) => cells);
    task.run(
      "Drawing the sheet",
      (control) => call("cells", { file, place, marked }, control),
      setSheet,
    );
    return () => task.cancel();
  }, [file, place, findings]);

  const markOf = ({ marks: [first] }: Cell) => {
    const finding = first === undefined ? undefined : findings[first];
    return finding && { look: finding.severity, words: `${finding.severity}: ${finding.kind}` };
  };
  return (
    <section class="card stack sheet-view" aria-label="The workbook">
      <Failure task={task} />
      <Busy tasks={[task]} />
      {sheet && (
        <>
          <SheetGrid sheet={sheet} focus={sheet.focus} markOf={markOf} />
          <div class="row inline-fields">
            <Select
              label="Sheet"
              options={sheet.sheets.map((name) => [name, name])}
              value={sheet.sheet}
              onChange={onPlace}
            />
            {sheet.further.map((way) => (
              <button
                key={way.label}
                type="button"
                class="quiet small"
                onClick={() => onPlace(way.place)}
              >
                {way.label}
              </button>
            ))}
          </div>
        </>
      )}
    </section>
  );
}
