import type { Handle, Stop } from "../python/calls";
import type { Frame } from "../ui/Chart";
import { Icon } from "../ui/Icon";

const STEPS: Record<string, number> = {
  ArrowLeft: -1,
  ArrowDown: -1,
  ArrowRight: 1,
  ArrowUp: 1,
  PageDown: -10,
  PageUp: 10,
  Home: -Infinity,
  End: Infinity,
};

interface Props {
  frame: Frame;
  handle: Handle;
  tried?: Stop;
  onTry: (stop?: Stop) => void;
  onUse: (stop: Stop) => void;
}

/** It moves among the stops that Python has worked out. */
export function CutoffSlider({ frame, handle, tried, onTry, onUse }: Props) {
  const { stops } = handle;
  const shown = tried ?? handle.own;

  const onPointerMove = ({ currentTarget, clientX, pointerId }: PointerEvent) => {
    const slider = currentTarget as HTMLElement;
    if (!slider.hasPointerCapture(pointerId)) return;
    const x = clientX - (slider.parentElement?.getBoundingClientRect().left ?? 0) - frame.left;
    const distance = (stop: Stop) => Math.abs(frame.x(stop.value) - x);
    onTry(stops.reduce((best, stop) => (distance(stop) < distance(best) ? stop : best)));
  };

  const onKeyDown = (event: KeyboardEvent) => {
    const step = STEPS[event.key];
    if (step) {
      event.preventDefault();
      const ahead = stops.filter((stop) => (stop.value - shown.value) * Math.sign(step) > 0);
      const stop = (step > 0 ? ahead : ahead.reverse()).slice(0, Math.abs(step)).at(-1);
      if (stop) onTry(stop);
    } else if (event.key === "Enter" && tried) onUse(tried);
    else if (event.key === "Escape") onTry();
  };

  const counts = shown.below === null ? "" : `, ${shown.below} below and ${shown.above} above`;
  const left = frame.left + frame.x(shown.value);
  return (
    <div
      class={tried ? "cutoff-slider trying" : "cutoff-slider"}
      style={{ left: `${left}px`, top: `${frame.top}px`, height: `${frame.height}px` }}
      role="slider"
      tabIndex={0}
      aria-label={`Cutoff between ${handle.below} and ${handle.above}`}
      aria-description="Arrow keys try another value, Enter uses it, and Escape puts it back."
      aria-valuemin={stops[0]?.value}
      aria-valuemax={stops.at(-1)?.value}
      aria-valuenow={shown.value}
      aria-valuetext={`${shown.label}: sensitivity ${shown.sensitivity}, specificity ${shown.specificity}${counts}`}
      onFocus={() => onTry(tried)}
      onPointerDown={({ currentTarget, pointerId }) => currentTarget.setPointerCapture(pointerId)}
      onPointerMove={onPointerMove}
      onKeyDown={onKeyDown}
    >
      <span>
        <Icon name="grip" /> {shown.label}
      </span>
    </div>
  );
}
