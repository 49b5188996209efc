// Plays a moment beside the template that it matched, paired frame by frame as DTW paired them.

import { clamp, el } from "review/dom.js";
import { Footage } from "review/footage.js";
import { boxAround, Motion } from "review/motion.js";
import { fromBase64 } from "review/packing.js";
import { Player } from "review/player.js";
import { Stage } from "review/stage.js";

const FRAME_RATE = 15;
const OTHER_SIDE = [0, 2, 1, 4, 3, 6, 5, 8, 7, 10, 9, 12, 11];
const FULL_BAR = 60; // Degrees.

export class Comparison {
  onTime = () => {};
  #match = null;
  #shows = 0;

  constructor(parent, limbs) {
    this.limbs = limbs;
    this.player = new Player(parent);
    this.twin = new Stage(this.player.stages);
    this.twin.onTurn = this.player.stage.onTurn = () => [this.player.stage, this.twin].forEach((stage) => stage.redraw());
    this.player.onTime = (time) => {
      this.#drawTemplate(time);
      this.onTime(time);
    };
  }

  /** `template` is the class's entry in the model, if it has one. */
  async show({ replay, recording, start, end, person }, template, play) {
    const [{ player, twin }, { match, motion }, show] = [this, replay, ++this.#shows];
    const example = match && (await Motion.decode(template.motion));
    if (show !== this.#shows) return;
    this.#match = player.box = null;
    player.marked = match?.limbs[0]?.[2] ?? [];
    this.#setFootage(replay, recording);
    const time = play ? motion.start : (start + end) / 2;
    if (!(await player.load(motion, { start, end, person, time, loop: true, play }))) return;
    twin.root.hidden = !match;
    this.#listLimbs(match?.limbs ?? []);
    if (!match) return;
    // A 3D template is turned to face as the person does. Beside a 2D picture, it is seen as that camera would.
    const [{ dims }, [track]] = [example.scene, example.tracks];
    const frames = Array.from(track.time, (_, frame) => held(track.frame(frame), dims, match));
    twin.angle = dims === motion.scene.dims ? player.stage.angle : { yaw: 0, pitch: match.pitch + 0.05 };
    twin.setScene(example.scene);
    twin.caption.textContent = `Template: ${template.label}${match.mirrored ? ", mirrored" : ""}`;
    let box = boxAround(frames, dims);
    const own = player.motion.boxOver(start, end, person);
    if (own && dims === 3 && motion.scene.dims === 3) [player.box, box] = atOneScale(own, box);
    this.#match = { ...match, frames, box };
    player.draw();
  }

  stop() {
    this.#shows++;
    this.player.pause();
    this.player.draw();
  }

  #setFootage({ mp4, motion }, { link, isVideo }) {
    const { caption } = this.player.stage;
    const address = mp4 ? URL.createObjectURL(new Blob([fromBase64(mp4)], { type: "video/mp4" })) : link;
    if (address && address === this.address) return;
    this.address = address;
    this.player.footage?.close();
    caption.textContent = isVideo && !address ? "Recorded (footage is not in this report)" : "Recorded";
    const onFailure = () => (caption.textContent = "Recorded (the video file is not where it was)");
    this.player.footage = address && new Footage(this.player, address, { start: mp4 ? motion.start : 0, onFailure });
  }

  #drawTemplate(time) {
    if (!this.#match) return;
    const { start, path, frames, box } = this.#match;
    const place = (time - start) * FRAME_RATE;
    const at = clamp(place, 0, path.length - 1);
    const [from, to] = [Math.floor(at), Math.ceil(at)].map((frame) => frames[path[frame]]);
    const points = from.map((value, i) => value + ((to[i] - value) * (at % 1) || 0));
    const isMatching = Math.abs(place - at) < 1;
    this.twin.draw([{ points, tone: isMatching ? "safe" : "faint", marked: isMatching ? this.player.marked : [] }], { box });
  }

  #listLimbs(limbs) {
    const rows = limbs.map(([name, degrees], rank) =>
      el(
        "div",
        { class: rank === 0 && "worst" },
        [el("span", {}, name), el("span", {}, `${degrees}°`)],
        el("span", { class: "bar", style: `--share:${Math.min(degrees / FULL_BAR, 1)}` }),
      ),
    );
    const note = el("p", {}, "Mean angle from the template. The first is drawn thick, with its joints ringed.");
    this.limbs.replaceChildren(...(rows.length ? [el("h3", {}, "Least agreement"), ...rows, note] : []));
  }
}

/** Two boxes grown to one size, sideways and upwards, so that the people in them are drawn equally large. */
function atOneScale(...boxes) {
  const size = [0, 1, 2].map((d) => Math.max(...boxes.map(({ low, high }) => high[d] - low[d])));
  return boxes.map((box) => {
    const low = size.map((length, d) => (d === 1 ? box.low[d] : (box.low[d] + box.high[d] - length) / 2));
    return { low, high: low.map((value, d) => value + size[d]) };
  });
}

/** A pose mirrored and turned as `Likeness` in limbs.py says. */
function held(points, dims, { mirrored, turn }) {
  return OTHER_SIDE.flatMap((other, own) => {
    const first = (mirrored ? other : own) * dims;
    const joint = turn.map((_, d) => points[first + d] * (mirrored && d === 0 ? -1 : 1));
    return turn.map((_, to) => joint.reduce((sum, value, from) => sum + value * turn[from][to], 0));
  });
}
