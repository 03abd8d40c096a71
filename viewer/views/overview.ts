// The overview. It shows the recording's warnings first, then likely problems in the program, then the largest costs.
import { data, type Memory, type TimedEvent } from '../data';
import { amount, count, duration, nameOf, number, percent, placeOf, size } from '../format';
import { CallGraph } from '../model/call_graph';
import type { FunctionRow } from '../model/graph';
import { type Measure, measures } from '../model/measures';
import { forEachSelected, groupBy, isNarrowed, selectedEvents, selectedSum } from '../model/selection';
import { change, numbersIn, state } from '../state';
import { hasTiers, swatch, tierColor } from '../widgets/colors';
import { type Child, h, note, section } from '../widgets/dom';
import { type Column, table } from '../widgets/table';
import { nameColumn, numberColumn, OWN_HINT, placeColumn, shareColumn, TOTAL_HINT } from './columns';
import { privacyNote } from './privacy';

const ROWS = 10;
const DEOPT_LOOP = 4;

const whole = (value: number) => number(Math.round(value));
const lengthOf = (events: TimedEvent[]) => events.reduce((sum, { ns }) => sum + ns, 0);
const longestOf = (events: TimedEvent[]) => events.reduce((most, { ns }) => Math.max(most, ns), 0);
const largestFirst = <Item>(groups: Map<unknown, Item[]>) => [...groups.values()].sort((a, b) => b.length - a.length);

const showFunction = (fn: number, measure: Measure['id']) => change({ view: 'functions', measure, row: String(fn), sort: '', search: '', native: !data.functions[fn].managed });
const functionLink = (fn: number, measure: Measure['id'] = 'samples') =>
  measures().some(({ id }) => id === measure) ? h('button', { class: 'link', onclick: () => showFunction(fn, measure) }, nameOf(fn)) : nameOf(fn);

class Summary {
  readonly pauses = selectedEvents('gc');
  /** Each process and isolate deoptimizes its own copy of a function, so only what happens on one thread is a repeat. */
  readonly deopts = largestFirst(groupBy(selectedEvents('deopt'), ({ fn, thread }) => `${fn} ${thread}`));
  readonly byTier = new Float64Array(data.tiers.length);
  readonly total: number;

  constructor() {
    const { samples } = data;
    if (samples) forEachSelected(samples, (i) => (this.byTier[samples.tier[i]] += samples.weight[i]));
    this.total = this.byTier.reduce((sum, weight) => sum + weight, 0);
  }

  weightOf(tier: string): number {
    return this.byTier[data.tiers.findIndex(({ name }) => name === tier)] ?? 0;
  }
}

/** `text` tells of `amount` events of a kind, which some of the selected processes may be unable to report. */
function ifRecorded(kind: keyof typeof data.recorded, amount: number, text: string): string {
  const chosen = new Set(numbersIn(state.threads));
  const records = data.threads.filter((_, id) => chosen.size === 0 || chosen.has(id)).map(({ process }) => data.recorded[kind][process]);
  if (records.every(Boolean)) return text;
  return amount > 0 || records.some(Boolean) ? `${text} (not recorded in every process)` : `${kind} not recorded`;
}

function cards(summary: Summary): HTMLElement {
  const card = (title: string, value: string, detail: string) => h('div', { class: 'card', role: 'group', 'aria-label': title }, h('span', {}, title), h('b', {}, value), h('small', {}, detail));
  const { samples, calls, allocations, heap } = data;
  const blocks = data.native.allocations;
  const { pauses, deopts, total } = summary;
  const hasRuntime = data.events.length > 0 && data.unit === 'ns';
  const compiles = selectedSum(data.compiles, data.compiles.count);
  const deoptCount = deopts.flat().length;
  // Without an adapter, nothing says which native code is the collector's or the compiler's.
  const share = (tier: string, kind: 'collections' | 'deopts') => (summary.weightOf(tier) > 0 || data.recorded[kind].some(Boolean) ? percent(summary.weightOf(tier), total) : 'unknown');
  const pauseText = count(pauses.length, 'pause') + (pauses.length > 0 ? `, longest ${duration(longestOf(pauses))}` : '');
  return h(
    'div',
    { class: 'cards' },
    samples && card(measures()[0].title, amount(total, data.unit), data.measure === 'samples' ? '' : count(selectedSum(samples, samples.count), 'sample')),
    (hasRuntime || summary.weightOf('gc') > 0) && card('Garbage collection', share('gc', 'collections'), ifRecorded('collections', pauses.length, pauseText)),
    hasRuntime && card('Compiling', share('compiler', 'deopts'), `${ifRecorded('compiles', compiles, count(compiles, 'compile'))}, ${ifRecorded('deopts', deoptCount, count(deoptCount, 'deopt'))}`),
    calls && card('Calls', whole(selectedSum(calls.edges, calls.edges.calls)), calls.untraced > 0 ? 'some code is not traced' : 'counted exactly'),
    allocations && card('Allocated', size(selectedSum(allocations, allocations.bytes)), count(selectedSum(allocations, allocations.count), 'object')),
    blocks && card('From malloc', size(selectedSum(blocks, blocks.bytes)), count(selectedSum(blocks, blocks.count), 'block') + (allocations ? '; overlaps with Allocated' : '')),
    heap && card('Reachable heap', size(heap.bytes), count(heap.objects, 'object')),
  );
}

