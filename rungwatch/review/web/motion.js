// A recording in the browser: who is where at each time, and where to look.

import { unpack } from "review/packing.js";

const MAX_GAP = 0.6; // Seconds without a frame after which a person is no longer drawn.
const BLOCK = 2; // The view is fitted to blocks of this many seconds,
const REACH = 2; // each with this many blocks on either side.

export class Track {
  static async decode({ person, time, points }) {
    return Object.assign(new Track(), {
      person,
      width: points.shape[1],
      time: await unpack(time, Float64Array),
      points: await unpack(points),
    });
  }

  frame(index) {
    return this.points.subarray(index * this.width, (index + 1) * this.width);
  }

  /** The number of frames at or before a time. */
  countUpTo(time) {
    return countUpTo(this.time, time + 1e-3);
  }

  /** The pose at a time, or null if the person is not in view. */
  at(time) {
    const next = this.countUpTo(time);
    if (!next) return null;
    const [since, gap] = [time - this.time[next - 1], this.time[next] - this.time[next - 1]];
    if (!(gap <= MAX_GAP)) return since < 0.1 ? this.frame(next - 1) : null;
    const after = this.frame(next);
    return this.frame(next - 1).map((value, i) => value + ((after[i] - value) * (since / gap) || 0));
  }
}

export class Motion {
  #boxes = new Map();

  static async decode({ scene, start, end, tracks }) {
    return Object.assign(new Motion(), { scene, start, end, tracks: await Promise.all(tracks.map(Track.decode)) });
  }

  /** The time of the frame `count` frames on, or back. Time with nobody in view passes in tenths of a second. */
  step(time, count) {
    const reached = this.tracks.map((track) => {
      const index = count > 0 ? track.countUpTo(time) - 1 : track.countUpTo(time - 2e-3);
      return Math.abs(track.time[index + count] - time) || Infinity;
    });
    return time + Math.sign(count) * Math.min(...reached, 0.1 * Math.abs(count));
  }

  /** The box to look at, which glides along with the people, or with one person while they are in view. */
  boxAt(time, person) {
    const place = (time - this.start) / BLOCK - 0.5;
    const block = Math.floor(place);
    const [a, b] = [block, block + 1].map((i) => this.#box(i, person) ?? this.#box(i));
    if (!a || !b) return a ?? b;
    const between = (from, to) => from.map((value, d) => value + (to[d] - value) * (place - block));
    return { low: between(a.low, b.low), high: between(a.high, b.high) };
  }

  /** The box around one person, or everybody, between two times. */
  boxOver(from, to, person) {
    const pieces = this.tracks
      .filter((track) => person == null || track.person === person)
      .map((track) => track.points.subarray(...[from, to].map((time) => track.countUpTo(time) * track.width)));
    return boxAround(pieces, this.scene.dims);
  }

  #box(block, person) {
    const key = JSON.stringify([block, person]);
    if (!this.#boxes.has(key)) {
      const [from, to] = [block - REACH, block + REACH + 1].map((i) => this.start + i * BLOCK);
      this.#boxes.set(key, this.boxOver(from, to, person));
    }
    return this.#boxes.get(key);
  }
}

/** How many of some rising numbers are at most `limit`. */
export function countUpTo(values, limit) {
  let [low, high] = [0, values.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (values[middle] <= limit) low = middle + 1;
    else high = middle;
  }
  return low;
}

/** The box around flat lists of points, leaving out the odd spike. Null if there are none. */
export function boxAround(pieces, dims) {
  const box = { low: [], high: [] };
  for (let d = 0; d < dims; d++) {
    const values = [];
    for (const points of pieces) {
      for (let i = d; i < points.length; i += dims) if (Number.isFinite(points[i])) values.push(points[i]);
    }
    if (!values.length) return null;
    const [sorted, spikes] = [Float32Array.from(values).sort(), Math.floor(values.length / 400)];
    box.low.push(sorted[spikes]);
    box.high.push(sorted.at(-1 - spikes));
  }
  return box;
}
