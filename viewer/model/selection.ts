// Filters the data by the time range and the threads that are selected in the timeline.
import { data, type Rows, type TimedEvent } from '../data';
import { numbersIn, state } from '../state';

export const hasRange = (): boolean => state.to > state.from;
export const isNarrowed = (): boolean => hasRange() || state.threads !== '';

/** It changes when the selection does. */
export const selectionKey = (): string => `${state.from} ${state.to} ${state.threads}`;

export function chosenThreads(): boolean[] {
  const chosen = new Set(numbersIn(state.threads));
  return data.threads.map(({ isKept }, id) => isKept && (chosen.size === 0 || chosen.has(id)));
}

/** The index of the first time that is at least `time`. */
export function firstFrom(times: ArrayLike<number>, time: number): number {
  let [low, high] = [0, times.length];
  while (low < high) {
    const middle = (low + high) >>> 1;
    if (times[middle] < time) low = middle + 1;
    else high = middle;
  }
  return low;
}

export function forEachSelected(rows: Rows<never>, visit: (index: number) => void): void {
  const threads = chosenThreads();
  const end = hasRange() ? firstFrom(rows.time, state.to) : rows.time.length;
  for (let i = hasRange() ? firstFrom(rows.time, state.from) : 0; i < end; i++) {
    if (threads[rows.thread[i]]) visit(i);
  }
}

export function selectedSum(rows: Rows<never>, column: ArrayLike<number>): number {
  let sum = 0;
  forEachSelected(rows, (i) => (sum += column[i]));
  return sum;
}

export function selectedEvents(kind: TimedEvent['kind']): TimedEvent[] {
  const threads = chosenThreads();
  return data.events.filter((event) => event.kind === kind && threads[event.thread] && (!hasRange() || (event.time >= state.from && event.time < state.to)));
}

export const sumOf = <Item>(items: Item[], valueOf: (item: Item) => number): number => items.reduce((sum, item) => sum + valueOf(item), 0);

export function groupBy<Key, Item>(items: Iterable<Item>, keyOf: (item: Item) => Key): Map<Key, Item[]> {
  const groups = new Map<Key, Item[]>();
  for (const item of items) {
    const key = keyOf(item);
    const group = groups.get(key);
    if (group) group.push(item);
    else groups.set(key, [item]);
  }
  return groups;
}

/** Keeps the last result for as long as the key stays the same. */
export function cached<Value>(keyOf: () => string, compute: () => Value): () => Value {
  let last: { key: string; value: Value } | undefined;
  return () => {
    const key = keyOf();
    if (last?.key !== key) last = { key, value: compute() };
    return last.value;
  };
}

export const once = <Value>(compute: () => Value): (() => Value) => cached(() => '', compute);
