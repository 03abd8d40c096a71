// Computes the timeline's tracks, for each thread and for the live heap.
import { data, type TimedEvent } from '../data';
import { duration, nameOf, size } from '../format';
import { firstFrom, groupBy, sumOf } from '../model/selection';
import { strong, themed, tierColor } from '../widgets/colors';
import { type Child, h } from '../widgets/dom';

export interface Span {
  from: number;
  to: number;
  width: number;
}

export interface Track {
  label: string;
  /** For a tooltip, in the place of the label. */
  title?: string;
  thread?: number;
  /** Whether it does next to nothing, beside the busiest thread of its process. */
  isQuiet?: boolean;
  height: number;
  draw(context: CanvasRenderingContext2D, span: Span): void;
  /** What is within `reach` of a time. */
  describe(time: number, reach: number): Child;
}

const GRAPH = 18;
const STRIP = 4;
const MAX_THREADS = 1000;
/** With more, the busiest come first. */
const PROCESSES_IN_ORDER = 5;
const QUIET_SHARE = 0.02;

export const EVENT_KINDS = { compile: { hue: 268, title: 'Compile' }, marker: { hue: 180, title: 'Marker' }, gc: { hue: 322, title: 'GC' }, deopt: { hue: 25, title: 'Deopt' } };

export const xOf = (time: number, { from, to, width }: Span): number => ((time - from) / (to - from)) * width;

/** Bars of the thread's activity, stacked by tier. `rows` index the samples. */
function drawSamples(context: CanvasRenderingContext2D, span: Span, rows: number[]): void {
  const { samples } = data;
  if (!samples || rows.length === 0) return;
  const isTime = data.unit === 'ns';
  // A bar that is narrower than a few samples would show gaps that are not there.
  const typical = isTime ? samples.weight[rows[rows.length >> 1]] / 1000 : 0;
  const bars = Math.max(1, Math.floor(Math.min(span.width / 2, (span.to - span.from) / (4 * Math.min(typical, 10_000)))));
  const step = (span.to - span.from) / bars;
  const tiers = data.tiers.length;
  const weights = new Float64Array(bars * tiers);
  const sums = new Float64Array(bars);
  const { time, weight, count, tier: tierOf } = samples;
  const { from, to } = span;
  for (const i of rows) {
    if (time[i] < from || time[i] >= to) continue;
    // A time is what went before the sample, and so may belong to several bars.
    const length = isTime ? Math.max(weight[i] / 1000 / Math.max(count[i], 1), 1) : 1;
    const end = time[i] - from + 0.5;
    for (let bar = Math.max(0, Math.floor((end - length) / step)); bar * step < end && bar < bars; bar++) {
      const part = (weight[i] * (Math.min(end, (bar + 1) * step) - Math.max(end - length, bar * step))) / length;
      weights[bar * tiers + tierOf[i]] += part;
      sums[bar] += part;
    }
  }
  const full = isTime ? step * 1000 : Math.max(...sums);
  const filled = new Float64Array(bars);
  for (let tier = 0; tier < tiers; tier++) {
    context.fillStyle = tierColor(tier);
    for (let bar = 0; bar < bars; bar++) {
      if (weights[bar * tiers + tier] === 0) continue;
      const height = (GRAPH * weights[bar * tiers + tier]) / Math.max(full, sums[bar]);
      const [left, right] = [bar, bar + 1].map((edge) => Math.round((edge * span.width) / bars));
      context.fillRect(left, 1 + GRAPH - (filled[bar] += height), right - left, height);
    }
  }
}

function drawEvents(context: CanvasRenderingContext2D, span: Span, events: TimedEvent[]): void {
  for (const [kind, { hue }] of Object.entries(EVENT_KINDS)) {
    context.fillStyle = strong(hue);
    let painted = -Infinity;
    for (const event of events) {
      if (event.kind !== kind) continue;
      const left = Math.round(xOf(event.time, span));
      const right = Math.max(xOf(event.time + event.ns / 1000, span), left + (kind === 'deopt' ? 2 : 1));
      if (right <= painted || right < 0 || left > span.width) continue;
      // Compiles and deopts have the lower strip, so that collections do not hide them.
      context.fillRect(left, GRAPH + 2 + (kind === 'compile' || kind === 'deopt' ? STRIP : 0), right - left, STRIP);
      painted = right;
    }
  }
}