function findings(summary: Summary): Child {
  const item = (lead: string, ...text: Child[]) => h('li', {}, h('b', {}, lead), h('span', {}, text));
  const ofAll = () => isNarrowed() && h('small', {}, ' (whole recording)');
  const leaksOf = (memory: Memory, measure: Measure['id'], lead: string) => (memory.leaks ?? []).slice(0, 3).map(({ type, fn, bytes, rate }) =>
    item(`+${size(rate)}/s`, `${lead}${type} from `, functionLink(fn, measure), ` keeps growing, and has reached ${size(bytes)}. `, h('small', {}, placeOf(fn)), ofAll()),
  );
  const leaks = [...leaksOf(data, 'allocations', ''), ...leaksOf(data.native, 'native', 'Native memory of ')];
  const loops = [...groupBy(summary.deopts, ([{ fn }]) => fn).values()].slice(0, 3).filter(([{ length }]) => length >= DEOPT_LOOP).map(([events, ...others]) => {
    const [{ name, detail, fn }] = largestFirst(groupBy(events, (event) => `${event.name} ${event.detail}`))[0];
    return item(`${events.length}×`, functionLink(fn as number), ` was deoptimized${others.length > 0 ? ' on one thread' : ''}, most often for “${name}”. `, h('small', {}, detail));
  });
  const costs = (data.findings ?? []).map(({ advice, share, places }): [number, Child] => [
    share,
    [`is ${advice}: `, places.map(({ fn, place }, i) => [i > 0 && ', ', functionLink(fn), ' ', h('small', {}, place.replace(/.*\//, ''))]), ofAll()],
  ]);
  const [collecting, compiling] = ['gc', 'compiler'].map((tier) => summary.weightOf(tier) / summary.total);
  if (collecting > 0.1) costs.push([collecting, 'is garbage collection. Allocate less, or keep less alive.']);
  if (compiling > 0.2) costs.push([compiling, 'is compilation: the program is still warming up. Click a thread, or drag over a later range, to leave that out.']);
  const items = [...leaks, ...costs.sort((a, b) => b[0] - a[0]).map(([share, text]) => item(percent(share, 1), text)), ...loops];
  return items.length > 0 && section('Worth a look', h('ul', { class: 'findings' }, items));
}

function tiers({ byTier, total }: Summary): Child {
  const shown = [...byTier.entries()].filter(([, weight]) => weight > total / 500).sort((a, b) => b[1] - a[1]);
  if (!hasTiers() || shown.length === 0) return false;
  const bar = shown.map(([tier, weight]) => h('i', { style: `flex:${weight / total};background:${tierColor(tier)}`, title: data.tiers[tier].name }));
  return section('Tiers', h('div', { class: 'bar' }, bar), h('p', { class: 'legend' }, shown.map(([tier, weight]) => swatch(tierColor(tier), `${data.tiers[tier].name} ${percent(weight, total)}`))));
}

function hottest(measure: Measure): Child {
  const graph = measure.graph(true);
  const list = (title: string, key: 'own' | 'self', columns: Column<FunctionRow>[], rows: FunctionRow[]) =>
    section(title, table([...columns, nameColumn, placeColumn], rows.filter((row) => row[key] > 0).sort((a, b) => b[key] - a[key]), { limit: ROWS, choose: ({ fn }) => showFunction(fn, measure.id) }));
  const self = (title: string) => shareColumn<FunctionRow>(title, graph, (row) => row.self);
  const counted = (title: string) => numberColumn<FunctionRow>(title, (row) => row.count, whole);
  if (measure.id === 'calls') return list('Traced calls', 'self', [self('Self'), counted('Calls')], graph.rows());
  if (measure.id === 'allocations') return list('Who allocates', 'self', [self('Bytes'), counted('Objects')], graph.rows());
  if (measure.id === 'native') return list('Who calls malloc', 'self', [self('Bytes'), counted('Blocks')], graph.rows());

  const total = shareColumn<FunctionRow>('Total', graph, (row) => row.total, TOTAL_HINT);
  const [managed, other] = [true, false].map((kind) => graph.rows().filter(({ fn }) => data.functions[fn].managed === kind));
  return [
    managed.length > 0 && list('Hottest functions', 'own', [shareColumn('Own', graph, (row) => row.own, OWN_HINT), total], managed),
    (other.length > 0 || managed.length === 0) && list('Runtime and native code', 'self', [self('Self'), total], other),
  ];
}

/** Calls that were only counted have no graph, so this table is all that the page shows of them. */
function mostCalled(): Child {
  if (!data.calls || data.calls.isTimed) return false;
  const rows = new CallGraph(data.calls, () => undefined).rows().sort((a, b) => b.count - a.count);
  return section('Most called', table([numberColumn<FunctionRow>('Calls', (row) => row.count, whole), nameColumn, placeColumn], rows, { limit: ROWS }));
}

function timed(title: string, heading: string, events: TimedEvent[]): Child {
  const columns: Column<TimedEvent[]>[] = [
    numberColumn('Total', lengthOf, duration),
    numberColumn('Longest', longestOf, duration),
    numberColumn('Count', ({ length }) => length, number),
    { title: heading, kind: 'name', value: ([{ name }]) => name },
  ];
  return events.length > 0 && section(title, table(columns, [...groupBy(events, ({ name }) => name).values()].sort((a, b) => lengthOf(b) - lengthOf(a)), { limit: ROWS }));
}

function growing({ leaks, leakNotes }: Memory, measure: Measure['id'], title: string): Child {
  if (!leaks) return false;
  type Leak = (typeof leaks)[number];
  const columns: Column<Leak>[] = [
    numberColumn('Growth', ({ rate }) => rate, (rate) => `${size(rate)}/s`),
    numberColumn('Live', ({ bytes }) => bytes, size),
    { title: 'Type', kind: 'name', value: ({ type }) => type },
    nameColumn,
    placeColumn,
  ];
  return section(title, leaks.length > 0 && table(columns, leaks, { limit: ROWS, choose: ({ fn }) => showFunction(fn, measure) }), leakNotes?.map((text) => note(text)));
}

function retained(): Child {
  const { heap } = data;
  if (!heap) return false;
  type Type = (typeof heap.types)[number];
  const columns: Column<Type>[] = [shareColumn('Retained', { unit: 'bytes', total: heap.bytes }, (row) => row.retained), numberColumn('Objects', (row) => row.count, number), { title: 'Type', kind: 'name', value: ({ type }) => type }];
  return section('What holds the heap', table(columns, heap.types, { limit: ROWS, choose: ({ type }) => change({ view: 'heap', row: `type ${type}`, sort: '', search: '' }) }));
}

function origin(): Child {
  if (data.imported) return note(`Read from a ${data.imported} file.`);
  type Process = (typeof data.processes)[number];
  const columns: Column<Process>[] = [
    { title: 'Pid', value: ({ pid }) => pid },
    { title: 'Runtime', value: ({ runtime }) => runtime },
    { title: 'Ending', value: ({ ending }) => ending },
    { title: 'Command', kind: 'name', value: ({ command }) => command },
  ];
  const when = `Recorded on ${new Date(data.started).toLocaleString()} for ${duration(data.duration * 1000)}`;
  return section('Processes', table(columns, data.processes, { limit: ROWS }), note([when, count(data.processes.length, 'process'), ...data.labels].join(' · ')));
}

export function overview(): HTMLElement {
  const summary = new Summary();
  return h(
    'div',
    { class: 'scroll page', 'data-key': 'overview' },
    data.warnings.length > 0 && h('ul', { class: 'warnings', 'aria-label': 'Warnings' }, data.warnings.map((warning) => h('li', {}, warning))),
    cards(summary),
    findings(summary),
    h('div', { class: 'grid' }, measures().map(hottest), mostCalled(), growing(data, 'allocations', 'Growing sites'), growing(data.native, 'native', 'Growing native memory'), retained(), tiers(summary), timed('Pauses for collection', 'Kind', summary.pauses), timed('Markers', 'Name', selectedEvents('marker')), origin()),
    privacyNote(),
  );
}
