// How long objects of each type lived.
import { data } from '../data';
import { cached, forEachSelected, groupBy, selectionKey } from './selection';

export interface Survival {
  type: string;
  count: number;
  bytes: number;
  alive: number;
  /** The greatest age that was seen. */
  oldest: number;
  /** After each age at which some died: that age, the share that lives on, and how many died. */
  steps: [number, number, number][];
}

/** Kaplan and Meier's estimate: an object that is alive at the end counts as living at least to its age. */
function survivalOf(type: string, indexes: number[]): Survival {
  const { age, alive, count, bytes } = data.lives as NonNullable<typeof data.lives>;
  indexes.sort((a, b) => age[a] - age[b] || alive[a] - alive[b]);
  const sum = (valueOf: (i: number) => number) => indexes.reduce((total, i) => total + valueOf(i), 0);
  const result: Survival = { type, count: sum((i) => count[i]), bytes: sum((i) => bytes[i]), alive: sum((i) => alive[i] * count[i]), oldest: age[indexes[indexes.length - 1]], steps: [] };
  let [atRisk, surviving] = [result.count, 1];
  for (const i of indexes) {
    if (!alive[i]) {
      surviving *= 1 - count[i] / Math.max(atRisk, count[i]);
      const earlier = result.steps.at(-1)?.[0] === age[i] ? result.steps.pop() : undefined;
      result.steps.push([age[i], surviving, count[i] + (earlier?.[2] ?? 0)]);
    }
    atRisk -= count[i];
  }
  return result;
}

/** The age by which that share had died, or Infinity if it had not. */
export const ageAt = ({ steps }: Survival, share: number): number => steps.find(([, surviving]) => surviving <= 1 - share + 1e-9)?.[0] ?? Infinity;

/** Of the objects that were born in the selection, with the most bytes first. */
export const survivals = cached(selectionKey, (): Survival[] => {
  const { lives, types } = data;
  if (!lives || !types) return [];
  const indexes: number[] = [];
  forEachSelected(lives, (i) => indexes.push(i));
  return [...groupBy(indexes, (i) => types[lives.type[i]])].map(([type, own]) => survivalOf(type, own)).sort((a, b) => b.bytes - a.bytes);
});
