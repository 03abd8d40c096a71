// A Graph built from weighted stacks, such as those of samples and allocations.
import { data } from '../data';
import { Box, type FunctionRow, type Graph, type Link } from './graph';
import { sumOf } from './selection';
import type { Shape, Stacks } from './stacks';

/** By stack. */
export interface Weights {
  all: Float64Array;
  /** The part during a collection, which no function of the program answers for. */
  collecting?: Map<number, number>;
  counts?: Float64Array;
  /** Only if the weights are estimates. */
  samples?: Float64Array;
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
      const { tier, firstLeaf } = this.graph.stacks;
      if (id < firstLeaf && this.fn >= 0) sums.set(tier[id], (sums.get(tier[id]) ?? 0) + this.weights[i]);
    });
    return (this.#tiers = [...sums].sort((a, b) => b[1] - a[1]));
  }

  override get ownAndSelf(): [number, number] | undefined {
    return this.inverted || this.fn < 0 ? undefined : this.graph.ownAndSelf(this.ids);
  }

  mayLeadTo(functions: boolean[]): boolean {
    const marks = this.graph.stacks.marks(functions)[this.inverted ? 'above' : 'below'];
    return this.ids.some((id) => marks[id] === 1);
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
  #owns?: Float64Array;
  #samples?: StackGraph;
  #marked?: { fn: number; marks: Uint8Array };

  constructor(
    readonly unit: string,
    readonly stacks: Stacks,
    private readonly weights: Weights,
    withNative: boolean,
  ) {
    const shape = (this.shape = stacks.shape(withNative));
    const { all } = weights;
    const selves = (this.#selves = withNative ? all : new Float64Array(stacks.size));
    for (let id = 1; !withNative && id < all.length; id++) if (all[id] > 0) selves[shape.shown(id)] += all[id];
    const totals = (this.totals = selves.slice());
    const { parent } = shape;
    for (let id = totals.length - 1; id > 0; id--) totals[parent[id]] += totals[id];
    this.total = totals[0];
  }

  get samples(): StackGraph | undefined {
    const all = this.weights.samples;
    return all && (this.#samples ??= new StackGraph('count', this.stacks, { all }, this.shape.withNative));
  }

  /** For each key below `size`, the weight of the stacks that have a frame with it. Recursion counts once, and -1 is no key. */
  #sumOnce(size: number, keyOf: (id: number) => number, within?: Uint8Array): Float64Array {
    const { totals } = this;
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
        if (open[key]++ === 0) sums[key] += totals[id];
        waiting.push(~key);
      }
      if (within?.[id] === 0) continue;
      for (let child = firstChild[id]; child !== 0; child = nextSibling[child]) {
        if (totals[child] > 0) waiting.push(child);
      }
    }
    return sums;
  }

  /** Marks the stacks that end in a function or lead to it, which are usually few. */
  #leadingTo(wanted: number): Uint8Array {
    if (this.#marked?.fn === wanted) return this.#marked.marks;
    const { fn, parent, size } = this.stacks;
    const marks = new Uint8Array(size);
    for (let id = size - 1; id > 0; id--) if (marks[id] === 1 || fn[id] === wanted) marks[id] = marks[parent[id]] = 1;
    this.#marked = { fn: wanted, marks };
    return marks;
  }

  /** Calls `visit` for each stack with a weight, with the frame that ran and the frame that answers for it, or 0. */
  forEachWeight(visit: (id: number, leaf: number, owner: number) => void): void {
    const { stacks } = this;
    const { all } = this.weights;
    for (let id = 1; id < all.length; id++) {
      // The type of an object is a frame only in the flame graph.
      if (all[id] > 0) visit(id, id < stacks.firstLeaf ? id : stacks.parent[id], stacks.owner(id));
    }
  }

  /** The part of a stack's weight that its owner answers for. */
  ownable(id: number): number {
    return this.weights.all[id] - (this.weights.collecting?.get(id) ?? 0);
  }

  ownAndSelf(ids: number[]): [number, number] {
    const owns = this.#owns ?? new Float64Array(this.stacks.size);
    if (!this.#owns) this.forEachWeight((id, _, owner) => (owns[owner] += this.ownable(id)));
    this.#owns = owns;
    return [sumOf(ids, (id) => owns[id]), sumOf(ids, (id) => this.weights.all[id])];
  }

  rows(): FunctionRow[] {
    if (this.#rows) return this.#rows;
    const { fn } = this.stacks;
    const { all, counts, samples } = this.weights;
    const total = this.#sumOnce(data.functions.length, (id) => fn[id]);
    const rows = data.functions.map((_, id) => ({ fn: id, own: 0, self: 0, total: total[id], count: 0, samples: 0 }));
    const addOwn = (row: (typeof rows)[number], id: number) => {
      row.own += this.ownable(id);
      row.count += counts?.[id] ?? 0;
      row.samples += samples?.[id] ?? 0;
    };
    this.forEachWeight((id, leaf, owner) => {
      rows[fn[leaf]].self += all[id];
      if (owner !== 0) addOwn(rows[fn[owner]], id);
      if (leaf !== id) addOwn(rows[fn[id]], id);
    });
    return (this.#rows = rows.filter((row) => row.total > 0));
  }

  root(inverted: boolean): Box {
    if (!this.#roots.has(inverted)) {
      const ids = inverted ? [] : [0];
      for (let id = 1; inverted && id < this.#selves.length; id++) if (this.#selves[id] > 0) ids.push(id);
      this.#roots.set(inverted, new StackBox(-1, this, inverted, ids, inverted ? ids.map((id) => this.#selves[id]) : [this.total]));
    }
    return this.#roots.get(inverted) as Box;
  }

  #links(wanted: number, keyOf: (own: number, above: number) => number): Link[] {
    const { fn } = this.stacks;
    const { parent } = this.shape;
    const sums = this.#sumOnce(data.functions.length, (id) => keyOf(fn[id], parent[id] > 0 ? fn[parent[id]] : -1), this.#leadingTo(wanted));
    return Array.from(sums, (total, id) => ({ fn: id, total })).filter(({ total }) => total > 0);
  }

  callers(fn: number): Link[] {
    return this.#links(fn, (own, above) => (own === fn ? above : -1));
  }

  callees(fn: number): Link[] {
    return this.#links(fn, (own, above) => (above === fn ? own : -1));
  }

  lines(wanted: number): Map<number, { own: number; total: number }> {
    const { line, fn, firstLeaf } = this.stacks;
    const indexes = new Map<number, number>();
    for (let id = 1; id < firstLeaf; id++) if (fn[id] === wanted && !indexes.has(line[id])) indexes.set(line[id], indexes.size);
    const indexOf = (id: number) => (id > 0 && fn[id] === wanted ? (indexes.get(line[id]) as number) : -1);
    const total = this.#sumOnce(indexes.size, indexOf, this.#leadingTo(wanted));
    const own = new Float64Array(indexes.size);
    const { managed } = data.functions[wanted];
    this.forEachWeight((id, leaf, owner) => {
      const index = indexOf(managed ? owner : leaf);
      if (index >= 0) own[index] += managed ? this.ownable(id) : this.weights.all[id];
    });
    return new Map([...indexes].filter(([, index]) => total[index] > 0).map(([number, index]) => [number, { own: own[index], total: total[index] }]));
  }

  covered(functions: boolean[]): number {
    return this.#sumOnce(1, (id) => (functions[this.stacks.fn[id]] ? 0 : -1))[0];
  }
}
