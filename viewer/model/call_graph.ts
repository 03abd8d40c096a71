// A Graph built from traced calls. Calls are counted for pairs of functions, not for whole stacks, so a box is exact
// only if each function on its path has one caller. Otherwise the samples decide how the time is divided, so that each
// path shown is one that ran.
import type { Data } from '../data';
import { Box, type FunctionRow, type Graph, type Link } from './graph';
import { forEachSelected, groupBy, sumOf } from './selection';

interface Edge {
  /** -1 for none. */
  caller: number;
  callee: number;
  calls: number;
  self: number;
  total: number;
}

class CallBox extends Box {
  /** `sampled` are the boxes of the samples' graph that have the same path. */
  constructor(
    fn: number,
    value: number,
    override readonly isEstimate: boolean,
    private readonly parent: CallBox | undefined,
    private readonly sampled: Box[],
    private readonly graph: CallGraph,
    private readonly inverted: boolean,
  ) {
    super(fn, value);
  }

  get tiers(): [number, number][] {
    const whole = sumOf(this.sampled, ({ value }) => value);
    const byTier = groupBy(this.sampled.flatMap(({ tiers }) => tiers), ([tier]) => tier);
    return [...byTier].map(([tier, parts]): [number, number] => [tier, (this.value * sumOf(parts, ([, part]) => part)) / whole]).sort((a, b) => b[1] - a[1]);
  }

  mayLeadTo(): boolean {
    return true;
  }

  #isRepeat(): boolean {
    let above = this.parent;
    while (above && above.fn !== this.fn) above = above.parent;
    return above !== undefined;
  }

  /** The children, if the counts determine them. */
  #counted(): Link[] | undefined {
    const { graph, fn } = this;
    if (fn < 0) return this.inverted ? graph.rows().map((row) => ({ fn: row.fn, total: row.self })) : graph.callees(fn);
    // Where counts were lost, a recursive function can be its own only caller, and the path would never end.
    if (this.isEstimate || this.#isRepeat()) return undefined;
    const edges = graph.into(fn);
    if (!this.inverted) return edges.length === 1 ? graph.callees(fn) : undefined;
    if (this.parent?.fn !== -1 && edges.length > 1) return undefined;
    return edges.filter(({ caller }) => caller >= 0).map(({ caller, self }) => ({ fn: caller, total: edges.length === 1 ? this.value : self }));
  }

  /** The next functions in the samples, past frames that are no counted call: untraced code, and Dart's tear-offs. */
  #nextSampled(): Map<number, Box[]> {
    const { graph, fn } = this;
    const neighbours = new Set((!this.inverted ? graph.callees(fn) : fn < 0 ? graph.rows() : graph.callers(fn)).map((link) => link.fn));
    const found: Box[] = [];
    for (const waiting = [...this.sampled]; waiting.length > 0; ) {
      for (const box of (waiting.pop() as Box).children) (neighbours.has(box.fn) ? found : waiting).push(box);
    }
    return groupBy(found, ({ fn }) => fn);
  }

  protected expand(): Box[] {
    const next = this.#nextSampled();
    const counted = this.#counted();
    const scale = this.value / sumOf(this.sampled, ({ value }) => value);
    const links = counted ?? [...next].map(([fn, boxes]) => ({ fn, total: scale * sumOf(boxes, ({ value }) => value) }));
    // Calls that span the edge of a range can make the parts more than the whole.
    const fit = Math.min(1, this.value / sumOf(links, ({ total }) => total));
    return links.filter(({ total }) => total > 0).map(({ fn, total }) => new CallBox(fn, total * fit, !counted, this, next.get(fn) ?? [], this.graph, this.inverted));
  }
}

export class CallGraph implements Graph {
  readonly unit = 'ns';
  readonly total: number;
  readonly #rows = new Map<number, FunctionRow>();
  readonly #from: Map<number, Edge[]>;
  readonly #into: Map<number, Edge[]>;
  readonly #roots: Box[] = [];

  constructor(
    { edges, totals }: NonNullable<Data['calls']>,
    private readonly sampled: () => Graph | undefined,
  ) {
    const sums = new Map<number, Edge>();
    forEachSelected(edges, (i) => {
      const key = edges.caller[i] * 2 ** 26 + edges.callee[i];
      const edge = sums.get(key) ?? { caller: edges.caller[i] - 1, callee: edges.callee[i], calls: 0, self: 0, total: 0 };
      for (const column of ['calls', 'self', 'total'] as const) edge[column] += edges[column][i];
      sums.set(key, edge);
    });
    for (const { callee, calls, self } of sums.values()) {
      const row = this.row(callee);
      row.count += calls;
      row.own = row.self += self;
    }
    forEachSelected(totals, (i) => (this.row(totals.fn[i]).total += totals.total[i]));
    for (const row of this.#rows.values()) row.total = Math.max(row.total, row.self);
    this.#from = groupBy(sums.values(), ({ caller }) => caller);
    this.#into = groupBy(sums.values(), ({ callee }) => callee);
    this.total = this.rows().reduce((sum, row) => sum + row.self, 0);
  }

  row(fn: number): FunctionRow {
    if (!this.#rows.has(fn)) this.#rows.set(fn, { fn, own: 0, self: 0, total: 0, count: 0 });
    return this.#rows.get(fn) as FunctionRow;
  }

  into(fn: number): Edge[] {
    return this.#into.get(fn) ?? [];
  }

  rows(): FunctionRow[] {
    return [...this.#rows.values()];
  }

  root(inverted: boolean): Box {
    const sampled = this.sampled()?.root(inverted);
    return (this.#roots[Number(inverted)] ??= new CallBox(-1, this.total, false, undefined, sampled ? [sampled] : [], this, inverted));
  }

  callers(fn: number): Link[] {
    return this.into(fn).filter(({ caller }) => caller >= 0).map(({ caller, total, calls }) => ({ fn: caller, total, calls }));
  }

  callees(fn: number): Link[] {
    return (this.#from.get(fn) ?? []).map(({ callee, total, calls }) => ({ fn: callee, total, calls }));
  }

  lines(): Map<number, never> {
    return new Map<number, never>();
  }

  covered(functions: boolean[]): number {
    return this.rows().reduce((sum, row) => sum + (functions[row.fn] ? row.self : 0), 0);
  }
}
