import type { ComponentChildren } from "preact";
import type { Reading } from "../python/calls";

interface Props {
  readings: (Reading & { aside?: string })[];
  children?: ComponentChildren;
}

/** A strip of the numbers that matter most. */
export function Readout({ readings, children }: Props) {
  return (
    <div class="readout">
      <dl>
        {readings.map(({ name, text, aside }) => (
          <div key={name}>
            <dt title={name}>{name}</dt>
            <dd>
              {text} {aside && <small>{aside}</small>}
            </dd>
          </div>
        ))}
      </dl>
      {children}
    </div>
  );
}
