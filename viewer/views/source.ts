// Shows the hot lines of a function, with their source text.
import { data } from '../data';
import { amount } from '../format';
import type { Graph } from '../model/graph';
import { state } from '../state';
import { type Child, h, note, section } from '../widgets/dom';

const NEIGHBOURS = 3;
const MAX_HOT_LINES = 60;

/** The lines of a function that have weight, with the source around them where the page has it. */
export function hotLines(graph: Graph, fn: number): Child {
  const weights = graph.lines(fn);
  const hot = [...weights].filter(([line]) => line > 0).sort((a, b) => b[1].total - a[1].total).slice(0, MAX_HOT_LINES);
  const { file, line: start } = data.functions[fn];
  const { source, changed } = data.files[file];
  const shown = new Set(hot.map(([line]) => line));
  if (state.line > 0) shown.add(state.line);
  if (shown.size === 0 && source?.[start] === undefined) return false;

  // The terminal ranks lines by their own weight. A function that mostly calls others is better shown at its largest call.
  const [hottestOwn] = hot.toSorted((a, b) => b[1].own - a[1].own);
  const opening = state.line || (hottestOwn && 2 * hottestOwn[1].own >= hot[0][1].total ? hottestOwn : hot.at(0))?.[0];
  for (const line of [start, ...shown]) {
    for (let near = line - NEIGHBOURS; near <= line + NEIGHBOURS; near++) {
      if (source?.[near] !== undefined && (line < start || near >= start)) shown.add(near);
    }
  }
  const numbers = [...shown].sort((a, b) => a - b);
  const texts = numbers.map((line) => source?.[line]?.replaceAll('\t', '    ') ?? '');
  const indent = Math.min(...texts.filter((text) => text.trim() !== '').map((text) => text.search(/\S/)));
  const hottest = Math.max(0, ...hot.map(([, { total }]) => total));
  const text = (weight?: number) => (weight ? amount(weight, graph.unit) : '');
  const row = (line: number, i: number) => {
    const weight = weights.get(line);
    return h(
      'tr',
      { class: i > 0 && numbers[i - 1] < line - 1 ? 'gap' : undefined, 'data-opening': line === opening || undefined, style: weight && `--heat:${(0.06 + (0.3 * weight.total) / hottest).toFixed(2)}` },
      h('td', { class: 'number' }, text(weight?.own)),
      h('td', { class: 'number' }, text(weight?.total)),
      h('td', { class: 'number line' }, String(line)),
      h('td', { class: 'code' }, texts[i].slice(indent)),
    );
  };
  const heading = h('tr', {}, ['Own', 'Total', 'Line'].map((title) => h('th', { class: 'number' }, title)), h('th'));
  return section(
    'Hot lines',
    changed && note('The file is newer than the recording, so these may not be the lines that ran.'),
    h('div', { class: 'source' }, h('table', {}, h('thead', {}, heading), h('tbody', {}, numbers.map(row)))),
    weights.has(0) && note(`${text(weights.get(0)?.total)} is in code without a line.`),
    !source && note('The source was not at hand when this page was made.'),
  );
}

/** Call once the lines are in the page. */
export function scrollToOpeningLine(parent: HTMLElement): void {
  const line = parent.querySelector<HTMLElement>('[data-opening]');
  const frame = line?.closest('.source');
  if (line && frame) frame.scrollTop += line.getBoundingClientRect().top - frame.getBoundingClientRect().top - frame.clientHeight / 2;
}
