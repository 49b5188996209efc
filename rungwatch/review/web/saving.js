// One recording's labels, kept in step with the labels file. Every change is sent at once and can be undone.

const RETRY = 2000; // Milliseconds.
const KEEPALIVE_BYTES = 8000; // Browsers let requests outlive their page only up to 64 KB in all.

/** The answer to a request, or an Error that holds the server's explanation. */
export async function ask(path, value) {
  const body = JSON.stringify(value);
  const options = body && { method: "POST", body, keepalive: body.length < KEEPALIVE_BYTES };
  const response = await fetch(path, options).catch(() => {
    throw new Error("Rungwatch has stopped. Start it again with the same --port.");
  });
  if (!response.ok) throw new Error(await response.text());
  return response.json();
}

export class SavedRows {
  rows = [];
  /** Why the latest changes are not in the file. */
  failure = null;
  onChange = () => {};
  #tab = crypto.randomUUID();
  #outbox = [];
  #answered = 0;
  #done = [];
  #undone = [];
  #retry = 0;

  constructor(path) {
    this.path = path;
  }

  get isSaved() {
    return !this.#outbox.length;
  }

  get canUndo() {
    return this.#done.length > 0;
  }

  get canRedo() {
    return this.#undone.length > 0;
  }

  /** Take up what another tab or program has changed. */
  async refresh() {
    const answered = this.#answered;
    const rows = await ask(this.path);
    if (this.isSaved && answered === this.#answered) this.#adopt(rows);
  }

  change(rows) {
    const edit = { removed: without(this.rows, rows), added: without(rows, this.rows) };
    if (!edit.removed.length && !edit.added.length) return;
    this.#done.push(edit);
    this.#undone = [];
    this.#apply(edit);
  }

  undo() {
    this.#reverse(this.#done, this.#undone);
  }

  redo() {
    this.#reverse(this.#undone, this.#done);
  }

  #reverse(from, to) {
    const edit = from.pop();
    if (!edit) return;
    to.push({ removed: edit.added, added: edit.removed });
    this.#apply(to.at(-1));
  }

  #apply(edit) {
    this.rows = [...without(this.rows, [...edit.removed, ...edit.added]), ...edit.added];
    this.#outbox.push(edit);
    this.#send();
    this.onChange();
  }

  #adopt(rows) {
    const [gone, fresh] = [without(this.rows, rows), without(rows, this.rows)];
    this.rows = [...without(this.rows, gone), ...fresh];
    this.onChange();
  }

  async #send() {
    clearTimeout(this.#retry);
    const [first, edits] = [this.#answered, [...this.#outbox]];
    const last = first + edits.length;
    try {
      const rows = await ask(this.path, { tab: this.#tab, first, edits });
      if (last <= this.#answered) return;
      this.#outbox.splice(0, last - this.#answered);
      [this.#answered, this.failure] = [last, null];
      if (this.isSaved) this.#adopt(rows);
    } catch (error) {
      if (last <= this.#answered) return;
      this.failure = error.message;
      clearTimeout(this.#retry);
      this.#retry = setTimeout(() => this.#send(), RETRY);
      this.onChange();
    }
  }
}

const keyOf = ({ label, start, end, person, subject }) =>
  JSON.stringify([label, start?.toFixed(6), end?.toFixed(6), person, subject?.toLowerCase()]);

function without(rows, unwanted) {
  const keys = new Set(unwanted.map(keyOf));
  return rows.filter((row) => !keys.has(keyOf(row)));
}
