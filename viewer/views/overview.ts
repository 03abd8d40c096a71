// The overview. It shows the recording's warnings first, then likely problems in the program, then the largest costs.
import { data, type Leak, type MeasureId, type Memory, type TimedEvent } from '../data';
import { amount, count, duration, number, percent, size, whole } from '../format';
import { heapCard, heapSections } from '../heap/overview';
import { hasHeap } from '../heap/snapshots';
import { CallGraph } from '../model/call_graph';
import type { FunctionRow } from '../model/graph';
import { knowsSampleCounts, type Measure, measures } from '../model/measures';
import { chosenThreads, groupBy, isNarrowed, selectedEvents, selectedSum, sumOf } from '../model/selection';
import { Summary } from '../model/summary';
import { change } from '../state';
import { hasTiers, swatch, tierColor } from '../widgets/colors';
import { type Child, h, note, section, warnings } from '../widgets/dom';
import { type Column, table } from '../widgets/table';
import { advice } from './advice';
import { changeSections } from './changes';
import { countColumns, nameColumn, numberColumn, OWN_HINT, placeColumn, samplesColumn, shareColumn, TOTAL_HINT, typeColumn } from './columns';
import { showFunction } from './links';
import { privacyNote } from './privacy';

const ROWS = 10;

const lengthOf = (events: TimedEvent[]) => sumOf(events, ({ ns }) => ns);
const longestOf = (events: TimedEvent[]) => events.reduce((most, { ns }) => Math.max(most, ns), 0);

/** `text` tells of `amount` events of a kind, which some of the selected processes may be unable to report. */
function ifRecorded(kind: keyof typeof data.recorded, amount: number, text: string): string {
  const chosen = chosenThreads();
  const records = data.threads.filter((_, id) => chosen[id]).map(({ process }) => data.recorded[kind][process]);
  if (records.every(Boolean)) return text;
  return amount > 0 || records.some(Boolean) ? `${text} (not recorded in every process)` : `${kind} not recorded`;
}

/** The bytes, and a text on the number of objects and on how sure both are. */
function allocated(rows: NonNullable<Memory['allocations']>, noun: string): [string, string] {
  const [bytes, objects, samples] = [rows.bytes, rows.count, rows.samples].map((column) => selectedSum(rows, column));
  if (data.imported !== '') return [size(bytes), 'as the file estimates it'];
  return samples > 0 ? [`about ${size(bytes)}`, `about ${count(objects, noun)}, estimated from ${count(samples, 'sample')}`] : [size(bytes), count(objects, noun)];
}

function cards(summary: Summary): HTMLElement {
  const card = (title: string, value: string, ...detail: Child[]) => h('div', { class: 'card', role: 'group', 'aria-label': title }, h('span', {}, title), h('b', {}, value), h('small', {}, detail));
  const { samples, calls, allocations } = data;
  const blocks = data.native.allocations;
  const { pauses, deopts, total } = summary;
  const hasRuntime = data.events.length > 0 && data.unit === 'ns';
  const compiles = selectedSum(data.compiles, data.compiles.count);
  const threads = summary.byThread.filter((weight) => weight > 0).length;
  const deoptCount = deopts.flat().length;
  // Without an adapter, nothing says which native code is the collector's or the compiler's.
  const share = (tier: string, kind: 'collections' | 'deopts') => (summary.weightOf(tier) > 0 || data.recorded[kind].some(Boolean) ? percent(summary.weightOf(tier), total) : 'unknown');
  const pauseText = count(pauses.length, 'pause') + (pauses.length > 0 ? `, longest ${duration(longestOf(pauses))}` : '');
  return h(
    'div',
    { class: 'cards' },
    samples && card(measures()[0].title, amount(total, data.unit), knowsSampleCounts() && count(selectedSum(samples, samples.count), 'sample'), data.measure === 'wall' && threads > 1 && `${knowsSampleCounts() ? ', ' : ''}summed over ${threads} threads, idle ones too`),
    (hasRuntime || summary.weightOf('gc') > 0) && card('Garbage collection', share('gc', 'collections'), ifRecorded('collections', pauses.length, pauseText)),
    hasRuntime && card('Compiling', share('compiler', 'deopts'), `${ifRecorded('compiles', compiles, count(compiles, 'compile'))}, ${ifRecorded('deopts', deoptCount, count(deoptCount, 'deopt'))}`),
    calls && card('Calls', whole(selectedSum(calls.edges, calls.edges.calls)), calls.untraced > 0 ? 'some code is not traced' : 'counted exactly'),
    allocations && card('Allocated', ...allocated(allocations, 'object')),
    blocks && card('From malloc', ...allocated(blocks, 'block'), allocations && '; overlaps with Allocated'),
    hasHeap() && card(...heapCard()),
  );
}

function tiers({ byTier, total }: Summary): Child {
  const shown = [...byTier.entries()].filter(([, weight]) => weight > total / 500).sort((a, b) => b[1] - a[1]);
  if (!hasTiers() || shown.length === 0) return false;
  const bar = shown.map(([tier, weight]) => h('i', { style: `flex:${weight / total};background:${tierColor(tier)}`, title: data.tiers[tier].name }));
  return section('Tiers', h('div', { class: 'bar' }, bar), h('p', { class: 'legend' }, shown.map(([tier, weight]) => swatch(tierColor(tier), `${data.tiers[tier].name} ${percent(weight, total)}`))));
}

