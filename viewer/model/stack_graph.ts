import { data } from '../data';
import { Box, type FunctionRow, type Graph, type Link } from './graph';
import type { Shape, Stacks } from './stacks';

/** By stack. */
export interface Weights {
  all: Float64Array;
  /** The part that a function of the program can answer for. */
  ownable: Float64Array;
  counts?: Float64Array;
}

/** The stacks that one box stands for, each with a weight. */
class StackBox extends Box {
  #tiers?: [number, number][];

  constructor(
    fn: number,
    private readonly graph: StackGraph,
    private readonly inverted: boolean,
    private readonly ids: number[],
    private readonly weights: number[],
  ) {
    super(fn, weights.reduce((sum, weight) => sum + weight, 0));
  }

  get tiers(): [number, number][] {
    if (this.#tiers) return this.#tiers;
    const sums = new Map<number, number>();
    this.ids.forEach((id, i) => {
      const tier = this.graph.stacks.tier[id];
      if (tier >= 0 && this.fn >= 0) sums.set(tier, (sums.get(tier) ?? 0) + this.weights[i]);
    });
    return (this.#tiers = [...sums].sort((a, b) => b[1] - a[1]));
  }

  protected expand(): Box[] {
    const { stacks, shape, totals } = this.graph;
    const groups = new Map<number, [number[], number[]]>();
    const add = (id: number, weight: number) => {
      if (id === 0 || weight === 0) return;
      let group = groups.get(stacks.fn[id]);
      if (!group) groups.set(stacks.fn[id], (group = [[], []]));
      group[0].push(id);
      group[1].push(weight);
    };
    this.ids.forEach((id, i) => {
      if (this.inverted) add(this.fn < 0 ? id : shape.parent[id], this.weights[i]);
      else for (let child = shape.firstChild[id]; child !== 0; child = shape.nextSibling[child]) add(child, totals[child]);
    });
    return [...groups].map(([fn, [ids, weights]]) => new StackBox(fn, this.graph, this.inverted, ids, weights));
  }
}

export class StackGraph implements Graph {
  readonly shape: Shape;
  readonly totals: Float64Array;
  readonly total: number;
  readonly #selves: Float64Array;
  readonly #roots = new Map<boolean, Box>();
  #rows?: FunctionRow[];

  constructor(
    readonly unit: string,
    readonly stacks: Stacks,
    private readonly weights: Weights,
    withNative: boolean,
  ) {
    this.shape = stacks.shape(withNative);
    this.#selves = new Float64Array(stacks.size);
    for (let id = 1; id < stacks.size; id++) this.#selves[this.shape.shown[id]] += weights.all[id];
    this.totals = this.#selves.slice();
    for (let id = stacks.size - 1; id > 0; id--) this.totals[this.shape.parent[id]] += this.totals[id];
    this.total = this.totals[0];
  }

  /** For each key below `size`, the weight of the stacks that have a frame with it. Recursion counts once, and -1 is no key. */
  #sumOnce(size: number, keyOf: (id: number) => number): Float64Array {
    const { firstChild, nextSibling } = this.shape;
    const sums = new Float64Array(size);
    const open = new Int32Array(size);
    // A negative entry leaves a frame with that key.
    for (const waiting = [0]; waiting.length > 0; ) {
      const id = waiting.pop() as number;
      if (id < 0) {
        open[~id]--;
        continue;
      }
      const key = id > 0 ? keyOf(id) : -1;
      if (key >= 0) {
        if (open[key]++ === 0) sums[key] += this.totals[id];
        waiting.push(~key);
      }
      for (let child = firstChild[id]; child !== 0; child = nextSibling[child]) {
        if (this.totals[child] > 0) waiting.push(child);
      }
    }
    return sums;
  }

  /** The frame that was running. The type of an object is a frame only in the flame graph. */
  #leafOf(id: number): number {
    return data.functions[this.stacks.fn[id]].isType ? this.stacks.parent[id] : id;
  }

  #ownerOf(id: number): number {
    return this.stacks.managed[id] === 0 ? this.#leafOf(id) : this.stacks.owned[id] ? this.stacks.managed[id] : 0;
  }

  rows(): FunctionRow[] {
    if (this.#rows) return this.#rows;
    const { fn } = this.stacks;
    const totals = this.#sumOnce(data.functions.length, (id) => fn[id]);
    const rows = data.functions.map((_, id) => ({ fn: id, own: 0, self: 0, total: totals[id], count: 0 }));
    for (let id = 1; id < fn.length; id++) {
      if (this.weights.all[id] === 0) continue;
      const leaf = rows[fn[this.#leafOf(id)]];
      leaf.self += this.weights.all[id];
      leaf.count += this.weights.counts?.[id] ?? 0;
      const owner = this.stacks.managed[id] === 0 ? 0 : this.#ownerOf(id);
      if (owner !== 0) rows[fn[owner]].own += this.weights.ownable[id];
    }
    return (this.#rows = rows.filter((row) => row.total > 0 && !data.functions[row.fn].isType));
  }

  root(inverted: boolean): Box {
    if (!this.#roots.has(inverted)) {
      const ids = inverted ? [] : [0];
      for (let id = 1; inverted && id < this.#selves.length; id++) if (this.#selves[id] > 0) ids.push(id);
      this.#roots.set(inverted, new StackBox(-1, this, inverted, ids, inverted ? ids.map((id) => this.#selves[id]) : [this.total]));
    }
    return this.#roots.get(inverted) as Box;
  }

  #links(keyOf: (own: number, above: number) => number): Link[] {
    const { fn } = this.stacks;
    const sums = this.#sumOnce(data.functions.length, (id) => keyOf(fn[id], fn[this.shape.parent[id]]));
    return Array.from(sums, (total, id) => ({ fn: id, total })).filter(({ total }) => total > 0);
  }

  callers(fn: number): Link[] {
    return this.#links((own, above) => (own === fn ? above : -1));
  }

  callees(fn: number): Link[] {
    return this.#links((own, above) => (above === fn ? own : -1));
  }

  lines(fn: number): Map<number, { own: number; total: number }> {
    const { line, fn: functions } = this.stacks;
    const numbers = [...new Set(line.filter((_, id) => functions[id] === fn))];
    const indexes = new Map(numbers.map((number, index) => [number, index]));
    const totals = this.#sumOnce(numbers.length, (id) => (functions[id] === fn ? (indexes.get(line[id]) as number) : -1));
    const sums = new Map(numbers.map((number, index) => [number, { own: 0, total: totals[index] }]));
    const { managed } = data.functions[fn];
    for (let id = 1; id < line.length; id++) {
      const owner = this.weights.all[id] === 0 ? 0 : managed ? this.#ownerOf(id) : this.#leafOf(id);
      const sum = functions[owner] === fn && sums.get(line[owner]);
      if (sum) sum.own += (managed ? this.weights.ownable : this.weights.all)[id];
    }
    return new Map([...sums].filter(([, { total }]) => total > 0));
  }

  covered(functions: boolean[]): number {
    return this.#sumOnce(1, (id) => (functions[this.stacks.fn[id]] ? 0 : -1))[0];
  }
}
