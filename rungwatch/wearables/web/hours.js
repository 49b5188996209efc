// A row for each day and a column for each hour, shaded by the share of observed time spent at some activities.

import { duration, el } from "review/dom.js";

export const sum = (numbers) => numbers.reduce((total, number) => total + number, 0);

/** Recordings with no date get a table of their own, in which hours count from their start. */
export function hourTables(cells, members, name, isFlagged) {
  return [true, false]
    .map((isDated) => cells.filter((cell) => cell.isDated === isDated))
    .filter((own) => own.length)
    .map((own) => el("div", { class: "scroll workers" }, table(own, members, name, isFlagged)));
}

function table(cells, members, name, isFlagged) {
  const [{ isDated }] = cells;
  const days = new Map();
  for (const { day, hour, seconds } of cells) {
    if (!days.has(day)) days.set(day, new Map());
    const [spent, observed] = days.get(day).get(hour) ?? [0, 0];
    days.get(day).set(hour, [spent + sum(members.map((number) => seconds[number])), observed + sum(seconds)]);
  }
  const used = [...new Set(cells.map((cell) => cell.hour))].sort((a, b) => a - b);
  const hours = isDated ? Array.from({ length: used.at(-1) - used[0] + 1 }, (_, i) => used[0] + i) : used;
  const heading = (hour) => (isDated ? `${String(hour).padStart(2, "0")}:00` : `hour ${hour + 1}`);
  const head = el("tr", {}, el("th", {}, isDated ? "Day" : "Recording with no date"), hours.map((hour) => el("th", {}, heading(hour))));
  const rows = (isDated ? [...days.keys()].sort() : [...days.keys()]).map((day) =>
    el("tr", {}, el("th", { scope: "row" }, day), hours.map((hour) => cell(days.get(day).get(hour), name))),
  );
  return el("table", { class: isFlagged ? "hours flagged" : "hours" }, el("thead", {}, head), el("tbody", {}, rows));
}

function cell(times, name) {
  if (!times?.[1]) return el("td", { class: "unobserved", title: "Unobserved" });
  const [spent, observed] = times;
  const title = `${name}: ${duration(spent)} of ${duration(observed)} observed`;
  const style = `--share:${Math.sqrt(spent / observed)}`;
  return el("td", { title, style }, el("b", {}, minutes(spent)), el("small", {}, `of ${minutes(observed)}`));
}

const minutes = (seconds) => (seconds > 0 && seconds < 30 ? "<1" : (seconds / 60).toFixed(0));
