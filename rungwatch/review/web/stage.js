// Draws skeletons at one instant: in 3D from any side, or in 2D over their footage.

import { clamp, el, shortcuts } from "review/dom.js";
import { boxAround } from "review/motion.js";

const INKS = { plain: "#22303f", unsafe: "#b8400b", safe: "#1d5f9e", faint: "#a3aebb" };
const [MARK, GRID, PAPER] = ["#d9590f", "#d9dfe6", "#f6f8fa"];
const GRID_STEP = 0.5;

export class Stage {
  /** Radians. Stages that share this object turn together. */
  angle = { yaw: 0.45, pitch: 0.2 };
  onTurn = () => this.redraw();
  /** Draws on top of everything, given the context and the function from a point to its place. */
  overlay = null;
  wholeFrame = false;
  /** It cannot be turned. */
  isFixed = false;
  emptyText = "Nobody in view";
  floorLevel = 0;
  #scene = null;
  #shown = { poses: [] };
  #box = null;
  #view = null;

  constructor(parent, caption = "") {
    this.canvas = el("canvas", { role: "img", "aria-label": "Skeleton view" });
    this.caption = el("figcaption", {}, caption);
    this.hint = el("span", { class: "hint screen-only" });
    this.root = el("figure", { class: "stage" }, this.canvas, this.caption, this.hint);
    parent.append(this.root);
    new ResizeObserver(() => this.redraw()).observe(this.root);
    this.canvas.addEventListener("pointerdown", (event) => this.#drag(event));
    shortcuts(this.canvas, {
      arrowup: () => this.#turn(0, 0.15),
      arrowdown: () => this.#turn(0, -0.15),
      ",": () => this.#turn(-0.2, 0),
      ".": () => this.#turn(0.2, 0),
    });
  }

  setScene(scene) {
    this.#scene = scene;
    this.#box = null;
    this.canvas.tabIndex = scene.dims === 3 ? 0 : -1;
    this.canvas.classList.toggle("turnable", scene.dims === 3);
  }

  /**
   * Each pose is {points, label, tone, marked}, where `marked` lists joints whose bones stand out.
   * With no `box` to look at, the view grows to hold everything that has been drawn.
   */
  draw(poses, { box, floor, picture } = {}) {
    this.#shown = { poses, floor, picture };
    if (!this.#scene) return;
    const before = this.#box ? [this.#box.low, this.#box.high] : [];
    this.#box = box ?? boxAround([...before, ...poses.map((pose) => pose.points)], this.#scene.dims);
    this.redraw();
  }

  /** What lies under a pointer event: a pixel of a 2D scene, or x and z in a 3D one that is seen from straight above. */
  pointAt({ offsetX, offsetY }) {
    const { origin, centre, scale } = this.#view;
    return [offsetX, offsetY].map((offset, d) => centre[d] + (offset - origin[d]) / scale);
  }

  redraw() {
    const { clientWidth: width, clientHeight: height } = this.canvas;
    if (!width || !this.#scene) return;
    const density = Math.max(devicePixelRatio, 2);
    Object.assign(this.canvas, { width: width * density, height: height * density });
    const context = this.canvas.getContext("2d");
    context.scale(density, density);
    Object.assign(context, { lineCap: "round", lineJoin: "round", textAlign: "center" });
    context.font = `600 12px ${getComputedStyle(this.root).fontFamily}`;
    const { poses, floor, picture } = this.#shown;
    const { dims, frameSize } = this.#scene;
    this.hint.textContent = dims === 3 && !this.isFixed ? "Drag to turn" : "";
    const box = frameSize && (this.wholeFrame || !this.#box) ? { low: [0, 0], high: frameSize } : this.#box;
    if (box) {
      const place = dims === 3 ? this.#spaceView(box, width, height) : this.#flatView(box, width, height);
      this.floorLevel = floor ?? box.low[1];
      if (dims === 3) this.#drawFloor(context, place, box, this.floorLevel);
      else if (frameSize) drawFrame(context, place([0, 0]), place(frameSize), picture);
      for (const pose of poses) this.#drawPose(context, pose, place);
      this.overlay?.(context, place);
    }
    if (!poses.length && !picture) {
      context.fillStyle = "#5a6776";
      context.fillText(this.emptyText, width / 2, height / 2);
    }
  }

  #flatView({ low, high }, width, height) {
    const room = this.wholeFrame ? 1 : 0.74;
    const scale = room * Math.min(width / (high[0] - low[0] || 1), height / (high[1] - low[1] || 1));
    const centre = low.map((value, d) => (value + high[d]) / 2);
    this.#view = { origin: [width / 2, height / 2], centre, scale };
    return ([x, y]) => [width / 2 + (x - centre[0]) * scale, height / 2 + (y - centre[1]) * scale, 0];
  }

  #spaceView({ low, high }, width, height) {
    const [size, centre] = [low.map((value, d) => high[d] - value), low.map((value, d) => (value + high[d]) / 2)];
    const { yaw, pitch } = this.angle;
    const across = Math.max(Math.hypot(size[0], size[2]), 1);
    const tall = Math.max(size[1], 1.5) * Math.cos(pitch) + across * Math.abs(Math.sin(pitch)) * (1 - 0.4 * Math.cos(pitch));
    const scale = Math.min((0.9 * width) / across, (0.8 * height) / tall);
    this.#view = { origin: [width / 2, height * 0.52], centre: [centre[0], centre[2]], scale: -scale };
    // With no turn this is the sensor's own view: z runs away from it, and x to its left.
    return (point) => {
      const [x, y, z] = point.map((value, d) => value - centre[d]);
      const [left, away] = [x * Math.cos(yaw) + z * Math.sin(yaw), z * Math.cos(yaw) - x * Math.sin(yaw)];
      const up = y * Math.cos(pitch) + away * Math.sin(pitch);
      return [width / 2 - left * scale, height * 0.52 - up * scale, away];
    };
  }

  #drawFloor(context, place, { low, high }, level) {
    const [xs, zs] = [0, 2].map((d) => {
      const [first, last] = [Math.floor(low[d] / GRID_STEP) - 1, Math.ceil(high[d] / GRID_STEP) + 1];
      return Array.from({ length: Math.min(last - first + 1, 80) }, (_, i) => (first + i) * GRID_STEP);
    });
    for (const x of xs) line(context, place([x, level, zs[0]]), place([x, level, zs.at(-1)]), GRID, 1);
    for (const z of zs) line(context, place([xs[0], level, z]), place([xs.at(-1), level, z]), GRID, 1);
    for (const { points } of this.#shown.poses) {
      const shadow = this.#joints(points).map((joint) => joint && place([joint[0], level, joint[2]]));
      for (const [a, b] of this.#scene.bones) line(context, shadow[a], shadow[b], GRID, 5);
    }
  }

  #joints(points) {
    const { dims } = this.#scene;
    return Array.from({ length: points.length / dims }, (_, j) => {
      const joint = Array.from(points.slice(j * dims, (j + 1) * dims));
      return joint.every(Number.isFinite) ? joint : null;
    });
  }

  #drawPose(context, { points, label, tone = "plain", marked = [] }, place) {
    const { bones, head, trunk } = this.#scene;
    const joints = this.#joints(points).map((joint) => joint && place(joint));
    const length = ([a, b]) => Math.hypot(joints[a][0] - joints[b][0], joints[a][1] - joints[b][1]);
    const shown = bones.filter(([a, b]) => joints[a] && joints[b]);
    if (!shown.length) return;
    const lengths = shown.map(length).sort((a, b) => a - b);
    const unit = lengths[Math.floor(lengths.length * 0.75)];
    const [ink, width] = [INKS[tone], clamp(unit / 11, 1.5, 6)];
    const corners = trunk.map((j) => joints[j]);
    if (corners.every(Boolean)) {
      context.beginPath();
      for (const [x, y] of corners) context.lineTo(x, y);
      context.fillStyle = `${ink}24`;
      context.fill();
    }
    if (corners[0] && corners[1]) {
      line(context, joints[head], corners[0].map((value, d) => (value + corners[1][d]) / 2), ink, width);
    }
    if (joints[head]) dot(context, joints[head], unit * 0.24, PAPER, ink, width * 0.8);
    const depth = ([a, b]) => joints[a][2] + joints[b][2];
    for (const [a, b] of shown.sort((one, other) => depth(other) - depth(one))) {
      const isMarked = marked.includes(a) && marked.includes(b);
      const isLimb = !(trunk.includes(a) && trunk.includes(b));
      if (isLimb) line(context, joints[a], joints[b], `${PAPER}b0`, width + 2.5);
      line(context, joints[a], joints[b], isMarked ? MARK : ink, isMarked ? width * 1.7 : width);
    }
    for (const j of marked) if (joints[j]) dot(context, joints[j], width * 1.05, "#fff", MARK, width * 0.55);
    if (label) {
      const [x, y] = joints.filter(Boolean).reduce((top, joint) => (joint[1] < top[1] ? joint : top));
      const at = [label, x, Math.max(y - unit * 0.24 - 9, 14)];
      Object.assign(context, { strokeStyle: PAPER, lineWidth: 4, fillStyle: INKS.plain });
      context.strokeText(...at);
      context.fillText(...at);
    }
  }

