// The types of allocated objects. In a graph, each is a frame below the function that allocates it.
import { data, type Memory } from '../data';
import { forEachSelected } from './selection';
import { type Leaf, Stacks } from './stacks';

const known = new Map<Memory, Map<string, number>>();

/** For the name of each type, the function that stands for it. */
export function typeFunctions(memory: Memory): Map<string, number> {
  const functions = known.get(memory) ?? new Map<string, number>();
  if (known.has(memory)) return functions;
  for (const name of new Set(memory.types)) functions.set(name, data.functions.push({ name, file: 0, line: 0, managed: false, isType: true }) - 1);
  known.set(memory, functions);
  return functions;
}

/** The stacks with a leaf for each type, and the leaf of each row. */
export function typedStacks(memory: Memory, rows: Record<'stack' | 'type', ArrayLike<number>> & { site?: ArrayLike<number> }): { stacks: Stacks; leaves: number[] } {
  const functions = (memory.types ?? []).map((name) => typeFunctions(memory).get(name) as number);
  const indexes = new Map<number, number>();
  const added: Leaf[] = [];
  const leaves = Array.from(rows.stack, (stack, i) => {
    const key = stack * functions.length + rows.type[i];
    if (!indexes.has(key)) indexes.set(key, added.push([stack, functions[rows.type[i]], rows.site?.[i] ?? stack]) - 1);
    return data.stacks.up.length + (indexes.get(key) as number);
  });
  return { stacks: new Stacks(added), leaves };
}

export interface Site {
  fn: number;
  bytes: number;
  count: number;
  samples: number;
}

/** The functions that allocate these types in the selection, with the most bytes first. */
export function sitesOf({ allocations, types }: Memory, wanted: string[]): Site[] {
  if (!allocations || !types) return [];
  const sites = new Map<number, Site>();
  forEachSelected(allocations, (i) => {
    if (!wanted.includes(types[allocations.type[i]])) return;
    const fn = data.stacks.fn[allocations.site[i]];
    const site = sites.get(fn) ?? { fn, bytes: 0, count: 0, samples: 0 };
    for (const column of ['bytes', 'count', 'samples'] as const) site[column] += allocations[column][i];
    sites.set(fn, site);
  });
  return [...sites.values()].sort((a, b) => b.bytes - a.bytes);
}
