// Building nodes and wording times. Text only ever enters a page as text nodes.

export function el(tag, attributes = {}, ...children) {
  return fill(document.createElement(tag), attributes, children);
}

export function svg(tag, attributes = {}, ...children) {
  return fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
}

function fill(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") node.addEventListener(name.slice(2), value);
    else if (value != null && value !== false) node.setAttribute(name, value === true ? "" : value);
  }
  for (const child of children.flat(Infinity)) if (child != null && child !== false) node.append(child);
  return node;
}

/** A button that shows its shortcut. */
export const keyed = (text, key, attributes) => el("button", attributes, text, el("kbd", { "aria-hidden": "true" }, key));

export const byId = (id) => document.getElementById(id);

export const pageData = () => JSON.parse(byId("page-data").textContent);

export const clamp = (value, low, high) => Math.min(Math.max(value, low), high);

export function download(name, text) {
  // Without a byte-order mark, Excel garbles accents.
  const mark = /[^\0-\x7f]/.test(text) ? "\ufeff" : "";
  const url = URL.createObjectURL(new Blob([mark, text], { type: "text/plain;charset=utf-8" }));
  el("a", { href: url, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(url), 60_000);
}

/** Call `actions[key]` on a key press, unless the user is typing or the focused control needs the key. */
export function shortcuts(target, actions) {
  target.addEventListener("keydown", (event) => {
    const key = (event.ctrlKey || event.metaKey ? "mod+" : "") + event.key.toLowerCase();
    const isTyping = event.target.matches("input:not([type=range], [type=checkbox]), select, textarea");
    const isPressing = ["enter", " "].includes(key) && event.target.matches(":is(button, summary, a):focus-visible");
    if (!Object.hasOwn(actions, key) || event.altKey || event.defaultPrevented || isTyping || isPressing) return;
    event.preventDefault();
    actions[key](event);
  });
}

// A control that was used with a pointer gives up the focus, so that the keys go on being shortcuts.
let isPointing = false;
for (const type of ["pointerdown", "keydown"]) addEventListener(type, () => (isPointing = type !== "keydown"), true);
addEventListener("click", (event) => event.detail && event.target.closest("button")?.blur());
addEventListener("change", (event) => isPointing && event.target.closest("select")?.blur());

export const counted = (count, noun) => `${count} ${noun}${count === 1 ? "" : "s"}`;

const twoDigits = (number) => String(number).padStart(2, "0");

/** A moment on a recording's clock, as 1:02:03.4. Unix time is shown as the time of day in UTC. */
export function clock(seconds, decimals = 1) {
  const [whole, fraction] = Math.abs(seconds).toFixed(decimals).split(".");
  const isUnix = seconds > 9e8;
  const [hours, minutes] = [Math.floor((isUnix ? whole % 86400 : whole) / 3600), Math.floor(whole / 60) % 60];
  const lead = hours || isUnix ? `${hours}:${twoDigits(minutes)}` : minutes;
  return `${seconds < 0 ? "-" : ""}${lead}:${twoDigits(whole % 60)}${fraction ? `.${fraction}` : ""}`;
}

/** A length of time as people say it. */
export function duration(seconds) {
  const [whole, minutes] = [Math.round(seconds), Math.round(seconds / 60)];
  if (whole < 60) return `${seconds.toFixed(seconds > 0 && seconds < 9.95 ? 1 : 0)} s`;
  if (whole < 3600) return `${Math.floor(whole / 60)} min ${twoDigits(whole % 60)} s`;
  return `${Math.floor(minutes / 60)} h ${twoDigits(minutes % 60)} min`;
}
