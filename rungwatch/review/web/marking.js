// What labelling does to one recording's rows, and what those rows say about its detections and samples.

import { allUnreviewed, inView, isAction, listed, overlap, shared, timed, toMilliseconds } from "review/sheet.js";
import { MIN_OVERLAP, uncovered, UNREVIEWED, withReviewed, withUnreviewed } from "review/sheet.js";

export class Marking {
  #subjects = new Map();
  #read = {};
  #leftOut = [];

  /** `saved` is the recording's SavedRows, and `subject` is who performs where they do not say. */
  constructor(recording, saved, subject) {
    Object.assign(this, { recording, saved, subject });
  }

  /** A recording that the file does not list has not been reviewed at all. */
  get rows() {
    return this.saved.rows.length ? this.saved.rows : allUnreviewed(this.recording);
  }

  /** The labelled actions in order, each with its times, its person and the `row` that it stands for. */
  get actions() {
    if (this.#read.rows !== this.saved.rows) {
      const known = new Map(this.#read.actions?.map((action) => [action.row, action]));
      const actions = this.rows.filter(isAction).map((row) => known.get(row) ?? this.#action(row));
      this.#read = { rows: this.saved.rows, actions: actions.sort((a, b) => a.start - b.start) };
    }
    return this.#read.actions;
  }

  unreviewed(person) {
    const applies = (row) => row.label === UNREVIEWED && (person == null || (row.person ?? person) === person);
    return this.rows.filter(applies).map((row) => timed(row, this.recording));
  }

  /** The label that answers a detection, if there is one. */
  answerTo(detection) {
    const near = this.actions.filter((action) => action.person === detection.person && overlap(action, detection) >= MIN_OVERLAP);
    return near.find((action) => action.label === detection.label) ?? near[0];
  }

  /** The detections that have no label and are not wholly in reviewed time. */
  get undecided() {
    const unreviewed = this.unreviewed();
    return this.recording.detections.filter((detection) => {
      const isOpen = (row) => (row.person ?? detection.person) === detection.person && shared(row, detection) > 0.01;
      return !this.#isRejected(detection, unreviewed.filter(isOpen)) && !this.answerTo(detection);
    });
  }

  isChecked(sample) {
    return !this.unreviewed().some((row) => shared(row, sample) > 0.01);
  }

  actionsIn(sample) {
    return this.actions.filter(({ start, end }) => (start + end) / 2 >= sample.start && (start + end) / 2 < sample.end);
  }

  subjectOf(person) {
    if (this.#subjects.has(person)) return this.#subjects.get(person);
    const named = [...this.actions.filter((action) => action.person === person), ...this.rows].find((row) => row.subject);
    return named?.subject ?? this.subject;
  }

  setSubject(person, subject) {
    this.#subjects.set(person, subject);
    const isAlone = this.recording.people.length < 2;
    const own = new Set(this.actions.filter((action) => action.person === person).map((action) => action.row));
    this.#save(this.rows.map((row) => (isAlone || own.has(row) ? { ...row, subject } : row)), subject);
  }

  /** Add a label, in place of `old` if that is given. Returns the new action. */
  put({ label, start, end, person }, old) {
    const isOnlyRenamed = old?.start === start && old?.end === end;
    const times = isOnlyRenamed ? { start: old.row.start, end: old.row.end } : { start: toMilliseconds(start), end: toMilliseconds(end) };
    const subject = old?.person === person ? old.subject : this.subjectOf(person);
    const row = { label, ...times, person: this.#named(person), subject };
    this.#save([...withReviewed(old ? this.#without(old) : this.rows, this.recording, { start, end }, row.person), row]);
    return this.actions.find((action) => action.row === row) ?? this.#action(row);
  }

  remove(action) {
    this.#save(this.#without(action));
  }

  /** Nothing happened there, except perhaps what another detection has found. */
  reject(detection) {
    const answer = this.answerTo(detection);
    const others = this.undecided.filter((other) => other !== detection && other.person === detection.person);
    let rows = answer?.label === detection.label ? this.#without(answer) : this.rows;
    for (const range of uncovered(detection, others)) rows = withReviewed(rows, this.recording, range, this.#named(detection.person));
    detection.wasRejected = true;
    this.#save(rows);
  }

  review(range) {
    this.#leftOut = this.#leftOut.flatMap((other) => uncovered(other, [range]));
    this.#save(withReviewed(this.rows, this.recording, range));
  }

  /** Everything before a time is reviewed, except what the user has just chosen to leave out. */
  reviewUpTo(end) {
    const ranges = uncovered({ start: this.recording.start - 1, end }, this.#leftOut);
    this.#save(ranges.reduce((rows, range) => withReviewed(rows, this.recording, range), this.rows));
  }

  unreview(range) {
    this.#leftOut.push(range);
    this.#save(withUnreviewed(this.rows, range));
  }

  /** The part of a rejected detection that another one covers stays unreviewed until that one is decided. */
  #isRejected(detection, open) {
    if (!open.length) return true;
    if (!detection.wasRejected) return false;
    const others = this.recording.detections.filter((other) => other !== detection && other.person === detection.person);
    return !uncovered(detection, others).some((own) => open.some((row) => shared(row, own) > 0.01));
  }

  /** Taking a label away does not say that nothing happened, so beside unreviewed time it leaves more of that. */
  #without(action) {
    let rows = this.rows.filter((row) => row !== action.row);
    const isStranded = this.unreviewed(action.person).some((row) => shared(row, action) > -0.01);
    if (!isStranded && action.row.start != null) return rows;
    const others = this.actions.filter((other) => other !== action && other.person === action.person);
    for (const range of uncovered(action, others)) rows = withUnreviewed(rows, range, this.#named(action.person));
    return rows;
  }

  #action(row) {
    const action = { ...timed(row, this.recording), row };
    return { ...action, person: row.person ?? inView(this.recording, action)[0] ?? this.recording.people[0]?.name };
  }

  #named(person) {
    return this.recording.people.length > 1 ? person : null;
  }

  #save(rows, subject = this.subjectOf(this.recording.people[0]?.name)) {
    this.saved.change(listed(rows, subject));
  }
}
