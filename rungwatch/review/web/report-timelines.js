// The report's timelines: the chosen recording's with its distances, and an overview of them all.

import { byId, counted, duration, el } from "review/dom.js";
import { baseName, distanceCurves, personLanes, personName } from "review/lanes.js";
import { UNREVIEWED } from "review/sheet.js";
import { Timeline } from "review/timeline.js";

const RECORDINGS_AT_ONCE = 25;
const LONGEST_VIEW = 600; // Seconds. A longer recording opens zoomed in on the chosen moment.

export class RecordingTimeline {
  recording = null;
  #loads = 0;

  constructor(onChoose) {
    this.timeline = new Timeline(byId("timeline"), { onSelect: (item) => onChoose(item.moment ?? item) });
    byId("person").onchange = () => this.show(this.recording, this.moment, byId("person").value);
  }

  async show(recording, moment, name = moment?.person) {
    const { people, labels, templates } = recording;
    const person = people.find((each) => each.name === name) ?? people.find((each) => each === this.person) ?? people[0];
    const [isNew, load] = [recording !== this.recording, ++this.#loads];
    if (isNew || person !== this.person) {
      const classes = templates.map(({ label }) => label);
      const curves = await distanceCurves(person, classes, found(recording), labels ?? []);
      if (load !== this.#loads) return;
      const isLong = moment && isNew && recording.end - recording.start > LONGEST_VIEW;
      const view = isLong ? [moment.start - LONGEST_VIEW / 4, moment.start + LONGEST_VIEW / 4] : undefined;
      this.timeline.load({ ...extent(recording), lanes: lanes(recording), curves }, { keepView: !isNew, view });
      const options = people.map((each) => el("option", { value: each.name, selected: each === person }, `Distances of ${personName(each.name)}`));
      byId("person").replaceChildren(...options);
      byId("person").hidden = people.length < 2 || !curves.length;
      byId("timeline-name").textContent = recording.name;
    }
    Object.assign(this, { recording, person, moment });
    if (moment) this.timeline.reveal(moment.start);
    this.timeline.select(moment?.kind === "miss" ? moment.truthItem : moment);
  }
}

export function showOverview(recordings, onChoose, onOpen) {
  const more = (count) => {
    const shown = byId("overview").children.length;
    for (const recording of recordings.slice(shown, shown + count)) {
      const seen = recording.observed.reduce((sum, [start, end]) => sum + end - start, 0);
      const unsafe = found(recording).filter((moment) => moment.tone === "unsafe");
      const facts = [
        recording.started && dateOf(recording, recording.start),
        seen ? counted(unsafe.length, "unsafe event") : "nobody observed",
        `${duration(seen)} in view of ${duration(recording.end - recording.start)}`,
        recording.isPartial && "could not be read to its end",
      ];
      const name = el("a", { href: "#events", title: recording.name, onclick: () => onOpen(recording) }, baseName(recording.name));
      const block = el("div", {}, el("div", { class: "toolbar" }, el("h3", {}, name), el("span", { class: "muted small" }, facts.filter(Boolean).join(" · "))));
      byId("overview").append(block);
      if (recording.end === recording.start) continue;
      new Timeline(block, { onSelect: (item) => onChoose(item.moment ?? item) }).load({ ...extent(recording), lanes: lanes(recording) });
    }
    const left = recordings.length - byId("overview").children.length;
    Object.assign(byId("more"), { hidden: !left, textContent: `Show more (${left} left)` });
  };
  byId("more").onclick = () => more(4 * RECORDINGS_AT_ONCE);
  addEventListener("beforeprint", () => more(recordings.length));
  more(RECORDINGS_AT_ONCE);
}

/** The date and time of day at which a recording's clock read `time`. */
export const dateOf = ({ started }, time) => new Date(Date.parse(`${started}Z`) + time * 1000).toISOString().slice(0, 19).replace("T", " ");

const extent = ({ start, end }) => ({ start, end });

const found = ({ moments }) => moments.filter(({ score }) => score != null);

function lanes(recording) {
  const own = personLanes(recording, found(recording));
  if (!recording.labels) return own;
  const items = recording.moments.filter((moment) => moment.action).map((moment) => {
    const [[start, end], isMiss] = [moment.action, moment.kind === "miss"];
    const label = isMiss ? `missed ${moment.label}` : moment.label;
    return (moment.truthItem ??= { start, end, label, tone: isMiss ? "open" : "truth", moment });
  });
  const unreviewed = recording.labels.filter((row) => row.label === UNREVIEWED && row.person == null);
  return [...own, { name: "Labelled", items, unreviewed }];
}
