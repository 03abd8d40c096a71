// Places the boxes of a flame graph or a flame chart in rows.
import type { Box } from '../model/graph';

const LEAST_WIDTH = 0.6;

export interface Placed {
  box: Box;
  parent?: Placed;
  depth: number;
  x: number;
  width: number;
  /** Where the children are that are too narrow to draw. */
  rest: [from: number, to: number][];
}

export const extentOf = ({ span, value }: Box): number => (span ? span[1] - span[0] : value);

export function pathOf(placed: Placed): number[] {
  const path: number[] = [];
  for (let at = placed; at.parent; at = at.parent) path.push(at.box.key);
  return path.reverse();
}

/** Rows are added on demand, since the deep ones of a large profile take a while. */
export class Layout {
  readonly rows: Placed[][] = [];
  isComplete = false;
  readonly #scale: number;
  readonly #start: number;

  /** `zoomed` is a path from the root, whose last box fills the width. */
  constructor(
    readonly zoomed: Box[],
    readonly width: number,
  ) {
    const last = zoomed[zoomed.length - 1];
    for (const box of zoomed) this.rows.push([{ box, parent: this.rows.at(-1)?.[0], depth: this.rows.length, x: 0, width, rest: [] }]);
    this.#scale = width / extentOf(last);
    this.#start = last.span?.[0] ?? 0;
  }

  /** Goes at least to `depth`, and then on for some milliseconds. */
  extend(depth: number, milliseconds = 0): void {
    for (const end = performance.now() + milliseconds; !this.isComplete && (this.rows.length <= depth || performance.now() < end); ) {
      const row = this.rows[this.rows.length - 1].flatMap((parent) => this.#childrenOf(parent));
      if (row.length > 0) this.rows.push(row);
      else this.isComplete = true;
    }
  }

  #childrenOf(parent: Placed): Placed[] {
    const placed: Placed[] = [];
    let next = parent.x;
    for (const box of parent.box.children) {
      const { span } = box;
      const x = span ? (span[0] - this.#start) * this.#scale : next;
      const width = extentOf(box) * this.#scale;
      const strip = parent.rest.at(-1);
      next = x + width;
      if (width >= LEAST_WIDTH) placed.push({ box, parent, depth: parent.depth + 1, x, width, rest: [] });
      else if (strip && x - strip[1] < LEAST_WIDTH) strip[1] = next;
      else parent.rest.push([x, next]);
    }
    return placed;
  }

  /** The box at a path, or else the nearest above it that is wide enough to draw. */
  find(path: number[]): Placed {
    this.extend(path.length + 1);
    let [placed] = this.rows[0];
    for (const key of path) {
      const next = this.rows[placed.depth + 1]?.find(({ box, parent }) => parent === placed && box.key === key);
      if (!next) break;
      placed = next;
    }
    return placed;
  }
}
