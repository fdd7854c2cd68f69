import { useId, useState } from "preact/hooks";

interface Field<Value> {
  label: string;
  hint?: string;
  value: Value;
  onChange: (value: Value) => void;
}

/** The ids that tie a control to its label and its hint. */
function useField(label: string, hint?: string) {
  const id = useId();
  return {
    tied: { id, "aria-describedby": hint && `${id}-hint` },
    label: <label for={id}>{label}</label>,
    hint: hint && <small id={`${id}-hint`}>{hint}</small>,
  };
}

export function Select<Value>(props: Field<Value> & { options: [Value, string][] }) {
  const { tied, label, hint } = useField(props.label, props.hint);
  return (
    <div class="field">
      {label}
      <select
        {...tied}
        value={props.options.findIndex(([value]) => value === props.value)}
        onChange={({ currentTarget }) => {
          const chosen = props.options[currentTarget.selectedIndex];
          if (chosen) props.onChange(chosen[0]);
        }}
      >
        {props.options.map(([, text], at) => (
          <option key={at} value={at}>
            {text}
          </option>
        ))}
      </select>
      {hint}
    </div>
  );
}

interface Typed {
  placeholder?: string;
  /** What the text must look like, and how to say so. */
  form?: [RegExp, string];
}

/** It takes effect on Enter, or on leaving it. Empty is undefined. */
export function TextField(props: Field<string | undefined> & Typed) {
  const { tied, label, hint } = useField(props.label, props.hint);
  const [draft, setDraft] = useState<string | null>(null);
  return (
    <div class="field">
      {label}
      <input
        {...tied}
        type="text"
        spellcheck={false}
        autocomplete="off"
        placeholder={props.placeholder}
        value={draft ?? props.value ?? ""}
        onInput={({ currentTarget }) => {
          currentTarget.setCustomValidity("");
          setDraft(currentTarget.value);
        }}
        onChange={({ currentTarget }) => {
          const text = currentTarget.value.trim();
          if (text && props.form && !props.form[0].test(text)) {
            currentTarget.setCustomValidity(props.form[1]);
            currentTarget.reportValidity();
            return;
          }
          setDraft(null);
          props.onChange(text || undefined);
        }}
        onBlur={() => setDraft(null)}
      />
      {hint}
    </div>
  );
}

const NUMBER: Typed["form"] = [
  /^[-+]?(\d+\.?\d*|\.\d+)(e[-+]?\d{1,2})?$/i,
  "Type a number, such as 2.5.",
];
const WHOLE: Typed["form"] = [/^\d{1,9}$/, "Type a whole number."];

export function NumberField({
  value,
  onChange,
  whole,
  ...others
}: Field<number | undefined> & { placeholder?: string; whole?: boolean }) {
  return (
    <TextField
      {...others}
      form={whole ? WHOLE : NUMBER}
      value={value?.toString()}
      onChange={(text) => onChange(text === undefined ? text : Number(text))}
    />
  );
}

/** Unticked is undefined, which is the default. */
export function Checkbox(props: Field<boolean | undefined>) {
  const { tied, label, hint } = useField(props.label, props.hint);
  return (
    <div class="checkbox">
      <input
        {...tied}
        type="checkbox"
        checked={Boolean(props.value)}
        onChange={({ currentTarget }) => props.onChange(currentTarget.checked || undefined)}
      />
      {label}
      {hint}
    </div>
  );
}
