// The report: choosing a moment from the tables, the list or a timeline plays it beside its template.

import { Comparison } from "review/comparison.js";
import { byId, clock, download, duration, el, pageData, shortcuts } from "review/dom.js";
import { baseName, personName } from "review/lanes.js";
import { List } from "review/list.js";
import { dateOf, RecordingTimeline, showOverview } from "review/report-timelines.js";
import { VerdictBar } from "review/verdict-bar.js";
import { Verdicts } from "review/verdicts.js";

const VIEWS = {
  unsafe: ["Unsafe events", ({ tone, score }) => tone === "unsafe" && score != null],
  found: ["All events", ({ score }) => score != null],
  hit: ["Found correctly", ({ kind }) => kind === "hit"],
  miss: ["Misses", ({ kind }) => kind === "miss"],
  "false alarm": ["False alarms", ({ kind }) => kind === "false alarm"],
  sample: ["Random sample of other time", ({ kind }) => kind === "sample"],
};
const ANY_UNSAFE = "?"; // No class can have this name.
const OUTCOMES = { miss: "missed", "false alarm": "false alarm" };

const { recordings, models, tables, identity, unflagged } = pageData();
const moments = recordings.flatMap((recording) => {
  recording.templates = models[recording.model];
  for (const moment of recording.moments) {
    const template = recording.templates.find(({ label }) => label === moment.label);
    const tone = moment.score == null ? "open" : template.unsafe ? "unsafe" : "safe";
    Object.assign(moment, { recording, template, tone });
  }
  return recording.moments;
});
const labels = [...new Set([...models.flat(), ...moments].map(({ label }) => label))].filter(Boolean).sort();

let chosen = null;
const comparison = new Comparison(byId("player"), byId("limbs"));
const { player } = comparison;
const detail = new RecordingTimeline(choose);
const list = new List(byId("list"), { describe, onChoose: choose });
const onChange = (isDecided) => {
  list.choose(chosen);
  if (isDecided) list.move(1);
};
const verdictBar = byId("verdict") && new VerdictBar(new Verdicts(identity, recordings), { labels, moments, unflagged, player, onChange });
comparison.onTime = (time) => detail.timeline.setCursor(detail.recording === chosen?.recording ? time : null);

function describe(moment) {
  const { recording, kind, label, start, score, tone } = moment;
  return {
    tone,
    name: label ?? "No event",
    note: recordings.length > 1 ? `${clock(start, 0)} · ${baseName(recording.name)}` : clock(start, 0),
    state: verdictBar?.stateOf(moment) ?? OUTCOMES[kind],
    figure: score == null ? "" : `score ${score.toFixed(2)}`,
  };
}

function about({ recording, kind, person, start, end, score, confusedWith }) {
  const mistake = confusedWith && (kind === "miss" ? `taken for ${confusedWith}` : `labelled ${confusedWith}`);
  const facts = [
    kind === "sample" && "If it holds an action, mark its start and end before choosing the class",
    mistake,
    person && recording.people.length > 1 && personName(person),
    recording.started ? dateOf(recording, start) : clock(start),
    duration(end - start),
    score != null && `score ${score.toFixed(2)}`,
  ];
  return facts.filter(Boolean).join(" · ");
}

async function choose(moment, play = true) {
  chosen = moment;
  if (moment && !list.items.includes(moment)) setView(moment.score == null ? moment.kind : "found", "");
  list.choose(moment);
  byId("detail").hidden = !moment;
  comparison.stop();
  if (!moment) return verdictBar?.show(null);
  const badge = (tone, text) => text && el("span", { class: `badge ${tone}` }, text);
  const marks = [moment.score != null && badge(moment.tone, moment.tone), badge("", OUTCOMES[moment.kind])];
  byId("chosen").replaceChildren(moment.label ?? "A random piece of time with no event", ...marks.filter(Boolean));
  byId("about").textContent = about(moment);
  byId("replay").hidden = !moment.replay;
  byId("no-replay").hidden = Boolean(moment.replay);
  verdictBar?.show(moment);
  const mayPlay = play && !matchMedia("(prefers-reduced-motion)").matches;
  await Promise.all([detail.show(moment.recording, moment), moment.replay && comparison.show(moment, moment.template, mayPlay)]);
  if (moment === chosen) verdictBar?.show(moment);
}

function setView(show, label) {
  [byId("show").value, byId("only").value] = [show, label];
  byId("only").disabled = show === "sample";
  const isWanted = (moment) => (label === ANY_UNSAFE ? moment.template?.unsafe !== false : moment.label === label);
  const items = moments.filter(VIEWS[show][1]).filter((moment) => !label || !moment.label || isWanted(moment));
  if (byId("order").value === "score") items.sort((a, b) => a.score - b.score);
  list.load(items, "There are none.");
}

function browse(show, label, play = true) {
  setView(show, label);
  return choose(list.items[0], play);
}

const counts = Object.entries(VIEWS).map(([name, [text, test]]) => [name, text, moments.filter(test).length]);
const isLabelled = recordings.some((recording) => recording.labels);
const offered = counts.filter(([name]) => isLabelled || ["unsafe", "found", "sample"].includes(name));
byId("show").append(...offered.map(([value, text, count]) => el("option", { value }, `${text} (${count})`)));
const classChoices = [["", "Every class"], [ANY_UNSAFE, "Unsafe classes"], ...labels.map((label) => [label, label])];
byId("only").append(...classChoices.map(([value, text]) => el("option", { value }, text)));
for (const select of ["show", "only", "order"].map(byId)) {
  select.onchange = () => browse(byId("show").value, byId("only").value);
}
for (const link of document.querySelectorAll("[data-show]")) link.onclick = () => void browse(link.dataset.show, link.dataset.label);
for (const [name, text] of Object.entries(tables)) {
  byId("exports").append(el("button", { onclick: () => download(`${name}.csv`, text) }, name));
}
if (byId("overview")) {
  const jumpTo = (moment) => {
    byId("events").scrollIntoView();
    choose(moment);
  };
  showOverview(recordings, jumpTo, (recording) => {
    const first = recording.moments.find(VIEWS.found[1]) ?? recording.moments[0];
    choose(first);
    if (!first) detail.show(recording);
  });
}

// The keys work only while the player is on screen, so that none gives a verdict unseen or stops the page scrolling.
const keys = {};
shortcuts(document, keys);
new IntersectionObserver((changes) => {
  const own = { ...player.keys, ...verdictBar?.keys, j: () => list.move(1), k: () => list.move(-1) };
  if (changes.at(-1).isIntersecting) Object.assign(keys, own);
  else for (const key of Object.keys(keys)) delete keys[key];
}).observe(byId("detail"));
addEventListener("beforeprint", () => comparison.stop());

await browse(offered.find(([, , count]) => count)?.[0] ?? "unsafe", "", false);
if (!chosen && recordings.length) await detail.show(recordings[0]);
document.body.dataset.ready = "";
