// The function table, with the callers, callees and hot lines of the selected function.
import { data } from '../data';
import { nameOf, number, placeOf } from '../format';
import type { FunctionRow, Graph, Link } from '../model/graph';
import { currentGraph, currentMeasure, hasBothKinds } from '../model/measures';
import { change, searchTest, state } from '../state';
import { type Child, h, note, section } from '../widgets/dom';
import { type Column, table } from '../widgets/table';
import { nameColumn, numberColumn, OWN_HINT, placeColumn, shareColumn, TOTAL_HINT } from './columns';
import { hotLines } from './source';

const LINKS = 12;

function columnsOf(graph: Graph): Column<FunctionRow>[] {
  const counted = (title: string) => numberColumn<FunctionRow>(title, (row) => row.count, (value) => number(Math.round(value)));
  const self = shareColumn<FunctionRow>('Self', graph, (row) => row.self, 'Its own code alone');
  const total = shareColumn<FunctionRow>('Total', graph, (row) => row.total, TOTAL_HINT);
  const { id } = currentMeasure();
  if (id !== 'samples') return [self, total, counted(id === 'calls' ? 'Calls' : 'Objects')];
  return hasBothKinds() && !state.native ? [shareColumn('Own', graph, (row) => row.own, OWN_HINT), self, total] : [self, total];
}

function links(title: string, all: Link[], unit: string, total: number): Child {
  if (all.length === 0) return false;
  const columns: Column<Link>[] = [shareColumn('Total', { unit, total }, (link) => link.total, "As a share of this function's total"), { ...nameColumn, title: 'Name' }, placeColumn];
  if (all[0].calls !== undefined) columns.splice(1, 0, numberColumn('Calls', (link) => link.calls ?? 0, number));
  const choose = ({ fn }: Link) => !data.functions[fn].isType && change({ row: String(fn) });
  return section(title, table(columns, all.sort((a, b) => b.total - a.total), { limit: LINKS, choose }), all.length > LINKS && note(`and ${all.length - LINKS} smaller`));
}

function details(graph: Graph, { fn, total }: FunctionRow): Child {
  return [
    h('h1', {}, nameOf(fn)),
    note(placeOf(fn)),
    hotLines(graph, fn),
    links('Callers', graph.callers(fn), graph.unit, total),
    links(['allocations', 'native'].includes(currentMeasure().id) ? 'Types and callees' : 'Callees', graph.callees(fn), graph.unit, total),
  ];
}

export function functions(): HTMLElement {
  const graph = currentGraph();
  const matches = searchTest();
  const hidesNative = hasBothKinds() && !state.native && currentMeasure().id === 'samples';
  const rows = graph.rows().filter(({ fn }) => (!hidesNative || data.functions[fn].managed) && (matches(nameOf(fn)) || matches(placeOf(fn))));
  const columns = columnsOf(graph);
  const [first] = columns;
  const chosen = graph.rows().find(({ fn }) => String(fn) === state.row) ?? rows.reduce<FunctionRow | undefined>((best, row) => (best && first.value(best) >= first.value(row) ? best : row), undefined);
  const options = { sort: first.title, keyOf: ({ fn }: FunctionRow) => String(fn), chosen: String(chosen?.fn), choose: ({ fn }: FunctionRow) => change({ row: String(fn) }, true), follows: true };
  return h(
    'div',
    { class: 'split' },
    h('div', { class: 'scroll', 'data-key': 'functions', role: 'region', 'aria-label': 'Functions' }, table([...columns, nameColumn, placeColumn], rows, options)),
    h('aside', { class: 'scroll page' }, chosen && details(graph, chosen)),
  );
}
