// What a flame graph says about its boxes: their colours, their tooltips and the legend.
import { type Change, data } from '../data';
import { amount, count, nameOf, percent, placeOf, rangeText } from '../format';
import { changesOf, shownComparison } from '../model/comparison';
import { type Box, type Flames, follow } from '../model/graph';
import { currentMeasure, hasBothKinds } from '../model/measures';
import { state } from '../state';
import { boxColor, changeColor, hasTiers, swatch, tierColor } from '../widgets/colors';
import { type Child, h } from '../widgets/dom';
import { changeText } from './changes';
import { pathOf, type Placed } from './flame_layout';

const isOfCalls = () => currentMeasure().id === 'calls';

/** A box of calls has the change of its function, on all paths. */
function changeOf(box: Box): Change | undefined {
  const comparison = shownComparison();
  return box.change ?? (comparison && (box.fn < 0 ? comparison.total : changesOf(box.fn).at(0)));
}

export const colorOf = (box: Box): string => (shownComparison() ? changeColor(changeOf(box)) : boxColor(box));

export const shareText = ({ unit, total }: Flames, value: number): string => `${amount(value, unit)}, ${percent(value, total)}`;

export function amountText(flames: Flames, box: Box): string {
  const isEstimate = box.isEstimate || (currentMeasure().memory !== undefined && flames.samples !== undefined);
  return `${isEstimate ? 'about ' : ''}${shareText(flames, box.value)}`;
}

/** How the box changed, or when it ran. */
export function remarkOn(box: Box): Child {
  const change = changeOf(box);
  if (change) return [isOfCalls() && 'Calls ', changeText(change, shownComparison()?.unit ?? '')];
  return box.span && rangeText(...box.span);
}

/** With the names and the meanings that the columns of Functions have. */
function partsOf(flames: Flames, box: Box): Child {
  const parts = box.ownAndSelf;
  if (!parts || data.functions[box.fn].isType) return false;
  const [own, self] = parts.map((value) => shareText(flames, value));
  const { id } = currentMeasure();
  if (id !== 'samples') return `${id === 'native' ? 'own' : 'self'} ${own}`;
  return [hasBothKinds() && data.functions[box.fn].managed && `own ${own} · `, `self ${self}`];
}

export function describe(flames: Flames, placed: Placed): Child {
  const { box, depth } = placed;
  const samples = flames.samples && (follow(flames.samples.root(state.inverted), pathOf(placed))[depth]?.value ?? 0);
  const tiers = hasTiers() ? box.tiers : [];
  return [
    h('b', {}, nameOf(box.fn)),
    h('small', {}, placeOf(box.fn)),
    h('span', {}, amountText(flames, box), samples ? `, from ${count(samples, 'sample')}` : ''),
    [partsOf(flames, box), remarkOn(box)].map((text) => text && h('span', {}, text)),
    tiers.length > 0 && h('span', { class: 'legend' }, tiers.map(([tier, value]) => swatch(tierColor(tier), data.tiers[tier].name, !box.span && ` ${percent(value, box.value)}`))),
  ];
}

export function legendOf(boxes: Placed[]): Child {
  const estimates = isOfCalls() && h('span', {}, 'Past a function with several callers, paths and widths come from samples');
  if (shownComparison()) {
    const example = (old: number, now: number) => changeColor({ old, new: now, change: now - old, noise: 0, significant: old !== now });
    return [estimates, swatch(example(1, 4), 'grew'), swatch(example(4, 1), 'shrank'), swatch(example(1, 1), isOfCalls() ? 'as many calls' : 'within the noise')];
  }
  const tiers = new Set(boxes.flatMap(({ box, width }) => (width > 4 && hasTiers() ? (box.tiers[0]?.slice(0, 1) ?? []) : [])));
  return [estimates, [...tiers].map((tier) => swatch(tierColor(tier), data.tiers[tier].name))];
}
