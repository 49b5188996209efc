// Shows a camera's ladder zone on the stage, and lets the user draw it: on the frame, or on the floor from above.

import { byId } from "review/dom.js";
import { boxAround } from "review/motion.js";
import { dot } from "review/stage.js";

const [INK, FILL, TRAIL] = ["#b8400b", "#f0a03033", "#22303f55"];
const TRAIL_POINTS = 3000;
const ROOM = 0.6; // Metres of floor shown around everywhere that people went.

export class ZoneEditor {
  #draft = null;
  #before = null;
  #trail = [];

  /** `save(corners)` may fail with a message for the user. */
  constructor(player, save) {
    this.player = player;
    player.stage.overlay = (context, place) => this.#draw(context, place);
    player.stage.canvas.addEventListener("click", (event) => this.#draft && this.#set([...this.#draft, player.stage.pointAt(event)]));
    byId("zone").onclick = () => this.#begin();
    byId("zone-back").onclick = () => this.#set(this.#draft.slice(0, -1));
    byId("zone-clear").onclick = () => this.#set([]);
    byId("zone-cancel").onclick = () => this.end();
    byId("zone-save").onclick = () => save(this.#draft).catch((error) => (byId("zone-help").textContent = error.message));
  }

  get isDrawing() {
    return this.#draft !== null;
  }

  load(recording) {
    this.recording = recording;
    this.end();
  }

  end() {
    const { player } = this;
    if (this.#before) {
      Object.assign(player.stage, { angle: this.#before.angle, isFixed: false });
      player.box = null;
      player.showWholeFrame(this.#before.wholeFrame);
    }
    this.#before = null;
    this.#set(null);
  }

  #begin() {
    const { player } = this;
    const { stage, motion } = player;
    if (this.isDrawing) return;
    this.#before = { angle: stage.angle, wholeFrame: stage.wholeFrame };
    const { dims, trunk } = motion.scene;
    const frames = motion.tracks.flatMap((track) => {
      const every = Math.ceil((track.time.length * motion.tracks.length) / TRAIL_POINTS);
      return Array.from({ length: Math.ceil(track.time.length / every) }, (_, i) => track.frame(i * every));
    });
    const hip = trunk[2] * dims;
    this.#trail = frames.map((points) => [points[hip], points[hip + dims - 1]]);
    const box = boxAround(frames, dims);
    if (box && dims === 3) [box.low, box.high] = [box.low.map((value) => value - ROOM), box.high.map((value) => value + ROOM)];
    player.box = box;
    Object.assign(stage, { angle: { yaw: 0, pitch: Math.PI / 2 }, isFixed: true });
    player.showWholeFrame(Boolean(motion.scene.frameSize));
    player.root.scrollIntoView({ block: "nearest" });
    this.#set(this.recording.zone);
  }

  #set(draft) {
    this.#draft = draft;
    const { zone, zonePlace } = this.recording;
    const where = this.player.motion.scene.dims === 3 ? "on the floor, seen from above" : "on the picture";
    byId("zone-help").textContent = `Click its corners ${where}. Only people with a hip, knee or ankle inside raise events. Saved as ${zonePlace}.`;
    byId("zone").textContent = zone.length ? "Edit ladder zone" : "Draw ladder zone";
    [byId("zone-bar").hidden, byId("marking").hidden] = [!draft, Boolean(draft)];
    byId("zone-save").textContent = draft?.length || !zone.length ? "Save zone" : "Remove zone";
    byId("zone-save").disabled = !draft || (draft.length ? draft.length < 3 : !zone.length);
    this.player.root.classList.toggle("drawing", Boolean(draft));
    this.player.draw();
  }

  #draw(context, place) {
    const { stage, motion } = this.player;
    const at = ([a, b]) => place(motion.scene.dims === 3 ? [a, stage.floorLevel, b] : [a, b]).slice(0, 2);
    const corners = (this.#draft ?? this.recording?.zone ?? []).map(at);
    context.fillStyle = TRAIL;
    if (this.isDrawing) for (const [x, y] of this.#trail.map(at)) context.fillRect(x - 1, y - 1, 2, 2);
    context.beginPath();
    for (const corner of corners) context.lineTo(...corner);
    context.closePath();
    Object.assign(context, { fillStyle: FILL, strokeStyle: INK, lineWidth: 2 });
    context.fill();
    context.stroke();
    if (this.isDrawing) for (const corner of corners) dot(context, corner, 4, "#fff", INK, 2);
  }
}
