import { signal } from "@preact/signals";

export type TabName = "find" | "score" | "check" | "learn";

export const currentTab = signal<TabName>("find");
