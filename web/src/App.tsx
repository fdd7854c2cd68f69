import type { ComponentType } from "preact";
import { About } from "./About";
import { CheckTab } from "./check/CheckTab";
import { checkFiles } from "./check/state";
import { FindTab } from "./find/FindTab";
import { openData } from "./find/state";
import { LearnTab } from "./learn/LearnTab";
import { pythonState } from "./python/client";
import { ScoreTab } from "./score/ScoreTab";
import { openEither } from "./score/state";
import { currentTab, type TabName } from "./tabs";
import { Icon, Logo } from "./ui/Icon";
import { useIncomingFiles } from "./ui/incoming";
import { Tabs } from "./ui/Tabs";
import { ThemeButton } from "./ui/ThemeButton";

interface Tab {
  label: string;
  Panel: ComponentType;
  /** What becomes of files that are dropped or pasted anywhere on the page. */
  receive?: (files: File[]) => void;
}

const TABS: Record<TabName, Tab> = {
  find: { label: "Find clusters", Panel: FindTab, receive: openData },
  score: { label: "Score new data", Panel: ScoreTab, receive: openEither },
  check: { label: "Check a spreadsheet", Panel: CheckTab, receive: checkFiles },
  learn: { label: "Learn", Panel: LearnTab },
};
const STATES = { starting: "Starting…", ready: "Ready", failed: "Could not start" };

export function App() {
  const { Panel, receive, label } = TABS[currentTab.value];
  const isDragging = useIncomingFiles(receive, currentTab.value !== "check");
  return (
    <>
      <header class="top">
        <h1 class="brand">
          <Logo /> xlgmm
        </h1>
        <Tabs
          label="What to do"
          panel="panel"
          labels={Object.entries(TABS).map(([name, tab]) => [name as TabName, tab.label])}
          current={currentTab.value}
          onChoose={(name) => {
            currentTab.value = name;
          }}
        />
        <div class="top-end">
          <span class={`python ${pythonState.value}`} role="status">
            {STATES[pythonState.value]}
          </span>
          <About />
          <ThemeButton />
        </div>
      </header>
      <main>
        <div id="panel" role="tabpanel" aria-label={label}>
          <Panel />
        </div>
      </main>
      {isDragging && (
        <div class="drop-veil" aria-hidden="true">
          <Icon name="upload" /> Drop it here. It stays on this computer.
        </div>
      )}
    </>
  );
}
