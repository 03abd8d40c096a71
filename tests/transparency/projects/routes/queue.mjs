/** A binary heap that gives out the item of the least cost first. */
export class Queue {
  #entries = [];

  get size() {
    return this.#entries.length;
  }

  push(item, cost) {
    const entries = this.#entries;
    let at = entries.length;
    for (let parent = (at - 1) >> 1; at > 0 && entries[parent].cost > cost; parent = (at - 1) >> 1) {
      entries[at] = entries[parent];
      at = parent;
    }
    entries[at] = { item, cost };
  }

  pop() {
    const entries = this.#entries;
    if (entries.length === 0) throw new RangeError('the queue is empty');
    const [first] = entries;
    const last = entries.pop();
    let at = 0;
    for (let child = 1; child < entries.length; child = 2 * at + 1) {
      if (entries[child + 1]?.cost < entries[child].cost) child++;
      if (entries[child].cost >= last.cost) break;
      entries[at] = entries[child];
      at = child;
    }
    if (entries.length > 0) entries[at] = last;
    return first;
  }

  clear() {
    this.#entries = [];
  }
}
