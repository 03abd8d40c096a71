// Computes a survival curve for each type of object in the selection, with the estimator that the terminal uses.
import { ends_before, estimate_survival, has_reached_percentile } from 'kaplan_meier';
import { data, type Memory } from '../data';
import { state } from '../state';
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

/** The kind of memory that the current view shows. */
export const shownMemory = (): Memory => (state.view === 'native-lifetimes' ? data.native : data);

function survivalOf(type: string, indexes: number[]): Survival {
  const { age, alive, count, bytes } = shownMemory().lives as NonNullable<typeof data.lives>;
  const lives = indexes.map((i) => ({ length: age[i], weight: count[i], is_open: alive[i] !== 0 }));
  lives.sort((a, b) => (ends_before(a, b) ? -1 : Number(ends_before(b, a))));
  const steps: Survival['steps'] = [];
  estimate_survival(lives, ({ length, weight }, surviving) => {
    const earlier = steps.at(-1)?.[0] === length ? steps.pop() : undefined;
    steps.push([length, surviving, weight + (earlier?.[2] ?? 0)]);
  });
  const sum = (valueOf: (i: number) => number) => indexes.reduce((total, i) => total + valueOf(i), 0);
  return { type, count: sum((i) => count[i]), bytes: sum((i) => bytes[i]), alive: sum((i) => alive[i] * count[i]), oldest: lives[lives.length - 1].length, steps };
}

/** The age by which that percentage had died, or Infinity if it had not. */
export const ageAt = ({ steps }: Survival, percent: number): number => steps.find(([, surviving]) => has_reached_percentile(surviving, percent))?.[0] ?? Infinity;

/** Of the objects that were born in the selection, with the most bytes first. */
export const survivals = cached(() => `${state.view} ${selectionKey()}`, (): Survival[] => {
  const { lives, types } = shownMemory();
  if (!lives || !types) return [];
  const indexes: number[] = [];
  forEachSelected(lives, (i) => indexes.push(i));
  return [...groupBy(indexes, (i) => types[lives.type[i]])].map(([type, own]) => survivalOf(type, own)).sort((a, b) => b.bytes - a.bytes);
});
