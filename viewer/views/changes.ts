// The columns and texts that show what changed between old and new runs.
import { type Change, type ChangeRow, type Comparison, data } from '../data';
import { amount, count, growth, signed } from '../format';
import { measureOf } from '../model/measures';
import { type Child, h, note, section } from '../widgets/dom';
import { type Column, table } from '../widgets/table';
import { nameColumn, numberColumn, placeColumn, typeColumn } from './columns';
import { showFunction } from './links';

const ROWS = 10;

const marked = ({ significant, change }: Change, text: string) => h('span', { class: !significant ? 'noise' : change > 0 ? 'grew' : 'shrank' }, text);
const isExact = ({ rows }: Comparison) => rows.every(({ noise }) => noise === 0);

export function changeText(change: Change, unit: string): Child {
  const verdict = change.noise > 0 ? `, ${change.significant ? 'beyond' : 'within'} the noise of ${amount(change.noise, unit)}` : '';
  return [marked(change, `${signed(change.change, unit)} (${growth(change)})`), `, from ${amount(change.old, unit)} to ${amount(change.new, unit)}${verdict}`];
}

export function changeColumns(comparison: Comparison): Column<ChangeRow>[] {
  const { unit, measure, rows } = comparison;
  const ofAmount = (title: string, key: 'old' | 'new' | 'noise', hint?: string) => numberColumn<ChangeRow>(title, (row) => row[key], (value) => amount(value, unit), hint);
  const ranks = new Map(rows.map((row, index) => [row, -index]));
  const what = { samples: 'own time', calls: 'number of calls', allocations: 'allocated bytes', native: 'bytes from malloc' }[measure];
  return [
    { title: 'Change', hint: `Of the ${what}. Changes beyond the noise come first`, value: (row) => ranks.get(row) as number, text: (row) => marked(row, signed(row.change, unit)) },
    { title: '%', value: ({ old, change }) => (change === 0 ? 0 : change / old), text: (row) => marked(row, growth(row)) },
    ofAmount('Old', 'old'),
    ofAmount('New', 'new'),
    ...(isExact(comparison) ? [] : [ofAmount('Noise', 'noise', 'The largest change that chance can explain')]),
    ...(measure === 'allocations' || measure === 'native' ? [typeColumn, nameColumn] : [nameColumn, placeColumn]),
  ];
}

/** For the overview: the rows of the text report of `diff`. */
export function changeSection(comparison: Comparison): Child {
  const { title, summary, rows, measure, oldRuns, newRuns } = comparison;
  const real = rows.filter(({ significant }) => significant);
  const choose = measureOf(measure) && (({ fn }: ChangeRow) => showFunction(fn, measure));
  const rest = rows.length - real.length;
  return section(
    `Changes: ${title}`,
    h('p', {}, summary, oldRuns + newRuns > 2 && `. These are the means of ${oldRuns} old and ${count(newRuns, 'new run')}`),
    real.length > 0 && table(changeColumns(comparison), real, { limit: ROWS, choose }),
    note(real.length > ROWS && `${count(real.length - ROWS, 'smaller change')} under Functions. `, rest > 0 && `${count(rest, 'row')} ${isExact(comparison) ? 'did not change' : 'stayed within the noise'}.`),
  );
}

/** The one that `diff` was asked for comes first. */
export const changeSections = (): Child => data.comparisons.toSorted((a, b) => Number(b.measure === data.opening) - Number(a.measure === data.opening)).map(changeSection);
