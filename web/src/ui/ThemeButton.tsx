import { useSignal } from "@preact/signals";
import { Icon } from "./Icon";

/** Until it is pressed, the page follows the computer's own setting. */
export function ThemeButton() {
  const isDark = useSignal(matchMedia("(prefers-color-scheme: dark)").matches);
  const toggle = () => {
    isDark.value = !isDark.value;
    document.documentElement.style.colorScheme = isDark.value ? "dark" : "light";
  };
  const label = `Use ${isDark.value ? "light" : "dark"} colours`;
  return (
    <button type="button" class="quiet" aria-label={label} title={label} onClick={toggle}>
      <Icon name={isDark.value ? "sun" : "moon"} />
    </button>
  );
}
