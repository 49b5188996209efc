// The live page. It shows what the server pushes, and raises its own alarm when the pushing stops.

import { Alarm } from "live/alarm.js";
import { StudyPanel } from "live/study.js";
import { byId, duration, el } from "review/dom.js";
import { Player } from "review/player.js";
import { Stage } from "review/stage.js";

const SILENCE_MS = 4000;
const STATES = {
  connecting: ["Connecting", "Waiting for the first frame."],
  watching: ["Watching", ""],
  lost: ["Not watching", ""],
  stopped: ["Not watching", "Rungwatch has stopped."],
  unreachable: ["Not watching", "Rungwatch does not answer. Check its computer and the network."],
};

const [alarm, stage, player] = [new Alarm(), new Stage(byId("live")), new Player(byId("replay"))];
let [scene, study, watchdog] = ["", null, 0];

const updates = new EventSource("/updates");
updates.onmessage = ({ data }) => show(JSON.parse(data));
updates.onerror = () => lose("unreachable");

// A screen that has gone dark shows no alarm. Browsers drop the lock whenever the page is hidden.
const keepScreenOn = () => document.hidden || navigator.wakeLock?.request().catch(() => {});
document.addEventListener("visibilitychange", keepScreenOn);
keepScreenOn();

function show(update) {
  clearTimeout(watchdog);
  watchdog = setTimeout(() => lose("unreachable"), SILENCE_MS);
  if (update.alerts) showAlerts(update);
  if (update.events) showEvents(update.events);
  if (update.state === "stopped") return lose("stopped");
  const nobody = update.state === "watching" && !update.people.length ? "Nobody is in view." : "";
  showState(update.state, update.reason ?? nobody);
  showPeople(update);
  showHealth(update);
  if (update.classes) showClasses(update);
  if (update.study) (study ??= new StudyPanel()).show(update.study);
  alarm.repeat();
}

function lose(state) {
  if (["stopped", "unreachable"].includes(byId("status").dataset.state)) return;
  showState(state);
  byId("health").replaceChildren();
  for (const bar of document.querySelectorAll(".gauge .bar")) bar.style.setProperty("--share", 0);
  if (!study || state !== "stopped") alarm.raise(`Not watching. ${STATES[state][1]}`);
}

function showState(state, reason) {
  byId("status").dataset.state = state;
  byId("live").classList.toggle("stale", state !== "watching");
  // Screen readers speak a status whenever it is written.
  for (const [id, text] of [["state", STATES[state][0]], ["reason", reason || STATES[state][1]]]) {
    if (byId(id).textContent !== text) byId(id).textContent = text;
  }
}

function showPeople(update) {
  if (!update.scene) return;
  // The view grows to hold all that it has drawn, so it starts afresh whenever the scene is empty.
  if (JSON.stringify(update.scene) !== scene || !update.people.length) stage.setScene(update.scene);
  scene = JSON.stringify(update.scene);
  stage.wholeFrame = Boolean(update.scene.frameSize);
  const poses = update.people.map((person) => ({ ...person, tone: person.unsafe ? "unsafe" : "plain" }));
  stage.draw(poses, { floor: update.floor ?? undefined });
}

function showHealth({ state, people, fps, tilt, highest, seconds, observed, receivers, faults }) {
  const isWatching = state === "watching";
  const delivery = ({ delivered, waiting, failing }) =>
    failing ? `failing, ${waiting} waiting` : `${delivered} delivered${waiting ? `, ${waiting} waiting` : ""}`;
  const height = highest > 0.2 ? `about ${highest.toFixed(1)} m up` : "on the ground";
  const facts = [
    ["In view", isWatching ? people.length : "unknown"],
    highest != null && ["Highest person", isWatching && people.length ? height : "unknown"],
    ["Frames a second", isWatching && fps ? fps.toFixed(0) : "0"],
    tilt != null && ["Tilt", `${Math.abs(tilt).toFixed(0)}° ${tilt < 0 ? "up" : "down"}`],
    ["Running", duration(seconds)],
    observed != null && ["Unobserved", duration(Math.floor(Math.max(seconds - observed, 0)))],
    ...receivers.map((receiver) => [receiver.name, delivery(receiver)]),
  ];
  const fact = ([name, value]) => el("div", {}, el("dt", {}, name), el("dd", {}, value));
  byId("health").replaceChildren(...facts.filter(Boolean).map(fact));
  byId("faults").replaceChildren(...faults.map((fault) => el("p", { class: "notice" }, fault)));
  byId("faults").hidden = !faults.length;
}

function showClasses({ classes, threshold }) {
  byId("closeness").hidden = byId("history").hidden = false;
  const row = ({ label, unsafe, score, count }) => {
    const look = `gauge${score >= threshold ? " past" : ""}${unsafe ? " unsafe" : ""}`;
    const meter = { role: "meter", "aria-label": label, "aria-valuemax": 1, "aria-valuenow": score.toFixed(2) };
    const bar = el("span", { class: "bar", style: `--share:${score}` });
    return el(
      "tr",
      {},
      el("th", {}, label, !unsafe && el("span", { class: "badge safe" }, "safe")),
      el("td", {}, el("div", { class: look, style: `--threshold:${threshold}`, ...meter }, bar)),
      el("td", { class: "number" }, count),
    );
  };
  byId("classes").replaceChildren(...classes.map(row));
}

function showAlerts({ alerts, acknowledged }) {
  alarm.set(alerts.filter((alert) => alert.alarm && alert.id > acknowledged));
  const row = (alert) =>
    el("tr", { class: alert.alarm && "is-alarm" }, el("td", { class: "at" }, alert.at), el("td", {}, alert.message));
  byId("alerts").replaceChildren(...alerts.map(row));
  byId("no-alerts").hidden = alerts.length > 0;
}

function showEvents(events) {
  const row = (event) => {
    const { at, label, who, stage, unsafe, start, end } = event;
    const tone = stage === "withdrawn" ? "" : unsafe ? "unsafe" : "safe";
    const progress = { opened: "under way", closed: duration(end - start), withdrawn: "withdrawn" }[stage];
    return el(
      "tr",
      { class: stage },
      el("td", { class: "at" }, at),
      el("td", {}, el("span", { class: `badge ${tone}` }, label), el("span", { class: "who" }, `person ${who}, ${progress}`)),
      el("td", { class: "number" }, el("button", { onclick: () => replay(event) }, "Replay")),
    );
  };
  byId("events").replaceChildren(...events.map(row));
  byId("no-events").hidden = events.length > 0;
}

async function replay({ id, at, label, person, who, start, end, score }) {
  const response = await fetch(`/replay/${id}`).catch(() => null);
  byId("replay").hidden = !response?.ok;
  if (!response?.ok) {
    byId("replaying").textContent = response ? await response.text() : STATES.unreachable[1];
    return;
  }
  byId("replaying").textContent = `${at}, ${label}, person ${who}, score ${score.toFixed(2)}`;
  await player.load(await response.json(), { start, end, person, play: true });
  byId("replay").scrollIntoView({ block: "nearest" });
}
