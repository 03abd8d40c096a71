// What the overview says of the heap snapshots.
import { count, signed, size } from '../format';
import { change } from '../state';
import { typeColumn } from '../views/columns';
import { type Child, note, section } from '../widgets/dom';
import { table } from '../widgets/table';
import { hasChanged, type TypeChange, typeChanges } from './changes';
import { countColumn, retainedShareColumn, typeChangeColumns } from './columns';
import { showType } from './links';
import { hasHeap, oldSnapshot, shownSnapshot, type Snapshot, snapshots } from './snapshots';

const ROWS = 10;

export const changeText = (now: Snapshot, old: Snapshot): string => `Reachable objects changed by ${signed(now.info.bytes - old.info.bytes, 'bytes')}, from ${old.nameBeside(now)} to ${now.nameBeside(old)}.`;

/** The title, the value and the detail. */
export function heapCard(): [string, string, string] {
  const { info, name } = shownSnapshot();
  return ['Reachable heap', size(info.bytes), count(info.count, 'object') + (snapshots().length > 1 ? `, ${name}` : '')];
}

function changes(now: Snapshot): Child {
  const old = oldSnapshot() ?? snapshots().find((each) => each.heapName === now.heapName);
  if (!old || old === now) return false;
  const rows = typeChanges(now, old).filter(hasChanged).sort((a, b) => Math.abs(b.selfChange) - Math.abs(a.selfChange));
  const choose = ({ type }: { type: string }) => change({ view: 'heap', row: `type ${type}`, since: old.key, object: '', search: '', sort: '' });
  return section('What changed in the heap', rows.length > 0 && table<TypeChange>([...typeChangeColumns, typeColumn], rows, { limit: ROWS, choose }), note(changeText(now, old)));
}

export function heapSections(): Child {
  if (!hasHeap()) return false;
  const now = shownSnapshot();
  const holders = table<TypeChange>([retainedShareColumn(now), countColumn, typeColumn], typeChanges(now), { limit: ROWS, choose: ({ type }) => showType(type) });
  return [changes(now), section('What holds the heap', holders, now.info.notes.map((text) => note(text)))];
}
