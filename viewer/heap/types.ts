// The types of a heap snapshot. For the chosen one: the paths that hold it, where it is allocated, and its objects.
import { count, number, signed, size } from '../format';
import { sumOf } from '../model/selection';
import { searchTest, state } from '../state';
import { typeColumn } from '../views/columns';
import { sitesOfTypes } from '../views/links';
import { type Child, h, link, note, section } from '../widgets/dom';
import { type Column, table } from '../widgets/table';
import { hasChanged, pathChanges, pathsOf, type TypeChange, typeChanges } from './changes';
import { countColumn, retainedColumn, retainedShareColumn, selfColumn, typeChangeColumns } from './columns';
import type { ObjectRow, PathRow } from './data';
import { allocatedAs, changeDetails, labelOf, objectLink, showObject, showType } from './links';
import { nameOf, terminalHint } from './object';
import { path } from './path';
import { shownSnapshot, type Snapshot } from './snapshots';

/** The others are a click away. */
const OPEN_PATHS = 3;
const OBJECTS = 10;

function pathSections(paths: { snapshot: Snapshot; row: PathRow; title: string }[]): Child {
  const sections = paths.map(({ snapshot, row, title }) => {
    const linkTo = (step: PathRow, label: string) => (step === row || !shownSnapshot().types().has(step.type) ? label : link(label, () => showType(step.type)));
    const example = snapshot.objects()[row.example];
    return section(title, path(snapshot.paths(), row, linkTo), row.example > 0 && snapshot === shownSnapshot() && note('Such as ', objectLink(example)));
  });
  return [sections.slice(0, OPEN_PATHS), sections.length > OPEN_PATHS && h('details', { class: 'lighter' }, h('summary', {}, count(sections.length - OPEN_PATHS, 'lighter path')), sections.slice(OPEN_PATHS))];
}

function holders(snapshot: Snapshot, total: TypeChange): Child {
  const rows = pathsOf(snapshot, total.type);
  const more = total.count - sumOf(rows, (row) => row.count);
  return [
    pathSections(rows.map((row) => ({ snapshot, row, title: `${size(row.retained)} is retained by ${number(row.count)} of ${number(total.count)}, held like this` }))),
    more > 0 && note(`${count(more, 'more object')}, ${size(total.self - sumOf(rows, (row) => row.self))} self, on paths that are not in the page: `, terminalHint(snapshot, total.type)),
  ];
}

function changedHolders(now: Snapshot, old: Snapshot, total: TypeChange): Child {
  const changes = pathChanges(now, old, total);
  const more = total.selfChange - sumOf(changes, (each) => each.selfChange);
  const verb = total.selfChange < 0 ? 'was' : 'is';
  return [
    pathSections(changes.map((each) => ({ ...each, title: `${signed(each.selfChange, 'bytes')} (${each.countChange < 0 ? '-' : '+'}${count(Math.abs(each.countChange), 'object')}) ${verb} held like this` }))),
    more !== 0 && note(`${signed(more, 'bytes')} on other paths.`),
  ];
}

function examples(snapshot: Snapshot, total: TypeChange): Child {
  const rows = snapshot.objects().filter(({ type }) => type === total.type).sort((a, b) => b.retained - a.retained).slice(0, OBJECTS);
  const columns: Column<ObjectRow>[] = [retainedColumn, selfColumn, { title: 'Object', kind: 'name', value: labelOf, text: nameOf }];
  const more = total.count - rows.length;
  return rows.length > 0 && section('Objects', table(columns, rows, { choose: showObject }), more > 0 && note(`${count(more, 'more object')}, ${size(total.self - sumOf(rows, (row) => row.self))} self.`));
}

function details(now: Snapshot, old: Snapshot | undefined, total: TypeChange): Child {
  return [
    h('h1', {}, total.type),
    note(`${count(total.count, 'object')}: ${size(total.retained)} retained, ${size(total.self)} self.`),
    old && total.selfChange !== 0 ? changedHolders(now, old, total) : holders(now, total),
    sitesOfTypes(allocatedAs(total.type)),
    examples(now, total),
  ];
}

/** The table, and the details of its chosen row. A comparison lists the types that changed, unless others are asked for. */
export function types(now: Snapshot, old: Snapshot | undefined, search: string): [Child, Child] {
  const matches = searchTest();
  const keyOf = ({ type }: TypeChange) => `type ${type}`;
  const all = typeChanges(now, old);
  const rows = all.filter((row) => (search !== '' ? matches(row.type) : !old || hasChanged(row) || keyOf(row) === state.row));
  const columns: Column<TypeChange>[] = [...(old ? typeChangeColumns : []), retainedShareColumn(now), selfColumn, countColumn, typeColumn];
  const [first] = columns;
  const isAbsent = search === '' && state.row.startsWith('type ') && !all.some((row) => keyOf(row) === state.row);
  const chosen = isAbsent ? undefined : (rows.find((row) => keyOf(row) === state.row) ?? rows.find(({ type }) => type === search) ?? rows.reduce((best, row) => (first.value(row) > first.value(best) ? row : best), rows[0]));
  const choose = (row: TypeChange) => changeDetails({ row: keyOf(row) }, true);
  return [
    rows.length > 0 ? table(columns, rows, { sort: first.title, keyOf, chosen: chosen && keyOf(chosen), choose, follows: true }) : note(search === '' ? 'The two have the same reachable objects of each type.' : 'No type matches.'),
    chosen ? details(now, old, chosen) : isAbsent && [h('h1', {}, state.row.slice('type '.length)), note('This snapshot has no reachable object of this type.')],
  ];
}
