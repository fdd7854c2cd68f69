import { useState } from "preact/hooks";
import type { Fit, Handle, Options, Stop } from "../python/calls";
import { Chart } from "../ui/Chart";
import { Readout } from "../ui/Readout";
import { CutoffSlider } from "./CutoffSlider";
import { FIXED, setRule } from "./rules";

/** Which of the cutoffs is being looked at, and where it has been moved to. */
interface Trial {
  at: number;
  stop?: Stop;
}

/** The figure of the clusters. A cutoff that is dragged along it is only tried, until it is used. */
export function CutoffChart({ fit, options }: { fit: Fit; options: Options }) {
  const subject = JSON.stringify([fit.finding, fit.part, options]);
  const [latest, setLatest] = useState<Trial & { subject: string }>();
  const trial: Trial = latest?.subject === subject ? latest : { at: 0 };
  const setTrial = (next: Trial) => setLatest({ ...next, subject });
  const handle = fit.handles[trial.at];
  const height = fit.columns.length > 1 ? 340 : Math.max(220, Math.min(440, innerHeight - 490));
  const use = (stop: Stop) => setRule(fit, options, FIXED, stop.value);
  return (
    <>
      <Chart figure={fit.figures.clusters} height={height}>
        {(frame) =>
          fit.handles.map((one, at) => (
            <CutoffSlider
              key={at}
              frame={frame}
              handle={one}
              tried={at === trial.at ? trial.stop : undefined}
              onTry={(stop) => setTrial({ at, stop })}
              onUse={use}
            />
          ))
        }
      </Chart>
      {handle && (
        <Readout readings={readingsOf(handle, trial.stop)}>
          {trial.stop ? (
            <div class="row">
              <button
                type="button"
                class="primary small"
                onClick={() => trial.stop && use(trial.stop)}
              >
                Use {trial.stop.label}
              </button>
              <button type="button" class="small" onClick={() => setTrial({ at: trial.at })}>
                Put back
              </button>
            </div>
          ) : (
            <p class="muted">Drag the cutoff to try another.</p>
          )}
        </Readout>
      )}
    </>
  );
}

function readingsOf(handle: Handle, tried?: Stop) {
  const terms = [
    [tried ? "Trying" : "Cutoff", "label"],
    ["Sensitivity", "sensitivity"],
    ["Specificity", "specificity"],
    [`Called ${handle.below}`, "below"],
    [`Called ${handle.above}`, "above"],
  ] as const;
  return terms.flatMap(([name, field]) => {
    const text = (tried ?? handle.own)[field];
    return text ? { name, text, aside: tried && `was ${handle.own[field]}` } : [];
  });
}
