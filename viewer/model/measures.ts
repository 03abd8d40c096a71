// Lists the measures that the profile has, and builds the graph of each for the current selection.
import { data, type Data } from '../data';
import { state } from '../state';
import { CallGraph } from './call_graph';
import type { Graph } from './graph';
import { cached, forEachSelected, selectionKey } from './selection';
import { StackGraph, type Weights } from './stack_graph';
import { Stacks } from './stacks';

export interface Measure {
  id: 'samples' | 'calls' | 'allocations' | 'native';
  title: string;
  graph(withNative: boolean): Graph;
}

const once = <Value>(compute: () => Value) => cached(() => '', compute);

function stackGraphs(unit: string, stacks: () => Stacks, weigh: () => Weights): Measure['graph'] {
  const weights = cached(selectionKey, weigh);
  const graphs = [false, true].map((withNative) => cached(selectionKey, () => new StackGraph(unit, stacks(), weights(), withNative)));
  return (withNative) => graphs[Number(withNative)]();
}

function ofSamples(rows: NonNullable<Data['samples']>): Measure {
  const stacks = once(() => new Stacks());
  const gc = data.tiers.findIndex(({ name }) => name === 'gc');
  const graph = stackGraphs(data.unit, stacks, () => {
    const { stack, tier, weight } = rows;
    const { owned, size } = stacks();
    const all = new Float64Array(size);
    const collecting = new Map<number, number>();
    forEachSelected(rows, (i) => {
      all[stack[i]] += weight[i];
      if (tier[i] === gc && owned[stack[i]]) collecting.set(stack[i], (collecting.get(stack[i]) ?? 0) + weight[i]);
    });
    return { all, collecting };
  });
  const titles = new Map([['cpu', 'CPU time'], ['wall', 'Wall time'], ['samples', 'Samples']]);
  return { id: 'samples', title: titles.get(data.measure) ?? data.measure, graph };
}

/** Each type becomes a frame below the function that allocates it. */
function ofAllocations(rows: NonNullable<Data['allocations']>, types: string[], id: Measure['id'], title: string): Measure {
  const firstType = data.functions.length;
  for (const name of types) data.functions.push({ name, file: 0, line: 0, managed: false, isType: true });
  const typed = once(() => {
    const known = new Map<number, number>();
    const pairs: [number, number][] = [];
    const indexes = Array.from(rows.stack, (stack, i) => {
      const key = stack * types.length + rows.type[i];
      if (!known.has(key)) known.set(key, pairs.push([stack, firstType + rows.type[i]]) - 1);
      return known.get(key) as number;
    });
    const stacks = new Stacks(pairs);
    return { stacks, leaves: indexes.map((index) => stacks.firstLeaf + index) };
  });
  const graph = stackGraphs('bytes', () => typed().stacks, () => {
    const { stacks, leaves } = typed();
    const [all, counts] = [0, 1].map(() => new Float64Array(stacks.size));
    forEachSelected(rows, (i) => {
      all[leaves[i]] += rows.bytes[i];
      counts[leaves[i]] += rows.count[i];
    });
    return { all, counts };
  });
  return { id, title, graph };
}

export const measures = once(() => {
  const { samples, calls, allocations, types, native } = data;
  const sampled = samples && ofSamples(samples);
  const all: Measure[] = sampled ? [sampled] : [];
  if (calls?.isTimed) all.push({ id: 'calls', title: 'Calls', graph: cached(selectionKey, () => new CallGraph(calls, () => sampled?.graph(false))) });
  if (allocations && types) all.push(ofAllocations(allocations, types, 'allocations', 'Allocations'));
  if (native.allocations && native.types) all.push(ofAllocations(native.allocations, native.types, 'native', 'Native allocations'));
  return all;
});

export const currentMeasure = (): Measure => measures().find(({ id }) => id === state.measure) ?? measures()[0];

/** Whether there is both the program's own code and other code, so that hiding the second means something. */
export const hasBothKinds = once(() => data.functions.some(({ managed }) => managed) && data.functions.some(({ managed, isType }) => !managed && !isType));

export const currentGraph = (): Graph => currentMeasure().graph(state.native);
