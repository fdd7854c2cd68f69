import { useRef } from "preact/hooks";
import type { Fit, Options, Overview } from "../python/calls";
import { Checkbox, NumberField, Select, TextField } from "../ui/fields";
import { ReadingFields } from "../ui/ReadingFields";
import { RuleFields } from "./RuleFields";
import { change } from "./state";

const MOST_CLUSTERS_LISTED = 12;
const SIZES = Array.from({ length: MOST_CLUSTERS_LISTED }, (_, at): [number, string] => [
  at + 1,
  `${at + 1}`,
]);

interface Props {
  overview: Overview;
  fit: Fit | null;
  options: Options;
}

export function FitChoices(props: Props) {
  const { overview, options } = props;
  // The section must not close under the hand that clears its last column.
  const hasHadRoles = useRef(false);
  hasHadRoles.current ||= Boolean(options.by || options.counts || options.known);
  return (
    <aside class="card choices" aria-label="Choices">
      {props.fit && <UsualChoices {...props} />}
      <details open={!props.fit || hasHadRoles.current}>
        <summary>Groups, counts, known samples</summary>
        <Roles {...props} />
      </details>
      {props.fit && (
        <details>
          <summary>More about the model</summary>
          <ModelChoices options={options} />
        </details>
      )}
      <details open={!props.fit && overview.sheets.length > 1}>
        <summary>How the file is read</summary>
        <ReadingFields sheets={overview.sheets} options={options} change={change} />
      </details>
    </aside>
  );
}

const named = (name: string): [string, string] => [name, name];

function UsualChoices({ fit, options }: Props) {
  const isSeveral = (options.column?.length ?? 0) > 1;
  const automatic = (isFree: boolean, found: unknown): [undefined, string] => [
    undefined,
    isFree && !fit?.parts.length ? `Auto (${found})` : "Auto",
  ];
  return (
    <>
      {isSeveral && (
        <Select
          label="Fit the columns"
          options={[
            [undefined, "Together"],
            [true, "Each on its own"],
          ]}
          value={options.each}
          onChange={(each) => change({ each, cutoff: null })}
        />
      )}
      <div class="pair">
        <Select
          label="Clusters"
          options={[automatic(options.k === undefined, fit?.k), ...SIZES]}
          value={options.k}
          onChange={(k) => change({ k })}
        />
        <Select
          label="Scale"
          options={[
            automatic(options.log === undefined, fit?.log ? "log" : "linear"),
            [false, "Linear"],
            [true, "Log"],
          ]}
          value={options.log}
          onChange={(log) => change({ log })}
        />
      </div>
      {fit && (!isSeveral || options.each) && <RuleFields fit={fit} options={options} />}
      <TextField
        label="Names, from low to high"
        placeholder="Such as Negative, Positive"
        value={options.names}
        onChange={(names) => change({ names })}
      />
    </>
  );
}

function Roles({ overview, options }: Props) {
  const free = overview.columns.filter(({ name }) => !options.column?.includes(name));
  const listed = (columns: typeof free): [string | undefined, string][] => [
    [undefined, "None"],
    ...columns.map(({ name }) => named(name)),
  ];
  return (
    <>
      <Select
        label="Groups"
        hint="Such as plates, sites or ages."
        options={listed(free)}
        value={options.by}
        onChange={(by) => change({ by, shared: by && options.shared ? true : null })}
      />
      {options.by && (
        <Checkbox
          label="The groups share their clusters"
          hint="One cutoff, and weights for each group."
          value={options.shared}
          onChange={(shared) => change({ shared })}
        />
      )}
      <Select
        label="Counts"
        hint="How often each row occurs."
        options={listed(free.filter((column) => column.is_numeric))}
        value={options.counts}
        onChange={(counts) => change({ counts })}
      />
      <Select
        label="Known samples"
        hint="The class of each control, and blanks for the rest."
        options={listed(free)}
        value={options.known}
        onChange={(known) => change({ known })}
      />
    </>
  );
}

function ModelChoices({ options }: Pick<Props, "options">) {
  return (
    <>
      <Select
        label="Spreads"
        options={[
          [undefined, "Each cluster has its own"],
          ["tied", "Equal in all clusters"],
          ["diag", "Own, with no correlation"],
          ["spherical", "Own, and round"],
          ["auto", "Whichever fits best"],
        ]}
        value={options.covariance === "full" ? undefined : options.covariance}
        onChange={(covariance) => change({ covariance })}
      />
      <NumberField
        label="Grey zone"
        placeholder="0.95"
        hint="A value is grey where no class is this probable."
        value={options.grey}
        onChange={(grey) => change({ grey })}
      />
      <div class="pair">
        <NumberField
          label="Lower limit"
          placeholder="None"
          value={options.below}
          onChange={(below) => change({ below })}
        />
        <NumberField
          label="Upper limit"
          placeholder="None"
          value={options.above}
          onChange={(above) => change({ above })}
        />
      </div>
      <Select
        label="Each number is"
        options={[
          [undefined, "A value"],
          ["lower", "The lower edge of a bin"],
          ["middle", "The middle of a bin"],
          ["upper", "The upper edge of a bin"],
        ]}
        value={options.bins}
        onChange={(bins) => change({ bins })}
      />
      <Checkbox
        label="Test the number of clusters"
        hint="Each number against one more, by the bootstrap."
        value={options.test_k}
        onChange={(test_k) => change({ test_k })}
      />
      <Checkbox
        label="Textbook fit"
        hint="No outliers set aside, and no clusters joined."
        value={options.plain}
        onChange={(plain) => change({ plain })}
      />
    </>
  );
}
