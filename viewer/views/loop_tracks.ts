// The timeline's track for each of Node's event loops: its utilisation, and its stalls on top of that.
import { data, type Loop, type Stall } from '../data';
import { duration, nameOf, percent } from '../format';
import { strong } from '../widgets/colors';
import { type Child, h } from '../widgets/dom';
import { type Track, xOf } from './tracks';

export const STALL_HUE = 0;
const GRAPH = 18;
const STRIP = 5;

function describeStall({ ns, fn, gc, blocking, call }: Stall): Child {
  const parts = [gc >= ns / 50 && `${duration(gc)} of collection`, call !== undefined && blocking >= ns / 50 && `${duration(blocking)} in ${nameOf(call)}`];
  return h('span', {}, `Stall of ${duration(ns)} in ${nameOf(fn)} `, h('small', {}, parts.filter(Boolean).join(', ')));
}

function trackOf({ from, to, step, percents, utilization, stalls }: Loop): Track {
  return {
    label: `loop, ${percent(utilization, 1)} busy`,
    title: 'Event loop',
    height: GRAPH + STRIP + 3,
    draw(context, span) {
      context.beginPath();
      context.moveTo(xOf(from, span), 1 + GRAPH);
      percents.forEach((busy, i) => {
        for (const time of [from + i * step, Math.min(from + (i + 1) * step, to)]) context.lineTo(xOf(time, span), 1 + GRAPH * (1 - busy / 100));
      });
      context.lineTo(xOf(to, span), 1 + GRAPH);
      context.fillStyle = strong(215);
      context.globalAlpha = 0.45;
      context.fill();
      context.globalAlpha = 1;
      context.fillStyle = strong(STALL_HUE);
      for (const { time, ns } of stalls) context.fillRect(xOf(time, span), GRAPH + 2, Math.max(2, xOf(time + ns / 1000, span) - xOf(time, span) - 1), STRIP);
    },
    describe: (at, reach) => [
      at >= from && at < to && h('span', {}, `${percents[Math.floor((at - from) / step)] ?? 0}% busy`),
      stalls.filter(({ time, ns }) => time - reach <= at && at <= time + ns / 1000 + reach).slice(0, 3).map(describeStall),
    ],
  };
}

/** A loop that lasted for less than a few bars has nothing to show. */
export function loopTrack(thread: number): Track | undefined {
  const loop = data.loops.find((each) => each.thread === thread);
  return loop && (loop.percents.length >= 5 || loop.stalls.length > 0) ? trackOf(loop) : undefined;
}
