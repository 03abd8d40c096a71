// The heap snapshot view: a table of types or of the largest retainers, with the retaining paths of the selected row.
import { data, type HeapPath, type HeapType, type Retainer } from '../data';
import { count, number, size } from '../format';
import { isNarrowed } from '../model/selection';
import { change, searchTest, state } from '../state';
import { type Child, h, note, section } from '../widgets/dom';
import { type Column, table } from '../widgets/table';
import { numberColumn, shareColumn } from './columns';
import { privacyNote } from './privacy';

const RETAINED_HINT = 'What would be freed with them';

export const showsRetainers = (): boolean => !state.row.startsWith('type');

function steps({ path, omitted }: HeapPath): HTMLElement {
  const items = path.map(({ edge, type, name, repeats }) =>
    h('li', {}, h('span', { class: 'edge' }, edge), h('span', {}, type === '(synthetic)' && name ? name : [type, ' ', h('small', {}, name.slice(0, 80))], repeats && h('small', {}, ' and so on'))),
  );
  if (omitted > 0) items.splice(items.length / 2, 0, h('li', {}, h('span', { class: 'edge' }, '…'), h('small', {}, count(omitted, 'more step'))));
  return h('ol', { class: 'path' }, h('li', {}, h('span', { class: 'edge' }), h('span', {}, '(root)')), items);
}

function byType(types: HeapType[], total: number): [Child, Child] {
  const matches = searchTest();
  const rows = types.filter(({ type }) => matches(type));
  const keyOf = ({ type }: HeapType) => `type ${type}`;
  const chosen = rows.find((row) => keyOf(row) === state.row) ?? rows.at(0);
  const columns: Column<HeapType>[] = [
    shareColumn('Retained', { unit: 'bytes', total }, (row) => row.retained, RETAINED_HINT),
    numberColumn('Self', (row) => row.self, size),
    numberColumn('Objects', (row) => row.count, number),
    { title: 'Type', kind: 'name', value: ({ type }) => type },
  ];
  return [
    table(columns, rows, { sort: 'Retained', keyOf, chosen: chosen && keyOf(chosen), choose: (row) => change({ row: keyOf(row) }, true), follows: true }),
    chosen && [h('h1', {}, chosen.type), chosen.paths.map((group) => section(`${number(group.count)} of ${number(chosen.count)} are held like this, and retain ${size(group.retained)}`, steps(group)))],
  ];
}

function byRetainer(retainers: Retainer[], total: number): [Child, Child] {
  const matches = searchTest();
  const rows = retainers.filter(({ label }) => matches(label));
  const keyOf = (row: Retainer) => String(retainers.indexOf(row));
  // The end of the heaviest chain is the likeliest to be a class of the program's.
  const chosen = rows.find((row) => keyOf(row) === state.row) ?? rows.find((row, i) => !(rows[i + 1]?.depth > row.depth));
  const columns: Column<Retainer>[] = [
    shareColumn('Retained', { unit: 'bytes', total }, (row) => row.retained, RETAINED_HINT),
    numberColumn('Objects', (row) => row.count, number),
    { title: 'Each is above what only it keeps alive', kind: 'name', value: ({ label }) => label, text: ({ label, depth }) => h('span', { style: `padding-left:${Math.min(depth, 20)}em` }, label) },
  ];
  return [
    table(columns, rows, { limit: rows.length, keyOf, chosen: chosen && keyOf(chosen), choose: (row) => change({ row: keyOf(row) }, true), follows: true }),
    chosen && [h('h1', {}, chosen.label), section(chosen.count > 1 ? 'A shortest path to the largest' : 'A shortest path', steps(chosen))],
  ];
}

export function heap(): HTMLElement {
  const { title, bytes, objects, types, typeCount, retainers, notes } = data.heap as NonNullable<typeof data.heap>;
  const [list, details] = showsRetainers() ? byRetainer(retainers, bytes) : byType(types, bytes);
  return h(
    'div',
    { class: 'split' },
    h('div', { class: 'scroll', 'data-key': 'heap', role: 'region', 'aria-label': 'Retainers' }, list, !showsRetainers() && typeCount > types.length && note(`${count(typeCount - types.length, 'smaller type')} are not in this page.`)),
    h('aside', { class: 'scroll page' }, details, note(`${size(bytes)} in ${count(objects, 'reachable object')}: ${title}.`, isNarrowed() && ' A snapshot is one moment, so the timeline does not filter it.'), notes.map((text) => note(text)), privacyNote()),
  );
}
