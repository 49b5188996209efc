// Plays a recording on a stage, with controls to scrub and step.

import { clamp, clock, el, shortcuts, svg } from "review/dom.js";
import { Motion } from "review/motion.js";
import { Stage } from "review/stage.js";

const ICONS = {
  play: "M7 4.5v15l12.5-7.5z",
  pause: "M6.5 5h4v14h-4zM13.5 5h4v14h-4z",
  back: "M6 6h2.5v12H6zM18 6v12l-8.5-6z",
  on: "M15.5 6H18v12h-2.5zM6 6v12l8.5-6z",
};
const SPEEDS = [0.25, 0.5, 1, 2, 4, 8];

export class Player {
  time = 0;
  motion = null;
  /** Called with the time whenever something new is drawn. */
  onTime = () => {};
  format = clock;
  /** The joints of the chosen person that stand out. */
  marked = [];
  /** Gives the picture under the skeleton: {pictureAt(time, speed)}, with speed 0 while paused. */
  footage = null;
  /** A box to look at, in place of following the people. */
  box = null;
  #options = {};
  #loads = 0;
  #animation = 0;

  constructor(parent) {
    const button = (name, title, onclick) =>
      el("button", { class: "icon", title, "aria-label": title, onclick }, icon(name));
    this.stages = el("div", { class: "stages" });
    this.stage = new Stage(this.stages);
    this.playButton = button("play", "Play or pause (Space)", () => this.toggle());
    this.slider = el("input", { type: "range", step: "any", "aria-label": "Time" });
    this.slider.oninput = () => this.seek(this.slider.valueAsNumber);
    this.band = el("span", { class: "band" });
    this.readout = el("output", { "aria-live": "off" });
    const speeds = SPEEDS.map((speed) => el("option", { value: speed, selected: speed === 1 }, `${speed}×`));
    this.speed = el("select", { "aria-label": "Speed" }, speeds);
    this.frameButton = el("button", { hidden: true, onclick: () => this.showWholeFrame(!this.stage.wholeFrame) });
    this.frameButton.append("Whole frame");
    const controls = el(
      "div",
      { class: "controls screen-only" },
      button("back", "One frame back (←)", () => this.step(-1)),
      this.playButton,
      button("on", "One frame on (→)", () => this.step(1)),
      el("span", { class: "scrubber" }, this.band, this.slider),
      [this.readout, this.speed, this.frameButton],
    );
    this.root = el("div", { class: "player" }, this.stages, controls);
    parent.append(this.root);
    this.keys = {
      " ": () => this.toggle(),
      arrowleft: ({ shiftKey }) => (shiftKey ? this.seek(this.time - 1) : this.step(-1)),
      arrowright: ({ shiftKey }) => (shiftKey ? this.seek(this.time + 1) : this.step(1)),
    };
    shortcuts(this.root, this.keys);
  }

  get isPlaying() {
    return this.#animation !== 0;
  }

  /** Show what `encode_motion` made. Resolves to false if a later call has taken over. */
  async load(encoded, options = {}) {
    const load = ++this.#loads;
    const motion = await Motion.decode(encoded);
    if (load !== this.#loads) return false;
    this.pause();
    this.motion = motion;
    this.stage.setScene(motion.scene);
    this.frameButton.hidden = !motion.scene.frameSize;
    Object.assign(this.slider, { min: motion.start, max: motion.end });
    this.time = clamp(options.time ?? motion.start, motion.start, motion.end);
    this.#options = {};
    this.set(options);
    if (options.play) this.play();
    return true;
  }

  /** Change the marked range (`start`, `end`), the chosen `person`, or whether to `loop`. */
  set(options) {
    const { start, end } = Object.assign(this.#options, options);
    const share = (time) => clamp((time - this.motion.start) / (this.motion.end - this.motion.start || 1), 0, 1);
    this.band.hidden = start == null || end == null;
    this.band.style.cssText = `--from:${share(start)};--to:${share(end)}`;
    this.draw();
  }

  seek(time) {
    if (!this.motion) return;
    this.time = clamp(time, this.motion.start, this.motion.end);
    this.draw();
  }

  step(frames) {
    this.pause();
    if (this.motion) this.seek(this.motion.step(this.time, frames));
  }

  toggle() {
    if (this.isPlaying) this.pause();
    else this.play();
    this.draw();
  }

  play() {
    if (!this.motion || this.isPlaying) return;
    if (this.time >= this.motion.end) this.time = this.motion.start;
    let before = performance.now();
    const advance = (now) => {
      this.#animation = requestAnimationFrame(advance);
      // A hidden tab draws nothing, and what was not drawn must not be skipped.
      let time = this.time + clamp((now - before) / 1000, 0, 0.25) * this.speed.value;
      before = now;
      if (time >= this.motion.end && this.#options.loop) time = this.motion.start;
      else if (time >= this.motion.end) this.pause();
      this.seek(time);
    };
    this.#animation = requestAnimationFrame(advance);
    this.playButton.replaceChildren(icon("pause"));
  }

  pause() {
    cancelAnimationFrame(this.#animation);
    this.#animation = 0;
    this.playButton.replaceChildren(icon("play"));
  }

  showWholeFrame(isWanted) {
    this.stage.wholeFrame = isWanted;
    this.frameButton.setAttribute("aria-pressed", isWanted);
    this.draw();
  }

  draw() {
    if (!this.motion) return;
    const { time, motion } = this;
    const { person } = this.#options;
    const poses = motion.tracks.flatMap((track) => {
      const [points, isChosen] = [track.at(time), person == null || track.person === person];
      const label = motion.tracks.length > 1 ? track.person : null;
      return points ? [{ points, label, tone: isChosen ? "plain" : "faint", marked: isChosen ? this.marked : [] }] : [];
    });
    const picture = this.footage?.pictureAt(time, this.isPlaying ? Number(this.speed.value) : 0);
    this.stage.draw(poses, { box: this.box ?? motion.boxAt(time, person), picture });
    this.slider.value = time;
    this.readout.textContent = this.format(time);
    this.onTime(time);
  }
}

const icon = (name) => svg("svg", { viewBox: "0 0 24 24", "aria-hidden": "true" }, svg("path", { d: ICONS[name] }));
