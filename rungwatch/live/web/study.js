// The prompt and the buttons of a study that is being recorded.

import { byId, el, shortcuts } from "review/dom.js";

export class StudyPanel {
  #shown = "";

  constructor() {
    const send = (command) => () => fetch(`/study/${command}`, { method: "POST" });
    for (const command of ["next", "retake", "skip"]) byId(command).onclick = send(command);
    shortcuts(document, { enter: send("next"), r: send("retake"), s: send("skip") });
    byId("study").hidden = false;
  }

  show(study) {
    if (JSON.stringify(study) === this.#shown) return;
    this.#shown = JSON.stringify(study);
    const { subject, current, prompt, recording, outcome, takes, kept } = study;
    const take = current && `${current}, take ${new Map(kept).get(current) + 1} of ${takes}`;
    byId("study").classList.toggle("recording", recording);
    byId("take").textContent = `${recording ? "Recording " : ""}${subject}: ${take ?? "every take is done"}`;
    byId("prompt").textContent = prompt || current || "";
    byId("next").replaceChildren(recording ? "Done" : current ? "Start" : "Finish", el("kbd", {}, "Enter"));
    byId("outcome").textContent = outcome;
    const row = ([name, count]) => el("tr", {}, el("th", {}, name), el("td", { class: "number" }, count));
    byId("kept").replaceChildren(...kept.map(row));
  }
}
