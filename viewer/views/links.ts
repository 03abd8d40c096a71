// Links between the views: to a function, and between a type and the functions that allocate it.
import { data, type MeasureId, type Memory } from '../data';
import { count, nameOf } from '../format';
import { measureOf } from '../model/measures';
import { sumOf } from '../model/selection';
import { type Site, sitesOf, typeFunctions } from '../model/types';
import { change } from '../state';
import { type Child, link, note, section } from '../widgets/dom';
import { table } from '../widgets/table';
import { countColumns, nameColumn, placeColumn, shareColumn } from './columns';

const SITES = 12;

const measureFor = (memory: Memory): MeasureId => (memory === data.native ? 'native' : 'allocations');

/** It may also be the function that stands for a type. */
export function showFunction(fn: number, measure: MeasureId, line = 0): void {
  const { managed, isType } = data.functions[fn];
  change({ view: 'functions', measure, row: String(fn), line, sort: '', search: '', ...(!managed && !isType && { native: true }) });
}

export const functionLink = (fn: number, measure: MeasureId = 'samples', line = 0): Child => (measureOf(measure) ? link(nameOf(fn), () => showFunction(fn, measure, line)) : nameOf(fn));

export const typeLink = (type: string, memory: Memory): Child => functionLink(typeFunctions(memory).get(type) as number, measureFor(memory));

export const nativeHint = (hidden: number): Child => hidden > 0 && note(`${count(hidden, 'hidden native function')} ${hidden === 1 ? 'matches' : 'match'}. `, link('Show native frames', () => change({ native: true })));

/** False if the page has no lifetimes of that type. */
export function lifetimesLink(type: string, memory: Memory): Child {
  const index = (memory.lives ?? []).findIndex((lives) => Array.from(lives.type).some((id) => memory.types?.[id] === type));
  return index >= 0 && link('Lifetimes of this type', () => change({ view: memory === data.native ? 'native-lifetimes' : 'lifetimes', sampled: index > 0, row: type, sort: '', search: '' }));
}

/** The functions that allocate these types in the selection, or false if none does. */
export function sitesOfTypes(types: string[], memory: Memory = data): Child {
  const sites = sitesOf(memory, types);
  const columns = [shareColumn<Site>('Bytes', { unit: 'bytes', total: sumOf(sites, ({ bytes }) => bytes) }, ({ bytes }) => bytes), ...countColumns('Objects', sites), nameColumn, placeColumn];
  const choose = ({ fn }: Site) => showFunction(fn, measureFor(memory));
  return sites.length > 0 && section('Allocated by', table(columns, sites, { limit: SITES, choose }), sites.length > SITES && note(`and ${sites.length - SITES} smaller`));
}
