import { data } from '../data';

/** Stacks as a tree. 0 is the empty one, and a parent's number is smaller than its children's. */
export class Stacks {
  readonly parent = [0];
  readonly fn = [-1];
  readonly line = [0];
  readonly tier = [-1];
  /** The nearest frame of the program's own code, or 0. */
  readonly managed = [0];
  /** Whether that frame answers for the time; collecting and compiling are nobody's. */
  readonly owned = [false];
  readonly #shapes = new Map<boolean, Shape>();

  constructor() {
    const { up, fn, line, tier, owned } = data.stacks;
    for (let i = 0; i < up.length; i++) this.add(i + 1 - up[i], fn[i], line[i], tier[i], owned[i] === 1);
  }

  get size(): number {
    return this.parent.length;
  }

  add(parent: number, fn: number, line: number, tier: number, owned: boolean): number {
    this.managed.push(data.functions[fn].managed ? this.size : this.managed[parent]);
    this.fn.push(fn);
    this.line.push(line);
    this.tier.push(tier);
    this.owned.push(owned);
    return this.parent.push(parent) - 1;
  }

  shape(withNative: boolean): Shape {
    if (!this.#shapes.has(withNative)) this.#shapes.set(withNative, new Shape(this, withNative));
    return this.#shapes.get(withNative) as Shape;
  }
}

/** The tree as it is shown. Without native frames, their weight goes to the program's frame above them; a stack that has none stays whole. */
export class Shape {
  readonly shown: Int32Array;
  readonly parent: Int32Array;
  readonly firstChild: Int32Array;
  readonly nextSibling: Int32Array;

  constructor(stacks: Stacks, withNative: boolean) {
    [this.shown, this.parent, this.firstChild, this.nextSibling] = [0, 1, 2, 3].map(() => new Int32Array(stacks.size));
    for (let id = 1; id < stacks.size; id++) {
      const managed = withNative ? 0 : stacks.managed[id];
      this.shown[id] = managed === 0 || data.functions[stacks.fn[id]].isType ? id : managed;
      if (this.shown[id] !== id) continue;
      const parent = (this.parent[id] = managed === 0 ? stacks.parent[id] : stacks.managed[stacks.parent[id]]);
      this.nextSibling[id] = this.firstChild[parent];
      this.firstChild[parent] = id;
    }
  }
}
