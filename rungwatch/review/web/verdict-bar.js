// The report's buttons for judging the chosen moment.

import { byId, clock, counted, download, el, keyed } from "review/dom.js";
import { missEstimate } from "review/sampling.js";
import { inView } from "review/sheet.js";

export class VerdictBar {
  #moment = null;
  /** The range that a verdict will be given, which I and O adjust. */
  #range = null;
  #isExported = true;

  /** `onChange(isDecided)` follows every change. */
  constructor(verdicts, { labels, moments, unflagged, player, onChange }) {
    Object.assign(this, { verdicts, labels, moments, unflagged, player, onChange });
    this.keys = {
      a: () => this.#moment?.label && this.#give(this.#moment.label),
      x: () => this.#give(null),
      i: () => this.#mark("start"),
      o: () => this.#mark("end"),
      backspace: () => this.#give(undefined),
    };
    byId("export").onclick = () => {
      download("verdicts.csv", verdicts.table());
      this.#isExported = true;
    };
    addEventListener("beforeunload", (event) => !verdicts.isKept && !this.#isExported && event.preventDefault());
    this.#showProgress();
  }

  /** The word for a moment's verdict, if it has one. */
  stateOf(moment) {
    const verdict = this.verdicts.get(moment);
    if (!verdict) return null;
    if (verdict.label === moment.label) return moment.label ? "✓ right" : "✓ nothing";
    return verdict.label ? `→ ${verdict.label}` : "✗ wrong";
  }

  show(moment) {
    this.#moment = moment;
    const { start, end } = (moment && this.verdicts.get(moment)) ?? moment ?? {};
    this.#range = { start, end };
    this.#draw();
  }

  #mark(edge) {
    if (!this.#moment?.replay) return;
    const range = { ...this.#range, [edge]: this.player.time };
    if (range.end - range.start < 0.1) return;
    this.#range = range;
    const label = this.verdicts.get(this.#moment)?.label;
    if (label) this.#give(label, false);
    else this.#draw();
  }

  #give(label, isDecided = label !== undefined) {
    const moment = this.#moment;
    if (!moment) return;
    const person = moment.person ?? (label ? (this.who?.value ?? inView(moment.recording, moment)[0]) : null);
    this.verdicts.set(moment, label === undefined ? undefined : { label, ...this.#range, person });
    this.#isExported = false;
    this.show(moment);
    this.#showProgress();
    this.onChange(isDecided);
  }

  #draw() {
    const moment = this.#moment;
    if (!moment) return;
    const verdict = this.verdicts.get(moment);
    const choice = (text, key, label) =>
      keyed(text, key, { "aria-pressed": String(verdict?.label === label), onclick: () => this.#give(label) });
    const others = this.labels.filter((label) => label !== moment.label);
    const other = el(
      "select",
      { "aria-label": "What it really is", onchange: () => this.#give(other.value) },
      el("option", { value: "", disabled: true, selected: true }, moment.label ? "Another class…" : "A missed action…"),
      others.map((label) => el("option", { value: label, selected: verdict?.label === label }, label)),
    );
    const people = moment.person ? [] : inView(moment.recording, moment);
    const chosenPerson = verdict?.person ?? this.who?.value;
    const options = people.map((name) => el("option", { value: name, selected: name === chosenPerson }, `by ${name}`));
    this.who = people.length > 1 ? el("select", { "aria-label": "Who did it" }, options) : null;
    const edge = (name, text, key) =>
      keyed(`${text} ${clock(this.#range[name])}`, key, { title: `Move the ${name} to the frame shown`, onclick: () => this.#mark(name) });
    const controls = [
      moment.label && choice(moment.kind === "miss" ? "It happened" : "Right", "A", moment.label),
      choice(moment.label ? "Wrong, nothing happened" : "Nothing happened", "X", null),
      this.who,
      other,
      verdict && el("button", { onclick: () => this.#give(undefined) }, "Take back"),
      el("span", { class: "grow" }),
      moment.replay && el("span", { class: "toolbar" }, edge("start", "Start", "I"), edge("end", "End", "O")),
    ];
    byId("verdict").replaceChildren(...controls.filter(Boolean));
    if (moment.replay && this.player.motion) this.player.set(this.#range);
  }

  #showProgress() {
    const judged = this.moments.filter((moment) => this.verdicts.get(moment));
    const samples = judged.filter((moment) => moment.kind === "sample");
    const events = this.moments.filter((moment) => moment.kind !== "sample");
    const right = judged.filter((moment) => moment.label && this.verdicts.get(moment).label === moment.label);
    const count = judged.length - samples.length;
    const warning = this.verdicts.isKept ? "" : " This browser does not keep verdicts: export them before you close the page.";
    byId("progress").textContent = `${count} of ${counted(events.length, "event")} judged${count ? `, ${right.length} of them right` : ""}.${warning}`;
    const checked = samples.reduce((sum, { start, end }) => sum + end - start, 0);
    const missed = samples.filter((moment) => this.verdicts.get(moment).label).length;
    byId("estimate").textContent = missEstimate(checked, this.unflagged, missed);
    byId("export").disabled = !judged.length;
  }
}
