// The banner and the sound, which go on until somebody acknowledges them.

import { byId, el } from "review/dom.js";

const REPEAT_MS = 5000;
const SHOWN = 3;

export class Alarm {
  #audio = new AudioContext();
  #messages = [];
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
    byId("acknowledge").onclick = () => this.#show([]);
    setInterval(() => this.repeat(), 1000);
  }

  raise(message) {
    this.#show([message, ...this.#messages].slice(0, 100));
    this.#sound();
  }

  repeat() {
    if (this.#messages.length && performance.now() - this.#soundedAt > REPEAT_MS) this.#sound();
  }

  #show(messages) {
    this.#messages = messages;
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
