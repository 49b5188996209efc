// Keeps a hidden video in step with the player, which draws it under the skeleton.

import { el } from "review/dom.js";

const DRIFT = 0.25; // Seconds by which a playing video may stray before it is moved.

export class Footage {
  #wanted = null;

  /** The video's time zero is `start` on the recording's clock. */
  constructor(player, address, { start = 0, onFailure = () => {} } = {}) {
    this.start = start;
    this.video = Object.assign(el("video", { src: address, preload: "auto", playsinline: true }), { muted: true });
    // A seeking video has no picture, so the last one is kept in place of a blank.
    this.picture = el("canvas", { width: 0 });
    this.video.onloadeddata = this.video.onseeked = () => {
      this.#keepPicture();
      player.draw();
    };
    this.video.onerror = onFailure;
  }

  pictureAt(time, speed) {
    const { video } = this;
    if (video.readyState >= video.HAVE_CURRENT_DATA && !video.seeking) {
      // Just after the stamp, since exactly on it rounding can give the frame before.
      const wanted = Math.min(Math.max(time - this.start + 0.002, 0), video.duration);
      const isOff = speed ? Math.abs(video.currentTime - wanted) > DRIFT * speed : wanted !== this.#wanted;
      if (speed) this.#keepPicture();
      if (speed && video.paused && wanted < video.duration && !video.ended) video.play().catch(() => {});
      // The rate makes up small lags, which a seek would only add to.
      if (speed && !isOff) video.playbackRate = Math.max(speed + 2 * (wanted - video.currentTime), 0.1);
      if (isOff) video.currentTime = wanted;
      this.#wanted = speed ? null : wanted;
    }
    if (!speed) video.pause();
    return this.picture.width ? this.picture : null;
  }

  close() {
    this.video.onerror = this.video.onloadeddata = this.video.onseeked = null;
    URL.revokeObjectURL(this.video.src);
    this.video.removeAttribute("src");
    this.video.load();
  }

  #keepPicture() {
    const { videoWidth: width, videoHeight: height } = this.video;
    if (this.picture.width !== width) Object.assign(this.picture, { width, height });
    this.picture.getContext("2d").drawImage(this.video, 0, 0);
  }
}
