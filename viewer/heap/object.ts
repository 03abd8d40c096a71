// One object of a heap snapshot: its shortest path, and trees of what holds it and of what it refers to.
import { count, number, size } from '../format';
import { numberColumn } from '../views/columns';
import { type Child, h, link, note, section } from '../widgets/dom';
import { retainedColumn } from './columns';
import type { Neighbour, ObjectRow } from './data';
import { labelOf, objectLink, showObject, showType } from './links';
import { path } from './path';
import type { Snapshot } from './snapshots';
import { type Branch, treeTable } from './tree_table';

type Amounts = Pick<ObjectRow, 'retained'> & Partial<ObjectRow>;

const DIRECTIONS = {
  retainers: { title: 'Retainers', noun: 'more retainer', joint: ' in ', remark: ({ isDominated }: Neighbour) => isDominated === 1 && 'is held by it' },
  references: { title: 'References', noun: 'more reference', joint: ': ', remark: ({ isDominated }: Neighbour) => isDominated === 0 && 'shared' },
};

export const nameOf = (object: ObjectRow): Child => [labelOf(object), ' ', h('small', {}, `@${object.id}`)];

/** For what the page does not hold. */
export function terminalHint({ info: { series, taken } }: Snapshot, wanted: string): Child {
  const quoted = (word: string) => (/^[\w@./-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`);
  return h('code', {}, `jitscope heap ${series.map(quoted).join(' ')}${taken ? ` --snapshot ${taken.number}` : ''} --why ${quoted(wanted)}`);
}

function neighbours(snapshot: Snapshot, start: number, direction: keyof typeof DIRECTIONS): Child {
  const { title, noun, joint, remark } = DIRECTIONS[direction];
  const objects = snapshot.objects();
  const lists = snapshot[direction]();
  const below = (trail: number[], above: string): Branch<Amounts>[] => {
    const { entries, more, moreRetained } = lists[trail[0]];
    const branches = entries.map((entry, i): Branch<Amounts> => {
      const row = objects[entry.object];
      const key = `${above} ${i}`;
      const isCycle = trail.includes(entry.object);
      const isEnd = isCycle || lists[entry.object].entries.length + lists[entry.object].more === 0;
      const aside = isCycle ? 'a cycle' : remark(entry);
      return {
        key,
        row,
        label: [h('span', { class: 'edge' }, entry.edge), joint, nameOf(row), aside && h('small', {}, ` · ${aside}`)],
        children: isEnd ? undefined : () => below([entry.object, ...trail], key),
        choose: () => showObject(row),
      };
    });
    return more === 0 ? branches : [...branches, { key: `${above} more`, row: { retained: moreRetained }, label: h('small', {}, count(more, noun)) }];
  };
  const ifKnown = (text: (value: number) => string) => (value: number) => (value < 0 ? '' : text(value));
  const columns = [
    retainedColumn,
    direction === 'retainers' ? numberColumn<Amounts>('Distance', (row) => row.depth ?? -1, ifKnown(number), 'Steps from the root') : numberColumn<Amounts>('Self', (row) => row.self ?? -1, ifKnown(size)),
  ];
  const roots = below([start], `${direction} ${snapshot.key} ${start}`);
  return roots.length > 0 && section(title, treeTable(columns, roots, { heading: 'Object' }));
}

/** Without its heading. */
export function objectSections(snapshot: Snapshot, index: number): Child {
  const objects = snapshot.objects();
  const linkTo = (step: ObjectRow) => (step === objects[index] ? nameOf(step) : objectLink(step));
  return [index > 0 && section('A shortest path', path(objects, objects[index], linkTo)), neighbours(snapshot, index, 'retainers'), neighbours(snapshot, index, 'references')];
}

export const typeLink = (snapshot: Snapshot, type: string): Child => snapshot.types().has(type) && link(`All of type ${type}`, () => showType(type));

export function objectDetails(snapshot: Snapshot, id: string): Child {
  const index = snapshot.objects().findIndex((object) => String(object.id) === id);
  if (index < 0) return [h('h1', { tabindex: -1 }, `@${id}`), note('This object is not in the page. If the snapshot has it, this shows its path: ', terminalHint(snapshot, `@${id}`))];
  const object = snapshot.objects()[index];
  return [h('h1', { tabindex: -1 }, nameOf(object)), note(`${size(object.retained)} retained, ${size(object.self)} self. `, typeLink(snapshot, object.type)), objectSections(snapshot, index)];
}
