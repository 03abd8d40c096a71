// Shows a path from the root to an object or to a group of them. It starts at the program's first step, and folds the
// runtime's steps before that.
import { count } from '../format';
import { type Child, h } from '../widgets/dom';
import type { PathStep } from './data';
import { labelOf } from './links';

const STEPS_AT_EACH_END = 15;
const NAMED_HOLDERS = 3;

/** From the root's first step on. */
function stepsTo<Row extends PathStep>(rows: Row[], last: Row): Row[] {
  const steps = [];
  for (let row = last; row.depth > 0; row = rows[row.above]) steps.unshift(row);
  return steps.filter(({ depth }) => depth <= STEPS_AT_EACH_END || depth > last.depth - STEPS_AT_EACH_END);
}

/** `linkTo` gives the text of a step a link. */
export function path<Row extends PathStep>(rows: Row[], last: Row, linkTo: (step: Row, label: string) => Child): Child {
  const steps = stepsTo(rows, last);
  const gapBefore = (i: number) => steps[i].depth - (steps[i - 1]?.depth ?? 0) - 1;
  const item = (edge: string, ...target: Child[]) => h('li', {}, h('span', { class: 'edge', title: edge }, edge), h('span', {}, target));
  const items = (from: number, to: number) =>
    steps.slice(from, to).map((step, i) => [
      gapBefore(from + i) > 0 && item('…', h('small', {}, count(gapBefore(from + i), 'more step'))),
      item(step.edge, linkTo(step, labelOf(step)), step.repeats === 1 && h('small', {}, ' and so on')),
    ]);
  // The steps in a gap may be the program's.
  const start = Math.max(steps.findIndex((step, i) => step.isPrograms === 1 || gapBefore(i) > 0), 0);
  const holders = steps.slice(0, start).map(labelOf).filter((label) => !/^\((hidden|array|code)\)/.test(label));
  const summary = `${count(start, 'step')} in the runtime: ${holders.length > NAMED_HOLDERS ? '… › ' : ''}${holders.slice(-NAMED_HOLDERS).join(' › ')}`;
  return h(
    'div',
    { class: 'path' },
    start > 0 && h('details', {}, h('summary', {}, summary), h('ol', {}, items(0, start))),
    h('ol', {}, start === 0 && h('li', {}, h('span', {}), h('span', {}, '(root)')), items(start, steps.length)),
  );
}
