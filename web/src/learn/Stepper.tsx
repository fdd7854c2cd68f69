import { useEffect, useState } from "preact/hooks";
import type { Step } from "../python/calls";
import { Icon } from "../ui/Icon";
import { stepNumber } from "./state";

const MILLISECONDS_A_STEP = 700;

export function Stepper({ steps }: { steps: Step[] }) {
  const [isPlaying, setPlaying] = useState(false);
  const [at, last] = [stepNumber.value, steps.length - 1];
  const goTo = (step: number, plays = false) => {
    stepNumber.value = Math.max(0, Math.min(last, step));
    setPlaying(plays && step < last);
  };
  useEffect(() => {
    const timer = isPlaying ? setTimeout(goTo, MILLISECONDS_A_STEP, at + 1, true) : undefined;
    return () => clearTimeout(timer);
  }, [isPlaying, at]);
  const where = `${at ? `Step ${at} of ${last}` : "The start"}, row ${steps[at]?.row}`;
  return (
    <div class="row stepper">
      <button type="button" onClick={() => goTo(at < last || isPlaying ? at : 0, !isPlaying)}>
        <Icon name={isPlaying ? "pause" : "play"} /> {isPlaying ? "Pause" : "Play"}
      </button>
      <button type="button" aria-label="Step back" onClick={() => goTo(at - 1)}>
        <Icon name="back" />
      </button>
      <input
        type="range"
        aria-label="Step"
        aria-valuetext={where}
        max={last}
        value={at}
        onInput={({ currentTarget }) => goTo(currentTarget.valueAsNumber)}
      />
      <button type="button" aria-label="Step on" onClick={() => goTo(at + 1)}>
        <Icon name="next" />
      </button>
      <b role="status">{where}</b>
    </div>
  );
}
