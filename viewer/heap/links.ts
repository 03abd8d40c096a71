// Links into the heap view, and the names under which the other views know its types.
import { change, type State, state } from '../state';
import { type Child, link } from '../widgets/dom';
import type { ObjectRow, Step } from './data';
import { hasHeap, shownSnapshot } from './snapshots';

/** V8 and Dart name some types in one way when they are allocated, and in another in a snapshot. */
const SNAPSHOT_NAMES = new Map([
  ['(elements)', ['(array)']],
  ['(properties)', ['(array)']],
  ['(hash table)', ['(array)']],
  ['(context)', ['system / Context']],
  ['(shape)', ['(object shape)']],
  ['(system)', ['(hidden)']],
  ['Function', ['(closure)']],
  ['List', ['_List', '_GrowableList']],
  ['String', ['_OneByteString', '_TwoByteString']],
  ['Map', ['_Map']],
  ['Set', ['_Set']],
]);

/** The names that the objects of a snapshot's type may have had when they were allocated. */
export const allocatedAs = (type: string): string[] => [type, ...[...SNAPSHOT_NAMES].filter(([, names]) => names.includes(type)).map(([name]) => name)];

export const showType = (type: string): void => change({ view: 'heap', row: `type ${type}`, object: '', search: '', sort: '' });

/** A search for `@ID` shows that object. */
export const searchedId = (): string | undefined => /^@(\d+)$/.exec(state.search)?.[1];

/** The details leave the object that they show, if any. That is always a step for Back to undo. */
export function changeDetails(changes: Partial<State>, isSmall = false): void {
  change({ object: '', ...(searchedId() && { search: '' }), ...changes }, isSmall && state.object === '' && !searchedId());
}

export function showObject({ id }: ObjectRow): void {
  changeDetails({ object: String(id) });
  document.querySelector<HTMLElement>('aside h1')?.focus();
}

/** A type, with the name of a function or the content of a string. A root has only its name. */
export const labelOf = ({ type, name, count = 1 }: Step & { count?: number }): string => (type === '(synthetic)' ? name || (count > 1 ? '(roots)' : '(root)') : name === '' || name === type ? type : `${type} ${name}`);

export const objectLink = (object: ObjectRow): Child => link(`${labelOf(object)} @${object.id}`, () => showObject(object));

/** For a type of allocated objects: links to what is left of it in the snapshot. False if nothing is. */
export function heapLink(allocated: string): Child {
  if (!hasHeap()) return false;
  const types = [allocated, ...(SNAPSHOT_NAMES.get(allocated) ?? [])].filter((type) => shownSnapshot().types().has(type));
  return types.length > 0 && types.map((type) => [link(`What holds ${type}`, () => showType(type)), ' ']);
}
