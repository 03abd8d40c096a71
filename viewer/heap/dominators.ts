// The dominator tree of a heap snapshot. A row has the objects of one type that only those of the row above keep alive.
import { count, size } from '../format';
import { searchTest, state } from '../state';
import { type Child, h, note } from '../widgets/dom';
import type { Column } from '../widgets/table';
import { oldRetained } from './changes';
import { changeColumn, countColumn, retainedShareColumn } from './columns';
import type { TreeRow } from './data';
import { changeDetails, labelOf } from './links';
import { nameOf, objectSections, terminalHint, typeLink } from './object';
import type { Snapshot } from './snapshots';
import { type Branch, opened, treeTable } from './tree_table';

const LONGEST_CHAIN = 12;
const MANY = 10;

/** The last row of each list stands for the rest, and has no `index`. */
type Amounts = Pick<TreeRow, 'count' | 'retained'> & { index?: number };

/** The rows down from the root, for as long as one child has most of its parent's bytes. */
function heaviestChain(snapshot: Snapshot): number[] {
  const tree = snapshot.tree();
  const chain = [0];
  for (let [next] = snapshot.childrenOf(0); next !== undefined && chain.length <= LONGEST_CHAIN; [next] = snapshot.childrenOf(next)) {
    if (chain.length > 1 && tree[next].retained * 2 < tree[tree[next].parent].retained) break;
    chain.push(next);
  }
  return chain;
}

function ancestorsOf(tree: TreeRow[], row: number): number[] {
  return row === 0 ? [] : [tree[row].parent, ...ancestorsOf(tree, tree[row].parent)];
}

function details(snapshot: Snapshot, index: number): Child {
  const row = snapshot.tree()[index];
  const isKept = row.largest > 0 || index === 0;
  const largest = snapshot.objects()[row.largest];
  return [
    h('h1', {}, row.count === 1 && isKept ? nameOf(largest) : labelOf(row)),
    note(`${count(row.count, 'object')}: ${size(row.retained)} retained, ${size(row.self)} self. `, typeLink(snapshot, row.type)),
    isKept
      ? [row.count > 1 && note('Below is the largest, ', nameOf(largest), `, which retains ${size(largest.retained)}.`), objectSections(snapshot, row.largest)]
      : note('They are too small to be in the page. This shows the path to the largest: ', terminalHint(snapshot, `@${row.largestId}`)),
  ];
}

/** The tree, and the details of its chosen row. */
export function dominators(snapshot: Snapshot, old: Snapshot | undefined, search: string): [Child, Child] {
  const tree = snapshot.tree();
  const test = searchTest();
  const matches = search === '' ? undefined : [...tree.keys()].filter((row) => test(labelOf(tree[row])) || test(tree[row].edge));
  if (matches?.length === 0) return [note('No row of the tree matches. Types has all types, however small.'), false];
  const found = matches && new Set(matches.flatMap((row) => [row, ...ancestorsOf(tree, row)]));
  const chain = heaviestChain(snapshot);
  const named = tree[Number(/^tree (\d+)$/.exec(state.row)?.[1])] && Number(state.row.slice('tree '.length));
  // Objects that pile up are the likeliest to be a leak.
  const usual = matches?.reduce((a, b) => (tree[b].retained > tree[a].retained ? b : a)) ?? chain.find((row) => tree[row].count > MANY && !tree[row].type.startsWith('(')) ?? chain[chain.length - 1];
  const chosen = named !== undefined && found?.has(named) !== false ? named : usual;
  const keyOf = (row: number) => `tree ${snapshot.key} ${row} ${search}`;
  for (const row of ancestorsOf(tree, chosen)) opened.set(keyOf(row), true);

  const branchOf = (index: number): Branch<Amounts> => {
    const row = tree[index];
    const shown = snapshot.childrenOf(index).filter((child) => found?.has(child) !== false);
    const rest = row.more > 0 && !found ? [{ key: `${keyOf(index)} more`, row: { count: row.more, retained: row.moreRetained }, label: h('small', {}, count(row.more, 'more object')) }] : [];
    return {
      key: keyOf(index),
      row: { ...row, index },
      label: [!['', '[]'].includes(row.edge) && [h('span', { class: 'edge' }, row.edge), ': '], labelOf(row)],
      children: shown.length + rest.length > 0 ? () => [...shown.map(branchOf), ...rest] : undefined,
      choose: () => changeDetails({ row: `tree ${index}` }, true),
    };
  };
  const columns: Column<Amounts>[] = [retainedShareColumn(snapshot), countColumn];
  const changeOf = ({ index, retained }: Amounts) => retained - ((old && index !== undefined ? oldRetained(snapshot, old, index) : undefined) ?? NaN);
  if (old) columns.unshift(changeColumn('Change', changeOf, 'bytes', 'In the retained bytes. It is blank where the page lacks the old row'));
  const startsOpen = ({ index = -1 }: Amounts) => found !== undefined || chain.slice(0, -1).includes(index);
  return [treeTable(columns, [branchOf(0)], { heading: 'Each is above what only it keeps alive', chosen: keyOf(chosen), follows: true, startsOpen }), details(snapshot, chosen)];
}
