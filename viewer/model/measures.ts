// Lists the measures that the profile has, and builds the graph of each for the current selection.
import { data, type Data, type MeasureId, type Memory } from '../data';
import { state } from '../state';
import { CallGraph } from './call_graph';
import type { Graph } from './graph';
import { cached, forEachSelected, once, selectionKey } from './selection';
import { StackGraph, type Weights } from './stack_graph';
import { Stacks } from './stacks';
import { typedStacks, typeFunctions } from './types';

export interface Measure {
  id: MeasureId;
  title: string;
  /** For the two kinds of allocations. */
  memory?: Memory;
  graph(withNative: boolean): Graph;
}

export const plainStacks = once(() => new Stacks());

function stackGraphs(unit: () => string, stacks: () => Stacks, weigh: () => Weights): (withNative: boolean) => StackGraph {
  const weights = cached(selectionKey, weigh);
  const graphs = [false, true].map((withNative) => cached(selectionKey, () => new StackGraph(unit(), stacks(), weights(), withNative)));
  return (withNative) => graphs[Number(withNative)]();
}

/** Another tool's file may have added its samples up. */
export const knowsSampleCounts = (): boolean => data.imported === '' && data.measure !== 'samples';

/** Only if the profile has samples. */
export const sampledGraph = stackGraphs(() => data.unit, plainStacks, () => {
  const rows = data.samples as NonNullable<Data['samples']>;
  const { stack, tier, weight, count } = rows;
  const { owned, size } = plainStacks();
  const gc = data.tiers.findIndex(({ name }) => name === 'gc');
  const [all, samples] = [0, 1].map(() => new Float64Array(size));
  const collecting = new Map<number, number>();
  forEachSelected(rows, (i) => {
    all[stack[i]] += weight[i];
    samples[stack[i]] += count[i];
    if (tier[i] === gc && owned[stack[i]]) collecting.set(stack[i], (collecting.get(stack[i]) ?? 0) + weight[i]);
  });
  return { all, collecting, samples: knowsSampleCounts() ? samples : undefined };
});

function ofAllocations(memory: Memory, id: MeasureId, title: string): Measure[] {
  const rows = memory.allocations;
  if (!rows) return [];
  // Every graph must see the same functions, so the types join them now.
  typeFunctions(memory);
  const typed = once(() => typedStacks(memory, rows));
  const graph = stackGraphs(() => 'bytes', () => typed().stacks, () => {
    const { stacks, leaves } = typed();
    const [all, counts, samples] = [0, 1, 2].map(() => new Float64Array(stacks.size));
    forEachSelected(rows, (i) => {
      all[leaves[i]] += rows.bytes[i];
      counts[leaves[i]] += rows.count[i];
      samples[leaves[i]] += rows.samples[i];
    });
    return { all, counts, samples: data.imported === '' && samples.some((each) => each > 0) ? samples : undefined };
  });
  return [{ id, title, memory, graph }];
}

export const measures = once((): Measure[] => {
  const { samples, calls } = data;
  const titles = new Map([['cpu', 'CPU time'], ['wall', 'Wall time'], ['samples', 'Samples']]);
  const all: Measure[] = samples ? [{ id: 'samples', title: titles.get(data.measure) ?? data.measure, graph: sampledGraph }] : [];
  if (calls?.isTimed) all.push({ id: 'calls', title: 'Calls', graph: cached(selectionKey, () => new CallGraph(calls, () => samples && sampledGraph(false))) });
  return [...all, ...ofAllocations(data, 'allocations', 'Allocations'), ...ofAllocations(data.native, 'native', 'Native allocations')];
});

export const measureOf = (wanted: string): Measure | undefined => measures().find(({ id }) => id === wanted);

export const currentMeasure = (): Measure => (state.view === 'chart' ? undefined : measureOf(state.measure || data.opening)) ?? measures()[0];

/** Whether there is both the program's own code and other code, so that hiding the second means something. */
export const hasBothKinds = once(() => data.functions.some(({ managed }) => managed) && data.functions.some(({ managed, isType }) => !managed && !isType));

export const currentGraph = (): Graph => currentMeasure().graph(state.native);
