// Calls are counted for pairs of functions, not for whole stacks. So a box shares its time out as all calls of its
// function do, which is exact where a function has one caller and an estimate elsewhere.
import type { Data } from '../data';
import { Box, type FunctionRow, type Graph, type Link } from './graph';
import { forEachSelected, groupBy } from './selection';

interface Edge {
  /** -1 for none. */
  caller: number;
  callee: number;
  calls: number;
  self: number;
  total: number;
}

class CallBox extends Box {
  readonly tiers = [];

  constructor(
    fn: number,
    value: number,
    private readonly parent: CallBox | undefined,
    private readonly graph: CallGraph,
    private readonly inverted: boolean,
  ) {
    super(fn, value);
  }

  #isOnPath(fn: number): boolean {
    return this.fn === fn || (this.parent !== undefined && this.parent.#isOnPath(fn));
  }

  /** The next functions with their weights, and the weight that this box's value stands for. */
  #shares(): [Link[], number] {
    const { graph, fn } = this;
    if (!this.inverted) return [graph.callees(fn), fn < 0 ? this.value : graph.row(fn).total];
    if (fn < 0) return [graph.rows().map((row) => ({ fn: row.fn, total: row.self })), this.value];
    const edges = graph.into(fn).filter(({ caller }) => caller !== fn);
    const column = this.parent?.fn === -1 ? 'self' : 'total';
    return [edges.map((edge) => ({ fn: edge.caller, total: edge[column] })), edges.reduce((sum, edge) => sum + edge[column], 0)];
  }

  protected expand(): Box[] {
    const [all, whole] = this.#shares();
    const links = all.filter(({ fn, total }) => total > 0 && !this.#isOnPath(fn));
    const scale = this.value / Math.max(whole, links.reduce((sum, { total }) => sum + total, 0));
    return links.map(({ fn, total }) => new CallBox(fn, total * scale, this, this.graph, this.inverted));
  }
}

export class CallGraph implements Graph {
  readonly unit = 'ns';
  readonly total: number;
  readonly #rows = new Map<number, FunctionRow>();
  readonly #from: Map<number, Edge[]>;
  readonly #into: Map<number, Edge[]>;
  readonly #roots: Box[];

  constructor({ edges, totals }: NonNullable<Data['calls']>) {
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
    this.#roots = [false, true].map((inverted) => new CallBox(-1, this.total, undefined, this, inverted));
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
    return this.#roots[Number(inverted)];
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