  #drag(down) {
    if (this.#scene?.dims !== 3 || this.isFixed) return;
    this.canvas.setPointerCapture(down.pointerId);
    let last = down;
    this.canvas.onpointermove = (move) => {
      this.#turn((last.clientX - move.clientX) / 90, (move.clientY - last.clientY) / 140);
      last = move;
    };
    this.canvas.onlostpointercapture = () => (this.canvas.onpointermove = null);
  }

  #turn(yaw, pitch) {
    if (this.isFixed) return;
    this.angle.yaw += yaw;
    this.angle.pitch = clamp(this.angle.pitch + pitch, -0.3, 1.4);
    this.onTurn();
  }
}

function drawFrame(context, [left, top], [right, bottom], picture) {
  if (picture) context.drawImage(picture, left, top, right - left, bottom - top);
  Object.assign(context, { strokeStyle: GRID, lineWidth: 1 });
  context.strokeRect(left, top, right - left, bottom - top);
}

export function line(context, from, to, strokeStyle, lineWidth) {
  if (!from || !to) return;
  Object.assign(context, { strokeStyle, lineWidth });
  context.beginPath();
  context.moveTo(from[0], from[1]);
  context.lineTo(to[0], to[1]);
  context.stroke();
}

export function dot(context, [x, y], radius, fillStyle, strokeStyle, lineWidth) {
  Object.assign(context, { fillStyle, strokeStyle, lineWidth });
  context.beginPath();
  context.arc(x, y, radius, 0, 2 * Math.PI);
  context.fill();
  context.stroke();
}
