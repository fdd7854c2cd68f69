import { signal } from "@preact/signals";
import { Icon } from "./Icon";

const setting = matchMedia("(prefers-color-scheme: dark)");
const isDark = signal(setting.matches);

function show(dark: boolean) {
  isDark.value = dark;
  document.documentElement.style.colorScheme = dark ? "dark" : "light";
}

setting.addEventListener("change", () => show(setting.matches));

export function ThemeButton() {
  const label = `Use ${isDark.value ? "light" : "dark"} colours`;
  return (
    <button
      type="button"
      class="quiet"
      aria-label={label}
      title={label}
      onClick={() => show(!isDark.value)}
    >
      <Icon name={isDark.value ? "sun" : "moon"} />
    </button>
  );
}
