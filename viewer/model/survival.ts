// Computes a survival curve for each type of object in the selection, with the estimator that the terminal uses.
import { ends_before, estimate_survival, has_percentiles, has_reached_percentile, type Life } from 'kaplan_meier';
import { data, type Lives, type Memory } from '../data';
import { state } from '../state';
import { cached, forEachSelected, groupBy, hasRange, selectionKey, sumOf } from './selection';

export interface Survival {
  type: string;
  count: number;
  bytes: number;
  alive: number;
  samples: number;
  /** The greatest age that was seen. */
  oldest: number;
  /** After each age at which some died: that age, the share that lives on, and how many died. */
  steps: [number, number, number][];
}

/** The kind of memory that the current view shows. */
export const shownMemory = (): Memory => (state.view === 'native-lifetimes' ? data.native : data);

/** Exact lifetimes come first, where there are both kinds. */
export const shownLives = (): Lives => shownMemory().lives?.at(state.sampled ? -1 : 0) as Lives;

export const isTimed = ({ precision }: Lives): boolean => precision === 'gc' || precision === 'free';

/** As with --to, a sampled object that outlives the range is alive at its end. */
function lifeOf(lives: Lives, i: number): Life {
  const room = hasRange() && isTimed(lives) ? (state.to - lives.time[i]) * 1000 : Infinity;
  return { length: Math.min(lives.age[i], room), weight: lives.count[i], is_open: lives.alive[i] !== 0 || lives.age[i] >= room };
}

function survivalOf(table: Lives, type: string, indexes: number[]): Survival {
  const lives = indexes.map((i) => lifeOf(table, i));
  lives.sort((a, b) => (ends_before(a, b) ? -1 : Number(ends_before(b, a))));
  const steps: Survival['steps'] = [];
  estimate_survival(lives, ({ length, weight }, surviving) => {
    const earlier = steps.at(-1)?.[0] === length ? steps.pop() : undefined;
    steps.push([length, surviving, weight + (earlier?.[2] ?? 0)]);
  });
  const [count, bytes, samples] = [table.count, table.bytes, table.samples].map((column) => sumOf(indexes, (i) => column[i]));
  return { type, count, bytes, samples, alive: sumOf(lives, ({ weight, is_open }) => (is_open ? weight : 0)), oldest: lives[lives.length - 1].length, steps };
}

export const areMostAlive = ({ alive, count }: Survival): boolean => !has_percentiles(alive, count);

/** The age by which that percentage dies, or Infinity if too few have died to tell. */
export function ageAt(survival: Survival, percent: number): number {
  if (areMostAlive(survival)) return Infinity;
  return survival.steps.find(([, surviving]) => has_reached_percentile(surviving, percent))?.[0] ?? Infinity;
}

/** Of the objects that were born in the selection, with the most bytes first. */
export const survivals = cached(() => `${state.view} ${state.sampled} ${selectionKey()}`, (): Survival[] => {
  const [lives, types] = [shownLives(), shownMemory().types ?? []];
  const indexes: number[] = [];
  forEachSelected(lives, (i) => indexes.push(i));
  return [...groupBy(indexes, (i) => types[lives.type[i]])].map(([type, own]) => survivalOf(lives, type, own)).sort((a, b) => b.bytes - a.bytes);
});
