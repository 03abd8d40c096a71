// The profile's tree of stacks, and its displayed form with or without native frames.
import { data } from '../data';

export type Leaf = [parent: number, fn: number, owner: number];

/** By stack: 1 if one of some functions is on it, and 1 if one is at its end or further in. */
type Marks = Record<'above' | 'below', Uint8Array>;

/**
 * Stacks as a tree. 0 is the empty one, and a parent's number is smaller than its children's. There can be millions,
 * so columns are shared wherever they can be.
 */
export class Stacks {
  readonly size: number;
  readonly parent: Int32Array;
  readonly fn: ArrayLike<number>;
  /** The nearest frame of the program's own code, or 0. */
  readonly managed: Int32Array;
  /** From here on they are the `leaves`, which have none of the next three. */
  readonly firstLeaf = data.stacks.up.length;
  readonly line = data.stacks.line;
  readonly tier = data.stacks.tier;
  /** 1 if the managed frame answers for the time; collecting and compiling are nobody's. */
  readonly owned = data.stacks.owned;
  readonly #shapes = new Map<boolean, Shape>();
  readonly #marks = new WeakMap<boolean[], Marks>();

  /** Each of `leaves` adds a stack, with a function below a parent. */
  constructor(private readonly leaves: Leaf[] = []) {
    const { up } = data.stacks;
    const size = (this.size = up.length + leaves.length);
    const fn = (this.fn = leaves.length === 0 ? data.stacks.fn : Int32Array.from(Array.from(data.stacks.fn).concat(leaves.map((leaf) => leaf[1]))));
    const parent = (this.parent = new Int32Array(size));
    const managed = (this.managed = new Int32Array(size));
    const isManaged = Uint8Array.from(data.functions, (each) => Number(each.managed));
    for (let id = 1; id < size; id++) {
      parent[id] = id < up.length ? id - up[id] : leaves[id - up.length][0];
      managed[id] = isManaged[fn[id]] ? id : managed[parent[id]];
    }
  }

  /** The frame that answers for the weight of a stack, or 0. */
  owner(id: number): number {
    return id >= this.firstLeaf ? this.leaves[id - this.firstLeaf][2] : this.owned[id] ? this.managed[id] : 0;
  }

  marks(functions: boolean[]): Marks {
    const known = this.#marks.get(functions);
    if (known) return known;
    const { fn, parent, size } = this;
    const marks = { above: new Uint8Array(size), below: new Uint8Array(size) };
    for (let id = 1; id < size; id++) marks.above[id] = functions[fn[id]] ? 1 : marks.above[parent[id]];
    for (let id = size - 1; id > 0; id--) if (marks.below[id] === 1 || functions[fn[id]]) marks.below[id] = marks.below[parent[id]] = 1;
    this.#marks.set(functions, marks);
    return marks;
  }

  shape(withNative: boolean): Shape {
    if (!this.#shapes.has(withNative)) this.#shapes.set(withNative, new Shape(this, withNative));
    return this.#shapes.get(withNative) as Shape;
  }
}

/** The tree as it is shown. Without native frames, their weight goes to the program's frame above them; a stack that has none stays whole. */
export class Shape {
  readonly parent: Int32Array;
  readonly firstChild: Int32Array;
  readonly nextSibling: Int32Array;

  constructor(
    private readonly stacks: Stacks,
    readonly withNative: boolean,
  ) {
    const { size, managed } = stacks;
    const parent = (this.parent = withNative ? stacks.parent : stacks.parent.slice());
    const firstChild = (this.firstChild = new Int32Array(size));
    const nextSibling = (this.nextSibling = new Int32Array(size));
    for (let id = 1; id < size; id++) {
      if (this.shown(id) !== id) continue;
      if (!withNative && managed[id] !== 0) parent[id] = managed[parent[id]];
      nextSibling[id] = firstChild[parent[id]];
      firstChild[parent[id]] = id;
    }
  }

  /** The stack that stands for one. */
  shown(id: number): number {
    return this.withNative || id >= this.stacks.firstLeaf ? id : this.stacks.managed[id] || id;
  }
}
