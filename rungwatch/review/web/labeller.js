// The labeller: keys and buttons act on the marked range, or on the chosen label, detection or sample.

import { byId, clock, download, el, keyed, pageData, shortcuts } from "review/dom.js";
import { Footage } from "review/footage.js";
import { LabellerView } from "review/labeller-view.js";
import { personName } from "review/lanes.js";
import { Marking } from "review/marking.js";
import { Player } from "review/player.js";
import { ask, SavedRows } from "review/saving.js";
import { inView, labelsTable, UNREVIEWED } from "review/sheet.js";
import { ZoneEditor } from "review/zone.js";

const LEAD = 0.7; // Seconds played before and after a chosen item.
const REACH = 5; // Seconds before a chosen item within which a start moves it, and does not begin a new mark.
const SHORTEST = 0.1;

const { names, paths, classes, templates, subject, file } = pageData();
const sheets = new Map();
let [marking, person, chosen, range, stopAt, opens] = [null, null, null, {}, null, 0];

const player = new Player(byId("player"));
const view = new LabellerView(templates, { onChoose: choose, onSeek: (time) => player.seek(time) });
const zone = new ZoneEditor(player, async (corners) => {
  await ask(`recordings/${marking.recording.number}/zone`, corners);
  await open(marking.recording.number, player.time);
});
player.onTime = (time) => {
  if (time >= stopAt && stopAt != null) player.pause();
  if (!player.isPlaying) stopAt = null;
  if (time !== view.timeline.time) view.timeline.reveal(time);
  view.timeline.setCursor(time);
};

async function open(number, time) {
  const own = ++opens;
  const say = (text) => own === opens && Object.assign(byId("notes"), { textContent: text, hidden: !text });
  player.pause();
  [marking, byId("desk").hidden, byId("panels").hidden] = [null, true, true];
  delete document.body.dataset.ready;
  history.replaceState(null, "", `#${number + 1}`);
  say(`Opening ${names[number]}…`);
  let isWaiting = true;
  const polling = setInterval(() => ask("progress").then((stage) => isWaiting && stage && say(stage), () => {}), 1000);
  try {
    if (!sheets.has(number)) sheets.set(number, Object.assign(new SavedRows(`recordings/${number}/labels`), { onChange: draw }));
    const [recording] = await Promise.all([ask(`recordings/${number}`), sheets.get(number).refresh()]);
    if (own !== opens) return;
    player.footage?.close();
    const onFailure = () => say("This browser cannot play the video, so the skeleton is shown alone.");
    player.footage = recording.hasVideo ? new Footage(player, `recordings/${number}/video`, { onFailure }) : null;
    if (!(await player.load(recording.motion, { time })) || own !== opens) return;
    player.showWholeFrame(recording.hasVideo);
    marking = new Marking({ ...recording, number }, sheets.get(number), subject);
    zone.load(recording);
    byId("person").replaceChildren(...recording.people.map(({ name }) => el("option", { value: name }, personName(name))));
    [person, byId("desk").hidden, byId("panels").hidden] = [recording.people[0]?.name, false, false];
    say(recording.notes.join("\n"));
    await choose(null);
    document.body.dataset.ready = "";
  } catch (error) {
    say(error.message);
  } finally {
    isWaiting = false;
    clearInterval(polling);
  }
}

function choose(item) {
  [chosen, range] = [item, item ? { start: item.start, end: item.end } : {}];
  if (item) {
    person = item.person ?? person;
    if (item.row) byId("show").value = "labels";
    else if (item.kind === "event") byId("show").value = "detections";
    stopAt = null;
    player.seek(item.start - LEAD);
    player.play();
    stopAt = item.end + LEAD;
  }
  return draw();
}

function mark(edge) {
  const { time } = player;
  const isElsewhere = chosen && edge === "start" && (time > range.end - SHORTEST || time < chosen.start - REACH);
  if (isElsewhere && !(chosen.kind === "sample" && time >= chosen.start && time < chosen.end)) chosen = null;
  const moved = { ...(isElsewhere ? {} : range), [edge]: time };
  if (edge === "start" && moved.end - time < SHORTEST) delete moved.end;
  if (moved.end - moved.start < SHORTEST) return complain("The end must come after the start.");
  range = moved;
  if (chosen?.row) changeChosen(range);
  draw();
}

function changeChosen(change) {
  chosen = marking.put({ ...chosen, ...change }, chosen);
  range = { start: chosen.start, end: chosen.end };
}

/** The marked range. With only a start, it runs to the frame that is shown. */
function marked() {
  const { start, end = player.time } = range;
  return end - start >= SHORTEST ? { start, end } : complain("Mark a start with I, and then a later end with O.");
}

function label(name) {
  const during = marked();
  if (!during) return;
  const present = inView(marking.recording, during);
  if (!present.length && !chosen?.row) return complain("Nobody is in view during that range.");
  if (present.length && !present.includes(person)) person = present[0];
  const old = chosen?.row ? chosen : chosen?.kind === "event" ? marking.answerTo(chosen) : null;
  marking.put({ label: name, ...during, person }, old);
  if (chosen?.kind === "event") return advance();
  // A sample stays chosen, since it may hold another action.
  [chosen, range] = [chosen?.kind === "sample" ? chosen : null, {}];
  draw();
}

function refuse() {
  if (chosen?.row) marking.remove(chosen);
  else if (chosen?.kind === "event") marking.reject(chosen);
  else if (chosen) marking.review(chosen);
  advance();
}

/** Go on to the next detection or sample that is still to be checked. */
function advance() {
  const { samples } = marking.recording;
  const waiting = { event: () => marking.undecided, sample: () => samples.filter((each) => !marking.isChecked(each)) }[chosen?.kind]?.();
  choose(waiting?.find((each) => each.start >= chosen.start && each !== chosen) ?? null);
}

