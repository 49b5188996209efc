// The time at each activity, the hours and the timeline, for one worker or for all.

import { byId, clock, duration, el, pageData } from "review/dom.js";
import { Timeline } from "review/timeline.js";
import { hourTables, sum } from "wearables/hours.js";

const { classes, workers } = pageData();
const everyClass = [...classes.keys()];
const flagged = everyClass.filter((number) => classes[number].flagged);
const measures = [
  ...(flagged.length ? [{ name: "Not recommended", members: flagged }] : []),
  ...everyClass.map((number) => ({ name: classes[number].name, members: [number] })),
];
const crews = [{ name: "All workers", members: workers }, ...workers.map((one) => ({ name: one.name, members: [one] }))];
const timeline = new Timeline(byId("timeline"));
let hours = [];
let recordings = [];

function offer(id, names, onChange) {
  byId(id).replaceChildren(...names.map((name) => el("option", {}, name)));
  byId(id).onchange = onChange;
}

const chosen = (id, items) => items[byId(id).selectedIndex];
const totals = () => everyClass.map((number) => sum(hours.map((cell) => cell.seconds[number])));

function showCrew() {
  const { members } = chosen("worker", crews);
  hours = members.flatMap((worker) => worker.hours);
  recordings = members.flatMap((worker) => worker.recordings.map((one) => ({ ...one, worker: worker.name })));
  const titles = recordings.map(({ worker, name, date }) => [...new Set([worker, name, date])].filter(Boolean));
  offer("recording", titles.map((parts) => parts.join(" · ")), showTimeline);
  showTimes();
  showHours();
  showTimeline();
}

function showTimes() {
  const times = totals();
  const longestFirst = everyClass.filter((number) => times[number]).sort((a, b) => times[b] - times[a]);
  const rows = longestFirst.map((number) => {
    const { name, flagged } = classes[number];
    const bar = el("span", { class: flagged ? "bar" : "bar safe", style: `--share:${times[number] / Math.max(...times)}` });
    return el(
      "tr",
      {},
      el("th", { scope: "row" }, name, " ", flagged && el("span", { class: "badge unsafe" }, "not recommended")),
      el("td", { class: "number" }, duration(times[number])),
      el("td", { class: "number" }, `${((100 * times[number]) / sum(times)).toFixed(1)}%`),
      el("td", {}, bar),
    );
  });
  byId("times").replaceChildren(...(rows.length ? rows : [el("tr", {}, el("td", {}, "Nothing was observed."))]));
}

function showHours() {
  const { name, members } = chosen("measure", measures);
  byId("hours").replaceChildren(...hourTables(hours, members, name, classes[members[0]].flagged));
}

function showTimeline() {
  const { date, range, seen, spans } = chosen("recording", recordings);
  const lanes = classes.map(({ name }) => ({ name, seen, items: [] }));
  for (const [start, end, number] of spans) {
    const { name, flagged } = classes[number];
    lanes[number].items.push({ start, end, label: "", title: name, tone: flagged ? "unsafe" : "safe" });
  }
  const shown = [...flagged, ...everyClass.filter((number) => !classes[number].flagged && lanes[number].items.length)];
  timeline.format = date ? timeOfDay : clock;
  timeline.load({ start: range[0], end: range[1], lanes: shown.map((number) => lanes[number]) });
}

const timeOfDay = (seconds) => new Date(1000 * seconds).toISOString().slice(11, 19);

offer("worker", crews.map(({ name }) => name), showCrew);
offer("measure", measures.map(({ name }) => name), showHours);
if (workers.length) showCrew();
