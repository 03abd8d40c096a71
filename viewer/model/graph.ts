// The interface through which the flame graph and the function table read stacks or traced calls.
import type { Change } from '../data';

export interface FunctionRow {
  fn: number;
  /** With the builtins and native code that it calls. */
  own: number;
  self: number;
  total: number;
  /** Calls or objects. */
  count: number;
  /** How many samples an estimate of objects comes from. */
  samples?: number;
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

  /** It tells the box from its siblings in a link. */
  get key(): number {
    return this.fn;
  }

  /** In microseconds, for a box that stands at a time. Other boxes are as wide as their value. */
  get span(): [from: number, to: number] | undefined {
    return undefined;
  }

  /** As in a FunctionRow, where the box has them. */
  get ownAndSelf(): [own: number, self: number] | undefined {
    return undefined;
  }

  get change(): Change | undefined {
    return undefined;
  }

  /** Widest first, or in the order of time. */
  get children(): Box[] {
    return (this.#children ??= this.span ? this.expand() : this.expand().sort((a, b) => b.value - a.value));
  }

  /** False only if neither this box nor any below it is one of the functions. */
  abstract mayLeadTo(functions: boolean[]): boolean;

  /** Each tier with its part of the value, largest first. */
  abstract get tiers(): [number, number][];

  protected abstract expand(): Box[];
}

/** The boxes along a path of keys, for as far as it still leads somewhere. */
export function follow(root: Box, path: number[]): Box[] {
  const boxes = [root];
  for (const key of path) {
    const next = boxes[boxes.length - 1].children.find((child) => child.key === key);
    if (!next) break;
    boxes.push(next);
  }
  return boxes;
}

/** What it takes to draw boxes. */
export interface Flames {
  readonly unit: string;
  readonly total: number;
  /** The same boxes with numbers of samples as their values, if they are estimates. */
  readonly samples?: Flames;
  root(inverted: boolean): Box;
  /** How much of the total these functions account for. */
  covered(functions: boolean[]): number;
}

export interface Graph extends Flames {
  /** Allocated types have rows too. */
  rows(): FunctionRow[];
  callers(fn: number): Link[];
  callees(fn: number): Link[];
  /** By line number. */
  lines(fn: number): Map<number, { own: number; total: number }>;
}
