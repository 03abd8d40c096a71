// Subtracts one heap snapshot from another, as `jitscope diff` does.
import type { PathRow, TypeRow } from './data';
import type { Snapshot } from './snapshots';

export interface TypeChange extends TypeRow {
  selfChange: number;
  countChange: number;
}

/** `row` is among the paths of `snapshot`. */
export interface PathChange {
  snapshot: Snapshot;
  row: PathRow;
  selfChange: number;
  countChange: number;
}

const NOTHING = { count: 0, self: 0, retained: 0 };

/** Each type of either snapshot. Without `old`, nothing has changed. */
export function typeChanges(now: Snapshot, old = now): TypeChange[] {
  return [...new Set([...now.types().keys(), ...old.types().keys()])].map((type) => {
    const [after, before] = [now, old].map((snapshot) => snapshot.types().get(type) ?? NOTHING);
    return { ...after, type, selfChange: after.self - before.self, countChange: after.count - before.count };
  });
}

export const hasChanged = ({ selfChange, countChange }: TypeChange): boolean => selfChange !== 0 || countChange !== 0;

/** The paths of a type that the page has, with most retained bytes first. */
export const pathsOf = (snapshot: Snapshot, type: string): PathRow[] =>
  snapshot.paths().filter((row) => row.type === type && row.shape !== 0).sort((a, b) => b.retained - a.retained || b.count - a.count);

/** The paths by which a type grew, or shrank if that is what it did, with the largest change first. */
export function pathChanges(now: Snapshot, old: Snapshot, { type, selfChange }: TypeChange): PathChange[] {
  const [snapshot, other, sign] = selfChange < 0 ? [old, now, -1] : [now, old, 1];
  const others = new Map(pathsOf(other, type).map((row) => [row.shape, row]));
  const changes = snapshot.paths().filter((row) => row.type === type && row.shape !== 0).map((row) => {
    const { self, count } = others.get(row.shape) ?? NOTHING;
    return { snapshot, row, selfChange: sign * (row.self - self), countChange: sign * (row.count - count) };
  });
  return changes.filter((change) => sign * change.selfChange > 0).sort((a, b) => sign * (b.selfChange - a.selfChange));
}

/** What the row of `old` with the same types above it retains. If the page has left that row out, this is an upper bound. */
export function oldRetained(now: Snapshot, old: Snapshot, row: number): { bytes: number; isBound: boolean } {
  const types = [];
  for (let at = row; at !== 0; at = now.tree()[at].parent) types.unshift(now.tree()[at].type);
  let found = 0;
  for (const type of types) {
    const child = old.childrenOf(found).find((each) => old.tree()[each].type === type);
    if (child === undefined) return { bytes: old.tree()[found].moreRetained, isBound: old.tree()[found].moreRetained > 0 };
    found = child;
  }
  return { bytes: old.tree()[found].retained, isBound: false };
}
