// "Worth a look": the advice of `top` for the current selection, and the largest leaks.
import { data, type Memory, type MeasureId, type TimedEvent } from '../data';
import { count, duration, percent, placeOf, size } from '../format';
import { heapLink } from '../heap/links';
import { plainStacks, sampledGraph } from '../model/measures';
import { chosenThreads, groupBy, hasRange, isNarrowed, sumOf } from '../model/selection';
import { largestFirst, type Summary } from '../model/summary';
import { state } from '../state';
import { type Child, h, section } from '../widgets/dom';
import { functionLink, typeLink } from './links';

const OF_A_KIND = 3;

const item = (lead: string, ...text: Child[]) => h('li', {}, h('b', {}, lead), h('span', {}, text));

function leaks(memory: Memory, measure: MeasureId, lead: string): Child {
  const threads = chosenThreads();
  const shown = (memory.leaks ?? []).filter((leak) => leak.threads.some((id) => threads[id])).slice(0, OF_A_KIND);
  return shown.map(({ type, fn, bytes, rate }) =>
    item(`+${size(rate)}/s`, lead, typeLink(type, memory), ' from ', functionLink(fn, measure), ` keeps growing, and has reached about ${size(bytes)}. `, h('small', {}, placeOf(fn), isNarrowed() && ' (whole recording)'), ' ', memory === data && heapLink(type)),
  );
}

function stalls(): Child {
  const threads = chosenThreads();
  const all = data.loops.filter(({ thread }) => threads[thread]).flatMap((loop) => loop.stalls);
  const long = all.filter(({ time, ns }) => ns >= data.advice.stall && (!hasRange() || (time < state.to && time + ns / 1000 > state.from)));
  if (long.length === 0) return false;
  const [{ ns, fn }] = long.sort((a, b) => b.ns - a.ns);
  return item(duration(ns), `is the ${long.length > 1 ? `longest of ${count(long.length, 'stall')}` : 'longest stall'} of the event loop, mostly in `, functionLink(fn), ' ', h('small', {}, placeOf(fn)));
}

/** Time that the runtime has an explanation for, with the lines that cause most of it. */
function explainedCosts(): [share: number, text: Child][] {
  const graph = sampledGraph(true);
  const { fn, line } = plainStacks();
  const costs: { advice: string; fn: number; line: number; weight: number }[] = [];
  graph.forEachWeight((id, _, owner) => {
    const rule = data.stacks.rule[id];
    if (rule > 0 && owner !== 0) costs.push({ advice: data.advice.rules[rule - 1], fn: fn[owner], line: line[owner], weight: graph.ownable(id) });
  });
  const weightOf = (some: typeof costs) => sumOf(some, ({ weight }) => weight);
  const place = (same: typeof costs, i: number) => {
    const [{ fn: id, line: number }] = same;
    const file = data.files[data.functions[id].file].path.replace(/.*\//, '');
    return [i > 0 && ', ', functionLink(id, 'samples', number), ' ', h('small', {}, `${file}${number > 0 ? `:${number}` : ''}, ${percent(weightOf(same), graph.total)}`)];
  };
  return [...groupBy(costs, ({ advice }) => advice)].filter(([, own]) => weightOf(own) / graph.total >= data.advice.leastShare).map(([advice, own]) => {
    const lines = [...groupBy(own, (cost) => `${cost.fn} ${cost.line}`).values()].map((same) => ({ same, weight: weightOf(same) })).sort((a, b) => b.weight - a.weight);
    return [weightOf(own) / graph.total, [`is ${advice}: `, lines.slice(0, data.advice.lines).map(({ same }, i) => place(same, i))]];
  });
}

function costs(summary: Summary): Child {
  if (!data.samples || data.unit !== 'ns') return false;
  const all = explainedCosts();
  for (const { tier, leastShare, text } of data.advice.tiers) {
    const share = summary.weightOf(tier) / summary.total;
    if (share >= leastShare) all.push([share, `is ${text}.${tier === 'compiler' ? ' Click a thread, or drag over a later range, to leave that out.' : ''}`]);
  }
  return all.sort((a, b) => b[0] - a[0]).map(([share, text]) => item(percent(share, 1), text));
}

function deoptLoops({ deopts }: Summary): Child {
  const loop = ([events, ...others]: TimedEvent[][]) => {
    const [{ name, detail, fn, lineFn, line }] = largestFirst(groupBy(events, (event) => `${event.name} ${event.detail}`))[0];
    const isInlined = lineFn !== fn;
    return item(
      `${events.length}×`,
      functionLink(fn as number, 'samples', isInlined ? 0 : line),
      ` was deoptimized${others.length > 0 ? ' on one thread' : ''}, most often for “${name}”`,
      isInlined && [' in ', functionLink(lineFn as number, 'samples', line)],
      '. ',
      h('small', {}, detail),
    );
  };
  return [...groupBy(deopts, ([{ fn }]) => fn).values()].slice(0, OF_A_KIND).filter(([{ length }]) => length >= data.advice.deoptLoop).map(loop);
}

export function advice(summary: Summary): Child {
  const list = h('ul', { class: 'findings' }, leaks(data, 'allocations', ''), leaks(data.native, 'native', 'Native memory of '), stalls(), costs(summary), deoptLoops(summary));
  return list.childElementCount > 0 && section('Worth a look', list);
}
