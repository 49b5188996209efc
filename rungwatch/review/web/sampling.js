// What a random sample of unflagged time says about the actions that a model missed.

import { counted, duration } from "review/dom.js";

/** `checked` and `total` are seconds of unflagged time, and `missed` is how many actions the checked part held. */
export function missEstimate(checked, total, missed) {
  if (!total) return "";
  if (!checked) return `Events alone do not show what was missed. Check the random sample of the ${duration(total)} with no event.`;
  const found = `${counted(missed, "missed action")} in ${duration(checked)} sampled, of ${duration(total)} with no event.`;
  const rest = (total - checked) / checked;
  if (rest < 0.01) return found;
  // With none seen, three in the sample is the 95% upper bound.
  return missed
    ? `${found} At that rate there are about ${Math.round(missed * (1 + rest))} in all.`
    : `${found} The rest could still hold up to ${Math.ceil(3 * rest)}.`;
}
