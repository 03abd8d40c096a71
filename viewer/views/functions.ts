// The function table, with the callers, callees and hot lines of the selected function.
import { type ChangeRow, type Comparison, data } from '../data';
import { number, placeOf } from '../format';
import { heapLink } from '../heap/links';
import { changesOf, shownComparison } from '../model/comparison';
import type { FunctionRow, Graph, Link } from '../model/graph';
import { currentGraph, currentMeasure, hasBothKinds } from '../model/measures';
import { found, hiddenMatches } from '../model/search';
import { isNarrowed } from '../model/selection';
import { change, searchTest, state } from '../state';
import { type Child, h, note, section } from '../widgets/dom';
import { type Column, table } from '../widgets/table';
import { changeColumns, changeText } from './changes';
import { countColumns, nameColumn, numberColumn, OWN_HINT, placeColumn, shareColumn, TOTAL_HINT } from './columns';
import { lifetimesLink, nativeHint, showFunction, sitesOfTypes, typeLink } from './links';
import { hotLines } from './source';

const LINKS = 12;

function columnsOf(graph: Graph): Column<FunctionRow>[] {
  const own = (title: string, hint: string) => shareColumn<FunctionRow>(title, graph, (row) => row.own, hint);
  const self = shareColumn<FunctionRow>('Self', graph, (row) => row.self, 'Its own code alone');
  const total = shareColumn<FunctionRow>('Total', graph, (row) => row.total, TOTAL_HINT);
  const { id } = currentMeasure();
  if (id === 'calls') return [self, total, ...countColumns('Calls', graph.rows())];
  if (id === 'allocations') return [own('Self', 'What it allocates itself'), total, ...countColumns('Objects', graph.rows())];
  if (id === 'native') return [own('Own', 'With the libraries and native code that it calls'), total, ...countColumns('Blocks', graph.rows())];
  return hasBothKinds() && !state.native ? [own('Own', OWN_HINT), self, total] : [self, total];
}

function links(title: string, all: Link[], unit: string, total: number): Child {
  if (all.length === 0) return false;
  const columns: Column<Link>[] = [shareColumn('Total', { unit, total }, (each) => each.total, "As a share of this function's total"), { ...nameColumn, title: 'Name' }, placeColumn];
  if (all[0].calls !== undefined) columns.splice(1, 0, numberColumn('Calls', (each) => each.calls ?? 0, number));
  const choose = ({ fn }: Link) => showFunction(fn, currentMeasure().id);
  return section(title, table(columns, all.sort((a, b) => b.total - a.total), { limit: LINKS, choose }), all.length > LINKS && note(`and ${all.length - LINKS} smaller`));
}

function details(fn: number): Child {
  const { id, memory, graph: graphOf } = currentMeasure();
  const { name, managed, isType } = data.functions[fn];
  const comparison = shownComparison();
  const where = isNarrowed() ? 'this selection' : comparison ? 'the new run' : 'this page';
  const absent = note(`It has no ${id === 'samples' || id === 'calls' ? id : 'allocations'} in ${where}.`);
  if (isType) return [h('h1', {}, name), memory && [h('p', { class: 'links' }, lifetimesLink(name, memory), memory === data && heapLink(name)), sitesOfTypes([name], memory) || absent]];

  const graph = graphOf(state.native || !managed);
  const total = graph.rows().find((row) => row.fn === fn)?.total;
  const changes = comparison ? changesOf(fn).slice(0, LINKS) : [];
  return [
    h('h1', {}, name),
    note(placeOf(fn)),
    comparison && changes.map((row) => h('p', {}, row.type !== '' && memory && [typeLink(row.type, memory), ': '], changeText(row, comparison.unit))),
    total === undefined && absent,
    hotLines(graph, fn),
    total !== undefined && [links('Callers', graph.callers(fn), graph.unit, total), links(memory ? 'Types and callees' : 'Callees', graph.callees(fn), graph.unit, total)],
  ];
}

/** The function or type that the address names, unless the search has left it out. */
function namedFunction(isFound: (fn: number) => boolean): number | undefined {
  const fn = parseInt(state.row);
  return data.functions[fn] && (state.search === '' || isFound(fn)) ? fn : undefined;
}

function plainTable(): [Child, number | undefined] {
  const graph = currentGraph();
  const matches = found()?.functions;
  const hidesNative = hasBothKinds() && !state.native && currentMeasure().id === 'samples';
  const named = namedFunction((fn) => Boolean(matches?.[fn]));
  // A type's bytes are also those of its functions, so it has a row only when it is asked for.
  const rows = graph.rows().filter(({ fn }) => (data.functions[fn].isType ? matches?.[fn] || fn === named : (!hidesNative || data.functions[fn].managed) && (matches?.[fn] ?? true)));
  const columns = columnsOf(graph);
  const [first] = columns;
  const chosen = named ?? rows.reduce<FunctionRow | undefined>((best, row) => (best && first.value(best) >= first.value(row) ? best : row), undefined)?.fn;
  const options = { sort: first.title, keyOf: ({ fn }: FunctionRow) => String(fn), chosen: String(chosen), choose: ({ fn }: FunctionRow) => change({ row: String(fn), line: 0 }, true), follows: true };
  const shown = new Set(rows.map(({ fn }) => fn));
  return [[nativeHint(hiddenMatches((fn) => shown.has(fn))), table([...columns, nameColumn, placeColumn], rows, options)], chosen];
}

/** A box of the differential flame graph can stand for all functions of one name in a file. This picks the largest. */
function inNewRun(wanted: number): number {
  const { name, file, isType } = data.functions[wanted];
  const namesakes = currentMeasure().graph(true).rows().filter(({ fn }) => data.functions[fn].name === name && data.functions[fn].file === file);
  return isType || namesakes.some(({ fn }) => fn === wanted) ? wanted : (namesakes.sort((a, b) => b.total - a.total).at(0)?.fn ?? wanted);
}

function changeTable(comparison: Comparison): [Child, number | undefined] {
  const matches = found()?.functions;
  const matchesType = searchTest();
  const rows = comparison.rows.filter(({ fn, type }) => !matches || matches[fn] || (type !== '' && matchesType(type)));
  const keyOf = ({ fn, type }: ChangeRow) => `${fn} ${type}`.trim();
  const named = namedFunction((fn) => rows.some((row) => row.fn === fn));
  const chosen = rows.find((row) => keyOf(row) === state.row) ?? (named === undefined ? rows.at(0) : changesOf(named).at(0));
  const options = { sort: 'Change', keyOf, chosen: chosen && keyOf(chosen), choose: (row: ChangeRow) => change({ row: keyOf(row), line: 0 }, true), follows: true };
  return [table(changeColumns(comparison), rows, options), named === undefined ? chosen?.fn : inNewRun(named)];
}

export function functions(): HTMLElement {
  const comparison = shownComparison();
  const [list, chosen] = comparison ? changeTable(comparison) : plainTable();
  return h('div', { class: 'split' }, h('div', { class: 'scroll', 'data-key': 'functions', role: 'region', 'aria-label': 'Functions' }, list), h('aside', { class: 'scroll page' }, chosen !== undefined && details(chosen)));
}
