import type { Verdict } from "../python/calls";
import { Icon, type IconName } from "../ui/Icon";

export const VERDICTS: Record<
  Verdict["verdict"],
  { word: string; icon: IconName; meaning: string }
> = {
  pass: { word: "Pass", icon: "pass", meaning: "The formulas do EM correctly" },
  fail: { word: "Fail", icon: "fail", meaning: "The sheet has a mistake" },
  inconclusive: { word: "Inconclusive", icon: "warning", meaning: "xlgmm could not decide" },
  unreadable: { word: "Unreadable", icon: "info", meaning: "This file could not be checked" },
};

export function Badge({ verdict }: Pick<Verdict, "verdict">) {
  const { word, icon } = VERDICTS[verdict];
  return (
    <span class={`badge ${icon}`}>
      <Icon name={icon} /> {word}
    </span>
  );
}
