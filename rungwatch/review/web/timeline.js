// Lanes of events over time, and under them each class's distance against its threshold.
// Everything is placed in percents, so it fits any width, paper included.

import { clamp, clock, el, shortcuts, svg } from "review/dom.js";
import { countUpTo } from "review/motion.js";

const COLUMNS = 1000; // Things closer together than one part in this many are drawn as one.
const TICKS = [0.1, 0.2, 0.5, 1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 900, 1800, 3600, 7200, 14400, 21600, 43200];
const MAX_ROWS = 4;
const HIGHEST_RATIO = 2.5; // Thresholds. Greater distances are drawn at this height.
const SHORTEST_VIEW = 2;
const LONGEST_JOIN = 1.5; // Seconds without a value across which a curve is still joined.

export class Timeline {
  view = [0, 1];
  #data = { start: 0, end: 1, lanes: [], curves: [] };
  #rows = new Map();
  #selected = null;
  time = null;
  #range = {};

  constructor(parent, { onSelect = null, onSeek = null, format = clock } = {}) {
    Object.assign(this, { onSelect, onSeek, format });
    const button = (text, title, onclick) => el("button", { title, "aria-label": title, onclick }, text);
    const zoom = el(
      "div",
      { class: "zoom screen-only" },
      button("−", "Zoom out (-)", () => this.zoom(2)),
      button("+", "Zoom in (+)", () => this.zoom(0.5)),
      button("All", "Show everything (0)", () => this.setView(-Infinity, Infinity)),
    );
    this.axis = el("div", { class: "axis" });
    this.body = el("div", { class: "rows" });
    this.cursor = el("div", { class: "cursor screen-only", hidden: true });
    this.range = el("div", { class: "range screen-only", hidden: true });
    const head = el("div", { class: "row head" }, el("div", { class: "name" }, zoom), this.axis);
    const attributes = { class: "timeline", tabindex: 0, role: "group", "aria-label": "Timeline" };
    this.root = el("div", attributes, head, this.body, this.range, this.cursor);
    parent.append(this.root);
    this.keys = {
      "+": () => this.zoom(0.5),
      "=": () => this.zoom(0.5),
      "-": () => this.zoom(2),
      0: () => this.setView(-Infinity, Infinity),
    };
    shortcuts(this.root, this.keys);
    this.root.addEventListener("pointerdown", (event) => this.#drag(event));
    this.root.addEventListener("wheel", (event) => this.#wheel(event), { passive: false });
    new ResizeObserver(() => this.#drawAxis()).observe(this.axis);
  }

  load({ start, end, lanes, curves = [], selected = this.#selected }, { keepView = false, view = [-Infinity, Infinity] } = {}) {
    this.#selected = selected;
    const wasZoomed = this.view[0] > this.#data.start || this.view[1] < this.#data.end;
    this.#data = { start, end: Math.max(end, start + 0.1), lanes, curves };
    this.#rows = new Map(lanes.map((lane) => [lane, stack(lane.items, MAX_ROWS)]));
    this.setView(...(keepView && wasZoomed ? this.view : view));
  }

  setView(from, to) {
    const { start, end } = this.#data;
    const length = Math.min(Math.max(to - from, SHORTEST_VIEW), end - start);
    const first = clamp(from, start, end - length);
    this.view = length < end - start ? [first, first + length] : [start, end];
    this.#draw();
  }

  zoom(factor, around = this.time) {
    const [from, to] = this.view;
    const fixed = around != null && around >= from && around <= to ? around : (from + to) / 2;
    const kept = Math.max(factor, SHORTEST_VIEW / (to - from));
    this.setView(fixed - (fixed - from) * kept, fixed + (to - fixed) * kept);
  }

  /** Pan, if need be, so that a time is in view. */
  reveal(time) {
    const [from, to] = this.view;
    if (time < from || time > to) this.setView(time - 0.25 * (to - from), time + 0.75 * (to - from));
  }

  setCursor(time) {
    this.time = time;
    const share = time == null ? -1 : this.#share(time);
    this.cursor.hidden = share < 0 || share > 1;
    this.cursor.style.setProperty("--at", share);
  }

  /** Outline a marked range, which may have only its start. */
  setRange(range) {
    this.#range = range;
    const [from, to] = [range.start, range.end ?? range.start].map((time) => this.#share(time));
    this.range.hidden = !(to >= 0 && from <= 1);
    this.range.style.cssText = `--at:${clamp(from, 0, 1)};--to:${clamp(to, 0, 1)}`;
  }

  select(item) {
    this.#selected = item;
    this.#draw();
  }

  #share(time) {
    return (time - this.view[0]) / (this.view[1] - this.view[0]);
  }

  #timeAt({ clientX }) {
    const { left, width } = this.axis.getBoundingClientRect();
    return this.view[0] + ((clientX - left) / width) * (this.view[1] - this.view[0]);
  }

  #draw() {
    const row = (kind, name, track) =>
      el("div", { class: `row ${kind}` }, el("div", { class: "name", title: name }, name), track);
    this.#drawAxis();
    this.body.replaceChildren(
      ...this.#data.lanes.map((lane) => row("lane", lane.name, this.#lane(lane))),
      ...this.#data.curves.map((curve) => row("curve", curve.name, this.#curve(curve))),
    );
    this.setCursor(this.time);
    this.setRange(this.#range);
  }

  #drawAxis() {
    const [from, to] = this.view;
    const least = (to - from) / Math.max((this.axis.clientWidth || 600) / 85, 2);
    const step = TICKS.find((tick) => tick >= least) ?? 86400 * Math.ceil(least / 86400);
    const ticks = [];
    for (let i = Math.ceil(from / step); this.#share(i * step) < 0.95; i++) {
      const style = `left:${100 * this.#share(i * step)}%`;
      ticks.push(el("span", { style }, this.format(i * step, step < 1 ? 1 : 0)));
    }
    this.axis.replaceChildren(...ticks);
  }

  /** The CSS that places a range, or null if it is out of view or would only cover one that is `drawn`. */
  #place(start, end, drawn, kind = "") {
    if (end < this.view[0] || start > this.view[1]) return null;
    const [left, right] = [start, end].map((time) => clamp(this.#share(time), 0, 1));
    const key = `${kind} ${Math.round(left * COLUMNS)} ${Math.round(right * COLUMNS)}`;
    if (drawn.has(key)) return null;
    drawn.add(key);
    return `left:${100 * left}%;width:${100 * (right - left)}%`;
  }

  #bands(ranges, kind) {
    const drawn = new Set();
    const styles = ranges.map(([start, end]) => this.#place(start, end, drawn));
    return styles.filter(Boolean).map((style) => el("span", { class: kind, style }));
  }

  #lane(lane) {
    const [rows, drawn] = [this.#rows.get(lane), new Set()];
    const items = lane.items.map((item, i) => {
      const kind = `item ${item.tone ?? "plain"}${item === this.#selected ? " selected" : ""}`;
      const place = this.#place(item.start, item.end, drawn, kind + rows[i]);
      if (!place) return null;
      const title = `${item.title ?? item.label}, ${this.format(item.start)} to ${this.format(item.end)}`;
      const node = el("span", { class: kind, title, style: `${place};--row:${rows[i]}` }, el("i", {}, item.label));
      return Object.assign(node, { item });
    });
    const unreviewed = this.#bands(lane.unreviewed?.map(({ start, end }) => [start, end]) ?? [], "unreviewed");
    // Nobody needs to review a person who is not in view.
    const edges = lane.seen && unreviewed.length ? [-Infinity, ...lane.seen.flat(), Infinity] : [];
    const unseen = this.#bands(edges.flatMap((edge, i) => (i % 2 ? [] : [[edge, edges[i + 1]]])), "unseen");
    const style = `--rows:${rows.reduce((most, row) => Math.max(most, row), 0) + 1}`;
    const kind = `track${lane.seen ? " unobserved" : ""}${this.onSelect ? " selectable" : ""}`;
    return el("div", { class: kind, style }, this.#bands(lane.seen ?? [], "seen"), unreviewed, unseen, items);
  }

  #curve({ time, ratio, step = 0, truth = [], found = [] }) {
    const lowest = new Float32Array(COLUMNS + 1).fill(Infinity);
    const [from, perSecond] = [this.view[0], COLUMNS / (this.view[1] - this.view[0])];
    for (let i = countUpTo(time, from), last = countUpTo(time, this.view[1]); i < last; i++) {
      const column = Math.round((time[i] - from) * perSecond);
      if ((ratio[i] ?? NaN) < lowest[column]) lowest[column] = ratio[i];
    }
    const longestJoin = Math.max(1, (LONGEST_JOIN + step) * perSecond);
    let [d, last] = ["", -Infinity];
    lowest.forEach((value, column) => {
      if (value === Infinity) return;
      d += `${column - last > longestJoin ? "M" : "L"}${column} ${depth(value).toFixed(1)}`;
      last = column;
    });
    const plot = svg(
      "svg",
      { viewBox: `0 0 ${COLUMNS} 100`, preserveAspectRatio: "none", "aria-hidden": "true" },
      svg("path", { class: "threshold", d: `M0 ${depth(1)}H${COLUMNS}` }),
      svg("path", { class: "distance", d }),
    );
    return el("div", { class: "track" }, this.#bands(truth, "true-range"), plot, this.#bands(found, "found"));
  }

  /** Dragging the axis scrubs, dragging a lane pans, and a click selects or seeks. */
  #drag(down) {
    if (down.button || !down.target.closest(".track, .axis")) return;
    const [grabbed, item] = [this.#timeAt(down), down.target.closest(".item")?.item];
    const isScrubbing = this.onSeek && this.axis.contains(down.target);
    let hasMoved = false;
    this.root.setPointerCapture(down.pointerId);
    this.root.onpointermove = (move) => {
      hasMoved ||= Math.abs(move.clientX - down.clientX) > 4;
      if (hasMoved && isScrubbing) this.onSeek(this.#timeAt(move));
      else if (hasMoved) this.setView(...this.view.map((time) => time + grabbed - this.#timeAt(move)));
    };
    this.root.onpointerup = () => {
      if (!hasMoved && item && this.onSelect) this.onSelect(item);
      else if (!hasMoved) this.onSeek?.(grabbed);
    };
    this.root.onlostpointercapture = () => (this.root.onpointermove = this.root.onpointerup = null);
  }

  #wheel(event) {
    if (!event.ctrlKey && !event.metaKey) return;
    event.preventDefault();
    this.zoom(Math.exp(clamp(event.deltaY, -40, 40) / 100), this.#timeAt(event));
  }
}

/** Percents down from the top of a curve's row. */
const depth = (ratio) => 92 - 78 * Math.min(ratio / HIGHEST_RATIO, 1);

/** A row number for each range, so that ranges which overlap by more than a little lie on different rows. */
export function stack(ranges, maxRows) {
  const [ends, rows] = [[], []];
  for (const i of [...ranges.keys()].sort((a, b) => ranges[a].start - ranges[b].start)) {
    const { start, end } = ranges[i];
    const free = ends.findIndex((taken) => taken <= start + Math.min(0.3 * (end - start), 1));
    rows[i] = free >= 0 ? free : Math.min(ends.length, maxRows - 1);
    ends[rows[i]] = Math.max(end, ends[rows[i]] ?? end);
  }
  return rows;
}
