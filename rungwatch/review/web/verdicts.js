// What the reader of a report has decided. A verdict is {label, start, end, person}; a null label is "nothing happened".

import { allUnreviewed, labelsTable, listed, MIN_OVERLAP, overlap, toMilliseconds } from "review/sheet.js";
import { uncovered, withReviewed } from "review/sheet.js";

export class Verdicts {
  /** Whether they will still be here after the page is closed. */
  isKept = true;
  #given = {};

  constructor(identity, recordings) {
    this.storageKey = `rungwatch verdicts ${identity}`;
    this.recordings = recordings;
    this.#withStorage(() => {});
  }

  get(moment) {
    return this.#given[keyOf(moment)];
  }

  /** Undefined takes a verdict back. */
  set(moment, verdict) {
    this.#withStorage(() => (this.#given[keyOf(moment)] = verdict));
  }

  /** The text of a labels file, for the recordings that had labels or have verdicts. */
  table() {
    const told = this.recordings.filter(({ labels, moments }) => labels || moments.some((moment) => this.get(moment)));
    return labelsTable(told.flatMap((recording) => this.#rows(recording).map((row) => ({ ...row, recording: recording.path }))));
  }

  #rows(recording) {
    const { labels, moments } = recording;
    const subject = labels?.find((row) => row.subject)?.subject ?? null;
    const undecided = moments.filter((moment) => moment.kind === "event" && !this.get(moment));
    let rows = labels ?? allUnreviewed(recording);
    for (const moment of moments.filter((each) => this.get(each))) {
      const { label, start, end, person } = this.get(moment);
      const [from, to] = moment.action ?? [];
      const old = rows.find((row) => row.label === moment.label && row.start === from && row.end === to && row.person === person);
      // Agreeing with a hit keeps the label's own times.
      if (old && label === old.label && start === moment.start && end === moment.end) continue;
      rows = rows.filter((row) => row !== old);
      // An event may run on into the camera's next file, and may be of an action that is labelled already.
      const times = { start: toMilliseconds(start), end: toMilliseconds(Math.min(end, recording.end)) };
      const isSame = (row) => row.label === label && row.person === person && overlap(row, times) >= MIN_OVERLAP;
      if (label && !rows.some(isSame)) {
        rows = [...rows, { label, ...times, person, subject: old?.subject ?? subject }];
      }
      // A sample that holds one missed action may hold another, and an event beside this one may be real.
      const judged = label ? { start, end } : moment;
      const pending = undecided.filter((other) => person == null || other.person === person);
      for (const range of uncovered(judged, pending)) rows = withReviewed(rows, recording, range, person);
    }
    const written = rows.map((row) => (row.isWhole ? { ...row, start: null, end: null } : row));
    return listed(written, subject).toSorted((a, b) => a.start - b.start);
  }

  /** Read what is stored first, since the same report may be open in another tab. */
  #withStorage(change) {
    try {
      if (this.isKept) this.#given = JSON.parse(localStorage.getItem(this.storageKey)) ?? {};
      change();
      localStorage.setItem(this.storageKey, JSON.stringify(this.#given));
    } catch {
      this.isKept = false;
      change();
    }
  }
}

const keyOf = ({ recording, kind, person, label, start }) => JSON.stringify([recording.name, kind, person, label, start]);
