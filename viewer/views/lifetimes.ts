// The lifetimes view: a table of types, with survival curves and a histogram of ages at death.
import { data, type Lives } from '../data';
import { count, duration, number, percent, terse } from '../format';
import { heapLink } from '../heap/links';
import { cached, sumOf } from '../model/selection';
import { ageAt, areMostAlive, isTimed as hasTimes, shownLives, shownMemory, type Survival, survivals } from '../model/survival';
import { change, searchTest, state } from '../state';
import { strong, swatch } from '../widgets/colors';
import { type Child, h, note, section, svg, toggle, warnings } from '../widgets/dom';
import { type Column, table } from '../widgets/table';
import { countColumns, numberColumn, objectsText, shareColumn, typeColumn } from './columns';
import { sitesOfTypes } from './links';

const HUES = [215, 25, 140, 322, 268, 55, 180, 0, 95, 295];
const CURVES = 6;
const [WIDTH, HEIGHT, LEFT, RIGHT, TOP, BOTTOM] = [640, 210, 48, 570, 12, 184];
const BARS_IN_A_DECADE = 2;

const isTimed = () => hasTimes(shownLives());
const ageText = (age: number) => (age === Infinity ? 'alive' : isTimed() ? duration(age) : number(age));

/** By size in the whole recording, so that a type keeps its colour whatever is chosen. */
const hues = cached(() => `${state.view} ${state.sampled}`, () => {
  const [{ type, bytes }, types] = [shownLives(), shownMemory().types ?? []];
  const sums = new Map<string, number>();
  for (let i = 0; i < type.length; i++) sums.set(types[type[i]], (sums.get(types[type[i]]) ?? 0) + bytes[i]);
  return new Map([...sums].sort((a, b) => b[1] - a[1]).map(([name], rank) => [name, HUES[rank < CURVES ? rank : CURVES + (rank % (HUES.length - CURVES))]]));
});
const colorOf = (type: string) => strong(hues().get(type) ?? null);

/** Ages in whole powers of ten. An age of 0 stands where a tenth would. */
class AgeAxis {
  readonly low: number;
  readonly high: number;

  constructor(shown: Survival[]) {
    this.low = Math.floor(Math.min(...shown.map(({ steps, oldest }) => AgeAxis.power(steps[0]?.[0] ?? oldest))) - (isTimed() ? 0.1 : 0));
    this.high = Math.floor(Math.max(...shown.map(({ oldest }) => AgeAxis.power(oldest)))) + 1;
  }

  static power(age: number): number {
    return Math.log10(Math.max(age, isTimed() ? 1000 : 0.1));
  }

  x(power: number): number {
    return LEFT + ((RIGHT - LEFT) * (power - this.low)) / (this.high - this.low);
  }

  /** A chart whose top stands for the share `most`. */
  chart(label: string, most: number, ...marks: Child[]): SVGElement {
    const powers = Array.from({ length: this.high - this.low + 1 }, (_, i) => this.low + i);
    const ageLabel = (power: number) => (isTimed() ? terse(duration(10 ** power)) : power < 0 ? '0' : (10 ** power).toLocaleString('en', { notation: 'compact' }));
    return svg(
      'svg',
      { class: 'chart', viewBox: `0 0 ${WIDTH} ${HEIGHT}`, role: 'img', 'aria-label': label },
      [0, 0.5, 1].map((share) => [svg('line', { x1: LEFT, x2: RIGHT, y1: y(share), y2: y(share) }), svg('text', { x: LEFT - 6, y: y(share) + 4, 'text-anchor': 'end' }, `${Math.round(100 * share * most)}%`)]),
      powers.map((power) => [svg('line', { x1: this.x(power), x2: this.x(power), y1: TOP, y2: BOTTOM }), svg('text', { x: this.x(power), y: BOTTOM + 17, 'text-anchor': 'middle' }, ageLabel(power))]),
      marks,
    );
  }
}

const y = (share: number) => BOTTOM - (BOTTOM - TOP) * share;

function curves(axis: AgeAxis, shown: Survival[]): Child {
  const curve = (survival: Survival, i: number) => {
    const { type, oldest, alive, count: all } = survival;
    // Where most objects are alive, the estimate's last steps rest on a few deaths, so the curve ends before them.
    const unsure = areMostAlive(survival) ? survival.steps.findIndex(([, surviving]) => surviving < alive / all / 2) : -1;
    const [steps, end] = unsure < 0 ? [survival.steps, oldest] : [survival.steps.slice(0, unsure), survival.steps[unsure][0]];
    const corners = steps.map(([age, surviving]) => `H${axis.x(AgeAxis.power(age)).toFixed(1)}V${y(surviving).toFixed(1)}`);
    const d = `M${LEFT} ${y(1)}${corners.join('')}H${axis.x(AgeAxis.power(end)).toFixed(1)}`;
    return svg('path', { d, stroke: colorOf(type), 'stroke-width': i === 0 ? 3 : 1.5 }, svg('title', {}, type));
  };
  return [axis.chart('The share of objects that reach each age', 1, shown.map(curve).reverse()), h('p', { class: 'legend' }, shown.map(({ type }) => swatch(colorOf(type), type)))];
}

