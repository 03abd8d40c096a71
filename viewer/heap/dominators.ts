// The dominator tree of a heap snapshot. A row has the objects of one type that only those of the row above keep alive.
import { count, size } from '../format';
import { sumOf } from '../model/selection';
import { searchTest, state } from '../state';
import { type Child, h, note } from '../widgets/dom';
import type { Column } from '../widgets/table';
import { oldRetained } from './changes';
import { changeCell, countColumn, retainedShareColumn } from './columns';
import type { TreeRow } from './data';
import { changeDetails, labelOf } from './links';
import { nameOf, objectSections, terminalHint, typeLink } from './object';
import type { Snapshot } from './snapshots';
import { type Branch, opened, treeTable } from './tree_table';

const LONGEST_CHAIN = 12;
const MANY = 10;
const MATCHES = 100;
/** Siblings below this share of their parent are folded into one row. */
const SMALL = 0.01;

/** A row that stands for several of the tree's, or for those that the page lacks, has no `index`. */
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

function isSmall(snapshot: Snapshot, row: number): boolean {
  const { parent, retained } = snapshot.tree()[row];
  return row !== snapshot.childrenOf(parent)[0] && retained < SMALL * snapshot.tree()[parent].retained;
}

let revealed = '';

/** Opens the rows above a newly chosen one. */
function reveal(snapshot: Snapshot, chosen: number, keyOf: (row: number) => string): void {
  if (revealed === keyOf(chosen)) return;
  revealed = keyOf(chosen);
  const tree = snapshot.tree();
  for (let row = chosen; row !== 0; row = tree[row].parent) {
    opened.set(keyOf(tree[row].parent), true);
    if (isSmall(snapshot, row)) opened.set(`${keyOf(tree[row].parent)} small`, true);
  }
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

function changeColumn(now: Snapshot, old: Snapshot): Column<Amounts> {
  const text = ({ index, retained }: Amounts) => {
    if (index === undefined) return false;
    const { bytes, isBound } = oldRetained(now, old, index);
    return isBound ? retained > bytes && ['≥ ', changeCell(retained - bytes, 'bytes')] : changeCell(retained - bytes, 'bytes');
  };
  return { title: 'Change', hint: 'In the retained bytes. Where the old row is too small for the page, this is a lower bound or blank', value: () => 0, text };
}

/** `found` has the rows that a search leaves. */
function branchOf(snapshot: Snapshot, index: number, keyOf: (row: number) => string, found?: Set<number>): Branch<Amounts> {
  const tree = snapshot.tree();
  const row = tree[index];
  const key = keyOf(index);
  const shown = snapshot.childrenOf(index).filter((child) => found?.has(child) !== false);
  const small = found ? [] : shown.filter((child) => isSmall(snapshot, child));
  const branches = (rows: number[]) => rows.map((child) => branchOf(snapshot, child, keyOf, found));
  const rest = row.more > 0 && !found ? [{ key: `${key} more`, row: { count: row.more, retained: row.moreRetained }, label: h('small', {}, count(row.more, 'more object'), ', not in the page') }] : [];
  // Types can share the values of a weak table, so their bytes are not added up.
  const folded = (): Branch<Amounts> => ({
    key: `${key} small`,
    row: { count: sumOf(small, (child) => tree[child].count) + row.more, retained: NaN },
    label: h('small', {}, `smaller types, up to ${size(tree[small[0]].retained)} each`),
    children: () => [...branches(small), ...rest],
  });
  const children = () => (small.length > 1 ? [...branches(shown.slice(0, -small.length)), folded()] : [...branches(shown), ...rest]);
  return {
    key,
    row: { ...row, index },
    label: [!['', '[]'].includes(row.edge) && [h('span', { class: 'edge' }, row.edge), ': '], labelOf(row)],
    children: shown.length + rest.length > 0 ? children : undefined,
    choose: () => changeDetails({ row: `tree ${index}` }, true),
  };
}

/** The tree, and the details of its chosen row. */
export function dominators(snapshot: Snapshot, old: Snapshot | undefined, search: string): [Child, Child] {
  const tree = snapshot.tree();
  const test = searchTest();
  const matches = search === '' ? undefined : [...tree.keys()].filter((row) => test(labelOf(tree[row])) || test(tree[row].edge));
  if (matches?.length === 0) return [note('No row of the tree matches. Types has all types, however small.'), false];
  const heaviest = matches?.sort((a, b) => tree[b].retained - tree[a].retained).slice(0, MATCHES);
  const found = heaviest && new Set(heaviest.flatMap((row) => [row, ...ancestorsOf(tree, row)]));
  const chain = heaviestChain(snapshot);
  const named = Number(/^tree (\d+)$/.exec(state.row)?.[1]);
  // Objects that pile up are the likeliest to be a leak.
  const usual = heaviest?.[0] ?? chain.find((row) => tree[row].count > MANY && !tree[row].type.startsWith('(')) ?? chain[chain.length - 1];
  const chosen = named in tree && found?.has(named) !== false ? named : usual;
  const keyOf = (row: number) => `tree ${snapshot.key} ${row} ${search}`;
  reveal(snapshot, chosen, keyOf);

  const retained = retainedShareColumn(snapshot);
  const columns: Column<Amounts>[] = [...(old ? [changeColumn(snapshot, old)] : []), { ...retained, text: (row) => !Number.isNaN(row.retained) && retained.text?.(row) }, countColumn];
  const startsOpen = ({ index = -1 }: Amounts) => found !== undefined || chain.slice(0, -1).includes(index);
  const list = treeTable(columns, [branchOf(snapshot, 0, keyOf, found)], { heading: 'Each is above what only it keeps alive', chosen: keyOf(chosen), follows: true, startsOpen });
  return [[list, matches && matches.length > MATCHES && note(`and ${count(matches.length - MATCHES, 'smaller row')}`)], details(snapshot, chosen)];
}
