// The interface through which the flame graph and the function table read stacks or traced calls.

export interface FunctionRow {
  fn: number;
  /** With the builtins and native code that it calls. */
  own: number;
  self: number;
  total: number;
  /** Calls or objects. */
  count: number;
}

export interface Link {
  fn: number;
  total: number;
  calls?: number;
}

/** A box of a flame graph. Its children are worked out when first asked for, so a huge profile costs only what shows. */
export abstract class Box {
  #children?: Box[];
  /** Whether the value is less sure than those of its graph usually are. */
  readonly isEstimate: boolean = false;

  /** The root's `fn` is -1. */
  constructor(
    readonly fn: number,
    readonly value: number,
  ) {}

  /** Widest first. */
  get children(): Box[] {
    return (this.#children ??= this.expand().sort((a, b) => b.value - a.value));
  }

  /** Each tier with its part of the value, largest first. */
  abstract get tiers(): [number, number][];

  protected abstract expand(): Box[];
}

export interface Graph {
  readonly unit: string;
  readonly total: number;
  rows(): FunctionRow[];
  root(inverted: boolean): Box;
  callers(fn: number): Link[];
  callees(fn: number): Link[];
  /** By line number. */
  lines(fn: number): Map<number, { own: number; total: number }>;
  /** How much of the total these functions account for. */
  covered(functions: boolean[]): number;
}
