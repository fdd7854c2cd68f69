import { Icon } from "./Icon";

interface Props {
  label: string;
  hint: string;
  primary?: boolean;
  disabled: boolean;
  onClick: () => void;
}

export function DownloadButton({ label, hint, primary, ...behaviour }: Props) {
  return (
    <button type="button" class={primary ? "primary" : ""} title={hint} {...behaviour}>
      <Icon name="download" /> <span class="unseen">Download </span>
      {label}
    </button>
  );
}
