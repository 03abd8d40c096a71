// The totals of the selection that several parts of the overview use.
import { data } from '../data';
import { forEachSelected, groupBy, selectedEvents } from './selection';

export const largestFirst = <Item>(groups: Map<unknown, Item[]>): Item[][] => [...groups.values()].sort((a, b) => b.length - a.length);

export class Summary {
  readonly pauses = selectedEvents('gc');
  /** Each process and isolate deoptimizes its own copy of a function, so only what happens on one thread is a repeat. */
  readonly deopts = largestFirst(groupBy(selectedEvents('deopt'), ({ fn, thread }) => `${fn} ${thread}`));
  readonly byTier = new Float64Array(data.tiers.length);
  readonly byThread = new Float64Array(data.threads.length);
  readonly total: number;

  constructor() {
    const { samples } = data;
    if (samples) {
      forEachSelected(samples, (i) => {
        this.byTier[samples.tier[i]] += samples.weight[i];
        this.byThread[samples.thread[i]] += samples.weight[i];
      });
    }
    this.total = this.byTier.reduce((sum, weight) => sum + weight, 0);
  }

  weightOf(tier: string): number {
    return this.byTier[data.tiers.findIndex(({ name }) => name === tier)] ?? 0;
  }
}
