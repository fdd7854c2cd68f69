import { useLayoutEffect, useRef, useState } from "preact/hooks";
import type { Cell, SheetWindow } from "../python/calls";

type Position = SheetWindow["focus"];

const MOVES: Record<string, Position> = {
  ArrowUp: [-1, 0],
  ArrowDown: [1, 0],
  ArrowLeft: [0, -1],
  ArrowRight: [0, 1],
};

interface Props {
  sheet: SheetWindow;
  focus: Position;
  /** How a cell is marked: a class for its look, and the words for a screen reader. */
  markOf: (cell: Cell) => { look: string; words: string } | undefined;
}

/** A worksheet's cells, with a bar that shows the chosen one's formula. */
export function SheetGrid({ sheet, focus, markOf }: Props) {
  const [[row, column], choose] = useState(focus);
  const box = useRef<HTMLDivElement>(null);
  const cellAt = ([down, across]: Position) =>
    box.current?.querySelector("tbody")?.rows[down]?.cells[across + 1];

  useLayoutEffect(() => {
    choose(focus);
    const [cell, scroller] = [cellAt(focus), box.current];
    // Not scrollIntoView, which would move the page as well.
    if (cell && scroller) {
      // A column that is cut on the left would show a number that is not there.
      const [heading, first] = [
        cellAt([focus[0], -1]),
        cellAt([focus[0], Math.max(0, focus[1] - 1)]),
      ];
      const isInSight = cell.offsetLeft + cell.offsetWidth < 0.8 * scroller.clientWidth;
      const left = isInSight ? 0 : (first?.offsetLeft ?? 0) - (heading?.offsetWidth ?? 0);
      scroller.scrollTo(left, cell.offsetTop - scroller.clientHeight / 2);
    }
  }, [sheet, ...focus]);

  const onKeyDown = (event: KeyboardEvent) => {
    const move = MOVES[event.key];
    if (!move) return;
    event.preventDefault();
    if (column + move[1] >= 0) cellAt([row + move[0], column + move[1]])?.focus();
  };
  const chosen = sheet.rows[row]?.[column];
  return (
    <div class="sheet">
      <div class="formula-bar" aria-live="polite">
        <b>{`${sheet.letters[column] ?? ""}${sheet.first_row + row}`}</b>
        <code>{chosen?.formula || chosen?.text}</code>
      </div>
      <div class="cells" ref={box}>
        {/* biome-ignore lint/a11y/noNoninteractiveElementToInteractiveRole: a grid is such a table */}
        <table role="grid" aria-readonly aria-label={`Sheet ${sheet.sheet}`} onKeyDown={onKeyDown}>
          <thead>
            <tr>
              <th scope="col">
                <span class="unseen">Row</span>
              </th>
              {sheet.letters.map((letter) => (
                <th key={letter} scope="col">
                  {letter}
                </th>
              ))}
            </tr>
          </thead>
          <tbody>
            {sheet.rows.map((cells, down) => (
              <tr key={down}>
                <th scope="row">{sheet.first_row + down}</th>
                {cells.map((cell, across) => {
                  const isChosen = down === row && across === column;
                  const mark = markOf(cell);
                  const spills = !cell.is_number && cell.text && !cells[across + 1]?.text;
                  const looks = [
                    cell.is_number && "number",
                    spills && "spills",
                    isChosen && "chosen",
                    mark?.look,
                  ];
                  return (
                    <td
                      key={across}
                      class={looks.filter(Boolean).join(" ")}
                      tabIndex={isChosen ? 0 : -1}
                      aria-description={mark?.words}
                      onFocus={() => choose([down, across])}
                    >
                      {cell.text}
                    </td>
                  );
                })}
              </tr>
            ))}
          </tbody>
        </table>
      </div>
    </div>
  );
}
