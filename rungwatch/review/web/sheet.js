// One recording's rows of a labels file: {label, start, end, person, subject}.
// Time that no row covers is ordinary activity, so whatever nobody has looked at needs a "?" row.
// Each function returns new rows and leaves the old ones as they were.

export const UNREVIEWED = "?";
export const MIN_OVERLAP = 0.3; // As in scoring.
const SLIVER = 0.002; // Seconds: what rounding leaves over.

export const isAction = (row) => row.label != null && row.label !== UNREVIEWED;

export const toMilliseconds = (time) => Math.round(time * 1000) / 1000;

export const shared = (a, b) => Math.min(a.end, b.end) - Math.max(a.start, b.start);

/** Intersection over union. */
export const overlap = (a, b) => shared(a, b) / (Math.max(a.end, b.end) - Math.min(a.start, b.start));

/** A row without times speaks of the whole recording. */
export const timed = (row, { start, end }) => (row.start == null ? { ...row, start, end } : row);

export const allUnreviewed = (recording) => withUnreviewed([], recording);

export function withUnreviewed(rows, { start, end }, person = null) {
  const touches = (row) =>
    row.label === UNREVIEWED && row.start != null && row.person === person && shared(row, { start, end }) >= -SLIVER;
  const joined = rows.filter(touches);
  const row = {
    label: UNREVIEWED,
    start: Math.min(Math.floor(start * 1000 + 1e-3) / 1000, ...joined.map((other) => other.start)),
    end: Math.max(Math.ceil(end * 1000 - 1e-3) / 1000, ...joined.map((other) => other.end)),
    person,
    subject: joined[0]?.subject ?? null,
  };
  return [...rows.filter((other) => !joined.includes(other)), row];
}

/** Say that a range holds nothing but its labels. With a `person`, the others in view stay unreviewed. */
export function withReviewed(rows, recording, range, person = null) {
  const [start, end] = [toMilliseconds(range.start), toMilliseconds(range.end)];
  return rows.flatMap((given) => {
    const row = timed(given, recording);
    const isTheirs = person == null || row.person == null || row.person === person;
    if (row.label !== UNREVIEWED || !isTheirs || shared(row, { start, end }) <= 0) return [given];
    const inside = { ...row, start: Math.max(row.start, start), end: Math.min(row.end, end) };
    const others = person != null && row.person == null ? inView(recording, inside).filter((name) => name !== person) : [];
    const parts = [{ ...row, end: start }, ...others.map((name) => ({ ...inside, person: name })), { ...row, start: end }];
    return parts.filter((part) => part.end - part.start > SLIVER);
  });
}

/** The people who are seen during a range, the one who is seen longest first. */
export function inView({ people }, range) {
  const seconds = ({ seen }) => seen.reduce((sum, [start, end]) => sum + Math.max(shared(range, { start, end }), 0), 0);
  const present = people.map((person) => [seconds(person), person.name]).filter(([time]) => time > 0);
  return present.sort(([a], [b]) => b - a).map(([, name]) => name);
}

/** The parts of a range that none of `others` covers. */
export function uncovered({ start, end }, others) {
  const gaps = [];
  for (const other of others.toSorted((a, b) => a.start - b.start)) {
    gaps.push({ start, end: Math.min(other.start, end) });
    start = Math.max(start, other.end);
  }
  return [...gaps, { start, end }].filter((gap) => gap.end - gap.start > SLIVER);
}

/** A recording with nothing to mark still needs a row, or it would not be listed at all. */
export function listed(rows, subject) {
  const marks = rows.filter((row) => row.label != null);
  const isNeeded = !marks.length || (subject && !marks.some((row) => row.subject));
  const own = rows.find((row) => row.label == null && row.subject === subject);
  return isNeeded ? [...marks, own ?? { label: null, start: null, end: null, person: null, subject }] : marks;
}

/** A labels file, from rows that also have a `recording`. A cell never begins as a spreadsheet's formula does. */
export function labelsTable(rows) {
  const columns = ["recording", "start", "end", "label", "subject", "person"];
  const cell = (value) => {
    if (typeof value !== "string") return value ?? "";
    const text = value.replace(/^[=+\-@\t\r]/, "'$&");
    return /[",;\r\n]/.test(text) ? `"${text.replaceAll('"', '""')}"` : text;
  };
  return [columns, ...rows.map((row) => columns.map((name) => cell(row[name])))].map((line) => `${line}\n`).join("");
}
