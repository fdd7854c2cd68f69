import type { Changes, Options } from "./python/calls";

export function changed(options: Options, changes: Changes): Options {
  const entries = Object.entries({ ...options, ...changes });
  return Object.fromEntries(entries.filter(([, value]) => value !== null && value !== undefined));
}

/** The options once a choice that Python offered is taken. Its markers add to the others. */
export function withChoice(options: Options, choice: Changes): Options {
  const missing = choice.missing && [...(options.missing ?? []), ...choice.missing];
  return changed(options, missing ? { ...choice, missing } : choice);
}
