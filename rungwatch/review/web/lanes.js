// From a recording's people to what a timeline draws.

import { unpack } from "review/packing.js";
import { uncovered } from "review/sheet.js";

const MOST_LANES = 8;

export const personName = (name) => (/^\d+$/.test(name) ? `Person ${name}` : name);

export const baseName = (path) => path.split(/[\\/]/).findLast(Boolean) ?? path;

/** A lane for each person. In a crowd, those with the fewest items share the last one. */
export function personLanes(recording, items) {
  const own = new Map(recording.people.map(({ name }) => [name, []]));
  const others = [];
  for (const item of items) (own.get(item.person ?? recording.people[0]?.name) ?? others).push(item);
  const lanes = recording.people.map(({ name, seen }) => ({ name: personName(name), person: name, seen, items: own.get(name) }));
  const crowd = lanes.length > MOST_LANES ? lanes.toSorted((a, b) => b.items.length - a.items.length).slice(MOST_LANES - 1) : [];
  if (lanes.length && !crowd.length && !others.length) return lanes;
  const unseen = uncovered(recording, crowd.flatMap(({ seen }) => seen.map(([start, end]) => ({ start, end }))));
  const rest = {
    name: crowd.length ? `${crowd.length} others` : "Nobody in view",
    seen: uncovered(recording, unseen).map(({ start, end }) => [start, end]),
    items: [...others, ...crowd.flatMap((lane) => lane.items)],
  };
  return [...lanes.filter((lane) => !crowd.includes(lane)), rest];
}

/** One person's distance to each class. `found` and `truth` are ranges with a `label` and a `person`. */
export async function distanceCurves(person, labels, found, truth) {
  if (!person?.curves) return [];
  const { step, time, closeness } = person.curves;
  person.decoded ??= Promise.all([unpack(time, Float64Array), unpack(closeness)]).then(([times, table]) =>
    labels.map((name, column) => {
      const ratio = new Float32Array(times.length);
      for (let row = 0; row < ratio.length; row++) ratio[row] = 1 / Math.max(table[row * labels.length + column], 0.01) - 1;
      return { name, step, time: times, ratio };
    }),
  );
  const ranges = (all, label) =>
    all.filter((each) => each.label === label && (each.person ?? person.name) === person.name).map(({ start, end }) => [start, end]);
  return (await person.decoded).map((curve) => ({ ...curve, found: ranges(found, curve.name), truth: ranges(truth, curve.name) }));
}
