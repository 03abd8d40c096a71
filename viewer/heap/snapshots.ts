// The page's heap snapshots, and the two that the user has chosen. A table is unpacked when it is first read.
import { data } from '../data';
import { duration } from '../format';
import { cached, groupBy } from '../model/selection';
import { state } from '../state';
import { type Heaps, type Neighbour, type Neighbours, type Rest, rowsOf, type SnapshotData } from './data';

const lazy = <Value>(compute: () => Value) => cached(() => '', compute);

export type NeighbourList = Rest & { entries: Neighbour[] };

function listsOf({ lists, entries }: Neighbours, texts: string[]): NeighbourList[] {
  const all = rowsOf(entries, texts);
  let end = 0;
  return rowsOf(lists, texts).map((list) => ({ ...list, entries: all.slice(end, (end += list.length)) }));
}

export class Snapshot {
  readonly info: SnapshotData;
  /** What stands for it in a link. */
  readonly key: string;
  /** The roots are of the type `(synthetic)`, and retain everything. */
  readonly types = lazy(() => new Map(rowsOf(this.info.types, this.heaps.texts).flatMap((row) => (row.type === '(synthetic)' ? [] : [[row.type, row]]))));
  readonly paths = lazy(() => rowsOf(this.heaps.paths[this.index], this.heaps.texts));
  readonly objects = lazy(() => rowsOf(this.info.objects, this.heaps.texts));
  readonly tree = lazy(() => rowsOf(this.info.tree, this.heaps.texts));
  readonly retainers = lazy(() => listsOf(this.info.retainers, this.heaps.texts));
  readonly references = lazy(() => listsOf(this.info.references, this.heaps.texts));
  readonly #children = lazy(() => groupBy([...this.tree().keys()].slice(1), (row) => this.tree()[row].parent));

  constructor(
    private readonly heaps: Heaps,
    private readonly index: number,
  ) {
    this.info = heaps.snapshots[index];
    this.key = String(index + 1);
  }

  /** The rows of the tree below one, with most retained bytes first. */
  childrenOf(row: number): number[] {
    return this.#children().get(row) ?? [];
  }

  /** Without its folder, if all files are in that one. */
  get #file(): string {
    const folderOf = ({ file }: SnapshotData) => file.slice(0, file.lastIndexOf('/') + 1);
    const own = folderOf(this.info);
    return this.info.file.slice(this.heaps.snapshots.every((each) => folderOf(each) === own) ? own.length : 0);
  }

  /** The file, the process and the worker, as far as they tell it from the other heaps. */
  get heapName(): string {
    const { taken } = this.info;
    const differ = (valueOf: (each: SnapshotData) => unknown) => this.heaps.snapshots.some((each) => valueOf(each) !== valueOf(this.info));
    if (!taken) return this.#file;
    const thread = data.threads.find(({ tid, process }) => tid === taken.tid && data.processes[process].pid === taken.pid);
    const own = taken.isMain ? 'main heap' : `${thread?.name ?? 'thread'} (${taken.tid})`;
    return [differ((each) => each.file) && this.#file, differ((each) => each.taken?.pid) && `process ${taken.pid}`, own].filter(Boolean).join(', ');
  }

  get name(): string {
    const { taken } = this.info;
    return taken ? `snapshot ${taken.number} at ${duration(taken.ns)}` : this.#file;
  }

  /** With its heap, where that is not the heap of `other`. */
  nameBeside(other: Snapshot): string {
    return this.info.taken && this.heapName !== other.heapName ? `${this.name} (${this.heapName})` : this.name;
  }
}

export const snapshots = lazy(() => data.heap?.snapshots.map((_, index) => new Snapshot(data.heap as Heaps, index)) ?? []);

export const hasHeap = (): boolean => snapshots().length > 0;

const withKey = (wanted: string) => snapshots().find(({ key }) => key === wanted);

export const shownSnapshot = (): Snapshot => withKey(state.snapshot) ?? snapshots()[data.heap?.opening ?? 0];

/** The snapshot that the shown one is compared with. */
export function oldSnapshot(): Snapshot | undefined {
  const old = state.since === '' ? snapshots()[data.heap?.since ?? -1] : withKey(state.since);
  return old === shownSnapshot() ? undefined : old;
}
