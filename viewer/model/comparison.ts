// The comparison of old and new runs, and its differential flame graph.
import { type Change, type ChangeRow, type Comparison, data } from '../data';
import { state } from '../state';
import { Box, type Flames } from './graph';
import { currentMeasure, measureOf, plainStacks } from './measures';
import { cached, groupBy, isNarrowed, sumOf } from './selection';
import { StackGraph } from './stack_graph';
import { typedStacks } from './types';

export const currentComparison = (): Comparison | undefined => data.comparisons.find(({ measure }) => measure === currentMeasure().id);

/** The timeline is that of one run, so a selection has no counterpart in the others. */
export const shownComparison = (): Comparison | undefined => (state.plain || isNarrowed() || state.view === 'chart' ? undefined : currentComparison());

const rowsByName = cached(() => currentMeasure().id, () => groupBy(currentComparison()?.rows ?? [], ({ fn }) => data.functions[fn].name));

/** The rows that count a function. Functions of one name in one file share their rows. */
export const changesOf = (fn: number): ChangeRow[] => (rowsByName().get(data.functions[fn].name) ?? []).filter((row) => data.functions[row.fn].file === data.functions[fn].file);

/** It stands for one path in every run. `parts` has that path's box in each of the graph's `parts`, if there is one. */
class ChangeBox extends Box {
  constructor(
    fn: number,
    private readonly graph: ChangeGraph,
    private readonly parts: (Box | undefined)[],
  ) {
    super(fn, graph.widthOf(parts.map((part) => part?.value ?? 0)));
  }

  readonly tiers = [];

  override get change(): Change {
    return this.fn < 0 ? this.graph.comparison.total : this.graph.judge(this.parts.map((part) => part?.value ?? 0));
  }

  mayLeadTo(functions: boolean[]): boolean {
    return this.parts.some((part) => part?.mayLeadTo(functions));
  }

  protected expand(): Box[] {
    const byFunction = new Map<number, (Box | undefined)[]>();
    this.parts.forEach((part, i) => {
      for (const child of part?.children ?? []) {
        const parts = byFunction.get(child.fn) ?? this.parts.map((): Box | undefined => undefined);
        parts[i] = child;
        byFunction.set(child.fn, parts);
      }
    });
    return [...byFunction].map(([fn, parts]) => new ChangeBox(fn, this.graph, parts)).filter(({ value }) => value > 0);
  }
}

const mean = (values: number[]) => sumOf(values, (value) => value) / values.length;

class ChangeGraph implements Flames {
  readonly unit: string;
  readonly total: number;
  /** The values of each run, and then their variances. */
  readonly #parts: StackGraph[];
  /** Of all boxes of all runs. */
  readonly #area: number;
  readonly #roots: Box[] = [];

  constructor(
    readonly comparison: Comparison,
    withNative: boolean,
    private readonly hasOldWidths: boolean,
  ) {
    const { stacks: rows, oldRuns, newRuns, unit, measure } = comparison;
    const memory = measureOf(measure)?.memory;
    const { stacks, leaves } = memory ? typedStacks(memory, rows) : { stacks: plainStacks(), leaves: rows.stack };
    const runs = oldRuns + newRuns;
    const weights = Array.from({ length: 2 * runs }, () => new Float64Array(stacks.size));
    for (let i = 0; i < leaves.length; i++) {
      weights[rows.run[i]][leaves[i]] += rows.value[i];
      weights[runs + rows.run[i]][leaves[i]] += rows.variance[i];
    }
    this.unit = unit;
    this.#parts = weights.map((all) => new StackGraph(unit, stacks, { all }, withNative));
    this.#area = sumOf(this.#parts.slice(0, runs), ({ totals }) => totals.reduce((sum, total) => sum + total, 0));
    this.total = this.widthOf(this.#parts.map(({ total }) => total));
  }

  #sides(amounts: number[]): [number[], number[]] {
    const { oldRuns, newRuns } = this.comparison;
    return [amounts.slice(0, oldRuns), amounts.slice(oldRuns, oldRuns + newRuns)];
  }

  widthOf(amounts: number[]): number {
    return mean(this.#sides(amounts)[this.hasOldWidths ? 0 : 1]);
  }

  /** As `diff` judges a row. The boxes share the risk of a false alarm by their widths. */
  judge(amounts: number[]): Change {
    const { oldRuns, newRuns, factors } = this.comparison;
    const runs = oldRuns + newRuns;
    const sides = this.#sides(amounts);
    const [old, now] = sides.map(mean);
    const samplingError = Math.sqrt(sumOf(this.#sides(amounts.slice(runs)), (variances) => mean(variances) / variances.length));
    const squares = sumOf(sides, (side) => sumOf(side, (value) => (value - mean(side)) ** 2));
    const spreadError = runs > 2 ? Math.sqrt((squares / (runs - 2)) * (1 / oldRuns + 1 / newRuns)) : 0;
    const halvings = Math.ceil(Math.log2(this.#area / (old * oldRuns + now * newRuns)));
    const { spread, sampling } = factors[Math.max(0, Math.min(halvings, factors.length - 1))];
    const noise = Math.max(spread * spreadError, sampling * samplingError);
    return { old, new: now, change: now - old, noise, significant: Math.abs(now - old) > noise };
  }

  root(inverted: boolean): Box {
    return (this.#roots[Number(inverted)] ??= new ChangeBox(-1, this, this.#parts.map((part) => part.root(inverted))));
  }

  covered(functions: boolean[]): number {
    return this.widthOf(this.#parts.map((part) => part.covered(functions)));
  }
}

const changeGraph = cached(() => `${currentMeasure().id} ${state.native} ${state.oldWidths}`, () => new ChangeGraph(currentComparison() as Comparison, state.native, state.oldWidths));

/** Calls are compared by function and not by path, so they keep the graph of the new run. */
export const hasChangeGraph = (): boolean => shownComparison() !== undefined && currentMeasure().id !== 'calls';

export const currentFlames = (): Flames => (hasChangeGraph() ? changeGraph() : currentMeasure().graph(state.native));
