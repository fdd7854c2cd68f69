import { useState } from "preact/hooks";
import type { Finding } from "../python/calls";

const CELLS_AT_FIRST = 6;

interface Props {
  finding: Finding;
  place: string;
  onPlace: (place: string) => void;
}

export function FindingCard({ finding, place, onPlace }: Props) {
  const [most, setMost] = useState(CELLS_AT_FIRST);
  const { severity, kind, cells } = finding;
  return (
    <section class={`card stack finding-card ${severity}`}>
      <h4>
        <span class="severity">{severity}</span> {kind.replaceAll("-", " ")}
      </h4>
      <p>{finding.message}</p>
      {cells.length > 0 && (
        <div class="row tight">
          {cells.slice(0, most).map((cell) => (
            <button
              key={cell}
              type="button"
              class="chip"
              title="Show it in the sheet"
              aria-pressed={cell === place}
              onClick={() => onPlace(cell)}
            >
              {cell}
            </button>
          ))}
          {cells.length > most && (
            <button type="button" class="quiet small" onClick={() => setMost(10 * most)}>
              and {cells.length - most} more
            </button>
          )}
        </div>
      )}
      {finding.details.length > 0 && (
        <dl class="details">
          {finding.details.map(({ label, text }) => (
            <div key={label} class={label.toLowerCase()}>
              <dt>{label}</dt>
              <dd>{text.startsWith("=") ? <code>{text}</code> : text}</dd>
            </div>
          ))}
        </dl>
      )}
    </section>
  );
}