function hottest(measure: Measure): Child {
  const graph = measure.graph(true);
  const all = graph.rows().filter(({ fn }) => !data.functions[fn].isType);
  const list = (title: string, key: 'own' | 'self', columns: Column<FunctionRow>[], rows = all, ...more: Child[]) =>
    section(title, table([...columns, nameColumn, placeColumn], rows.filter((row) => row[key] > 0).sort((a, b) => b[key] - a[key]), { limit: ROWS, choose: ({ fn }) => showFunction(fn, measure.id) }), more);
  const self = shareColumn<FunctionRow>('Self', graph, (row) => row.self);
  const bytes = shareColumn<FunctionRow>('Bytes', graph, (row) => row.own);
  if (measure.id === 'calls') return list('Traced calls', 'self', [self, ...countColumns('Calls', all)], all, warnings(data.calls?.warnings));
  if (measure.id === 'allocations') return list('Who allocates', 'own', [bytes, ...countColumns('Objects', all)]);
  if (measure.id === 'native') return list('Who calls malloc', 'own', [bytes, ...countColumns('Blocks', all)]);

  const total = shareColumn<FunctionRow>('Total', graph, (row) => row.total, TOTAL_HINT);
  const [managed, other] = [true, false].map((kind) => all.filter(({ fn }) => data.functions[fn].managed === kind));
  return [
    managed.length > 0 && list('Hottest functions', 'own', [shareColumn('Own', graph, (row) => row.own, OWN_HINT), total], managed),
    (other.length > 0 || managed.length === 0) && list('Runtime and native code', 'self', [self, total], other),
  ];
}

/** Calls that were only counted have no graph, so this table is all that the page shows of them. */
function mostCalled(): Child {
  if (!data.calls || data.calls.isTimed) return false;
  const rows = new CallGraph(data.calls, () => undefined).rows().sort((a, b) => b.count - a.count);
  return section('Most called', table([...countColumns('Calls', rows), nameColumn, placeColumn], rows, { limit: ROWS }), warnings(data.calls.warnings));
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

function growing({ leaks, verdict, doubts, unfollowed }: Memory, measure: MeasureId, title: string): Child {
  if (!leaks && !unfollowed) return false;
  const columns: Column<Leak>[] = [numberColumn('Growth', ({ rate }) => rate, (rate) => `${size(rate)}/s`), numberColumn('Live', ({ bytes }) => bytes, (bytes) => `≈${size(bytes)}`), samplesColumn, typeColumn, nameColumn, placeColumn];
  return section(
    title,
    leaks && leaks.length > 0 && table(columns, leaks, { limit: ROWS, choose: ({ fn }) => showFunction(fn, measure) }),
    note(verdict, isNarrowed() && ' This is of the whole recording.'),
    warnings([...(doubts ?? []), unfollowed]),
  );
}

function origin({ byThread, total }: Summary): Child {
  const source = data.imported !== '' && note(`Read from a ${data.imported} file.`);
  if (source && data.processes.length < 2) return source;
  const threads = groupBy(data.threads.keys(), (id) => data.threads[id].process);
  const rows = data.processes.map((process, id) => ({ ...process, own: threads.get(id) ?? [], weight: sumOf(threads.get(id) ?? [], (thread) => byThread[thread]) }));
  type Process = (typeof rows)[number];
  const columns: Column<Process>[] = [
    ...(data.samples ? [shareColumn<Process>(measures()[0].title, { unit: data.unit, total }, ({ weight }) => weight)] : []),
    { title: 'Pid', value: ({ pid }) => pid },
    { title: 'Runtime', value: ({ runtime }) => runtime },
    { title: 'Ending', value: ({ ending }) => ending },
    { title: 'Command', kind: 'name', value: ({ command }) => command },
  ];
  const choose = rows.length > 1 ? ({ own }: Process) => change({ threads: own.join('.') }) : undefined;
  const kept = rows.filter(({ own }) => own.length === 0 || own.some((id) => data.threads[id].isKept)).sort((a, b) => b.weight - a.weight);
  const when = `Recorded on ${new Date(data.started).toLocaleString()} for ${duration(data.duration * 1000)}`;
  return section(
    'Processes',
    h('div', { class: 'scroll rows' }, table(columns, kept, { limit: Infinity, choose })),
    source || note([when, count(data.processes.length, 'process'), ...data.labels].join(' · ')),
  );
}

export function overview(): HTMLElement {
  const summary = new Summary();
  const lacksSamples = !data.samples && (data.imported === '' || data.filter !== '');
  return h(
    'div',
    { class: 'scroll page', 'data-key': 'overview', tabindex: 0 },
    warnings([...data.warnings, lacksSamples ? 'No samples. Widen the filter, or record a longer run or with a higher --hz; --wall also samples waiting.' : undefined]),
    data.comparisons.length > 0 && [h('div', { class: 'grid changes' }, changeSections()), h('h2', {}, `The ${data.comparisons[0].newRuns > 1 ? 'last ' : ''}new run`)],
    cards(summary),
    advice(summary),
    h('div', { class: 'grid' }, measures().map(hottest), mostCalled(), growing(data, 'allocations', 'Growing sites'), growing(data.native, 'native', 'Growing native memory'), heapSections(), tiers(summary), timed('Pauses for collection', 'Kind', summary.pauses), timed('Markers', 'Name', selectedEvents('marker')), origin(summary)),
    privacyNote(),
  );
}
