import type { Options } from "../python/calls";
import { change } from "./state";

const PLACES = [
  ["data", "The data", "Sheet1!A2:A31"],
  ["weights", "Starting weights", "B2:B3"],
  ["means", "Starting means", "C2:C3"],
  ["sds", "Starting deviations (sds)", "D2:D3"],
  ["variances", "Or starting variances", "D2:D3"],
] as const;

/** They make sense only together, so they are sent together. */
export function Hints({ options }: { options: Options }) {
  const submit = (event: SubmitEvent) => {
    event.preventDefault();
    const typed = [...new FormData(event.currentTarget as HTMLFormElement)];
    change(Object.fromEntries(typed.map(([name, text]) => [name, String(text).trim() || null])));
  };
  return (
    <form class="card stack" onSubmit={submit}>
      <h3>Point at the fit</h3>
      <div class="pair">
        {PLACES.map(([name, label, example]) => (
          <label key={name} class="field">
            {label}
            <input
              type="text"
              name={name}
              placeholder={`Such as ${example}`}
              defaultValue={options[name]}
            />
          </label>
        ))}
      </div>
      <div class="row">
        <button type="submit">Check again</button>
      </div>
    </form>
  );
}
