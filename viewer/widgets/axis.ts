// The ticks of a time axis.
import { type Child, h } from './dom';

const LEAST_DISTANCE = 110;

/** For an element of the class `axis` that is `width` pixels wide. Times are in microseconds. */
export function ticks(from: number, to: number, width: number): Child {
  const least = Math.max(1, ((to - from) * LEAST_DISTANCE) / width);
  const power = 10 ** Math.floor(Math.log10(least));
  const step = [1, 2, 5, 10].map((factor) => factor * power).find((each) => each >= least) as number;
  const label = (time: number) => (to >= 1e6 ? `${time / 1e6} s` : `${time / 1e3} ms`);
  const all: Child[] = [];
  for (let time = Math.ceil(from / step) * step; time < to; time += step) all.push(h('span', { style: `left:${(100 * (time - from)) / (to - from)}%` }, label(time)));
  return all;
}