function describeEvents(events: TimedEvent[], time: number, reach: number): Child {
  const near = events.filter((event) => event.time - reach <= time && time <= event.time + event.ns / 1000 + reach);
  const order = Object.keys(EVENT_KINDS);
  const shown = near.sort((a, b) => order.indexOf(b.kind) - order.indexOf(a.kind)).slice(0, 6);
  const text = ({ kind, name, detail, ns, fn }: TimedEvent) => [`${EVENT_KINDS[kind].title} `, fn !== undefined && `${nameOf(fn)}: `, name, ns > 0 && `, ${duration(ns)}`, ' ', h('small', {}, detail)];
  return [shown.map((event) => h('span', {}, text(event))), near.length > shown.length && h('small', {}, `and ${near.length - shown.length} more`)];
}

/** By process, and in each the busiest first. Also how many are left out. */
export function threadTracks(): [Track[], number] {
  const { samples } = data;
  const rows = data.threads.map((): number[] => []);
  const weights = data.threads.map(() => 0);
  const waiting = data.tiers.findIndex(({ name }) => name === 'waiting');
  for (let i = 0; samples && i < samples.time.length; i++) {
    rows[samples.thread[i]].push(i);
    if (samples.tier[i] !== waiting) weights[samples.thread[i]] += samples.weight[i];
  }
  const events = groupBy(data.events, ({ thread }) => thread);
  const active = [...data.threads.keys()].filter((id) => rows[id].length > 0 || events.has(id)).sort((a, b) => weights[b] - weights[a]);
  const processes = [...groupBy(active.slice(0, MAX_THREADS), (id) => data.threads[id].process)];
  const rankOf = ([process, own]: [number, number[]]) => (processes.length > PROCESSES_IN_ORDER ? -sumOf(own, (id) => weights[id]) : process);
  const shown = processes.sort((a, b) => rankOf(a) - rankOf(b)).flatMap(([, own]) => own);
  const busiest = data.processes.map((_, process) => weights[shown.find((id) => data.threads[id].process === process) ?? 0]);
  const trackOf = (thread: number): Track => {
    const own = (events.get(thread) ?? []).sort((a, b) => a.time - b.time);
    return {
      label: data.threads[thread].name,
      thread,
      isQuiet: weights[thread] < QUIET_SHARE * busiest[data.threads[thread].process] && !own.some(({ kind }) => kind === 'gc' || kind === 'marker') && !data.loops.some((loop) => loop.thread === thread && loop.stalls.length > 0),
      height: GRAPH + 3 + (own.length > 0 ? 2 * STRIP : 0),
      draw(context, span) {
        drawSamples(context, span, rows[thread]);
        drawEvents(context, span, own);
      },
      describe: (time, reach) => describeEvents(own, time, reach),
    };
  };
  return [shown.map(trackOf), active.length - shown.length];
}

export function sizeTrack({ name, time, bytes }: { name: string; time: number[]; bytes: number[] }): Track {
  const height = 34;
  const peak = bytes.reduce((most, each) => Math.max(most, each), 1);
  return {
    label: name,
    height,
    draw(context, span) {
      context.beginPath();
      time.forEach((each, i) => context.lineTo(xOf(each, span), height - 1 - ((height - 4) * bytes[i]) / peak));
      context.strokeStyle = context.fillStyle = strong(215);
      context.stroke();
      for (const each of [time[time.length - 1], time[0]]) context.lineTo(xOf(each, span), height);
      context.globalAlpha = 0.25;
      context.fill();
      context.globalAlpha = 1;
      context.fillStyle = themed('faint');
      context.font = `11px ${themed('font')}`;
      context.fillText(`peak ${size(peak)}`, 4, 12);
    },
    describe: (at) => at >= time[0] && h('span', {}, `${name}: ${size(bytes[firstFrom(time, at + 1) - 1])}`),
  };
}

export const heapTracks = (): Track[] => [data, data.native].flatMap(({ liveHeaps }) => liveHeaps ?? []).map(sizeTrack);
