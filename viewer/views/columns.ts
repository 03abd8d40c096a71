// Column definitions that several tables share.
import { amount, nameOf, percent, placeOf, whole, withoutNamespaces } from '../format';
import { h } from '../widgets/dom';
import type { Column } from '../widgets/table';

export const nameColumn: Column<{ fn: number }> = { title: 'Function', kind: 'name', value: ({ fn }) => nameOf(fn), text: ({ fn }) => withoutNamespaces(nameOf(fn), 36) };
export const placeColumn: Column<{ fn: number }> = { title: 'Where', kind: 'place', value: ({ fn }) => placeOf(fn) };
export const typeColumn: Column<{ type: string }> = { title: 'Type', kind: 'name', value: ({ type }) => type };

/** An amount, with its share of the total as a number and a bar. */
export function shareColumn<Row>(title: string, { unit, total }: { unit: string; total: number }, value: (row: Row) => number, hint?: string): Column<Row> {
  return { title, hint, value, share: (row) => value(row) / total, text: (row) => [amount(value(row), unit), ' ', h('small', {}, percent(value(row), total))] };
}

export const numberColumn = <Row>(title: string, value: (row: Row) => number, text: (value: number) => string, hint?: string): Column<Row> => ({ title, hint, value, text: (row) => text(value(row)) });

export const samplesColumn = numberColumn<{ samples?: number }>('Samples', ({ samples }) => samples ?? 0, whole, 'The bytes and the objects are estimates from so many samples');

export const objectsText = (count: number, samples = 0): string => (samples > 0 && count > 0 ? '≈' : '') + whole(count);

/** The number of objects and, if that is an estimate in any of the rows, the number of samples. */
export function countColumns<Row extends { count: number; samples?: number }>(title: string, rows: Row[]): Column<Row>[] {
  const counted: Column<Row> = { title, value: ({ count }) => count, text: ({ count, samples }) => objectsText(count, samples) };
  return rows.some(({ samples }) => samples) ? [counted, samplesColumn] : [counted];
}

export const OWN_HINT = 'Its own code, and the builtins and native code that it calls';
export const TOTAL_HINT = 'With all that it calls; recursion counts once';
