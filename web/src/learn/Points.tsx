import type { Lesson, Step } from "../python/calls";
import { NumberField } from "../ui/fields";
import { job, teach } from "./state";

export function Points({ lesson, step }: { lesson: Lesson; step: Step }) {
  const points = job.request.value?.points ?? lesson.points;
  return (
    <section class="card stack">
      <div class="row spread">
        <h3>The points, and their shares</h3>
        {lesson.is_original ? (
          <span class="muted">Change any of them.</span>
        ) : (
          <button type="button" class="quiet small" onClick={() => teach(null)}>
            Put them back
          </button>
        )}
      </div>
      <div class="points">
        {step.shares.map((shares, at) => (
          <div key={at} class="point inline-fields">
            <NumberField
              label={`Point ${at + 1}`}
              value={points[at]}
              onChange={(value) => value === undefined || teach(points.with(at, value))}
            />
            {shares.map(({ text }, cluster) => (
              <span key={cluster} class="share">
                <span class="unseen">Cluster {cluster + 1}: </span>
                {text}
              </span>
            ))}
            <span class="share-bar" aria-hidden="true">
              <span style={{ width: `${100 * (shares[0]?.share ?? 0)}%` }} />
            </span>
          </div>
        ))}
      </div>
      {lesson.is_original && (
        <small class="muted">
          These are reconstructed from the figures in Real Statistics' GMM Example.
        </small>
      )}
    </section>
  );
}