function histogram(axis: AgeAxis, { type, steps, count: all, alive }: Survival): Child {
  const bars = new Map<number, number>();
  for (const [age, , died] of steps) {
    const power = Math.floor(AgeAxis.power(age) * BARS_IN_A_DECADE) / BARS_IN_A_DECADE;
    bars.set(power, (bars.get(power) ?? 0) + died);
  }
  const most = Math.ceil((10 * Math.max(alive, ...bars.values())) / all - 1e-9) / 10;
  const bar = (x: number, width: number, objects: number, fill: string, what: string) =>
    svg('rect', { x, width, y: y(objects / all / most), height: BOTTOM - y(objects / all / most), fill }, svg('title', {}, `${count(objects, 'object')} (${percent(objects, all)}) ${what}`));
  const span = (power: number) => (power < 0 ? 'died at once' : `died aged ${ageText(Math.ceil(10 ** power))} to ${ageText(Math.floor(10 ** (power + 1 / BARS_IN_A_DECADE)))}`);
  return axis.chart(
    'The share of objects that died at each age',
    most,
    [...bars].map(([power, died]) => bar(axis.x(power) + 1, axis.x(power + 1 / BARS_IN_A_DECADE) - axis.x(power) - 2, died, colorOf(type), span(power))),
    bar(RIGHT + 30, 32, alive, 'var(--faint)', 'are alive at the end'),
    svg('text', { x: RIGHT + 46, y: BOTTOM + 17, 'text-anchor': 'middle' }, 'alive'),
  );
}

function details(chosen: Survival, rows: Survival[]): Child {
  const shown = [chosen, ...rows.filter((row) => row !== chosen)].slice(0, CURVES);
  const axis = new AgeAxis(shown);
  const { precision, errorBound, check } = shownLives();
  const meaning = {
    gc: 'A life ends at the collection that freed the object, which can be long after it became garbage.',
    free: 'A life ends at the call of free.',
    exact: 'Lifetimes are exact, and count the allocations for which an object stayed reachable.',
    bounded: `Lifetimes count the allocations for which an object stayed reachable, to within ${number(errorBound)}.`,
  };
  return [
    h('h1', {}, chosen.type),
    note(meaning[precision], ' Ages are cut to three digits.', chosen.samples > 0 && ` These are estimates from ${count(chosen.samples, 'sample')}.`, check !== '' && ` ${check}.`),
    shownMemory() === data && h('p', { class: 'links' }, heapLink(chosen.type)),
    isTimed() && warnings([shownMemory().unfollowed]),
    section('Survival', curves(axis, shown)),
    section('Age at death', histogram(axis, chosen)),
    sitesOfTypes([chosen.type], shownMemory()),
  ];
}

/** Exact and sampled lifetimes have different clocks, so the view shows one kind at a time. */
export function lifetimeTools(): Child {
  const all = shownMemory().lives ?? [];
  const choice = (lives: Lives) => toggle(hasTimes(lives) ? 'Sampled, in time' : 'Exact, in allocations', lives === shownLives(), () => change({ sampled: hasTimes(lives), row: '' }));
  return all.length > 1 && h('div', { class: 'group' }, all.map(choice));
}

export function lifetimes(): HTMLElement {
  const matches = searchTest();
  const rows = survivals().filter(({ type }) => matches(type));
  const chosen = rows.find(({ type }) => type === state.row) ?? rows.at(0);
  const columns: Column<Survival>[] = [
    shareColumn('Allocated', { unit: 'bytes', total: sumOf(survivals(), ({ bytes }) => bytes) }, ({ bytes }) => bytes),
    ...countColumns('Objects', survivals()),
    { title: 'Alive', hint: 'At the end', value: ({ alive }) => alive, text: ({ alive, samples }) => objectsText(alive, samples) },
    numberColumn('Median', (row) => ageAt(row, 50), ageText, 'The estimated age by which half die. There is none while most are alive'),
    numberColumn('90%', (row) => ageAt(row, 90), ageText, 'The estimated age by which nine in ten die'),
    typeColumn,
  ];
  const options = { sort: 'Allocated', keyOf: ({ type }: Survival) => type, chosen: chosen?.type, choose: ({ type }: Survival) => change({ row: type }, true), follows: true };
  return h(
    'div',
    { class: 'split' },
    h('div', { class: 'scroll', 'data-key': 'lifetimes', role: 'region', 'aria-label': 'Types' }, table(columns, rows, options)),
    h('aside', { class: 'scroll page' }, chosen && details(chosen, rows)),
  );
}
