// Draws the labeller's list, timeline and tallies from a recording's Marking.

import { byId, clock, counted, duration } from "review/dom.js";
import { distanceCurves, personLanes, personName } from "review/lanes.js";
import { List } from "review/list.js";
import { missEstimate } from "review/sampling.js";
import { uncovered } from "review/sheet.js";
import { Timeline } from "review/timeline.js";

const EMPTY = {
  labels: "No labels yet. Mark a start with I and an end with O, then choose a class.",
  detections: "The model found nothing here.",
  samples: "There is no other time with somebody in view.",
};

export class LabellerView {
  #draws = 0;
  #marking = null;
  #undecided = new Set();

  constructor(templates, { onChoose, onSeek }) {
    this.templates = templates;
    this.list = new List(byId("list"), { describe: (item) => this.#describe(item), onChoose });
    this.timeline = new Timeline(byId("timeline"), { onSelect: onChoose, onSeek });
  }

  async draw(marking, person, chosen) {
    const { recording, actions } = marking;
    const { detections, samples, people } = recording;
    const isSame = marking === this.#marking;
    [this.#marking, this.#undecided] = [marking, new Set(marking.undecided)];
    for (const action of actions) action.tone = this.#toneOf(action.label);
    for (const detection of detections) detection.tone = this.#undecided.has(detection) ? "open" : "truth";
    const [lists, shown] = [{ labels: actions, detections, samples }, byId("show").value];
    this.list.load(lists[shown], EMPTY[shown]);
    this.list.choose(chosen);
    this.#tally(marking, shown);

    const lanes = personLanes(recording, actions).map((lane) => ({ ...lane, unreviewed: marking.unreviewed(lane.person) }));
    if (this.templates.length) lanes.push({ name: "Detections", items: detections });
    const draw = ++this.#draws;
    const labels = this.templates.map(({ label }) => label);
    if (!isSame) this.timeline.load({ ...recording, lanes });
    const curves = await distanceCurves(people.find(({ name }) => name === person), labels, detections, actions);
    if (draw === this.#draws) this.timeline.load({ ...recording, lanes, curves, selected: chosen }, { keepView: true });
  }

  #toneOf(label) {
    const template = this.templates.find((each) => each.label === label);
    return template ? (template.unsafe ? "unsafe" : "safe") : "plain";
  }

  #tally(marking, shown) {
    const { recording, actions } = marking;
    const left = uncovered(recording, uncovered(recording, marking.unreviewed())).reduce((sum, { start, end }) => sum + end - start, 0);
    const share = Math.floor(100 * (1 - left / (recording.end - recording.start || 1)));
    byId("reviewed").textContent = left ? `${share}% reviewed, ${duration(left)} to go` : "All reviewed";
    const checked = recording.samples.filter((sample) => marking.isChecked(sample));
    const seconds = checked.reduce((sum, { start, end }) => sum + end - start, 0);
    const isFound = (action) => recording.detections.some((detection) => marking.answerTo(detection) === action);
    const missed = () => checked.flatMap((sample) => marking.actionsIn(sample)).filter((action) => !isFound(action)).length;
    byId("estimate").textContent = {
      labels: () => counted(actions.length, "label"),
      detections: () => `${this.#undecided.size} of ${counted(recording.detections.length, "detection")} left to check`,
      samples: () => missEstimate(seconds, recording.unflagged, missed()),
    }[shown]();
  }

  #describe(item) {
    const marking = this.#marking;
    const who = item.person && marking.recording.people.length > 1 ? ` · ${personName(item.person)}` : "";
    const note = `${clock(item.start)} · ${duration(item.end - item.start)}${who}`;
    if (item.kind === "sample") return { tone: "open", name: "No event", note, state: marking.isChecked(item) ? "✓ checked" : "" };
    const common = { tone: this.#toneOf(item.label), name: item.label, note };
    if (item.row) return common;
    const answer = marking.answerTo(item);
    const verdict = answer ? (answer.label === item.label ? "✓ right" : `→ ${answer.label}`) : "✗ wrong";
    return { ...common, state: this.#undecided.has(item) ? "" : verdict, figure: `score ${item.score.toFixed(2)}` };
  }
}
