import type { Changes, Options } from "../python/calls";
import { NumberField, Select, TextField } from "./fields";

interface Props {
  sheets: string[];
  options: Options;
  change: (changes: Changes) => void;
}

const AUTOMATIC: [undefined, string] = [undefined, "Automatic"];

/** For a file that has been read, but not as its owner meant. */
export function ReadingFields({ sheets, options, change }: Props) {
  // Another table has other columns.
  const reread = (changes: Changes) =>
    change({
      ...changes,
      column: null,
      counts: null,
      by: null,
      shared: null,
      known: null,
      keep: null,
    });
  return (
    <>
      {sheets.length > 1 && (
        <Select
          label="Sheet"
          options={[AUTOMATIC, ...sheets.map((name): [string, string] => [name, name])]}
          value={options.sheet}
          onChange={(sheet) => reread({ sheet, header: null, data_rows: null })}
        />
      )}
      <NumberField
        whole
        label="Row of the headings"
        placeholder="Automatic; 0 for none"
        value={options.header}
        onChange={(header) => reread({ header })}
      />
      <TextField
        label="Rows of data"
        placeholder="Such as 3-20, 23-52"
        value={options.data_rows}
        onChange={(data_rows) => change({ data_rows })}
      />
      <TextField
        label="Skip cells that hold"
        placeholder="Such as -999; n.d."
        value={options.missing?.join("; ")}
        onChange={(text) => change({ missing: text?.split(";").map((one) => one.trim()) })}
      />
      <Select
        label="Decimal mark"
        options={[AUTOMATIC, ["point", "Point, as in 2.5"], ["comma", "Comma, as in 2,5"]]}
        value={options.decimal}
        onChange={(decimal) => change({ decimal })}
      />
      <Select
        label="Between the columns of a text file"
        options={[
          AUTOMATIC,
          ["comma", "Commas"],
          ["semicolon", "Semicolons"],
          ["tab", "Tabs"],
          ["space", "Spaces"],
          ["none", "Nothing: it is one column"],
        ]}
        value={options.delimiter}
        onChange={(delimiter) => reread({ delimiter })}
      />
      <TextField
        label="Encoding of a text file"
        placeholder="Automatic, or such as cp1251"
        value={options.encoding}
        onChange={(encoding) => reread({ encoding })}
      />
    </>
  );
}
