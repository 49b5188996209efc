// The banner and the sound, which go on until somebody acknowledges them on any page.

import { byId, el } from "review/dom.js";

const REPEAT_MS = 5000;
const SHOWN = 3;

export class Alarm {
  #audio = new AudioContext();
  /** The server's alarms, newest first, and the page's own: that the server is gone. */
  #alerts = [];
  #own = null;
  #soundedAt = 0;
  #title = document.title;

  constructor() {
    // Browsers keep a page silent until it has been clicked, so the button says which it is.
    const showSound = () => {
      const isOn = this.#audio.state === "running";
      byId("sound").textContent = isOn ? "Test the sound" : "Turn the sound on";
      byId("sound").classList.toggle("primary", !isOn);
    };
    this.#audio.onstatechange = showSound;
    showSound();
    addEventListener("click", () => this.#audio.resume());
    byId("sound").onclick = () => this.#audio.resume().then(() => this.#sound());
    byId("acknowledge").onclick = () => this.#acknowledge();
    setInterval(() => this.repeat(), 1000);
  }

  /** Show the alarms that nobody has acknowledged. */
  set(alerts) {
    const isNew = alerts.length && alerts[0].id !== this.#alerts[0]?.id;
    this.#alerts = alerts;
    this.#show();
    if (isNew) this.#sound();
  }

  raise(message) {
    this.#own = `${new Date().toTimeString().slice(0, 8)} ${message}`;
    this.#show();
    this.#sound();
  }

  repeat() {
    if (!byId("alarm").hidden && performance.now() - this.#soundedAt > REPEAT_MS) this.#sound();
  }

  #acknowledge() {
    if (this.#alerts.length) fetch(`/acknowledge/${this.#alerts[0].id}`, { method: "POST" }).catch(() => {});
    this.#own = null;
    this.set([]);
  }

  #show() {
    const messages = [this.#own, ...this.#alerts.map(({ at, message }) => `${at} ${message}`)].filter(Boolean);
    const more = messages.length > SHOWN ? [`and ${messages.length - SHOWN} earlier`] : [];
    byId("alarms").replaceChildren(...[...messages.slice(0, SHOWN), ...more].map((text) => el("p", {}, text)));
    byId("alarm").hidden = !messages.length;
    document.title = (messages.length ? "ALERT · " : "") + this.#title;
  }

  #sound() {
    if (this.#audio.state !== "running") return;
    this.#soundedAt = performance.now();
    [880, 660, 880].forEach((frequency, i) => {
      const tone = new OscillatorNode(this.#audio, { type: "triangle", frequency });
      tone.connect(this.#audio.destination);
      tone.start(this.#audio.currentTime + i * 0.22);
      tone.stop(this.#audio.currentTime + i * 0.22 + 0.18);
    });
  }
}
