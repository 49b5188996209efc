// A long list from which one thing is chosen. Only a page of it is built at a time.

import { el } from "review/dom.js";

const PAGE = 100;

export class List {
  items = [];
  #chosen = null;
  #first = 0;

  /** `describe(item)` gives {tone, name, note, state, figure}. */
  constructor(root, { describe, onChoose }) {
    Object.assign(this, { root, describe, onChoose });
  }

  load(items, emptyText) {
    Object.assign(this, { items, emptyText });
    this.#first = 0;
    this.choose(this.#chosen);
  }

  choose(item) {
    this.#chosen = item;
    const index = this.items.indexOf(item);
    if (index >= 0) this.#first = index - (index % PAGE);
    this.#draw();
    const row = this.root.querySelector("[aria-current]");
    if (!row) return;
    // scrollIntoView would move the whole page too.
    const [own, box] = [row.getBoundingClientRect(), this.root.getBoundingClientRect()];
    this.root.scrollTop += Math.min(own.top - box.top, 0) + Math.max(own.bottom - box.bottom + 1, 0);
  }

  /** Choose the item `count` places on from the chosen one, if there is one. */
  move(count) {
    const item = this.items[Math.max(this.items.indexOf(this.#chosen) + count, 0)];
    if (item) this.onChoose(item);
  }

  #draw() {
    const hadFocus = this.root.contains(document.activeElement);
    const later = this.items.length - this.#first - PAGE;
    const turn = (pages, text) => {
      const onclick = () => {
        this.#first += pages * PAGE;
        this.#draw();
        this.root.scrollTop = pages > 0 ? 0 : this.root.scrollHeight;
      };
      return el("button", { class: "more", onclick }, text);
    };
    const rows = [
      this.#first > 0 && turn(-1, `${this.#first} earlier`),
      ...this.items.slice(this.#first, this.#first + PAGE).map((item) => this.#row(item)),
      later > 0 && turn(1, `${later} more`),
      !this.items.length && el("p", {}, this.emptyText),
    ];
    this.root.replaceChildren(...rows.filter(Boolean));
    if (hadFocus) this.root.querySelector("[aria-current]")?.focus({ preventScroll: true });
  }

  #row(item) {
    const { tone, name, note, state = "", figure = "" } = this.describe(item);
    return el(
      "button",
      { "aria-current": item === this.#chosen && "true", title: `${name}, ${note}`, onclick: () => this.onChoose(item) },
      el("i", { class: `key ${tone}` }),
      [el("b", {}, name), el("b", { class: "side" }, state)],
      [el("small", {}, note), el("small", { class: "side" }, figure)],
    );
  }
}
