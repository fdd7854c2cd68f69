interface Props<Name> {
  label: string;
  panel: string;
  labels: [Name, string][];
  current: Name;
  onChoose: (name: Name) => void;
}

export function Tabs<Name extends string>({
  label,
  panel,
  labels,
  current,
  onChoose,
}: Props<Name>) {
  const onKeyDown = (event: KeyboardEvent) => {
    const at = labels.findIndex(([name]) => name === current);
    const to = { ArrowLeft: at - 1, ArrowRight: at + 1, Home: 0, End: -1 }[event.key];
    if (to === undefined) return;
    event.preventDefault();
    const tabs = [...(event.currentTarget as HTMLElement).querySelectorAll("button")];
    const tab = tabs.at(to % tabs.length);
    tab?.focus();
    tab?.click();
  };
  return (
    <div class="tabs" role="tablist" aria-label={label} onKeyDown={onKeyDown}>
      {labels.map(([name, text]) => (
        <button
          key={name}
          type="button"
          role="tab"
          aria-selected={name === current}
          aria-controls={panel}
          tabIndex={name === current ? 0 : -1}
          onClick={() => onChoose(name)}
        >
          {text}
        </button>
      ))}
    </div>
  );
}
