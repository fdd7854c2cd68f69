import { useLayoutEffect, useRef } from "preact/hooks";
import { Icon } from "./Icon";

/** It takes the focus from the button that opened the file, which has just left the page. */
export function FileHeading({ name }: { name: string }) {
  const heading = useRef<HTMLHeadingElement>(null);
  useLayoutEffect(() => {
    if (document.activeElement === document.body) heading.current?.focus({ preventScroll: true });
  }, []);
  return (
    <h2 ref={heading} class="file-name" tabIndex={-1} title={name}>
      <Icon name="file" /> <span>{name}</span>
    </h2>
  );
}
