// The heap view: the choice of snapshots, their dominator tree or their types, and the details of the chosen row or object.
import { data } from '../data';
import { count, size } from '../format';
import { dominators } from '../heap/dominators';
import { changeDetails, searchedId } from '../heap/links';
import { objectDetails } from '../heap/object';
import { changeText } from '../heap/overview';
import { oldSnapshot, shownSnapshot, type Snapshot, snapshots } from '../heap/snapshots';
import { types } from '../heap/types';
import { groupBy, isNarrowed } from '../model/selection';
import { change, state } from '../state';
import { type Child, h, link, note, toggle } from '../widgets/dom';
import { privacyNote } from './privacy';

const showsTypes = (): boolean => state.row.startsWith('type') || (!state.row.startsWith('tree') && oldSnapshot() !== undefined);

function picker(label: string, among: Snapshot[], chosen: Snapshot | undefined, choose: (key: string) => void, first?: Child): HTMLElement {
  const option = (each: Snapshot) => h('option', { value: each.key, selected: each === chosen || undefined }, `${each.name}: ${size(each.info.bytes)}`);
  const hasSeveralHeaps = snapshots().some(({ heapName, info }) => info.taken && heapName !== snapshots()[0].heapName);
  const options = hasSeveralHeaps ? [...groupBy(among, ({ heapName }) => heapName)].map(([name, own]) => h('optgroup', { label: name }, own.map(option))) : among.map(option);
  const select: HTMLSelectElement = h('select', { 'aria-label': label, 'data-key': label, onchange: () => choose(select.value) }, first, options);
  return h('label', { class: 'picker' }, label, select);
}

export function heapTools(): Child {
  const now = shownSnapshot();
  const show = (row: string) => () => changeDetails({ row, sort: '' });
  // The rows of the tree and the ids of objects belong to one snapshot.
  const chooseSnapshot = (snapshot: string) => change({ snapshot, object: '', row: state.row.startsWith('tree') ? 'tree' : state.row });
  return [
    h('div', { class: 'group' }, toggle('Dominators', !showsTypes(), show('tree')), toggle('Types', showsTypes(), show('type'))),
    snapshots().length > 1 && [
      picker('Show', snapshots(), now, chooseSnapshot),
      picker('Compare with', snapshots().filter((each) => each !== now), oldSnapshot(), (since) => change({ since, object: '', sort: '' }), h('option', { value: 'none' }, 'nothing')),
    ],
  ];
}

function summary(now: Snapshot, old: Snapshot | undefined): Child {
  const { title, bytes, count: objects, garbageBytes, garbageCount, notes } = now.info;
  const leftOut = data.heap?.leftOut ?? 0;
  const isOtherHeap = old?.info.taken && old.info.file === now.info.file && old.heapName !== now.heapName;
  return h(
    'section',
    { class: 'heap-summary', 'aria-label': 'Snapshot' },
    old && h('p', {}, h('b', {}, changeText(now, old)), isOtherHeap && ' These are two different heaps.'),
    note(`${title}${now.info.taken?.isMain === false ? `, ${now.heapName}` : ''}: ${size(bytes)} in ${count(objects, 'reachable object')}. Another ${size(garbageBytes)} in ${count(garbageCount, 'object')} is garbage or only weakly held.`),
    notes.map((text) => note(text)),
    leftOut > 0 && note(`The page leaves out ${count(leftOut, 'snapshot')}. `, h('code', {}, 'view --snapshot N'), ', ', h('code', {}, '--from'), ' and ', h('code', {}, '--to'), ' choose others.'),
    isNarrowed() && note(`The timeline's selection applies only to “Allocated by”, since a snapshot is one moment.`),
  );
}

export function heap(): HTMLElement {
  const [now, old] = [shownSnapshot(), oldSnapshot()];
  const searched = searchedId();
  const id = searched ?? state.object;
  const [list, details] = (showsTypes() ? types : dominators)(now, old, searched ? '' : state.search);
  const name = showsTypes() ? 'Heap types' : 'Dominators';
  return h(
    'div',
    { class: 'split heap' },
    h('div', { class: 'scroll', 'data-key': name, role: 'region', 'aria-label': name }, summary(now, old), list),
    h(
      'aside',
      { class: 'scroll page', 'data-key': `details ${now.key} ${id || state.row}` },
      id ? [note(link('← The chosen row', () => changeDetails({}))), objectDetails(now, id)] : details,
      privacyNote(),
    ),
  );
}