function onMarked(action) {
  const during = marked();
  if (!during) return;
  action(during);
  advance();
}

function setPerson(name) {
  person = name;
  if (chosen?.row && inView(marking.recording, chosen).includes(name)) changeChosen({ person });
  draw();
}

function nextPerson() {
  const present = inView(marking.recording, { start: player.time - 0.2, end: player.time + 0.2 }).sort();
  if (present.length) setPerson(present[(present.indexOf(person) + 1) % present.length]);
}

function complain(text) {
  Object.assign(byId("hint"), { textContent: text, className: "grow small problem" });
}

function hint() {
  if (chosen?.row) return "I and O move this label's ends; a class renames it.";
  if (chosen?.kind === "event") return "Accept it, move its ends first, or choose another class.";
  if (chosen) return "Label any action in it with I, O and a class; then press X.";
  return range.start == null ? "Mark where an action starts." : "Mark its end, then choose its class.";
}

function draw() {
  const failed = [...sheets.values()].find((sheet) => sheet.failure);
  byId("unsaved").hidden = !failed;
  byId("unsaved-reason").textContent = `Your latest changes are not saved yet. Keep this page open; it keeps trying. ${failed?.failure}`;
  const isSaved = [...sheets.values()].every((sheet) => sheet.isSaved);
  byId("saved").textContent = failed ? "Not saved" : !isSaved ? "Saving…" : `${marking?.saved.rows.length ? "Saved" : "Saves"} to ${file}`;
  if (!marking) return;
  if (chosen?.row && !marking.actions.includes(chosen)) [chosen, range] = [null, {}];
  const button = (key) => document.querySelector(`[data-key="${key}"]`);
  byId("start").textContent = range.start == null ? "Start" : `Start ${clock(range.start)}`;
  byId("end").textContent = range.end == null ? "End" : `End ${clock(range.end)}`;
  byId("refusal").textContent = chosen?.row ? "Delete" : chosen?.kind === "event" ? "Reject" : "Nothing else here";
  [button("a").hidden, button("x").hidden] = [chosen?.kind !== "event", !chosen];
  [button("mod+z").disabled, button("mod+y").disabled] = [!marking.saved.canUndo, !marking.saved.canRedo];
  Object.assign(byId("hint"), { textContent: hint(), className: "grow muted small" });
  Object.assign(byId("person"), { value: person, hidden: marking.recording.people.length < 2 });
  byId("whose").textContent = byId("person").hidden ? "Subject" : `${personName(person)} is the subject`;
  if (document.activeElement !== byId("subject")) byId("subject").value = marking.subjectOf(person) ?? "";
  player.set({ start: range.start, end: range.end, person });
  view.timeline.setRange(range);
  return view.draw(marking, person, chosen);
}

function drawClasses() {
  const button = (name, i) => (i < 9 ? keyed(name, i + 1, { onclick: () => label(name) }) : el("button", { onclick: () => label(name) }, name));
  byId("classes").replaceChildren(...classes.map(button));
}

const actions = {
  i: () => mark("start"),
  o: () => mark("end"),
  a: () => chosen?.kind === "event" && label(chosen.label),
  x: () => chosen && refuse(),
  delete: () => chosen?.row && refuse(),
  backspace: () => chosen?.row && refuse(),
  n: () => onMarked((during) => marking.review(during)),
  "?": () => onMarked((during) => marking.unreview(during)),
  u: () => marking.reviewUpTo(player.time),
  j: () => view.list.move(1),
  k: () => view.list.move(-1),
  p: nextPerson,
  escape: () => choose(null),
  "mod+z": ({ shiftKey }) => (shiftKey ? marking.saved.redo() : marking.saved.undo()),
  "mod+y": () => marking.saved.redo(),
  ...Object.fromEntries(Array.from({ length: 9 }, (_, i) => [i + 1, () => classes[i] && label(classes[i])])),
};
const whileMarking = ([key, action]) => [key, (event) => marking && !zone.isDrawing && action(event)];
const keys = Object.fromEntries(Object.entries(actions).map(whileMarking));
shortcuts(document, { ...player.keys, ...view.timeline.keys, ...keys });
for (const button of document.querySelectorAll("[data-key]")) button.onclick = keys[button.dataset.key];

const onChange = (id, action) => byId(id).addEventListener("change", ({ target }) => action(target.value));
for (const input of ["subject", "new-class"].map(byId)) {
  input.onkeyup = ({ key }) => ["Enter", "Escape"].includes(key) && input.blur();
}
onChange("recording", (value) => open(Number(value)));
onChange("show", () => choose(null));
onChange("person", setPerson);
onChange("subject", (text) => marking.setSubject(person, text.trim() || null));
onChange("new-class", async (text) => {
  const name = await ask(`class?${new URLSearchParams({ name: text })}`).catch((error) => complain(error.message));
  if (!name || name === UNREVIEWED) return;
  byId("new-class").value = "";
  if (!classes.includes(name)) classes.push(name);
  drawClasses();
  if (range.start != null) label(name);
});
byId("all-reviewed").onclick = () => marking.reviewUpTo(Infinity);
byId("rescue").onclick = () => {
  const rows = [...sheets].flatMap(([number, sheet]) => sheet.rows.map((row) => ({ ...row, recording: paths[number] })));
  download("rescued-labels.csv", labelsTable(rows));
};
addEventListener("beforeunload", (event) => [...sheets.values()].some((sheet) => !sheet.isSaved) && event.preventDefault());
addEventListener("focus", () => marking?.saved.refresh().catch(() => {}));

drawClasses();
const first = names[location.hash.slice(1) - 1] ? location.hash.slice(1) - 1 : 0;
byId("recording").value = first;
await open(first);
