import { useState } from "preact/hooks";
import type { Fit, Handle, Options, Stop } from "../python/calls";
import { Chart } from "../ui/Chart";
import { CutoffSlider } from "./CutoffSlider";
import { FIXED, setRule } from "./rules";

/** The figure of the clusters. A cutoff that is dragged along it is only tried, until it is used. */
export function CutoffChart({ fit, options }: { fit: Fit; options: Options }) {
  const [trial, setTrial] = useState<{ at: number; stop?: Stop }>({ at: 0 });
  const handle = fit.handles[trial.at];
  const use = (stop: Stop) => setRule(fit, options, FIXED, stop.value);
  return (
    <>
      <Chart figure={fit.figures.clusters} height={Math.max(220, Math.min(440, innerHeight - 500))}>
        {(frame) =>
          fit.handles.map((one, at) => (
            <CutoffSlider
              key={one.below}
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
        <div class={trial.stop ? "readout trying" : "readout"}>
          <Figures handle={handle} tried={trial.stop} />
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
        </div>
      )}
    </>
  );
}

function Figures({ handle, tried }: { handle: Handle; tried?: Stop }) {
  const terms: [string, keyof Stop][] = [
    [tried ? "Trying" : "Cutoff", "label"],
    ["Sensitivity", "sensitivity"],
    ["Specificity", "specificity"],
    [`Called ${handle.below}`, "below"],
    [`Called ${handle.above}`, "above"],
  ];
  return (
    <dl class="figures">
      {terms.map(
        ([term, field]) =>
          handle.own[field] !== null && (
            <div key={field}>
              <dt title={term}>{term}</dt>
              <dd>
                {(tried ?? handle.own)[field]} {tried && <small>was {handle.own[field]}</small>}
              </dd>
            </div>
          ),
      )}
    </dl>
  );
}
