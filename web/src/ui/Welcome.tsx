import type { ComponentChildren } from "preact";
import { Icon } from "./Icon";

interface Children {
  children: ComponentChildren;
}

export function Welcome({ title, lead, children }: { title: string; lead: string } & Children) {
  return (
    <div class="welcome">
      <h2>{title}</h2>
      <p class="lead">{lead}</p>
      {children}
    </div>
  );
}

export function DropZone({ title, hint, children }: { title: string; hint: string } & Children) {
  return (
    <div class="drop-zone">
      <Icon name="upload" />
      <h3>{title}</h3>
      <div class="row">{children}</div>
      <p class="muted">{hint}</p>
    </div>
  );
}
