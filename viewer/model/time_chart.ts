// The flame chart: the samples of one thread in the order of time. Neighbours that share a call path share its boxes.
import { data, type Data } from '../data';
import { state } from '../state';
import { Box, type Flames } from './graph';
import { plainStacks } from './measures';
import { cached, forEachSelected, selectionKey } from './selection';

type Samples = NonNullable<Data['samples']>;

/** A pause without samples ends every box, if it is longer than both so many samples and this part of the chart. */
const GAP_IN_SAMPLES = 4;
const GAP_IN_CHART = 1 / 200;
/** The recorder adds this time up and writes it now and then, so it has no place in the order. */
const TIMELESS = new Set(['[jitscope]', '[kernel]', '[brief waits]']);

/** The samples from `first` up to `end`, at one depth. */
class ChartBox extends Box {
  #tiers?: [number, number][];

  constructor(
    fn: number,
    private readonly chart: TimeChart,
    private readonly depth: number,
    private readonly first: number,
    private readonly end: number,
  ) {
    super(fn, chart.sums[end] - chart.sums[first]);
  }

  override get key(): number {
    return this.chart.rows[this.first];
  }

  override get span(): [number, number] {
    return [this.chart.starts[this.first], this.chart.ends[this.end - 1]];
  }

  /** From a few evenly spaced samples, since a box can have a million. */
  get tiers(): [number, number][] {
    if (this.#tiers) return this.#tiers;
    const { chart, first, end, depth } = this;
    const picks = depth === 0 ? 0 : Math.min(end - first, 50);
    const sums = new Map<number, number>();
    for (let pick = 0; pick < picks; pick++) {
      const tier = data.stacks.tier[chart.frameOf(first + Math.floor((pick * (end - first)) / picks), depth)];
      sums.set(tier, (sums.get(tier) ?? 0) + this.value / picks);
    }
    return (this.#tiers = [...sums].sort((a, b) => b[1] - a[1]));
  }

  mayLeadTo(functions: boolean[]): boolean {
    const { above } = plainStacks().marks(functions);
    return this.chart.leaves.subarray(this.first, this.end).some((id) => above[id] === 1);
  }

  protected expand(): Box[] {
    const { chart, depth } = this;
    const { shared, depths, leaves } = chart;
    const boxes: Box[] = [];
    for (let first = this.first, end = first; first < this.end; first = end) {
      do end++;
      while (end < this.end && shared[end] > depth);
      if (depths[leaves[first]] > depth) boxes.push(new ChartBox(data.stacks.fn[chart.frameOf(first, depth + 1)], chart, depth + 1, first, end));
    }
    return boxes;
  }
}

export class TimeChart implements Flames {
  readonly unit = data.unit;
  readonly total: number;
  /** These are by sample: its stack as shown, its span, and the weight before it. */
  readonly leaves: Int32Array;
  readonly starts: Float64Array;
  readonly ends: Float64Array;
  readonly sums: Float64Array;
  /** How many outer functions a sample shares with the one before. */
  readonly shared: Int32Array;
  /** By stack. */
  readonly depths: Int32Array;
  readonly #parent: Int32Array;
  readonly #root: Box;

  /** `rows` index the samples. */
  constructor(
    readonly thread: number,
    readonly rows: number[],
    withNative: boolean,
  ) {
    const { stack, time, weight } = data.samples as Samples;
    const shape = plainStacks().shape(withNative);
    const parent = (this.#parent = shape.parent);
    const depths = (this.depths = new Int32Array(parent.length));
    for (let id = 1; id < depths.length; id++) depths[id] = depths[parent[id]] + 1;
    const leaves = (this.leaves = Int32Array.from(rows, (row) => shape.shown(stack[row])));
    const [starts, ends, sums] = ([this.starts, this.ends, this.sums] = [0, 0, 1].map((more) => new Float64Array(rows.length + more)));
    this.shared = new Int32Array(rows.length);
    const length = rows.length > 0 ? time[rows[rows.length - 1]] - time[rows[0]] : 0;
    rows.forEach((row, i) => {
      // A sample stands for the time before it. One that measures no time gets the mean distance.
      const width = this.unit === 'ns' ? weight[row] / 1000 : Math.max(length / rows.length, 1);
      starts[i] = Math.max(time[row] - width, i > 0 ? ends[i - 1] : 0);
      ends[i] = this.unit === 'ns' ? starts[i] + width : Math.max(time[row], starts[i] + 1);
      sums[i + 1] = sums[i] + weight[row];
      if (i > 0 && starts[i] - ends[i - 1] <= Math.max(GAP_IN_SAMPLES * width, GAP_IN_CHART * length)) this.shared[i] = this.#sharedDepth(leaves[i - 1], leaves[i]);
    });
    this.total = sums[rows.length];
    this.#root = new ChartBox(-1, this, 0, 0, rows.length);
  }

  #above(id: number, depth: number): number {
    while (this.depths[id] > depth) id = this.#parent[id];
    return id;
  }

  /** Stacks also differ by line and tier, which must not part two boxes. */
  #sharedDepth(one: number, other: number): number {
    let shared = Math.min(this.depths[one], this.depths[other]);
    for (let a = this.#above(one, shared), b = this.#above(other, shared); a !== b; a = this.#parent[a], b = this.#parent[b]) {
      if (data.stacks.fn[a] !== data.stacks.fn[b]) shared = this.depths[a] - 1;
    }
    return shared;
  }

  frameOf(sample: number, depth: number): number {
    return this.#above(this.leaves[sample], depth);
  }

  root(): Box {
    return this.#root;
  }

  covered(functions: boolean[]): number {
    const isOn = new Uint8Array(this.depths.length);
    for (let id = 1; id < isOn.length; id++) isOn[id] = functions[data.stacks.fn[id]] ? 1 : isOn[this.#parent[id]];
    return this.leaves.reduce((sum, id, i) => sum + isOn[id] * (this.sums[i + 1] - this.sums[i]), 0);
  }
}

/** Of the busiest thread in the selection. */
export const timeChart = cached(() => `${selectionKey()} ${state.native}`, () => {
  const samples = data.samples as Samples;
  const idle = data.tiers.findIndex(({ name }) => name === 'waiting');
  const threads = data.threads.map((_, thread) => ({ thread, rows: [] as number[], weight: 0 }));
  const isTimeless = data.functions.map(({ name }) => TIMELESS.has(name));
  forEachSelected(samples, (i) => {
    if (isTimeless[data.stacks.fn[samples.stack[i]]]) return;
    threads[samples.thread[i]].rows.push(i);
    if (samples.tier[i] !== idle) threads[samples.thread[i]].weight += samples.weight[i];
  });
  const [{ thread, rows }] = threads.sort((a, b) => b.weight - a.weight || b.rows.length - a.rows.length);
  return new TimeChart(thread, rows, state.native);
});
